#include "Fixups/FileLists.h"
#include "Fixups/PythonPackages.h"
#include "Fixups/SourceSearch.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace path = llvm::sys::path;
namespace {

/// A statement that installs a header.
struct Installation {
  const BuildFile *File;
  const Statement *In;
  std::string Source; ///< The header's folder, or the folder that is copied.
  std::string Destination; ///< Where `Source` goes, as the build spells it.
  bool TakesShim;          ///< It copies every .h file below `Source`.
};

} // namespace

static SmallVector<StringRef> wordsOf(StringRef Text) {
  SmallVector<StringRef> Words;
  llvm::SplitString(Text, Words, " \t\r\n\\");
  return Words;
}

static bool matches(StringRef Pattern, StringRef Path) {
  Expected<llvm::GlobPattern> Glob = llvm::GlobPattern::create(Pattern);
  if (!Glob)
    return llvm::consumeError(Glob.takeError()), false;
  return Glob->match(Path);
}

/// A path as a build file spells it, made absolute.
static std::string resolve(const BuildFile &File, StringRef Spelled,
                           StringRef Root) {
  const StringRef Folder = path::parent_path(File.Path);
  const auto [Variable, Rest] = takeVariable(Spelled);
  if (Variable.contains("CURRENT") || Variable == "srcdir")
    return joinPath(Folder, Rest.ltrim('/'));
  if (Variable.ends_with("SOURCE_DIR") || Variable == "top_srcdir")
    return joinPath(Root, Rest.ltrim('/'));
  return joinPath(Folder, Spelled);
}

/// Follows the variables that the same file sets, or fills from a pattern.
static bool listsHeader(const BuildFile &File, ArrayRef<StringRef> Items,
                        StringRef Header, StringRef Root, unsigned Depth = 0) {
  return llvm::any_of(Items, [&](StringRef Item) {
    const auto [Variable, Rest] = takeVariable(Item);
    if (Variable.empty() || !Rest.empty())
      return Item.contains('*') ? matches(resolve(File, Item, Root), Header)
                                : resolve(File, Item, Root) == Header;
    return Depth < 3 &&
           llvm::any_of(
               File.Statements,
               [&](const Statement &Set) {
                 if (File.Kind != BuildKind::CMake)
                   return assignedVariable(Set) == Variable &&
                          listsHeader(File, wordsOf(Set.Text.split('=').second),
                                      Header, Root, Depth + 1);
                 const SmallVector<StringRef> Values = Set.arguments();
                 const bool IsGlob = Set.command() == "file" &&
                                     Values.size() > 1 && Values[1] == Variable;
                 return (IsGlob || assignedVariable(Set) == Variable) &&
                        listsHeader(File, Values, Header, Root, Depth + 1);
               });
  });
}

static StringRef argumentAfter(ArrayRef<StringRef> Arguments, StringRef Key) {
  const ArrayRef<StringRef> Rest =
      Arguments.drop_until([&](StringRef Next) { return Next == Key; });
  return Rest.size() > 1 ? Rest[1] : "";
}

static std::optional<Installation> installedByCMake(const BuildFile &File,
                                                    const Statement &In,
                                                    StringRef Header,
                                                    StringRef Root) {
  const SmallVector<StringRef> All = In.arguments();
  ArrayRef<StringRef> Arguments = All;
  if (Arguments.empty())
    return std::nullopt;
  const StringRef Form = Arguments.consume_front();
  auto From = [](ArrayRef<StringRef> Words, StringRef Key) {
    return Words.drop_until([&](StringRef Next) { return Next == Key; });
  };
  if (Form == "TARGETS")
    Arguments = From(Arguments, "PUBLIC_HEADER");
  StringRef Destination = argumentAfter(Arguments, "DESTINATION");
  if (argumentAfter(Arguments, "TYPE") == "INCLUDE")
    Destination = "include";
  if (Destination.empty())
    return std::nullopt;
  const ArrayRef<StringRef> Items = Arguments.take_until(
      [](StringRef Next) { return isOneOf(Next, {"DESTINATION", "TYPE"}); });
  auto IsPublicHeader = [&](const Statement &Other) {
    const SmallVector<StringRef> Words = Other.arguments();
    SmallVector<StringRef> Values;
    argumentAfter(Words, "PUBLIC_HEADER").split(Values, ';');
    return listsHeader(File, Values, Header, Root);
  };
  if (Form == "FILES"
          ? listsHeader(File, Items, Header, Root)
          : Form == "TARGETS" && llvm::any_of(File.Statements, IsPublicHeader))
    return Installation{&File, &In, path::parent_path(Header).str(),
                        Destination.str(), false};
  if (Form != "DIRECTORY")
    return std::nullopt;
  for (const StringRef Item : Items) {
    const std::string Folder = resolve(File, Item, Root);
    const ArrayRef<StringRef> Filters = From(Arguments, "FILES_MATCHING");
    auto Passes = [&](StringRef Name) {
      return Filters.empty() || llvm::any_of(Filters, [&](StringRef Pattern) {
               return matches(Pattern, Name);
             });
    };
    if (isWithin(Header, Folder) && Passes(path::filename(Header)))
      return Installation{&File, &In, Folder,
                          Item.ends_with("/")
                              ? Destination.str()
                              : joinPath(Destination, path::filename(Folder)),
                          Passes("texshim.h")};
  }
  return std::nullopt;
}

/// As with `pkginclude_HEADERS = a.h`, which goes to $(pkgincludedir).
static std::optional<Installation> installedByAutomake(const BuildFile &File,
                                                       const Statement &In,
                                                       StringRef Header,
                                                       StringRef Root) {
  StringRef Prefix = assignedVariable(In);
  const bool KeepsFolders = Prefix.consume_front("nobase_");
  Prefix.consume_front("dist_");
  if (!Prefix.consume_back("_HEADERS") ||
      isOneOf(Prefix, {"noinst", "check"}) ||
      !listsHeader(File, wordsOf(In.Text.split('=').second), Header, Root))
    return std::nullopt;
  std::string Destination = ("$(" + Prefix + "dir)").str();
  const StringRef Folder = path::parent_path(Header);
  if (KeepsFolders)
    Destination += "/" + relativePath(Folder, path::parent_path(File.Path));
  return Installation{&File, &In, Folder.str(), Destination, false};
}

static std::optional<Installation> installationOf(const BuildSearch &Search,
                                                  StringRef Header) {
  const StringRef Root = Search.All.Files.project().extent();
  for (const BuildFile &File : Search.Files)
    for (const Statement &In : File.Statements) {
      std::optional<Installation> Found;
      if (File.Kind == BuildKind::CMake && In.command() == "install")
        Found = installedByCMake(File, In, Header, Root);
      else if (File.Path.ends_with(".am"))
        Found = installedByAutomake(File, In, Header, Root);
      if (Found)
        return Found;
    }
  return std::nullopt;
}

std::optional<std::string> FileLists::publicFolderOf(StringRef Header,
                                                     StringRef Root) const {
  if (std::optional<Installation> Found = installationOf(Search, Header);
      Found && isWithin(Found->Source, Root))
    return std::move(Found->Source);
  for (StringRef Folder = path::parent_path(Header);
       Folder.size() > Root.size(); Folder = path::parent_path(Folder))
    if (path::filename(Folder) == "include")
      return Folder.str();
  return std::nullopt;
}

namespace {

/// Collects what one copy of the shim lacks.
class ListCompleter {
public:
  ListCompleter(const BuildSearch &Search, const ShimUse &Use,
                std::vector<Blocker> &Found)
      : Search(Search), Files(Search.All.Files), Use(Use), Found(Found),
        Folder(path::parent_path(*Use.Files.begin())) {}

  void run() {
    for (const FileId Includer : Use.Includers)
      if (isHeader(Files[Includer].Kind))
        if (const auto Installed = installationOf(Search, Files[Includer].Path))
          addToInstallation(*Installed);
    if (const std::optional<FileId> Manifest = nearest("MANIFEST.in"))
      addToManifest(*Manifest);
    if (const std::optional<FileId> Makefile = nearest("Makefile.am");
        Makefile && !IsDistributed)
      addToDistribution(*Makefile);
    addToPackages();
  }

private:
  /// Above the shim, or else above a file that includes it.
  std::optional<FileId> nearest(StringRef Name) const {
    SmallVector<StringRef> Starts = {Folder};
    if (Name == "Makefile.am")
      for (const FileId Includer : Use.Includers)
        Starts.push_back(Files[Includer].Path);
    for (const StringRef Start : Starts)
      for (StringRef Above = path::parent_path(Start);
           isWithin(Above, Files.project().extent());
           Above = path::parent_path(Above))
        if (const std::optional<FileId> File =
                Files.find(joinPath(Above, Name)))
          return File;
    return std::nullopt;
  }

  /// The shim's files that `List` does not name yet, as it would spell them.
  std::string missingFrom(FileId List) const {
    SmallVector<std::string> Names;
    for (const std::string &Path : Use.Files) {
      std::string Name =
          relativePath(Path, path::parent_path(Files[List].Path));
      if (!Files.text(List).contains(Name))
        Names.push_back(std::move(Name));
    }
    return llvm::join(Names, " ");
  }

  void add(FileId List, size_t After, const Twine &Lines) {
    if (!Completed.insert(List).second)
      return;
    const StringRef Text = Files.text(List);
    const unsigned At = nextLineStart(Text, After);
    const bool LacksLineEnd =
        At && Text[At - 1] != '\n' && Text[At - 1] != '\r';
    Blocker &Missing = Found.emplace_back(Blocker{
        MissingShimTopic,
        {relativePath(Folder, path::parent_path(Files[List].Path))},
        "add `" + llvm::join(llvm::split(Lines.str(), '\n'), "` and `") + "`",
        List,
        unsigned(lineStart(Text, After))});
    if (Files[List].Editable)
      Missing.Fix = {
          {At, 0,
           withLineEnds(((LacksLineEnd ? "\n" : "") + Lines + "\n").str(), Text,
                        After)}};
  }

  void addToInstallation(const Installation &Installed) {
    const BuildFile &File = *Installed.File;
    const bool IsCMake = File.Kind == BuildKind::CMake;
    IsDistributed |= !IsCMake;
    const std::string Names = missingFrom(File.Id);
    if (Names.empty() ||
        (Installed.TakesShim && isWithin(Folder, Installed.Source)))
      return;
    const std::string Destination =
        StringRef(Installed.Destination).rtrim('/').str() + "/" +
        relativePath(Folder, Installed.Source);
    if (IsCMake)
      add(File.Id, Installed.In->end(),
          indentAt(File.Source, Installed.In->Offset) + "install(FILES " +
              Names + " DESTINATION " + Destination + ")");
    else
      add(File.Id, File.Source.size(),
          "texshimdir = " + Destination + "\ntexshim_HEADERS = " + Names);
  }

  void addToPackages() {
    const StringRef Package = path::parent_path(Folder);
    if (!Use.Files.contains(joinPath(Folder, "__init__.py")) ||
        !Files.find(joinPath(Package, "__init__.py")))
      return;
    for (const StringRef Name : {"setup.py", "setup.cfg", "pyproject.toml"})
      if (const std::optional<FileId> Settings = nearest(Name))
        if (std::optional<Blocker> Missing =
                findMissingPackage(Files, *Settings, path::filename(Package)))
          Found.push_back(std::move(*Missing));
  }

  void addToManifest(FileId Manifest) {
    const StringRef Text = Files.text(Manifest),
                    Top = path::parent_path(Files[Manifest].Path);
    for (const StringRef Line : llvm::split(Text, '\n')) {
      const SmallVector<StringRef> Words = wordsOf(Line);
      if (Words.size() < 2)
        continue;
      const bool IsAbove = isWithin(Folder, joinPath(Top, Words[1])),
                 TakesHeaders = llvm::is_contained(Words, "*.h") ||
                                llvm::is_contained(Words, "*");
      if ((Words[0] == "graft" && IsAbove) ||
          (Words[0] == "recursive-include" && IsAbove && TakesHeaders) ||
          (Words[0] == "global-include" && TakesHeaders))
        return;
    }
    if (const std::string Names = missingFrom(Manifest); !Names.empty())
      add(Manifest, Text.size(), "include " + Names);
  }

  void addToDistribution(FileId Makefile) {
    const BuildFile File(Makefile, Files[Makefile].Path, BuildKind::Make,
                         Files.text(Makefile));
    bool IsSet = false;
    for (const Statement &In : File.Statements) {
      if (assignedVariable(In) != "EXTRA_DIST")
        continue;
      IsSet = true;
      for (const StringRef Item : wordsOf(In.Text.split('=').second))
        if (isWithin(Folder, resolve(File, Item, Files.project().extent())))
          return;
    }
    if (const std::string Names = missingFrom(Makefile); !Names.empty())
      add(Makefile, File.Source.size(),
          (IsSet ? "EXTRA_DIST += " : "EXTRA_DIST = ") + Names);
  }

  const BuildSearch &Search;
  Tree &Files;
  const ShimUse &Use;
  std::vector<Blocker> &Found;
  const StringRef Folder;
  std::set<FileId> Completed;
  bool IsDistributed = false; ///< automake distributes what it installs.
};

} // namespace

std::vector<Blocker> FileLists::findMissing(ArrayRef<ShimUse> Uses) const {
  std::vector<Blocker> Found;
  for (const ShimUse &Use : Uses)
    if (!Use.Files.empty())
      ListCompleter(Search, Use, Found).run();
  return Found;
}

} // namespace texmigrate
