// Points converted code at the shim's new place, when the settings name one.

#ifndef TEXMIGRATE_ENGINE_SHIMMOVE_H
#define TEXMIGRATE_ENGINE_SHIMMOVE_H

#include "Engine/Engine.h"

namespace texmigrate {

/// Respells the includes of copies elsewhere, and adds to `Result` the removal
/// of each copy that nothing needs any more.
Error moveShim(Editor &Edits, const Config &Settings, ShimPlaces &Shim,
               Conversion &Result);

} // namespace texmigrate

#endif
