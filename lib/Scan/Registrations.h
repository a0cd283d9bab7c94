// The macro that follows the declaration of a converted global.

#ifndef TEXMIGRATE_SCAN_REGISTRATIONS_H
#define TEXMIGRATE_SCAN_REGISTRATIONS_H

#include "Scan/Survey.h"

namespace texmigrate {

/// The name of the macro in `Macro(name, ...)` after the declaration, or 0.
TokenId registrationOf(const Sources &All, const Declaration &Declared,
                       StringRef Macro);

} // namespace texmigrate

#endif
