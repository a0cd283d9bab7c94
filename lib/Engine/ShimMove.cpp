#include "Engine/ShimMove.h"
#include "Engine/ShimCopy.h"
#include "Engine/ShimPlaces.h"
#include "Support/Paths.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
using llvm::sys::path::filename;
using llvm::sys::path::parent_path;

namespace {

struct Inclusion {
  FileId File;
  unsigned Offset;
  ShimPart Part;
};

} // namespace

/// By the folder of the copy, or an empty name for an installed shim.
static std::map<std::string, std::vector<Inclusion>>
findInclusions(const Sources &All) {
  std::map<std::string, std::vector<Inclusion>> Result;
  for (const FileId File : All.filesMentioning("texshim")) {
    const StringRef Path = All.Files[File].Path;
    if (isShimHeader(Path) || !isCFamily(All.Files[File].Kind))
      continue;
    for (const Include &Next : All.Files.includes(File))
      for (const ShimPart Part : {ShimPart::Runtime, ShimPart::Driver}) {
        if (!isShimHeader(Next.Name) || filename(Next.Name) != shimHeader(Part))
          continue;
        const std::string Header =
            Next.Targets.size() == 1 ? All.Files[Next.Targets[0]].Path
            : Next.Angled            ? ""
                                     : joinPath(parent_path(Path), Next.Name);
        Result[parent_path(Header).str()].push_back({File, Next.Offset, Part});
      }
  }
  return Result;
}

/// A build file or a script that names one of the shim's files, if any.
static std::optional<FileId> findOtherUser(const Sources &All) {
  for (const FileId File : llvm::seq(All.Files.size())) {
    bool Names = false;
    if (!isCFamily(All.Files[File].Kind) &&
        filename(All.Files[File].Path) != ConfigFileName)
      All.Files.peek(
          File, [&](StringRef Text) { Names = Text.contains("texshim/"); });
    if (Names)
      return File;
  }
  return std::nullopt;
}

static void respell(Editor &Edits, ShimPlaces &Shim, const Inclusion &Old) {
  const Lexed &Code = Edits.All[Old.File];
  const Directive &Line = Code.directiveOf(Code.tokenAt(Old.Offset));
  // The tree also lists what only looks like an include, in a comment.
  if (!isShimHeader(includedName(Code, Line)))
    return;
  const TokenRange Name{Line.Argument, Line.Tokens.Last};
  if (const std::string New = Shim.spell(Old.File, Old.Part);
      New != Code.text(Name))
    Edits.replace(Old.File, Name, New);
}

Error moveShim(Editor &Edits, const Config &Settings, ShimPlaces &Shim,
               Conversion &Result) {
  if (Settings.Uses != Runtime::Shim ||
      (!Settings.InstalledShim && Settings.ShimDirectory.empty()))
    return Error::success();
  const Sources &All = Edits.All;
  const Project &Input = All.Files.project();
  const std::string Target =
      Settings.InstalledShim ? "" : joinPath(Settings.ShimDirectory, "texshim");
  for (const auto &[Folder, Inclusions] : findInclusions(All)) {
    const std::string Shown = relativePath(Folder, Input.Top);
    auto IsEditable = [&](const Inclusion &Next) {
      return All.Files[Next.File].Editable;
    };
    if (Folder == Target || llvm::none_of(Inclusions, IsEditable))
      continue;
    Expected<ShimChanges> Removal =
        Folder.empty() ? ShimChanges() : removeShim(Input, Folder);
    if (!Removal)
      return Removal.takeError();
    // A unit must not end up with two copies.
    if (!Removal->Kept.empty() || !llvm::all_of(Inclusions, IsEditable)) {
      Result.Advice.push_back(
          "the shim is not moved from " +
          (Folder.empty() ? "<texshim>" : Shown) + ", because " +
          (Removal->Kept.empty()
               ? "files outside the given paths use it too"
               : relativePath(Removal->Kept, Input.Top) +
                     " was changed, is newer or serves kernels that are "
                     "compiled at run time"));
      continue;
    }
    for (const Inclusion &Next : Inclusions)
      respell(Edits, Shim, Next);
    if (Removal->Changes.empty())
      continue;
    if (const std::optional<FileId> User = findOtherUser(All);
        User || !Input.selects(Folder)) {
      Result.Advice.push_back(
          "nothing includes " + Shown + " any more; delete it" +
          (User ? ", and see to " + All.describe(*User) : ""));
      continue;
    }
    Result.ShimFolders.push_back(Folder);
    llvm::append_range(Result.Changes, Removal->Changes);
  }
  return Error::success();
}

} // namespace texmigrate
