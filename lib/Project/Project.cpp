#include "Project/Project.h"
#include "Project/FileKind.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace fs = llvm::sys::fs;
using llvm::sys::path::parent_path;

bool Project::selects(StringRef Path) const {
  for (; Path.size() >= Top.size(); Path = parent_path(Path))
    if (namesFile(Path))
      return true;
  return false;
}

Expected<std::string> Project::read(StringRef Path) const {
  const auto Open = Unsaved.find(Path);
  return Open == Unsaved.end() ? readFile(Path, limits::SourceBytes)
                               : Open->second;
}

Flags Project::flagsFor(StringRef Path) const {
  if (Database.empty())
    return CommonFlags;
  auto Entry = Database.lower_bound(Path);
  auto Shared = [&](auto Other) {
    return commonDirectory(Path, Other->first).size();
  };
  if (Entry == Database.end() ||
      (Entry != Database.begin() && Shared(std::prev(Entry)) > Shared(Entry)))
    --Entry;
  Flags Result = Entry->second;
  Result.ForceCuda &= Entry->first == Path;
  llvm::append_range(Result.IncludeDirs, CommonFlags.IncludeDirs);
  llvm::append_range(Result.ForcedIncludes, CommonFlags.ForcedIncludes);
  llvm::append_range(Result.Macros, CommonFlags.Macros);
  if (!CommonFlags.Standard.empty())
    Result.Standard = CommonFlags.Standard;
  Result.Relocatable |= CommonFlags.Relocatable;
  Result.ExtendedLambda |= CommonFlags.ExtendedLambda;
  Result.RelaxedConstexpr |= CommonFlags.RelaxedConstexpr;
  return Result;
}

bool Project::ignores(StringRef Path, bool IsDirectory) const {
  if (Path == extent() || !isWithin(Path, extent()))
    return false;
  std::optional<GitView> Around =
      llvm::expectedToOptional(Git.descend(extent(), parent_path(Path)));
  if (Around)
    Around->readIgnoreFile(parent_path(Path));
  return Around && Around->ignores(Path, IsDirectory);
}

static Error findRoot(Project &Result) {
  Result.Root = findRepository(Result.Top);
  if (Result.Root.empty()) {
    Result.Root = Result.Settings.Directory;
    return Error::success();
  }
  if (Error Failure = GitView::open(Result.Root).moveInto(Result.Git))
    return Failure;
  // A tree inside an ignored folder, such as a download under build/, is a
  // project of its own.
  if (Result.ignores(Result.Top, true)) {
    const std::string &Configured = Result.Settings.Directory;
    Result.Root = Result.ignores(Configured, true) ? Configured : "";
    Result.Git = {};
  }
  return Error::success();
}

/// All that `check` takes from a database is that a file with an unusual name
/// is CUDA. Looking for such a name is far quicker than parsing.
static bool listsUnusualFile(StringRef Path) {
  const std::string Text =
      llvm::expectedToOptional(readFile(Path, 16 * limits::SourceBytes))
          .value_or("");
  return llvm::any_of(
      llvm::drop_begin(llvm::split(Text, "\"file\"")), [](StringRef Rest) {
        return kindOfFile(Rest.split('"').second.split('"').first) ==
               FileKind::Other;
      });
}

static Error loadDatabase(Project &Result, StringRef Named) {
  constexpr llvm::StringLiteral Name = "compile_commands.json";
  if (!Named.empty())
    return readCompileDatabase(realPath(fs::is_directory(Named)
                                            ? joinPath(Named, Name)
                                            : Named))
        .moveInto(Result.Database);
  for (const std::string &Directory :
       {Result.Top, Result.Top + "/build", Result.extent(),
        Result.extent() + "/build"}) {
    const std::string Path = joinPath(Directory, Name);
    if (!fs::exists(Path))
      continue;
    if (!Result.Converting && !listsUnusualFile(Path))
      break;
    Error Failure = readCompileDatabase(Path).moveInto(Result.Database);
    if (!Failure)
      break;
    if (std::string Warning = toString(std::move(Failure)) + "; it is not used";
        !llvm::is_contained(Result.Warnings, Warning))
      Result.Warnings.push_back(std::move(Warning));
  }
  return Error::success();
}

Expected<Project> openProject(const ProjectRequest &Request) {
  Project Result;
  Result.Jobs = Request.Jobs;
  Result.Converting = Request.Converting;
  Result.Unsaved = Request.Unsaved;
  for (const std::string &Given :
       Request.Paths.empty() ? std::vector<std::string>{"."} : Request.Paths) {
    const std::string Path = realPath(Given);
    fs::file_status Status;
    if (const std::error_code Cause = fs::status(Given, Status);
        Cause && !Request.Unsaved.contains(Path))
      return fileError("open", Given, Cause);
    const StringRef Directory =
        fs::is_directory(Status) ? Path : parent_path(Path);
    Result.Top = (Result.Top.empty() ? Directory
                                     : commonDirectory(Directory, Result.Top))
                     .str();
    Result.Paths.push_back(Path);
  }
  sortUnique(Result.Paths);
  if (Error Failure = findConfig(Result.Top).moveInto(Result.Settings))
    return Failure;

  if (Error Failure = findRoot(Result))
    return Failure;

  llvm::copy_if(
      Request.Context, std::back_inserter(Result.Context),
      [&](StringRef Path) { return !isWithin(Path, Result.extent()); });

  const std::string Here = realPath(".");
  auto Excludes = std::make_shared<IgnoreRules>();
  for (const std::string &Pattern : Result.Settings.Exclude)
    Excludes->add(Result.Settings.Directory, Pattern);
  for (const std::string &Pattern : Request.Excludes)
    for (const std::string &Directory : {Here, Result.Top})
      Excludes->add(Directory, StringRef(Pattern).starts_with(Directory + "/")
                                   ? Pattern.substr(Directory.size())
                                   : Pattern);
  Result.Excludes = std::move(Excludes);

  readFlags(Result.Settings.Flags, Result.Settings.Directory,
            Result.CommonFlags);
  readFlags(Request.CompilerFlags, Here, Result.CommonFlags);
  if (Request.Converting || llvm::any_of(Result.Paths, [](StringRef Path) {
        return fs::is_directory(Path);
      }))
    if (Error Failure = loadDatabase(Result, Request.BuildDirectory))
      return Failure;
  return Result;
}

} // namespace texmigrate
