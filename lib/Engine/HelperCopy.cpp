#include "Engine/HelperCopy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace texmigrate {

/// What stays the same when a formatter breaks lines and comments elsewhere.
static std::string withoutLayout(std::string Text) {
  std::erase_if(Text, [](char C) { return llvm::isSpace(C); });
  return llvm::join(llvm::split(Text, "//"), "");
}

Expected<std::vector<FileChange>> installHelper(const Project &Input,
                                                ArrayRef<std::string> Paths,
                                                HelperContents Wanted) {
  std::map<std::string, std::string> Present;
  for (const std::string &Path : Paths) {
    if (!llvm::sys::fs::exists(Path) && !Input.Unsaved.contains(Path))
      continue;
    if (Error Failure = Input.read(Path).moveInto(Present[Path]))
      return Failure;
    Wanted.merge(contentsOfHelper(Present[Path]));
  }
  const std::string Text = helperText(Wanted);
  std::vector<FileChange> Changes;
  for (const std::string &Path : Paths) {
    const auto Copy = Present.find(Path);
    if (Copy == Present.end()) {
      Changes.push_back({Path, std::nullopt, {{0, 0, Text}}});
      continue;
    }
    const std::string &Old = Copy->second;
    // An editor creates a file empty, and fills it only if its user saves.
    if (!StringRef(Old).trim().empty()) {
      const std::string AsWritten = helperText(contentsOfHelper(Old));
      if (AsWritten == Text && StringRef(Old).contains(HelperTexture))
        continue;
      if (!matchesOwnChecksum(Old) &&
          withoutLayout(Old) != withoutLayout(AsWritten))
        return makeError("'" + Path +
                         "' lacks what this conversion needs, and has changes "
                         "of your own; move it aside, convert, and merge the "
                         "two");
    }
    Changes.push_back(
        {Path,
         Old,
         {{0, unsigned(Old.size()),
           llvm::join(llvm::split(Text, '\n'), lineEndAt(Old, 0))}}});
  }
  return Changes;
}

} // namespace texmigrate
