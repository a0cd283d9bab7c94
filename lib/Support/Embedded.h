// Files of this repository that are compiled into the program.

#ifndef TEXMIGRATE_SUPPORT_EMBEDDED_H
#define TEXMIGRATE_SUPPORT_EMBEDDED_H

#include "Support/LLVM.h"

namespace texmigrate {

struct EmbeddedFile {
  llvm::StringLiteral Path; ///< From the repository's root.
  llvm::StringLiteral Text;
};

ArrayRef<EmbeddedFile> embeddedFiles();

/// Empty if there is no such file.
inline StringRef embeddedText(StringRef Path) {
  for (const EmbeddedFile &File : embeddedFiles())
    if (File.Path == Path)
      return File.Text;
  return {};
}

} // namespace texmigrate

#endif
