// A build file as a list of statements without comments. That is as much as the
// rules need of six languages; nothing is evaluated but tests of CUDA's
// version.

#ifndef TEXMIGRATE_FIXUPS_BUILDFILE_H
#define TEXMIGRATE_FIXUPS_BUILDFILE_H

#include "Project/Tree.h"

namespace texmigrate {

enum class BuildKind { CMake, Make, Shell, Batch, Python, VisualStudio };

/// By the file's name.
std::optional<BuildKind> buildKindOf(StringRef Path);

/// A CMake command, or a line with its continuations.
struct Statement {
  StringRef Text; ///< With blanks in place of comments.
  unsigned Offset;
  bool IsOnlyForOldCuda = false;

  unsigned offsetOf(StringRef Part) const {
    return Offset + (Part.begin() - Text.begin());
  }
  unsigned end() const { return Offset + Text.size(); }
  /// The first word in lower case, such as CMake's command.
  std::string command() const;
  /// Of a CMake command, without their quotes.
  SmallVector<StringRef> arguments() const;
  /// Whether it only tests or prints, so that no compiler gets its flags.
  bool isInert() const;
};

class BuildFile {
public:
  BuildFile(FileId Id, StringRef Path, BuildKind Kind, StringRef Source);
  BuildFile(const BuildFile &) = delete;

  const FileId Id;
  const StringRef Path;
  const BuildKind Kind;
  const StringRef Source;
  std::vector<Statement> Statements;

  /// Outside comments, in any case.
  bool mentions(StringRef Part) const {
    return StringRef(Code).contains_insensitive(Part);
  }

private:
  std::string Code;
};

/// The name in `$(NAME)`, `${NAME}`, `$NAME` or `@NAME@` at the start of
/// `Text`, and the rest after it. Both are empty if there is none.
std::pair<StringRef, StringRef> takeVariable(StringRef Text);

SmallVector<StringRef> variablesIn(const Statement &In);

/// The variable that a statement of make, a shell or CMake sets, if any.
StringRef assignedVariable(const Statement &Assignment);

} // namespace texmigrate

#endif
