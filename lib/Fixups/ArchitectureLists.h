// Which variables of a build hold GPU architectures, so that a bare `35` or
// `Kepler` in them is one.

#ifndef TEXMIGRATE_FIXUPS_ARCHITECTURELISTS_H
#define TEXMIGRATE_FIXUPS_ARCHITECTURELISTS_H

#include "Fixups/BuildSearch.h"
#include "llvm/ADT/StringSet.h"

namespace texmigrate {

class ArchitectureLists {
public:
  explicit ArchitectureLists(const BuildSearch &Search);

  bool contains(const BuildFile &File, StringRef Variable) const;
  /// Whether whatever reads such a variable knows the word `Turing`.
  bool takesTuring(StringRef Variable) const {
    return KnowsTuring || Variable == "TORCH_CUDA_ARCH_LIST";
  }

private:
  void read(const BuildFile &File);

  /// The variables whose values end up after `sm_` or `compute_`. In that file
  /// this settles it; in another the name must fit too.
  std::map<FileId, llvm::StringSet<>> SplicedIn;
  llvm::StringSet<> Spliced;
  /// Python files that complete such a prefix from some expression.
  std::set<FileId> Formatting;
  bool KnowsTuring = false;
};

} // namespace texmigrate

#endif
