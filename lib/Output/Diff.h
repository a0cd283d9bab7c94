// Changes as text that other tools apply.

#ifndef TEXMIGRATE_OUTPUT_DIFF_H
#define TEXMIGRATE_OUTPUT_DIFF_H

#include "Support/Edit.h"

namespace texmigrate {

/// A unified diff that `git apply` and `patch -p1` take in `Directory`.
void printDiff(raw_ostream &OS, ArrayRef<FileChange> Changes,
               StringRef Directory);

/// YAML for clang-apply-replacements, which cannot create files.
std::string exportFixes(ArrayRef<FileChange> Changes);

} // namespace texmigrate

#endif
