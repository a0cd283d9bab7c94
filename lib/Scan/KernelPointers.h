// Where a kernel's address goes, as far as raw tokens show it: into variables,
// tables, parameters and results, and from there to launches.
//
// A carrier is one of those, or a name for their type. It has one type for all
// that it may hold, so the flow also takes in every other kernel that reaches
// it.

#ifndef TEXMIGRATE_SCAN_KERNELPOINTERS_H
#define TEXMIGRATE_SCAN_KERNELPOINTERS_H

#include "Syntax/UnitView.h"

namespace texmigrate {

struct PointerFlow {
  std::set<Place> Kernels; ///< The mentions by which they get in.
  /// The names that are declared with a list of parameters, by its `(`.
  std::map<Place, TokenId> Types;
  /// The expressions that stand before `<<<` or go to cudaLaunchKernel, as
  /// their last tokens by their first.
  std::map<Place, TokenId> Launches;
  /// Where an address may leave the flow, or an unknown one enter it. Unless
  /// this is empty, the members above may lack something.
  std::set<Place> Escapes;
};

/// Follows the kernel that is mentioned at `Name`.
PointerFlow followKernelPointer(const UnitView &Unit, Place Name);

} // namespace texmigrate

#endif
