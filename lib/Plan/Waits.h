// What a global's rebind must not wait behind.
//
// The new handle is copied after all queued work, on every stream. That never
// ends behind a kernel or a host function which waits for the program to go on,
// and it breaks a graph capture. A reference's rebind waited for nothing.

#ifndef TEXMIGRATE_PLAN_WAITS_H
#define TEXMIGRATE_PLAN_WAITS_H

#include "Plan/Clusters.h"

namespace texmigrate {

struct LongWait {
  Place At;
  StringRef What;
};

/// Searches the texture's units, and the source files beside them, which are
/// likely to be linked with them.
std::optional<LongWait> findLongWait(const Sources &All, const Cluster &Of);

/// Where the tree begins to capture a stream, if it does.
Place findCapture(const Sources &All);

/// False only if one statement of `main` binds it, once. A first bind waits for
/// nothing.
bool mayBeRebound(const Sources &All, const Cluster &Of);

} // namespace texmigrate

#endif
