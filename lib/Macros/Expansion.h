// Expands one use of a macro, and remembers where each token was written.
//
// Clang's preprocessor takes one configuration and every macro in it. This one
// enters only the definitions that it is given, and leaves other names alone.

#ifndef TEXMIGRATE_MACROS_EXPANSION_H
#define TEXMIGRATE_MACROS_EXPANSION_H

#include "Syntax/Sources.h"

namespace texmigrate {

struct Definition {
  FileId File = 0;
  const Lexed *Code = nullptr; ///< Null if there is none.
  TokenId Name = 0;

  explicit operator bool() const { return Code; }
  const Directive &macro() const { return Code->directiveOf(Name); }
  Place place() const { return {File, Name}; }
};

/// One entry into a macro. Frame 0 is the code around the use.
struct Frame {
  Definition Of;
  unsigned Caller = 0; ///< The frame in which its arguments are written.
  std::vector<std::string> Arguments = {};
};

/// The tokens of a frame that a piece comes from.
struct Origin {
  unsigned Frame;
  TokenRange Tokens;

  bool operator==(const Origin &Other) const {
    return Frame == Other.Frame && Tokens.First == Other.Tokens.First &&
           Tokens.Last == Other.Tokens.Last;
  }
};

/// A token of an expansion.
struct Piece {
  std::string Text;
  bool IsName = false, FollowsSpace = false;
  bool IsPasted = false, IsQuoted = false; ///< By `##` and by `#`.
  /// First where it is written, then each parameter and use that brought it.
  SmallVector<Origin, 4> Origins = {};
};

struct Expansion {
  TokenRange Use;
  std::vector<Piece> Pieces;
  std::vector<Frame> Frames;
  /// The names that were pasted where they could have been replaced before. The
  /// expansion is wrong if one of them is a macro.
  std::set<std::string> PassedOver;

  /// The ends of the piece's origins. `File` holds the use.
  SmallVector<Place> placesOf(const Piece &Of, FileId File) const;
};

/// Nothing for a name that is to stay.
using MacroLookup = function_ref<Definition(StringRef)>;

/// Expands the use that starts at `Name`. Nothing if it is malformed, too long,
/// or has a directive inside.
std::optional<Expansion> expand(const Lexed &Code, TokenId Name,
                                MacroLookup Find);

/// On one line. `Offsets`, if given, gains the start of each piece.
std::string spell(ArrayRef<Piece> Pieces,
                  std::vector<unsigned> *Offsets = nullptr);

} // namespace texmigrate

#endif
