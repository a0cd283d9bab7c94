// What the declarations of its names say about an argument whose type Clang
// does not know, as in a template.

#ifndef TEXMIGRATE_PLAN_REBINDTYPES_H
#define TEXMIGRATE_PLAN_REBINDTYPES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// False only for a number, or a variable or member that is declared everywhere
/// as a pointer, or with a type that none of the project's conversion operators
/// applies to.
bool mayHaveConversionOperator(const UnitView &Unit, FileId File,
                               TokenRange Argument);

} // namespace texmigrate

#endif
