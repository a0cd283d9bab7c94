// Which textures and sites can only be converted together, because they share a
// typedef, a macro, a wrapper or an expression. Code compiles with any set of
// groups converted.

#ifndef TEXMIGRATE_PLAN_GROUPS_H
#define TEXMIGRATE_PLAN_GROUPS_H

#include "Scan/Uses.h"

namespace texmigrate {

struct TextureUses {
  std::vector<Place> Mentions;
  unsigned Group = 0;
  bool Escapes = false; ///< Code may reach it without naming it.
  bool MayBePasted = false;
  Usage Used;
  bool HasRuntimeHost = false; ///< Code beside it launches or binds something.
  bool InModule = false; ///< Nothing binds it by the runtime API, so a host
                         ///< that loads its module may.
  bool NamedByDriverHost = false;
};

struct Group {
  std::vector<unsigned> Textures, Sites;
};

struct Grouping {
  std::vector<TextureUses> Uses; ///< For each texture.
  std::vector<Group> Groups;
  llvm::BitVector
      IsShared; ///< For each site: it may serve any texture, as a wrapper does.
};

Grouping groupSites(const Sources &All, const Survey &Found);

} // namespace texmigrate

#endif
