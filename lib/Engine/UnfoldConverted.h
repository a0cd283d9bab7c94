// Later runs on textures that were converted inside macros.
//
// Tokens cannot follow a handle through a pasted name or a function that a
// macro makes. So those macros are expanded first, as for the conversion.

#ifndef TEXMIGRATE_ENGINE_UNFOLDCONVERTED_H
#define TEXMIGRATE_ENGINE_UNFOLDCONVERTED_H

#include "Engine/Engine.h"

namespace texmigrate {

/// Replaces the findings about missing handles with those of the expanded text.
Error findHandlesMissingInMacros(Workspace &Work,
                                 std::vector<Diagnostic> &Findings);

/// As convertWithReopened, on the expanded text if work is due there.
Expected<Conversion> convertWithReopenedMacros(Workspace &Work,
                                               const ConvertOptions &Options);

} // namespace texmigrate

#endif
