// All the calls of `texshim::update` that one global needs: which files can
// write its fields, and what to do about a write that cannot be followed.

#ifndef TEXMIGRATE_PLAN_GLOBALUPDATES_H
#define TEXMIGRATE_PLAN_GLOBALUPDATES_H

#include "Plan/Sharing.h"
#include "Plan/Updates.h"

namespace texmigrate {

/// No update can be added to a file that the build generates, and its binds
/// cannot be converted.
void rejectWritesInTemplates(const Sources &All, const Cluster &Of,
                             Verdict &Result);

/// `MayKnowLaunches` unless the parameter form has failed already.
std::set<Update> planUpdatesOfGlobal(const PlanInputs &Given, const Cluster &Of,
                                     Sharing Shares, bool MayKnowLaunches,
                                     Verdict &Result);

/// The updates that a global from an earlier run is missing. Rejects
/// a write that cannot get one.
std::set<Update> planUpdatesOfConverted(const PlanInputs &Given,
                                        const Texture &Of, Verdict &Result);

} // namespace texmigrate

#endif
