// Finds and reads a project's .clang-format files.

#ifndef TEXMIGRATE_STYLE_STYLEFILES_H
#define TEXMIGRATE_STYLE_STYLEFILES_H

#include "Project/Project.h"
#include "clang/Format/Format.h"

namespace texmigrate {

using clang::format::FormatStyle;

class StyleFiles {
public:
  explicit StyleFiles(const Project &Input) : Input(Input) {}

  /// Null if the file has no style, or is exempt from it. The options that
  /// would change more than blanks are off.
  const FormatStyle *styleFor(StringRef Path);

  std::vector<std::string> Warnings;

private:
  const std::optional<FormatStyle> &styleIn(StringRef Folder);
  std::optional<FormatStyle> findStyle(StringRef Folder);
  Expected<FormatStyle> read(StringRef Path);
  bool isIgnored(StringRef Path);

  const Project &Input;
  std::map<std::string, std::optional<FormatStyle>, std::less<>> ByFolder;
};

} // namespace texmigrate

#endif
