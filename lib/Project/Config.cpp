#include "Project/Config.h"
#include "Support/Json.h"
#include "Support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/YAMLTraits.h"

using texmigrate::Config;
using texmigrate::GlobalMemory;
using texmigrate::Runtime;
using texmigrate::Strategy;

LLVM_YAML_IS_STRING_MAP(Strategy)

namespace llvm::yaml {

template <> struct ScalarEnumerationTraits<Strategy> {
  static void enumeration(IO &In, Strategy &Value) {
    In.enumCase(Value, "auto", Strategy::Auto);
    In.enumCase(Value, "param", Strategy::Parameter);
    In.enumCase(Value, "global", Strategy::Global);
  }
};

template <> struct ScalarEnumerationTraits<Runtime> {
  static void enumeration(IO &In, Runtime &Value) {
    In.enumCase(Value, "shim", Runtime::Shim);
    In.enumCase(Value, "none", Runtime::None);
  }
};

template <> struct ScalarEnumerationTraits<GlobalMemory> {
  static void enumeration(IO &In, GlobalMemory &Value) {
    In.enumCase(Value, "constant", GlobalMemory::Constant);
    In.enumCase(Value, "device", GlobalMemory::Device);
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
    In.mapOptional("strategy", Value.DefaultStrategy);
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

static void keepFirstProblem(const llvm::SMDiagnostic &Problem, void *Context) {
  std::string &Message = *static_cast<std::string *>(Context);
  if (Message.empty())
    Message = (Twine(Problem.getLineNo()) + ": " + Problem.getMessage() +
               ", in '" + Problem.getLineContents().trim().take_front(80) + "'")
                  .str();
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
    if (llvm::sys::fs::exists(Directory + "/.git"))
      break;
  }
  return Config();
}

} // namespace texmigrate
