// Patterns in the syntax of .gitignore, which the exclude option shares.

#ifndef TEXMIGRATE_PROJECT_IGNORE_H
#define TEXMIGRATE_PROJECT_IGNORE_H

#include "Support/LLVM.h"
#include "llvm/Support/GlobPattern.h"
#include <deque>
#include <memory>

namespace texmigrate {

class IgnoreRules {
public:
  /// Rules that are added later win over those of `Outer`.
  explicit IgnoreRules(std::shared_ptr<const IgnoreRules> Outer = nullptr)
      : Outer(std::move(Outer)) {}

  /// Adds the lines of `Text`, which apply below `Directory`. As in git, a
  /// malformed line matches nothing.
  void add(StringRef Directory, StringRef Text);

  /// Looks at `Path` alone: a walk has already asked about its directories.
  bool matches(StringRef Path, bool IsDirectory) const;

  /// Also true if a directory above `Path` matches.
  bool covers(StringRef Path, bool IsDirectory) const;

private:
  struct Rule {
    StringRef Directory;
    std::vector<std::optional<llvm::GlobPattern>> Segments; ///< Unset for `**`.
    bool Negated = false, DirectoryOnly = false, Anchored = false;
  };

  std::shared_ptr<const IgnoreRules> Outer;
  std::deque<std::string> Storage; ///< Rules refer to their text.
  std::vector<Rule> Rules;
};

} // namespace texmigrate

#endif
