#include "Engine/Copies.h"
#include "Engine/LaterCode.h"
#include "Engine/UnfoldedTree.h"
#include "Macros/Copies.h"
#include "llvm/ADT/SetOperations.h"

namespace texmigrate {
namespace {

class CopiedTree {
public:
  CopiedTree(Workspace &Work, const Fragments &Of)
      : Work(Work), All(Work.sources()), Of(Of), Text(Of) {}

  std::unique_ptr<Workspace> Shown; ///< Null if a copy cannot stand in.

  Error open() {
    Project Input = Work.project();
    for (const FileId File : Of.Files)
      Input.Unsaved[All.Files[File].Path] = "";
    for (const Copies::Shown &Next : Text.Files) {
      Input.Unsaved[Next.Change.Path] = Next.Change.after();
      // Only a conversion looks for unsaved files in the folders that are
      // named.
      if (All.Files[Next.Of].Selected &&
          (!Input.Converting || !Input.selects(Next.Change.Path)))
        Input.Paths.insert(llvm::lower_bound(Input.Paths, Next.Change.Path),
                           Next.Change.Path);
    }
    if (Error Failure = Workspace::open(std::move(Input)).moveInto(Shown))
      return Failure;
    if (llvm::any_of(Text.Files, [&](const Copies::Shown &Next) {
          Tree &Files = Shown->sources().Files;
          const std::optional<FileId> File = Files.find(Next.Change.Path);
          return !File ||
                 Files[*File].Editable != All.Files[Next.Of].Editable ||
                 (isCopy(Next.Change.Path) && Files.includers(*File).empty());
        }))
      Shown.reset();
    return Error::success();
  }

  /// Leaves `Done` empty if the edits cannot be folded back.
  Error convert(const ConvertOptions &Options, Converter Convert,
                std::optional<Conversion> &Done) {
    if (Error Failure = open(); Failure || !Shown)
      return Failure;
    ConvertOptions Asked = Options;
    widenStep(Asked.Only);
    if (Options.Selects)
      Asked.Selects = [&](Place At) { return Options.Selects(originOf(At)); };
    // One fetch cannot spell the types of several textures, nor can one
    // parameter. So the second turn names each type by its texture.
    for (;;) {
      if (Error Failure = Convert(*Shown, Asked).moveInto(Done))
        return Failure;
      std::set<std::string> Names, Parameters;
      for (const TextureReport &Next : Done->Textures) {
        Names.insert(Next.Name);
        if (Next.Takes == Form::Parameter && mayVary(Next.Name))
          Parameters.insert(Next.Name);
      }
      if (Text.fold(Done->Changes, Names))
        break;
      Done.reset();
      if (!llvm::set_union(Asked.TypedByName, Parameters))
        return Error::success();
      Asked.Typed.merge(Parameters);
    }
    std::set<FileId> Units;
    for (const FileId File : Of.Files)
      llvm::set_union(Units, All.Files.unitsOf(File));
    if (Options.Checks && !findBrokenUnits(Work, Units, *Done, Options).empty())
      Done.reset();
    else
      moveReportsBack(*Done);
    return Error::success();
  }

  void moveDiagnosticsBack(std::vector<Diagnostic> &Diagnostics) const {
    for (const Copies::Shown &Next : Text.Files)
      moveDiagnostics(Diagnostics, Next.Change, /*Forward=*/false);
    for (Diagnostic &Next : Diagnostics) {
      Next.Path = withoutCopies(Next.Path);
      Next.Message = withoutCopies(Next.Message);
    }
    sortDiagnostics(Diagnostics);
  }

private:
  /// A step that reaches the texture that a macro picks for one inclusion has
  /// to take those of the others too.
  void widenStep(std::vector<std::string> &Only) const {
    std::map<StringRef, std::set<StringRef>> Picked;
    for (const Copies::Shown &Next : Text.Files)
      for (const auto &[Macro, Defined] : Next.Macros)
        Picked[Macro].insert(All[Defined.Name.File].text(
            All[Defined.Name.File].directiveOf(Defined.Name.Token).Body));
    for (const std::set<StringRef> &Names : llvm::make_second_range(Picked))
      if (llvm::any_of(Only,
                       [&](StringRef Name) { return Names.contains(Name); }))
        for (const Texture &Next : Work.survey().Textures)
          if (Names.contains(Next.Name))
            Only.push_back(Next.Name);
  }

  /// Whether the fragments name the texture only by a macro.
  bool mayVary(StringRef Name) const {
    return llvm::all_of(Of.Files, [&](FileId File) {
      return llvm::all_of(All.occurrences(File, Name),
                          [&](TokenId T) { return All[File][T].Directive; });
    });
  }

  Place originOf(Place At) const {
    const StringRef Path = Shown->sources().Files[At.File].Path;
    unsigned Offset = Shown->sources().offset(At);
    for (const Copies::Shown &Next : Text.Files)
      if (Next.Change.Path == Path)
        Offset = OffsetMap(Next.Change.Edits).back(Offset).Offset;
    const std::optional<FileId> File = All.Files.find(withoutCopies(Path));
    return File ? Place{*File, All[*File].tokenAt(Offset)} : Place();
  }

  /// The copies have the lines of their fragments, so only paths differ.
  void moveReportsBack(Conversion &Done) const {
    moveDiagnosticsBack(Done.Diagnostics);
    for (std::string &Next :
         llvm::concat<std::string>(Done.Advice, Done.Warnings))
      Next = withoutCopies(Next);
    Done.Dump = withoutCopies(Done.Dump);
    std::set<std::tuple<std::string, unsigned, std::string>> Seen;
    for (TextureReport &Next : std::exchange(Done.Textures, {})) {
      for (std::string *Part : {&Next.Where, &Next.Reason, &Next.CausePath})
        *Part = withoutCopies(*Part);
      if (Seen.emplace(Next.Where, 0, Next.Name).second)
        Done.Textures.push_back(std::move(Next));
    }
    std::map<std::tuple<std::string, unsigned>, std::string> Reporters;
    for (BlockerReport &Next : std::exchange(Done.Blockers, {})) {
      const std::string Copy =
          std::exchange(Next.File, withoutCopies(Next.File));
      if (Reporters.try_emplace({Next.File, Next.Line}, Copy).first->second ==
          Copy)
        Done.Blockers.push_back(std::move(Next));
    }
    if (!Done.PutsOff)
      return;
    std::multimap<std::string, FileChange> ByRealPath;
    for (const Copies::Shown &Next : Text.Files)
      ByRealPath.emplace(All.Files[Next.Of].Path, Next.Change);
    Done.PutsOff = [PutsOff = std::move(Done.PutsOff),
                    ByRealPath](const Diagnostic &Finding) {
      const auto Changes =
          llvm::make_range(ByRealPath.equal_range(Finding.Path));
      return Changes.empty()
                 ? PutsOff(Finding)
                 : llvm::any_of(Changes, [&](const auto &Next) {
                     std::vector<Diagnostic> Moved = {Finding};
                     Moved.front().Path = Next.second.Path;
                     moveDiagnostics(Moved, Next.second, /*Forward=*/true);
                     return PutsOff(Moved.front());
                   });
    };
  }

  Workspace &Work;
  const Sources &All;
  const Fragments &Of;
  const Copies Text;
};

} // namespace

/// A global counts only if `Settings` ask for a parameter.
static void addThoseOfParameters(const Survey &Found, const Config *Settings,
                                 Fragments &Result) {
  for (const Texture &Next : Found.ConvertedTextures)
    if (!Found.first(Next).isMember() &&
        (!Found.first(Next).IsOnDevice ||
         (Settings && Settings->strategyFor(Next.Name) == Strategy::Parameter)))
      Result.addThoseSeeing(Next);
}

static bool mayGainByCopies(const TextureReport &Report) {
  return Report.Cause && (mayBeHiddenByMacro(*Report.Cause) ||
                          Report.Cause == Why::DeclaredByMacro ||
                          Report.Cause == Why::ListSplitByBranch);
}

/// Whether more textures are parameters, and none is worse off.
static bool isBetter(const Conversion &New, const Conversion &Old) {
  std::set<StringRef> Missed, Left;
  for (const TextureReport &Next : Old.Textures) {
    if (Next.Cause)
      Missed.insert(Next.Name);
    if (Next.Takes == Form::Refused)
      Left.insert(Next.Name);
  }
  auto Misses = [](const Conversion &Of) {
    return llvm::count_if(Of.Textures,
                          [](const TextureReport &R) { return R.Cause; });
  };
  return Misses(New) < Misses(Old) &&
         llvm::all_of(
             New.Textures,
             [&](const TextureReport &Next) {
               return !Next.Cause ||
                      (Next.Takes == Form::Refused ? Left : Missed)
                          .contains(Next.Name);
             });
}

/// Adds what stands in the way once the copies have shown the names.
static void explain(Conversion &Done, const std::optional<Conversion> &Copied,
                    const std::set<std::string> &Tried, bool Dumps) {
  std::map<std::pair<StringRef, StringRef>, const TextureReport *> ByPlace;
  if (Copied)
    for (const TextureReport &Next : Copied->Textures)
      if (Next.Cause)
        ByPlace[{Next.Where, Next.Name}] = &Next;
  for (TextureReport &Next : Done.Textures) {
    if (!mayGainByCopies(Next) || !Tried.contains(Next.Name) ||
        Next.Reason.empty())
      continue;
    const auto Later = ByPlace.find({Next.Where, Next.Name});
    if (!Copied)
      Next.Reason = StringRef(Next.Reason).split("; ").first.str() +
                    "; the inclusions of a header need different edits";
    else if (Later != ByPlace.end() && !Later->second->Reason.empty())
      Next.Reason = Later->second->Reason;
    if (Dumps)
      Done.Dump +=
          Next.Name + ": with a copy for each inclusion, " + Next.Reason + "\n";
  }
}

Expected<Conversion> convertWithCopies(Workspace &Work,
                                       const ConvertOptions &Options,
                                       Converter Convert) {
  const Survey &Found = Work.survey();
  Fragments Wanted(Work.sources(), Found);
  std::optional<Conversion> Copied;
  // Only the copies show where an earlier run's handles go.
  addThoseOfParameters(Found, &Options.Settings, Wanted);
  if (!Wanted.Files.empty())
    if (Error Failure =
            CopiedTree(Work, Wanted).convert(Options, Convert, Copied))
      return Failure;
  Expected<Conversion> Done =
      Copied ? std::move(*Copied) : Convert(Work, Options);
  if (!Done)
    return Done;

  std::set<std::string> Hidden, Tried;
  for (const TextureReport &Next : Done->Textures)
    if (mayGainByCopies(Next))
      Hidden.insert(Next.Name);
  const size_t Known = Wanted.Files.size();
  for (const Texture &Next : Found.Textures)
    if (Hidden.contains(Next.Name) && mayBeParameter(Work, Next, Options) &&
        Wanted.addThoseSeeing(Next))
      Tried.insert(Next.Name);
  if (Wanted.Files.size() == Known)
    return Done;
  Copied.reset();
  if (Error Failure =
          CopiedTree(Work, Wanted).convert(Options, Convert, Copied))
    return Failure;
  if (Copied && isBetter(*Copied, *Done))
    return std::move(*Copied);
  explain(*Done, Copied, Tried, Options.Dump);
  return Done;
}

Error addLaterFindingsWithCopies(Workspace &Work,
                                 std::vector<Diagnostic> &Findings) {
  Fragments Wanted(Work.sources(), Work.survey());
  addThoseOfParameters(Work.survey(), nullptr, Wanted);
  CopiedTree Copied(Work, Wanted);
  if (Error Failure = Wanted.Files.empty() ? Error::success() : Copied.open())
    return Failure;
  if (!Copied.Shown)
    return addLaterFindings(Work, Findings);
  std::vector<Diagnostic> Added;
  if (Error Failure = addLaterFindings(*Copied.Shown, Added))
    return Failure;
  Copied.moveDiagnosticsBack(Added);
  llvm::append_range(Findings, Added);
  sortDiagnostics(Findings);
  return Error::success();
}

} // namespace texmigrate
