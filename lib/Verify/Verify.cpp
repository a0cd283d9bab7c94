#include "Verify/Verify.h"
#include "Support/Limits.h"
#include "Support/Parallel.h"
#include "Support/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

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

static Command commandFor(Sources &All, FileId Main, StringRef Nvcc,
                          const std::string &Scratch) {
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

static std::vector<FileId> unitsWithTextures(Workspace &Work) {
  Tree &Files = Work.sources().Files;
  std::vector<FileId> Units;
  for (const FileId File : llvm::seq(Files.size()))
    if (Files[File].Interesting && isCFamily(Files[File].Kind) &&
        !StringRef(Files[File].Path).contains("/texshim/"))
      llvm::append_range(Units, Files.unitsOf(File));
  sortUnique(Units);
  // A header that nothing includes need not compile alone.
  llvm::erase_if(Units, [&](FileId F) {
    return !Files[F].Selected || Files[F].Kind == FileKind::Header ||
           Files[F].Kind == FileKind::CudaHeader;
  });
  return Units;
}

Expected<Verification> verify(Workspace &Work, StringRef Nvcc,
                              const Progress &Report) {
  Sources &All = Work.sources();
  llvm::SmallString<128> Scratch;
  if (const std::error_code Cause =
          fs::createUniqueDirectory("texmigrate", Scratch))
    return fileError("create", "a temporary folder", Cause);
  const llvm::scope_exit Remove(
      [&] { std::ignore = fs::remove_directories(Scratch); });

  const std::vector<FileId> Units = unitsWithTextures(Work);
  Verification Result{Units.size()};
  std::mutex Mutex;
  size_t Done = 0;
  std::string Unstartable;
  forEachIndex(Units.size(), Work.project().Jobs, [&](size_t Index) {
    const std::string Base = (Scratch + "/unit" + Twine(Index)).str(),
                      Log = Base + ".log";
    std::unique_lock Lock(Mutex);
    const Command Compile = commandFor(All, Units[Index], Nvcc, Base);
    const std::string Path = All.Files[Units[Index]].Path;
    Lock.unlock();
    std::string Problem;
    bool DidNotStart = false;
    const int Status = llvm::sys::ExecuteAndWait(
        Nvcc,
        std::vector<StringRef>(Compile.Arguments.begin(),
                               Compile.Arguments.end()),
        std::nullopt, {"", Log, Log}, 0, 0, &Problem, &DidNotStart);
    std::ignore = fs::remove(Base + ".o");
    const std::string Output =
        llvm::expectedToOptional(readFile(Log, limits::SourceBytes))
            .value_or("");
    std::vector<CompilerError> Errors = Status
                                            ? readCompilerErrors(Output, Path)
                                            : std::vector<CompilerError>();
    if (Status && Errors.empty())
      Errors.push_back({CompilerError::Other,
                        {code::CompileError, Severity::Error,
                         "nvcc failed: " + Problem +
                             StringRef(Output).trim().take_back(300).str(),
                         Path}});
    Lock.lock();
    if (DidNotStart)
      Unstartable = Problem;
    if (Status)
      Result.FailedUnits.push_back(Path);
    llvm::append_range(Result.Errors, Errors);
    if (Report)
      Report(++Done, Units.size());
  });
  if (!Unstartable.empty())
    return makeError("cannot run '" + Nvcc + "': " + Unstartable);

  auto Key = [](const CompilerError &E) {
    return std::tie(E.Is, E.Problem.Path, E.Problem.Line, E.Problem.Message);
  };
  llvm::sort(Result.FailedUnits);
  llvm::sort(Result.Errors,
             [&](const CompilerError &A, const CompilerError &B) {
               return Key(A) < Key(B);
             });
  Result.Errors.erase(
      llvm::unique(Result.Errors,
                   [&](const CompilerError &A, const CompilerError &B) {
                     return Key(A) == Key(B);
                   }),
      Result.Errors.end());
  return Result;
}

} // namespace texmigrate
