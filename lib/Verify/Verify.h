// Compiles the units that reach texture code with nvcc, and sorts what goes
// wrong.

#ifndef TEXMIGRATE_VERIFY_VERIFY_H
#define TEXMIGRATE_VERIFY_VERIFY_H

#include "Engine/Engine.h"

namespace texmigrate {

struct CompilerError {
  enum Kind { Texture, Blocker, MissingHeader, Other } Is;
  Diagnostic Problem;
};

struct Verification {
  size_t Units = 0;
  std::vector<std::string> FailedUnits;
  std::vector<CompilerError> Errors; ///< Sorted by kind, then place.
};

/// `Named` is a path or a name on PATH. If it is empty, the usual places are
/// searched.
Expected<std::string> findNvcc(StringRef Named);

/// Writes only to a temporary folder.
Expected<Verification> verify(Workspace &Work, StringRef Nvcc,
                              const Progress &Report);

/// The errors in what nvcc printed while it compiled `Unit`.
std::vector<CompilerError> readCompilerErrors(StringRef Output, StringRef Unit);

} // namespace texmigrate

#endif
