// What stops a group from being converted in any form.

#ifndef TEXMIGRATE_PLAN_REFUSALS_H
#define TEXMIGRATE_PLAN_REFUSALS_H

#include "Plan/Clusters.h"

namespace texmigrate {

struct GroupPlan {
  /// The group's sites, without those that turned out to be the project's own
  /// names.
  std::vector<unsigned> Sites;
};

/// For a site that may be the project's own.
bool isOwnCall(const PlanInputs &Given, Place At, Verdict &Result);

GroupPlan planGroup(const PlanInputs &Given, const Selection &Chosen,
                    const Group &Of, Verdict &Result);

} // namespace texmigrate

#endif
