#include "Commands.h"
#include "Output/Baseline.h"
#include "Output/Formats.h"
#include "Output/Summary.h"
#include "Output/Write.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "llvm/Support/BuryPointer.h"

namespace texmigrate {
using llvm::errs;
using llvm::outs;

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
  if (Given.has(OPT_Blockers)) {
    llvm::append_range(*Findings, (*Work)->blockerFindings());
    sortDiagnostics(*Findings);
  }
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

} // namespace texmigrate
