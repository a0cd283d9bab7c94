// A build that tests for the old architecture, as with `ifeq ($(ARCH),35)`,
// takes another branch once that is raised.

#ifndef TEXMIGRATE_FIXUPS_ARCHITECTURETESTS_H
#define TEXMIGRATE_FIXUPS_ARCHITECTURETESTS_H

#include "Fixups/BuildSearch.h"

namespace texmigrate {

/// Reports a blocker without a fix, and returns true, if `In` gives a variable
/// one of the `Old` values and the build compares the two.
bool reportTestedValue(BuildSearch &Search, const BuildFile &File,
                       const Statement &In, ArrayRef<StringRef> Old);

} // namespace texmigrate

#endif
