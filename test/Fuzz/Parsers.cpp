// Feeds any bytes to each parser written here, and to the planner and rewriter
// behind them.

#include "Engine/Engine.h"
#include "Output/Baseline.h"
#include "Output/Formats.h"

using namespace texmigrate;

/// Mostly to the global form, which is far quicker because it needs no parse.
static void convert(StringRef Text) {
  const std::string Path = "/texmigrate-fuzz/input.cu";
  Project Input;
  Input.Paths = {Path};
  Input.Top = "/texmigrate-fuzz";
  Input.Excludes = std::make_shared<IgnoreRules>();
  Input.Converting = false;
  Input.Jobs = 1;
  Input.Unsaved[Path] = Text;
  std::optional<std::unique_ptr<Workspace>> Work =
      llvm::expectedToOptional(Workspace::open(std::move(Input)));
  if (!Work)
    return;
  if (const auto Findings = llvm::expectedToOptional((*Work)->findings()))
    for (const Format As : {Format::Text, Format::Json, Format::GitHub})
      printDiagnostics(llvm::nulls(), *Findings, As, "/");
  ConvertOptions Options{{}, BlockerHandling::Fix};
  Options.Settings.DefaultStrategy =
      Text.size() % 8 ? Strategy::Global : Strategy::Auto;
  Options.Settings.InstalledShim = true;
  if (std::optional<Conversion> Done =
          llvm::expectedToOptional((*Work)->convert(Options)))
    llvm::consumeError(Workspace::addLeftovers(std::move(*Work), *Done));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  const std::string Text(Data, Data + Size);
  convert(Text);
  Flags Read;
  readFlags({"-Xcompiler", Text}, "/texmigrate-fuzz", Read);
  llvm::consumeError(parseConfig(Text, "/texmigrate-fuzz/config").takeError());
  llvm::consumeError(parseBaseline(Text).takeError());
  parseGitIndex(Text);
  IgnoreRules Rules;
  Rules.add("/", Text);
  Rules.covers("/a/b/c.cu", false);
  return 0;
}
