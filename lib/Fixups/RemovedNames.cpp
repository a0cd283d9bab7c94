// Names without a successor that works the same way, so there is only advice.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static void findSparseRoutines(SourceSearch &Search) {
  constexpr llvm::StringLiteral Topic = "removed cuSPARSE routine";
  // The old routines, without the prefix and the letter for their type.
  static constexpr std::pair<StringRef, StringRef> Table[] = {
      {"axpyi", "cusparseAxpby"},
      {"gthr gthrz", "cusparseGather"},
      {"sctr", "cusparseScatter"},
      {"roti", "cusparseRot"},
      {"doti", "cusparseSpVV"},
      {"csrmv hybmv", "cusparseSpMV"},
      {"csrmm csrmm2 gemmi", "cusparseSpMM"},
      {"csrgemm csrgemm2 csrgemm2_bufferSizeExt", "cusparseSpGEMM_compute"},
      {"csrsv_analysis csrsv_solve csrsv2_analysis csrsv2_bufferSize "
       "csrsv2_bufferSizeExt csrsv2_solve",
       "cusparseSpSV_solve"},
      {"csrsm2_analysis csrsm2_bufferSizeExt csrsm2_solve",
       "cusparseSpSM_solve"},
      {"csr2dense csc2dense", "cusparseSparseToDense"},
      {"dense2csr dense2csc", "cusparseDenseToSparse_convert"},
      {"csr2csc", "cusparseCsr2cscEx2"},
  };
  for (const auto &[Routines, New] : Table)
    for (const StringRef Routine : llvm::split(Routines, ' '))
      for (const StringRef Type : {"S", "D", "C", "Z"})
        for (const Place At : Search.uses(("cusparse" + Type + Routine).str()))
          Search.report(At, Topic, "use " + New);
  for (const Place At : Search.uses("cusparseCsrmvEx"))
    Search.report(At, Topic, "use cusparseSpMV");
}

static void findSolverRoutines(SourceSearch &Search) {
  for (const StringRef Routine : {"Geqrf", "Gesvd", "Getrf", "Getrs", "Potrf",
                                  "Potrs", "Syevd", "Syevdx"})
    for (const Place At : Search.uses("cusolverDn" + Routine.str()))
      Search.report(At, "removed cuSOLVER routine",
                    "use cusolverDnX" + Routine.lower());
}

/// A kernel could wait for the kernels that it launched.
static void findWaitsOnDevice(SourceSearch &Search) {
  constexpr StringRef Name = "cudaDeviceSynchronize";
  std::vector<FileId> Files = Search.filesWith(Name);
  llvm::erase_if(Files,
                 [&](FileId File) { return !Search.All.hasLaunches(File); });
  for (const Place At : Search.uses(Name, Files)) {
    const Lexed &Code = Search.All[At.File];
    const Scope *Function = Code.enclosing(At.Token, Scope::Function);
    if (Function && Code.headHas(*Function, {"__global__", "__device__"}) &&
        !Code.headHas(*Function, {"__host__"}) && !Code.macroAround(At.Token))
      Search.report(At, "wait in device code",
                    "move what follows into a kernel, and launch that into "
                    "cudaStreamTailLaunch under #if CUDART_VERSION >= 12000");
  }
}

void findRemovedNames(SourceSearch &Search) {
  constexpr StringRef NoDouble = "drop the call; it does nothing on a GPU that "
                                 "has double precision";
  static constexpr std::pair<StringRef, StringRef> Table[] = {
      {"cudaLaunchCooperativeKernelMultiDevice",
       "call cudaLaunchCooperativeKernel for each device, and synchronize them "
       "yourself"},
      {"this_multi_grid",
       "use this_grid, and synchronize the devices yourself"},
      {"cudaDevAttrCooperativeMultiDeviceLaunch",
       "take its value as 0 where CUDART_VERSION >= 13000"},
      {"cudaDevicePropDontCare", "start from a struct that is all zeros"},
      {"cudaProfilerInitialize", "drop the call, and configure the profiler"},
      {"cudaSetDoubleForDevice", NoDouble},
      {"cudaSetDoubleForHost", NoDouble},
      {"cudaStreamGetCaptureInfo_v2",
       "call cudaStreamGetCaptureInfo, with NULL for the edge data, under #if "
       "CUDART_VERSION >= 13000"},
      {"nvrtcGetNVVM", "call nvrtcGetLTOIR under #if CUDA_VERSION >= 12000"},
      {"CUSPARSE_CSR2CSC_ALG2", "use CUSPARSE_CSR2CSC_ALG1"},
  };
  for (const auto &[Name, Advice] : Table)
    for (const Place At : Search.mentions(Name))
      if (!Search.isOwnName(At))
        Search.report(At, "removed name", Advice);
  findWaitsOnDevice(Search);
  findSparseRoutines(Search);
  findSolverRoutines(Search);
}

} // namespace texmigrate
