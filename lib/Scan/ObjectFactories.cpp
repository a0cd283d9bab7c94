#include "Scan/ObjectFactories.h"
#include "Scan/ObjectTypes.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

TokenRange wholeCall(const Lexed &Code, TokenId Callee) {
  return {Code.qualifiedStart(Callee),
          callAfter(Code, Callee).value_or(CallSyntax()).Close};
}

bool isFactory(const UnitView &Unit, StringRef Name, StringRef Class) {
  const std::vector<Signature> Declared =
      signaturesNamed(Unit.All, Unit.Files, Name);
  return llvm::any_of(Declared, [](const Signature &F) { return F.Body; }) &&
         llvm::all_of(Declared, [&](const Signature &F) {
           const Lexed &Code = Unit.All[F.Name.File];
           return Code.is(nameBefore(Code, F.Name.Token), Class);
         });
}

/// Whether the variable that `Use` names is a local one of the class.
static bool isLocalOf(const Lexed &Code, const Scope &Function, TokenId Use,
                      StringRef Class) {
  for (TokenId T = Use - 1; T > Function.Open; --T)
    if (Code.is(T, Code.text(Use)) && Use < Code.scopeOf(T).Close &&
        !Code[T].Bracket && nameBefore(Code, T) &&
        !Code.isAny(Code.prev(T), {"return", "else", "do"}))
      return Code.is(nameBefore(Code, T), Class) &&
             Code.isWithinBranch(Code[Use].Branch, Code[T].Branch);
  return false;
}

Place findConvertingReturn(const UnitView &Unit, FileId File,
                           const Scope &Function, StringRef Class) {
  const Lexed &Code = Unit.All[File];
  auto IsObject = [&](TokenId First) {
    TokenId End = First;
    while (End && !Code.isAny(End, {";", "(", "{"}))
      End = Code.next(End);
    if (Code.is(End, ";"))
      return Code.next(First) == End && isLocalOf(Code, Function, First, Class);
    const TokenId Name = nameBefore(Code, End);
    return Code.qualifiedStart(Name) == First &&
           Code.is(Code.next(Code.closing(End)), ";") &&
           (Code.is(Name, Class) || isFactory(Unit, Code.text(Name), Class));
  };
  for (TokenId T = Function.Open; T < Function.Close; ++T)
    if (Code.isName(T) && !Code.enclosing(T, Scope::Lambda) &&
        mayStandFor(Unit.All, Unit.Files, Code.text(T), {"return"}) &&
        !(Code.is(T, "return") && !Code[T + 1].Directive && IsObject(T + 1)))
      return {File, T};
  return {};
}

std::optional<std::vector<Place>> callsOfFactory(const UnitView &Unit,
                                                 Place Name) {
  const Sources &All = Unit.All;
  const Lexed &Home = All[Name.File];
  const StringRef Text = All.text(Name);
  const bool IsInternal = Home.inUnnamedNamespace(Name.Token) ||
                          (Home.scopeOf(Name.Token).holdsGlobals() &&
                           headMayHave(All, Unit.Files, Name, {"static"}));
  // The language calls some functions without naming them.
  if (isOneOf(Text, {"begin", "end", "get", "operator"}) ||
      !isNamedOnlyInSight(Unit, Text) ||
      (!IsInternal && isNamedElsewhere(Unit, Text)) ||
      headMayHave(All, Unit.Files, Name, {"dllexport", "visibility"}))
    return std::nullopt;
  std::vector<Place> Calls;
  for (const Place At : All.occurrences(Unit.Files, Text)) {
    const Lexed &Code = All[At.File];
    if (Code[At.Token].Directive || All.isDead(At) || signatureAt(All, At))
      continue;
    if (!callAfter(Code, At.Token) ||
        !Code.enclosing(At.Token, Scope::Function) ||
        Code.isAny(Code.prev(Code.qualifiedStart(At.Token)),
                   {".", "->", "template"}))
      return std::nullopt;
    Calls.push_back(At);
  }
  return Calls;
}

} // namespace texmigrate
