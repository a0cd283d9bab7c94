#include "Project/Config.h"
#include "Support/Json.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/YAMLTraits.h"

using texmigrate::Config;
using texmigrate::GlobalMemory;
using texmigrate::Runtime;
using texmigrate::Strategy;

LLVM_YAML_IS_STRING_MAP(Strategy)

namespace {
/// A type of its own, because it has one choice less than a texture's.
struct DefaultStrategy {
  Strategy &Is;
};
} // namespace

namespace llvm::yaml {

/// Reads an enum whose values are in the order of `Names`.
template <typename Enum>
static void readChoice(IO &In, Enum &Value,
                       std::initializer_list<const char *> Names) {
  for (const auto &[Index, Name] : enumerate(Names))
    In.enumCase(Value, Name, static_cast<Enum>(Index));
  if (In.matchEnumFallback())
    In.setError("the value must be one of " +
                join(std::vector<StringRef>(Names.begin(), Names.end()), ", "));
}

template <> struct ScalarEnumerationTraits<Strategy> {
  static void enumeration(IO &In, Strategy &Value) {
    readChoice(In, Value, {"auto", "param", "global", "skip"});
  }
};

template <> struct ScalarEnumerationTraits<DefaultStrategy> {
  static void enumeration(IO &In, DefaultStrategy &Value) {
    readChoice(In, Value.Is, {"auto", "param", "global"});
  }
};

template <> struct ScalarEnumerationTraits<Runtime> {
  static void enumeration(IO &In, Runtime &Value) {
    readChoice(In, Value, {"shim", "none"});
  }
};

template <> struct ScalarEnumerationTraits<GlobalMemory> {
  static void enumeration(IO &In, GlobalMemory &Value) {
    readChoice(In, Value, {"constant", "device"});
  }
};

template <> struct MappingTraits<Config> {
  static void mapping(IO &In, Config &Value) {
    unsigned Version = 1;
    In.mapOptional("version", Version);
    if (Version != 1)
      return In.setError("version " + Twine(Version) +
                         " is unknown; this texmigrate reads version 1");
    In.mapOptional("flags", Value.Flags);
    In.mapOptional("exclude", Value.Exclude);
    DefaultStrategy Default{Value.DefaultStrategy};
    In.mapOptional("strategy", Default);
    In.mapOptional("textures", Value.Textures);
    In.mapOptional("runtime", Value.Uses);
    In.mapOptional("global-memory", Value.Memory);
    In.mapOptional("shim-dir", Value.ShimDirectory);
    In.mapOptional("installed-shim", Value.InstalledShim);
  }
};

} // namespace llvm::yaml

namespace texmigrate {

Strategy Config::strategyFor(StringRef Texture) const {
  const auto Found = Textures.find(Texture.str());
  return Found == Textures.end() ? DefaultStrategy : Found->second;
}

/// The YAML library speaks of its own data structures.
static std::string inUsersWords(StringRef Problem) {
  if (Problem == "not a sequence")
    return "the value must be a list, as in [first, second]";
  if (Problem == "not a mapping")
    return "expected settings of the form 'name: value'";
  if (Problem == "unknown node kind")
    return "a value that starts with * needs quotes";
  if (Problem.starts_with("unknown key"))
    return Problem.str() +
           " (the keys are version, flags, exclude, strategy, textures, "
           "runtime, global-memory, shim-dir and installed-shim)";
  return Problem.str();
}

static void keepFirstProblem(const llvm::SMDiagnostic &Problem, void *Context) {
  std::string &Message = *static_cast<std::string *>(Context);
  if (Message.empty())
    Message = (Twine(Problem.getLineNo()) + ": " +
               inUsersWords(Problem.getMessage()) + ", in '" +
               Problem.getLineContents().trim().take_front(80) + "'")
                  .str();
}

/// `Text` has been read without an error.
static std::map<std::string, unsigned> findTextureLines(StringRef Text) {
  namespace yaml = llvm::yaml;
  llvm::SourceMgr Manager;
  yaml::Stream Documents(Text, Manager);
  auto KeyOf = [](yaml::KeyValueNode &Pair) {
    llvm::SmallString<32> Storage;
    auto *Key = llvm::dyn_cast_or_null<yaml::ScalarNode>(Pair.getKey());
    return Key ? Key->getValue(Storage).str() : "";
  };
  std::map<std::string, unsigned> Lines;
  auto *Top =
      llvm::dyn_cast_or_null<yaml::MappingNode>(Documents.begin()->getRoot());
  if (!Top)
    return Lines;
  for (yaml::KeyValueNode &Setting : *Top)
    if (KeyOf(Setting) == "textures")
      if (auto *Names = llvm::dyn_cast<yaml::MappingNode>(Setting.getValue()))
        for (yaml::KeyValueNode &Name : *Names)
          Lines[KeyOf(Name)] =
              Manager.FindLineNumber(Name.getKey()->getSourceRange().Start);
  return Lines;
}

Expected<Config> parseConfig(StringRef Text, StringRef Path) {
  if (Error Failure = checkNesting(Text))
    return makeError(Path + ": " + toString(std::move(Failure)));
  Config Result;
  Result.Directory = llvm::sys::path::parent_path(Path);
  std::string Problem;
  llvm::yaml::Input In(Text, nullptr, keepFirstProblem, &Problem);
  In >> Result;
  if (In.error())
    return makeError(Path + ":" + Problem);
  if (!Result.Textures.empty())
    Result.TextureLines = findTextureLines(Text);
  if (!Result.ShimDirectory.empty()) {
    Result.ShimDirectory =
        realPath(joinPath(Result.Directory, Result.ShimDirectory));
    if (!isWithin(Result.ShimDirectory, Result.Directory))
      return makeError(Path +
                       ": shim-dir must be inside the folder of this file");
  }
  return Result;
}

Expected<Config> findConfig(StringRef Directory) {
  for (; !Directory.empty();
       Directory = llvm::sys::path::parent_path(Directory)) {
    const std::string Path = joinPath(Directory, ConfigFileName);
    if (llvm::sys::fs::exists(Path)) {
      Expected<std::string> Text = readFile(Path, limits::SettingsBytes);
      return Text ? parseConfig(*Text, Path) : Text.takeError();
    }
    if (const std::string Misnamed = joinPath(Directory, ".texmigrate.yml");
        llvm::sys::fs::exists(Misnamed))
      return makeError("'" + Misnamed + "' is not read; rename it to " +
                       ConfigFileName);
    if (llvm::sys::fs::exists(Directory + "/.git"))
      break;
  }
  return Config();
}

} // namespace texmigrate
