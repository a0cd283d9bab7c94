// Statements of a build file that a test of the toolkit's version keeps from
// CUDA 13. They break no build, and serve older toolkits.

#ifndef TEXMIGRATE_FIXUPS_BUILDGUARDS_H
#define TEXMIGRATE_FIXUPS_BUILDGUARDS_H

#include "Fixups/BuildFile.h"

namespace texmigrate {

/// CMake's tests are evaluated. Those of other languages take too many forms,
/// so there a file that tests for version 13 is trusted as a whole.
void markOldCudaOnly(BuildKind Kind, std::vector<Statement> &Statements);

} // namespace texmigrate

#endif
