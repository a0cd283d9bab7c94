// What code does with a kernel's name other than launch it.

#ifndef TEXMIGRATE_SCAN_KERNELUSES_H
#define TEXMIGRATE_SCAN_KERNELUSES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// Whether the kernel named at `At` is an argument of a function that is
/// indifferent to its parameters, such as a query of its attributes.
bool isOnlyInspected(const UnitView &Unit, Place At, unsigned Depth = 0);

} // namespace texmigrate

#endif
