// The settings of a run: .texmigrate.yaml, with the command line laid over it.

#ifndef TEXMIGRATE_PROJECT_CONFIG_H
#define TEXMIGRATE_PROJECT_CONFIG_H

#include "Support/LLVM.h"
#include <map>

namespace texmigrate {

constexpr llvm::StringLiteral ConfigFileName = ".texmigrate.yaml";

/// Only a single texture can be skipped.
enum class Strategy { Auto, Parameter, Global, Skip };
enum class Runtime { Shim, None };
enum class GlobalMemory { Constant, Device };

struct Config {
  std::string Directory; ///< Of the file; its paths and patterns start here.
  std::vector<std::string> Flags, Exclude;
  Strategy DefaultStrategy = Strategy::Auto;
  std::map<std::string, Strategy> Textures;
  std::map<std::string, unsigned> TextureLines; ///< In the file, from 1.
  Runtime Uses = Runtime::Shim;
  GlobalMemory Memory = GlobalMemory::Constant;
  std::string ShimDirectory; ///< Where the folder `texshim` goes; empty for the
                             ///< top of the paths.
  bool InstalledShim = false;

  Strategy strategyFor(StringRef Texture) const;
};

Expected<Config> parseConfig(StringRef Text, StringRef Path);

/// Reads the nearest config file at or above `Directory`, within its
/// repository.
Expected<Config> findConfig(StringRef Directory);

} // namespace texmigrate

#endif
