// Which files git ignores: those that a rule matches and the index does not
// list.
//
// Git itself is never run, since a repository's configuration can make it start
// any program.

#ifndef TEXMIGRATE_PROJECT_GIT_H
#define TEXMIGRATE_PROJECT_GIT_H

#include "Project/Ignore.h"

namespace texmigrate {

/// The nearest folder at or above `Directory` that holds a `.git`; empty if
/// there is none.
std::string findRepository(StringRef Directory);

/// The paths that an index file lists, in the format of gitformat-index(5).
struct GitIndex {
  std::vector<std::string> Paths;
  std::string SharedIndex; ///< The file that lists the rest, if it is split.
};

std::optional<GitIndex> parseGitIndex(StringRef Bytes);

/// What git knows about the entries of one folder.
class GitView {
public:
  /// For the top of a repository, before its .gitignore is read.
  static Expected<GitView> open(StringRef Repository);

  void readIgnoreFile(StringRef Directory);

  /// For `Directory`, an entry of this folder, before its .gitignore is read.
  GitView enter(StringRef Directory) const;

  /// The same for any folder below `From`, which is this view's folder.
  Expected<GitView> descend(StringRef From, StringRef Directory) const;

  /// A folder is only ignored if nothing in it is tracked.
  bool ignores(StringRef Entry, bool IsDirectory) const;

private:
  void addRules(StringRef Directory, StringRef File);
  bool matches(StringRef Entry, bool IsDirectory) const;

  struct TrackedFiles {
    std::string Repository;
    std::vector<std::string> Paths; ///< Sorted, and from the repository's top.
  };

  std::shared_ptr<const IgnoreRules> Rules;
  std::shared_ptr<const TrackedFiles> Tracked;
  bool InMatchedFolder = false;
};

} // namespace texmigrate

#endif
