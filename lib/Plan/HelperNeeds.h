// Which parts of the helper a tree needs beyond those that a conversion writes.
//
// It needs that for several contexts unless it shows otherwise, since a
// precaution that is left out wrongly changes results in silence.

#ifndef TEXMIGRATE_PLAN_HELPERNEEDS_H
#define TEXMIGRATE_PLAN_HELPERNEEDS_H

#include "Plan/Clusters.h"

namespace texmigrate {

/// False if the code in `Users` can only run on one host thread, and in one
/// context that lasts. A library's callers are unknown, so it never can.
bool mayHaveSeveralContexts(const Sources &All, ArrayRef<FileId> Users);

/// In each file, the first name that may start a thread or change the context.
std::vector<Place> findContextChanges(const Sources &All);

/// A converted texture's copy of the helper, if it lacks that part.
std::optional<FileId> findHelperForOneContext(const Sources &All,
                                              const Survey &Found,
                                              const Texture &Of);

/// Whether later code needs that part, and a converted texture's copy of the
/// helper was written without it.
bool hasOutgrownHelper(const Sources &All, const Survey &Found,
                       const Texture &Of);

/// The names of parts that code around a converted texture uses, and that its
/// copy of the helper lacks.
std::vector<Place> findUsesOfLackedParts(const Sources &All,
                                         const Survey &Found,
                                         const Texture &Of);

} // namespace texmigrate

#endif
