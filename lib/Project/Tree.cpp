// Queries on a loaded Tree: texts, and the include graph.

#include "Project/Tree.h"
#include "Support/Paths.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace path = llvm::sys::path;

static std::string nameKey(StringRef Path) {
  return path::filename(Path, path::Style::windows).lower();
}

FileId Tree::add(SourceFile File) {
  ByName[nameKey(File.Path)].push_back(size());
  Files.push_back(std::move(File));
  return size() - 1;
}

std::optional<FileId> Tree::find(StringRef Path) const {
  if (const auto Named = ByName.find(nameKey(Path)); Named != ByName.end())
    for (const FileId File : Named->second)
      if (Files[File].Path == Path)
        return File;
  return std::nullopt;
}

void Tree::peek(FileId Id, function_ref<void(StringRef)> Visit) const {
  const SourceFile &File = Files[Id];
  if (File.Text)
    return Visit(*File.Text);
  // The walk has reported unreadable files, and writing notices one that has
  // changed since.
  Visit(llvm::expectedToOptional(Input->read(File.Path)).value_or(""));
}

StringRef Tree::text(FileId Id) {
  std::optional<std::string> &Kept = Files[Id].Text;
  if (!Kept)
    peek(Id, [&](StringRef Text) { Kept = Text.str(); });
  return Kept ? StringRef(*Kept) : "";
}

void Tree::replace(FileId Id, std::string Text) {
  SourceFile &File = Files[Id];
  File.Includes.clear();
  File.Resolved = false;
  scan(File, Text);
  File.Text = std::move(Text);
}

/// Finds a file by its path, outside the walked folders too.
std::optional<FileId> Tree::open(StringRef Path) {
  if (const std::optional<FileId> Known = find(Path);
      Known && Files[*Known].Read)
    return Known;
  if (!llvm::sys::fs::is_regular_file(Path))
    return std::nullopt;
  SourceFile Outside;
  Outside.Path = realPath(Path);
  const std::optional<FileId> Known = find(Outside.Path);
  const FileId Id = Known ? *Known : add(std::move(Outside));
  if (SourceFile &File = Files[Id]; !File.Read) {
    File.Kind =
        isCFamily(kindOfFile(Path)) ? kindOfFile(Path) : FileKind::Header;
    llvm::consumeError(read(File));
  }
  return Id;
}

SmallVector<FileId, 1> Tree::nearest(ArrayRef<FileId> Candidates,
                                     FileId To) const {
  if (Candidates.size() < 2)
    return SmallVector<FileId, 1>(Candidates);
  SmallVector<FileId, 1> Best;
  size_t Longest = 0;
  for (const FileId File : Candidates) {
    const size_t Shared =
        commonDirectory(Files[To].Path, Files[File].Path).size();
    if (Shared > Longest)
      Best.clear();
    if (Shared >= Longest)
      Best.push_back(File);
    Longest = std::max(Longest, Shared);
  }
  return Best;
}

void Tree::resolve(FileId From, Include &Directive,
                   ArrayRef<std::string> Directories) {
  const std::string Name =
      path::convert_to_slash(Directive.Name, path::Style::windows);
  auto OpenIn = [&](StringRef Directory) {
    if (const std::optional<FileId> File = open(joinPath(Directory, Name)))
      Directive.Targets = {*File};
    return !Directive.Targets.empty();
  };
  const StringRef Beside = path::parent_path(Files[From].Path);
  if (!Directive.Angled && OpenIn(Beside))
    return;
  // The toolkit's headers are never read, but a project may carry its own copy
  // of a library.
  const bool IsSystem = isSystemHeader(Name);
  if (!IsSystem && llvm::any_of(Directories, OpenIn))
    return;
  if (IsSystem && !StringRef(Name).contains('/'))
    return;

  const std::string Relative = joinPath(Beside, Name);
  const std::string Ending = joinPath("/", Name);
  SmallVector<FileId> Exact, AnyCase;
  for (const FileId File : ByName.lookup(nameKey(Name))) {
    const StringRef Path = Files[File].Path;
    if (!Directive.Angled && Path.equals_insensitive(Relative)) {
      Directive.Targets = {File};
      return;
    }
    if (File != From && Files[File].Read && Path.ends_with_insensitive(Ending))
      (Path.ends_with(Ending) ? Exact : AnyCase).push_back(File);
  }
  Directive.Targets = nearest(Exact.empty() ? AnyCase : Exact, From);
}

ArrayRef<Include> Tree::includes(FileId Id) {
  SourceFile &File = Files[Id];
  if (std::exchange(File.Resolved, true))
    return File.Includes;
  const Flags Given = Input->flagsFor(File.Path);
  if (File.Kind == FileKind::Cuda || File.Kind == FileKind::Cxx)
    for (const std::string &Forced : llvm::reverse(Given.ForcedIncludes))
      File.Includes.insert(File.Includes.begin(), {Forced, 0, false});
  for (Include &Directive : File.Includes)
    resolve(Id, Directive, Given.IncludeDirs);
  return File.Includes;
}

ArrayRef<FileId> Tree::includers(FileId Id) {
  for (; IndexedIncluders < size(); ++IndexedIncluders)
    for (const Include &Directive : Files[IndexedIncluders].Includes)
      if (!Directive.Angled || StringRef(Directive.Name).contains('.'))
        IncludersByName[nameKey(Directive.Name)].push_back(IndexedIncluders);
  std::optional<std::vector<FileId>> &Known = Files[Id].Includers;
  if (Known)
    return *Known;
  std::vector<FileId> Result;
  for (const FileId From : IncludersByName.lookup(nameKey(Files[Id].Path)))
    if (From != Id &&
        llvm::any_of(includes(From), [&](const Include &Directive) {
          return llvm::is_contained(Directive.Targets, Id);
        }))
      Result.push_back(From);
  sortUnique(Result);
  return Known.emplace(std::move(Result));
}

/// The files reachable from `Start`, sorted.
static std::vector<FileId>
reachable(FileId Start,
          function_ref<void(FileId, std::vector<FileId> &)> AddNeighbours) {
  llvm::DenseSet<FileId> Seen;
  std::vector<FileId> Pending = {Start}, Result;
  while (!Pending.empty()) {
    const FileId File = Pending.back();
    Pending.pop_back();
    if (!Seen.insert(File).second)
      continue;
    Result.push_back(File);
    AddNeighbours(File, Pending);
  }
  llvm::sort(Result);
  return Result;
}

ArrayRef<FileId> Tree::closure(FileId Unit) {
  std::optional<std::vector<FileId>> &Known = Files[Unit].Closure;
  if (Known)
    return *Known;
  return Known.emplace(
      reachable(Unit, [&](FileId File, std::vector<FileId> &Pending) {
        for (const Include &Directive : includes(File))
          llvm::append_range(Pending, targetsFor(Directive, Unit));
      }));
}

ArrayRef<FileId> Tree::unitsOf(FileId Id) {
  std::optional<std::vector<FileId>> &Known = Files[Id].Units;
  if (Known)
    return *Known;
  std::vector<FileId> Units;
  for (const FileId File :
       reachable(Id, [&](FileId Next, std::vector<FileId> &Pending) {
         llvm::append_range(Pending, includers(Next));
       })) {
    if ((includers(File).empty() ||
         Input->Database.contains(Files[File].Path)) &&
        llvm::binary_search(closure(File), Id))
      Units.push_back(File);
  }
  return Known.emplace(Units.empty() ? std::vector<FileId>{Id}
                                     : std::move(Units));
}

std::vector<FileId> Tree::companions(FileId File) {
  llvm::DenseSet<FileId> Seen;
  for (const FileId Unit : unitsOf(File))
    Seen.insert_range(closure(Unit));
  std::vector<FileId> Result(Seen.begin(), Seen.end());
  llvm::sort(Result);
  return Result;
}

} // namespace texmigrate
