// The only code that changes a user's files.

#ifndef TEXMIGRATE_OUTPUT_WRITE_H
#define TEXMIGRATE_OUTPUT_WRITE_H

#include "Project/Project.h"
#include "Support/Edit.h"

namespace texmigrate {

/// Changes all files or none. Every file is written beside its place before the
/// first is renamed, so even a process that is killed leaves none half written.
Error writeChanges(ArrayRef<FileChange> Changes);

/// A change that gives `Path` this text, which is a baseline or exported fixes.
/// It only replaces a file of the same format, so that a forgotten operand, as
/// in
/// `--write-baseline *.cu`, costs no source file.
Expected<FileChange> replaceFile(StringRef Path, std::string Text);

/// Copies the project's paths to `Directory`, which must be new or empty, with
/// `Changes` applied.
Error writeCopy(const Project &Input, std::vector<FileChange> Changes,
                StringRef Directory);

} // namespace texmigrate

#endif
