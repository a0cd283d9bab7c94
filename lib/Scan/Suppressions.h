// Comments that silence findings, in any language's comment syntax:
// `texmigrate: ignore`, `ignore-next-line`, and `off` up to `on`.

#ifndef TEXMIGRATE_SCAN_SUPPRESSIONS_H
#define TEXMIGRATE_SCAN_SUPPRESSIONS_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// Reads each file's comments once, so it must not outlive a change of text.
class Suppressions {
public:
  explicit Suppressions(Sources &All) : All(All) {}

  bool isSuppressed(FileId File, size_t Offset);
  bool isSuppressed(Place At) { return isSuppressed(At.File, All.offset(At)); }

private:
  /// The ends of the silenced stretches of a file, by their starts. None
  /// overlap.
  using Stretches = std::map<size_t, size_t>;
  Stretches findStretches(FileId File);

  Sources &All;
  llvm::DenseMap<FileId, Stretches> ByFile;
};

/// Drops the diagnostics that such a comment covers.
void applySuppressions(Sources &All, std::vector<Diagnostic> &Diagnostics);

} // namespace texmigrate

#endif
