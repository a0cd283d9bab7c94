// What each removed name becomes with the helper: a type is renamed, and a call
// becomes a member call on the texture that it is given.

#ifndef TEXMIGRATE_PLAN_HELPERSITES_H
#define TEXMIGRATE_PLAN_HELPERSITES_H

#include "Plan/Verdict.h"
#include <variant>

namespace texmigrate {

struct HelperCall {
  std::string Member;
  std::string Receiver; ///< Such as `image.` or `source->`.
  bool NamesTexture = false;
  /// The arguments that go: the texture, a null offset, and a format that is
  /// the texture's own.
  SmallVector<TokenRange, 3> Dropped;
  TokenId FormatAddress = 0; ///< The `&` before a format that stays.
};

std::variant<HelperCall, Reason>
readHelperCall(const Sources &All, const Survey &Found, Place Callee);

/// The helper's name for `texture`, `surface` or `textureReference`; empty for
/// any other.
StringRef helperTypeFor(StringRef Removed);

/// Whether code that sees the file has a gather. The helper has none for a
/// parameter of the texture's own type.
bool mayGather(const Sources &All, FileId File);

/// Why the helper cannot stand in at a site, if it cannot.
std::optional<Reason> checkHelperSite(const PlanInputs &Given, const Site &Of);

} // namespace texmigrate

#endif
