// The files that a texture's handle can pass through, as far as names show.

#ifndef TEXMIGRATE_MACROS_REACH_H
#define TEXMIGRATE_MACROS_REACH_H

#include "Scan/Survey.h"

namespace texmigrate {

/// Follows the texture's name up through macros, device functions and classes.
/// True if that leads to a file for which `Test` holds, or gets out of sight.
bool mayReachFile(const Sources &All, const Survey &Found, const Texture &Of,
                  function_ref<bool(FileId)> Test);

} // namespace texmigrate

#endif
