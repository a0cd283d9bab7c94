#include "Engine/ShimCopy.h"
#include "Strings/NvrtcHeader.h"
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

static std::string sourceOf(StringRef Name) {
  const StringRef Text = embeddedText((SourceFolder + Name).str());
  if (Name == shimHeader(ShimPart::Nvrtc))
    return makeNvrtcHeader();
  // The stamp follows, in a comment of C.
  return Text.str() + (Name == shimHeader(ShimPart::Python) ? "# " : "");
}

static void addWithIncludes(const std::string &Name,
                            std::set<std::string> &Names) {
  if (!Names.insert(Name).second)
    return;
  if (Name == shimHeader(ShimPart::Python))
    for (const ShimPart Part : {ShimPart::DriverForC, ShimPart::PyCudaHelpers})
      addWithIncludes(shimHeader(Part).str(), Names);
  const std::string Source = sourceOf(Name);
  for (StringRef Line : llvm::split(Source, '\n'))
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

namespace {

/// A file of a user's copy, split at its stamp.
struct CopiedFile {
  StringRef Body;
  bool IsStamped, IsUntouched, IsReplaceable;

  explicit CopiedFile(StringRef Text) {
    StringRef Stamp;
    std::tie(Body, Stamp) = Text.rsplit(StampStart);
    const auto [Version, Sum] = Stamp.split(StampMiddle);
    IsStamped = !Sum.empty();
    IsUntouched = Sum.rtrim() == checksum(Body) + " */";
    IsReplaceable = IsUntouched && !isNewer(Version);
  }
};

} // namespace

static bool isLinked(StringRef Path) {
  return realPath(Path) != Path || llvm::sys::fs::is_symlink_file(Path);
}

static FileChange replacement(const std::string &Path, const std::string &Text,
                              std::string With) {
  return {Path, Text, {{0, unsigned(Text.size()), std::move(With)}}};
}

/// Removes what an older copy has beyond `Current`. Files without a stamp are
/// the project's own.
static Error removeOthers(const Project &Input, StringRef Folder,
                          const std::set<std::string> &Current,
                          ShimChanges &Upgrade) {
  std::error_code Failure;
  for (llvm::sys::fs::recursive_directory_iterator
           Next(Folder, Failure, /*follow_symlinks=*/false),
       End;
       Next != End && !Failure; Next.increment(Failure)) {
    const std::string &Path = Next->path();
    if (Current.contains(relativePath(Path, Folder)) || isLinked(Path) ||
        !llvm::sys::fs::is_regular_file(Path))
      continue;
    Expected<std::string> Text = Input.read(Path);
    if (!Text)
      return Text.takeError();
    const CopiedFile Found(*Text);
    if (Found.IsReplaceable) {
      Upgrade.Changes.push_back(replacement(Path, *Text, ""));
      Upgrade.Changes.back().Removes = true;
    } else if (Found.IsStamped) {
      Upgrade.Kept = Path;
    }
  }
  return Error::success();
}

Expected<ShimChanges> removeShim(const Project &Input, StringRef Folder) {
  ShimChanges Result;
  if (Error Failure = removeOthers(Input, Folder, {}, Result))
    return Failure;
  for (const ShimPart Part : {ShimPart::Nvrtc, ShimPart::Python})
    if (const std::string Path = joinPath(Folder, shimHeader(Part));
        llvm::sys::fs::exists(Path))
      Result.Kept = Path;
  return Result;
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
       {ShimPart::Runtime, ShimPart::Driver, ShimPart::DriverForC,
        ShimPart::Nvrtc, ShimPart::Python, ShimPart::PyCudaHelpers})
    if (llvm::sys::fs::exists(joinPath(Folder, shimHeader(Part))))
      addWithIncludes(shimHeader(Part).str(), Present);
  Present.insert(Wanted.begin(), Wanted.end());

  // An upgrade happens whole or not at all; what is missing is always added.
  ShimChanges Result, Upgrade;
  for (const std::string &Name : Present) {
    const std::string Path = joinPath(Folder, Name);
    const std::string Source = sourceOf(Name);
    const bool IsLinked = isLinked(Path);
    if (!IsLinked && !llvm::sys::fs::exists(Path) &&
        !Input.Unsaved.contains(Path)) {
      (Wanted.contains(Name) ? Result : Upgrade)
          .Changes.push_back({Path, std::nullopt, {{0, 0, stamped(Source)}}});
      continue;
    }
    Expected<std::string> Text = Input.read(Path);
    if (!Text)
      return Text.takeError();
    // An editor creates a file empty, and fills it only if its user saves.
    if (StringRef(*Text).trim().empty() && !IsLinked) {
      Result.Changes.push_back(replacement(Path, *Text, stamped(Source)));
      continue;
    }
    const CopiedFile Found(*Text);
    if (checksum(Found.Body) == checksum(Source) &&
        (Found.IsUntouched || !Found.IsStamped))
      continue;
    if ((!Found.IsStamped || IsLinked) && Wanted.contains(Name))
      return makeError("'" + Path +
                       "' is not a file of texshim; choose another place for "
                       "the shim with --shim-dir");
    if (Found.IsReplaceable && !IsLinked)
      Upgrade.Changes.push_back(replacement(Path, *Text, stamped(Source)));
    else
      Upgrade.Kept = Path;
  }
  if (!Upgrade.Changes.empty())
    if (Error Failure = removeOthers(Input, Folder, Present, Upgrade))
      return Failure;
  Result.Kept = Upgrade.Kept;
  if (Result.Kept.empty())
    llvm::append_range(Result.Changes, Upgrade.Changes);
  return Result;
}

} // namespace texmigrate
