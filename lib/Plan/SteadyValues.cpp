#include "Plan/SteadyValues.h"
#include "Plan/RebindTypes.h"
#include "Plan/Temporaries.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static bool isLiteralName(StringRef Word) {
  return isOneOf(Word, {"true", "false", "NULL", "nullptr",
                        "cudaStreamPerThread", "cudaStreamLegacy"});
}

static bool isMacro(const UnitView &Unit, StringRef Name) {
  return !Unit.All.macrosNamed(Unit.Files, Name).empty();
}

/// No class of the project's, and no reference.
static bool isPlainType(const UnitView &Unit, StringRef Word) {
  return (isBuiltinType(Word) || Word == "cudaStream_t") &&
         !isMacro(Unit, Word);
}

bool isConstantMacro(const UnitView &Unit, StringRef Name) {
  // Another configuration may have a variable in the macro's place.
  auto IsOnlyMacro = [&](StringRef Word) {
    return isMacro(Unit, Word) &&
           llvm::none_of(Unit.All.occurrences(Unit.Files, Word), [&](Place At) {
             const Lexed &Code = Unit.All[At.File];
             return !Code[At.Token].Directive && Code.followsType(At.Token);
           });
  };
  const std::optional<std::set<StringRef>> Tokens =
      tokensOfMacro(Unit.All, Unit.Files, Name);
  return Tokens && IsOnlyMacro(Name) &&
         llvm::all_of(*Tokens, [&](StringRef Text) {
           return (!llvm::isAlpha(Text.front()) && Text.front() != '_') ||
                  isLiteralName(Text) || IsOnlyMacro(Text);
         });
}

static bool isInForHead(const Lexed &Code, TokenId T) {
  return Code.is(Code.calleeOf(Code[T].Bracket), "for");
}

static bool startsStatement(const Lexed &Code, TokenId T) {
  if (Code[T].Bracket)
    return isInForHead(Code, T) && Code.prev(T) == Code[T].Bracket;
  return Code.scopeOf(T).Is != Scope::Initializer &&
         (!Code.prev(T) || Code.isAny(Code.prev(T), {";", "{", "}"}));
}

namespace {
enum class Declares { Unknown, Constant, Automatic };
} // namespace

/// The words of the type in a declaration whose declarator starts after
/// `Before`. Empty unless they start a statement or a parameter.
static SmallVector<StringRef> typeWords(const Lexed &Code, TokenId Before,
                                        bool IsParameter) {
  SmallVector<StringRef> Words;
  if (Code.is(Before, ",") && !IsParameter) {
    TokenId T = Code.statementStart(Before);
    if (!startsStatement(Code, T))
      return {};
    for (; Code.isName(T) && (Code.isName(T + 1) || Code.is(T + 1, "*")); ++T)
      Words.push_back(Code.text(T));
    return Words;
  }
  for (; Code.isName(Before); Before = Code.prev(Before)) {
    Words.push_back(Code.text(Before));
    if (IsParameter ? Code.isAny(Code.prev(Before), {"(", ",", "<"})
                    : startsStatement(Code, Before))
      return Words;
  }
  return {};
}

/// Knows the declarations of enumerators, pointers and built-in types.
static Declares plainDeclarationAt(const UnitView &Unit, Place Name,
                                   bool IsParameter) {
  const Lexed &Code = Unit.All[Name.File];
  TokenId Before = Code.prev(Name.Token);
  if (Code.isAny(Before, {"{", ","}) &&
      Code.scopeOf(Name.Token).Is != Scope::Function &&
      Code.headHas(Code.scopeOf(Name.Token), {"enum"}))
    return Declares::Constant;
  if (!Code.isAny(Code.next(Name.Token), {"=", ",", ";", ")", "(", "{", ">"}))
    return Declares::Unknown;
  const bool IsConstPointer = Code.is(Before, "const");
  if (Code.isAny(Before, {"const", "__restrict__"}) &&
      Code.is(Code.prev(Before), "*"))
    Before = Code.prev(Before);
  const bool IsPointer = Code.is(Before, "*");
  while (Code.is(Before, "*"))
    Before = Code.prev(Before);

  SmallVector<StringRef> Words = typeWords(Code, Before, IsParameter);
  const bool IsConstant =
      llvm::is_contained(Words, "constexpr") ||
      (IsPointer ? IsConstPointer : llvm::is_contained(Words, "const"));
  llvm::erase_if(Words, [&](StringRef Word) {
    return isOneOf(Word, {"const", "constexpr"}) ||
           (IsConstant && isOneOf(Word, {"static", "extern", "inline"}));
  });
  const bool PointsToClass =
      IsPointer && Words.size() == 1 && !isMacro(Unit, Words.front()) &&
      !isOneOf(Words.front(),
               {"return", "co_return", "else", "do", "delete", "throw"});
  if (Words.empty() ||
      !(PointsToClass || llvm::all_of(Words, [&](StringRef Word) {
          return isPlainType(Unit, Word);
        })))
    return Declares::Unknown;
  return IsConstant ? Declares::Constant : Declares::Automatic;
}

/// Whether all that is declared with the name outside functions is constant.
static bool isGlobalConstant(const UnitView &Unit, StringRef Name) {
  bool IsDeclared = false;
  for (const Place At : Unit.All.occurrences(Unit.Files, Name)) {
    const Lexed &Code = Unit.All[At.File];
    if (Code.enclosing(At.Token, Scope::Function) || Code[At.Token].Bracket)
      continue;
    if (plainDeclarationAt(Unit, At, false) == Declares::Constant)
      IsDeclared = true;
    else if (isDeclaration(Code, At.Token))
      return false;
  }
  return IsDeclared;
}

namespace {

class SteadyCheck {
public:
  SteadyCheck(const UnitView &Unit, FileId File, const CallSyntax &Launch)
      : Unit(Unit), All(Unit.All), File(File), Code(All[File]), Launch(Launch),
        Function(*Code.enclosing(Launch.Open, Scope::Function)) {}

  bool isSteady(TokenRange Value) const {
    for (TokenId T = Value.First; T <= Value.Last; ++T) {
      if (Code.is(T, "sizeof") && Code.is(T + 1, "("))
        T = std::max(T, Code.closing(T + 1));
      else if (Code.isName(T) ? !isSteadyName(T)
                              : Code.isAny(T, {"->", "[", ".*", "->*"}) ||
                                    mayDereference(T))
        return false;
    }
    return true;
  }

private:
  bool mayDereference(TokenId T) const {
    if (!Code.is(T, "*") || Code.isAny(T + 1, {")", ">"}))
      return false;
    if (!Code.is(T - 1, ")"))
      return Code[T - 1].Is == Token::Punctuation;
    // As in `(int)*count`.
    return !Code.is(Code.calleeOf(Code[T - 1].Bracket), "sizeof") &&
           (Code.is(T - 2, "*") || isBuiltinType(Code.text(T - 2)));
  }

  bool isSteadyName(TokenId T) const {
    const StringRef Name = Code.text(T);
    if (isMacro(Unit, Name))
      return isConstantMacro(Unit, Name);
    if (Code.is(T - 1, ".") || Code.is(T + 1, "::") || isBuiltinType(Name) ||
        isLiteralName(Name) ||
        isOneOf(Name, {"static_cast", "reinterpret_cast", "const_cast"}))
      return true;
    return Code.is(T - 1, "::") ? isGlobalConstant(Unit, Name)
                                : isSteadyVariable(Name);
  }

  /// Each use in the function has to be understood, whichever variable of that
  /// name it means.
  bool isSteadyVariable(StringRef Name) const {
    if (mayBeUsedUnseen(Name))
      return false;
    bool IsLocal = false;
    for (const TokenId T : All.occurrences(File, Name)) {
      if (T < Function.Head || T > Function.Close || Code[T].Directive ||
          Code.isMemberOrQualified(T))
        continue;
      if (declares(T))
        IsLocal |= reachesLaunch(T);
      else if (!isHarmlessUse(T))
        return false;
    }
    return IsLocal || isGlobalConstant(Unit, Name);
  }

  bool mayBeUsedUnseen(StringRef Name) const {
    return llvm::any_of(
        llvm::seq(Function.Head, Function.Close), [&](TokenId T) {
          if (Code[T].Directive)
            return Code.directiveOf(T).Keyword == "include";
          return Code.isName(T) && !Code.is(T, Name) &&
                 mayStandFor(All, Unit.Files, Code.text(T), {Name, "##"});
        });
  }

  bool declares(TokenId T) const {
    const bool IsParameter =
        T < Function.Name ||
        (T < Function.Open && Code.calleeOf(Code[T].Bracket) == Function.Name);
    return plainDeclarationAt(Unit, {File, T}, IsParameter) !=
           Declares::Unknown;
  }

  /// Whether the declaration is in scope wherever the launch is compiled.
  bool reachesLaunch(TokenId T) const {
    if (T > Launch.ConfigOpen ||
        !Code.isWithinBranch(Code[Launch.Open].Branch, Code[T].Branch))
      return false;
    if (T < Function.Open)
      return true;
    if (!Code[T].Bracket)
      return Launch.Open < Code.scopeOf(T).Close;
    const TokenId Body = Code.next(Code.closing(Code[T].Bracket));
    return Code.is(Body, "{") ? Launch.Open < Code.closing(Body)
                              : Code.statementStart(Launch.ConfigOpen) < T;
  }

  /// Whether it leaves no reference or pointer to the variable behind, and
  /// cannot change it while the launch's arguments are evaluated.
  bool isHarmlessUse(TokenId Name) const {
    const TokenRange Use{Name, Code.is(Name + 1, ".") ? Name + 2 : Name};
    const TokenId Before = Code.prev(Name), After = Code.next(Use.Last);
    const bool MayRunInLaunch =
        Code.enclosing(Name, Scope::Lambda) ||
        TokenRange{Launch.ConfigOpen, Launch.Close}.contains(Name);
    if (Code.is(Before, "&"))
      return !MayRunInLaunch && isResultOfRuntime(Name);
    if (Code.is(Before, "*") &&
        headMayHave(All, Unit.Files, {File, Name},
                    {"static", "extern", "thread_local"}))
      return false;
    if (Code.isAssigned(Use))
      return !MayRunInLaunch &&
             (Code.isAny(After, {"++", "--"}) ||
              isStatement(Code.isAny(Before, {"++", "--"}) ? Before : Name));
    if (Code.is(Before, ">>") || Code.isAny(After, {"(", "."}))
      return false;
    return isOperand(Before, After) || isInConfiguration(Use) ||
           isPassedByValue(Use) ||
           (Code.is(Before, "=") && Code.isAny(After, {";", ","}) &&
            declares(Code.prev(Before)));
  }

  /// Whether the value of the expression that starts at `First` is dropped.
  bool isStatement(TokenId First) const {
    return startsStatement(Code, First) ||
           (isInForHead(Code, First) && Code.is(Code.prev(First), ";"));
  }

  /// As in `cudaMalloc((void **)&data, size)`.
  bool isResultOfRuntime(TokenId Name) const {
    const StringRef Callee = Code.text(Code.calleeOf(Code[Name].Bracket));
    return (Callee.starts_with("cudaMalloc") ||
            Callee.starts_with("cudaStreamCreate")) &&
           !isProjects(Callee);
  }

  bool isProjects(StringRef Function) const {
    return isMacro(Unit, Function) ||
           !signaturesNamed(All, Unit.Files, Function).empty();
  }

  /// Of an operator that reads it. One of the project's may take a reference.
  bool isOperand(TokenId Before, TokenId After) const {
    auto Reads = [&](TokenId T) {
      return Code.isAny(T, {"+", "-", "*", "/", "%", "<",
                            "<=", ">=", "==", "!=", "!", "["}) ||
             // In front of a name, these may declare it.
             (T == After && Code.isAny(T, {">", "&", "&&", "?", "->"}));
    };
    return (Reads(Before) || Reads(After)) &&
           llvm::none_of(
               All.occurrences(Unit.Files, "operator"), [&](Place At) {
                 const StringRef Symbol = All[At.File].text(At.Token + 1);
                 return (Reads(Before) && Code.is(Before, Symbol)) ||
                        (Reads(After) && Code.is(After, Symbol));
               });
  }

  /// Whether it is a whole item between the `<<<` and `>>>` of any launch.
  bool isInConfiguration(TokenRange Use) const {
    for (TokenId T = Code.statementStart(Use.First); T < Use.First; ++T)
      if (const std::optional<CallSyntax> Call =
              Code.opensLaunch(T + 1) ? callAfter(Code, nameBefore(Code, T + 1))
                                      : std::nullopt;
          Call && indexOf(Use, Call->ConfigOpen, Call->ConfigClose))
        return true;
    return false;
  }

  std::optional<size_t> indexOf(TokenRange Use, TokenId Open,
                                TokenId Close) const {
    for (const auto &[Index, Item] :
         llvm::enumerate(Code.items(Open, Close, true)))
      if (Item.First == Use.First && Item.Last == Use.Last)
        return Index;
    return std::nullopt;
  }

  bool isPassedByValue(TokenRange Use) const {
    const TokenId Open = Code[Use.First].Bracket,
                  Callee = Open ? functionCalledAt(Code, Open) : 0;
    const std::optional<size_t> Index =
        Callee ? indexOf(Use, Open, Code.closing(Open)) : std::nullopt;
    const StringRef Name = Code.text(Callee);
    if (!Index || isMacro(Unit, Name) || Code.isMemberOrQualified(Callee))
      return false;
    // As in `dim3(n)` and `dim3 grid(n)`.
    if (isBuiltinType(Name) || declares(Callee))
      return true;
    if (Code.followsType(Callee))
      return false;
    const std::vector<Signature> Functions =
        signaturesNamed(All, Unit.Files, Name);
    if (Functions.empty())
      return isOneOf(Name, {"if", "while", "switch", "sizeof", "printf"}) ||
             (Name.starts_with("cuda") && !namesVariable(Name));
    const bool IsLaunch = Code.calleeOf(Open) != Callee;
    return (IsLaunch || !namesVariable(Name)) &&
           llvm::all_of(Functions, [&](const Signature &Next) {
             return *Index < Next.Parameters.size() &&
                    takesCopy(Next, Next.Parameters[*Index]);
           });
  }

  bool namesVariable(StringRef Name) const {
    return llvm::any_of(All.occurrences(Unit.Files, Name), [&](Place At) {
      return declaresVariable(All[At.File], At.Token);
    });
  }

  bool takesCopy(const Signature &Callee, TokenRange Parameter) const {
    const Lexed &Home = All[Callee.Name.File];
    TokenId Last = typeOfParameter(Home, Parameter).Last;
    while (Home.isAny(Last, {"const", "__restrict__"}))
      --Last;
    return Home.is(Last, "*") || isPlainType(Unit, Home.text(Last));
  }

  const UnitView &Unit;
  const Sources &All;
  const FileId File;
  const Lexed &Code;
  const CallSyntax &Launch;
  const Scope &Function;
};

} // namespace

bool isSteady(const UnitView &Unit, FileId File, const CallSyntax &Launch,
              TokenRange Value) {
  return SteadyCheck(Unit, File, Launch).isSteady(Value);
}

} // namespace texmigrate
