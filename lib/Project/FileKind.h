// What a file is, as far as its name tells.

#ifndef TEXMIGRATE_PROJECT_FILEKIND_H
#define TEXMIGRATE_PROJECT_FILEKIND_H

#include "Support/LLVM.h"

namespace texmigrate {

enum class FileKind {
  Cuda,
  CudaHeader,
  Cxx,
  C,
  Header, ///< Also any other file that is included.
  Script, ///< Another language, or a generator's template. It may hold kernels
          ///< as text.
  Build,
  Other,
};

FileKind kindOfFile(StringRef Path);

inline bool isCFamily(FileKind Kind) { return Kind <= FileKind::Header; }

/// Whether an include names a header of the C or C++ library, the system or the
/// CUDA toolkit.
bool isSystemHeader(StringRef Name);

bool isShimHeader(StringRef Name);

} // namespace texmigrate

#endif
