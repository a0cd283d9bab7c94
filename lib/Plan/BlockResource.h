// What a local object is made on. A bind cut the size to the allocation, so for
// linear and pitched memory that has to be in sight.

#ifndef TEXMIGRATE_PLAN_BLOCKRESOURCE_H
#define TEXMIGRATE_PLAN_BLOCKRESOURCE_H

#include "Plan/BlockBinding.h"
#include "Plan/HandleType.h"

namespace texmigrate {

/// Sets the binding's `Resource`, or returns false. `IsUnconditional` tells
/// whether a call runs whenever the bind does.
bool describeResource(const Unit &In, const Cluster &Of, const HandleType &Type,
                      BlockBinding &Binding,
                      function_ref<bool(TokenId)> IsUnconditional);

} // namespace texmigrate

#endif
