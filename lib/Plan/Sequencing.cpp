#include "Plan/Sequencing.h"
#include "Plan/HelperText.h"
#include "Plan/RebindTypes.h"
#include "Plan/SteadyValues.h"
#include "Plan/Temporaries.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {
enum class TypeKind { Unknown, Scalar, Class };
} // namespace

constexpr unsigned MostTypedefs = 8;

/// For the type that ends at `Last`.
static TypeKind kindOfType(const UnitView &Unit, Place Last,
                           unsigned Depth = 0) {
  const Lexed &Code = Unit.All[Last.File];
  const StringRef Name = Code.text(Last.Token - Code.is(Last.Token, "const"));
  // A constructor would read its argument earlier than a copy does.
  if (Name == "dim3" || !signaturesNamed(Unit.All, Unit.Files, Name).empty())
    return TypeKind::Unknown;
  if (Name == "*" || isBuiltinType(Name))
    return llvm::isDigit(Name.back()) ? TypeKind::Class : TypeKind::Scalar;
  std::set<TypeKind> Kinds;
  for (const Place At : Unit.All.occurrences(Unit.Files, Name)) {
    const Lexed &Home = Unit.All[At.File];
    const TokenId Before = Home.prev(At.Token), After = Home.next(At.Token);
    if (Depth > MostTypedefs || Home.definesMacro(At.Token))
      return TypeKind::Unknown;
    if (Home.is(Before, "enum") || Home.is(Home.prev(Before), "enum"))
      Kinds.insert(TypeKind::Scalar);
    else if (Home.isAny(Before, {"struct", "class", "union"}) &&
             Home.isAny(After, {"{", ":", "final"}))
      Kinds.insert(TypeKind::Class);
    else if (Home.is(Before, "}") && Home.is(After, ";"))
      Kinds.insert(Home.headHas(Home.scopeOf(Before), {"enum"})
                       ? TypeKind::Scalar
                       : TypeKind::Class);
    else if (Home.is(After, ";") &&
             Home.is(Home.statementStart(At.Token), "typedef"))
      Kinds.insert(kindOfType(Unit, {At.File, Before}, Depth + 1));
    else if (Home.isAny(Before, {"class", "typename", "using"}) &&
             Home.isAny(After, {",", ">", "="}))
      return TypeKind::Unknown;
  }
  return Kinds.size() == 1 ? *Kinds.begin() : TypeKind::Unknown;
}

namespace {

class Sequencer {
public:
  Sequencer(const UnitView &Unit, FileId File, const CallSyntax &Launch)
      : Unit(Unit), All(Unit.All), File(File), Code(All[File]), Launch(Launch) {
  }

  bool addConfiguration() {
    constexpr std::pair<StringRef, StringRef> Parts[] = {
        {"dim3", "grid"},
        {"dim3", "block"},
        {"size_t", "sharedBytes"},
        {"cudaStream_t", "stream"}};
    const SmallVector<TokenRange, 4> Values =
        Code.items(Launch.ConfigOpen, Launch.ConfigClose, true);
    if (Values.size() < 2 || Values.size() > std::size(Parts))
      return false;
    return llvm::all_of(llvm::zip(Values, Parts), [&](const auto &Next) {
      const auto &[Value, Part] = Next;
      return Value && ((!hasEffects(Value) && isSteady(Value)) ||
                       add({Value.First, Value.Last, Part.first.str(),
                            Part.second.str(), /*IsConfiguration=*/true}));
    });
  }

  bool addArguments(ArrayRef<Signature> Kernels,
                    function_ref<bool(ArrayRef<TokenRange>)> MayRebind) {
    const SmallVector<TokenRange, 4> Values =
        Code.items(Launch.Open, Launch.Close, true);
    const bool HasMacro = llvm::any_of(llvm::seq(Launch.Open, Launch.Close),
                                       [&](TokenId T) { return isMacro(T); });
    // A macro may stand for several arguments.
    SmallVector<const Signature *> Fitting;
    for (const Signature &Next : Kernels)
      if (HasMacro ? Next.Parameters.size() == Values.size()
                   : Next.takes(Values.size()))
        Fitting.push_back(&Next);
    if (Fitting.empty() || (HasMacro && Fitting.size() != Kernels.size()))
      return false;
    SmallVector<TokenRange> Staying;
    bool FollowsEffect = false;
    for (const auto &[Index, Value] : llvm::enumerate(Values)) {
      if (!Value)
        return false;
      if (isHandle(Value))
        continue;
      const Parameter Takes = parameterAt(Fitting, Index);
      const bool Acts = hasEffects(Value) || MayRebind(Value);
      bool IsReadFirst = FollowsEffect && !Acts && !isSteady(Value);
      // GCC copies an object only when all arguments have been evaluated.
      if (IsReadFirst && Takes.Is != TypeKind::Scalar && !isComputed(Value)) {
        if (Takes.Is == TypeKind::Unknown || !isVariable(Value))
          return false;
        IsReadFirst = false;
      }
      FollowsEffect |= Acts;
      if (!Acts && !IsReadFirst) {
        Staying.push_back(Value);
        continue;
      }
      if (Takes.Type.empty() && !hasEffects(Value) &&
          mayHaveConversionOperator(Unit, File, Value))
        return false;
      if (!add({Value.First, Value.Last,
                Takes.Type.empty() ? "auto" : Takes.Type, Takes.Name,
                /*IsConfiguration=*/false}))
        return false;
    }
    return !MayRebind(Staying);
  }

  std::vector<LaunchSequence::Local> Locals;

private:
  struct Parameter {
    std::string Type; ///< Empty unless it means the same anywhere.
    std::string Name = "argument";
    TypeKind Is = TypeKind::Unknown;
  };

  bool isMacro(TokenId T) const {
    return Code.isName(T) && !All.macrosNamed(Unit.Files, Code.text(T)).empty();
  }

  /// That of a texture which an earlier run converted.
  bool isHandle(TokenRange Value) const {
    return Code.is(Value.Last, ")") &&
           Code.is(Code.calleeOf(Code[Value.Last].Bracket), "object") &&
           Code.qualifiedStart(Code[Value.Last].Bracket - 3) == Value.First &&
           llvm::any_of(
               All.occurrences(Unit.Files,
                               Code.text(Code[Value.Last].Bracket - 3)),
               [&](Place At) {
                 return All[At.File].scopeOf(At.Token).holdsGlobals() &&
                        declaresVariable(All[At.File], At.Token) &&
                        headMayHave(All, Unit.Files, At,
                                    {"texshim", HelperTexture, HelperSurface});
               });
  }

  Parameter parameterAt(ArrayRef<const Signature *> Kernels,
                        size_t Index) const {
    Parameter Result;
    std::set<std::string> Types;
    std::set<TypeKind> Kinds;
    for (const Signature *Next : Kernels) {
      const Lexed &Home = All[Next->Name.File];
      const TokenRange Whole =
          Next->Parameters[std::min(Index, Next->Parameters.size() - 1)];
      const TokenRange Type = typeOfParameter(Home, Whole);
      if (Type.Last != Whole.Last && Home.isName(Type.Last + 1))
        Result.Name = Home.text(Type.Last + 1);
      const TokenRange Bare{
          Type.First, Type.Last - Home.text(Type.Last).contains("restrict")};
      bool IsBuiltin = !Home.is(Whole.Last, "]");
      for (const TokenId T : llvm::seq_inclusive(Bare.First, Bare.Last))
        IsBuiltin &= Home.is(T, "*") ||
                     (isBuiltinType(Home.text(T)) &&
                      All.macrosNamed(Unit.Files, Home.text(T)).empty());
      Kinds.insert(Home.is(Whole.Last, "]")
                       ? TypeKind::Scalar
                       : kindOfType(Unit, {Next->Name.File, Bare.Last}));
      Types.insert(IsBuiltin ? Home.spell(Bare) : "");
    }
    if (Types.size() == 1)
      Result.Type = *Types.begin();
    if (Kinds.size() == 1)
      Result.Is = *Kinds.begin();
    return Result;
  }

  bool isCall(TokenId Open) const {
    const TokenId Callee = Code.calleeOf(Open), Before = Code.prev(Open);
    if (Callee)
      return !Code.is(Callee, "sizeof") && !isBuiltinType(Code.text(Callee)) &&
             !Code.text(Callee).ends_with("_cast");
    return Code.is(Open, "(") &&
           (Code.isAny(Before, {"]", "}"}) ||
            (Code.is(Before, ")") &&
             (Code.calleeOf(Code[Before].Bracket) ||
              Code.is(Code.next(Code[Before].Bracket), "*"))));
  }

  bool hasEffects(TokenRange Value) const {
    return llvm::any_of(
        llvm::seq_inclusive(Value.First, Value.Last), [&](TokenId T) {
          return isCall(T) || (T < Value.Last && Code.isAssigned({T, T})) ||
                 Code.isAny(T, {"new", "++", "--"}) ||
                 (isMacro(T) && !isConstantMacro(Unit, Code.text(T)));
        });
  }

  bool isSteady(TokenRange Value) const {
    return texmigrate::isSteady(Unit, File, Launch, Value);
  }

  /// Or a member of one, whose address no argument can change.
  bool isVariable(TokenRange Value) const {
    return llvm::all_of(llvm::seq_inclusive(Value.First, Value.Last),
                        [&](TokenId T) {
                          return Code.isName(T) || Code.isAny(T, {".", "::"});
                        });
  }

  /// Whether arithmetic gives the value, so that it is no stored object.
  bool isComputed(TokenRange Value) const {
    auto Has = [&](std::initializer_list<StringRef> Symbols) {
      return llvm::any_of(llvm::seq(Value.First, Value.Last), [&](TokenId T) {
        return Code[T].Bracket == Launch.Open && T > Value.First &&
               Code.isAny(T, Symbols);
      });
    };
    return Has({"+", "-", "*", "/", "%"}) && !Has({"?"});
  }

  bool add(LaunchSequence::Local Added) {
    const bool IsCopied = Added.Type == "auto";
    // Other edits may follow an assignment, and braces have no type.
    for (TokenId T = Added.First; T <= Added.Last; ++T)
      if ((Code.is(T, "=") && Code[T].Bracket == Code[Added.First].Bracket) ||
          (IsCopied && Code.is(Added.First, "{")))
        return false;
    if (mayMakeTemporary(Unit, File, {Added.First, Added.Last}, IsCopied))
      return false;
    Locals.push_back(std::move(Added));
    return true;
  }

  const UnitView &Unit;
  const Sources &All;
  const FileId File;
  const Lexed &Code;
  const CallSyntax &Launch;
};

} // namespace

/// Whether the launch is all of a statement, which braces can replace.
static bool isOwnStatement(const Lexed &Code, TokenId Start, TokenId Close) {
  const TokenId Before = Code.prev(Start);
  if (Code[Start].Bracket || !Code.is(Close + 1, ";") ||
      llvm::any_of(llvm::seq_inclusive(Start, Close), [&](TokenId T) {
        return Code[T].Directive || Code.is(T, "...");
      }))
    return false;
  if (Code.is(Before, ":"))
    return llvm::none_of(llvm::seq(Code.statementStart(Start), Start),
                         [&](TokenId T) { return Code.is(T, "?"); });
  return Code.isAny(Before, {";", "{", "}", "else", "do"}) ||
         (Code.is(Before, ")") &&
          Code.isAny(Code.calleeOf(Code[Before].Bracket),
                     {"if", "constexpr", "for", "while"}));
}

std::optional<LaunchSequence>
sequenceLaunch(const UnitView &Unit, Place Start, const CallSyntax &Launch,
               ArrayRef<Signature> Kernels,
               function_ref<bool(ArrayRef<TokenRange>)> MayRebind) {
  const Lexed &Code = Unit.All[Start.File];
  if (!Code.enclosing(Start.Token, Scope::Function) ||
      !isOwnStatement(Code, Start.Token, Launch.Close))
    return std::nullopt;
  // Its values follow the order of the text.
  if (llvm::any_of(llvm::seq(Start.Token, Launch.Close), [&](TokenId T) {
        return Code.isName(T) &&
               mayStandFor(Unit.All, Unit.Files, Code.text(T), {"__COUNTER__"});
      }))
    return std::nullopt;
  Sequencer Builder(Unit, Start.File, Launch);
  if (!Builder.addArguments(Kernels, MayRebind))
    return std::nullopt;
  if (!Builder.Locals.empty() && !Builder.addConfiguration())
    return std::nullopt;
  return LaunchSequence{Launch.Close + 1, std::move(Builder.Locals)};
}

} // namespace texmigrate
