// Compiler flags, from the command line, the config file or a compile database.
//
// Flags come from trees that nobody has vetted, so they are never passed on.
// The few that decide what the code means are read into plain values, and all
// others are dropped.

#ifndef TEXMIGRATE_PROJECT_FLAGS_H
#define TEXMIGRATE_PROJECT_FLAGS_H

#include "Support/LLVM.h"
#include <map>

namespace texmigrate {

struct Flags {
  std::vector<std::string> IncludeDirs, ForcedIncludes;
  struct Macro {
    std::string Text; ///< NAME or NAME=VALUE.
    bool Defined;
  };
  std::vector<Macro> Macros;
  std::string Standard; ///< Such as "c++17".
  /// As nvcc takes them, such as "-arch=sm_90".
  std::vector<std::string> Architectures;
  /// From -ccbin. It names a program, so only the user's own may be run.
  std::string HostCompiler;
  bool Relocatable = false, ExtendedLambda = false, RelaxedConstexpr = false,
       ForceCuda = false;
};

/// Adds what `Arguments` say, in nvcc's or GCC's spelling, with paths taken
/// from `Directory`. As for nvcc, a comma separates macros, unless the
/// arguments start with another compiler's name.
void readFlags(ArrayRef<std::string> Arguments, StringRef Directory,
               Flags &Result);

using FlagsByFile = std::map<std::string, Flags, std::less<>>;

/// Reads a compile_commands.json. The first entry for a file counts, but it is
/// only relocatable if all say so.
Expected<FlagsByFile> readCompileDatabase(StringRef Path);

} // namespace texmigrate

#endif
