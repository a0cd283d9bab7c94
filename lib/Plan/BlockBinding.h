// Plain CUDA with a local object and no helper. It needs a binding whose whole
// life, from the sampler fields to the last launch, is straight-line code in
// one function.

#ifndef TEXMIGRATE_PLAN_BLOCKBINDING_H
#define TEXMIGRATE_PLAN_BLOCKBINDING_H

#include "Plan/Threading.h"

namespace texmigrate {

struct BlockBinding {
  FileId File = 0;
  bool IsSurface = false, IsNormalized = false, Is1D = false;
  bool UsesStreams = false;
  std::vector<TokenId>
      Fields;       ///< The texture's name in each assignment to a field.
  TokenId Bind = 0; ///< The function's name.
  TokenId Unbind = 0;
  TokenId DestroyBefore =
      0; ///< Without an unbind: a statement, or the closing brace.
  /// The fields of cudaResourceDesc, from `resType` on, and their values.
  std::vector<std::pair<std::string, std::string>> Resource;
};

/// The variable for a `Role` such as "Sampler", in the case of the texture's
/// own name.
std::string localName(StringRef Texture, StringRef Role);

std::optional<BlockBinding> planBlockBinding(const PlanInputs &Given,
                                             const Cluster &Of,
                                             const Threading &Proved);

} // namespace texmigrate

#endif
