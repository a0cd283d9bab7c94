// Which files a survey reads: the selected ones, and those that have to be
// converted together with them.

#ifndef TEXMIGRATE_SCAN_CONTEXT_H
#define TEXMIGRATE_SCAN_CONTEXT_H

#include "Scan/Survey.h"

namespace texmigrate {

/// Whether the file is searched as plain text, and not as C++.
bool isForeignText(const Sources &All, FileId File);

/// The selected source files that name the API, and others that do and share a
/// unit with selected code. Sorted.
std::vector<FileId> relevantFiles(const Sources &All);

/// The files beyond `Surveyed` that may hold the other half of an `extern`
/// texture. They need not share a header with it.
std::vector<FileId> filesWithOtherHalves(const Sources &All,
                                         const Survey &Found,
                                         ArrayRef<FileId> Surveyed);

} // namespace texmigrate

#endif
