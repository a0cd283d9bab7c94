// What the linker does to textures that several units see.
//
// A texture in a header is one for each unit, but the linker keeps a single
// copy of an inline function or template that uses it. One unit's texture is
// then bound, and another's is read. Such functions have to become static.

#ifndef TEXMIGRATE_PLAN_LINKAGE_H
#define TEXMIGRATE_PLAN_LINKAGE_H

#include "Scan/Uses.h"

namespace texmigrate {

struct LinkageFixes {
  std::set<Place> MakeStatic; ///< The token that `static` goes before.
  std::vector<Diagnostic> Unfixable;
  std::set<Place> Reported;
};

void findMergedFunctions(Sources &All, const Survey &Found, const Texture &Of,
                         ArrayRef<Place> Mentions, LinkageFixes &Result);

/// An `extern` global is shared only with -rdc. If a single unit binds it, each
/// unit can instead have its own copy, and all copies follow that binding. That
/// gives the same results with -rdc, and makes sharing work without it.
struct UnitCopies {
  bool AreUsed = false;
  bool DropsDefinition =
      false; ///< Its unit has a copy from the `extern` declaration already.
};

UnitCopies planUnitCopies(Sources &All, const Survey &Found, const Texture &Of,
                          ArrayRef<Place> Mentions);

} // namespace texmigrate

#endif
