#include "Commands.h"
#include "Output/Baseline.h"
#include "Output/Diff.h"
#include "Output/Formats.h"
#include "Output/Summary.h"
#include "Output/Write.h"
#include "Server/Server.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "Verify/Verify.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/Process.h"

namespace texmigrate {
using llvm::errs;
using llvm::outs;

/// On a terminal, once the work has taken a moment.
static Progress showProgress(StringRef Verb) {
  if (!llvm::sys::Process::StandardErrIsDisplayed())
    return nullptr;
  return [Verb, Start = std::chrono::steady_clock::now()](size_t Done,
                                                          size_t Total) {
    if (std::chrono::steady_clock::now() - Start <
        std::chrono::milliseconds(300))
      return;
    errs() << "\r\x1B[K";
    if (Done < Total)
      errs() << Verb << ' ' << Done << " of " << countOf(Total, "unit");
    errs().flush();
  };
}

static Expected<std::unique_ptr<Workspace>>
openWorkspace(Expected<Project> Input) {
  if (!Input)
    return Input.takeError();
  Expected<std::unique_ptr<Workspace>> Work =
      Workspace::open(std::move(*Input));
  if (!Work || (*Work)->hasSourceFiles())
    return Work;
  // A commit hook passes on files that the config excludes.
  const Project &Opened = (*Work)->project();
  if (llvm::all_of(Opened.Paths, [&](const std::string &Path) {
        return Opened.Excludes->covers(Path, false);
      }))
    return Work;
  return makeError("no source files in '" +
                   displayPath(Opened.Paths.front(), realPath(".")) + "'");
}

static Error writeFixes(const Conversion &Done, StringRef Path) {
  std::vector<FileChange> Shim, Others;
  for (const FileChange &Change : Done.Changes)
    (isWithin(Change.Path, Done.ShimFolder) ? Shim : Others).push_back(Change);
  if (Error Failure =
          replaceFile(Path, exportFixes(Others)).moveInto(Shim.emplace_back()))
    return Failure;
  return writeChanges(Shim);
}

Expected<bool> runRewrite(const Arguments &Given) {
  if (int(Given.has(OPT_InPlace)) + int(Given.has(OPT_Out)) +
          int(Given.has(OPT_ExportFixes)) >
      1)
    return makeError("give only one of -i, --out and --export-fixes");
  Expected<std::unique_ptr<Workspace>> Work =
      openWorkspace(Given.openProject(/*Converting=*/true));
  if (!Work)
    return Work.takeError();
  const Project Input = (*Work)->project();
  ConvertOptions Options{{Input.Settings, nullptr, showProgress("Parsed")},
                         Given.has(OPT_FixBlockers) ? BlockerHandling::Fix
                                                    : BlockerHandling::Count};
  Config &Settings = Options.Settings;
  Given.choose(OPT_Strategy, Settings.DefaultStrategy);
  Given.choose(OPT_Runtime, Settings.Uses);
  Given.choose(OPT_GlobalMemory, Settings.Memory);
  Settings.InstalledShim |= Given.has(OPT_InstalledShim);
  if (Given.has(OPT_ShimDir))
    Settings.ShimDirectory = realPath(Given.value(OPT_ShimDir));

  Expected<Conversion> Done = (*Work)->convert(Options);
  if (!Done)
    return Done.takeError();
  if (Error Failure = Workspace::addLeftovers(std::move(*Work), *Done))
    return Failure;

  const std::string Here = realPath(".");
  auto Deliver = [&]() -> Error {
    if (Given.has(OPT_InPlace)) {
      moveDiagnostics(Done->Diagnostics, Done->Changes, /*Forward=*/true);
      return writeChanges(Done->Changes);
    }
    if (Given.has(OPT_Out))
      return writeCopy(Input, Done->Changes, Given.value(OPT_Out));
    if (Given.has(OPT_ExportFixes))
      return writeFixes(*Done, Given.value(OPT_ExportFixes));
    printDiff(outs(), Done->Changes,
              isWithin(Input.Top, Here) ? Here : Input.Top);
    outs().flush();
    return Error::success();
  };
  if (Error Failure = Deliver())
    return makeError(toString(std::move(Failure)) + "; nothing was changed");
  printDiagnostics(errs(), Done->Diagnostics, Format::Text, Here);
  printSummary(errs(), *Done, Options.Blockers);
  return anyNeedsAttention(Done->Diagnostics);
}

static Error applyBaseline(StringRef Path, const Project &Input,
                           std::vector<Diagnostic> &Findings) {
  Expected<std::string> Text = readFile(Path, limits::SourceBytes);
  if (!Text)
    return Text.takeError();
  Expected<Baseline> Accepted = parseBaseline(*Text);
  if (!Accepted)
    return makeError("'" + Path +
                     "' is not a baseline: " + toString(Accepted.takeError()));
  const std::string Directory = joinPath(realPath(Path), "..");
  size_t Fixed = 0;
  for (const auto &[Entry, Count] :
       subtractBaseline(Findings, std::move(*Accepted), Directory)) {
    if (!Input.selects(joinPath(Directory, Entry.File)))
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

Expected<bool> runCheck(const Arguments &Given) {
  if (Given.has(OPT_Baseline) && Given.has(OPT_WriteBaseline))
    return makeError("give only one of --baseline and --write-baseline");
  Expected<std::unique_ptr<Workspace>> Work =
      openWorkspace(Given.openProject(/*Converting=*/false));
  Expected<std::vector<Diagnostic>> Findings =
      Work ? (*Work)->findings() : Work.takeError();
  if (!Findings)
    return Findings.takeError();
  const Project &Input = (*Work)->project();
  llvm::BuryPointer(std::move(*Work));
  auto Failing = [&] {
    return llvm::count_if(*Findings, [](const Diagnostic &D) {
      return D.Level != Severity::Note;
    });
  };

  if (const StringRef Path = Given.value(OPT_WriteBaseline); !Path.empty()) {
    Expected<FileChange> Change =
        replaceFile(Path, formatBaseline(makeBaseline(
                              *Findings, joinPath(realPath(Path), ".."))));
    if (Error Failure = Change ? writeChanges(*Change) : Change.takeError())
      return Failure;
    errs() << "Accepted " << countOf(Failing(), "finding") << " in "
           << printable(Path) << ".\n";
    return false;
  }
  if (Given.has(OPT_Baseline))
    if (Error Failure =
            applyBaseline(Given.value(OPT_Baseline), Input, *Findings))
      return Failure;
  Format As = Format::Text;
  Given.choose(OPT_Format, As);
  printDiagnostics(outs(), *Findings, As, realPath("."));
  outs().flush();
  const StringRef Noun = Given.has(OPT_Baseline) ? "new use" : "use";
  if (Failing())
    errs() << "Found " << countOf(Failing(), Noun)
           << " of texture references; `texmigrate rewrite` converts them.\n";
  else
    errs() << "No " << Noun << "s of texture references.\n";
  return Failing() > 0;
}

Expected<bool> runVerify(const Arguments &Given) {
  Expected<std::unique_ptr<Workspace>> Work =
      openWorkspace(Given.openProject(/*Converting=*/true));
  Expected<std::string> Nvcc =
      Work ? findNvcc(Given.value(OPT_Nvcc)) : Work.takeError();
  Expected<Verification> Result =
      Nvcc ? verify(**Work, *Nvcc, showProgress("Compiled")) : Nvcc.takeError();
  if (!Result)
    return Result.takeError();
  const std::string Here = realPath(".");
  std::array<size_t, 4> Counts{};
  for (const CompilerError &Next : Result->Errors) {
    printDiagnostics(outs(), Next.Problem, Format::Text, Here);
    ++Counts[Next.Is];
  }
  outs().flush();
  for (const std::string &Path : Result->FailedUnits)
    errs() << "failed: " << printable(displayPath(Path, Here)) << '\n';
  errs() << Result->Units - Result->FailedUnits.size() << " of "
         << countOf(Result->Units, "unit") << " with texture code compiled.";
  if (!Result->Errors.empty())
    errs() << " Errors: " << Counts[CompilerError::Texture]
           << " about textures, " << Counts[CompilerError::Blocker]
           << " from other removals, " << Counts[CompilerError::MissingHeader]
           << " from missing headers, " << Counts[CompilerError::Other]
           << " else.";
  errs() << '\n';
  return !Result->FailedUnits.empty();
}

Expected<bool> runExplain(const Arguments &Given) {
  const std::vector<std::string> Codes = Given.values(OPT_INPUT);
  const StringRef Page = Codes.size() == 1 ? explanation(Codes.front()) : "";
  if (Page.empty())
    return makeError((Codes.size() == 1 ? "unknown code '" + Codes.front() + "'"
                                        : "name one code") +
                     "; there are " + llvm::join(allCodes(), ", "));
  outs() << Page;
  return false;
}

Expected<bool> runLsp(const Arguments &Given) {
  return !serve(stdin, outs(), Given.has(OPT_Transcript));
}

} // namespace texmigrate
