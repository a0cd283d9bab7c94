// Functions that make an object which holds a handle, and return it.
//
// The object leaves its block that way, so each call has to be in sight, and
// counts as a place where an object is made.

#ifndef TEXMIGRATE_SCAN_OBJECTFACTORIES_H
#define TEXMIGRATE_SCAN_OBJECTFACTORIES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// Whether all functions of the name return `Class` by value, and one of them
/// has its body in the unit.
bool isFactory(const UnitView &Unit, StringRef Name, StringRef Class);

/// A `return` in the function whose value may be no object of `Class` yet, and
/// so would run a constructor that nothing names.
Place findConvertingReturn(const UnitView &Unit, FileId File,
                           const Scope &Function, StringRef Class);

/// The name in each call of the function that is defined at `Name`. Nothing if
/// it may be called in another way, or from another unit.
std::optional<std::vector<Place>> callsOfFactory(const UnitView &Unit,
                                                 Place Name);

/// With its qualifiers and arguments.
TokenRange wholeCall(const Lexed &Code, TokenId Callee);

} // namespace texmigrate

#endif
