// SPDX-License-Identifier: MIT-0
//
// Add this file to the build of a host that is written in C. For another language, build it as a shared library with
// -DTEXSHIM_EXPORT.

#define TEXSHIM_DEFINE_FOR_C
#include "driver.h"
