// The shim as a subpackage, which setuptools installs only if it is listed, and
// whose C++ files it installs only as package data.

#ifndef TEXMIGRATE_FIXUPS_PYTHONPACKAGES_H
#define TEXMIGRATE_FIXUPS_PYTHONPACKAGES_H

#include "Fixups/Blockers.h"

namespace texmigrate {

constexpr llvm::StringLiteral MissingShimTopic =
    "list of files without the shim";

/// `Settings` is a setup.py, setup.cfg or pyproject.toml, and `Package` the
/// name of the package that holds the shim.
std::optional<Blocker> findMissingPackage(Tree &Files, FileId Settings,
                                          StringRef Package);

} // namespace texmigrate

#endif
