// From a plan to edits. Nothing here decides or reads a file.

#ifndef TEXMIGRATE_REWRITE_REWRITE_H
#define TEXMIGRATE_REWRITE_REWRITE_H

#include "Plan/HelperText.h"
#include "Plan/Plan.h"
#include "Rewrite/Includes.h"

namespace texmigrate {

struct Rewritten {
  Editor Edits; ///< All but the shim's includes, which depend on its place.
  ShimNeeds Needs;
  HelperContents Helper = {};
};

Rewritten rewrite(const PlanInputs &Given, const Selection &Chosen,
                  const Plan &Decided);

} // namespace texmigrate

#endif
