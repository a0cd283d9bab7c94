#include "Verify/Verify.h"
#include "Support/Limits.h"
#include "Support/Parallel.h"
#include "Support/Paths.h"
#include "Verify/Errors.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {
namespace fs = llvm::sys::fs;

Expected<std::string> findNvcc(StringRef Named) {
  std::vector<std::string> Candidates = {Named.empty() ? "nvcc" : Named.str()};
  if (Named.empty())
    for (const std::string &Toolkit :
         {llvm::sys::Process::GetEnv("CUDA_HOME").value_or(""),
          llvm::sys::Process::GetEnv("CUDA_PATH").value_or(""),
          std::string("/usr/local/cuda")})
      Candidates.push_back(Toolkit + "/bin/nvcc");
  for (const std::string &Name : Candidates)
    if (const llvm::ErrorOr<std::string> Path =
            llvm::sys::findProgramByName(Name);
        Path && fs::can_execute(*Path))
      return *Path;
  return makeError("cannot find " + Candidates.front() +
                   "; put nvcc on PATH, or name it with --nvcc");
}

namespace {

/// nvcc hands its arguments to a shell of its own. So it is given only names
/// that mean nothing to a shell, which stand for the others in a scratch
/// folder.
class Command {
public:
  Command(StringRef Nvcc, std::string Scratch)
      : Arguments{Nvcc.str()}, Scratch(std::move(Scratch)) {}

  std::vector<std::string> Arguments;

  static bool isHarmless(StringRef Text) {
    return llvm::all_of(Text, [](char C) {
      return llvm::isAlnum(C) || StringRef("/._-+=").contains(C);
    });
  }

  std::string link(StringRef Path) {
    if (isHarmless(Path))
      return Path.str();
    const std::string Link =
        Scratch + "-link" + std::to_string(Arguments.size());
    std::ignore = fs::create_link(Path, Link);
    return Link;
  }

  /// A file with `Text` in it.
  std::string file(StringRef Ending, StringRef Text) {
    const std::string Path =
        Scratch + "-" + std::to_string(Arguments.size()) + Ending.str();
    std::error_code Cause;
    llvm::raw_fd_ostream(Path, Cause) << Text;
    return Path;
  }

  /// The file keeps its folder, in which its includes are looked up.
  std::string source(StringRef Path, StringRef Ending) {
    const StringRef Name = llvm::sys::path::filename(Path);
    std::string Linked =
        link(llvm::sys::path::parent_path(Path)) + "/" + Name.str();
    if (isHarmless(Name))
      return Linked;
    return file(Ending, Name.contains('"') ? "#include <" + Linked + ">\n"
                                           : "#include \"" + Linked + "\"\n");
  }

  void add(std::initializer_list<std::string> More) {
    llvm::append_range(Arguments, More);
  }

private:
  std::string Scratch;
};

} // namespace

/// The folders that make the unit's includes resolve as they did for `rewrite`.
static std::vector<std::string> inferIncludeDirs(Tree &Files, FileId Main) {
  std::vector<std::string> Result;
  for (const FileId File :
       llvm::concat<const FileId>(ArrayRef(Main), Files.closure(Main))) {
    for (const Include &Next : Files.includes(File)) {
      for (const FileId Target :
           ArrayRef(Files.targetsFor(Next, Main)).take_front().vec()) {
        StringRef Folder = Files[Target].Path;
        if ((!Next.Angled &&
             Folder == joinPath(llvm::sys::path::parent_path(Files[File].Path),
                                Next.Name)) ||
            !Folder.consume_back(joinPath("/", Next.Name)) ||
            llvm::is_contained(Result, Folder))
          continue;
        Result.push_back(Folder.str());
      }
    }
  }
  return Result;
}

/// A tree may choose among the system's compilers, but not name any program.
static bool isSystemCompiler(StringRef Program) {
  static const llvm::Regex Pattern(
      "^(/usr/bin/)?(gcc|g\\+\\+|cc|c\\+\\+|clang|clang\\+\\+)(-[0-9]+)?$");
  return Pattern.match(Program);
}

/// The user's choice wins over the config file's, and that over the database's.
static void addToolchain(const Project &Input, const Flags &OfUnit,
                         const Flags &OfUser, Command &Result) {
  const std::array Choices = {&OfUser, &Input.CommonFlags, &OfUnit};
  for (const Flags *From : Choices) {
    llvm::append_range(Result.Arguments, From->Architectures);
    if (!From->Architectures.empty())
      break;
  }
  for (const Flags *From : Choices)
    if (From == &OfUser ? !From->HostCompiler.empty()
                        : isSystemCompiler(From->HostCompiler))
      return Result.add({"-ccbin", From->HostCompiler});
}

static Command commandFor(Sources &All, FileId Main, StringRef Nvcc,
                          const Flags &OfUser, const std::string &Scratch) {
  const SourceFile &File = All.Files[Main];
  Flags Options = All.Files.project().flagsFor(File.Path);
  llvm::append_range(Options.IncludeDirs, inferIncludeDirs(All.Files, Main));
  const bool IsCuda = File.Kind <= FileKind::CudaHeader || Options.ForceCuda ||
                      All.hasLaunches(Main);
  Command Result(Nvcc, Scratch);
  Result.add({"-c", "-w", "-o", Scratch + ".o", "-x",
              IsCuda                     ? "cu"
              : File.Kind == FileKind::C ? "c"
                                         : "c++"});
  addToolchain(All.Files.project(), Options, OfUser, Result);
  if (!Options.Standard.empty() && File.Kind != FileKind::C)
    Result.add({"-std=" + Options.Standard});
  if (Options.Relocatable)
    Result.add({"-rdc=true"});
  if (Options.ExtendedLambda)
    Result.add({"--extended-lambda"});
  if (Options.RelaxedConstexpr)
    Result.add({"--expt-relaxed-constexpr"});
  for (const std::string &Folder : Options.IncludeDirs)
    Result.add({"-I" + Result.link(Folder)});
  for (const Flags::Macro &Macro : Options.Macros) {
    const auto [Name, Value] = StringRef(Macro.Text).split('=');
    if (Command::isHarmless(Macro.Text))
      Result.add({(Macro.Defined ? "-D" : "-U") + Macro.Text});
    else if (Macro.Defined)
      Result.add(
          {"-include",
           Result.file(".h", ("#define " + Name + " " + Value + "\n").str())});
  }
  for (const std::string &Forced : Options.ForcedIncludes)
    Result.add(
        {"-include", llvm::sys::path::is_absolute(Forced)
                         ? Result.source(Forced, ".h")
                         : Result.file(".h", "#include <" + Forced + ">\n")});
  Result.add({Result.source(File.Path, IsCuda ? ".cu" : ".cpp")});
  return Result;
}

static std::vector<FileId> unitsReaching(Tree &Files,
                                         function_ref<bool(FileId)> IsWanted) {
  std::vector<FileId> Units;
  for (const FileId File : llvm::seq(Files.size()))
    if (isCFamily(Files[File].Kind) && IsWanted(File) &&
        !StringRef(Files[File].Path).contains("/texshim/"))
      llvm::append_range(Units, Files.unitsOf(File));
  sortUnique(Units);
  // A header that nothing includes need not compile alone.
  llvm::erase_if(Units, [&](FileId F) {
    return !Files[F].Selected || isHeader(Files[F].Kind) || Files[F].IsTemplate;
  });
  return Units;
}

/// Those that reach texture code or another removal, or else all CUDA units.
static std::vector<FileId> unitsToCompile(Sources &All,
                                          ArrayRef<Blocker> Blockers) {
  Tree &Files = All.Files;
  std::set<FileId> Others;
  for (const FileId File : filesThatDependOnVersion(All))
    Others.insert(File);
  for (const Blocker &Next : Blockers)
    Others.insert(Next.File);
  std::vector<FileId> Units = unitsReaching(Files, [&](FileId F) {
    return Files[F].Interesting || Others.contains(F);
  });
  if (!Units.empty())
    return Units;
  return unitsReaching(
      Files, [&](FileId F) { return Files[F].Kind == FileKind::Cuda; });
}

namespace {

struct Run {
  int Status = 0;
  std::string Output;
  std::string Problem; ///< Why it did not start, or how it ended.
  bool DidNotStart = false;
};

} // namespace

static Run runLogged(ArrayRef<std::string> Arguments, const std::string &Log) {
  Run Result;
  Result.Status = llvm::sys::ExecuteAndWait(
      Arguments.front(),
      std::vector<StringRef>(Arguments.begin(), Arguments.end()), std::nullopt,
      {"", Log, Log}, 0, 0, &Result.Problem, &Result.DidNotStart);
  Result.Output =
      llvm::expectedToOptional(readFile(Log, 16 * limits::SourceBytes))
          .value_or("");
  return Result;
}

static CompilerError unexplainedFailure(StringRef Program, const Run &Failed,
                                        StringRef Path) {
  return {CompilerError::Other,
          {code::CompileError, Severity::Error,
           (Program + " failed: " + Failed.Problem +
            StringRef(Failed.Output).trim().take_back(300))
               .str(),
           Path.str()}};
}

/// Calls `Work` with a folder that is removed afterwards.
static Expected<Verification>
withScratch(function_ref<Expected<Verification>(const std::string &)> Work) {
  llvm::SmallString<128> Scratch;
  if (const std::error_code Cause =
          fs::createUniqueDirectory("texmigrate", Scratch))
    return fileError("create", "a temporary folder", Cause);
  const llvm::scope_exit Remove(
      [&] { std::ignore = fs::remove_directories(Scratch); });
  return Work(std::string(Scratch));
}

Expected<Verification> verify(Workspace &Work, StringRef Nvcc,
                              const Flags &OfUser, const Progress &Report) {
  Sources &All = Work.sources();
  const std::vector<Blocker> Blockers = findBlockers(All);
  const std::vector<FileId> Units = unitsToCompile(All, Blockers);
  if (Units.empty())
    return makeError("there is no CUDA unit to compile; name a folder that has "
                     "one, or run the project's own build with --build");
  ErrorReader Reader(All, Blockers);
  return withScratch([&](const std::string &Scratch) -> Expected<Verification> {
    Verification Result{Units.size()};
    Result.AllHaveTextures = Units == unitsReaching(All.Files, [&](FileId F) {
                               return All.Files[F].Interesting;
                             });
    std::mutex Mutex;
    size_t Done = 0;
    std::string Unstartable;
    forEachIndex(Units.size(), Work.project().Jobs, [&](size_t Index) {
      const std::string Base = Scratch + "/unit" + std::to_string(Index);
      std::unique_lock Lock(Mutex);
      const Command Compile = commandFor(All, Units[Index], Nvcc, OfUser, Base);
      const std::string Path = All.Files[Units[Index]].Path;
      Lock.unlock();
      const Run Compiled = runLogged(Compile.Arguments, Base + ".log");
      std::ignore = fs::remove(Base + ".o");
      Lock.lock();
      if (Compiled.DidNotStart)
        Unstartable = Compiled.Problem;
      if (Compiled.Status) {
        std::vector<CompilerError> Errors = Reader.read(Compiled.Output, Path);
        if (Errors.empty())
          Errors.push_back(unexplainedFailure("nvcc", Compiled, Path));
        Result.FailedUnits.push_back(Path);
        llvm::append_range(Result.Errors, Errors);
      }
      if (Report)
        Report(++Done, Units.size());
    });
    if (!Unstartable.empty())
      return makeError("cannot run '" + Nvcc + "': " + Unstartable);
    // nvcc was not given the build's flags, so it could not object to them.
    for (const Blocker &Next : Blockers)
      if (!isCFamily(All.Files[Next.File].Kind))
        Result.Errors.push_back(
            {CompilerError::Blocker, diagnoseBlocker(All, Next)});
    llvm::sort(Result.FailedUnits);
    sortErrors(Result.Errors);
    return Result;
  });
}

Expected<Verification> verifyBuild(Workspace &Work, StringRef BuildCommand) {
  return withScratch([&](const std::string &Scratch) -> Expected<Verification> {
    // The errors are read in English.
    const Run Built = runLogged(
        {"/bin/sh", "-c", "export LANGUAGE=en\n" + BuildCommand.str()},
        Scratch + "/build.log");
    if (Built.DidNotStart)
      return makeError("cannot run the build: " + Built.Problem);
    Sources &All = Work.sources();
    const std::vector<Blocker> Blockers = findBlockers(All);
    const std::string Here = realPath(".");
    Verification Result;
    Result.BuildStatus = Built.Status;
    Result.Errors = ErrorReader(All, Blockers).read(Built.Output, Here);
    // A build can lose a compiler's status, but "error:" alone may be chatter.
    if (!Built.Status)
      llvm::erase_if(Result.Errors, [&](const CompilerError &Next) {
        return Next.Is == CompilerError::Other && Next.Problem.Path == Here;
      });
    else if (Result.Errors.empty())
      Result.Errors.push_back(unexplainedFailure("the build", Built, Here));
    sortErrors(Result.Errors);
    return Result;
  });
}

} // namespace texmigrate
