// Converts what lib/Strings finds together with the files, in one plan.
//
// The planner is shown a project in which each kernel string is a file, each
// PTX name is an operand already, and each PyCUDA script imports the shim. Its
// edits are then moved back to the real files, and what was only pretended is
// written for those textures that it did convert.

#ifndef TEXMIGRATE_ENGINE_STRINGS_H
#define TEXMIGRATE_ENGINE_STRINGS_H

#include "Engine/Engine.h"

namespace texmigrate {

Expected<Conversion> convertWithStrings(Workspace &Work,
                                        const ConvertOptions &Options);

} // namespace texmigrate

#endif
