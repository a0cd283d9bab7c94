// A tree's text with some uses of macros expanded, and the way back from edits
// of that text to edits of the macros.
//
// The way back is a guess, and is checked: each use is expanded again from the
// edited macros, and has to give the tokens that the edited text has.

#ifndef TEXMIGRATE_MACROS_UNFOLDED_H
#define TEXMIGRATE_MACROS_UNFOLDED_H

#include "Macros/ExpandedUses.h"
#include "Support/OffsetMap.h"

namespace texmigrate {

/// One arm of a use, as it stands in the unfolded text.
struct ShownArm {
  Place Use;
  const Expansion *Of;
  bool IsAlone;
  unsigned Start, End;
  std::vector<unsigned> Offsets; ///< Of its pieces.
};

class Unfolded {
public:
  Unfolded(const Sources &All, ExpandedUses &Expander,
           const std::set<Place> &Uses);

  const Sources &All;
  /// From the real text to the unfolded one.
  std::map<FileId, FileChange> Changes;
  std::map<FileId, std::vector<ShownArm>> Arms; ///< In order.
  /// The definitions that nothing uses any more. They are left empty, and only
  /// they can take the edits of an expansion.
  std::set<Place> Opened;

  /// From an offset of the unfolded text to the real one.
  OffsetMap::Moved back(FileId File, unsigned Offset) const;

  /// The arm and piece at an offset of the unfolded text, or nulls.
  std::pair<const ShownArm *, const Piece *> pieceAt(FileId File,
                                                     unsigned Offset) const;

  /// Turns the edits of the unfolded text into those of the real one. Returns
  /// the uses for which that fails; `Planned` is then meaningless.
  std::set<Place> fold(std::vector<FileChange> &Planned,
                       const std::set<std::string> &Textures) const;

private:
  void openDefinitions(ArrayRef<const ExpandedUse *> Uses);

  std::map<FileId, OffsetMap> Moves;
};

} // namespace texmigrate

#endif
