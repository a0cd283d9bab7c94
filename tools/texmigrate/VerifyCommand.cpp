#include "Commands.h"
#include "Output/Formats.h"
#include "Output/Summary.h"
#include "Support/Paths.h"
#include "Verify/Verify.h"

namespace texmigrate {
using llvm::errs;
using llvm::outs;

static Expected<Verification> compile(const Arguments &Given) {
  const bool OwnBuild = Given.has(OPT_Build);
  if (OwnBuild && (Given.has(OPT_Nvcc) || !Given.values(OPT_Rest).empty()))
    return makeError(
        "with --build, give the compiler and its flags to the build");
  if (OwnBuild && Given.value(OPT_Build).trim().empty())
    return makeError("--build needs a command, such as 'make -k'");
  Expected<std::unique_ptr<Workspace>> Work =
      openWorkspace(Given.openProject(/*Converting=*/true));
  if (!Work)
    return Work.takeError();
  if (OwnBuild)
    return verifyBuild(**Work, Given.value(OPT_Build));
  Expected<std::string> Nvcc = findNvcc(Given.value(OPT_Nvcc));
  if (!Nvcc)
    return Nvcc.takeError();
  Flags OfUser;
  readFlags(Given.values(OPT_Rest), realPath("."), OfUser);
  return verify(**Work, *Nvcc, OfUser, showProgress("Compiled"));
}

Expected<bool> runVerify(const Arguments &Given) {
  Expected<Verification> Result = compile(Given);
  if (!Result)
    return Result.takeError();
  const std::string Here = realPath(".");
  std::array<size_t, 4> Counts{};
  for (CompilerError &Next : Result->Errors) {
    if (Next.FollowOns)
      Next.Problem.Message +=
          " (causes " + countOf(Next.FollowOns, "more error") + ")";
    printDiagnostics(outs(), Next.Problem, Format::Text, Here);
    ++Counts[Next.Is];
  }
  outs().flush();
  for (const std::string &Path : Result->FailedUnits)
    errs() << "failed: " << printable(displayPath(Path, Here)) << '\n';
  if (!Given.has(OPT_Build))
    errs() << Result->Units - Result->FailedUnits.size() << " of "
           << countOf(Result->Units, "unit")
           << (Result->AllHaveTextures ? " with texture code" : "")
           << " compiled.";
  else if (Result->BuildStatus)
    errs() << "The build failed with status " << Result->BuildStatus << '.';
  else
    errs() << (Result->Errors.empty()
                   ? "The build passed."
                   : "The build exited 0, but printed errors.");
  if (!Result->Errors.empty())
    errs() << " Errors: " << Counts[CompilerError::Texture]
           << " about textures, " << Counts[CompilerError::Blocker]
           << " from other removals, " << Counts[CompilerError::MissingHeader]
           << " from missing headers, " << Counts[CompilerError::Other]
           << " else.";
  errs() << '\n';
  return !Result->Errors.empty();
}

} // namespace texmigrate
