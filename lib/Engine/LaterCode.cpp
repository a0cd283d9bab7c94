#include "Engine/LaterCode.h"
#include "Engine/UnfoldConverted.h"
#include "Plan/GlobalUpdates.h"
#include "Plan/HelperNeeds.h"
#include "Plan/HelperText.h"
#include "Plan/LocalObjects.h"
#include "Plan/Refusals.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Suppressions.h"
#include "Syntax/Macros.h"

namespace texmigrate {

Survey surveyWithoutOwnCalls(Sources &All) {
  Survey Found = surveyTree(All);
  // Beside a reference, the planner asks for itself.
  std::set<FileId> WithReferences;
  for (const Site &Next : Found.Sites)
    if ((Next.is(ApiKind::Template) || Next.is(ApiKind::Struct)) &&
        !Next.OnlyForOldCuda)
      WithReferences.insert(Next.At.File);
  std::vector<Place> Calls;
  for (const Site &Next : Found.Sites)
    if (Next.MayBeOwn &&
        llvm::none_of(All.companions(Next.At.File), [&](FileId File) {
          return WithReferences.contains(File);
        }))
      Calls.push_back(Next.At);
  if (Calls.empty())
    return Found;
  std::map<Place, bool> IsOwn;
  TextureConverter(All, Found)
      .inquire(Calls.size(),
               [&](const PlanInputs &Given, unsigned Index, Verdict &Result) {
                 IsOwn[Calls[Index]] =
                     isOwnCall(Given, Calls[Index], Result) && !Result.reason();
               });
  std::erase_if(Found.Sites, [&](const Site &Next) { return IsOwn[Next.At]; });
  return Found;
}

/// Nothing if no parse tells what the call means.
static std::optional<bool> meansOneOf(const PlanInputs &Given, Place Call,
                                      const std::set<Place> &Functions,
                                      Verdict &Result) {
  for (const FileId Main : Given.All.Files.unitsOf(Call.File)) {
    const Unit &In = Given.Parsed[Main];
    // Each instantiation of a template may mean another class. A call that
    // fails stands for all the overloads there.
    std::map<StringRef, bool> AreAllAmong;
    for (const Unit::Meaning Next : In.meaningsOf(Call))
      AreAllAmong.try_emplace(Next.Family, true).first->second &=
          Functions.contains(In.place(Next->Target));
    if (!AreAllAmong.empty())
      return llvm::is_contained(llvm::make_second_range(AreAllAmong), true);
    if (!Result.hasSeen(In, Call))
      break;
  }
  return std::nullopt;
}

CallResolver resolverOf(Workspace &Work) {
  return [&Work](Place Call, const std::set<Place> &Functions) {
    std::optional<bool> Answer;
    Work.textures().inquire(
        1, [&](const PlanInputs &Given, unsigned, Verdict &Result) {
          Answer = meansOneOf(Given, Call, Functions, Result);
        });
    return Answer;
  };
}

Diagnostic diagnoseLostWrite(const Sources &All, const Texture &Of,
                             const Reason &Because) {
  return All.diagnose(Because.At, code::Unsupported, Severity::Warning,
                      "kernels miss a change of '" + Of.Name +
                          "' that is made through this; " +
                          textOf(Because.Is).Fix);
}

/// `check` reads only its paths, and what they include.
static bool mayBeLaunchedOutOfSight(Workspace &Work, const Texture &Of) {
  const Project &Input = Work.project();
  const Survey &Found = Work.survey();
  return !Input.Converting &&
         !llvm::is_contained(Input.Paths, Input.extent()) &&
         (Found.mayBeExtern(Of) ||
          isHeader(Work.sources().Files[Found.first(Of).File].Kind));
}

/// Those that `rewrite` would add for globals.
static void addMissingUpdates(Workspace &Work,
                              std::vector<Diagnostic> &Findings) {
  const Sources &All = Work.sources();
  const Survey &Found = Work.survey();
  std::vector<const Texture *> Globals;
  for (const Texture &Next : Found.ConvertedTextures)
    if (Found.first(Next).IsOnDevice)
      Globals.push_back(&Next);
  if (Globals.empty())
    return;
  std::vector<std::vector<Diagnostic>> Missing(Globals.size());
  Work.textures().inquire(Globals.size(), [&](const PlanInputs &Given,
                                              unsigned Index, Verdict &Result) {
    Missing[Index].clear();
    const bool HasHelper = takesHelper(All, Found, *Globals[Index]);
    for (const Update &Next :
         planUpdatesOfConverted(Given, *Globals[Index], Result))
      Missing[Index].push_back(All.diagnose(
          Next.Statement, code::MissingHandle, Severity::Error,
          "kernels may miss a change of '" + Next.Object + "'; call " +
              (HasHelper ? UpdatePart.str() : "texshim::update") + " " +
              (Next.Goes == Update::BeforeLaunch ? "before this launch"
                                                 : "after this statement") +
              (HasHelper ? ", or run `rewrite --runtime=none`" : "")));
    const std::optional<Reason> Because = Result.reason();
    if (!Because)
      return;
    Missing[Index].push_back(diagnoseLostWrite(All, *Globals[Index], *Because));
    // Such a global may be updated before each launch instead.
    if (mayBeLaunchedOutOfSight(Work, *Globals[Index]))
      for (Diagnostic &Next : Missing[Index])
        Next.Level = Severity::Note;
  });
  for (const std::vector<Diagnostic> &OfOne : Missing)
    llvm::append_range(Findings, OfOne);
}

/// The code for which a copy of the helper is too small.
static void addHelperFindings(Workspace &Work,
                              std::vector<Diagnostic> &Findings) {
  const Sources &All = Work.sources();
  const Survey &Found = Work.survey();
  auto Add = [&](Place At, Severity Level, const Twine &Message) {
    Findings.push_back(
        All.diagnose(At, code::MissingHandle, Level,
                     Message + "; run `rewrite --runtime=none`"));
  };
  std::set<FileId> Headers;
  for (const Texture &Next : Found.ConvertedTextures) {
    if (!takesHelper(All, Found, Next) ||
        llvm::none_of(filesSeeing(All, Found, Next),
                      [&](FileId File) { return All.Files[File].Selected; }))
      continue;
    for (const Place At : findUsesOfLackedParts(All, Found, Next))
      Add(At, Severity::Error,
          "the helper does not have '" + All.text(At) + "' yet");
    const std::optional<FileId> Header =
        findHelperForOneContext(All, Found, Next);
    if (!Header || !Headers.insert(*Header).second)
      continue;
    const std::string Limit =
        All.describe(*Header) + " serves only one device and thread";
    const std::vector<Place> Changes = findContextChanges(All);
    // Whoever has edited the header may have seen to it.
    for (const Place At : Changes)
      Add(At,
          matchesOwnChecksum(All[*Header].Source) ? Severity::Error
                                                  : Severity::Note,
          Limit + ", and '" + All.text(At) + "' may lead to another");
    if (Changes.empty() && hasOutgrownHelper(All, Found, Next))
      Add(Found.first(Next).place(), Severity::Note,
          Limit + ", and code that is not in sight may use another");
  }
}

/// Without its registration, no bind reaches a global's kernels.
static void addUnregisteredGlobals(const Sources &All, const Survey &Found,
                                   std::vector<Diagnostic> &Findings) {
  auto Registers = [&](Place At) {
    const Lexed &Code = All[At.File];
    return !All.isDead(At) &&
           mayStandFor(
               All, All.companions(At.File),
               Code.text(Code.calleeOf(Code[At.Token].Bracket)),
               {"TEXSHIM_REGISTER", "TEXSHIM_SHARE", "BOUND_CUDA_GLOBAL"});
  };
  for (const Texture &Next : Found.ConvertedTextures)
    for (const Declaration &Declared : Found.declarationsOf(Next))
      if (Declared.IsOnDevice && Declared.Lives == Storage::Global &&
          !Declared.InMacro && !Declared.IsExtern &&
          !All.isDead(Declared.place()) &&
          !isRuntimeHeader(All, Declared.File) &&
          llvm::none_of(
              All.occurrences(ownFilesSeeing(All, Found, Next), Next.Name),
              Registers))
        Findings.push_back(All.diagnose(
            Declared.place(), code::MissingHandle, Severity::Error,
            "no bind of '" + Next.Name + "' reaches its kernels; add `" +
                (takesHelper(All, Found, Next) ? "BOUND_CUDA_GLOBAL("
                                               : "TEXSHIM_REGISTER(") +
                Next.Name + ");` after this declaration"));
}

Error addLaterFindings(Workspace &Work, std::vector<Diagnostic> &Findings) {
  UnfoldedConverted Macros(Work);
  if (Error Failure = Macros.open(nullptr))
    return Failure;
  Workspace &Traced = Macros.traced();
  std::vector<Diagnostic> Added;
  addUncalledMembers(Traced.sources(), Traced.survey(), Added);
  for (const Texture &Next : Traced.survey().ConvertedTextures)
    addMissingHandles(Traced.sources(), Traced.survey(), Next,
                      Macros.tracer().trace(Next), Added);
  if (Macros.Tree)
    Macros.Tree->moveDiagnosticsBack(Added);
  addMissingUpdates(Work, Added);
  addHelperFindings(Work, Added);
  Sources &All = Work.sources();
  addUnregisteredGlobals(All, Work.survey(), Added);
  addUsesOfLocalObjects(All, Work.survey(), Added);
  applySuppressions(All, Added);
  llvm::copy_if(Added, std::back_inserter(Findings), [&](const Diagnostic &D) {
    const std::optional<FileId> File = All.Files.find(D.Path);
    return File && All.Files[*File].Selected;
  });
  sortDiagnostics(Findings);
  return Error::success();
}

} // namespace texmigrate
