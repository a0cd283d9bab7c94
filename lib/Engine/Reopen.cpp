#include "Engine/Reopen.h"
#include "Engine/NetChange.h"
#include "Engine/UnfoldConverted.h"
#include "Scan/Uses.h"
#include "Support/OffsetMap.h"

namespace texmigrate {

static const FileChange *changeOf(ArrayRef<FileChange> Changes,
                                  StringRef Path) {
  const auto *Found = llvm::find_if(
      Changes, [&](const FileChange &Next) { return Next.Path == Path; });
  return Found == Changes.end() ? nullptr : Found;
}

Error moveChangesBack(Conversion &Done, const std::vector<FileChange> &Undone,
                      ArrayRef<FileChange> Names) {
  for (const FileChange &Undo : Undone) {
    const FileChange *Redo = changeOf(Done.Changes, Undo.Path),
                     *Named = changeOf(Names, Undo.Path);
    Expected<FileChange> Whole =
        netChange(Undo, Named ? ArrayRef(Named->Edits) : ArrayRef<Edit>(),
                  Redo ? ArrayRef(Redo->Edits) : ArrayRef<Edit>());
    if (!Whole)
      return Whole.takeError();
    std::erase_if(Done.Changes,
                  [&](const FileChange &C) { return C.Path == Undo.Path; });
    if (!Whole->Edits.empty())
      Done.Changes.push_back(std::move(*Whole));
  }
  llvm::sort(Done.Changes, [](const FileChange &A, const FileChange &B) {
    return A.Path < B.Path;
  });
  if (Done.PutsOff)
    Done.PutsOff = [PutsOff = std::move(Done.PutsOff),
                    Undone](const Diagnostic &Finding) {
      std::vector<Diagnostic> Moved = {Finding};
      moveDiagnostics(Moved, Undone, /*Forward=*/true);
      return PutsOff(Moved.front());
    };
  return Error::success();
}

namespace {

using Batch = DueTextures;

class Reopener {
public:
  Reopener(Workspace &Work, const UnfoldedConverted &Macros,
           const ConvertOptions &Options, const std::set<std::string> &Rejoined)
      : Work(Work), Macros(Macros), Real(Work.sources()),
        Traced(Macros.traced()), All(Traced.sources()), Found(Traced.survey()),
        Options(Options), Rejoined(Rejoined) {}

  Expected<Conversion> run() {
    for (Batch &Next : findDueTextures(
             Traced, Macros.tracer(),
             Macros.Tree ? Macros.Tree->optionsFor(Options, Macros.Goals)
                         : Options,
             Macros.Through, Rejoined))
      if (canUndo(Next))
        Batches.push_back(std::move(Next));
    // A turn that does not end the loop gives up on a batch.
    while (!Batches.empty()) {
      const size_t Count = Batches.size();
      Expected<Conversion> Done = convertUndone();
      if (!Done || Batches.size() == Count)
        return withProblems(std::move(Done));
    }
    return withProblems(Work.convertReferences(Options));
  }

private:
  Place realPlace(Place At) const {
    return Macros.Tree ? Macros.Tree->originsOf(At).front() : At;
  }

  void leave(const Batch &Failed, Why Is, StringRef Subject = "") {
    for (const Reopened &Next : Failed.Textures)
      if (Failed.Due.contains(Next.Of->Name))
        Problems.push_back(Real.diagnose(
            realPlace(Found.first(*Next.Of).place()), textOf(Is).Code,
            Severity::Error,
            "'" + Next.Of->Name + "' is left as it is, because " +
                Reason{Is, {}, Subject.str()}.text() + "; " + textOf(Is).Fix));
  }

  /// As changes of the real text.
  Expected<std::vector<FileChange>> finish(Editor Edits) const {
    Expected<std::vector<FileChange>> Changes = Edits.finish();
    if (Changes && Macros.Tree)
      if (const std::set<Place> Failed = Macros.Tree->fold(*Changes);
          !Failed.empty())
        return llvm::createStringError("the uses of a macro would need "
                                       "different edits (" +
                                       Real.describe(*Failed.begin()) + ")");
    return Changes;
  }

  bool canUndo(const Batch &Next) {
    for (const Reopened &Member : Next.Textures)
      if (!canUndoForm(All, Found, *Member.Of)) {
        leave(Next, Why::SharedCopies, Member.Of->Name);
        return false;
      }
    Editor Edits(All);
    undoForms(Edits, Found, Next.Textures);
    std::vector<FileId> Files = Edits.files();
    for (const Reopened &Member : Next.Textures)
      for (const Place At : spellingsOf(Found, *Member.Of))
        Files.push_back(At.File);
    const auto Fixed = llvm::find_if(
        Files, [&](FileId File) { return !All.Files[File].Editable; });
    if (Fixed != Files.end()) {
      leave(Next, Why::FormReachesOutside, All.describe(*Fixed));
      return false;
    }
    undoNames(Edits, Found, Next.Textures);
    if (Error Failure = finish(std::move(Edits)).takeError()) {
      leave(Next, Why::FailsCheck, toString(std::move(Failure)));
      return false;
    }
    return true;
  }

  Error undo() {
    std::vector<Reopened> Textures;
    for (const Batch &Next : Batches)
      llvm::append_range(Textures, Next.Textures);
    Editor Edits(All);
    undoForms(Edits, Found, Textures);
    const Editor Forms = Edits;
    undoNames(Edits, Found, Textures);
    const std::vector<FileId> WithForms = Forms.files();
    Names.clear();
    for (const FileId File : Edits.files())
      Names.push_back({All.Files[File].Path, All.Files.text(File).str(),
                       Edits.of(File)
                           .drop_front(llvm::is_contained(WithForms, File)
                                           ? Forms.of(File).size()
                                           : 0)
                           .vec()});
    if (Macros.Tree) {
      for (FileChange &Next : Names)
        llvm::sort(Next.Edits, [](const Edit &A, const Edit &B) {
          return A.Offset < B.Offset;
        });
      // Without them, a name that is not converted again is reported.
      if (!Macros.Tree->fold(Names).empty())
        Names.clear();
    }
    return finish(std::move(Edits)).moveInto(Undone);
  }

  ConvertOptions optionsFor(const Sources &Shown) const {
    ConvertOptions Result = Options;
    std::set<StringRef> Open;
    for (const Batch &Next : Batches)
      for (const Reopened &Member : Next.Textures) {
        Open.insert(Member.Of->Name);
        if (Member.StaysGlobal)
          Result.Settings.Textures[Member.Of->Name] = Strategy::Global;
        // Another kind of handle is not worth another form. And the lists that
        // stay may have gaps, which only a parameter's trace finds.
        if ((Next.Due.empty() && !Member.StaysGlobal) ||
            Member.Flow.HasKeptGaps ||
            (Member.Flow.IsHeld && !Member.Flow.Gaps.empty()))
          Result.Settings.Textures[Member.Of->Name] = Strategy::Parameter;
        // One that only shares a macro with them has not been asked to change.
        else if (!Member.StaysGlobal && Macros.Through.contains(Member.Of) &&
                 !Next.Due.contains(Member.Of->Name))
          Result.Settings.Textures[Member.Of->Name] = Strategy::Auto;
        if (!Options.Only.empty())
          Result.Only.push_back(Member.Of->Name);
      }
    if (Options.Selects)
      Result.Selects = [this, &Shown, Open = std::move(Open)](Place At) {
        const StringRef Path = Shown.Files[At.File].Path;
        const std::optional<FileId> File = Real.Files.find(Path);
        const FileChange *Change = changeOf(Undone, Path);
        const unsigned Offset =
            Change ? OffsetMap(Change->Edits).back(Shown.offset(At)).Offset
                   : Shown.offset(At);
        return Open.contains(Shown.text(At)) ||
               (File && Options.Selects({*File, Real[*File].tokenAt(Offset)}));
      };
    return Result;
  }

  bool isConvertedAgain(const Batch &Next, const Conversion &Done) const {
    return llvm::all_of(Next.Textures, [&](const Reopened &Member) {
      return llvm::all_of(spellingsOf(Found, *Member.Of), [&](Place Shown) {
        const Place At = realPlace(Shown);
        const StringRef Path = Real.Files[At.File].Path;
        const FileChange *Undo = changeOf(Undone, Path),
                         *Redo = changeOf(Done.Changes, Path);
        if (!Undo || !Redo)
          return false;
        const unsigned End =
            OffsetMap(Undo->Edits).forward(Real[At.File].end(At.Token)).Offset;
        return isTouched(Redo->Edits, End - 1, End);
      });
    });
  }

  bool isAbout(const Batch &Next, StringRef Message) const {
    return llvm::any_of(Next.Textures, [&](const Reopened &Member) {
      return Message.starts_with("'" + Member.Of->Name + "'");
    });
  }

  /// The planner has checked its edits against the undone text. This checks the
  /// undoing too.
  void dropBrokenBatches(const Conversion &Done) {
    std::vector<FileChange> Changes;
    llvm::copy_if(
        Done.Changes, std::back_inserter(Changes), [&](const FileChange &Next) {
          const std::optional<FileId> File = All.Files.find(Next.Path);
          return File && !Done.isPartOfShim(Next) &&
                 isCFamily(All.Files[*File].Kind);
        });
    for (const Failure &Failed : Work.textures().check(Options, Changes))
      std::erase_if(Batches, [&](const Batch &Next) {
        auto IsNamed = [&](const Reopened &Member) {
          return Failed.At && Real.text(Failed.At) == Member.Of->Name;
        };
        auto IsInUnit = [&](const Reopened &Member) {
          return llvm::binary_search(filesSeeing(All, Found, *Member.Of),
                                     Failed.Main);
        };
        // The parser faults a kernel's second declaration, which one with an
        // old head has now become.
        const bool IsRedeclared =
            StringRef(Failed.Text).contains("attributes are not compatible");
        if (Failed.IsLeftover || Failed.ChangesMeaning || IsRedeclared ||
            (llvm::none_of(Next.Textures, IsInUnit) &&
             llvm::none_of(Next.Textures, IsNamed)))
          return false;
        leave(Next, Why::FailsCheck,
              Failed.Text +
                  (Failed.Site ? " (" + Real.describe(Failed.Site) + ")" : ""));
        return true;
      });
  }

  bool dropBatchesThatLoseComments(const Conversion &Done) {
    std::vector<StringRef> Handles;
    Handles.reserve(Found.ConvertedTextures.size());
    for (const Texture &Next : Found.ConvertedTextures)
      Handles.emplace_back(Next.Name);
    return std::erase_if(Batches, [&](const Batch &Next) {
      for (const Reopened &Member : Next.Textures)
        for (const FileId File : filesSeeing(All, Found, *Member.Of))
          if (const FileChange *Change =
                  changeOf(Done.Changes, All.Files[File].Path);
              Change && changeOf(Undone, Change->Path))
            if (const std::optional<unsigned> Line =
                    lineOfLostComment(*Change, Handles)) {
              leave(Next, Why::FailsCheck,
                    "the comment at " + All.describe(File) + ":" +
                        std::to_string(*Line) + " would be lost");
              return true;
            }
      return false;
    });
  }

  /// A launch that did not parse before cannot show this by a new error.
  bool dropBatchesThatRepeatHandles(const Conversion &Done) {
    return std::erase_if(Batches, [&](const Batch &Next) {
      for (const Reopened &Member : Next.Textures)
        for (const FileId File : filesSeeing(All, Found, *Member.Of))
          if (const FileChange *Change =
                  changeOf(Done.Changes, All.Files[File].Path))
            if (const std::optional<unsigned> Line =
                    lineOfRepeatedHandle(*Change, Member.Of->Name)) {
              leave(Next, Why::FailsCheck,
                    "the launch at " + All.describe(File) + ":" +
                        std::to_string(*Line) + " would pass it twice");
              return true;
            }
      return false;
    });
  }

  void dropReportsOfBystanders(Conversion &Done) const {
    for (const Batch &Next : Batches)
      for (const Reopened &Member : Next.Textures)
        if (Member.StaysGlobal && !Next.Due.contains(Member.Of->Name))
          std::erase_if(Done.Textures, [&](const TextureReport &Report) {
            return Report.Name == Member.Of->Name;
          });
  }

  /// Meaningless if it has dropped a batch.
  Expected<Conversion> convertUndone() {
    if (Error Failure = undo())
      return Failure;
    Project Input = Work.project();
    for (const FileChange &Next : Undone)
      Input.Unsaved[Next.Path] = Next.after();
    Expected<std::unique_ptr<Workspace>> Shown =
        Workspace::open(std::move(Input));
    if (!Shown)
      return Shown.takeError();
    Expected<Conversion> Done =
        (*Shown)->convertReferences(optionsFor((*Shown)->sources()));
    if (!Done)
      return Done;
    moveDiagnostics(Done->Diagnostics, Undone, /*Forward=*/false);
    const size_t Refused = std::erase_if(Batches, [&](const Batch &Next) {
      if (isConvertedAgain(Next, *Done))
        return false;
      const size_t Known = Problems.size();
      llvm::copy_if(Done->Diagnostics, std::back_inserter(Problems),
                    [&](const Diagnostic &D) {
                      return !Next.Due.empty() && isAbout(Next, D.Message);
                    });
      if (Problems.size() == Known)
        leave(Next, Why::SharesCodeWithLeft);
      return true;
    });
    if (Refused)
      return Done;
    if (Error Failure = moveChangesBack(*Done, Undone, Names))
      return Failure;
    if (dropBatchesThatLoseComments(*Done) ||
        dropBatchesThatRepeatHandles(*Done))
      return Done;
    dropReportsOfBystanders(*Done);
    dropBrokenBatches(*Done);
    return Done;
  }

  Expected<Conversion> withProblems(Expected<Conversion> Done) const {
    if (Done && !Problems.empty()) {
      llvm::append_range(Done->Diagnostics, Problems);
      sortDiagnostics(Done->Diagnostics);
    }
    return Done;
  }

  Workspace &Work;
  const UnfoldedConverted &Macros;
  Sources &Real;
  /// Where the batches are: in the unfolded text, if there is one.
  Workspace &Traced;
  Sources &All;
  const Survey &Found;
  const ConvertOptions &Options;
  const std::set<std::string> &Rejoined;
  std::vector<Batch> Batches;
  std::vector<FileChange> Undone;
  /// Those of the edits that only give a name back.
  std::vector<FileChange> Names;
  std::vector<Diagnostic> Problems;
};

} // namespace

Expected<Conversion>
convertWithReopened(Workspace &Work, const ConvertOptions &Options,
                    const std::set<std::string> &Rejoined) {
  const ConvertOptions Asked = withDeclaredNames(Work, Options);
  UnfoldedConverted Macros(Work);
  if (Error Failure = Macros.open(&Asked.Settings))
    return Failure;
  // A typed handle may have come to stand beside an earlier run's plain one.
  for (ConvertOptions Widened = Asked;;) {
    Expected<Conversion> Done = Reopener(Work, Macros, Widened, Rejoined).run();
    if (!Done || llvm::includes(Widened.Typed, Done->Mixed))
      return Done;
    Widened.Typed.merge(Done->Mixed);
  }
}

} // namespace texmigrate
