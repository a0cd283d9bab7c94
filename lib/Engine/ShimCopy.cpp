#include "Engine/ShimCopy.h"
#include "Support/Embedded.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VersionTuple.h"
#include <set>

namespace texmigrate {

constexpr llvm::StringLiteral SourceFolder = "lib/Runtime/texshim/";
constexpr llvm::StringLiteral StampStart = "/* texshim ",
                              StampMiddle = ", written by texmigrate, CRC-32 ";

static StringRef sourceOf(StringRef Name) {
  return embeddedText((SourceFolder + Name).str());
}

static void addWithIncludes(const std::string &Name,
                            std::set<std::string> &Names) {
  if (!Names.insert(Name).second)
    return;
  for (StringRef Line : llvm::split(sourceOf(Name), '\n'))
    if (Line.consume_front("#include \""))
      addWithIncludes(
          joinPath(llvm::sys::path::parent_path(Name), Line.split('"').first),
          Names);
}

/// Git may have changed the line ends.
static std::string checksum(StringRef Text) {
  std::string Plain = Text.str();
  std::erase(Plain, '\r');
  return llvm::utohexstr(llvm::crc32(llvm::arrayRefFromStringRef(Plain)),
                         /*LowerCase=*/true, 8);
}

static std::string stamped(StringRef Text) {
  return (Text + StampStart + TEXMIGRATE_VERSION + StampMiddle +
          checksum(Text) + " */\n")
      .str();
}

static bool isNewer(StringRef Version) {
  llvm::VersionTuple Theirs, Ours;
  return !Theirs.tryParse(Version) && !Ours.tryParse(TEXMIGRATE_VERSION) &&
         Theirs > Ours;
}

Expected<ShimChanges> installShim(const Project &Input, StringRef Folder,
                                  ArrayRef<ShimPart> Parts) {
  std::set<std::string> Wanted, Present;
  for (const ShimPart Part : Parts)
    addWithIncludes(shimHeader(Part).str(), Wanted);
  if (!Wanted.empty() && realPath(Folder) != Folder)
    return makeError(
        "'" + Folder +
        "' is a symlink; choose another place for the shim with --shim-dir");
  for (const ShimPart Part :
       {ShimPart::Runtime, ShimPart::Driver, ShimPart::DriverForC})
    if (llvm::sys::fs::exists(joinPath(Folder, shimHeader(Part))))
      addWithIncludes(shimHeader(Part).str(), Present);
  Present.insert(Wanted.begin(), Wanted.end());

  ShimChanges Result;
  std::vector<FileChange> Upgrades;
  for (const std::string &Name : Present) {
    const std::string Path = joinPath(Folder, Name);
    const StringRef Source = sourceOf(Name);
    const bool IsLinked =
        realPath(Path) != Path || llvm::sys::fs::is_symlink_file(Path);
    if (!IsLinked && !llvm::sys::fs::exists(Path) &&
        !Input.Unsaved.contains(Path)) {
      (Wanted.contains(Name) ? Result.Changes : Upgrades)
          .push_back({Path, std::nullopt, {{0, 0, stamped(Source)}}});
      continue;
    }
    Expected<std::string> Read = Input.read(Path);
    if (!Read)
      return Read.takeError();
    const std::string &Text = *Read;
    // An editor creates a file empty, and fills it when its user saves.
    if (Text.empty() && !IsLinked && !Input.Unsaved.empty()) {
      Result.Changes.push_back({Path, Text, {{0, 0, stamped(Source)}}});
      continue;
    }
    const auto [Body, Stamp] = StringRef(Text).rsplit(StampStart);
    const auto [Version, Sum] = Stamp.split(StampMiddle);
    const bool IsUntouched = Sum.rtrim() == checksum(Body) + " */";
    if (checksum(Body) == checksum(Source) && (IsUntouched || Stamp.empty()))
      continue;
    if ((Sum.empty() || IsLinked) && Wanted.contains(Name))
      return makeError("'" + Path +
                       "' is not a file of texshim; choose another place for "
                       "the shim with --shim-dir");
    if (IsUntouched && !IsLinked && !isNewer(Version))
      Upgrades.push_back(
          {Path, Text, {{0, unsigned(Text.size()), stamped(Source)}}});
    else
      Result.Kept = Path;
  }
  if (Result.Kept.empty())
    llvm::append_range(Result.Changes, Upgrades);
  return Result;
}

} // namespace texmigrate
