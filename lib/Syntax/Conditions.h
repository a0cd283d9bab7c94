// What can be known about #if conditions without knowing a build's macros.

#ifndef TEXMIGRATE_SYNTAX_CONDITIONS_H
#define TEXMIGRATE_SYNTAX_CONDITIONS_H

#include "Syntax/Lexed.h"
#include <set>

namespace texmigrate {

/// A condition in a normal spelling, such as "defined(X)", and whether it
/// holds.
using Literal = std::pair<std::string, bool>;

/// All of its literals hold. Conditions are compared by their text only.
using Conjunction = std::set<Literal>;

/// What holds wherever `Branch` is compiled. Include guards are left out.
Conjunction conditionsOf(const Lexed &Code, unsigned Branch);

/// Whether one of `Alternatives` must hold, given `Known`.
bool implies(const Conjunction &Known, ArrayRef<Conjunction> Alternatives);

/// The value of a macro that is certainly defined; nothing for any other.
using KnownMacros = function_ref<std::optional<int64_t>(StringRef Name)>;

/// Whether the known macros alone keep `Branch` from being compiled.
bool isSkipped(const Lexed &Code, unsigned Branch, KnownMacros Known);

/// Under `#if 0`.
bool isDead(const Lexed &Code, unsigned Branch);

} // namespace texmigrate

#endif
