// The reasons of Reasons.def as a type. Any stage may name one; the planner
// adds the place, and the engine puts it into words.

#ifndef TEXMIGRATE_SUPPORT_WHY_H
#define TEXMIGRATE_SUPPORT_WHY_H

#include "Support/LLVM.h"

namespace texmigrate {

enum class Why {
#define NOT_PARAMETER(Name, ...) Name,
#define NOT_PLAIN(Name, ...) Name,
#define LEFT(Name, ...) Name,
#include "Support/Reasons.def"
};

struct WhyText {
  StringRef Name, Text;
  StringRef Code, Fix; ///< Only for a reason against every form.
};

/// In the order of the enumerators.
ArrayRef<WhyText> allReasons();

inline const WhyText &textOf(Why Is) { return allReasons()[size_t(Is)]; }

} // namespace texmigrate

#endif
