// What the parameter form would do to builds that Clang has not parsed: those
// that give a macro another definition, take another header of the same name,
// or compile the same lines for a CPU.

#ifndef TEXMIGRATE_PLAN_OTHERBUILDS_H
#define TEXMIGRATE_PLAN_OTHERBUILDS_H

#include "Plan/Threading.h"

namespace texmigrate {

/// Whether the unit makes CUDA's keywords go away in some configuration, and
/// has no launch that would then stop it.
bool mayBeBuiltForCpu(const Sources &All, FileId Main);

/// Whether every configuration of the unit that compiles `At` declares the
/// texture, or else holds one of `Otherwise`.
bool impliesDeclaration(const UnitView &Unit, const Cluster &Of, Place At,
                        std::vector<Conjunction> Otherwise = {});

/// Rejects what would break one of them, and drops the streams that one of them
/// could not evaluate twice.
void fitToOtherBuilds(const Sources &All, const Cluster &Of, Threading &Threads,
                      Verdict &Result);

} // namespace texmigrate

#endif
