// What may be in the headers that no parse reads: the toolkit's, the system's,
// and those that were not found.

#ifndef TEXMIGRATE_PLAN_LIBRARIES_H
#define TEXMIGRATE_PLAN_LIBRARIES_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// Whether CUDA or the C and C++ libraries give device code this name.
bool isLibraryName(StringRef Name);

/// Not found, and not one of the toolkit's or the system's.
bool isMissing(const Include &Directive);

/// Whether a missing header may declare device functions, or take textures.
/// False for well-known libraries that have only host code.
bool mayHoldCudaCode(const Include &Missing);

/// False if the build makes the missing header from a template in the tree, as
/// config.h from config.h.in, which includes nothing and lacks the name.
bool mayBeGeneratedWith(const Sources &All, const Include &Missing,
                        StringRef Name);

/// Whether a missing header may name the project's textures. False for a
/// library's header, and for one that a unit without any texture includes too.
bool mayUseTextures(const Sources &All, const Include &Missing);

/// Whether a unit that has no texture uses the name. It is then no macro for a
/// fetch.
bool isUsedWithoutTextures(const Sources &All, StringRef Name);

} // namespace texmigrate

#endif
