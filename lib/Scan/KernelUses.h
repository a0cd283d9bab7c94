// What code does with a kernel's name other than launch it.

#ifndef TEXMIGRATE_SCAN_KERNELUSES_H
#define TEXMIGRATE_SCAN_KERNELUSES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// Whether the kernel named at `At` is an argument of a function that is
/// indifferent to its parameters, such as a query of its attributes.
/// `Last` ends an expression that starts with the name, such as `table[i]`.
bool isOnlyInspected(const UnitView &Unit, Place At, TokenId Last = 0,
                     unsigned Depth = 0);

/// `void *values[] = {...}; cudaLaunchKernel(kernel, grid, block, values)`.
struct ArrayLaunch {
  TokenId Array;       ///< The `{` of its items.
  TokenId Declaration; ///< The first token of the array's.
  CallSyntax Call;
  TokenRange Stream;
};

/// Nothing unless the kernel named at `Name` is launched so, with an array that
/// the same function declares and that nothing else uses.
std::optional<ArrayLaunch> arrayLaunchOf(const Sources &All, Place Name,
                                         TokenId Last = 0);

/// The items of such an array, which may end in a comma.
SmallVector<TokenRange, 4> itemsOfArray(const Lexed &Code, TokenId Open);

/// The number in `values[2] = {`, which is the third token before `Open`.
std::optional<size_t> lengthOfArray(const Lexed &Code, TokenId Open);

/// False if no word in the files could start a launch that gains a handle.
bool mayLaunch(const Sources &All, ArrayRef<FileId> Files);

} // namespace texmigrate

#endif
