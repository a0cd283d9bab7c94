// What the declarations of its names say about an argument whose type Clang
// does not know, as in a template.

#ifndef TEXMIGRATE_PLAN_REBINDTYPES_H
#define TEXMIGRATE_PLAN_REBINDTYPES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// Whether the word is all or part of a type that the language, C's library or
/// CUDA defines, and that has no code of its own.
bool isBuiltinType(StringRef Word);

/// Whether `struct`, `class` or `union` stands before the name, perhaps with an
/// export macro between them.
bool followsClassKey(const Lexed &Code, TokenId Name);

/// False only for a variable or member that is declared everywhere as a
/// pointer, or with a type that none of the project's conversion operators
/// applies to, and for built-in arithmetic on numbers and pointers. Those may
/// come from calls without arguments.
bool mayHaveConversionOperator(const UnitView &Unit, FileId File,
                               TokenRange Argument);

/// Whether the function takes nothing, and only returns a number or a pointer
/// that a variable holds.
bool isPlainGetter(const UnitView &Unit, Place Name, const Scope &Body);

} // namespace texmigrate

#endif
