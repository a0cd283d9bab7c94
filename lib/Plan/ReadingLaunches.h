// The launches whose kernels may read a global, found by following names from
// its mentions through device functions, classes and macros.

#ifndef TEXMIGRATE_PLAN_READINGLAUNCHES_H
#define TEXMIGRATE_PLAN_READINGLAUNCHES_H

#include "Scan/Survey.h"

namespace texmigrate {

struct ReadingLaunches {
  std::set<Place> Kernels; ///< The kernel's name in each launch.
  /// False if such code may also run in another way, as through an address.
  bool AreAll = true;
};

ReadingLaunches findReadingLaunches(const Sources &All, const Survey &Found,
                                    const Texture &Of);
/// The same for any variable that the sorted files see.
ReadingLaunches findReadingLaunches(const Sources &All, const Survey &Found,
                                    ArrayRef<FileId> Seeing,
                                    ArrayRef<Place> Mentions);

} // namespace texmigrate

#endif
