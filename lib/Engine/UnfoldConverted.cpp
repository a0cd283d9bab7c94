#include "Engine/UnfoldConverted.h"
#include "Engine/DueTextures.h"
#include "Engine/Reopen.h"
#include "Engine/UnfoldedTree.h"
#include "Scan/Suppressions.h"
#include "Scan/Uses.h"

namespace texmigrate {
namespace {

/// The uses of macros that hide something of a converted texture.
class Hiding {
public:
  /// A global counts only if `Settings` ask for a parameter.
  Hiding(Workspace &Work, const Config *Settings)
      : Work(Work), All(Work.sources()), Found(Work.survey()) {
    for (const Texture &Next : Found.ConvertedTextures)
      if (!Found.first(Next).isMember() &&
          (!Found.first(Next).IsOnDevice ||
           (Settings &&
            Settings->strategyFor(Next.Name) == Strategy::Parameter)))
        add(Next);
  }

  ExpandedUses &expander() {
    return Expander ? *Expander : Expander.emplace(All, Found);
  }

  std::list<Goal> Goals;
  std::set<Place> Uses;

private:
  /// The parameters of its name whose function a macro makes or may name.
  std::vector<Place> hiddenParameters(const Texture &Of) const {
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

  void add(const Texture &Of) {
    const std::vector<Place> Parameters = hiddenParameters(Of);
    const bool IsHidden = isHidden(Work, Of);
    if (!IsHidden && Parameters.empty())
      return;
    Goal Added(All, Found, Of, expander());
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
    Uses.insert(Added.Uses.begin(), Added.Uses.end());
    if (!Added.Uses.empty())
      Goals.push_back(std::move(Added));
  }

  Workspace &Work;
  Sources &All;
  const Survey &Found;
  std::optional<ExpandedUses> Expander;
};

} // namespace

Error findHandlesMissingInMacros(Workspace &Work,
                                 std::vector<Diagnostic> &Findings) {
  Hiding Macros(Work, nullptr);
  if (Macros.Uses.empty())
    return Error::success();
  UnfoldedTree Now(Work, Macros.expander(), Macros.Uses);
  if (Error Failure = Now.open())
    return Failure;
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

Expected<Conversion> convertWithReopenedMacros(Workspace &Work,
                                               const ConvertOptions &Options) {
  if (Work.survey().ConvertedTextures.empty())
    return convertWithReopened(Work, Options);
  ConvertOptions Asked = withDeclaredNames(Work, Options);
  Hiding Macros(Work, &Asked.Settings);
  if (Macros.Uses.empty())
    return convertWithReopened(Work, Options);
  UnfoldedTree Now(Work, Macros.expander(), Macros.Uses);
  if (Error Failure = Now.open())
    return Failure;
  const ConvertOptions Unfolded = Now.optionsFor(Asked, Macros.Goals);
  std::set<StringRef> Due;
  for (DueTextures &Next :
       findDueTextures(Now.Shown->sources(), Now.Shown->survey(), Unfolded))
    Due.merge(Next.Due);
  auto IsDue = [&](const Goal &Next) {
    return llvm::any_of(Now.instancesOf(Next.Of), [&](const Texture *T) {
      return Due.contains(T->Name);
    });
  };

  std::vector<Diagnostic> Problems;
  if (llvm::any_of(Macros.Goals, IsDue)) {
    Expected<Conversion> Done = convertWithReopened(*Now.Shown, Unfolded);
    if (!Done)
      return Done;
    const auto [Failed, Because] = Now.fold(*Done, Asked);
    if (Failed.empty())
      return Done;
    const Reason Left{Why::FailsCheck,
                      {},
                      ("macros would have to change, and " + Because + " (" +
                       Work.sources().describe(*Failed.begin()) + ")")
                          .str()};
    for (const Goal &Next : llvm::make_filter_range(Macros.Goals, IsDue))
      Problems.push_back(Work.sources().diagnose(
          Work.survey().first(Next.Of).place(), textOf(Left.Is).Code,
          Severity::Error,
          "'" + Next.Of.Name + "' is left as it is, because " + Left.text() +
              "; " + textOf(Left.Is).Fix));
  }
  // On the text as it stands, only half of such a texture could be undone.
  for (const Goal &Next : Macros.Goals)
    Asked.Closed.insert(Next.Of.Name);
  Expected<Conversion> Done = convertWithReopened(Work, Asked);
  if (Done) {
    llvm::append_range(Done->Diagnostics, Problems);
    sortDiagnostics(Done->Diagnostics);
  }
  return Done;
}

} // namespace texmigrate
