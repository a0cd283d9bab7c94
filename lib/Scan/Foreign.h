// References in text that `rewrite` cannot convert: scripts, strings and inline
// PTX.

#ifndef TEXMIGRATE_SCAN_FOREIGN_H
#define TEXMIGRATE_SCAN_FOREIGN_H

#include "Scan/Survey.h"

namespace texmigrate {

inline bool isUtf16(StringRef Text) {
  return Text.take_front(4).contains('\0');
}

/// For a script, or a source file in UTF-16.
void surveyForeignFile(const Sources &All, FileId File, Survey &Found);

/// For the string literals of a source file. Needs `Found.Textures`.
void surveyStrings(const Sources &All, FileId File, Survey &Found);

} // namespace texmigrate

#endif
