#include "Commands.h"
#include "Output/Formats.h"
#include "Output/Summary.h"
#include "Server/Server.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

namespace texmigrate {
using llvm::errs;
using llvm::outs;

Progress showProgress(StringRef Verb) {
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

Expected<std::unique_ptr<Workspace>> openWorkspace(Expected<Project> Input) {
  if (!Input)
    return Input.takeError();
  for (const std::string &Warning : Input->Warnings)
    errs() << "texmigrate: warning: " << printable(Warning) << '\n';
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
