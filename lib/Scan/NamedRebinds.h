// The rebinds that `check` can see: those that name the texture, and the calls
// and macros that lead to one by their names. The planner counts all of this as
// a rebind too, so its output passes.

#ifndef TEXMIGRATE_SCAN_NAMEDREBINDS_H
#define TEXMIGRATE_SCAN_NAMEDREBINDS_H

#include "Scan/Signatures.h"
#include "Syntax/UnitView.h"

namespace texmigrate {

/// Whether the texture's name at `T` is bound, unbound or has a field set.
bool isRebound(const Lexed &Code, TokenId T);

/// Whether other code may get the texture at `T`, to change it under another
/// name.
bool mayHandOn(const Lexed &Code, TokenId T);

class NamedRebinds {
public:
  /// `Within` are the files that see the texture.
  NamedRebinds(const UnitView &Unit, ArrayRef<FileId> Within, StringRef Texture)
      : Unit(Unit), All(Unit.All), Within(Within), Texture(Texture) {}

  bool isReachedFrom(Place At);

private:
  std::vector<Signature> functionsCalledAt(Place Name,
                                           ArrayRef<FileId> Seen) const;

  const UnitView &Unit;
  const Sources &All;
  const ArrayRef<FileId> Within;
  const StringRef Texture;
  /// The names that lead to none, with whether that holds for their calls too.
  llvm::DenseSet<std::pair<StringRef, unsigned>> Followed;
};

} // namespace texmigrate

#endif
