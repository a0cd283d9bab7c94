// One signature uses one kind of handle. Where one texture needs the shim's
// type, those beside it take theirs too.

#ifndef TEXMIGRATE_PLAN_HANDLEKINDS_H
#define TEXMIGRATE_PLAN_HANDLEKINDS_H

#include "Plan/Forms.h"

namespace texmigrate {

struct MixedHandles {
  std::vector<unsigned> Clusters;  ///< Those of this run.
  std::set<std::string> Converted; ///< The names of those of earlier runs.
};

/// The textures whose plain handle stands beside a typed one, or beside another
/// of them.
MixedHandles findMixedHandles(const PlanInputs &Given, ArrayRef<Outcome> Forms);

} // namespace texmigrate

#endif
