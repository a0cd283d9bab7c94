// What the linker does to a texture that a header gives to several units.
//
// Each unit has its own texture, but the linker keeps a single copy of an
// inline function or template that uses it. One unit's texture is then bound,
// and another's is read. Where every unit both binds and reads, making such
// functions static gives each unit what it meant.

#ifndef TEXMIGRATE_SCAN_MERGEDFUNCTIONS_H
#define TEXMIGRATE_SCAN_MERGEDFUNCTIONS_H

#include "Scan/Uses.h"

namespace texmigrate {

struct MergedFunction {
  Place Name;
  TokenId StaticBefore; ///< 0 if `static` is no remedy.
};

/// The functions whose merging can separate a bind from its reads.
std::vector<MergedFunction>
findMergedFunctions(const Sources &All, const Survey &Found, const Texture &Of);

} // namespace texmigrate

#endif
