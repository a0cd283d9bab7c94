// The decisions of a conversion, put together for the whole program: an outcome
// for each cluster, and the sites that are converted.

#ifndef TEXMIGRATE_PLAN_PLAN_H
#define TEXMIGRATE_PLAN_PLAN_H

#include "Plan/Forms.h"
#include "Plan/Refusals.h"

namespace texmigrate {

/// A group's own verdict, apart from the forms of its textures.
using GroupOutcome = std::variant<GroupPlan, Reason>;

struct Plan {
  /// For each cluster of the selection. One is left with any group that it has
  /// a texture in.
  std::vector<Outcome> Forms;
  std::vector<unsigned> Sites; ///< Those to convert, sorted.
  std::set<Place> MakeStatic;  ///< The tokens before which `static` goes.
  std::set<Update> Updates;    ///< For globals of this run and of earlier ones.

  /// Why groups are left; each at least once.
  struct Refusal {
    Left Cause;
    std::string Texture; ///< Empty if the group has none.
    Place Declared;
  };
  std::vector<Refusal> Refusals;
};

/// `Groups` has an entry for each wanted group, and `Forms` for each cluster.
Plan assemblePlan(const PlanInputs &Given, const Selection &Chosen,
                  const std::map<unsigned, GroupOutcome> &Groups,
                  std::vector<Outcome> Forms);

/// Every decision as text, for `rewrite --dump-plan`.
std::string dumpPlan(const PlanInputs &Given, const Selection &Chosen,
                     const Plan &Decided);

} // namespace texmigrate

#endif
