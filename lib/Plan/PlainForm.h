// Output without the shim: a local object where one block holds a binding's
// whole life, and otherwise a helper that is written into the project's file.

#ifndef TEXMIGRATE_PLAN_PLAINFORM_H
#define TEXMIGRATE_PLAN_PLAINFORM_H

#include "Plan/BlockBinding.h"
#include "Plan/HelperBinding.h"

namespace texmigrate {

struct PlainBinding {
  std::variant<BlockBinding, HelperBinding> Kept;
  std::set<Place> Sites; ///< The removed names that it replaces.
};

/// Meaningful only if `Result` accepts it.
PlainBinding planPlainBinding(const PlanInputs &Given, const Cluster &Of,
                              const Threading &Proved, Verdict &Result);

} // namespace texmigrate

#endif
