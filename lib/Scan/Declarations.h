// Reads what a use of a texture type declares.

#ifndef TEXMIGRATE_SCAN_DECLARATIONS_H
#define TEXMIGRATE_SCAN_DECLARATIONS_H

#include "Scan/Survey.h"

namespace texmigrate {

/// Adds the variables, aliases and other names that `Found.Types[Type]`
/// declares.
void readDeclarators(const Sources &All, Survey &Found, unsigned Type);

/// Adds a TypeUse for each use of an alias, and reads what it declares, further
/// aliases included.
void followAliases(const Sources &All, Survey &Found);

/// Sorts the declarations, and fills `Found.Textures`.
void joinDeclarations(const Sources &All, Survey &Found);

} // namespace texmigrate

#endif
