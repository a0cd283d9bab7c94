// What the rules for build files share: the files, and what their units use.

#ifndef TEXMIGRATE_FIXUPS_BUILDSEARCH_H
#define TEXMIGRATE_FIXUPS_BUILDSEARCH_H

#include "Fixups/Blockers.h"
#include "Fixups/BuildFile.h"

namespace texmigrate {

/// The files that include the toolkit's Thrust, CUB or libcu++, which together
/// are called CCCL. A copy that the project carries does not count.
std::vector<FileId> filesIncludingCccl(const Sources &All);
std::vector<FileId> unitsIncludingCccl(const Sources &All);

class BuildSearch {
public:
  explicit BuildSearch(const Sources &All);

  const Sources &All;
  std::deque<BuildFile> Files; ///< Also those that are only context.
  std::vector<Blocker> Found;

  /// Visits what CUDA 13 may be given, in the files that may be changed.
  void forEachStatement(
      StringRef Containing,
      function_ref<void(const BuildFile &, const Statement &)> Visit);

  enum Compiler { Nvcc, Host };
  /// Whether the file may set flags for a unit that includes CCCL.
  bool governsCccl(const BuildFile &File, Compiler Of);

  /// Whether it may build a .cu file.
  bool governsKernels(const BuildFile &File) const;

  /// `Subject` is a part of the statement. The result is valid until the next
  /// report.
  Blocker &report(const BuildFile &File, const Statement &In, StringRef Subject,
                  StringRef Topic, const Twine &Advice);

private:
  std::optional<std::vector<FileId>> CcclUnits;
};

} // namespace texmigrate

#endif
