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
  Script, ///< Another language, or a template. It may hold kernels as text.
  Build,
  Other,
};

/// A template has the kind of what is made from it.
FileKind kindOfFile(StringRef Path);

/// Whether a generator makes C, C++ or CUDA of this file, as with main.cu.in.
bool isTemplate(StringRef Path);

/// Whether the name is that of a template, of whatever but prose or data.
bool isForTemplateEngine(StringRef Path);

/// For a name of no known kind: whether it can be that of source code, rather
/// than of prose, data or a backup.
bool mayBeSource(StringRef Path);

inline bool isCFamily(FileKind Kind) { return Kind <= FileKind::Header; }

inline bool isCuda(FileKind Kind) {
  return Kind == FileKind::Cuda || Kind == FileKind::CudaHeader;
}

inline bool isHeader(FileKind Kind) {
  return Kind == FileKind::Header || Kind == FileKind::CudaHeader;
}

/// Whether an include names a header of the C or C++ library, the system or the
/// CUDA toolkit.
bool isSystemHeader(StringRef Name);

bool isShimHeader(StringRef Name);

} // namespace texmigrate

#endif
