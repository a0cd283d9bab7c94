// Mends the layout that an edit disturbs beside itself, whatever the style.

#ifndef TEXMIGRATE_STYLE_TIDY_H
#define TEXMIGRATE_STYLE_TIDY_H

#include "Style/Wrap.h"

namespace texmigrate {

/// Moves the lines that stood under a list's first item along with it, unless
/// one would pass the limit.
std::vector<Edit> realignLists(const Draft &File, const Habits &Way);

/// Removes one of two blank lines that only a removal has brought together.
std::vector<Edit> closeGaps(const Draft &File);

} // namespace texmigrate

#endif
