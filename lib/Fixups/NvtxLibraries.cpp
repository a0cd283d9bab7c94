// libnvToolsExt is gone. The headers in nvtx3 that replace it need only dlopen.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

constexpr llvm::StringLiteral
    Topic = "removed NVTX library",
    Advice = "include <nvtx3/nvToolsExt.h>, and link with -ldl in its place";

void findNvtxLibraries(BuildSearch &Search) {
  static constexpr std::pair<StringRef, StringRef> Table[] = {
      {"-lnvToolsExt", "-ldl"},
      {"CUDA::nvToolsExt", "CUDA::nvtx3"},
      {"${CUDA_nvToolsExt_LIBRARY}", "${CMAKE_DL_LIBS}"},
      {"nvToolsExt64_1.lib;", ""}};
  Search.forEachStatement("nvToolsExt", [&](const BuildFile &File,
                                            const Statement &In) {
    // Fortran and other languages call the library without its header.
    const bool UsesHeader = llvm::any_of(
        Search.All.filesMentioning("nvToolsExt"),
        [&](FileId User) { return isCFamily(Search.All.Files[User].Kind); });
    auto Report = [&](StringRef Library, StringRef New) {
      Blocker &Found = Search.report(File, In, Library, Topic, Advice);
      if (UsesHeader)
        Found.Fix = {{Found.Offset, Found.Length, New.str()}};
    };
    for (const auto &[Old, New] : Table)
      for (size_t At = In.Text.find(Old); At != StringRef::npos;
           At = In.Text.find(Old, At + 1))
        if (const StringRef After = In.Text.substr(At + Old.size());
            New.empty() || After.empty() || !llvm::isAlnum(After[0]))
          Report(In.Text.substr(At, Old.size()), New);
    // What becomes of the result is not followed.
    if (In.command() == "find_library")
      Search.report(File, In, In.Text.substr(In.Text.rfind("nvToolsExt"), 10),
                    Topic, Advice);
    if (In.command() == "target_link_libraries")
      for (const StringRef Argument : In.arguments())
        if (Argument == "nvToolsExt")
          Report(Argument, "${CMAKE_DL_LIBS}");
    if (File.Kind == BuildKind::Python && In.Text.contains("libraries"))
      for (const StringRef Quoted : {"'nvToolsExt'", "\"nvToolsExt\""})
        if (const size_t At = In.Text.find(Quoted); At != StringRef::npos)
          Report(In.Text.substr(At + 1, Quoted.size() - 2), "dl");
  });
}

} // namespace texmigrate
