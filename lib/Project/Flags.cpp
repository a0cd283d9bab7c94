#include "Project/Flags.h"
#include "Support/Json.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

namespace texmigrate {

static std::vector<std::string> splitCommand(StringRef Text) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

/// nvcc splits a list at each comma that is neither escaped nor in quotes.
static std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Items(1);
  for (bool IsQuoted = false; !List.empty(); List = List.drop_front()) {
    const bool IsEscaped = List.starts_with("\\,") && List.consume_front("\\");
    IsQuoted ^= List.front() == '"';
    if (List.front() == ',' && !IsQuoted && !IsEscaped)
      Items.emplace_back();
    else
      Items.back() += List.front();
  }
  return Items;
}

namespace {

class FlagReader {
public:
  FlagReader(StringRef Directory, bool IsForNvcc, Flags &Result)
      : Directory(Directory), IsForNvcc(IsForNvcc), Result(Result) {}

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
      addMacros(*Macro, true);
    } else if (const auto Macro = take(Arguments, {"-U", "--undefine-macro"})) {
      addMacros(*Macro, false);
    } else if (const auto Real =
                   take(Arguments, {"-arch", "--gpu-architecture"})) {
      addArchitecture("-arch=", *Real);
    } else if (const auto Code = take(Arguments, {"-code", "--gpu-code"})) {
      addArchitecture("-code=", *Code);
    } else if (const auto Pair =
                   take(Arguments, {"-gencode", "--generate-code"})) {
      addArchitecture("-gencode=", *Pair);
    } else if (const auto Compiler =
                   take(Arguments, {"-ccbin", "--compiler-bindir"})) {
      Result.HostCompiler = Compiler->contains('/')
                                ? joinPath(Directory, *Compiler)
                                : Compiler->str();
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

  void addMacros(StringRef List, bool Defined) {
    if (!IsForNvcc)
      return Result.Macros.push_back({List.str(), Defined});
    for (std::string &Macro : splitList(List))
      if (!Macro.empty())
        Result.Macros.push_back({std::move(Macro), Defined});
  }

  /// Apple's compilers have -arch too, for the processor.
  void addArchitecture(StringRef Flag, StringRef Value) {
    if (IsForNvcc && llvm::all_of(Value, [](char C) {
          return llvm::isAlnum(C) || StringRef("_-=,[]\"").contains(C);
        }))
      Result.Architectures.push_back((Flag + Value).str());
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
    ++Depth;
    read(splitCommand(Text));
    --Depth;
  }

  StringRef Directory;
  const bool IsForNvcc;
  Flags &Result;
  std::vector<std::string> OptionsFiles;
  unsigned Depth = 0;
};

} // namespace

void readFlags(ArrayRef<std::string> Arguments, StringRef Directory,
               Flags &Result) {
  // A launcher such as ccache may stand before the compiler.
  const ArrayRef<std::string> Programs =
      Arguments.take_front(2).take_until([](StringRef Word) {
        return Word.starts_with("-") || Word.starts_with("@");
      });
  const bool IsForNvcc =
      Programs.empty() || llvm::any_of(Programs, [](StringRef Program) {
        return llvm::sys::path::filename(Program).contains("nvcc");
      });
  FlagReader(Directory, IsForNvcc, Result).read(Arguments);
}

/// Unset if the entry has neither form of command.
static std::optional<std::vector<std::string>>
commandOf(const llvm::json::Object &Entry) {
  if (const llvm::json::Value *Arguments = Entry.get("arguments")) {
    std::vector<std::string> Words;
    llvm::json::Path::Root Ignored;
    if (fromJSON(*Arguments, Words, Ignored))
      return Words;
  } else if (const std::optional<StringRef> Command =
                 Entry.getString("command")) {
    return splitCommand(*Command);
  }
  return std::nullopt;
}

Expected<FlagsByFile> readCompileDatabase(StringRef Path) {
  Expected<std::string> Text = readFile(Path, 16 * limits::SourceBytes);
  if (!Text)
    return Text.takeError();
  StringRef Json = *Text;
  Json.consume_front("\xEF\xBB\xBF");
  auto Reject = [&](const Twine &Problem) {
    return makeError("'" + Path + "' is not a compile database: " + Problem);
  };
  // Clang's reader takes YAML, accepts a cut-off file and rejects the keys that
  // some tools add.
  Expected<llvm::json::Value> Database = parseJson(Json);
  if (!Database)
    return Reject(toString(Database.takeError()));
  if (!Database->getAsArray())
    return Reject("expected an array");
  FlagsByFile Result;
  for (const llvm::json::Value &Item : *Database->getAsArray()) {
    const llvm::json::Object *Fields = Item.getAsObject();
    const auto Command = Fields ? commandOf(*Fields) : std::nullopt;
    if (!Command || !Fields->getString("directory") ||
        !Fields->getString("file"))
      return Reject(
          "each entry needs a directory, a file, and a command or arguments");
    const std::string Directory =
        joinPath(joinPath(Path, ".."), *Fields->getString("directory"));
    const auto [Entry, IsNew] = Result.try_emplace(
        realPath(joinPath(Directory, *Fields->getString("file"))));
    Flags Read;
    readFlags(*Command, Directory, Read);
    if (IsNew)
      Entry->second = std::move(Read);
    else
      Entry->second.Relocatable &= Read.Relocatable;
  }
  return Result;
}

} // namespace texmigrate
