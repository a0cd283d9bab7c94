// The files of a project, and which of them include which.
//
// One parallel pass reads every source file. It keeps the text of the few that
// are of interest, and of the others only their includes. Includes are resolved
// when asked for, in every #if branch, and without a build's flags if need be:
// an include that is not found means the nearest file whose path ends that way.

#ifndef TEXMIGRATE_PROJECT_TREE_H
#define TEXMIGRATE_PROJECT_TREE_H

#include "Project/FileKind.h"
#include "Project/Project.h"
#include "llvm/ADT/StringMap.h"

namespace texmigrate {

using FileId = unsigned;

struct Include {
  std::string Name; ///< As spelled.
  unsigned Offset;  ///< Of the directive.
  bool Angled;
  SmallVector<FileId, 1>
      Targets; ///< Several if they are equally near; set by Tree::includes.
};

/// Calls `Visit` with the offset, keyword and rest of each line that looks like
/// a directive. It is fast because it does not look for comments.
void forEachDirectiveLine(
    StringRef Text, function_ref<void(size_t, StringRef, StringRef)> Visit);

struct SourceFile {
  std::string Path;
  FileKind Kind = FileKind::Other;
  bool Selected =
      false; ///< Within the paths, and neither ignored nor excluded.
  bool Editable = false; ///< Selected, and not by a symlink to somewhere else.
  bool Interesting = false;

private:
  friend class Tree;
  friend class Walk;
  bool Read = false, Resolved = false;
  std::optional<std::string> Text;
  std::vector<Include> Includes;
  std::optional<std::vector<FileId>> Includers, Units, Closure;
};

class Tree {
public:
  using Filter = bool (*)(StringRef Text);

  /// For a conversion the rest of the repository is read too, as context that
  /// is never changed.
  static Expected<Tree> load(const Project &Input, Filter IsInteresting);

  const Project &project() const { return *Input; }
  FileId size() const { return Files.size(); }
  const SourceFile &operator[](FileId File) const { return Files[File]; }
  std::optional<FileId> find(StringRef Path) const;

  /// Stays valid as long as the tree. Threads may ask for different files at
  /// once.
  StringRef text(FileId File);

  /// Calls `Visit` with a file's text, which is not kept.
  void peek(FileId File, function_ref<void(StringRef)> Visit) const;

  /// Pretends that a file has this text, with the same includes or more.
  void replace(FileId File, std::string Text);

  ArrayRef<Include> includes(FileId File);
  ArrayRef<FileId> includers(FileId File);

  /// The translation units that `File` is part of. A header that nothing
  /// includes is its own.
  ArrayRef<FileId> unitsOf(FileId File);

  /// The sorted files that `Unit` may include, and itself.
  ArrayRef<FileId> closure(FileId Unit);

  /// The sorted files that share a unit with `File`.
  std::vector<FileId> companions(FileId File);

  /// Which of an include's targets `Unit` would see.
  SmallVector<FileId, 1> targetsFor(const Include &Directive,
                                    FileId Unit) const {
    // The shim's names must not pass for the project's own.
    if (isShimHeader(Directive.Name))
      return {};
    return nearest(Directive.Targets, Unit);
  }

private:
  friend class Walk;
  Tree(const Project &Input, Filter IsInteresting)
      : Input(&Input), IsInteresting(IsInteresting) {}

  FileId add(SourceFile File);
  Error read(SourceFile &File) const;
  void scan(SourceFile &File, StringRef Text) const;
  Error adoptIncludedFiles();
  std::optional<FileId> open(StringRef Path);
  void resolve(FileId From, Include &Directive,
               ArrayRef<std::string> Directories);
  SmallVector<FileId, 1> nearest(ArrayRef<FileId> Candidates, FileId To) const;

  const Project *Input;
  Filter IsInteresting;
  std::deque<SourceFile> Files;
  llvm::StringMap<SmallVector<FileId, 1>>
      ByName; ///< By file name in lower case.
  llvm::StringMap<SmallVector<FileId, 1>>
      IncludersByName; ///< The same, for files that include such a name.
  FileId IndexedIncluders = 0;
};

} // namespace texmigrate

#endif
