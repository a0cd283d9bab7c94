// The things that the planner decides on. A group is converted or left as a
// whole; a cluster takes one form.

#ifndef TEXMIGRATE_PLAN_CLUSTERS_H
#define TEXMIGRATE_PLAN_CLUSTERS_H

#include "Plan/Verdict.h"

namespace texmigrate {

/// Textures of one name that share code, and so must take one form.
struct Cluster {
  std::string Name;
  std::vector<unsigned> Textures;
  Texture AsOne;
  std::vector<const Declaration *> Declarations;
  std::vector<Place> Mentions;     ///< Sorted.
  std::vector<FileId> Units;       ///< Those that may use it. Sorted.
  bool Escapes = false;            ///< Code may reach it without naming it.
  bool PrefersTypedHandle = false; ///< Even if a plain one would do.
  bool PrefersTypeByName = false;  ///< A typed one is then a `decltype`.

  const Declaration &first() const { return *Declarations.front(); }
};

struct Selection {
  llvm::BitVector Wanted;        ///< For each group.
  std::vector<Cluster> Clusters; ///< Those with a texture in a wanted group.
  std::set<Place> Suppressed;    ///< The sites that a comment protects.
};

/// `Selects`, if given, keeps only the groups with a site or mention for which
/// it is true.
Selection selectGroups(const PlanInputs &Given,
                       const std::function<bool(Place)> &Selects,
                       std::set<Place> Suppressed);

/// One unit for each way in which `Units` see the code that holds `Names`. The
/// others have the same files with those names, the same macros for them and
/// the same flags.
std::vector<FileId> distinctUnits(const Sources &All, ArrayRef<FileId> Units,
                                  ArrayRef<StringRef> Names);

} // namespace texmigrate

#endif
