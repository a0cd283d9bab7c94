// Output without the shim: a local object where one block holds a binding's
// whole life, and otherwise a helper that is added to the project.

#ifndef TEXMIGRATE_PLAN_PLAINFORM_H
#define TEXMIGRATE_PLAN_PLAINFORM_H

#include "Plan/BlockBinding.h"
#include "Plan/HelperBinding.h"

namespace texmigrate {

struct PlainBinding {
  std::variant<BlockBinding, HelperBinding> Kept;
  /// The removed names that go with a local object. The helper takes all
  /// others.
  std::set<Place> Sites = {};
};

/// Meaningful only if `Result` accepts it.
PlainBinding planPlainBinding(const PlanInputs &Given, const Cluster &Of,
                              const Threading &Proved, Verdict &Result);

} // namespace texmigrate

#endif
