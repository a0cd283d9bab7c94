// What code does with a kernel's name other than launch it.

#ifndef TEXMIGRATE_SCAN_KERNELUSES_H
#define TEXMIGRATE_SCAN_KERNELUSES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// Whether the kernel named at `At` is an argument of a function that is
/// indifferent to its parameters, such as a query of its attributes.
bool isOnlyInspected(const UnitView &Unit, Place At, unsigned Depth = 0);

/// `void *values[] = {...}; cudaLaunchKernel(kernel, grid, block, values)`.
struct ArrayLaunch {
  TokenId Array;       ///< The `{` of its items.
  TokenId Declaration; ///< The first token of the array's.
  CallSyntax Call;
  TokenRange Stream;
};

/// Nothing unless the kernel named at `Name` is launched so, with an array that
/// the same block declares and that nothing else uses.
std::optional<ArrayLaunch> arrayLaunchOf(const Sources &All, Place Name);

} // namespace texmigrate

#endif
