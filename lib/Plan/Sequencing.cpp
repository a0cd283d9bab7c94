#include "Plan/Sequencing.h"
#include "Plan/HelperText.h"
#include "Plan/RebindTypes.h"
#include "Plan/Temporaries.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

class Sequencer {
public:
  Sequencer(const UnitView &Unit, FileId File, const Scope &Function,
            const CallSyntax &Launch)
      : Unit(Unit), All(Unit.All), File(File), Code(All[File]),
        Function(Function), Launch(Launch) {}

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
      // GCC too copies a class only when all arguments have been evaluated.
      const bool IsReadFirst =
          FollowsEffect && !Takes.MayBeClass && !isSteady(Value);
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
    bool MayBeClass = false;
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
    for (const Signature *Next : Kernels) {
      const Lexed &Home = All[Next->Name.File];
      const TokenRange Whole =
          Next->Parameters[std::min(Index, Next->Parameters.size() - 1)];
      const TokenRange Type = typeOfParameter(Home, Whole);
      if (Type.Last != Whole.Last && Home.isName(Type.Last + 1))
        Result.Name = Home.text(Type.Last + 1);
      const TokenRange Bare{
          Type.First, Type.Last - Home.text(Type.Last).contains("restrict")};
      bool IsBuiltin = !Home.is(Whole.Last, "]"), IsPointer = false;
      for (const TokenId T : llvm::seq_inclusive(Bare.First, Bare.Last)) {
        IsPointer |= Home.is(T, "*");
        IsBuiltin &= Home.is(T, "*") ||
                     (isBuiltinType(Home.text(T)) &&
                      All.macrosNamed(Unit.Files, Home.text(T)).empty());
      }
      Result.MayBeClass |= !IsBuiltin && !IsPointer;
      Types.insert(IsBuiltin ? Home.spell(Bare) : "");
    }
    if (Types.size() == 1)
      Result.Type = *Types.begin();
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
                 (isMacro(T) && !isConstantMacro(T));
        });
  }

  bool isConstantMacro(TokenId Name) const {
    const std::optional<std::set<StringRef>> Tokens =
        tokensOfMacro(All, Unit.Files, Code.text(Name));
    return Tokens && llvm::all_of(*Tokens, [&](StringRef Text) {
             return (!llvm::isAlpha(Text.front()) && Text.front() != '_') ||
                    !All.macrosNamed(Unit.Files, Text).empty();
           });
  }

  /// Whether the use may let the launch's arguments change a local variable.
  bool mayExpose(TokenId Use) const {
    const TokenId Before = Code.prev(Use),
                  Callee = Code.calleeOf(Code[Use].Bracket);
    if (Code.is(Before, "&") || Code.enclosing(Use, Scope::Lambda) ||
        (Code.is(Before, "=") && Code.is(Code.prev(Code.prev(Before)), "&")))
      return true;
    if (Use < Launch.ConfigOpen || Use > Launch.Close)
      return Code.isWholeArgument({Use, Use}) && Code.followsType(Callee) &&
             !isBuiltinType(Code.text(Code.prev(Callee)));
    TokenId End = Use;
    while (Code.is(Code.next(End), "."))
      End = Code.next(Code.next(End));
    if (Code.isAssigned({Use, End}) || Code.is(Code.next(End), "("))
      return true;
    if (!Code.isWholeArgument({Use, End}) || !isCall(Code[Use].Bracket) ||
        Code[Use].Bracket == Launch.Open)
      return false;
    const std::vector<Signature> Functions =
        signaturesNamed(All, Unit.Files, Code.text(Callee));
    return Functions.empty() ||
           llvm::any_of(Functions, [&](const Signature &Next) {
             const Lexed &Home = All[Next.Name.File];
             return llvm::any_of(
                 llvm::seq(Next.Open, Home.closing(Next.Open)),
                 [&](TokenId T) { return Home.isAny(T, {"&", "&&"}); });
           });
  }

  bool isConstant(Place Declared) const {
    const Lexed &Home = All[Declared.File];
    TokenId T = Home.prev(Declared.Token);
    while (Home.isName(T) && !Home.isAny(T, {"const", "constexpr"}))
      T = Home.prev(T);
    return Home.isName(T);
  }

  /// Whether no argument can change the variable.
  bool isSteadyVariable(TokenId Name) const {
    bool IsLocal = false, IsExposed = false;
    for (const TokenId T : All.occurrences(File, Code.text(Name))) {
      if (T < Function.Head || T > Function.Close ||
          Code.isMemberOrQualified(T))
        continue;
      const bool Declares = T < Name &&
                            !Code.isAny(Code.prev(T), {"&", "&&"}) &&
                            (declaresVariable(Code, T) || Code.followsType(T));
      if (Declares && isConstant({File, T}))
        return true;
      IsLocal |= Declares && !headMayHave(All, {}, {File, T},
                                          {"static", "extern", "thread_local"});
      IsExposed |= !Declares && mayExpose(T);
    }
    if (IsLocal)
      return !IsExposed &&
             llvm::none_of(llvm::seq(Launch.ConfigOpen, Launch.Close),
                           [&](TokenId T) {
                             return isMacro(T) &&
                                    mayStandFor(All, Unit.Files, Code.text(T),
                                                {Code.text(Name)});
                           });
    bool IsDeclared = false;
    for (const Place At : All.occurrences(Unit.Files, Code.text(Name))) {
      const Lexed &Home = All[At.File];
      if (Home.enclosing(At.Token, Scope::Function) || Home[At.Token].Bracket ||
          !declaresVariable(Home, At.Token))
        continue;
      if (!isConstant(At))
        return false;
      IsDeclared = true;
    }
    return IsDeclared;
  }

  /// Whether the value is the same before and after the other arguments.
  bool isSteady(TokenRange Value) const {
    for (TokenId T = Value.First; T <= Value.Last; ++T) {
      const TokenId Before = Code.prev(T);
      if (Code.is(T, "sizeof") && Code.is(T + 1, "(")) {
        T = Code.closing(T + 1);
        continue;
      }
      if (Code.isAny(T, {"->", "["}) ||
          (Code.is(T, "*") && Code[Before].Is == Token::Punctuation &&
           !Code.is(T + 1, ")") && !Code.is(Before, ")")))
        return false;
      if (Code.isName(T) && !Code.is(Before, ".") && !isMacro(T) &&
          !isBuiltinType(Code.text(T)) && !Code.text(T).ends_with("_cast") &&
          !Code.isAny(T, {"true", "false", "NULL", "nullptr",
                          "cudaStreamPerThread", "cudaStreamLegacy"}) &&
          !isSteadyVariable(T))
        return false;
    }
    return true;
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
  const Scope &Function;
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
  const Scope *Function = Code.enclosing(Start.Token, Scope::Function);
  if (!Function || !isOwnStatement(Code, Start.Token, Launch.Close))
    return std::nullopt;
  Sequencer Builder(Unit, Start.File, *Function, Launch);
  if (!Builder.addArguments(Kernels, MayRebind))
    return std::nullopt;
  if (!Builder.Locals.empty() && !Builder.addConfiguration())
    return std::nullopt;
  return LaunchSequence{Launch.Close + 1, std::move(Builder.Locals)};
}

} // namespace texmigrate
