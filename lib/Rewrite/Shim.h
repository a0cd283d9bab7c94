// The copy of texshim in a user's tree.
//
// Each file ends in a stamp with the version and a checksum. The stamp tells an
// untouched copy, which may be upgraded, from one that its owners have changed.

#ifndef TEXMIGRATE_REWRITE_SHIM_H
#define TEXMIGRATE_REWRITE_SHIM_H

#include "Project/Project.h"
#include "Support/Edit.h"
#include "llvm/ADT/StringSet.h"

namespace texmigrate {

enum class ShimPart { Runtime, Driver, DriverForC };

/// The file that users include or compile.
StringRef shimHeader(ShimPart Part);

/// The identifiers in the part's files.
llvm::StringSet<> shimWords(ShimPart Part);

struct ShimChanges {
  std::vector<FileChange> Changes;
  std::string Kept; ///< A changed or newer file, because of which the copy
                    ///< stays as it is.
};

/// Brings `Folder` up to date, and adds the files of `Parts`. Fails if a file
/// there is not texshim's.
Expected<ShimChanges> installShim(const Project &Input, StringRef Folder,
                                  ArrayRef<ShimPart> Parts);

} // namespace texmigrate

#endif
