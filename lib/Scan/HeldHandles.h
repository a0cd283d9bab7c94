// What `check` says about converted classes and lambdas that hold a handle.
//
// Code that was written for a reference may make an object without the handle,
// or rebind the texture while an object has the earlier binding. The latter may
// also be meant, so these findings are left to a person, and a later run never
// takes a member or a capture out.

#ifndef TEXMIGRATE_SCAN_HELDHANDLES_H
#define TEXMIGRATE_SCAN_HELDHANDLES_H

#include "Scan/Survey.h"

namespace texmigrate {

/// The lambda whose capture `Name = Name.object()` declares, if it is one.
const Scope *lambdaHolding(const Lexed &Code, TokenId Name);

/// Whether a member or a parameter is a handle, or a copy of a texture.
bool declaresHandle(const Lexed &Code, TokenId Name);

/// `Of` is one of the converted textures.
void checkHeldHandles(const Sources &All, const Survey &Found,
                      const Texture &Of, std::vector<Diagnostic> &Findings);

} // namespace texmigrate

#endif
