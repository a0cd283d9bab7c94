// Which parts of a launch have the same value before and after its arguments
// are evaluated. Only forms that are fully recognised count: any other costs no
// more than a variable.

#ifndef TEXMIGRATE_PLAN_STEADYVALUES_H
#define TEXMIGRATE_PLAN_STEADYVALUES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// Whether the name is a macro for literals and operators in every
/// configuration.
bool isConstantMacro(const UnitView &Unit, StringRef Name);

/// For a `Value` in `Launch` that calls nothing. True for arithmetic on
/// constants, and on local numbers and pointers that nothing else can reach.
bool isSteady(const UnitView &Unit, FileId File, const CallSyntax &Launch,
              TokenRange Value);

} // namespace texmigrate

#endif
