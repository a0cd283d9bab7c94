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

/// As it would stand after #if.
std::string spellCondition(const Conjunction &Tests);

/// Calls `Visit` with each test on the way to a branch, and the result that it
/// must have.
void forEachTest(const Lexed &Code, unsigned Index,
                 function_ref<void(const Directive &, bool)> Visit);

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
