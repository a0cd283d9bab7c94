// Runs Clang on one unit, in memory: it opens no file and takes no user's flag.

#ifndef TEXMIGRATE_PARSE_PARSE_H
#define TEXMIGRATE_PARSE_PARSE_H

#include "Parse/Facts.h"
#include "llvm/ADT/StringSet.h"

namespace texmigrate {

struct ParseRequest {
  struct File {
    FileId Id;
    StringRef Path, Text;
    bool WithBodies;
    std::string Changed; ///< If not empty, replaces `Text`.

    StringRef text() const { return Changed.empty() ? Text : Changed; }
  };
  std::vector<File> Files; ///< The unit first. Clang sees no others.
  /// A name as an include spells it, and an index into `Files`.
  std::vector<std::pair<std::string, size_t>> Includes;
  /// Their names. Clang alone would miss one whose texel type is unknown.
  std::set<Spot> Textures;
  /// Uses of members and functions with these names are described in full.
  llvm::StringSet<> Fields, RemovedFunctions;
  Flags Options;
  bool DescribesProblems = false;
};

/// Thread-safe. Survives errors, crashes and endless input, and gives the same
/// facts however slow the machine is.
UnitFacts parseUnit(const ParseRequest &Request);

using Progress = std::function<void(size_t Done, size_t Total)>;

/// Parses on the project's threads. Only one at a time is in a callback.
void parseUnits(size_t Count, const Project &Input, const Progress &Report,
                function_ref<ParseRequest(size_t)> MakeRequest,
                function_ref<void(size_t, UnitFacts)> Take);

} // namespace texmigrate

#endif
