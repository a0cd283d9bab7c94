// Plain CUDA through the helper of HelperText.h.
//
// The helper follows binds, fields and devices as the program runs, so the
// order of host code needs no proof. What does is that each use on the host is
// one that the helper has a member for.

#ifndef TEXMIGRATE_PLAN_HELPERBINDING_H
#define TEXMIGRATE_PLAN_HELPERBINDING_H

#include "Plan/Threading.h"
#include <variant>

namespace texmigrate {

struct HelperBinding {
  Sharing Shares = Sharing::Own;
  std::set<Place> Types;   ///< Each `texture` that spells its type.
  std::set<Place> Aliases; ///< The names that stand for one of those.
  std::set<Place> Calls;   ///< The names of binds and unbinds.
  std::set<Place>
      Normalized; ///< The field that cudaTextureDesc names otherwise.
};

/// The helper's member for a removed function; empty if it has none.
StringRef helperMemberFor(StringRef Function);

/// The format argument of a call that passes the texture by its address.
TokenRange formatPointerOf(const Lexed &Code, TokenId Callee);

/// False for what the helper is not meant for: surfaces, mipmaps and globals.
bool suitsHelper(const PlanInputs &Given, const Cluster &Of,
                 const Threading &Proved);

std::variant<HelperBinding, Reason> planHelperBinding(const PlanInputs &Given,
                                                      const Cluster &Of,
                                                      const Threading &Proved);

} // namespace texmigrate

#endif
