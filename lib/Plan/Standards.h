// Which C++ standard a unit is built with, since the shim needs C++11.

#ifndef TEXMIGRATE_PLAN_STANDARDS_H
#define TEXMIGRATE_PLAN_STANDARDS_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// The file that has nvcc build `File` with a standard older than that of
/// `Year`, if any does. A unit's flags count, or else the nearest build file
/// that states one.
std::optional<std::string> whereOlderThan(const Sources &All, FileId File,
                                          unsigned Year);

} // namespace texmigrate

#endif
