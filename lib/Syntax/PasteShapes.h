// A quick guess at whether token pasting can make a name, from the words beside
// each `##`: `name##_re` cannot make `image`. Pastes has to lex every file that
// uses such a macro, which can take most of the time of `check`.
//
// The guess takes a pasted argument to be one token. That is good enough for
// advice, but no conversion may rest on it.

#ifndef TEXMIGRATE_SYNTAX_PASTESHAPES_H
#define TEXMIGRATE_SYNTAX_PASTESHAPES_H

#include "Syntax/Sources.h"

namespace texmigrate {

class PasteShapes {
public:
  explicit PasteShapes(const Sources &All) : All(All) {}

  bool mayMake(StringRef Name, ArrayRef<FileId> Within);

private:
  const std::vector<std::string> &shapesIn(FileId File);

  const Sources &All;
  /// Such as "*_re", with a star for each of the macro's parameters.
  std::map<FileId, std::vector<std::string>> ByFile;
};

} // namespace texmigrate

#endif
