// Which converted textures a run has to plan again.

#ifndef TEXMIGRATE_ENGINE_DUETEXTURES_H
#define TEXMIGRATE_ENGINE_DUETEXTURES_H

#include "Engine/Engine.h"
#include "Rewrite/Undo.h"

namespace texmigrate {

/// Textures that share a type's spelling or a mention, and so go together.
struct DueTextures {
  std::vector<Reopened> Textures;
  std::set<StringRef> Due; ///< The others only come along.
};

/// For each texture, the uses of macros that it can only change with.
using MacroUses = std::map<const Texture *, std::set<Place>>;

std::vector<DueTextures> findDueTextures(Workspace &Work,
                                         const HandleTracer &Tracer,
                                         const ConvertOptions &Options,
                                         const MacroUses &Through,
                                         const std::set<std::string> &Rejoined);

/// The places where the types of the texture's declarations are spelled out.
std::vector<Place> spellingsOf(const Survey &Found, const Texture &Of);

} // namespace texmigrate

#endif
