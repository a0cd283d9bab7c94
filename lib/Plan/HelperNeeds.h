// Which of the helper's precautions a tree can do without.
//
// Each answer is "may" unless the tree shows otherwise, since a precaution that
// is left out wrongly changes results in silence.

#ifndef TEXMIGRATE_PLAN_HELPERNEEDS_H
#define TEXMIGRATE_PLAN_HELPERNEEDS_H

#include "Plan/Clusters.h"

namespace texmigrate {

/// False if the code in `Users` can only run on one host thread, and in one
/// context that lasts. A library's callers are unknown, so it never can.
bool mayHaveSeveralContexts(const Sources &All, ArrayRef<FileId> Users);

/// False if each launch has the settings of the bind before it, and those are
/// valid, so that the bind can make the final object.
bool maySetAfterBind(const PlanInputs &Given, const Cluster &Of);

/// False if all binds have the same settings. Otherwise those made for one
/// device's bind also reach the binding that another device already has.
bool mayBindWithOtherSettings(const Sources &All, const Cluster &Of);

/// Whether later code needs a precaution that a converted texture's copy of the
/// helper was written without.
bool hasOutgrownHelper(const Sources &All, const Survey &Found,
                       const Texture &Of);

/// False if each use of `Field` in `Files` sets it to one of `Values`.
bool mayHaveOtherValue(const Sources &All, ArrayRef<FileId> Files,
                       StringRef Field,
                       std::initializer_list<StringRef> Values);

} // namespace texmigrate

#endif
