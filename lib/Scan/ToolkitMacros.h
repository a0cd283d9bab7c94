// The macros that give CUDA's version, and where each of them is defined: by
// nvcc, by the runtime's headers, or by <cuda.h>, which nvcc does not include.

#ifndef TEXMIGRATE_SCAN_TOOLKITMACROS_H
#define TEXMIGRATE_SCAN_TOOLKITMACROS_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// Whether a -D or -U names the macro.
bool isSetByFlag(const Sources &All, Place Name);

class ToolkitMacros {
public:
  explicit ToolkitMacros(const Sources &All) : All(All) {}

  /// `Version` is as in CUDART_VERSION.
  static std::optional<int64_t> valueOf(StringRef Name, int Version);

  /// True for a macro of the toolkit that some unit may reach undefined.
  bool mayBeMissing(Place Name);

  /// Whether every unit includes `Header` before it reaches `At`.
  bool isIncludedBefore(FileId Header, Place At);

private:
  struct Provider;
  bool comesBefore(const Provider &Wanted, FileId File, unsigned Offset,
                   std::set<std::pair<FileId, unsigned>> &Visited);
  bool isCompiledByNvcc(FileId Unit) const;

  const Sources &All;
  std::map<Place, bool> Missing;
};

} // namespace texmigrate

#endif
