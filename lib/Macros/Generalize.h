// Turns text that was written for one expansion into text for the macro, as
// `tex_a.object()` into `tex_##name.object()`.

#ifndef TEXMIGRATE_MACROS_GENERALIZE_H
#define TEXMIGRATE_MACROS_GENERALIZE_H

#include "Macros/Expansion.h"

namespace texmigrate {

using Spellings = std::map<std::string, std::string>;

/// Replaces whole words by `Known`, and those that follow a `<` by `Types`.
std::string respell(StringRef Text, const Spellings &Known,
                    const Spellings &Types);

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
