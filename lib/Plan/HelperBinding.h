// Plain CUDA through the helper of HelperText.h.
//
// The helper follows binds, fields and devices as the program runs, so the
// order of host code needs no proof. Its types mirror CUDA's old ones, so
// wrappers keep working. What has to hold is that the declaration can stay a
// host variable, and that each site has a counterpart: see HelperSites.h.

#ifndef TEXMIGRATE_PLAN_HELPERBINDING_H
#define TEXMIGRATE_PLAN_HELPERBINDING_H

#include "Plan/Threading.h"
#include <variant>

namespace texmigrate {

struct HelperBinding {
  Sharing Shares = Sharing::Own;
};

std::variant<HelperBinding, Reason> planHelperBinding(const PlanInputs &Given,
                                                      const Cluster &Of,
                                                      const Threading &Proved);

/// Why the texture cannot be one of the helper's globals, if it cannot.
std::optional<Reason> checkHelperGlobal(const PlanInputs &Given,
                                        const Cluster &Of);

/// The helper and a local object both create objects and wait for the device,
/// where a bind did neither. Says what that would disturb, if anything.
std::optional<Reason> checkWaits(const PlanInputs &Given, const Cluster &Of,
                                 bool EachBindWaits);

} // namespace texmigrate

#endif
