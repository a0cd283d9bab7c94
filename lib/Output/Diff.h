// Changes as text that other tools apply.

#ifndef TEXMIGRATE_OUTPUT_DIFF_H
#define TEXMIGRATE_OUTPUT_DIFF_H

#include "Support/Edit.h"

namespace texmigrate {

/// A unified diff that `git apply` and `patch -p1` take in `Directory`. Neither
/// takes a path with `..`, so a diff that reaches out of the working folder is
/// for the top of its repository. A first line then says so.
void printDiff(raw_ostream &OS, ArrayRef<FileChange> Changes,
               StringRef Directory);

/// YAML for clang-apply-replacements, which cannot create or remove files.
/// A file that is to go is left as it is.
std::string exportFixes(ArrayRef<FileChange> Changes);

} // namespace texmigrate

#endif
