// The client's workspace folders, and what they mean for one file.

#ifndef TEXMIGRATE_SERVER_FOLDERS_H
#define TEXMIGRATE_SERVER_FOLDERS_H

#include "Support/LLVM.h"

namespace texmigrate {

/// The folder that a conversion may change, and those that it only reads.
struct Reach {
  std::string Folder;
  std::vector<std::string> Context;

  bool operator==(const Reach &) const = default;
};

class Folders {
public:
  /// These take a path as the client spells it.
  void add(StringRef Spelled);
  void remove(StringRef Spelled);

  /// The innermost workspace folder or repository around a file.
  Reach reachOf(StringRef Path) const;

  /// A real path as the client would spell it, through the symlinks that lead
  /// to a workspace folder or to `Neighbour`, a file that it has spelled.
  std::string spell(StringRef Path, StringRef Neighbour) const;

private:
  std::vector<std::string> Spellings;
};

} // namespace texmigrate

#endif
