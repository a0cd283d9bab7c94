// Which types code must have objects of, for it to run an overloaded operator.

#ifndef TEXMIGRATE_PLAN_OPERANDS_H
#define TEXMIGRATE_PLAN_OPERANDS_H

#include "Syntax/Sources.h"
#include <set>

namespace texmigrate {

struct Operands {
  std::vector<std::string> All;
  std::set<std::string> OneOf;
  bool MayBeAny = false; ///< Then `OneOf` does not count.
};

/// `Keyword` is the word `operator` in a declaration of the unit `Main`.
Operands operandsOf(const Sources &All, FileId Main, Place Keyword);

} // namespace texmigrate

#endif
