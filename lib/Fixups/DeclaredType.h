// The type of a variable, as far as the tokens of its declaration tell.

#ifndef TEXMIGRATE_FIXUPS_DECLAREDTYPE_H
#define TEXMIGRATE_FIXUPS_DECLAREDTYPE_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// The names in a type, template arguments included, without qualifiers such as
/// `const`. A typedef of the project is replaced by what it stands for.
using TypeWords = SmallVector<StringRef, 3>;

/// Of the variable, field or function that `Name` refers to. Empty if no
/// declaration is found, if those found differ, or if it is deduced from more
/// than another variable.
TypeWords declaredType(const Sources &All, Place Name);

/// The name that gives an expression such as `a.b[i]` or `f(x)` its type, from
/// the expression's last token; 0 if it has another shape.
TokenId lastNameOf(const Lexed &Code, TokenId Last);

} // namespace texmigrate

#endif
