// Later code that still means a texture which has become a local object.
//
// Such a conversion leaves no declaration, so it is known by the names in its
// `cudaCreateTextureObject`. It cannot be planned again, only reported.

#ifndef TEXMIGRATE_PLAN_LOCALOBJECTS_H
#define TEXMIGRATE_PLAN_LOCALOBJECTS_H

#include "Scan/Survey.h"

namespace texmigrate {

bool namesLocalObject(const Sources &All, const Survey &Found, Place Name);

/// Adds the fields, fetches, calls and launches that lack the object.
void addUsesOfLocalObjects(const Sources &All, const Survey &Found,
                           std::vector<Diagnostic> &Findings);

} // namespace texmigrate

#endif
