// What stops a group from being converted in any form.

#ifndef TEXMIGRATE_PLAN_REFUSALS_H
#define TEXMIGRATE_PLAN_REFUSALS_H

#include "Plan/Groups.h"

namespace texmigrate {

/// The reasons, each with its manual fix; none if the group can be converted.
std::vector<Diagnostic> findRefusals(Sources &All, const Survey &Found,
                                     const Grouping &Grouped, const Group &Of,
                                     const Config &Settings);

/// What a person should know about converting this group, although it is done.
std::vector<Diagnostic> findWarnings(Sources &All, const Survey &Found,
                                     const Group &Of);

} // namespace texmigrate

#endif
