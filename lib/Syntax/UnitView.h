// A translation unit as its raw tokens show it: how each file gets into it,
// under which conditions, and where each macro is used.

#ifndef TEXMIGRATE_SYNTAX_UNITVIEW_H
#define TEXMIGRATE_SYNTAX_UNITVIEW_H

#include "Syntax/Sources.h"

namespace texmigrate {

class UnitView {
public:
  UnitView(const Sources &All, FileId Main)
      : All(All), Main(Main), Files(All.Files.closure(Main)) {}

  const Sources &All;
  const FileId Main;
  const ArrayRef<FileId> Files; ///< Sorted, with `Main`.

  bool contains(FileId File) const { return llvm::binary_search(Files, File); }

  /// The directives of this unit that include `File`.
  ArrayRef<Place> inclusionsOf(FileId File) const;

  /// What holds when the token is compiled, for each way in which its file is
  /// included.
  std::vector<Conjunction> conditionsAt(Place At) const;

  /// The tokens in plain code through which `At` is compiled: itself, or each
  /// use of its macro.
  std::vector<Place> expansionsOf(Place At) const;

private:
  mutable std::map<FileId, std::vector<Place>> Inclusions;
  mutable std::map<FileId, std::vector<Conjunction>> FileConditions;
};

} // namespace texmigrate

#endif
