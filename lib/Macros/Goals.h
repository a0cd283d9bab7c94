// Which uses of macros have to be expanded for a texture to become a parameter.

#ifndef TEXMIGRATE_MACROS_GOALS_H
#define TEXMIGRATE_MACROS_GOALS_H

#include "Macros/ExpandedUses.h"

namespace texmigrate {

class Goal {
public:
  Goal(const Sources &All, const Survey &Found, const Texture &Of,
       ExpandedUses &Expander);

  const Texture &Of;
  std::set<Place> Uses;

  /// Adds the uses that declare the texture, pick it or paste its name. False
  /// if there are none, or a declaration stays hidden.
  bool revealTexture();
  /// Adds those that make what stands at `At`, or the function `Name`. False if
  /// there are no more.
  bool revealFunction(Place At, StringRef Name);

private:
  bool add(Place At);
  void want(StringRef Name);
  void revealAt(Place At);
  bool addRelatedUses();

  const Sources &All;
  const Survey &Found;
  ExpandedUses &Expander;
  const std::vector<FileId> Within;
  std::set<std::string> Names; ///< Those that no macro may hide.
  std::set<StringRef> Macros;  ///< Those whose every use is added.
  std::vector<Place> Pending;
  size_t Pieces = 0;
};

/// Each name that a macro gives a texture, with the one in its declaration, as
/// `tex_a` with `tex_##name`.
std::set<std::pair<std::string, std::string>>
namesMadeByMacros(Sources &All, const Survey &Found);

} // namespace texmigrate

#endif
