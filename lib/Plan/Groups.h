// Which textures and sites can only be converted together, because they share a
// typedef, a macro or a wrapper. Code compiles with any set of groups
// converted.

#ifndef TEXMIGRATE_PLAN_GROUPS_H
#define TEXMIGRATE_PLAN_GROUPS_H

#include "Scan/Uses.h"

namespace texmigrate {

struct TextureUses {
  std::vector<Place> Mentions;
  bool Escapes = false;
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
};

Grouping groupSites(Sources &All, const Survey &Found);

} // namespace texmigrate

#endif
