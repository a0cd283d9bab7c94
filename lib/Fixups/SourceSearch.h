// What the rules for source code share: where a name is used, and whether it is
// CUDA's there.

#ifndef TEXMIGRATE_FIXUPS_SOURCESEARCH_H
#define TEXMIGRATE_FIXUPS_SOURCESEARCH_H

#include "Fixups/Blockers.h"
#include "Scan/VersionGuards.h"

namespace texmigrate {

class SourceSearch {
public:
  explicit SourceSearch(Sources &All) : All(All), Guards(All) {}

  Sources &All;
  std::vector<Blocker> Found;

  /// The editable sources that hold `Word`, if only in a comment or as part of
  /// another. Needs no lexing.
  std::vector<FileId> filesWith(StringRef Word) const;

  /// Whether CUDA 13 may compile the token.
  bool isLive(Place At);

  /// The live tokens that spell `Name`, in code or in a macro's body.
  std::vector<Place> mentions(StringRef Name, ArrayRef<FileId> Within);
  std::vector<Place> mentions(StringRef Name) {
    return mentions(Name, filesWith(Name));
  }
  /// Those that are neither a member nor the project's own name.
  std::vector<Place> uses(StringRef Name, ArrayRef<FileId> Within);
  std::vector<Place> uses(StringRef Name) {
    return uses(Name, filesWith(Name));
  }
  /// Those that stand for `Library::Name`, unless the project carries its own
  /// copy of that library.
  std::vector<Place> usesInLibrary(StringRef Library, StringRef Name,
                                   ArrayRef<FileId> Within);
  std::vector<Place> usesInLibrary(StringRef Library, StringRef Name) {
    return usesInLibrary(Library, Name, All.filesMentioning(Name));
  }

  /// Whether the project declares or defines something that the name at `Use`
  /// may refer to.
  bool isOwnName(Place Use);
  /// The project's own, in the files that share a unit with `From`.
  ArrayRef<Place> declarationsOf(FileId From, StringRef Name);
  bool isMacro(FileId From, StringRef Name) const;
  bool isInCudaUnit(FileId File) const;
  /// The sorted units that include the toolkit's Thrust, CUB or libcu++.
  ArrayRef<FileId> ccclUnits();
  /// The names of the headers in `Files` that are not the project's.
  std::set<StringRef> outsideHeaders(ArrayRef<FileId> Files) const;
  /// False in host code, where a device function's name must be another
  /// library's.
  bool mayBeDeviceCode(Place At) const;

  /// Whether another arm of a conditional around `At` mentions `Word`. If that
  /// is the old name's successor, the project already chooses between them.
  bool otherArmMentions(Place At, StringRef Word) const;

  /// The result is valid until the next report.
  Blocker &report(Place At, StringRef Topic, const Twine &Advice);

private:
  VersionGuards Guards;
  std::optional<std::vector<FileId>> CcclUnits;
  std::map<std::pair<FileId, StringRef>, std::vector<Place>> Declarations;
};

/// Under a test such as `__CUDA_ARCH__ < 700`.
bool isOnlyForOldGpus(const Lexed &Code, TokenId T);

Edit replacing(const Lexed &Code, TokenRange Tokens, const Twine &Text);
inline Edit replacing(const Lexed &Code, TokenId T, const Twine &Text) {
  return replacing(Code, {T, T}, Text);
}

/// `Lines` with the line ends of the file at `Offset`.
std::string withLineEnds(StringRef Lines, StringRef Text, size_t Offset);

/// Inserts whole lines above the one that holds `Offset`, or splits that line
/// if more than blanks precede `Offset`.
Edit insertingLines(StringRef Text, unsigned Offset, const Twine &Lines);

} // namespace texmigrate

#endif
