// Which functions a call may reach, before and after they gain a parameter.

#include "Plan/Libraries.h"
#include "Plan/RebindTypes.h"
#include "Plan/Threader.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// Nothing if a macro, a pack, an #if or a `<` may hide the number.
static std::optional<size_t> countArguments(const UnitView &Unit, FileId File,
                                            const CallSyntax &List) {
  const Lexed &Code = Unit.All[File];
  for (TokenId T = List.Open; T < List.Close; ++T)
    if (Code[T].Directive || Code.isAny(T, {"<", "...", "void"}) ||
        (Code.isName(T) &&
         !Unit.All.macrosNamed(Unit.Files, Code.text(T)).empty()))
      return std::nullopt;
  return Code.items(List.Open, List.Close).size();
}

/// Whether a method of the family, in any branch of its class, may take that
/// many arguments.
static bool mayTake(const Unit &In, StringRef Family, Place Call,
                    size_t Count) {
  const Sources &All = In.View.All;
  return llvm::any_of(
      signaturesNamed(All, In.View.Files, All.text(Call)),
      [&](const Signature &Next) {
        const SmallVector<Unit::Function, 1> Declared =
            In.functionsDeclaredAt(Next.Name);
        const Lexed &Home = All[Next.Name.File];
        return (Declared.empty() || Declared.front()->Family == Family) &&
               (Next.takes(Count) ||
                !countArguments(In.View, Next.Name.File,
                                {0, 0, Next.Open, Home.closing(Next.Open)}));
      });
}

/// What a call may reach. Where Clang could not tell, that is every function of
/// the name.
SmallVector<Unit::Function> Threader::calleesOf(const Unit &In, Place At,
                                                const CallSyntax &Call) const {
  const Lexed &Code = All[At.File];
  const SmallVector<Unit::Meaning, 1> Meanings = In.meaningsOf(At);
  if (!Meanings.empty() && llvm::all_of(Meanings, [](Unit::Meaning M) {
        return M->Is == NameFact::Other;
      }))
    return {};
  // A template can be instantiated, and a macro expanded, in ways that no parse
  // saw.
  const Scope *Around = Code.enclosing(At.Token, Scope::Function),
              *Class = Code.enclosing(At.Token, Scope::Class);
  const bool MayVary = Meanings.empty() || Code.macroAround(At.Token) ||
                       (Around && Code.headHas(*Around, {"template"})) ||
                       (Class && Code.headHas(*Class, {"template"}));
  const bool IsMember = Code.isAny(Code.prev(At.Token), {".", "->"});
  const StringRef Qualifier = Code.text(Code.qualifierOf(At.Token));
  const std::optional<size_t> Count = countArguments(In.View, At.File, Call);
  SmallVector<Function> Callees;
  for (const Function Next : In.functionsNamed(Code.text(At.Token))) {
    if ((Next->Runs == Side::Kernel) != bool(Call.ConfigOpen) ||
        (IsMember && !Next->IsMethod) ||
        (IsMember && Count && !mayTake(In, Next->Family, At, *Count)))
      continue;
    const bool IsLibrarys =
        isOneOf(Qualifier, {"std", "thrust", "cub"}) &&
        !StringRef(Next->Family).contains((Qualifier + "::").str());
    if (llvm::any_of(
            Meanings,
            [&](Unit::Meaning M) { return M.Family == Next->Family; }) ||
        (MayVary && !IsLibrarys && Next->Runs != Side::Host))
      Callees.push_back(Next);
  }
  return Callees;
}

/// With the new argument a call can only reach the project's function, so it
/// must have done so before.
void Threader::checkResolution(const Unit &In, Place At,
                               ArrayRef<Function> Callees) {
  const StringRef Name = All.text(At);
  if (llvm::all_of(Callees, [](Function F) { return F->IsMethod; }))
    return;
  bool HasExact = false, HasConverting = false, HasOther = false;
  for (const Unit::Meaning Next : In.meaningsOf(At)) {
    const bool IsExact =
        Next->Is == NameFact::Function && Next->How == Resolution::Exact;
    HasExact |= IsExact;
    HasConverting |= Next->How == Resolution::Converting;
    HasOther |= !IsExact;
  }
  const bool MayMeetMissing =
      llvm::any_of(Callees, [](Function F) { return F->Namespace.empty(); }) &&
      llvm::any_of(In.missingHeaders(), [&](const Include *Missing) {
        return mayHoldCudaCode(*Missing) && In.hasAskedFor(*Missing) &&
               mayBeGeneratedWith(All, *Missing, Name);
      });
  // The toolkit's intrinsics are plain functions, so template arguments rule
  // them out.
  const bool MayBeLibrarys =
      isLibraryName(Name) &&
      !(Name.starts_with("__") && !Name.starts_with("__nv") &&
        All[At.File].is(All[At.File].next(At.Token), "<"));
  if (MayBeLibrarys
          ? HasOther
          : MayMeetMissing && (HasConverting || (HasOther && !HasExact)))
    Result.reject(Why::LibraryMayOverload, At, Name);
  else if (!HasExact && (MayBeLibrarys || MayMeetMissing))
    Result.doubt(In, Why::LibraryMayOverload, At, Name);
}

/// Whether the head of the function shows that it runs only on the host. A
/// macro that no file defines could say otherwise.
bool Threader::isHostOnly(const Unit &In, Place Name) const {
  const Lexed &Code = All[Name.File];
  const TokenId Start = Code.qualifiedStart(Name.Token);
  // A definition outside its class need not repeat where it runs.
  if (Start != Name.Token || Code[Name.Token].Bracket ||
      Code[Name.Token].Directive ||
      llvm::any_of(In.functionsDeclaredAt(Name),
                   [](Function F) { return F->Runs != Side::Host; }) ||
      headMayHave(All, In.View.Files, Name,
                  {"__device__", "__global__", "constexpr", "friend"}))
    return false;
  return llvm::all_of(
      llvm::seq(Code.statementStart(Name.Token), Name.Token), [&](TokenId T) {
        return !Code.isName(T) || !Code.isName(T + 1) || T + 1 == Name.Token ||
               isBuiltinType(Code.text(T)) ||
               Code.isAny(
                   T, {"virtual", "static", "inline", "typename", "class"}) ||
               !All.macrosNamed(In.View.Files, Code.text(T)).empty();
      });
}

} // namespace texmigrate
