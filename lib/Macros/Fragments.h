// A fragment is a file that is included several times, with macros that give
// its functions another name each time.

#ifndef TEXMIGRATE_MACROS_FRAGMENTS_H
#define TEXMIGRATE_MACROS_FRAGMENTS_H

#include "Macros/MacroHistory.h"
#include "Scan/Survey.h"

namespace texmigrate {

class Fragments {
public:
  Fragments(const Sources &All, const Survey &Found) : All(All), Found(Found) {}

  /// Adds those that the texture's units include. False if there are none, or
  /// one of them cannot be copied.
  bool addThoseSeeing(const Texture &Of);

  const Sources &All;
  /// The fragments, and the files through which one is included repeatedly.
  std::set<FileId> Files;

  /// Of a unit of one of `Files`.
  const MacroHistory &history(FileId Main) const { return *Histories.at(Main); }

private:
  bool mayBeFragment(FileId File);
  bool isSwitch(FileId File, StringRef Macro);
  bool walk(FileId File);
  bool varies(FileId File) const;
  bool hasUncertainName(FileId File) const;
  bool addWithIncluders(FileId File, std::set<FileId> &Result);
  bool mayBeMergedByLinker(FileId File) const;

  const Survey &Found;
  /// The macros with several definitions that go into a file's names. Nothing
  /// if the tokens show that it is no fragment.
  std::map<FileId, std::optional<std::set<StringRef>>> Naming;
  std::map<std::pair<FileId, StringRef>, bool> Switches;
  std::map<FileId, std::optional<MacroHistory>> Histories;
};

} // namespace texmigrate

#endif
