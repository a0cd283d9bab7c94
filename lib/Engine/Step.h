// The part of a tree that one run is to convert: what `--only` names, or else
// everything, less the textures that the configuration skips.

#ifndef TEXMIGRATE_ENGINE_STEP_H
#define TEXMIGRATE_ENGINE_STEP_H

#include "Plan/Verdict.h"

namespace texmigrate {

struct Step {
  /// As for selectGroups.
  std::function<bool(Place)> Selects;
  /// Whether a finding is in code that was not asked for, and so is no failure
  /// of this run.
  std::function<bool(const Diagnostic &)> PutsOff;
  std::vector<std::string> Advice;
};

/// Textures that share code go together: one that is in `Only` takes the others
/// along, and one that is skipped holds them back. `Selects` narrows it
/// further.
Step chooseStep(const PlanInputs &Given, ArrayRef<std::string> Only,
                std::function<bool(Place)> Selects);

/// Fails for a name that no texture has, be it converted or not.
Error checkTextureNames(Sources &All, const Survey &Found,
                        ArrayRef<std::string> Names);

} // namespace texmigrate

#endif
