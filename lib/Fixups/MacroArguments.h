// What the project's macros do with an argument.

#ifndef TEXMIGRATE_FIXUPS_MACROARGUMENTS_H
#define TEXMIGRATE_FIXUPS_MACROARGUMENTS_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// The parameters in macro bodies that stand for exactly the token `Argument`,
/// also through further macros.
std::vector<Place> substitutionsOf(const Sources &All, Place Argument);

/// Whether a macro makes a string of an argument that holds `Part`. A macro
/// that tests something does not count: its string only describes a failure.
bool becomesLabel(const Sources &All, Place Part);

} // namespace texmigrate

#endif
