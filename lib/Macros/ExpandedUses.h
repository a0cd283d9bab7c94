// What a use of a macro expands to in every build, where the tree shows that.

#ifndef TEXMIGRATE_MACROS_EXPANDEDUSES_H
#define TEXMIGRATE_MACROS_EXPANDEDUSES_H

#include "Macros/Expansion.h"
#include "Scan/Survey.h"

namespace texmigrate {

/// A use in plain code, with an arm for each way in which an #if defines its
/// macros.
struct ExpandedUse {
  struct Arm : Expansion {
    Conjunction Condition;
  };
  FileId File;
  std::vector<Arm> Arms;

  TokenRange tokens() const { return Arms.front().Use; }
};

class ExpandedUses {
public:
  ExpandedUses(Sources &All, const Survey &Found);

  /// Null unless a macro is used at `At`, and its definitions are certain. Of
  /// the macros inside it, only those that hide something are entered.
  const ExpandedUse *at(Place At);

  /// Whether the macro may paste, launch, pick a texture, or declare a texture
  /// or a function.
  bool hidesSomething(FileId From, StringRef Name);

  /// The uses in plain code through which the tokens are compiled.
  std::vector<Place> leadingTo(ArrayRef<Place> Tokens,
                               ArrayRef<FileId> Within) const;

  /// The uses in plain code that may paste a name.
  ArrayRef<Place> pasting(const std::vector<FileId> &Within);

private:
  class Attempt;

  ArrayRef<Place> definitionsOf(FileId From, StringRef Name);
  bool canExpand(Place Definition) const;
  std::vector<Place> definitionsReaching(Place Use, StringRef Name);

  Sources &All;
  std::set<StringRef> Textures;
  std::set<Place> Declaring; ///< The definitions that declare a texture.
  /// Those whose legacy code is not all to be converted.
  std::set<Place> Guarded;
  std::map<std::pair<FileId, std::string>, std::vector<Place>> Definitions;
  std::map<std::pair<FileId, std::string>, bool> Hiding;
  std::map<Place, std::optional<ExpandedUse>> Known;
  std::map<std::vector<FileId>, std::vector<Place>> Pasting;
};

} // namespace texmigrate

#endif
