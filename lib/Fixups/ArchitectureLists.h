// Which variables of a build hold GPU architectures, so that a bare `35` or
// `Kepler` in them is one.

#ifndef TEXMIGRATE_FIXUPS_ARCHITECTURELISTS_H
#define TEXMIGRATE_FIXUPS_ARCHITECTURELISTS_H

#include "Fixups/BuildSearch.h"
#include "llvm/ADT/StringSet.h"

namespace texmigrate {

/// For digits such as "35".
bool isOldArchitecture(StringRef Digits);

/// Each `sm_` and `compute_` that starts a word, as a part of the statement.
SmallVector<StringRef> architecturePrefixes(const Statement &In);

class ArchitectureLists {
public:
  explicit ArchitectureLists(const BuildSearch &Search);

  /// For the variable as `In` sets it or loops with it.
  bool contains(const BuildFile &File, const Statement &In,
                StringRef Variable) const;
  /// Whether whatever reads such a variable knows the word `Turing`.
  bool takesTuring(StringRef Variable) const {
    return KnowsTuring || Variable == "TORCH_CUDA_ARCH_LIST";
  }

private:
  void read(const BuildFile &File);
  void trace(ArrayRef<Statement> UpTo, StringRef Variable);
  void traceCopies(const BuildSearch &Search, const BuildFile &File,
                   const Statement &In, StringRef List);
  bool traceCopied(const BuildSearch &Search, const BuildFile &File,
                   ArrayRef<Statement> Above, StringRef Variable);

  /// The variables whose values end up after `sm_` or `compute_`. Builds reuse
  /// names such as `i`, so this alone does not settle it.
  llvm::StringSet<> Spliced;
  /// The statements that give such a variable the value that ends up there,
  /// or in another list.
  std::set<std::pair<const Statement *, StringRef>> Origins;
  /// Python files that complete such a prefix from some expression.
  std::set<FileId> Formatting;
  bool KnowsTuring = false;
};

} // namespace texmigrate

#endif
