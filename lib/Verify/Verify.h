// Compiles a project, with nvcc or by its own build, and sorts what goes wrong.

#ifndef TEXMIGRATE_VERIFY_VERIFY_H
#define TEXMIGRATE_VERIFY_VERIFY_H

#include "Engine/Engine.h"

namespace texmigrate {

struct CompilerError {
  enum Kind { Texture, Blocker, MissingHeader, Other } Is;
  Diagnostic Problem;
  unsigned FollowOns = 0; ///< The errors that it caused, which are left out.
};

struct Verification {
  size_t Units = 0;
  bool AllHaveTextures = false; ///< Or some were chosen for another reason.
  int BuildStatus = 0;
  std::vector<std::string> FailedUnits;
  std::vector<CompilerError> Errors; ///< Sorted by kind, then place.
};

/// `Named` is a path or a name on PATH. If it is empty, the usual places are
/// searched.
Expected<std::string> findNvcc(StringRef Named);

/// Compiles the units that reach texture code or another removal, and writes
/// only to a temporary folder. `OfUser` holds the flags of the command line.
Expected<Verification> verify(Workspace &Work, StringRef Nvcc,
                              const Flags &OfUser, const Progress &Report);

/// Runs the user's shell command in the working folder.
Expected<Verification> verifyBuild(Workspace &Work, StringRef BuildCommand);

} // namespace texmigrate

#endif
