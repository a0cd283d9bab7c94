#include "Engine/UnfoldConverted.h"
#include "Scan/Suppressions.h"
#include "Scan/Uses.h"

namespace texmigrate {

/// The parameters of its name whose function a macro makes or may name.
std::vector<Place>
UnfoldedConverted::hiddenParameters(const Texture &Of) const {
  const std::vector<FileId> Within = filesSeeing(All, Found, Of);
  std::vector<Place> Result = All.occurrences(Within, Of.Name);
  llvm::erase_if(Result, [&](Place At) {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code[At.Token].Bracket, Name = Code.calleeOf(Open);
    return !Open || !Code.isAny(Code.next(At.Token), {",", ")"}) ||
           Code.isAny(Code.prev(At.Token), {",", "(", "&", "::"}) ||
           (Name && !Code.macroAround(Name) &&
            !All.pastes(Within).canMake(Code.text(Name)));
  });
  return Result;
}

/// Where a macro holds or hides the address of a kernel that takes the handle.
static std::vector<Place> hiddenAddresses(const Sources &All,
                                          const HandleFlow &Flow) {
  std::vector<Place> Result;
  for (const Place At : Flow.Addresses)
    if (All[At.File].macroAround(At.Token) ||
        !All.macrosNamed(All.companions(At.File), All.text(At)).empty())
      Result.push_back(At);
  return Result;
}

void UnfoldedConverted::addGoal(const Texture &Of, const HandleFlow &Flow) {
  const std::vector<Place> Parameters = hiddenParameters(Of),
                           Addresses = hiddenAddresses(All, Flow);
  const bool IsHidden = isHidden(Work, Of);
  if (!IsHidden && Parameters.empty() && Addresses.empty())
    return;
  Goal Added(All, Found, Of,
             Expander ? *Expander : Expander.emplace(All, Found));
  if (IsHidden && !Added.revealTexture())
    return;
  for (const Place At : Parameters) {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code[At.Token].Bracket;
    Added.revealFunction(At, Code.text(Code.calleeOf(Open)));
    if (Code.is(Code.prev(Open), ")"))
      Added.revealFunction(
          {At.File, Code.calleeOf(Code[Code.prev(Open)].Bracket)}, "");
  }
  for (const Place At : Addresses)
    Added.revealFunction(At, All.text(At));
  if (!Added.Uses.empty())
    Goals.push_back(std::move(Added));
}

Error UnfoldedConverted::open(const Config *Settings) {
  const HandleTracer Tracer(All, Found);
  for (const Texture &Next : Found.ConvertedTextures)
    if (!Found.first(Next).isMember() &&
        (!Found.first(Next).IsOnDevice ||
         (Settings && Settings->strategyFor(Next.Name) == Strategy::Parameter)))
      addGoal(Next, Tracer.trace(Next));
  std::set<Place> Uses;
  for (const Goal &Next : Goals)
    Uses.insert(Next.Uses.begin(), Next.Uses.end());
  if (Uses.empty())
    return Error::success();
  if (Error Failure = Tree.emplace(Work, *Expander, Uses).open())
    return Failure;
  for (const Goal &Next : Goals)
    for (const Texture *Instance : Tree->instancesOf(Next.Of))
      Through[Instance] = Next.Uses;
  return Error::success();
}

Error findHandlesMissingInMacros(Workspace &Work,
                                 std::vector<Diagnostic> &Findings) {
  UnfoldedConverted Macros(Work);
  if (Error Failure = Macros.open(nullptr); Failure || !Macros.Tree)
    return Failure;
  const UnfoldedTree &Now = *Macros.Tree;
  std::vector<Diagnostic> Missing;
  addMissingHandles(Now.Shown->sources(), Now.Shown->survey(), Missing);
  applySuppressions(Now.Shown->sources(), Missing);
  llvm::erase_if(Missing, [&](const Diagnostic &D) {
    const std::optional<FileId> File = Work.sources().Files.find(D.Path);
    return !File || !Work.sources().Files[*File].Selected;
  });
  Now.moveDiagnosticsBack(Missing);
  llvm::erase_if(Findings, [](const Diagnostic &D) {
    return D.Code == code::MissingHandle;
  });
  llvm::append_range(Findings, Missing);
  sortDiagnostics(Findings);
  return Error::success();
}

} // namespace texmigrate
