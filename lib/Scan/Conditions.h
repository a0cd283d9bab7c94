// What can be known about #if conditions without knowing a build's macros.

#ifndef TEXMIGRATE_SCAN_CONDITIONS_H
#define TEXMIGRATE_SCAN_CONDITIONS_H

#include "Scan/Lexed.h"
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

/// Under `#if 0`.
bool isDead(const Lexed &Code, unsigned Branch);

/// Kept from CUDA 12 and later by a test of the version.
bool isOnlyForOldCuda(const Lexed &Code, unsigned Branch);

} // namespace texmigrate

#endif
