// How units share a texture.
//
// With -rdc, an `extern` reference was one texture for all units. Without it,
// nvcc made the declaration static, and each unit had its own. Most trees do
// not say which way they are built, so the converted code has to be right in
// both.

#ifndef TEXMIGRATE_PLAN_SHARING_H
#define TEXMIGRATE_PLAN_SHARING_H

#include "Plan/Clusters.h"

namespace texmigrate {

enum class Sharing {
  Own,    ///< Each unit has its own variable.
  Extern, ///< There is one variable, and `extern` stays.
  /// Only one unit binds it. Each has a static global that follows that
  /// binding.
  Copies,
  /// TEXSHIM_LINKAGE makes it extern with -rdc and static without, as it was.
  AsLinked,
  /// The same, for a texture whose sampler matters. CUDA 11.8 never set that of
  /// a unit's copy, so TEXSHIM_EXTERN_COPY keeps it blank too.
  AsLinkedAndBlank,
};

inline bool followsLinkage(Sharing Shares) {
  return Shares == Sharing::AsLinked || Shares == Sharing::AsLinkedAndBlank;
}

Sharing shareParameter(const PlanInputs &Given, const Cluster &Of,
                       Verdict &Result);
Sharing shareGlobal(const PlanInputs &Given, const Cluster &Of,
                    Verdict &Result);

/// The #if that holds nothing but the word `extern` of this declaration.
const Directive *conditionOfExtern(const Lexed &Code, const Declaration &Of);

/// Whether a unit of this definition also has an `extern` declaration.
bool followsExtern(const Sources &All, const Cluster &Of,
                   const Declaration &Definition);

} // namespace texmigrate

#endif
