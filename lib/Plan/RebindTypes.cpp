#include "Plan/RebindTypes.h"
#include "Scan/ClassShape.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"
#include "clang/Basic/IdentifierTable.h"
#include "clang/Basic/LangOptions.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

bool isBuiltinType(StringRef Word) {
  static const llvm::Regex Sized(
      "^(u?(char|short|int|long|longlong)|float|double)[1-4]$|"
      "^u?int(8|16|32|64|ptr)_t$");
  return isOneOf(Word, {"bool", "char", "short", "int", "long", "signed",
                        "unsigned", "float", "double", "void", "const",
                        "size_t", "ptrdiff_t", "dim3"}) ||
         Sized.match(Word);
}

bool isKeyword(StringRef Word) {
  static const clang::IdentifierTable Keywords = [] {
    clang::LangOptions Language;
    Language.CPlusPlus = Language.CPlusPlus11 = Language.Bool = true;
    return clang::IdentifierTable(Language);
  }();
  const auto Found = Keywords.find(Word);
  return Found != Keywords.end() &&
         Found->second->getTokenID() != clang::tok::identifier;
}

bool followsClassKey(const Lexed &Code, TokenId Name) {
  TokenId T = Code.prev(Name);
  if (Code.isAny(Code.next(Name), {"{", ":", "final"}))
    while (!Code.isAny(T, {"struct", "class", "union"}) &&
           (Code.isName(T) || (Code.is(T, ")") && Code[T].Bracket)))
      T = Code.prev(Code.isName(T) ? T : Code[T].Bracket);
  return Code.isAny(T, {"struct", "class", "union"});
}

TokenRange typeAliasedAt(const Lexed &Code, TokenId Name) {
  if (Code.is(Code.next(Name), ";")) {
    const TokenId Start = Code.statementStart(Name);
    return Code.is(Start, "typedef") && Start + 1 < Name
               ? TokenRange{Start + 1, Name - 1}
               : TokenRange();
  }
  if (!Code.is(Code.prev(Name), "using") || !Code.is(Code.next(Name), "="))
    return {};
  TokenId End = Code.next(Name);
  while (Code.next(End) && !Code.is(End, ";"))
    End = Code.next(End);
  return {Code.next(Name), End};
}

/// Which classes count. An operator on any class may give one that converts.
enum class Classes { WithConversion, Any };

static bool mayConvertAsDeclared(const UnitView &Unit, Place Name,
                                 Classes Which, unsigned Depth);

/// A base may have one too.
static bool mayConvertAsClass(const Lexed &Code, TokenId Name) {
  const TokenId Open = Code.next(Name);
  if (!Code.is(Open, "{"))
    return Code.isAny(Open, {":", "final", "<", ",", ">", "="});
  return llvm::any_of(
      llvm::seq(Open, std::max(Open, Code.closing(Open))), [&](TokenId T) {
        return Code.is(T, "operator") && Code.isName(Code.next(T));
      });
}

/// One that follows a class's body has `typedef` before that.
static bool declaresTypedef(const UnitView &Unit, Place Name) {
  const Lexed &Code = Unit.All[Name.File];
  const TokenId Start = Code.statementStart(Name.Token);
  return declaresVariable(Code, Name.Token) &&
         (headMayHave(Unit.All, Unit.Files, Name, {"typedef"}) ||
          (Code.is(Code.prev(Start), "}") &&
           Code.headHas(Code.scopeOf(Code.prev(Start)), {"typedef"})));
}

static bool mayConvertAsType(const UnitView &Unit, StringRef Type,
                             Classes Which, unsigned Depth) {
  if (isOneOf(Type, {"bool", "char", "short", "int", "long", "unsigned",
                     "float", "double", "size_t"}))
    return false;
  if (Depth > MostAliases || Type == "auto")
    return true;
  // A library's class may have operators too.
  if (Which == Classes::Any &&
      llvm::none_of(Unit.All.occurrences(Unit.Files, Type),
                    [&](Place At) { return declaresTypedef(Unit, At); }))
    return !Type.ends_with("_t") || !isBuiltinType(Type);
  return llvm::any_of(Unit.All.occurrences(Unit.Files, Type), [&](Place At) {
    const Lexed &Code = Unit.All[At.File];
    if (Code.definesMacro(At.Token) || Code.is(Code.prev(At.Token), "using"))
      return true;
    if (followsClassKey(Code, At.Token) ||
        Code.is(Code.prev(At.Token), "typename"))
      return Which == Classes::Any || mayConvertAsClass(Code, At.Token);
    // As in `typedef struct { ... } Type;`.
    if (Code.is(Code.prev(At.Token), "}"))
      return Code.isAny(Code.next(At.Token), {";", ","});
    return declaresTypedef(Unit, At) &&
           mayConvertAsDeclared(Unit, At, Which, Depth + 1);
  });
}

/// `Name` declares a variable or a typedef.
static bool mayConvertAsDeclared(const UnitView &Unit, Place Name,
                                 Classes Which, unsigned Depth) {
  const Lexed &Code = Unit.All[Name.File];
  TokenId Type = Code.prev(Name.Token);
  while (Code.isAny(Type, {"&", "&&", "const", "volatile", "__restrict__"}))
    Type = Code.prev(Type);
  if (Code.is(Type, "*"))
    return false;
  return !Code.isName(Type) || Code.qualifierOf(Type) ||
         Code.isMacroParameter(Type) ||
         mayConvertAsType(Unit, Code.text(Type), Which, Depth);
}

bool isLocalVariable(const Sources &All, Place Use) {
  const Lexed &Code = All[Use.File];
  const Scope *Function = Code.enclosing(Use.Token, Scope::Function);
  if (!Function || Code.is(Code.prev(Use.Token), "::") ||
      Code.is(Code.next(Use.Token), "::"))
    return false;
  const ArrayRef<TokenId> Uses = All.occurrences(Use.File, All.text(Use));
  return std::any_of(
      llvm::upper_bound(Uses, Function->Name),
      llvm::upper_bound(Uses, Use.Token), [&](TokenId T) {
        return !Code[T].Directive &&
               (declaresVariable(Code, T) ||
                (Code.is(T + 1, "(") && Code.followsType(T) &&
                 !signatureAt(All, {Use.File, T}))) &&
               !typeAliasedAt(Code, T) && !followsClassKey(Code, T) &&
               !Code.isAny(Code.prev(T), {"const", "volatile", "new"}) &&
               Code.isWithinBranch(Code[Use.Token].Branch, Code[T].Branch) &&
               (T < Function->Open
                    ? Code.calleeOf(Code[T].Bracket) == Function->Name
                    : Code.followsType(T) && !Code[T].Bracket &&
                          Use.Token < Code.scopeOf(T).Close);
      });
}

bool isPlainClass(const UnitView &Unit, Place Name) {
  const auto [File, Type] = Name;
  const Lexed &Code = Unit.All[File];
  if (!Code.isName(Type) || !Code.isCode(Type) || Code.qualifierOf(Type))
    return false;
  bool IsClass = false;
  for (const Place At : Unit.All.mayDeclare(Unit.Files, Code.text(Type))) {
    const Lexed &Home = Unit.All[At.File];
    const Scope *Body = classDefinedAt(Home, At.Token);
    const bool IsParameter =
        Home.isAny(Home.prev(At.Token), {"class", "typename"}) &&
        Home.isAny(Home.next(At.Token), {",", ">", "="});
    if (IsParameter || Home.definesMacro(At.Token) ||
        typeAliasedAt(Home, At.Token) ||
        (Body &&
         (Home.headHas(*Body, {":"}) ||
          llvm::any_of(llvm::seq(Body->Open, Body->Close),
                       [&](TokenId T) { return Home.is(T, "virtual"); }))))
      return false;
    IsClass |= bool(Body);
  }
  return IsClass;
}

bool hasPlainClass(const UnitView &Unit, Place Name) {
  const Lexed &Code = Unit.All[Name.File];
  TokenId Type = Code.prev(Name.Token);
  while (Code.isAny(Type, {"&", "const"}))
    Type = Code.prev(Type);
  if (Code.is(Type, ">"))
    Type = Code.prev(Code.openingAngle(Type));
  return isPlainClass(Unit, {Name.File, Type});
}

/// For a variable, or a chain of members.
static bool mayConvertAsVariable(const UnitView &Unit, FileId File,
                                 TokenRange Argument, Classes Which) {
  const Sources &All = Unit.All;
  const Lexed &Code = All[File];
  const bool IsMember = Argument.First != Argument.Last;
  for (const TokenId T : llvm::seq_inclusive(Argument.First, Argument.Last))
    if ((T - Argument.First) % 2
            ? !Code.isAny(T, {".", "->"})
            : !Code.isName(T) ||
                  !All.macrosNamed(Unit.Files, Code.text(T)).empty())
      return true;
  const Scope *Function = Code.enclosing(Argument.First, Scope::Function);
  const bool IsHidden =
      !IsMember && isLocalVariable(All, {File, Argument.First});
  bool IsDeclared = false;
  for (const Place At : All.occurrences(Unit.Files, Code.text(Argument.Last))) {
    const Lexed &Home = All[At.File];
    const bool IsLocal = Function && At.File == File &&
                         Function->Head < At.Token && At.Token < Argument.First;
    const Scope::Kind Around = Home.scopeOf(At.Token).Is;
    const bool IsInReach =
        (IsLocal && !IsMember) ||
        (!Home[At.Token].Bracket && (!IsHidden || Around == Scope::Macro) &&
         (Around == Scope::Class || Around == Scope::Macro ||
          (!IsMember && Home.scopeOf(At.Token).holdsGlobals())));
    // `Type name(...)` declares a local variable too.
    if (!IsInReach || !(declaresVariable(Home, At.Token) ||
                        (IsLocal && Home.followsType(At.Token))))
      continue;
    if (mayConvertAsDeclared(Unit, At, Which, 0))
      return true;
    IsDeclared = true;
  }
  return !IsDeclared;
}

static bool returnsBuiltin(const UnitView &Unit, Place Function) {
  const Lexed &Code = Unit.All[Function.File];
  const TokenId Type = Code.prev(Code.qualifiedStart(Function.Token));
  return Code.is(Type, "*") ||
         (Code.isName(Type) &&
          !mayConvertAsType(Unit, Code.text(Type), Classes::Any, 0));
}

bool isPlainGetter(const UnitView &Unit, Place Name, const Scope &Body) {
  const Lexed &Code = Unit.All[Name.File];
  const TokenRange Result{Body.Open + 2, Body.Close - 2};
  return Code.is(Name.Token + 2, ")") && Code.is(Body.Open + 1, "return") &&
         Result.First <= Result.Last && returnsBuiltin(Unit, Name) &&
         !mayConvertAsVariable(Unit, Name.File, Result, Classes::Any);
}

static bool allReturnBuiltins(const UnitView &Unit, StringRef Name) {
  const std::vector<Signature> Named =
      signaturesNamed(Unit.All, Unit.Files, Name);
  return !Named.empty() && Unit.All.macrosNamed(Unit.Files, Name).empty() &&
         llvm::none_of(Unit.All.occurrences(Unit.Files, Name),
                       [&](Place At) {
                         return declaresVariable(Unit.All[At.File], At.Token);
                       }) &&
         llvm::all_of(Named, [&](const Signature &Next) {
           return returnsBuiltin(Unit, Next.Name);
         });
}

bool mayHaveConversionOperator(const UnitView &Unit, FileId File,
                               TokenRange Argument) {
  const Lexed &Code = Unit.All[File];
  for (TokenId T = Argument.First; T && T <= Argument.Last; ++T) {
    const bool FollowsOperand =
        T > Argument.First && Code[T - 1].Is != Token::Punctuation;
    if (Code[T].Is == Token::Number ||
        Code.isAny(T, {"true", "false", "nullptr", "NULL", "+", "-", "/", "%",
                       "?", ":", "==", "!=", "!", ")"}) ||
        (Code.is(T, "*") && FollowsOperand) ||
        (Code.is(T, "(") && !FollowsOperand))
      continue;
    if (!Code.isName(T))
      return true;
    TokenRange Chain{T, T};
    while (Chain.Last < Argument.Last &&
           Code.isAny(Chain.Last + 1, {".", "->"}))
      Chain.Last += 2;
    const bool IsCall = Code.is(Chain.Last + 1, "("),
               IsWhole = T == Argument.First && Chain.Last == Argument.Last;
    if (IsCall ? !Code.is(Chain.Last + 2, ")") ||
                     !allReturnBuiltins(Unit, Code.text(Chain.Last))
               : mayConvertAsVariable(Unit, File, Chain,
                                      IsWhole ? Classes::WithConversion
                                              : Classes::Any))
      return true;
    T = Chain.Last + (IsCall ? 2 : 0);
  }
  return false;
}

} // namespace texmigrate
