#include "Engine/Reopen.h"
#include "Rewrite/Undo.h"
#include "Scan/Suppressions.h"
#include "Scan/Uses.h"
#include "Style/Draft.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static std::string withoutBlanks(StringRef Text) {
  std::string Result = Text.str();
  std::erase_if(Result, [](char C) { return llvm::isSpace(C) || C == '\\'; });
  return Result;
}

/// Drops the edits that only put back what they took out, in another layout or
/// at the other side of a comma.
static void dropIdleEdits(FileChange &Change) {
  constexpr size_t MostInARun = 8, WidestGap = 400;
  const StringRef Text = Change.Before ? StringRef(*Change.Before) : "";
  auto IdleRunAt = [&](ArrayRef<Edit> Edits) -> size_t {
    std::string New;
    unsigned End = Edits.front().Offset;
    for (const auto &[Index, Next] :
         llvm::enumerate(Edits.take_front(MostInARun))) {
      if (Next.Offset > End + WidestGap)
        break;
      New += withoutBlanks(Text.slice(End, Next.Offset).str() + Next.Text);
      End = Next.Offset + Next.Length;
      if (New == withoutBlanks(Text.slice(Edits.front().Offset, End)))
        return Index + 1;
    }
    return 0;
  };
  std::vector<Edit> Kept;
  for (ArrayRef<Edit> Rest = Change.Edits; !Rest.empty();) {
    const size_t Idle = IdleRunAt(Rest);
    if (!Idle)
      Kept.push_back(Rest.front());
    Rest = Rest.drop_front(std::max<size_t>(Idle, 1));
  }
  Change.Edits = std::move(Kept);
}

static bool isTouched(ArrayRef<Edit> Edits, unsigned Start, unsigned End) {
  const auto *Next = llvm::partition_point(
      Edits, [&](const Edit &E) { return E.Offset + E.Length <= Start; });
  return Next != Edits.end() && Next->Offset < End;
}

static const FileChange *changeOf(ArrayRef<FileChange> Changes,
                                  StringRef Path) {
  const auto *Found = llvm::find_if(
      Changes, [&](const FileChange &Next) { return Next.Path == Path; });
  return Found == Changes.end() ? nullptr : Found;
}

namespace {

class Reopener {
public:
  Reopener(Workspace &Work, const ConvertOptions &Options)
      : Work(Work), All(Work.sources()), Found(Work.survey()), Options(Options),
        Tracer(All, Found) {}

  Expected<Conversion> run() {
    makeBatches();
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
  /// Textures that share a type's spelling or a mention, and so go together.
  struct Batch {
    std::vector<Reopened> Textures;
    std::set<StringRef> Due; ///< The others only come along.
  };

  bool hasOtherForm(const Texture &Of) const {
    const Declaration &First = Found.first(Of);
    const Strategy Asked = Options.Settings.strategyFor(Of.Name);
    if (Options.Settings.Uses == Runtime::None)
      return true;
    if (!First.IsOnDevice)
      return Asked == Strategy::Global && !First.isMember() &&
             First.Lives != Storage::ThreadLocal;
    const Lexed &Code = All[First.File];
    return Asked == Strategy::Parameter ||
           (Options.Settings.Memory == GlobalMemory::Device &&
            llvm::any_of(
                llvm::seq(First.Head, First.Name.First),
                [&](TokenId T) { return Code.is(T, "__constant__"); }));
  }

  /// A new unit may declare it again, in the old way.
  bool hasOldExtern(const Texture &Of) const {
    return !Found.first(Of).IsStatic &&
           llvm::any_of(Found.Textures, [&](const Texture &Other) {
             return Other.Name == Of.Name &&
                    llvm::none_of(
                        Found.declarationsOf(Other),
                        [](const Declaration &D) { return D.mayDefine(); });
           });
  }

  bool isDue(const Texture &Of, Suppressions &Comments) const {
    const Declaration &First = Found.first(Of);
    if (Options.Only.empty()
            ? Options.Settings.strategyFor(Of.Name) == Strategy::Skip ||
                  Options.Settings.Uses == Runtime::None
            : !llvm::is_contained(Options.Only, Of.Name))
      return false;
    if (!Options.Selects && All.Files[First.File].Selected &&
        !Comments.isSuppressed(First.place()) && !All.isDead(First.place()) &&
        (hasOtherForm(Of) || hasOldExtern(Of)))
      return true;
    return llvm::any_of(Tracer.trace(Of).Gaps, [&](HandleFlow::Gap Missing) {
      return All.Files[Missing.At.File].Selected &&
             !Comments.isSuppressed(Missing.At) &&
             (!Options.Selects || Options.Selects(Missing.At));
    });
  }

  /// The places where the types of its declarations are spelled out.
  std::vector<Place> spellingsOf(const Texture &Of) const {
    std::vector<unsigned> Pending;
    for (const Declaration &Next : Found.declarationsOf(Of))
      Pending.push_back(Next.Type);
    std::vector<Place> Result;
    for (std::set<unsigned> Seen; !Pending.empty();) {
      const TypeUse &Type = Found.Types[Pending.back()];
      Pending.pop_back();
      if (Type.Aliases.empty())
        Result.push_back(Type.At);
      for (const unsigned Index : Type.Aliases)
        if (Seen.insert(Index).second)
          Pending.push_back(Found.Aliases[Index].Type);
    }
    return Result;
  }

  void makeBatches() {
    const ArrayRef<Texture> Converted = Found.ConvertedTextures;
    Suppressions Comments(All);
    llvm::BitVector IsDue(Converted.size());
    for (const auto &[Index, Next] : llvm::enumerate(Converted))
      IsDue[Index] = isDue(Next, Comments);
    if (IsDue.none())
      return;
    llvm::IntEqClasses Same(Converted.size());
    std::map<Place, unsigned> Owners;
    for (const auto &[Index, Next] : llvm::enumerate(Converted))
      for (const Place At : llvm::concat<Place>(
               spellingsOf(Next),
               mentionsOf(All, Found, Next, filesSeeing(All, Found, Next))))
        Same.join(Owners.try_emplace(At, Index).first->second, Index);
    std::map<unsigned, Batch> ByLeader;
    for (const unsigned Index : IsDue.set_bits())
      ByLeader[Same.findLeader(Index)].Due.insert(Converted[Index].Name);
    for (const auto &[Index, Next] : llvm::enumerate(Converted))
      if (const auto Into = ByLeader.find(Same.findLeader(Index));
          Into != ByLeader.end())
        Into->second.Textures.push_back(
            {&Next, Tracer.trace(Next),
             Found.first(Next).IsOnDevice &&
                 Options.Settings.Uses == Runtime::Shim &&
                 Options.Settings.strategyFor(Next.Name) !=
                     Strategy::Parameter});
    for (Batch &Next : llvm::make_second_range(ByLeader))
      if (canUndo(Next))
        Batches.push_back(std::move(Next));
  }

  void leave(const Batch &Failed, Why Is, StringRef Subject = "") {
    for (const Reopened &Next : Failed.Textures)
      if (Failed.Due.contains(Next.Of->Name))
        Problems.push_back(All.diagnose(
            Found.first(*Next.Of).place(), textOf(Is).Code, Severity::Error,
            "'" + Next.Of->Name + "' is left as it is, because " +
                Reason{Is, {}, Subject.str()}.text() + "; " + textOf(Is).Fix));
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
      for (const Place At : spellingsOf(*Member.Of))
        Files.push_back(At.File);
    const auto Fixed = llvm::find_if(
        Files, [&](FileId File) { return !All.Files[File].Editable; });
    if (Fixed != Files.end()) {
      leave(Next, Why::FormReachesOutside, All.describe(*Fixed));
      return false;
    }
    if (Error Overlap = Edits.finish().takeError()) {
      leave(Next, Why::FailsCheck, toString(std::move(Overlap)));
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
    Editor Forms = Edits;
    undoNames(Edits, Found, Textures);
    Names.clear();
    const std::vector<FileId> WithForms = Forms.files();
    for (const FileId File : Edits.files())
      Names[All.Files[File].Path] =
          Edits.of(File)
              .drop_front(llvm::is_contained(WithForms, File)
                              ? Forms.of(File).size()
                              : 0)
              .vec();
    return Edits.finish().moveInto(Undone);
  }

  ConvertOptions optionsFor(const Sources &Shown) const {
    ConvertOptions Result = Options;
    std::set<StringRef> Open;
    for (const Batch &Next : Batches)
      for (const Reopened &Member : Next.Textures) {
        Open.insert(Member.Of->Name);
        if (Member.StaysGlobal)
          Result.Settings.Textures[Member.Of->Name] = Strategy::Global;
      }
    if (Options.Selects)
      Result.Selects = [this, &Shown, Open = std::move(Open)](Place At) {
        const StringRef Path = Shown.Files[At.File].Path;
        const std::optional<FileId> File = All.Files.find(Path);
        const FileChange *Change = changeOf(Undone, Path);
        const unsigned Offset =
            Change ? OffsetMap(Change->Edits).back(Shown.offset(At)).Offset
                   : Shown.offset(At);
        return Open.contains(Shown.text(At)) ||
               (File && Options.Selects({*File, All[*File].tokenAt(Offset)}));
      };
    return Result;
  }

  /// Where a name that was undone stands afterwards. Edits that touch are
  /// joined, so the name may be only a part of one.
  static Edit undoneName(const FileChange &Undo, const Edit &Name) {
    const Edit &Joined = *std::prev(llvm::partition_point(
        Undo.Edits, [&](const Edit &E) { return E.Offset <= Name.Offset; }));
    const unsigned Start = OffsetMap(Undo.Edits).forward(Name.Offset).Offset +
                           Joined.Text.find(Name.Text);
    return {Start, unsigned(Name.Text.size()),
            Undo.Before.value_or("").substr(Name.Offset, Name.Length)};
  }

  bool isConvertedAgain(const Batch &Next, const Conversion &Done) const {
    return llvm::all_of(Next.Textures, [&](const Reopened &Member) {
      return llvm::all_of(spellingsOf(*Member.Of), [&](Place At) {
        const StringRef Path = All.Files[At.File].Path;
        const FileChange *Undo = changeOf(Undone, Path),
                         *Redo = changeOf(Done.Changes, Path);
        if (!Undo || !Redo)
          return false;
        const unsigned End =
            OffsetMap(Undo->Edits).forward(All[At.File].end(At.Token)).Offset;
        return isTouched(Redo->Edits, End - 1, End);
      });
    });
  }

  /// The change of the real file that leads to the converted text.
  Expected<FileChange> compose(FileChange Undo, const FileChange *Redo) const {
    const ArrayRef<Edit> Planned =
        Redo ? ArrayRef(Redo->Edits) : ArrayRef<Edit>();
    std::vector<Edit> Later = Planned.vec();
    for (const Edit &Name : Names.at(Undo.Path))
      if (Edit Back = undoneName(Undo, Name);
          !isTouched(Planned, Back.Offset, Back.Offset + Back.Length))
        Later.push_back(std::move(Back));
    if (Error Failure = normalize(std::move(Later)).moveInto(Later))
      return Failure;
    addLayout(Undo, Later);
    dropIdleEdits(Undo);
    return Undo;
  }

  Error moveChangesBack(Conversion &Done) const {
    for (const FileChange &Undo : Undone) {
      Expected<FileChange> Whole =
          compose(Undo, changeOf(Done.Changes, Undo.Path));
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
    return Error::success();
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
          return Failed.At && All.text(Failed.At) == Member.Of->Name;
        };
        auto IsInUnit = [&](const Reopened &Member) {
          return llvm::binary_search(filesSeeing(All, Found, *Member.Of),
                                     Failed.Main);
        };
        // The parser faults a kernel's second declaration, which an old
        // prototype has now become.
        auto HasOldPrototype = [&](const Reopened &Member) {
          return Failed.Site &&
                 All[Failed.Site.File]
                     .scopeOf(Failed.Site.Token)
                     .holdsGlobals() &&
                 llvm::any_of(Member.Flow.Gaps, [](HandleFlow::Gap Missing) {
                   return Missing.Is == HandleFlow::Gap::Prototype;
                 });
        };
        if (Failed.IsLeftover || Failed.ChangesMeaning ||
            llvm::any_of(Next.Textures, HasOldPrototype) ||
            (llvm::none_of(Next.Textures, IsInUnit) &&
             llvm::none_of(Next.Textures, IsNamed)))
          return false;
        leave(Next, Why::FailsCheck,
              Failed.Text +
                  (Failed.Site ? " (" + All.describe(Failed.Site) + ")" : ""));
        return true;
      });
  }

  void moveReportsBack(Conversion &Done) const {
    if (Done.PutsOff)
      Done.PutsOff = [PutsOff = std::move(Done.PutsOff),
                      Undone = Undone](const Diagnostic &Finding) {
        std::vector<Diagnostic> Moved = {Finding};
        moveDiagnostics(Moved, Undone, /*Forward=*/true);
        return PutsOff(Moved.front());
      };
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
      llvm::copy_if(
          Done->Diagnostics, std::back_inserter(Problems),
          [&](const Diagnostic &D) { return isAbout(Next, D.Message); });
      if (Problems.size() == Known)
        leave(Next, Why::SharesCodeWithLeft);
      return true;
    });
    if (Refused)
      return Done;
    if (Error Failure = moveChangesBack(*Done))
      return Failure;
    moveReportsBack(*Done);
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
  Sources &All;
  const Survey &Found;
  const ConvertOptions &Options;
  const HandleTracer Tracer;
  std::vector<Batch> Batches;
  std::vector<FileChange> Undone;
  /// By path, those of the edits that only give a name back.
  std::map<std::string, std::vector<Edit>> Names;
  std::vector<Diagnostic> Problems;
};

} // namespace

Expected<Conversion> convertWithReopened(Workspace &Work,
                                         const ConvertOptions &Options) {
  return Reopener(Work, Options).run();
}

} // namespace texmigrate
