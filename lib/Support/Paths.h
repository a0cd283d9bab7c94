// Paths. Inside the tool they are absolute, with symlinks resolved.

#ifndef TEXMIGRATE_SUPPORT_PATHS_H
#define TEXMIGRATE_SUPPORT_PATHS_H

#include "Support/LLVM.h"

namespace texmigrate {

/// `Path` taken from `Directory`, without `.` and `..`.
std::string joinPath(StringRef Directory, StringRef Path);

/// Also works for a file that does not exist yet.
std::string realPath(StringRef Path);

/// True for `Directory` itself.
bool isWithin(StringRef Path, StringRef Directory);

StringRef commonDirectory(StringRef A, StringRef B);

std::string relativePath(StringRef Path, StringRef Directory);

/// Reads a regular file of at most `MaxBytes`; errors name the file.
Expected<std::string> readFile(StringRef Path, size_t MaxBytes);

} // namespace texmigrate

#endif
