// What a texture's declaration says about its texels, and what a fetch returns.

#ifndef TEXMIGRATE_SCAN_TEXELTYPES_H
#define TEXMIGRATE_SCAN_TEXELTYPES_H

#include "Scan/Survey.h"

namespace texmigrate {

/// What the declarations of a cluster agree on. Each part is empty where they
/// do not.
struct HandleType {
  bool IsSurface = false;
  std::string Typed;   ///< Such as `texshim::Texture<float, 2>`.
  std::string Texel;   ///< As the source spells it.
  std::string Fetched; ///< What a fetch returns.
  bool IsNormalized = false, MayBe1D = true;
  bool IsBuiltin = false; ///< Made of names that mean the same anywhere.
};

HandleType typeOf(const Sources &All, const Survey &Found, const TypeUse &Use);

/// A vector family and a channel count, such as "uchar" and "4".
using Channels = std::pair<std::string, std::string>;

std::optional<Channels> channelsOf(StringRef Texel);

/// Whether the converted texture's name at `At` is in a fetch that names a type
/// which no texture of that name gives. Such a fetch still compiles.
bool fetchesOtherType(const Sources &All, const Survey &Found, Place At);

} // namespace texmigrate

#endif
