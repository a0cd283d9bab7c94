// Breaks lists that have grown too long, the way that their file does.

#ifndef TEXMIGRATE_STYLE_WRAP_H
#define TEXMIGRATE_STYLE_WRAP_H

#include "Style/Draft.h"

namespace texmigrate {

struct Habits {
  unsigned Limit = 0; ///< 0 if lines may have any length.
  bool IsStrict =
      false; ///< The project has set the limit, and the file keeps to it.
  unsigned TabWidth = 4;
  bool Aligns = true; ///< A list goes on under its first item.
  std::string Step;   ///< Or else it is indented by this much.
};

/// What the text shows before its edits. Converting a texture does not change
/// the answer, so that a later step wraps as one run would.
Habits habitsOf(const Lexed &Code);

/// Whether nearly all lines of code are within `Limit`.
bool keepsTo(const Lexed &Code, unsigned Limit, unsigned TabWidth);

/// The line breaks for those `Lines`, which are sorted.
std::vector<Edit> wrapLines(const Draft &File, ArrayRef<unsigned> Lines,
                            const Habits &Way);

/// Keeps the backslashes that continue edited lines in their column, where
/// there is room.
std::vector<Edit> realignBackslashes(const Draft &File, unsigned TabWidth);

} // namespace texmigrate

#endif
