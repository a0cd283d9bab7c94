#include "Project/Git.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace fs = llvm::sys::fs;
using llvm::DataExtractor;
using llvm::sys::path::parent_path;

static bool isRepository(StringRef Directory) {
  return fs::exists(Directory + "/.git");
}

std::string findRepository(StringRef Directory) {
  while (!Directory.empty() && !isRepository(Directory))
    Directory = parent_path(Directory);
  return Directory.str();
}

/// Git's own encoding of a number, which is not LEB128.
static uint64_t readOffset(DataExtractor &Data, DataExtractor::Cursor &At) {
  uint8_t Byte = Data.getU8(At);
  uint64_t Value = Byte & 0x7F;
  while (Byte & 0x80) {
    Byte = Data.getU8(At);
    Value = ((Value + 1) << 7) | (Byte & 0x7F);
  }
  return Value;
}

static std::optional<GitIndex>
readIndex(DataExtractor &Data, DataExtractor::Cursor &At, unsigned HashBytes) {
  constexpr unsigned StatusBytes = 40, HasMoreFlags = 0x4000,
                     LengthMask = 0xFFF, LongestPath = 1 << 15;
  const StringRef Signature = Data.getBytes(At, 4);
  const uint32_t Version = Data.getU32(At);
  if (Signature != "DIRC" || Version < 2 || Version > 4)
    return std::nullopt;
  GitIndex Result;
  std::string Path;
  for (uint32_t Left = Data.getU32(At); Left; --Left) {
    const uint64_t Start = At.tell();
    Data.skip(At, StatusBytes + HashBytes);
    const uint16_t Flags = Data.getU16(At);
    Data.skip(At, Flags & HasMoreFlags ? 2 : 0);
    // Version 4 stores a path as a change to the end of the one before.
    const uint64_t Dropped = Version == 4 ? readOffset(Data, At) : Path.size();
    if (Dropped > Path.size())
      return std::nullopt;
    Path.resize(Path.size() - Dropped);
    Path += Data.getCStrRef(At);
    if (Version < 4)
      Data.skip(At, (Start - At.tell()) % 8);
    if (!At || Path.size() > LongestPath ||
        std::min<size_t>(Path.size(), LengthMask) != (Flags & LengthMask))
      return std::nullopt;
    Result.Paths.push_back(Path);
  }
  while (At && At.tell() + HashBytes < Data.size()) {
    const StringRef Extension = Data.getBytes(At, 4);
    const StringRef Body = Data.getBytes(At, Data.getU32(At));
    if (Extension == "link")
      Result.SharedIndex =
          "sharedindex." + llvm::toHex(Body.take_front(HashBytes), true);
  }
  if (!At || At.tell() + HashBytes != Data.size())
    return std::nullopt;
  return Result;
}

std::optional<GitIndex> parseGitIndex(StringRef Bytes) {
  DataExtractor Data(Bytes, /*IsLittleEndian=*/false, 0);
  // The file does not say whether it holds SHA-1 or SHA-256 hashes, but its
  // lengths only add up for one of them.
  for (const unsigned HashBytes : {20, 32}) {
    DataExtractor::Cursor At(0);
    std::optional<GitIndex> Result = readIndex(Data, At, HashBytes);
    llvm::consumeError(At.takeError());
    if (Result)
      return Result;
  }
  return std::nullopt;
}

static Expected<GitIndex> loadIndex(const std::string &Path) {
  if (!fs::exists(Path))
    return GitIndex();
  Expected<std::string> Bytes = readFile(Path, 16 * limits::SourceBytes);
  if (!Bytes)
    return Bytes.takeError();
  if (std::optional<GitIndex> Index = parseGitIndex(*Bytes))
    return std::move(*Index);
  return makeError("cannot tell which files git tracks: '" + Path +
                   "' is damaged, or in an unknown format");
}

/// A submodule or a linked work tree has files that say where git's folder is.
static std::string followPointer(const std::string &File, StringRef Prefix,
                                 const std::string &Otherwise) {
  const std::string Text =
      llvm::expectedToOptional(readFile(File, limits::SettingsBytes))
          .value_or("");
  StringRef Target = Text;
  return Target.consume_front(Prefix) && !Target.empty()
             ? joinPath(parent_path(File), Target.trim())
             : Otherwise;
}

Expected<GitView> GitView::open(StringRef Repository) {
  const std::string DotGit = joinPath(Repository, ".git"),
                    Own = followPointer(DotGit, "gitdir:", DotGit),
                    Common = followPointer(Own + "/commondir", "", Own);
  Expected<GitIndex> Index = loadIndex(Own + "/index");
  if (!Index)
    return Index.takeError();
  if (!Index->SharedIndex.empty()) {
    Expected<GitIndex> Shared = loadIndex(joinPath(Own, Index->SharedIndex));
    if (!Shared)
      return Shared.takeError();
    llvm::append_range(Index->Paths, Shared->Paths);
  }
  if (!llvm::is_sorted(Index->Paths))
    llvm::sort(Index->Paths);
  GitView Result;
  Result.Tracked = std::make_shared<TrackedFiles>(
      TrackedFiles{Repository.str(), std::move(Index->Paths)});
  Result.addRules(Repository, Common + "/info/exclude");
  return Result;
}

void GitView::addRules(StringRef Directory, StringRef File) {
  if (const auto Text =
          llvm::expectedToOptional(readFile(File, limits::SettingsBytes))) {
    auto Extended = std::make_shared<IgnoreRules>(std::move(Rules));
    Extended->add(Directory, *Text);
    Rules = std::move(Extended);
  }
}

void GitView::readIgnoreFile(StringRef Directory) {
  addRules(Directory, joinPath(Directory, ".gitignore"));
}

bool GitView::matches(StringRef Entry, bool IsDirectory) const {
  return InMatchedFolder || (Rules && Rules->matches(Entry, IsDirectory));
}

GitView GitView::enter(StringRef Directory) const {
  GitView Result = *this;
  Result.InMatchedFolder = matches(Directory, true);
  return Result;
}

Expected<GitView> GitView::descend(StringRef From, StringRef Directory) const {
  if (Directory.size() <= From.size())
    return *this;
  if (isRepository(Directory))
    return open(Directory);
  Expected<GitView> Above = descend(From, parent_path(Directory));
  if (!Above)
    return Above;
  Above->readIgnoreFile(parent_path(Directory));
  return Above->enter(Directory);
}

bool GitView::ignores(StringRef Entry, bool IsDirectory) const {
  if (!matches(Entry, IsDirectory))
    return false;
  if (!Tracked)
    return true;
  const std::string Name = relativePath(Entry, Tracked->Repository),
                    Folder = Name + "/";
  const auto Below = llvm::lower_bound(Tracked->Paths, Folder);
  return !llvm::binary_search(Tracked->Paths, Name) &&
         (Below == Tracked->Paths.end() || !Below->starts_with(Folder));
}

} // namespace texmigrate
