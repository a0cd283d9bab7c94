#ifndef TEXMIGRATE_SYNTAX_PASTES_H
#define TEXMIGRATE_SYNTAX_PASTES_H

#include "Project/Tree.h"
#include <set>

namespace texmigrate {

class Sources;

/// Whether token pasting in `Within` could make a name that is spelled nowhere.
class Pastes {
public:
  Pastes(const Sources &All, ArrayRef<FileId> Within);
  bool canMake(StringRef Name) const;

private:
  std::set<StringRef> Pieces;
  /// The pieces to which a build's own value for a macro may be joined.
  std::set<StringRef> Starts, Ends;
};

} // namespace texmigrate

#endif
