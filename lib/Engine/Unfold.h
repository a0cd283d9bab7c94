// Converts textures whose declaration, name or functions a macro makes.
//
// Those macros are expanded in memory, the one pipeline converts that text, and
// its edits are folded back into the macros. A texture for which this gives no
// parameter is planned on the text as it stands.

#ifndef TEXMIGRATE_ENGINE_UNFOLD_H
#define TEXMIGRATE_ENGINE_UNFOLD_H

#include "Engine/Engine.h"

namespace texmigrate {

using Converter =
    function_ref<Expected<Conversion>(Workspace &, const ConvertOptions &)>;

bool mayBeHiddenByMacro(Why Is);

/// False if no plan could make it one.
bool mayBeParameter(Workspace &In, const Texture &Of,
                    const ConvertOptions &Options);

Expected<Conversion> convertUnfolded(Workspace &Work,
                                     const ConvertOptions &Options,
                                     Converter Convert);

} // namespace texmigrate

#endif
