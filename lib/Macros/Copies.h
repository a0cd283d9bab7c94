// A tree's text with a copy of a fragment for each inclusion, and the way back
// from edits of the copies to edits of the fragment.
//
// A copy has its fragment's lines. Between its functions, the arms that the
// inclusion does not take are blank, and a note at its end tells which
// definition each macro has in it. So its macros can be expanded as any other.

#ifndef TEXMIGRATE_MACROS_COPIES_H
#define TEXMIGRATE_MACROS_COPIES_H

#include "Macros/Fragments.h"
#include "Support/OffsetMap.h"

namespace texmigrate {

bool isCopy(StringRef Path);

/// With the path of its fragment in place of each copy's.
std::string withoutCopies(StringRef Text);

/// The definition that holds wherever a copy uses the macro, if there is one.
Place definitionInCopy(const Sources &All, FileId File, StringRef Macro);

/// The one token that the macro stands for in a copy, if it has other
/// definitions too.
StringRef namePickedBy(const Sources &All, FileId File, StringRef Macro);

/// The uses in the copies' plain code that lead to a macro that picks the name.
/// Unless they are expanded, each copy seems to read the textures of all.
std::vector<Place> usesPicking(const Sources &All, ArrayRef<FileId> Within,
                               StringRef Name);

class Copies {
public:
  explicit Copies(const Fragments &Of);

  /// A copy, or a file that includes one.
  struct Shown {
    FileId Of;
    FileChange Change; ///< From the real text, with the path of the copy.
    const MacroHistory *History;
    const MacroHistory::Visit *Visit;
    std::map<StringRef, MacroHistory::State> Macros = {}; ///< As in its note.
  };
  std::vector<Shown> Files;

  /// Turns edits of the shown text into those of the real one. False if two
  /// copies need different edits; `Planned` is then meaningless.
  bool fold(std::vector<FileChange> &Planned,
            const std::set<std::string> &Textures) const;

private:
  void addBlanks(Shown &Copy, const std::vector<bool> &IsEverTaken) const;
  void findMacros(Shown &Copy) const;

  const Sources &All;
};

} // namespace texmigrate

#endif
