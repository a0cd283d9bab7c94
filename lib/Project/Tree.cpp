// Queries on a loaded Tree: texts, and the include graph.

#include "Project/Tree.h"
#include "Support/Paths.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace path = llvm::sys::path;

std::string nameKey(StringRef Path) {
  const auto Separator = std::find_if(
      Path.rbegin(), Path.rend(), [](char C) { return C == '/' || C == '\\'; });
  return Path.take_back(Separator - Path.rbegin()).lower();
}

FileId Tree::add(SourceFile File) {
  ByName[nameKey(File.Path)].push_back(size());
  for (const std::string &Alias : File.Aliases)
    if (auto &Named = ByName[nameKey(Alias)];
        Named.empty() || Named.back() != size())
      Named.push_back(size());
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

std::vector<Skipped> Tree::skipped() const {
  std::vector<Skipped> Result = NotWalked;
  for (const SourceFile &File : Files)
    if (File.Selected && File.Kind >= FileKind::Build)
      Result.push_back({File.Path, Skipped::NotSource});
  sortUnique(Result);
  return Result;
}

void Tree::peek(FileId Id, function_ref<void(StringRef)> Visit) const {
  const SourceFile &File = Files[Id];
  if (File.Text)
    return Visit(*File.Text);
  // The walk has reported unreadable files, and writing notices one that has
  // changed since.
  if (!File.Read)
    Visit(llvm::expectedToOptional(Input->read(File.Path)).value_or(""));
  else if (llvm::errorToBool(withText(File, Visit)))
    Visit("");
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
  File.Resolved = File.Guessed = false;
  scan(File, Text);
  File.Text = std::move(Text);
}

/// Finds a file by its path, outside the walked folders too.
std::optional<FileId> Tree::open(StringRef Path) {
  if (const std::optional<FileId> Known = find(Path);
      Known && Files[*Known].Read)
    return Known;
  if (!llvm::sys::fs::is_regular_file(Path) && !Input->Unsaved.contains(Path))
    return std::nullopt;
  SourceFile Outside;
  Outside.Path = realPath(Path);
  const std::optional<FileId> Known = find(Outside.Path);
  if (!Known) {
    Outside.Untracked = Input->ignores(Outside.Path, false);
    Outside.Ignored =
        Outside.Untracked && !Input->Excludes->covers(Outside.Path, false);
  }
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

/// Whether most lines of `Copy` are also in `Original`.
static bool resembles(StringRef Copy, StringRef Original) {
  llvm::DenseSet<StringRef> Lines;
  Lines.insert_range(llvm::split(Original, '\n'));
  size_t Shared = 0, Total = 0;
  for (const StringRef Line : llvm::split(Copy, '\n')) {
    Total += Line.size();
    Shared += Lines.contains(Line) ? Line.size() : 0;
  }
  return 2 * Shared > Total;
}

/// A build may copy headers to an ignored folder and compile with the copies.
/// What has to change is the file that it copies from.
FileId Tree::originalOf(FileId File, StringRef Name) {
  if (!Files[File].Untracked)
    return File;
  SmallVector<FileId> Originals;
  for (const FileId Other : ByName.lookup(nameKey(Name)))
    if (!Files[Other].Untracked && Files[Other].Read)
      peek(Other, [&](StringRef Text) {
        if (resembles(text(File), Text))
          Originals.push_back(Other);
      });
  return Originals.size() == 1 ? Originals.front() : File;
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
  auto OpenBeside = [&](StringRef Path) {
    return OpenIn(path::parent_path(Path));
  };
  if (!Directive.Angled && (OpenBeside(Files[From].Path) ||
                            llvm::any_of(Files[From].Aliases, OpenBeside)))
    return;
  // The toolkit's headers are never read, but a project may carry its own copy
  // of a library.
  const bool IsSystem = isSystemHeader(Name);
  if (!IsSystem && llvm::any_of(Directories, OpenIn)) {
    if (const FileId Original = originalOf(Directive.Targets[0], Name);
        !Files[From].Untracked && Original != From)
      Directive.Targets = {Original};
  } else if (!IsSystem || StringRef(Name).contains('/')) {
    resolveByEnding(From, Directive, Name);
  }
}

void Tree::resolveByEnding(FileId From, Include &Directive, StringRef Name) {
  // From best to worst. The project's own files come before ignored ones, which
  // may be stale copies of them.
  std::array<SmallVector<FileId>, 4> Ranks;
  const auto Named = ByName.find(nameKey(Name));
  if (Named == ByName.end())
    return;
  const std::string Relative =
      joinPath(path::parent_path(Files[From].Path), Name);
  const std::string Ending = joinPath("/", Name);
  for (const FileId Id : Named->second) {
    const SourceFile &File = Files[Id];
    if (!Directive.Angled &&
        StringRef(File.Path).equals_insensitive(Relative)) {
      Directive.Targets = {Id};
      return;
    }
    if (Id == From || !File.Read || (File.Untracked && isSystemHeader(Name)))
      continue;
    const bool IsDoubtful = File.Untracked && !Files[From].Untracked;
    auto Rank = [&](StringRef Path) {
      const bool IsExact = Path.ends_with(Ending);
      if (!IsExact && !Path.ends_with_insensitive(Ending))
        return false;
      Ranks[(IsDoubtful ? 2 : 0) + (IsExact ? 0 : 1)].push_back(Id);
      return true;
    };
    std::ignore = Rank(File.Path) || llvm::any_of(File.Aliases, Rank);
  }
  for (const ArrayRef<FileId> Candidates : Ranks)
    if (Directive.Targets.empty())
      Directive.Targets = nearest(Candidates, From);
  if (Directive.Targets.size() == 1 && !Files[From].Untracked)
    if (const FileId Original = originalOf(Directive.Targets[0], Name);
        Original != From)
      Directive.Targets = {Original};
}

/// All includes, of which the computed ones may still lack their targets.
llvm::MutableArrayRef<Include> Tree::literalIncludes(FileId Id) {
  SourceFile &File = Files[Id];
  if (std::exchange(File.Resolved, true))
    return File.Includes;
  const Flags Given = Input->flagsFor(File.Path);
  if (File.Kind == FileKind::Cuda || File.Kind == FileKind::Cxx)
    for (const std::string &Forced : llvm::reverse(Given.ForcedIncludes))
      File.Includes.insert(File.Includes.begin(), {Forced, 0, false});
  for (Include &Directive : File.Includes)
    if (!Directive.Computed)
      resolve(Id, Directive, Given.IncludeDirs);
  return File.Includes;
}

ArrayRef<Include> Tree::includes(FileId Id) {
  const llvm::MutableArrayRef<Include> All = literalIncludes(Id);
  if (!std::exchange(Files[Id].Guessed, true))
    for (Include &Directive : All)
      if (Directive.Computed)
        guessTargets(Id, Directive);
  return All;
}

void Tree::indexIncludes() {
  auto Note = [&](auto &List) {
    if (List.empty() || List.back() != IndexedIncluders)
      List.push_back(IndexedIncluders);
  };
  for (; IndexedIncluders < size(); ++IndexedIncluders)
    for (const Include &Directive : Files[IndexedIncluders].Includes) {
      if (Directive.Computed)
        Note(WithComputedIncludes);
      else if (!Directive.Angled || StringRef(Directive.Name).contains('.'))
        Note(IncludersByName[nameKey(Directive.Name)]);
      if (!Directive.Macro.empty())
        Note(DefinersByMacro[Directive.Macro]);
    }
}

static bool leadsTo(ArrayRef<Include> Directives, FileId File, bool Computed) {
  return llvm::any_of(Directives, [&](const Include &Directive) {
    return Directive.Computed == Computed &&
           llvm::is_contained(Directive.Targets, File);
  });
}

std::vector<FileId> Tree::literalIncluders(FileId Id) {
  indexIncludes();
  std::vector<std::string> Names = {nameKey(Files[Id].Path)};
  llvm::append_range(Names, llvm::map_range(Files[Id].Aliases, nameKey));
  sortUnique(Names);
  std::vector<FileId> Result;
  for (const std::string &Name : Names)
    for (const FileId From : IncludersByName.lookup(Name))
      if (From != Id && leadsTo(literalIncludes(From), Id, false))
        Result.push_back(From);
  return Result;
}

ArrayRef<FileId> Tree::includers(FileId Id) {
  std::optional<std::vector<FileId>> &Known = Files[Id].Includers;
  if (Known)
    return *Known;
  std::vector<FileId> Result = literalIncluders(Id);
  // A copy, since resolving an include can add to the list.
  for (const FileId From : std::vector(WithComputedIncludes))
    if (From != Id && leadsTo(includes(From), Id, true))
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

bool Tree::isUnit(FileId Id) {
  const SourceFile &File = Files[Id];
  if (includers(Id).empty() || Input->Database.contains(File.Path) ||
      (!isHeader(File.Kind) && literalIncluders(Id).empty()))
    return true;
  // A wrapper for HIP is no way to build it for CUDA.
  if (File.Kind == FileKind::Cuda && llvm::all_of(includers(Id), [&](FileId F) {
        return Files[F].Kind == FileKind::Cxx &&
               llvm::any_of(includes(F), [](const Include &Next) {
                 return StringRef(Next.Name).starts_with("hip/hip_runtime");
               });
      }))
    return true;
  // What a build has generated, such as a unity file, says nothing about how
  // the project's own files are compiled elsewhere.
  auto IsGenerated = [&](FileId F) {
    return Files[F].Untracked || Files[F].IsTemplate;
  };
  return !IsGenerated(Id) && llvm::all_of(includers(Id), IsGenerated) &&
         llvm::all_of(reachable(Id,
                                [&](FileId Next, std::vector<FileId> &Pending) {
                                  llvm::append_range(Pending, includers(Next));
                                }),
                      [&](FileId F) { return F == Id || IsGenerated(F); });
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
    if (isUnit(File) && llvm::binary_search(closure(File), Id))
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
