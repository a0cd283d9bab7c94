// The stages that convert textures: parse, plan and rewrite.

#ifndef TEXMIGRATE_ENGINE_TEXTURES_H
#define TEXMIGRATE_ENGINE_TEXTURES_H

#include "Plan/Plan.h"
#include "Rewrite/Includes.h"

namespace texmigrate {

struct TextureReport {
  std::string Name, Where;
  Form Takes;
  std::string Reason;
  bool WithoutShim;
};

struct TextureConversion {
  Editor Edits; ///< All but the shim's includes, which depend on its place.
  ShimNeeds Needs;
  std::vector<TextureReport> Textures;
  std::vector<Diagnostic> Diagnostics;
  std::vector<std::string> Advice;
  std::string Dump; ///< Every decision as text, if that was asked for.

  void addIncludes(ShimSpelling Spell) { addShimIncludes(Edits, Needs, Spell); }
};

class TextureConverter {
public:
  TextureConverter(Sources &All, const Survey &Found)
      : All(All), Found(Found), Grouped(groupSites(All, Found)),
        Parsed(All, Found) {}

  /// The tokens that may name one of the survey's textures.
  ArrayRef<Place> mentionsOf(unsigned Texture) const {
    return Grouped.Uses[Texture].Mentions;
  }

  /// Can be called again with other options; what was parsed is kept.
  TextureConversion convert(const PlanOptions &Options);

private:
  Sources &All;
  const Survey &Found;
  const Grouping Grouped;
  Units Parsed;
};

} // namespace texmigrate

#endif
