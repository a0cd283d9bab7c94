// The tokens of a tree's files, lexed when first needed and searchable by name.
// The const methods fill caches, so only one thread may call them at a time.
//
// Only the tokens that were used last are kept. Callers do not notice: a Lexed
// stays where it is, and lexes its text again when it is asked.

#ifndef TEXMIGRATE_SYNTAX_SOURCES_H
#define TEXMIGRATE_SYNTAX_SOURCES_H

#include "Project/Tree.h"
#include "Support/Diagnostic.h"
#include "Syntax/Conditions.h"
#include "Syntax/Pastes.h"
#include "Syntax/Words.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Allocator.h"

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
  explicit Sources(Tree &Files, size_t TokenBytes = size_t(24) << 20);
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
  /// Those that may declare it. A name's many uses are passed over only once.
  std::vector<Place> mayDeclare(ArrayRef<FileId> Within, StringRef Name) const;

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
    uint64_t LastUse = 0; ///< 0 unless it is in `Kept`.
    unsigned Releases = 0;
    /// The names that were searched for, or all once that has happened often.
    llvm::DenseMap<StringRef, ArrayRef<TokenId>> Names;
    unsigned Searches = 0;
    llvm::StringMap<std::vector<TokenId>> Declaring, Defining;
    std::optional<llvm::DenseSet<StringRef>> Macros;
    /// The hashes of those names, until they go into `Definers`.
    std::vector<uint32_t> MacroHashes;
    std::optional<std::vector<TokenId>> LaunchedMacros;
    std::optional<LineTable> Lines;
    std::optional<std::vector<FileId>> Companions;
  };

  Entry &entry(FileId File) const;
  const WordSet &words(FileId File) const {
    if (File >= Words.size() || !Words[File])
      readWords(File);
    return *Words[File];
  }
  void readWords(FileId File) const;
  SmallVector<FileId> lexMentioning(ArrayRef<FileId> Within,
                                    StringRef Name) const;
  ArrayRef<TokenId> definitionsIn(FileId File, StringRef Macro) const;
  void addDefiners(ArrayRef<FileId> Wanted) const;
  void keep(FileId File) const;
  void releaseOldTokens() const;
  ArrayRef<TokenId> searchTokens(FileId File, StringRef Name) const;
  void indexNames(FileId File) const;
  ArrayRef<FileId> allText() const;

  mutable std::deque<Entry> Entries;
  /// Apart from the entries, since a search passes over thousands.
  mutable std::vector<std::optional<WordSet>> Words;
  /// The files that may define a macro, by the hash of its name.
  mutable llvm::DenseMap<uint64_t, SmallVector<FileId, 2>> Definers;
  mutable std::vector<char> IsInDefiners;
  mutable llvm::StringMap<std::vector<FileId>> Mentioning;
  mutable llvm::BumpPtrAllocator Occurrences;
  const size_t MostKeptBytes;
  mutable std::vector<FileId> Kept; ///< The files whose tokens may be released.
  mutable size_t KeptBytes = 0;
  mutable uint64_t Uses = 0;
  mutable std::optional<std::vector<FileId>> AllText;
  mutable std::vector<FileId> WithMangledNames;
  mutable std::map<std::vector<FileId>, Pastes> PastesWithin;
  mutable std::map<FileId, std::unique_ptr<UnitView>> Units;
};

} // namespace texmigrate

#endif
