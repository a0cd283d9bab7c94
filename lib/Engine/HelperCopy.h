// The copies of the helper in a user's tree.
//
// They are the project's own files. One that still has the words that it was
// written with can be written anew with more parts.

#ifndef TEXMIGRATE_ENGINE_HELPERCOPY_H
#define TEXMIGRATE_ENGINE_HELPERCOPY_H

#include "Plan/HelperText.h"
#include "Project/Project.h"
#include "Support/Edit.h"

namespace texmigrate {

/// Gives all of `Paths` the same contents, since one unit may include several.
/// Fails if a copy that its owners have changed lacks a part.
Expected<std::vector<FileChange>> installHelper(const Project &Input,
                                                ArrayRef<std::string> Paths,
                                                HelperContents Wanted);

} // namespace texmigrate

#endif
