// What `check` says about code that was added to converted code.
//
// Tokens tell nearly all of it. Where they leave a doubt, such as which of two
// classes a call means, the unit is parsed.

#ifndef TEXMIGRATE_ENGINE_LATERCODE_H
#define TEXMIGRATE_ENGINE_LATERCODE_H

#include "Engine/Engine.h"
#include "Scan/Handles.h"

namespace texmigrate {

/// As surveyTree, without the calls beside converted textures that turn out to
/// mean an overload of the project's.
Survey surveyWithoutOwnCalls(Sources &All);

CallResolver resolverOf(Workspace &Work);

/// For a write to a global's field that no update can follow.
Diagnostic diagnoseLostWrite(const Sources &All, const Texture &Of,
                             const Reason &Because);

/// Adds the handles and updates that are missing, and keeps the order.
Error addLaterFindings(Workspace &Work, std::vector<Diagnostic> &Findings);

} // namespace texmigrate

#endif
