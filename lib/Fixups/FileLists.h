// Builds that list the files to install or to distribute, and so must list the
// shim too: automake, MANIFEST.in, setuptools and CMake's install().

#ifndef TEXMIGRATE_FIXUPS_FILELISTS_H
#define TEXMIGRATE_FIXUPS_FILELISTS_H

#include "Fixups/BuildSearch.h"
#include <set>

namespace texmigrate {

/// A copy of the shim, and what depends on it.
struct ShimUse {
  std::set<std::string> Files; ///< Absolute paths, all in one folder.
  std::set<FileId> Includers;
};

class FileLists {
public:
  explicit FileLists(const Sources &All) : Search(All) {}

  /// The folder that is installed with the header in it, if there is one. A
  /// folder named `include` below `Root` is taken to be.
  std::optional<std::string> publicFolderOf(StringRef Header,
                                            StringRef Root) const;

  /// Each blocker's advice is the lines to add.
  std::vector<Blocker> findMissing(ArrayRef<ShimUse> Uses) const;

private:
  BuildSearch Search;
};

} // namespace texmigrate

#endif
