// The tokens of a tree's files, lexed when first needed and searchable by name.
// The const methods fill caches, so only one thread may call them at a time.

#ifndef TEXMIGRATE_SYNTAX_SOURCES_H
#define TEXMIGRATE_SYNTAX_SOURCES_H

#include "Project/Tree.h"
#include "Support/Diagnostic.h"
#include "Syntax/Conditions.h"
#include "Syntax/Pastes.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace texmigrate {

struct Place {
  FileId File = 0;
  TokenId Token = 0;

  explicit operator bool() const { return Token; }
  auto operator<=>(const Place &) const = default;
};

class UnitView;

class Sources {
public:
  explicit Sources(Tree &Files);
  ~Sources();

  Tree &Files;

  const Lexed &operator[](FileId File) const;
  StringRef text(Place At) const { return (*this)[At.File].text(At.Token); }
  unsigned offset(Place At) const { return (*this)[At.File][At.Token].Offset; }

  /// Prepare for the calls below, in parallel.
  void lex(ArrayRef<FileId> Wanted) const;
  void index(ArrayRef<FileId> Wanted) const;

  /// May be true for a word that is absent, or only in a comment. Needs no
  /// lexing.
  bool mayMention(FileId File, StringRef Word) const;

  bool hasPastes(FileId File) const;
  bool hasLaunches(FileId File) const;

  /// Of all sources and scripts in the tree.
  std::vector<FileId> filesMentioning(StringRef Word) const;
  ArrayRef<FileId> filesWithMangledNames() const;

  /// Of an identifier, or of a string literal given with its quotes.
  ArrayRef<TokenId> occurrences(FileId File, StringRef Name) const;
  std::vector<Place> occurrences(ArrayRef<FileId> Within, StringRef Name) const;

  /// The names after #define, found without lexing, so also those in comments.
  const llvm::DenseSet<StringRef> &macrosIn(FileId File) const;
  /// Where `Name` is the name in a #define.
  std::vector<Place> macrosNamed(ArrayRef<FileId> Within, StringRef Name) const;

  /// The macros that stand where a launch has the name of its kernel.
  ArrayRef<TokenId> launchedMacros(FileId File) const;

  const Pastes &pastes(const std::vector<FileId> &Within) const;

  const UnitView &unit(FileId Main) const;

  ArrayRef<FileId> companions(FileId File) const;

  /// The directives by which other files, or those in the sorted `Within`,
  /// include `File`.
  std::vector<Place> inclusionsOf(FileId File,
                                  ArrayRef<FileId> Within = {}) const;

  bool isDead(Place At) const {
    return texmigrate::isDead((*this)[At.File],
                              (*this)[At.File][At.Token].Branch);
  }

  const LineTable &lines(FileId File) const;

  Diagnostic diagnose(FileId File, size_t Offset, size_t Length, StringRef Code,
                      Severity Level, const Twine &Message) const;
  Diagnostic diagnose(Place At, StringRef Code, Severity Level,
                      const Twine &Message) const;

  /// "file:line", for messages.
  std::string describe(Place At) const;
  std::string describe(FileId File) const;

  /// Fails if a file that was needed is past a limit.
  Error checkLimits() const;

  /// Replaces a file's text. Places in it are void afterwards.
  void replace(FileId File, std::string Text);

private:
  struct Entry {
    std::unique_ptr<Lexed> Code;
    llvm::BitVector Words; ///< By hash.
    bool HasPastes = false, HasLaunches = false, HasMangledNames = false;
    std::optional<llvm::DenseMap<StringRef, SmallVector<TokenId, 2>>> Names;
    std::optional<llvm::DenseSet<StringRef>> Macros;
    std::optional<std::vector<TokenId>> LaunchedMacros;
    std::optional<LineTable> Lines;
    std::optional<std::vector<FileId>> Companions;
  };

  using Hashes = SmallVector<uint64_t, 1>;
  static Hashes hashWords(StringRef Text);
  bool hasAll(FileId File, const Hashes &Wanted) const;
  Entry &entry(FileId File) const;

  ArrayRef<FileId> allText() const;

  mutable std::deque<Entry> Entries;
  mutable std::optional<std::vector<FileId>> AllText;
  mutable std::vector<FileId> WithMangledNames;
  mutable std::map<std::vector<FileId>, Pastes> PastesWithin;
  mutable std::map<FileId, std::unique_ptr<UnitView>> Units;
};

/// Calls `Visit` with each run of identifier characters in `Text`.
void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit);

} // namespace texmigrate

#endif
