// Inline PTX that names a texture, and the edits that pass it as an operand.

#ifndef TEXMIGRATE_STRINGS_ASSEMBLY_H
#define TEXMIGRATE_STRINGS_ASSEMBLY_H

#include "Scan/Survey.h"

namespace texmigrate {

/// Stands for `.handle` while the planner looks. The prelude declares it as a
/// function that takes any texture, so the texture is handed down as for any
/// other call.
constexpr llvm::StringLiteral HandleStandIn = "__texmigrate_handle";

struct Assembly {
  std::vector<Edit> Names; ///< Where each stands in the PTX, and its text.
  unsigned Operands;       ///< How many there are already.
  unsigned End;            ///< Where another input goes,
  StringRef Separator;     ///< and what must precede it.

  /// Spells a texture's handle, or gives nothing to leave its name in the PTX.
  using Spelling = function_ref<std::optional<std::string>(StringRef)>;
  std::vector<Edit> edits(Spelling Operand) const;
};

/// Only the statements that are understood in full, by file.
std::map<FileId, std::vector<Assembly>> findAssembly(Sources &All,
                                                     const Survey &Found);

} // namespace texmigrate

#endif
