// Comments that silence findings, in any language's comment syntax:
// `texmigrate: ignore`, `ignore-next-line`, and `off` up to `on`.

#ifndef TEXMIGRATE_SCAN_SUPPRESSIONS_H
#define TEXMIGRATE_SCAN_SUPPRESSIONS_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// Drops the diagnostics that such a comment covers.
void applySuppressions(Sources &All, std::vector<Diagnostic> &Diagnostics);

} // namespace texmigrate

#endif
