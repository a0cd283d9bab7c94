// What else stops code from building under CUDA 13, and the fixes that are
// exact.

#ifndef TEXMIGRATE_FIXUPS_BLOCKERS_H
#define TEXMIGRATE_FIXUPS_BLOCKERS_H

#include "Syntax/Editor.h"

namespace texmigrate {

/// Something else that CUDA 12 or 13 rejects.
struct Blocker {
  enum Kind {
    Function,
    DeviceProperty,
    Keyword,
    Call,
    Word,
    Header,
    Architecture
  } Is;
  llvm::StringLiteral Name;
  llvm::StringLiteral Topic;
  llvm::StringLiteral Advice;
  /// The new name or the device attribute, if the fix is exact.
  llvm::StringLiteral Replacement = "";
};

ArrayRef<Blocker> otherBlockers();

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
