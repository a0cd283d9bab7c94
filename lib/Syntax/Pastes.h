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
};

} // namespace texmigrate

#endif
