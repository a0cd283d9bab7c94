// References in text that is not C++: scripts, templates, strings and inline
// PTX. lib/Strings converts some of what is found here.

#ifndef TEXMIGRATE_SCAN_FOREIGN_H
#define TEXMIGRATE_SCAN_FOREIGN_H

#include "Scan/Survey.h"

namespace texmigrate {

inline bool isUtf16(StringRef Text) {
  return Text.take_front(4).contains('\0');
}

/// A kernel in a string is planned as a file in memory, whose path is its
/// host's followed by this mark.
constexpr llvm::StringLiteral StringMark = "#string";

/// For a script, a template, or a source file in UTF-16.
void surveyForeignFile(const Sources &All, FileId File, Survey &Found);

/// For the string literals of source files. Needs the sites and textures.
void surveyStrings(const Sources &All, ArrayRef<FileId> Files, Survey &Found);

/// A script's call of get_texref or cuModuleGetTexRef, or that for a surface.
struct ScriptLookup {
  unsigned Offset, Length;
  std::string Name; ///< Empty if it is computed.
};

/// Without the names that PTX in the same file declares.
std::vector<ScriptLookup> findLookups(const Sources &All, FileId File);

} // namespace texmigrate

#endif
