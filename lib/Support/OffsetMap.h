// Where a byte of a file ends up after its edits, and where it came from.

#ifndef TEXMIGRATE_SUPPORT_OFFSETMAP_H
#define TEXMIGRATE_SUPPORT_OFFSETMAP_H

#include "Support/Edit.h"

namespace texmigrate {

class OffsetMap {
public:
  /// `Edits` as in a FileChange.
  explicit OffsetMap(ArrayRef<Edit> Edits);

  struct Moved {
    unsigned Offset;
    /// False for a byte that an edit removed or added. The offset is then the
    /// edit's own.
    bool IsKept;
  };
  Moved forward(unsigned Offset) const { return move(Offset, Before, After); }
  Moved back(unsigned Offset) const { return move(Offset, After, Before); }

private:
  struct Stretch {
    unsigned Start, End;
  };
  static Moved move(unsigned Offset, ArrayRef<Stretch> From,
                    ArrayRef<Stretch> To);

  std::vector<Stretch> Before, After; ///< Of each edit.
};

} // namespace texmigrate

#endif
