// From the planner's wishes to what Clang is given.

#ifndef TEXMIGRATE_PLAN_REQUESTS_H
#define TEXMIGRATE_PLAN_REQUESTS_H

#include "Parse/Parse.h"
#include "Plan/Units.h"
#include "Scan/Survey.h"

namespace texmigrate {

/// A configuration that sees as many of `Wishes` as can be seen together. Those
/// are added to `In.Tried`.
Configuration configure(const Survey &Found, Unit &In, ArrayRef<Place> Wishes);

ParseRequest makeRequest(const Survey &Found, const UnitView &Unit,
                         const Configuration &Setup);

} // namespace texmigrate

#endif
