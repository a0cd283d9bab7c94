// The copy of texshim in a user's tree.
//
// Each file ends in a stamp with the version and a checksum. The stamp tells an
// untouched copy, which may be upgraded, from one that its owners have changed.

#ifndef TEXMIGRATE_ENGINE_SHIMCOPY_H
#define TEXMIGRATE_ENGINE_SHIMCOPY_H

#include "Project/Project.h"
#include "Rewrite/Includes.h"
#include "Support/Edit.h"

namespace texmigrate {

struct ShimChanges {
  std::vector<FileChange> Changes;
  std::string Kept; ///< A changed or newer file, because of which the copy
                    ///< stays as it is.
};

/// Brings `Folder` up to date, which may remove files, and adds the files of
/// `Parts`. Fails if one of those is there and is not texshim's.
Expected<ShimChanges> installShim(const Project &Input, StringRef Folder,
                                  ArrayRef<ShimPart> Parts);

/// Removes a copy, unless one of its files has to be kept: one that was
/// changed, or that a script or NVRTC finds without an include.
Expected<ShimChanges> removeShim(const Project &Input, StringRef Folder);

} // namespace texmigrate

#endif
