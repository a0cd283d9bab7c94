// The header that output without the shim adds to the project.
//
// It holds only the parts that the project uses. A part is known by a name that
// stands in the text only if the part does, such as `bindArray` or `tex2D`.

#ifndef TEXMIGRATE_PLAN_HELPERTEXT_H
#define TEXMIGRATE_PLAN_HELPERTEXT_H

#include "Support/LLVM.h"
#include <set>

namespace texmigrate {

constexpr llvm::StringLiteral HelperFile = "bound_cuda_texture.h";

/// These replace `texture`, `surface` and `textureReference`.
constexpr llvm::StringLiteral HelperTexture = "BoundCudaTexture",
                              HelperSurface = "BoundCudaSurface",
                              HelperBase = "BoundCudaTextureBase";
/// The part with which device code can take the texture's own type.
constexpr llvm::StringLiteral TypedPart = "deviceHandle";
/// The part for textures that are device variables, and the function that sends
/// them changed settings.
constexpr llvm::StringLiteral GlobalPart = "BoundCudaGlobal",
                              UpdatePart = "updateBoundCudaGlobal";
/// The parts for constructor arguments, and for 1D fetches that have address
/// modes.
constexpr llvm::StringLiteral ArgumentsPart = "isNormalized",
                              AxesPart = "missingAxis";
/// The part for several devices, host threads and resets.
constexpr llvm::StringLiteral ContextsPart = "currentContext";

struct HelperContents {
  std::set<std::string> Parts;
  /// The project's macros, which must not reach the helper or its includes.
  std::set<std::string> Macros;
  bool IsPacked = false; ///< The project has a `#pragma pack`.

  void merge(const HelperContents &Other);
};

/// The sampler fields that are parts, because few programs set them.
ArrayRef<StringRef> rareFields();

/// The member functions that are parts.
ArrayRef<StringRef> bindsOfHelper();

/// The fetches that are parts.
std::vector<StringRef> fetchesOfHelper();

/// The names that the helper declares in the global namespace.
ArrayRef<StringRef> globalNamesOfHelper();

/// The names that, as macros, would break the helper or its includes.
const std::set<std::string> &namesInHelper();

std::string helperText(const HelperContents &Wanted);

/// Whether `Text` is to the letter as it was written, by any version.
bool matchesOwnChecksum(StringRef Text);

/// What a project's copy holds. `Text` must end in a NUL.
HelperContents contentsOfHelper(StringRef Text);

} // namespace texmigrate

#endif
