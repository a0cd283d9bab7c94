// A Python file as tokens: enough to find its strings, imports and statements.

#ifndef TEXMIGRATE_SCAN_PYTHON_H
#define TEXMIGRATE_SCAN_PYTHON_H

#include "Support/LLVM.h"

namespace texmigrate {

inline bool isPython(StringRef Path) { return Path.ends_with(".py"); }

class PythonCode {
public:
  struct Token {
    enum Kind { None, Word, String, Punctuation } Is = None;
    StringRef Text; ///< A string's has its prefix and quotes.
    unsigned Offset = 0;
    bool StartsLine = false; ///< A logical one, which may span several.
    bool InBrackets = false;

    unsigned end() const { return Offset + Text.size(); }
  };

  explicit PythonCode(StringRef Source);

  StringRef Source;

  size_t size() const { return Tokens.size(); }
  /// Beyond either end there are empty tokens, each on a line of its own.
  const Token &operator[](size_t Index) const {
    return Index < size() ? Tokens[Index] : Nothing;
  }
  StringRef text(size_t Index) const { return (*this)[Index].Text; }

  /// The first token of the logical line after that of `Index`.
  size_t nextLine(size_t Index) const;
  bool isIndented(size_t Index) const;
  bool isDocstring(size_t Index) const;
  bool hasWord(StringRef Word) const;
  /// Whether an `import` statement that ends before `Limit` binds `Name`.
  bool imports(StringRef Name, size_t Limit = StringRef::npos) const;

  /// The text with blanks in place of comments and docstrings.
  std::string withoutProse() const;

private:
  std::vector<Token> Tokens;
  Token Nothing = {.StartsLine = true};
};

} // namespace texmigrate

#endif
