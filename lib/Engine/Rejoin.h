// References that stand in converted code: a merge has brought the old
// declaration back, or gives a new texture to a converted header.
//
// Their lists and fetches have handles already. So the declaration gets its
// converted type in memory, and the texture is planned again like any other.

#ifndef TEXMIGRATE_ENGINE_REJOIN_H
#define TEXMIGRATE_ENGINE_REJOIN_H

#include "Engine/Engine.h"

namespace texmigrate {

/// As Workspace::convert, without layout.
Expected<Conversion> convertWithRejoined(Workspace &Work,
                                         const ConvertOptions &Options);

} // namespace texmigrate

#endif
