#include "Commands.h"
#include "Output/Formats.h"
#include "Output/Summary.h"
#include "Support/Paths.h"
#include "Verify/Verify.h"

namespace texmigrate {
using llvm::errs;
using llvm::outs;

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

} // namespace texmigrate
