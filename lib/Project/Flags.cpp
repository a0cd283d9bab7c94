#include "Project/Flags.h"
#include "Support/Json.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

namespace texmigrate {
namespace {

class FlagReader {
public:
  FlagReader(StringRef Directory, Flags &Result)
      : Directory(Directory), Result(Result) {}

  void read(ArrayRef<std::string> Arguments) {
    while (!Arguments.empty())
      readOne(Arguments);
  }

private:
  /// Takes `-X value`, `-X=value` or, for one letter, `-Xvalue` off the front
  /// of `Arguments`.
  static std::optional<StringRef> take(ArrayRef<std::string> &Arguments,
                                       std::initializer_list<StringRef> Names) {
    for (const StringRef Name : Names) {
      StringRef Value = Arguments.front();
      if (!Value.consume_front(Name))
        continue;
      if (Value.empty() && Arguments.size() > 1) {
        Arguments.consume_front();
        return Arguments.consume_front();
      }
      if (Value.consume_front("=") ||
          (!Value.empty() && (Name.size() == 2 || Name == "-isystem"))) {
        Arguments.consume_front();
        return Value;
      }
    }
    return std::nullopt;
  }

  void readOne(ArrayRef<std::string> &Arguments) {
    if (const auto Dirs = take(Arguments, {"-I", "--include-path", "-isystem",
                                           "--system-include", "-iquote"})) {
      addPaths(*Dirs, Result.IncludeDirs);
    } else if (const auto Files =
                   take(Arguments, {"-include", "--pre-include"})) {
      // A compiler looks in the working folder first, and then as for #include.
      for (const StringRef Name : llvm::split(*Files, ',')) {
        const std::string Path = joinPath(Directory, Name);
        Result.ForcedIncludes.push_back(
            llvm::sys::fs::exists(Path) ? Path : Name.str());
      }
    } else if (const auto Macro = take(Arguments, {"-D", "--define-macro"})) {
      Result.Macros.push_back({Macro->str(), true});
    } else if (const auto Macro = take(Arguments, {"-U", "--undefine-macro"})) {
      Result.Macros.push_back({Macro->str(), false});
    } else if (const auto Standard = take(Arguments, {"-std", "--std"})) {
      if (const StringRef Year = Standard->split("++").second;
          isOneOf(Year, {"03", "11", "14", "17", "20"}))
        Result.Standard = ("c++" + Year).str();
    } else if (const auto Value =
                   take(Arguments, {"-rdc", "--relocatable-device-code"})) {
      Result.Relocatable = *Value == "true";
    } else if (const auto Language = take(Arguments, {"-x", "--x"})) {
      Result.ForceCuda = Language->starts_with("cu");
    } else if (const auto Host =
                   take(Arguments, {"-Xcompiler", "--compiler-options"})) {
      std::string Spaced = Host->str();
      llvm::replace(Spaced, ',', ' ');
      readText(Spaced);
    } else if (const auto Files =
                   take(Arguments, {"--options-file", "-optf"})) {
      for (const StringRef File : llvm::split(*Files, ','))
        readOptionsFile(File);
    } else if (!take(Arguments, {"-Xptxas", "-Xlinker", "-Xcudafe", "-Xfatbin",
                                 "-Xnvlink", "-Xclang"})) {
      readSwitch(Arguments.consume_front());
    }
  }

  void readSwitch(StringRef Argument) {
    if (Argument.consume_front("@"))
      return readOptionsFile(Argument);
    if (!Argument.starts_with("-"))
      return;
    const StringRef Name = Argument.ltrim('-');
    Result.Relocatable |= isOneOf(Name, {"dc", "device-c", "fgpu-rdc"});
    Result.ExtendedLambda |=
        isOneOf(Name, {"extended-lambda", "expt-extended-lambda"});
    Result.RelaxedConstexpr |= Name == "expt-relaxed-constexpr";
  }

  void addPaths(StringRef List, std::vector<std::string> &To) {
    for (const StringRef Path : llvm::split(List, ','))
      To.push_back(joinPath(Directory, Path));
  }

  /// A database often outlives the build folder that held its options files, so
  /// a missing one is no error.
  void readOptionsFile(StringRef Name) {
    const std::string Path = realPath(joinPath(Directory, Name));
    if (llvm::is_contained(OptionsFiles, Path))
      return;
    OptionsFiles.push_back(Path);
    if (const auto Text =
            llvm::expectedToOptional(readFile(Path, limits::SettingsBytes)))
      readText(*Text);
  }

  void readText(StringRef Text) {
    if (Depth > 16)
      return;
    llvm::BumpPtrAllocator Memory;
    llvm::StringSaver Saver(Memory);
    SmallVector<const char *> Words;
    llvm::cl::TokenizeGNUCommandLine(Text, Saver, Words);
    ++Depth;
    read(std::vector<std::string>(Words.begin(), Words.end()));
    --Depth;
  }

  StringRef Directory;
  Flags &Result;
  std::vector<std::string> OptionsFiles;
  unsigned Depth = 0;
};

} // namespace

void readFlags(ArrayRef<std::string> Arguments, StringRef Directory,
               Flags &Result) {
  FlagReader(Directory, Result).read(Arguments);
}

Expected<FlagsByFile> readCompileDatabase(StringRef Path) {
  Expected<std::string> Text = readFile(Path, 16 * limits::SourceBytes);
  if (!Text)
    return Text.takeError();
  StringRef Json = *Text;
  Json.consume_front("\xEF\xBB\xBF");
  // Clang's reader takes YAML, prints its own errors and accepts a cut-off
  // file.
  if (Expected<llvm::json::Value> Checked = parseJson(Json); !Checked)
    return makeError("'" + Path + "' is not a compile database: " +
                     toString(Checked.takeError()));
  std::string Problem;
  const auto Database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      Json, Problem, clang::tooling::JSONCommandLineSyntax::AutoDetect);
  if (!Database)
    return makeError("'" + Path + "' is not a compile database: " + Problem);
  FlagsByFile Result;
  for (const clang::tooling::CompileCommand &Command :
       Database->getAllCompileCommands()) {
    const std::string Directory =
        joinPath(joinPath(Path, ".."), Command.Directory);
    const auto [Entry, IsNew] =
        Result.try_emplace(realPath(joinPath(Directory, Command.Filename)));
    if (IsNew)
      readFlags(Command.CommandLine, Directory, Entry->second);
  }
  return Result;
}

} // namespace texmigrate
