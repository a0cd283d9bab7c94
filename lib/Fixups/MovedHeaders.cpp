// Headers that were moved or deleted. Those for texture references are the
// conversion's business.

#include "Fixups/Rules.h"

namespace texmigrate {

/// The header to include in its place, or nothing.
static std::string successorOf(StringRef Name) {
  static const llvm::SmallDenseMap<StringRef, StringRef> Table = {
      {"cub/iterator/constant_input_iterator.cuh",
       "thrust/iterator/constant_iterator.h"},
      {"cub/iterator/counting_input_iterator.cuh",
       "thrust/iterator/counting_iterator.h"},
      {"cub/iterator/discard_output_iterator.cuh",
       "thrust/iterator/discard_iterator.h"},
      {"cub/iterator/transform_input_iterator.cuh",
       "thrust/iterator/transform_iterator.h"},
      {"cub/util_compiler.cuh", "cub/config.cuh"},
      {"cub/util_deprecated.cuh", "cub/config.cuh"},
      {"thrust/system/cuda/detail/guarded_cuda_runtime_api.h",
       "cuda_runtime_api.h"},
      {"thrust/system/cuda/experimental/pinned_allocator.h", "cuda_runtime.h"},
      {"sm_11_atomic_functions.h", "cuda_runtime.h"},
      {"sm_12_atomic_functions.h", "cuda_runtime.h"},
      {"sm_13_double_functions.h", "cuda_runtime.h"}};
  if (isOneOf(Name, {"nvToolsExt.h", "nvToolsExtCuda.h", "nvToolsExtCudaRt.h",
                     "nvToolsExtOpenCL.h", "nvToolsExtSync.h"}))
    return "nvtx3/" + Name.str();
  return Table.lookup(Name).str();
}

static StringRef adviceFor(StringRef Name) {
  if (Name.starts_with("thrust/async/") ||
      isOneOf(Name, {"thrust/future.h", "thrust/event.h"}))
    return "run the algorithm with thrust::cuda::par_nosync.on(stream)";
  if (isOneOf(Name, {"thrust/limits.h", "thrust/optional.h",
                     "cub/device/device_spmv.cuh", "cub/grid/grid_barrier.cuh",
                     "cub/iterator/tex_ref_input_iterator.cuh"}))
    return "drop the include, once nothing uses what it declared";
  return "";
}

/// Whether the project has a file of its own that the include may mean.
static bool isCarried(const Tree &Files, StringRef Name) {
  const std::string Ending = "/" + Name.str();
  return llvm::any_of(llvm::seq(Files.size()), [&](FileId File) {
    const StringRef Path = Files[File].Path;
    return Path.ends_with(Ending) && !Path.ends_with("/nvtx3" + Ending);
  });
}

void findMovedHeaders(SourceSearch &Search) {
  std::vector<FileId> Files;
  for (const StringRef Word :
       {"thrust", "cub", "nvToolsExt", "nvToolsExtCuda", "nvToolsExtCudaRt",
        "nvToolsExtOpenCL", "nvToolsExtSync", "sm_11_atomic_functions",
        "sm_12_atomic_functions", "sm_13_double_functions"})
    llvm::append_range(Files, Search.All.filesMentioning(Word));
  sortUnique(Files);
  for (const FileId File : Files) {
    if (!Search.All.Files[File].Editable)
      continue;
    for (const Include &Next : Search.All.Files.includes(File)) {
      const std::string New = successorOf(Next.Name);
      if ((New.empty() && adviceFor(Next.Name).empty()) ||
          isCarried(Search.All.Files, Next.Name))
        continue;
      const Lexed &Code = Search.All[File];
      const Place At{File, Code.tokenAt(Next.Offset)};
      const Directive &Line = Code.Directives[Code[At.Token].Directive];
      if (!At || Search.All.offset(At) != Next.Offset ||
          includedName(Code, Line) != Next.Name || !Search.isLive(At) ||
          Search.otherArmMentions(At, "nvtx3"))
        continue;
      Blocker &Found = Search.report(At, "removed header",
                                     New.empty() ? adviceFor(Next.Name).str()
                                                 : "include <" + New + ">");
      Found.Subjects = {Next.Name};
      if (!New.empty())
        Found.Fix = {replacing(Code, {Line.Argument, Line.Tokens.Last},
                               "<" + New + ">")};
    }
  }
}

} // namespace texmigrate
