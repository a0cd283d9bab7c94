// Whether an expression may make an object that has a destructor. Such a
// temporary lives until the launch is queued, and no longer would if the
// expression became a statement of its own.

#ifndef TEXMIGRATE_PLAN_TEMPORARIES_H
#define TEXMIGRATE_PLAN_TEMPORARIES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// A parameter without its name and its default value.
TokenRange typeOfParameter(const Lexed &Code, TokenRange Parameter);

/// True where the declarations do not tell. With `IsCopied` the value goes to
/// an `auto` variable, so it has to be harmless too if it is a reference.
bool mayMakeTemporary(const UnitView &Unit, FileId File, TokenRange Value,
                      bool IsCopied);

} // namespace texmigrate

#endif
