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

/// A handle belongs to one device, so such a call counts as a rebind.
bool changesDevice(StringRef Function);

class NamedRebinds {
public:
  /// `Within` are the files that see the texture.
  NamedRebinds(const UnitView &Unit, ArrayRef<FileId> Within, StringRef Texture)
      : Unit(Unit), All(Unit.All), Within(Within), Texture(Texture) {}

  /// A variable's destructor counts if its block ends before `Until`.
  bool isReachedFrom(Place At, TokenId Until = 0);

  /// Whether a search has passed a call that may change the device.
  bool MayChangeDevice = false;

private:
  enum class Role { Word, Call, MethodCall, Construction, Lifetime };

  Role roleOf(Place Name, TokenId Until) const;
  std::optional<StringRef> classOfReceiver(Place Method,
                                           ArrayRef<FileId> Seen) const;
  std::vector<Signature> functionsCalledAt(Place Name,
                                           ArrayRef<FileId> Seen) const;

  const UnitView &Unit;
  const Sources &All;
  const ArrayRef<FileId> Within;
  const StringRef Texture;
  /// The names that lead to none, with their role and their object's class.
  llvm::DenseSet<std::tuple<StringRef, unsigned, StringRef>> Followed;
};

} // namespace texmigrate

#endif
