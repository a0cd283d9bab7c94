// A file with its edits made, before their layout.

#ifndef TEXMIGRATE_STYLE_DRAFT_H
#define TEXMIGRATE_STYLE_DRAFT_H

#include "Support/OffsetMap.h"
#include "Syntax/Lexed.h"
#include "llvm/ADT/BitVector.h"

namespace texmigrate {

class Draft {
public:
  explicit Draft(const FileChange &Change);
  Draft(const Draft &) = delete;

  const StringRef Before;
  const std::string Text;
  const Lexed Code;
  const LineTable Lines;
  const OffsetMap Moves;

  /// False for a line that the file had before, so also for a copy of one.
  bool isEdited(unsigned Line) const { return Edited[Line]; }
  auto editedLines() const { return Edited.set_bits(); }
  /// Whether an edit wrote this byte.
  bool isNew(unsigned Offset) const { return !Moves.back(Offset).IsKept; }

  unsigned lineOf(TokenId T) const { return Lines.lineOf(Code[T].Offset); }
  /// Without its end.
  StringRef line(unsigned Line) const;
  /// What the line was before the edits.
  StringRef oldLine(unsigned Line) const;
  /// The blanks and comments between a token and the one before it.
  StringRef gapBefore(TokenId T) const {
    return Code.Source.slice(Code.end(T - 1), Code[T].Offset);
  }
  bool startsLine(TokenId T) const { return lineOf(T - 1) != lineOf(T); }

  /// Whether the text has the same tokens, comments and directives after
  /// `Layout`.
  bool keepsMeaning(ArrayRef<Edit> Layout) const;

private:
  llvm::BitVector Edited;
};

/// Adds edits of the text that `Change` gives.
void addLayout(FileChange &Change, ArrayRef<Edit> Layout);

/// The columns that `Text` takes at the start of a line.
unsigned widthOf(StringRef Text, unsigned TabWidth);

} // namespace texmigrate

#endif
