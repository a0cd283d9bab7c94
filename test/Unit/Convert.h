// Converts a few lines of code, so that a test of the planner fits on one.

#ifndef TEXMIGRATE_TEST_UNIT_CONVERT_H
#define TEXMIGRATE_TEST_UNIT_CONVERT_H

#include "Engine/Engine.h"
#include <gtest/gtest.h>

namespace texmigrate {

inline void PrintTo(Why Is, std::ostream *OS) { *OS << textOf(Is).Name.str(); }

/// A folder with the files of a text, which is main.cu up to its first line
/// `//--- name`. In the text, these stand for what most programs need:
///   $T  the texture t         $F  a fetch from it        $B  a bind of it to p
///   $K  a kernel k that reads it      $R  a function that binds it and
///   launches k
class Scratch {
public:
  explicit Scratch(std::string Text);
  ~Scratch();

  std::unique_ptr<Workspace> open() const;

  std::string Folder;
};

struct Converted {
  Form Takes;               ///< Of the first texture.
  std::optional<Why> Cause; ///< The same.
  std::vector<Why> Refusals;
  std::string Text; ///< Of all files that changed, without the shim.
};

Converted
convert(const std::string &Text,
        const std::function<void(ConvertOptions &)> &Adjust = nullptr);

/// Nothing if the first texture becomes a parameter.
inline std::optional<Why> why(const std::string &Text) {
  return convert(Text).Cause;
}

inline void asGlobal(ConvertOptions &Options) {
  Options.Settings.DefaultStrategy = Strategy::Global;
}
inline void withoutShim(ConvertOptions &Options) {
  Options.Settings.Uses = Runtime::None;
}

} // namespace texmigrate

#endif
