// A texture in a header is one for each unit, but the linker keeps a single copy
// of an inline function or template that uses it. One unit's texture is then
// bound, and another's is read. Such functions have to become static.

#ifndef TEXMIGRATE_PLAN_LINKAGE_H
#define TEXMIGRATE_PLAN_LINKAGE_H

#include "Scan/Uses.h"

namespace texmigrate {

struct LinkageFixes {
  std::set<Place> MakeStatic; ///< The token that `static` goes before.
  std::vector<Diagnostic> Unfixable;
};

void findMergedFunctions(Sources &All, const Survey &Found, const Texture &Of, ArrayRef<Place> Mentions, LinkageFixes &Result);

} // namespace texmigrate

#endif
