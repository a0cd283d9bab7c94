// SPDX-License-Identifier: MIT-0
//
// Add this file to the build of a host that is written in C.

#define TEXSHIM_DEFINE_FOR_C
#include "driver.h"
