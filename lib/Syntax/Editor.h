// Collects edits by token, and keeps the layout of the text around them.

#ifndef TEXMIGRATE_SYNTAX_EDITOR_H
#define TEXMIGRATE_SYNTAX_EDITOR_H

#include "Syntax/Sources.h"

namespace texmigrate {

class Editor {
public:
  explicit Editor(const Sources &All) : All(All) {}

  const Sources &All;

  void replace(FileId File, unsigned Offset, unsigned End, const Twine &Text);
  void replace(FileId File, TokenRange Tokens, const Twine &Text);
  void replace(Place At, const Twine &Text) {
    replace(At.File, {At.Token, At.Token}, Text);
  }
  void insertBefore(Place At, const Twine &Text);
  void insertAfter(Place At, const Twine &Text);

  /// Removes a word with the blanks after it.
  void removeWord(Place At);
  /// Removes tokens, and their lines if nothing else is on them. Comments among
  /// them stay.
  void remove(FileId File, TokenRange Tokens);
  /// For an insertion that must precede all others at its place.
  void insertFirst(FileId File, unsigned Offset, const Twine &Text);

  void markGone(Place At) { Gone.insert(At); }
  /// Whether a replacement or removal has taken the token, so that it needs no
  /// edit of its own.
  bool isGone(Place At) const;

  /// Adds a statement on a line of its own, or on the same line where the code
  /// is written so.
  void addStatementBefore(Place First, const Twine &Statement);
  void addStatementAfter(Place First, TokenId Semicolon,
                         const Twine &Statement);

  bool startsLine(Place At) const;
  /// Where the line ends, if only comments follow `At` on it.
  std::optional<unsigned> endOfLineAfter(Place At) const;
  /// A line end and the indentation of `At`'s line.
  std::string newLineLike(Place At) const;

  /// Takes back all edits.
  void clear() {
    Edits.clear();
    Gone.clear();
  }

  std::vector<FileId> files() const;
  /// In the order in which they were made.
  ArrayRef<Edit> of(FileId File) const { return Edits.at(File); }

  Expected<std::vector<FileChange>> finish();

private:
  std::map<FileId, std::vector<Edit>> Edits;
  std::set<Place> Gone;
};

} // namespace texmigrate

#endif
