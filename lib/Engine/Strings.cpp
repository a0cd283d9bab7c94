#include "Engine/Strings.h"
#include "Engine/RunTimeHosts.h"
#include "Scan/Python.h"
#include "Scan/Suppressions.h"
#include "Strings/Assembly.h"
#include "Support/OffsetMap.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace {

class StringConverter {
public:
  StringConverter(Workspace &Work, const ConvertOptions &Options)
      : Work(Work), All(Work.sources()), Options(Options),
        Kernels(findKernels(All, Work.survey(), Notes)),
        Statements(findAssembly(All, Work.survey())),
        Scripts(findScripts(All, Work.survey())) {
    llvm::erase_if(Kernels, [&](const StringKernel &Next) {
      Error Because = checkHost(Next);
      if (!Because)
        return false;
      leave(Next, std::move(Because));
      return true;
    });
  }

  Expected<Conversion> run() {
    // A turn that does not end the loop gives up on a string or a file's PTX.
    for (;;) {
      Expected<Conversion> Done = convertPretended();
      if (!Done)
        return Done;
      Editor Edits(All);
      if (!moveEditsBack(*Done, Edits))
        continue;
      Expected<std::vector<FileChange>> Changes = Edits.finish();
      if (!Changes)
        return Changes.takeError();
      llvm::append_range(Done->Changes, *Changes);
      llvm::sort(Done->Changes, [](const FileChange &A, const FileChange &B) {
        return A.Path < B.Path;
      });
      moveReportsBack(*Done);
      return Done;
    }
  }

private:
  bool isInScript(const StringKernel &Of) const {
    return isPython(All.Files[Of.Host].Path);
  }

  Error checkHost(const StringKernel &Of) const {
    if (!isInScript(Of) && Options.Settings.InstalledShim)
      return makeError("NVRTC would not find an installed shim");
    if (isInScript(Of) && llvm::none_of(Scripts, [&](const Script &Next) {
          return Next.File == Of.Host;
        }))
      return makeError("its script cannot be converted");
    return Error::success();
  }

  void leave(const StringKernel &Of, Error Because) {
    Notes.push_back(noteLeftKernel(All, Of.Host, Of.Declarations.front(),
                                   std::move(Because)));
  }

  static void addEdits(Editor &Edits, FileId File, ArrayRef<Edit> Added) {
    for (const Edit &Next : Added)
      Edits.replace(File, Next.Offset, Next.Offset + Next.Length, Next.Text);
  }

  void passHandles(Editor &Edits, Assembly::Spelling Operand) const {
    for (const auto &[File, InFile] : Statements)
      for (const Assembly &Next : InFile)
        addEdits(Edits, File, Next.edits(Operand));
  }

  /// The real files as the planner is to see them.
  Error pretend() {
    Editor Edits(All);
    passHandles(Edits, [](StringRef Name) {
      return (HandleStandIn + "(" + Name + ")").str();
    });
    // The string must not also count as a kernel that is left.
    for (const StringKernel &Next : Kernels)
      if (!isInScript(Next))
        for (const unsigned Offset : Next.Declarations)
          Edits.replace(Next.Host, Offset, Offset + 1, "_");
    for (const Script &Next : Scripts)
      if (const unsigned End = All.Files.text(Next.File).size();
          !Next.ImportsShim)
        Edits.replace(Next.File, End, End, "\nimport texshim\n");
    return Edits.finish().moveInto(Pretended);
  }

  Expected<Conversion> convertPretended() {
    if (Error Failure = pretend())
      return Failure;
    Shown.reset();
    if (!Pretended.empty() || !Kernels.empty()) {
      Project Input = Work.project();
      for (const FileChange &Next : Pretended)
        Input.Unsaved[Next.Path] = Next.after();
      for (const StringKernel &Next : Kernels) {
        Input.Unsaved[Next.Path] = Next.Value.text();
        Input.Paths.push_back(Next.Path);
      }
      llvm::sort(Input.Paths);
      if (Error Failure = Workspace::open(std::move(Input)).moveInto(Shown))
        return Failure;
    }
    Workspace &Planned = Shown ? *Shown : Work;
    return Planned.convertFiles(
        Options, [&](TextureConversion &Converted, ShimPlaces &Shim) {
          connectShim({All, Planned.survey(), Kernels, Scripts,
                       Options.Settings.InstalledShim},
                      Converted, Shim);
        });
  }

  static bool isConverted(const Conversion &Done, StringRef Name) {
    auto Named = llvm::make_filter_range(
        Done.Textures, [&](const TextureReport &T) { return T.Name == Name; });
    return !Named.empty() && llvm::none_of(Named, [](const TextureReport &T) {
      return T.Takes == Form::Refused;
    });
  }

  /// Takes all but the shim's files out of `Done`, and into `Edits`. Returns
  /// false after giving up on something, which needs a new plan.
  bool moveEditsBack(Conversion &Done, Editor &Edits) {
    bool IsWhole = true;
    llvm::erase_if(Done.Changes, [&](const FileChange &Change) {
      const std::optional<FileId> File = All.Files.find(Change.Path);
      if (const StringKernel *In = kernelAt(Change.Path))
        IsWhole &= moveIntoString(*In, Change.Edits, Edits);
      else if (File && !Done.isPartOfShim(Change))
        IsWhole &= moveIntoFile(*File, Change.Edits, Edits);
      else
        return false;
      return true;
    });
    passHandles(Edits, [&](StringRef Name) {
      return isConverted(Done, Name) ? std::optional(Name.str() + ".handle")
                                     : std::nullopt;
    });
    return IsWhole;
  }

  bool moveIntoString(const StringKernel &In, ArrayRef<Edit> Planned,
                      Editor &Edits) {
    Expected<std::vector<Edit>> Moved = In.Value.editsInFile(Planned);
    if (Moved) {
      addEdits(Edits, In.Host, *Moved);
      return true;
    }
    leave(In, Moved.takeError());
    Kernels.erase(Kernels.begin() + (&In - Kernels.data()));
    return false;
  }

  bool moveIntoFile(FileId File, ArrayRef<Edit> Planned, Editor &Edits) {
    const auto Pretence = llvm::find_if(Pretended, [&](const FileChange &C) {
      return C.Path == All.Files[File].Path;
    });
    const OffsetMap Map(Pretence == Pretended.end()
                            ? ArrayRef<Edit>()
                            : ArrayRef(Pretence->Edits));
    for (const Edit &Next : Planned) {
      // An edit may copy whole lines, and so what was only pretended.
      if (StringRef(Next.Text).contains(HandleStandIn) &&
          Statements.erase(File))
        return false;
      Edits.replace(File, Map.back(Next.Offset).Offset,
                    Map.back(Next.Offset + Next.Length).Offset, Next.Text);
    }
    return true;
  }

  const StringKernel *kernelAt(StringRef Path) const {
    const auto Found = llvm::find_if(
        Kernels, [&](const StringKernel &K) { return K.Path == Path; });
    return Found == Kernels.end() ? nullptr : &*Found;
  }

  unsigned lineInHost(const StringKernel &Of, unsigned Line) const {
    const size_t Start = LineTable(Of.Value.text()).startOf(Line - 1);
    return All.lines(Of.Host).lineOf(Of.Value.offsetInFile(Start)) + 1;
  }

  /// Replaces each made-up "file:line" in a message by the host's.
  void nameHosts(std::string &Message) const {
    for (const StringKernel &Next : Kernels) {
      const StringRef Suffix =
          StringRef(Next.Path).substr(All.Files[Next.Host].Path.size());
      const std::string Name = llvm::sys::path::filename(Next.Path).str();
      for (size_t At = 0; (At = Message.find(Name)) != std::string::npos;) {
        const size_t End = At + Name.size();
        StringRef After = StringRef(Message).substr(End);
        std::string Line;
        if (unsigned Number = 0; After.size() > 1 && llvm::isDigit(After[1]) &&
                                 After.consume_front(":") &&
                                 !After.consumeInteger(10, Number))
          Line = ":" + std::to_string(lineInHost(Next, Number));
        Message = Message.substr(0, End - Suffix.size()) + Line + After.str();
      }
    }
  }

  void moveReportsBack(Conversion &Done) const {
    moveDiagnostics(Done.Diagnostics, Pretended, /*Forward=*/false);
    for (Diagnostic &Next : Done.Diagnostics) {
      if (const StringKernel *In = kernelAt(Next.Path))
        Next = All.diagnose(In->Host, In->Value.offsetInFile(Next.Offset), 0,
                            Next.Code, Next.Level,
                            In->Value.withHoles(Next.Message));
      nameHosts(Next.Message);
    }
    auto KernelShownAs = [&](StringRef Where) {
      return llvm::find_if(Kernels, [&](const StringKernel &K) {
        return Where.contains(llvm::sys::path::filename(K.Path));
      });
    };
    for (TextureReport &Next : Done.Textures) {
      if (const auto In = KernelShownAs(Next.Where); In != Kernels.end())
        Next.Name = In->Value.withHoles(Next.Name);
      nameHosts(Next.Where);
      nameHosts(Next.Reason);
    }
    for (BlockerReport &Next : Done.Blockers) {
      if (const auto In = KernelShownAs(Next.File); In != Kernels.end())
        Next.Line = lineInHost(*In, Next.Line);
      nameHosts(Next.File);
    }
    llvm::append_range(Done.Diagnostics, Notes);
    // Says why a host of its own PTX stays as it is.
    for (const Diagnostic &Next : Work.survey().Foreign)
      if (Next.Code == code::ForeignHost && Next.Level == Severity::Note)
        Done.Diagnostics.push_back(Next);
    applySuppressions(All, Done.Diagnostics);
    sortDiagnostics(Done.Diagnostics);
  }

  Workspace &Work;
  Sources &All;
  const ConvertOptions &Options;
  std::vector<Diagnostic> Notes;
  std::vector<StringKernel> Kernels;
  std::map<FileId, std::vector<Assembly>> Statements;
  std::vector<Script> Scripts;
  std::vector<FileChange> Pretended;
  std::unique_ptr<Workspace> Shown;
};

} // namespace

Expected<Conversion> convertWithStrings(Workspace &Work,
                                        const ConvertOptions &Options) {
  return StringConverter(Work, Options).run();
}

} // namespace texmigrate
