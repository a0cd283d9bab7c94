#include "Plan/Standards.h"
#include "Scan/Survey.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

static unsigned yearOf(StringRef Digits) {
  unsigned Year = 11; // For "0x".
  llvm::to_integer(Digits, Year, 10);
  return Year + (Year > 90 ? 1900 : 2000);
}

static bool isAboutCuda(StringRef Line) {
  return !Line.ltrim().starts_with("#") && (Line.contains_insensitive("nvcc") ||
                                            Line.contains_insensitive("cuda"));
}

/// Whether the line sets a variable that a line about CUDA uses.
static bool setsVariableForCuda(StringRef Text, StringRef Line) {
  const StringRef Name = Line.split('=').first.trim(" \t+:?");
  return llvm::any_of(llvm::split(Text, '\n'), [&](StringRef Other) {
    return isAboutCuda(Other) && (Other.contains(("$(" + Name + ")").str()) ||
                                  Other.contains(("${" + Name + "}").str()));
  });
}

/// The newest, because a file may choose one for each toolkit.
static unsigned yearStatedIn(StringRef Text) {
  static const llvm::Regex Flag(
      "(std[= ]c\\+\\+|CUDA_STANDARD +)([0-9][0-9x])");
  unsigned Year = 0;
  for (const StringRef Line : llvm::split(Text, '\n'))
    if (SmallVector<StringRef> Match;
        (Line.contains("c++") || Line.contains("_STANDARD")) &&
        Flag.match(Line, &Match) &&
        (isAboutCuda(Line) || setsVariableForCuda(Text, Line)))
      Year = std::max(Year, yearOf(Match[2]));
  return Year;
}

namespace {
struct StatedStandard {
  unsigned Year;
  std::string Where;
};
} // namespace

static std::optional<StatedStandard> standardOf(const Sources &All,
                                                FileId Main) {
  const Project &Input = All.Files.project();
  const std::string &Path = All.Files[Main].Path;
  if (const std::string Standard = Input.flagsFor(Path).Standard;
      !Standard.empty())
    return StatedStandard{yearOf(StringRef(Standard).take_back(2)),
                          All.describe(Main)};
  // A build file's lines are only understood for nvcc.
  for (StringRef Folder = llvm::sys::path::parent_path(Path);
       isCuda(All.Files[Main].Kind) && isWithin(Folder, Input.extent()) &&
       !Folder.empty();
       Folder = llvm::sys::path::parent_path(Folder))
    for (const StringRef Name :
         {"Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "build.sh"})
      if (const std::optional<FileId> File =
              All.Files.find(joinPath(Folder, Name)))
        if (const unsigned Year = yearStatedIn(All.Files.text(*File)))
          return StatedStandard{Year, All.describe(*File)};
  return std::nullopt;
}

std::optional<std::string> whereOlderThan(const Sources &All, FileId File,
                                          unsigned Year) {
  std::set<StringRef> Folders;
  for (const FileId Main : All.Files.unitsOf(File))
    if (isCuda(All.Files[Main].Kind)
            ? Folders.insert(llvm::sys::path::parent_path(All.Files[Main].Path))
                  .second
            : Main == File)
      if (const std::optional<StatedStandard> Stated = standardOf(All, Main);
          Stated && Stated->Year < Year)
        return Stated->Where;
  return std::nullopt;
}

} // namespace texmigrate
