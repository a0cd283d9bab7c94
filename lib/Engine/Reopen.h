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
/// `Rejoined` names more of them, whose fetches were written for other
/// declarations.
Expected<Conversion> convertWithReopened(Workspace &Work,
                                         const ConvertOptions &Options,
                                         const std::set<std::string> &Rejoined);

/// Makes a conversion of the text that `Undone` gives one of the text before
/// it, except for its diagnostics. `Names` are as for netChange.
Error moveChangesBack(Conversion &Done, const std::vector<FileChange> &Undone,
                      ArrayRef<FileChange> Names = {});

} // namespace texmigrate

#endif
