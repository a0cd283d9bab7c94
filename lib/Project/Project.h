// What a command works on: its paths, settings and flags.

#ifndef TEXMIGRATE_PROJECT_PROJECT_H
#define TEXMIGRATE_PROJECT_PROJECT_H

#include "Project/Config.h"
#include "Project/Flags.h"
#include "Project/Git.h"

namespace texmigrate {

/// As the user gave it. Paths start at the working directory.
struct ProjectRequest {
  std::vector<std::string> Paths, Excludes, CompilerFlags;
  std::string BuildDirectory;
  /// Also read the code around the paths, which `check` can do without.
  bool Converting = true;
  unsigned Jobs = 0;
  std::map<std::string, std::string, std::less<>>
      Unsaved; ///< An editor's text, by real path.
  /// More folders to read for a conversion, as an editor's other roots.
  std::vector<std::string> Context;
};

class ParseCache;

struct Project {
  std::vector<std::string>
      Paths;       ///< Only files within these are reported or changed.
  std::string Top; ///< The deepest directory that holds all paths.
  /// Of the enclosing repository, or else of the config file; empty if there is
  /// neither.
  std::string Root;
  GitView Git; ///< At `extent()`.
  Config Settings;
  std::shared_ptr<const IgnoreRules> Excludes;
  Flags CommonFlags;
  FlagsByFile Database;
  std::vector<std::string> Warnings; ///< About input that was passed over.
  bool Converting = true;
  unsigned Jobs = 0;
  std::map<std::string, std::string, std::less<>> Unsaved;
  std::vector<std::string> Context; ///< Outside `extent()`.
  /// Shared with the copies that have other unsaved text. A workspace sets it.
  std::shared_ptr<ParseCache> Parses;

  /// The folder that holds the whole project.
  const std::string &extent() const { return Root.empty() ? Top : Root; }

  bool selects(StringRef Path) const;
  bool namesFile(StringRef Path) const {
    return llvm::binary_search(Paths, Path);
  }

  /// An editor's text if there is one, or else the file's.
  Expected<std::string> read(StringRef Path) const;

  /// A file that the database omits borrows the flags of its nearest neighbour
  /// there.
  Flags flagsFor(StringRef Path) const;

  /// Whether git ignores a path within `extent()`. It reads the rules anew.
  bool ignores(StringRef Path, bool IsDirectory) const;
};

Expected<Project> openProject(const ProjectRequest &Request);

} // namespace texmigrate

#endif
