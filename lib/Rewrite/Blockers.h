// What else stops code from building under CUDA 13, and the fixes that are
// exact.

#ifndef TEXMIGRATE_REWRITE_BLOCKERS_H
#define TEXMIGRATE_REWRITE_BLOCKERS_H

#include "Rewrite/Editor.h"
#include "Scan/LegacyApi.h"

namespace texmigrate {

struct BlockerUse {
  const Blocker *What;
  FileId File;
  unsigned Offset, Length;
  TokenId Token = 0; ///< 0 in a build file.
  bool IsFixable = false;
  std::string Device; ///< For a property: the expression that names its device.
  TokenId Statement = 0; ///< And the statement that asks for its properties.
};

/// In the selected files.
std::vector<BlockerUse> findBlockers(Sources &All);

void fixBlockers(Editor &Edits, ArrayRef<BlockerUse> Uses);

} // namespace texmigrate

#endif
