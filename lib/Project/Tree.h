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
  std::string Name; ///< As spelled; if it is computed, the macro and arguments.
  unsigned Offset;  ///< Of the directive.
  bool Angled;
  /// A macro gives the name. `Targets` is then every file that it may mean.
  bool Computed = false;
  /// Several if they are equally near; set by Tree::includes.
  SmallVector<FileId, 1> Targets;
  /// Set for `#define MACRO "file.h"`, which is taken as an include.
  std::string Macro;
};

/// A path's or an include's file name, in lower case.
std::string nameKey(StringRef Path);

/// Calls `Visit` with the offset, keyword and rest of each line that looks like
/// a directive. It is fast because it does not look for comments.
void forEachDirectiveLine(
    StringRef Text, function_ref<void(size_t, StringRef, StringRef)> Visit);

/// The start of such a rest, up to the end of its directive.
StringRef restOfDirective(StringRef Rest);

struct SourceFile {
  std::string Path;
  FileKind Kind = FileKind::Other;
  bool Selected =
      false; ///< Within the paths, and neither ignored nor excluded.
  bool Editable = false; ///< Selected, and not by a symlink to somewhere else.
  bool Ignored = false;  ///< By git's rules, and not also excluded.
  bool IsTemplate = false; ///< Such as main.cu.in. It is never editable.
  bool Interesting = false;
  bool TestsVersion = false; ///< A directive may name CUDA's version.
  /// Its other paths: symlinks to it, and those through a symlinked folder.
  std::vector<std::string> Aliases;

private:
  friend class Tree;
  friend class Walk;
  friend class Relevance;
  bool Untracked = false; ///< Git ignores it, be it excluded or not.
  /// It lies in an ignored folder, and nothing yet ties it to the project.
  bool Stray = false;
  bool Read = false, Resolved = false, Guessed = false;
  std::optional<std::string> Text;
  std::vector<Include> Includes;
  std::optional<std::vector<FileId>> Includers, Units, Closure;
};

/// A file or folder within the paths that was not read.
struct Skipped {
  enum Reason { Ignored, Excluded, NotSource, BrokenLink, Loop, Unreadable };
  std::string Path; ///< A folder's ends in a slash.
  Reason Why;

  auto operator<=>(const Skipped &) const = default;
};

class Tree {
public:
  using Filter = bool (*)(StringRef Text);

  /// For a conversion the rest of the project's extent is read too, as context
  /// that is never changed. Of an ignored folder, only the code that has to do
  /// with CUDA or with the project's own files is kept.
  static Expected<Tree> load(const Project &Input, Filter IsInteresting);

  const Project &project() const { return *Input; }
  FileId size() const { return Files.size(); }
  const SourceFile &operator[](FileId File) const { return Files[File]; }
  std::optional<FileId> find(StringRef Path) const;

  /// Sorted by path.
  std::vector<Skipped> skipped() const;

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
  /// includes is its own, and so is a file that only ignored files or templates
  /// include.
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
    return Directive.Computed ? Directive.Targets
                              : nearest(Directive.Targets, Unit);
  }

private:
  friend class Walk;
  friend class Relevance;
  Tree(const Project &Input, Filter IsInteresting)
      : Input(&Input), IsInteresting(IsInteresting) {}

  FileId add(SourceFile File);
  Error withText(const SourceFile &File,
                 function_ref<void(StringRef)> Visit) const;
  Error read(SourceFile &File) const;
  void scan(SourceFile &File, StringRef Text) const;
  std::optional<FileId> open(StringRef Path);
  void resolve(FileId From, Include &Directive,
               ArrayRef<std::string> Directories);
  void resolveByEnding(FileId From, Include &Directive, StringRef Name);
  FileId originalOf(FileId File, StringRef Name);
  llvm::MutableArrayRef<Include> literalIncludes(FileId File);
  std::vector<FileId> literalIncluders(FileId File);
  void indexIncludes();
  bool isUnit(FileId File);

  // In ComputedIncludes.cpp.
  void guessTargets(FileId From, Include &Directive);
  bool addDefinedTargets(FileId From, Include &Directive, const Flags &Given);
  void addFragments(FileId From, Include &Directive, const Flags &Given,
                    StringRef Directory);

  SmallVector<FileId, 1> nearest(ArrayRef<FileId> Candidates, FileId To) const;

  const Project *Input;
  Filter IsInteresting;
  std::deque<SourceFile> Files;
  llvm::StringMap<SmallVector<FileId, 1>>
      ByName; ///< By file name in lower case.
  llvm::StringMap<SmallVector<FileId, 1>>
      IncludersByName; ///< The same, for files that include such a name.
  /// The files that define a macro as a file's name.
  llvm::StringMap<SmallVector<FileId, 1>> DefinersByMacro;
  std::vector<FileId> WithComputedIncludes;
  FileId IndexedIncluders = 0;
  FileId Walked = 0; ///< The files up to here are sorted by path.
  std::vector<Skipped> NotWalked;
};

} // namespace texmigrate

#endif
