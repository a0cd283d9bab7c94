// One way for the textures of a file, in output without the shim.

#ifndef TEXMIGRATE_PLAN_PLAINNEIGHBOURS_H
#define TEXMIGRATE_PLAN_PLAINNEIGHBOURS_H

#include "Plan/Forms.h"

namespace texmigrate {

/// Turns local objects into the helper's where the file needs the helper
/// anyway, or where their creation would repeat too often.
void preferHelperAmongNeighbours(const PlanInputs &Given,
                                 ArrayRef<Cluster> Clusters,
                                 llvm::MutableArrayRef<Outcome> Forms);

} // namespace texmigrate

#endif
