// What else stops a project from building with CUDA 13, in its sources and its
// build files.
//
// Each rule in Rules.h returns blockers as plain values. A blocker carries its
// fix if there is one that keeps the meaning and builds with CUDA 11.8, 12 and
// 13. Otherwise it has only advice, which must hold for those versions too.

#ifndef TEXMIGRATE_FIXUPS_BLOCKERS_H
#define TEXMIGRATE_FIXUPS_BLOCKERS_H

#include "Syntax/Editor.h"

namespace texmigrate {

struct Blocker {
  StringRef Topic; ///< The kind, by which a summary counts.
  /// The names or values at fault, as a compiler would print them.
  std::vector<std::string> Subjects;
  std::string Advice;
  FileId File = 0;
  unsigned Offset = 0, Length = 0;
  std::vector<Edit> Fix; ///< In `File`. Empty if it needs a judgement.
  StringRef Caveat;      ///< What a user must know once it is fixed.

  bool isFixable() const { return !Fix.empty(); }
  std::string title() const;
};

/// In the selected files, rule by rule. Comments that silence findings are
/// obeyed, and a build file has at most one blocker of each kind.
std::vector<Blocker> findBlockers(Sources &All);

/// Returns false, and adds nothing, if another edit has taken the code.
bool applyFix(Editor &Edits, const Blocker &Found);

/// The files that an earlier fix gave a helper, or that use the toolkit's
/// Thrust, CUB or libcu++. They are worth compiling even without a blocker.
std::vector<FileId> filesThatDependOnVersion(Sources &All);

} // namespace texmigrate

#endif
