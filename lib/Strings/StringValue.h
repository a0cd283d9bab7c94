// The value of adjacent string literals, in C++ or Python, and the way back
// from edits of that value to edits of the file.

#ifndef TEXMIGRATE_STRINGS_STRINGVALUE_H
#define TEXMIGRATE_STRINGS_STRINGVALUE_H

#include "Support/Edit.h"

namespace texmigrate {

/// One of the adjacent literals.
struct Piece {
  StringRef Spelling; ///< In the file's text, with its prefix and quotes.
  bool IsPython = false;
  /// Whether it may be cut in two by a plain line break between the halves.
  bool MaySplit = false;
};

/// How a program fills the string's holes in. `$name` always counts as one.
struct Formatting {
  bool Percent = false, Braces = false;
  bool Jinja = false; ///< Its holes are in double braces.
};

class StringValue {
public:
  /// Fails for an escape or a hole that is not understood.
  static Expected<StringValue> read(StringRef Source, std::vector<Piece> Pieces,
                                    Formatting Style);

  /// The value, with a made-up name for each hole. One that has a line to
  /// itself is left out. A condition or loop of Jinja or Mako that has a line
  /// to itself becomes an #if, since its lines may or may not be compiled.
  const std::string &text() const { return Text; }

  unsigned offsetInFile(unsigned Offset) const;

  /// Fails, with words for a user, if an edit is not sure to mean the same.
  Expected<std::vector<Edit>> editsInFile(ArrayRef<Edit> Edits) const;

  /// `Message` with the holes as the file spells them.
  std::string withHoles(StringRef Message) const;

  static bool hasHole(StringRef Text);

private:
  struct Origin {
    unsigned Begin, End, Piece;
    bool IsHole = false;
  };
  struct Hole {
    std::string Spelling;
    bool MayRepeat; ///< It is filled by its name, and not by its position.
  };

  Error decode(unsigned Index);
  Error markHoles(Formatting Style);
  std::string nameFor(Hole Found);
  Expected<std::string> encode(StringRef Added, const Piece &In) const;

  StringRef Source;
  std::vector<Piece> Pieces;
  std::string Text;
  std::vector<Origin> Origins; ///< For each byte of `Text`.
  std::vector<Hole> Holes;
};

} // namespace texmigrate

#endif
