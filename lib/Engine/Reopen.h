// Plans converted textures again: those that later code uses without their
// handle, those for which another form is asked, and those whose handle has to
// become typed.
//
// They are turned back into references in memory, and the one pipeline converts
// that text. What differs from the files afterwards is the change. A texture
// for which this fails stays as it is.

#ifndef TEXMIGRATE_ENGINE_REOPEN_H
#define TEXMIGRATE_ENGINE_REOPEN_H

#include "Engine/Engine.h"

namespace texmigrate {

/// As Workspace::convertReferences, with those textures among the references.
Expected<Conversion> convertWithReopened(Workspace &Work,
                                         const ConvertOptions &Options);

} // namespace texmigrate

#endif
