// Code that a test of CUDA's version keeps from CUDA 12 and later. It breaks no
// build, so `check` only notes it and `rewrite` leaves it.

#ifndef TEXMIGRATE_SCAN_VERSIONGUARDS_H
#define TEXMIGRATE_SCAN_VERSIONGUARDS_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// By the tests around the branch in its own file.
bool isOnlyForOldCuda(const Lexed &Code, unsigned Branch);

class VersionGuards {
public:
  explicit VersionGuards(Sources &All) : All(All) {}

  /// Also true in a file that is only included under such a test.
  bool isOnlyForOldCuda(Place At);

private:
  Sources &All;
  std::map<FileId, bool> WholeFiles;
};

} // namespace texmigrate

#endif
