#include "Commands.h"
#include "Engine/Step.h"
#include "Output/Diff.h"
#include "Output/Formats.h"
#include "Output/Summary.h"
#include "Output/Write.h"
#include "Support/Paths.h"

namespace texmigrate {
using llvm::errs;
using llvm::outs;

static Error writeFixes(const Conversion &Done, StringRef Path) {
  std::vector<FileChange> Shim, Others;
  for (const FileChange &Change : Done.Changes)
    // The old files are needed until the fixes are applied.
    if (!Change.Removes)
      (Done.isPartOfShim(Change) ? Shim : Others).push_back(Change);
  if (Error Failure =
          replaceFile(Path, exportFixes(Others)).moveInto(Shim.emplace_back()))
    return Failure;
  return writeChanges(Shim);
}

Expected<bool> runRewrite(const Arguments &Given) {
  const int Outputs = int(Given.has(OPT_InPlace)) + int(Given.has(OPT_Out)) +
                      int(Given.has(OPT_ExportFixes));
  if (Outputs > 1)
    return makeError("give only one of -i, --out and --export-fixes");
  if (Outputs && Given.has(OPT_DumpPlan))
    return makeError("--dump-plan writes nothing; drop -i, --out or "
                     "--export-fixes");
  Expected<std::unique_ptr<Workspace>> Work =
      openWorkspace(Given.openProject(/*Converting=*/true));
  if (!Work)
    return Work.takeError();
  const Project Input = (*Work)->project();
  ConvertOptions Options{{Input.Settings, nullptr, showProgress("Parsed")},
                         Given.has(OPT_FixBlockers) ? BlockerHandling::Fix
                                                    : BlockerHandling::Count};
  Options.Dump = Given.has(OPT_DumpPlan);
  Options.Only = Given.values(OPT_Only);
  if (Error Failure = checkTextureNames((*Work)->sources(), (*Work)->survey(),
                                        Options.Only))
    return Failure;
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
    // A reviewer reads the project's own files first.
    std::ranges::stable_partition(Done->Changes, [&](const FileChange &Change) {
      return !Done->isPartOfShim(Change);
    });
    if (Options.Dump)
      outs() << Done->Dump;
    else
      printDiff(outs(), Done->Changes,
                isWithin(Input.Top, Here) ? Here : Input.Top);
    outs().flush();
    return Error::success();
  };
  if (Error Failure = Deliver())
    return makeError(toString(std::move(Failure)) + "; nothing was changed");
  printDiagnostics(errs(), Done->Diagnostics, Format::Text, Here);
  printSummary(errs(), *Done);
  return anyNeedsAttention(Done->Diagnostics);
}

} // namespace texmigrate
