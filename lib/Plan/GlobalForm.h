// The global form: the handle lives in a device variable that each bind sets.
//
// It changes no signature, but has conditions of its own: linkage, room in the
// constant bank, writes to its fields, and what a rebind would wait for.

#ifndef TEXMIGRATE_PLAN_GLOBALFORM_H
#define TEXMIGRATE_PLAN_GLOBALFORM_H

#include "Plan/GlobalUpdates.h"

namespace texmigrate {

struct GlobalForm {
  Reason Because; ///< Why it is not a parameter.
  Sharing Shares = Sharing::Own;
  GlobalMemory Memory = GlobalMemory::Constant;
  std::set<Update> Updates;
  /// Definitions whose unit has its copy from an `extern` declaration already.
  std::set<const Declaration *> Dropped;
};

GlobalForm planGlobal(const PlanInputs &Given, const Cluster &Of,
                      Reason Because, Verdict &Result);

/// Why a cluster that has a static member is no parameter, in words that hold
/// for each of its textures.
Why reasonOfStaticMember(const Cluster &Of);

/// The units whose constant banks would hold the texture, one of each kind.
std::vector<FileId> unitsWithConstants(const Sources &All, const Cluster &Of);

} // namespace texmigrate

#endif
