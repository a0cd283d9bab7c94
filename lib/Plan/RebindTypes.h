// What the declarations of its names say about an argument whose type Clang
// does not know, as in a template.

#ifndef TEXMIGRATE_PLAN_REBINDTYPES_H
#define TEXMIGRATE_PLAN_REBINDTYPES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// A type behind more aliases than these is taken to be unknown.
constexpr unsigned MostAliases = 8;

/// Whether the word is all or part of a type that the language, C's library or
/// CUDA defines, and that has no code of its own.
bool isBuiltinType(StringRef Word);

bool isKeyword(StringRef Word);

/// Whether `struct`, `class` or `union` stands before the name, perhaps with an
/// export macro between them.
bool followsClassKey(const Lexed &Code, TokenId Name);

/// What a typedef or `using` declares `Name` to be, if one does.
TokenRange typeAliasedAt(const Lexed &Code, TokenId Name);

/// Whether the function around the name has a variable of that name wherever it
/// compiles this use, so that no member, global or function can be meant.
bool isLocalVariable(const Sources &All, Place Use);

/// Whether the name is surely that of one of the project's classes, which has
/// no base and nothing virtual.
bool isPlainClass(const UnitView &Unit, Place Name);
/// The same for the type of the variable that `Name` declares.
bool hasPlainClass(const UnitView &Unit, Place Name);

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
