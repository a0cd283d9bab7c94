// Writes to the sampler fields of a global.
//
// A reference's next launch saw them. A global's launches do not pass through
// the shim, so only a bind or `texshim::update` makes a write known. Each write
// that no bind is sure to follow therefore gets an update.

#ifndef TEXMIGRATE_PLAN_FIELDWRITES_H
#define TEXMIGRATE_PLAN_FIELDWRITES_H

#include "Plan/Updates.h"
#include "Plan/Verdict.h"

namespace texmigrate {

/// For the writes that name the texture, and for those through any pointer or
/// reference in `IndirectFiles`. Rejects a write that no update can follow.
std::set<Update> planUpdates(const PlanInputs &Given, const Texture &Of,
                             ArrayRef<Place> Mentions,
                             ArrayRef<FileId> IndirectFiles, Verdict &Result);

} // namespace texmigrate

#endif
