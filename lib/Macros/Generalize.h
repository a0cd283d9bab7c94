// Turns text that was written for one expansion into text for the macro, as
// `tex_a.object()` into `tex_##name.object()`.

#ifndef TEXMIGRATE_MACROS_GENERALIZE_H
#define TEXMIGRATE_MACROS_GENERALIZE_H

#include "Macros/Expansion.h"

namespace texmigrate {

struct Instance {
  std::string Text;
  const Expansion *In;
  unsigned Frame;
};

/// The one text that gives each of them, if it can be found.
std::optional<std::string> generalize(ArrayRef<Instance> Instances,
                                      const std::set<std::string> &Textures);

} // namespace texmigrate

#endif
