#include "Engine/ShimPlaces.h"
#include "Engine/Engine.h"
#include "Engine/HelperCopy.h"
#include "Engine/ShimCopy.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;
using llvm::sys::path::parent_path;

static std::optional<ShimPart> partNamed(StringRef Path) {
  for (const ShimPart Part : {ShimPart::Runtime, ShimPart::Driver})
    if (isShimHeader(Path) && filename(Path) == shimHeader(Part))
      return Part;
  return std::nullopt;
}

void ShimPlaces::Copy::addIncluder(FileId File, StringRef Header) {
  Use.Includers.insert(File);
  Use.Files.insert(Header.str());
  // The other header includes this one.
  if (isShimHeader(Header))
    Use.Files.insert(
        joinPath(parent_path(Header), shimHeader(ShimPart::Runtime)));
}

ShimPlaces::ShimPlaces(const Sources &All, const Config &Settings,
                       const ShimNeeds &Needs)
    : All(All), Input(All.Files.project()), Settings(Settings) {
  if (isInstalled())
    return;
  if (!Settings.ShimDirectory.empty()) {
    Copies[folderIn(Settings.ShimDirectory)];
    findIncluders();
    return;
  }
  findCopies();
  findIncluders();
  placePublicCopies(Needs);
  placeHelper(Needs);
}

std::string ShimPlaces::folderIn(StringRef Parent) const {
  return placesHelper() ? Parent.str() : joinPath(Parent, "texshim");
}

const FileLists &ShimPlaces::lists() {
  return Lists ? *Lists : Lists.emplace(All);
}

/// The copies that earlier runs wrote, except in code that is not the user's.
void ShimPlaces::findCopies() {
  for (const FileId File : llvm::seq(All.Files.size())) {
    const StringRef Path = All.Files[File].Path;
    if ((placesHelper() ? filename(Path) == HelperFile
                        : partNamed(Path).has_value()) &&
        isWithin(Path, Input.extent()) && !All.Files[File].Ignored &&
        !Input.Excludes->covers(Path, false) &&
        (placesHelper() ||
         All.Files.text(File).contains("written by texmigrate")))
      Copies[parent_path(Path).str()];
  }
}

/// Converted code keeps the copy that it includes, and gets it back if it is
/// gone or was never saved.
void ShimPlaces::findIncluders() {
  if (placesHelper())
    return;
  for (const FileId File : All.filesMentioning("texshim")) {
    if (!All.Files[File].Editable || isShimHeader(All.Files[File].Path))
      continue;
    for (const Include &Next : All.Files.includes(File)) {
      const std::optional<ShimPart> Part = partNamed(Next.Name);
      if (!Part || Next.Angled)
        continue;
      const std::string Header =
          Next.Targets.size() == 1
              ? All.Files[Next.Targets[0]].Path
              : joinPath(parent_path(All.Files[File].Path), Next.Name);
      const std::string Folder = parent_path(Header).str();
      const StringRef Text =
          Next.Targets.empty() ? "" : All.Files.text(Next.Targets[0]);
      const bool MayChange = Settings.ShimDirectory.empty()
                                 ? isWithin(Folder, Input.extent()) &&
                                       !Input.Excludes->covers(Header, false)
                                 : Copies.contains(Folder);
      if (!MayChange ||
          (!Text.empty() && !Text.contains("written by texmigrate")))
        continue;
      Copy &Used = Copies[Folder];
      if (Text.empty())
        Used.Parts.insert(*Part);
      Used.addIncluder(File, Header);
      Chosen[File] = Folder;
    }
  }
}

/// The project's own, or that of a submodule or nested repository.
std::string ShimPlaces::repositoryOf(StringRef Path) const {
  StringRef Folder = parent_path(Path);
  while (Folder.size() > Input.extent().size() && !fs::exists(Folder + "/.git"))
    Folder = parent_path(Folder);
  return Folder.str();
}

std::optional<std::string> ShimPlaces::nearestCopy(StringRef To,
                                                   StringRef Within) const {
  std::optional<std::string> Best;
  for (const std::string &Folder : llvm::make_first_range(Copies))
    if (isWithin(Folder, Within) &&
        repositoryOf(joinPath(Folder, HelperFile)) == repositoryOf(To) &&
        (!Best || commonDirectory(To, Folder).size() >
                      commonDirectory(To, *Best).size()))
      Best = Folder;
  return Best;
}

/// Beside the headers, since the top of include/ is shared with other packages
/// once it is installed.
void ShimPlaces::placePublicCopies(const ShimNeeds &Needs) {
  std::set<FileId> Headers;
  for (const std::set<Place> &Places : llvm::make_second_range(Needs))
    for (const Place At : Places)
      if (isHeader(All.Files[At.File].Kind) && !Chosen.contains(At.File))
        Headers.insert(At.File);
  std::map<std::string, std::vector<FileId>> ByPublicFolder;
  for (const FileId File : Headers) {
    const StringRef Path = All.Files[File].Path;
    if (const auto Public = lists().publicFolderOf(Path, repositoryOf(Path)))
      ByPublicFolder[*Public].push_back(File);
  }
  for (const auto &[Public, Files] : ByPublicFolder) {
    const StringRef First = All.Files[Files.front()].Path;
    StringRef Shared = parent_path(First);
    for (const FileId File : Files)
      Shared = commonDirectory(Shared, All.Files[File].Path);
    const std::string Folder =
        nearestCopy(First, Public).value_or(folderIn(Shared));
    Copies[Folder];
    for (const FileId File : Files)
      Chosen[File] = Folder;
  }
}

/// In the deepest folder that holds all its users in a repository.
void ShimPlaces::placeHelper(const ShimNeeds &Needs) {
  const auto Users = Needs.find(ShimPart::Helper);
  if (Users == Needs.end())
    return;
  std::map<std::string, StringRef> ByRepository;
  for (const Place At : Users->second) {
    const StringRef Path = All.Files[At.File].Path;
    const std::string Repository = repositoryOf(Path);
    if (nearestCopy(Path, Repository))
      continue;
    StringRef &Shared =
        ByRepository.try_emplace(Repository, parent_path(Path)).first->second;
    Shared = commonDirectory(Shared, Path);
  }
  for (const StringRef Folder : llvm::make_second_range(ByRepository))
    Copies[Folder.str()];
}

std::string ShimPlaces::folderFor(FileId File) const {
  if (!Settings.ShimDirectory.empty())
    return folderIn(Settings.ShimDirectory);
  if (const auto Known = Chosen.find(File); Known != Chosen.end())
    return Known->second;
  const StringRef Path = All.Files[File].Path;
  const std::string Repository = repositoryOf(Path);
  return nearestCopy(Path, Repository)
      .value_or(
          folderIn(isWithin(Repository, Input.Top) ? Repository : Input.Top));
}

std::string ShimPlaces::spell(FileId File, ShimPart Part) {
  const StringRef Name = shimHeader(Part);
  const SourceFile &Source = All.Files[File];
  const std::string Folder = isInstalled() ? "" : folderFor(File),
                    Header = joinPath(Folder, Name);
  Copy &Used = Copies[Folder];
  Used.Parts.insert(Part);
  Used.addIncluder(File, Header);
  if (Part == ShimPart::Driver &&
      llvm::any_of(All.Files.unitsOf(File), [&](FileId Main) {
        return All.Files[Main].Kind == FileKind::C;
      })) {
    Used.Parts.insert(ShimPart::DriverForC);
    Used.Use.Files.insert(joinPath(Folder, shimHeader(ShimPart::DriverForC)));
  }
  if (isInstalled())
    return "<texshim/" + Name.str() + ">";

  // A compiler looks beside the symlink that it was given, not beside the file.
  std::set<std::string> Starts = {parent_path(Source.Path).str()};
  for (const std::string &Alias : Source.Aliases)
    Starts.insert(realPath(parent_path(Alias)));
  const std::string Relative = relativePath(Header, parent_path(Source.Path));
  if (llvm::all_of(Starts, [&](const std::string &Start) {
        return joinPath(Start, Relative) == Header;
      }))
    return "\"" + Relative + "\"";
  const std::string Beside = shimPath(Part);
  for (const std::string &Start : Starts)
    Forwarders[joinPath(Start, Beside)] = Header;
  return "\"" + Beside + "\"";
}

void ShimPlaces::addForwarders(Conversion &Result) const {
  for (const auto &[Path, Header] : Forwarders) {
    if (fs::exists(Path) ||
        llvm::any_of(Result.Changes,
                     [&](const FileChange &C) { return C.Path == Path; }))
      continue;
    if (!placesHelper())
      Result.ShimFolders.push_back(parent_path(Path).str());
    Result.Changes.push_back(
        {Path,
         std::nullopt,
         {{0, 0,
           "/* For a source that a symlink puts in several folders. */\n"
           "#include \"" +
               relativePath(Header, parent_path(Path)) + "\"\n"}}});
  }
}

/// A name of the shim that the edit uses, and that no file in `Folder` has.
static StringRef nameLackedBy(const Sources &All, StringRef Folder,
                              const Edit &Added) {
  auto Has = [&](StringRef Name) {
    return llvm::any_of(llvm::seq(All.Files.size()), [&](FileId File) {
      return isWithin(All.Files[File].Path, Folder) &&
             isCFamily(All.Files[File].Kind) &&
             !All.occurrences(File, Name).empty();
    });
  };
  for (const StringRef After :
       llvm::drop_begin(llvm::split(Added.Text, "texshim::"))) {
    const StringRef Name =
        After.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
    // Files that declare nothing may forward to a shim elsewhere.
    if (!Has(Name) && Has("namespace"))
      return Name;
  }
  return "";
}

/// A copy that stays as it is must serve the code that this run writes.
Error ShimPlaces::checkKeptCopy(StringRef Folder, StringRef Kept,
                                Conversion &Result) const {
  const std::string Shown = relativePath(Kept, Input.Top);
  bool IsUsed = false;
  for (const FileChange &Change : Result.Changes) {
    const std::optional<FileId> File = All.Files.find(Change.Path);
    if (!File || Result.isPartOfShim(Change) || folderFor(*File) != Folder)
      continue;
    for (const Edit &Added : Change.Edits) {
      IsUsed |= StringRef(Added.Text).contains("texshim");
      if (const StringRef Name = nameLackedBy(All, Folder, Added);
          !Name.empty())
        return makeError("the converted code needs texshim::" + Name +
                         ", but the shim cannot be renewed because '" + Shown +
                         "' was changed; move its folder away and run again");
    }
  }
  if (IsUsed)
    Result.Advice.push_back(
        Shown + " was changed or is newer, so the shim stays as it is");
  return Error::success();
}

Error ShimPlaces::addHelper(const HelperContents &Helper,
                            Conversion &Result) const {
  std::vector<std::string> Paths;
  for (const auto &[Folder, Used] : Copies)
    if (const std::string Path = joinPath(Folder, HelperFile);
        !Used.Parts.empty() || fs::exists(Path))
      Paths.push_back(Path);
  if (Helper.Parts.empty() &&
      llvm::all_of(llvm::make_second_range(Copies),
                   [](const Copy &Used) { return Used.Parts.empty(); }))
    return Error::success();
  Expected<std::vector<FileChange>> Changes =
      installHelper(Input, Paths, Helper);
  if (!Changes)
    return Changes.takeError();
  for (const FileChange &Change : *Changes)
    if (!Change.Before)
      Result.Advice.push_back(relativePath(Change.Path, Input.Top) +
                              " is added; commit it with the rest");
  llvm::append_range(Result.Changes, *Changes);
  addForwarders(Result);
  return Error::success();
}

Error ShimPlaces::install(const HelperContents &Helper,
                          Conversion &Result) const {
  if (placesHelper())
    return addHelper(Helper, Result);
  auto Shown = [&](StringRef Path) { return relativePath(Path, Input.Top); };
  for (const auto &[Folder, Used] : Copies) {
    if (Used.Parts.contains(ShimPart::DriverForC))
      Result.Advice.push_back("a host is written in C: add " +
                              (Folder.empty() ? "texshim" : Shown(Folder)) +
                              "/driver.cpp to its build");
    // A copy that only other paths use is not this run's business.
    if (isInstalled() || (Used.Use.Includers.empty() && !Input.selects(Folder)))
      continue;
    const auto Parts = llvm::to_vector(Used.Parts);
    Expected<ShimChanges> Shim = installShim(Input, Folder, Parts);
    if (!Shim)
      return Shim.takeError();
    Result.ShimFolders.push_back(Folder);
    llvm::append_range(Result.Changes, Shim->Changes);
    if (!Shim->Kept.empty())
      if (Error Failure = checkKeptCopy(Folder, Shim->Kept, Result))
        return Failure;
  }
  addForwarders(Result);
  for (const std::string &Folder : Result.ShimFolders) {
    const auto Added = llvm::find_if(Result.Changes, [&](const FileChange &C) {
      return !C.Before && isWithin(C.Path, Folder);
    });
    if (Added == Result.Changes.end())
      continue;
    Result.Advice.push_back("the shim is added in " + Shown(Folder) +
                            "; commit it with the rest");
    if (isWithin(Folder, Input.extent()) && Input.ignores(Added->Path, false))
      Result.Warnings.push_back("git ignores " + Shown(Folder) +
                                "; add it with `git add -f`, or choose another "
                                "place with --shim-dir");
  }
  return Error::success();
}

std::vector<Blocker> ShimPlaces::findMissingFromLists() {
  std::vector<ShimUse> Uses;
  for (const auto &[Folder, Used] : Copies) {
    ShimUse Use = Used.Use;
    // Scripts that an earlier run converted are not among the includers.
    if (const std::string Module =
            joinPath(Folder, shimHeader(ShimPart::Python));
        All.Files.find(Module) && Input.selects(Folder))
      Use.Files.insert(Module);
    if (!isInstalled() && !Use.Files.empty())
      Uses.push_back(std::move(Use));
  }
  return Uses.empty() ? std::vector<Blocker>() : lists().findMissing(Uses);
}

} // namespace texmigrate
