// Names whose successor means the same, and is in CUDA 11.8 already.

#include "Fixups/Rules.h"

namespace texmigrate {

void findRenamedNames(SourceSearch &Search) {
  constexpr llvm::StringLiteral Thread = "cudaThread* call",
                                Enumerator = "renamed enumerator";
  static constexpr struct {
    llvm::StringLiteral Topic, Old, New;
  } Table[] = {
      {Thread, "cudaThreadSynchronize", "cudaDeviceSynchronize"},
      {Thread, "cudaThreadExit", "cudaDeviceReset"},
      {Thread, "cudaThreadSetLimit", "cudaDeviceSetLimit"},
      {Thread, "cudaThreadGetLimit", "cudaDeviceGetLimit"},
      {Thread, "cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
      {Thread, "cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"},
      {Enumerator, "cudaDevAttrMaxTimelineSemaphoreInteropSupported",
       "cudaDevAttrTimelineSemaphoreInteropSupported"},
      {Enumerator, "CUSPARSE_MV_ALG_DEFAULT", "CUSPARSE_SPMV_ALG_DEFAULT"},
      {Enumerator, "CUSPARSE_COOMV_ALG", "CUSPARSE_SPMV_COO_ALG1"},
      {Enumerator, "CUSPARSE_CSRMV_ALG1", "CUSPARSE_SPMV_CSR_ALG1"},
      {Enumerator, "CUSPARSE_CSRMV_ALG2", "CUSPARSE_SPMV_CSR_ALG2"},
      {Enumerator, "CUSPARSE_MM_ALG_DEFAULT", "CUSPARSE_SPMM_ALG_DEFAULT"},
      {Enumerator, "CUSPARSE_COOMM_ALG1", "CUSPARSE_SPMM_COO_ALG1"},
      {Enumerator, "CUSPARSE_COOMM_ALG2", "CUSPARSE_SPMM_COO_ALG2"},
      {Enumerator, "CUSPARSE_COOMM_ALG3", "CUSPARSE_SPMM_COO_ALG3"},
      {Enumerator, "CUSPARSE_CSRMM_ALG1", "CUSPARSE_SPMM_CSR_ALG1"},
  };
  for (const auto &[Topic, Old, New] : Table) {
    for (const Place At : Search.mentions(Old)) {
      const Lexed &Code = Search.All[At.File];
      // Macros for both names port the code to another API, and CUDA's own
      // build does not see them.
      const bool IsPorted =
          Search.isMacro(At.File, Old) && Search.isMacro(At.File, New);
      if (!Code.isMemberOrQualified(At.Token) &&
          (IsPorted || !Search.isOwnName(At)))
        Search.report(At, Topic, "write " + New).Fix = {
            replacing(Code, At.Token, New)};
    }
  }
}

} // namespace texmigrate
