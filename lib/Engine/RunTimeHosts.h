// How the shim reaches kernels that are compiled at run time, and their hosts:
// PyCUDA scripts import it, and NVRTC is handed it from memory.

#ifndef TEXMIGRATE_ENGINE_RUNTIMEHOSTS_H
#define TEXMIGRATE_ENGINE_RUNTIMEHOSTS_H

#include "Engine/ShimPlaces.h"
#include "Engine/Textures.h"
#include "Strings/Kernels.h"
#include "Strings/Scripts.h"

namespace texmigrate {

struct RunTimeHosts {
  const Sources &Real;   ///< In which the kernels and scripts were found.
  const Survey &Planned; ///< Of the project as the planner saw it.
  ArrayRef<StringKernel> Kernels;
  ArrayRef<Script> Scripts;
  bool IsShimInstalled;
};

/// Adds the includes of all files, and the edits of the hosts.
void connectShim(const RunTimeHosts &Given, TextureConversion &Converted,
                 ShimPlaces &Shim);

} // namespace texmigrate

#endif
