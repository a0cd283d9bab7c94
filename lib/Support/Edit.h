// Changes to files, as plain values: what a conversion returns and the outputs
// take.

#ifndef TEXMIGRATE_SUPPORT_EDIT_H
#define TEXMIGRATE_SUPPORT_EDIT_H

#include "Support/LLVM.h"

namespace texmigrate {

struct Edit {
  unsigned Offset = 0, Length = 0;
  std::string Text;

  bool operator==(const Edit &) const = default;
};

struct FileChange {
  std::string Path;
  std::optional<std::string> Before; ///< Unset for a new file.
  std::vector<Edit> Edits;           ///< In order, and not touching each other.
  bool Removes = false; ///< The file is deleted; `Edits` erase all its text.

  std::string after() const;
};

/// Sorts edits, drops repeats and joins neighbours. Insertions at one place
/// keep their order. Edits that overlap are an error: none is ever dropped.
Expected<std::vector<Edit>> normalize(std::vector<Edit> Edits);

/// The line end that the line at `Offset` uses, or the nearest line that has
/// one.
StringRef lineEndAt(StringRef Text, size_t Offset);

/// The offset of the line that holds `Offset`, after any byte order mark.
size_t lineStart(StringRef Text, size_t Offset);

/// The offset after the line end that follows `Offset`.
size_t nextLineStart(StringRef Text, size_t Offset);

StringRef indentAt(StringRef Text, size_t Offset);

/// Finds the line of an offset.
class LineTable {
public:
  explicit LineTable(StringRef Text);
  unsigned lineOf(size_t Offset) const; ///< From 0.
  size_t startOf(unsigned Line) const; ///< The text's size, past the last line.

private:
  std::vector<unsigned> Starts;
  size_t Size;
};

} // namespace texmigrate

#endif
