#include "Commands.h"
#include "Output/Baseline.h"
#include "Output/Formats.h"
#include "Output/Summary.h"
#include "Output/Write.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FileSystem.h"

namespace texmigrate {
using llvm::errs;
using llvm::outs;

namespace {

/// The baseline's file, as one run of `check` sees it.
class BaselineFile {
public:
  BaselineFile(StringRef Path, const Tree &Files, bool WithBlockers)
      : Path(Path), Directory(joinPath(realPath(Path), "..")), Files(Files),
        WithBlockers(WithBlockers) {}

  Error subtractFrom(std::vector<Diagnostic> &Findings) const {
    Expected<Baseline> Accepted = read();
    if (!Accepted)
      return Accepted.takeError();
    size_t Fixed = 0;
    for (const auto &[Entry, Count] :
         subtractBaseline(Findings, std::move(*Accepted), Directory)) {
      if (!wasLookedFor(Entry))
        continue;
      errs() << "fixed: " << printable(Entry.File) << ": "
             << printable(Entry.Text) << " [" << printable(Entry.Code) << "]\n";
      Fixed += Count;
    }
    if (Fixed)
      errs() << countOf(Fixed, "finding")
             << " of the baseline fixed; update it with --write-baseline.\n";
    return Error::success();
  }

  /// Keeps the entries that this run could not have found.
  Error write(ArrayRef<Diagnostic> Findings) const {
    Baseline Entries = makeBaseline(Findings, Directory);
    Expected<FileChange> Change = replaceFile(Path, formatBaseline(Entries));
    if (!Change)
      return Change.takeError();
    Expected<Baseline> Old =
        Change->Before.value_or("").empty() ? Baseline() : read();
    if (!Old && !Files.project().selects(Directory))
      return Old.takeError();
    for (const auto &[Entry, Count] :
         llvm::expectedToOptional(std::move(Old)).value_or(Baseline()))
      if (!wasLookedFor(Entry))
        Entries.emplace(Entry, Count);
    Change->Edits.front().Text = formatBaseline(Entries);
    return writeChanges(*Change);
  }

private:
  Expected<Baseline> read() const {
    Expected<std::string> Text = readFile(Path, limits::SourceBytes);
    if (!Text)
      return Text.takeError();
    Expected<Baseline> Result = parseBaseline(*Text);
    if (!Result)
      return makeError("'" + Path +
                       "' is not a baseline: " + toString(Result.takeError()));
    return Result;
  }

  bool wasLookedFor(const BaselineEntry &Entry) const {
    if (Entry.Code == code::OtherBlocker && !WithBlockers)
      return false;
    const std::string Source = joinPath(Directory, Entry.File);
    if (const std::optional<FileId> File = Files.find(Source))
      return Files[*File].Selected;
    return Files.project().selects(Source) && !llvm::sys::fs::exists(Source);
  }

  StringRef Path;
  std::string Directory;
  const Tree &Files;
  bool WithBlockers;
};

} // namespace

static StringRef describe(Skipped::Reason Why) {
  switch (Why) {
  case Skipped::Ignored:
    return "git ignores it";
  case Skipped::Excluded:
    return "it is excluded";
  case Skipped::NotSource:
    return "its name is not that of a source file, and none includes it";
  case Skipped::BrokenLink:
    return "the symlink leads to no file";
  case Skipped::Loop:
    return "the symlink leads to a folder above it";
  case Skipped::Unreadable:
    return "it cannot be read";
  }
  llvm_unreachable("all reasons are handled");
}

static void printCoverage(const Tree &Files, bool ListSkipped) {
  size_t Notable = 0;
  const std::string Here = realPath(".");
  for (const auto &[Path, Why] : Files.skipped()) {
    Notable += Why != Skipped::NotSource;
    if (ListSkipped)
      errs() << "skipped: " << printable(displayPath(Path, Here)) << ": "
             << describe(Why) << '\n';
  }
  const size_t Read = llvm::count_if(llvm::seq(Files.size()), [&](FileId F) {
    return Files[F].Selected && Files[F].Kind < FileKind::Build;
  });
  errs() << "Read " << countOf(Read, "file");
  if (Notable && !ListSkipped)
    errs() << ", and skipped " << countOf(Notable, "path")
           << "; --list-skipped says why";
  errs() << ".\n";
}

static size_t countFailing(ArrayRef<Diagnostic> Findings) {
  return llvm::count_if(
      Findings, [](const Diagnostic &D) { return D.Level != Severity::Note; });
}

static void printVerdict(ArrayRef<Diagnostic> Findings,
                         const Arguments &Given) {
  auto Count = [&](StringRef Code) -> size_t {
    return llvm::count_if(Findings, [&](const Diagnostic &D) {
      return D.Code == Code && D.Level != Severity::Note;
    });
  };
  const size_t Others = Count(code::OtherBlocker),
               Handles = Count(code::MissingHandle);
  const StringRef Noun = Given.has(OPT_Baseline) ? "new use" : "use";
  if (const size_t Textures = countFailing(Findings) - Others - Handles)
    errs() << "Found " << countOf(Textures, Noun)
           << " of texture references; `texmigrate rewrite` converts them.\n";
  else if (!Handles)
    errs() << "No " << Noun << "s of texture references.\n";
  if (Handles)
    errs() << "Found " << countOf(Handles, Noun)
           << " of converted textures without the right handle; `texmigrate "
              "explain missing-handle` tells which `rewrite` can fix.\n";
  if (Others)
    errs() << "Found " << countOf(Others, Noun)
           << " of other things that CUDA removed; `texmigrate rewrite "
              "--fix-blockers` fixes those that have an exact equivalent.\n";
  else if (Given.has(OPT_Blockers))
    errs() << "No " << Noun
           << "s of the other removals that texmigrate knows.\n";
}

/// A CI system places a finding by its path from the top of the repository.
static std::string reportedFrom(Format As, const Project &Input) {
  std::string Here = realPath(".");
  if (As == Format::Text || As == Format::Json)
    return Here;
  for (const std::string &Top :
       {findRepository(Here), findRepository(Input.Top)})
    if (!Top.empty() && isWithin(Input.Top, Top))
      return Top;
  return Here;
}

Expected<bool> runCheck(const Arguments &Given) {
  if (Given.has(OPT_Baseline) && Given.has(OPT_WriteBaseline))
    return makeError("give only one of --baseline and --write-baseline");
  Expected<std::unique_ptr<Workspace>> Work =
      openWorkspace(Given.openProject(/*Converting=*/false));
  Expected<std::vector<Diagnostic>> Findings =
      Work ? (*Work)->findings() : Work.takeError();
  if (!Findings)
    return Findings.takeError();
  if (Given.has(OPT_Blockers)) {
    llvm::append_range(*Findings, (*Work)->blockerFindings());
    sortDiagnostics(*Findings);
  }
  const Tree &Files = (*Work)->sources().Files;
  llvm::BuryPointer(std::move(*Work));

  if (const StringRef Path = Given.value(OPT_WriteBaseline); !Path.empty()) {
    if (Error Failure =
            BaselineFile(Path, Files, Given.has(OPT_Blockers)).write(*Findings))
      return Failure;
    printCoverage(Files, Given.has(OPT_ListSkipped));
    errs() << "Accepted " << countOf(countFailing(*Findings), "finding")
           << " in " << printable(Path) << ".\n";
    return false;
  }
  if (const StringRef Path = Given.value(OPT_Baseline); !Path.empty())
    if (Error Failure = BaselineFile(Path, Files, Given.has(OPT_Blockers))
                            .subtractFrom(*Findings))
      return Failure;
  Format As = Format::Text;
  Given.choose(OPT_Format, As);
  printDiagnostics(outs(), *Findings, As, reportedFrom(As, Files.project()));
  outs().flush();
  printCoverage(Files, Given.has(OPT_ListSkipped));
  printVerdict(*Findings, Given);
  return anyNeedsAttention(*Findings);
}

} // namespace texmigrate
