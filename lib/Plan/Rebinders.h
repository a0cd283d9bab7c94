// The host code that may rebind a texture, found by going back from its binds.
//
// A search by names misses code that runs without being named: a closure that a
// library calls, a destructor in a container, a function that a macro makes.
// This tells whether a unit has any such code that leads to a bind.

#ifndef TEXMIGRATE_PLAN_REBINDERS_H
#define TEXMIGRATE_PLAN_REBINDERS_H

#include "Plan/Clusters.h"

namespace texmigrate {

class Rebinders {
public:
  /// `Wrappers` are the calls to which the texture may be handed.
  Rebinders(const UnitView &Unit, const Cluster &Of,
            const std::set<Place> &Wrappers);

  /// Whether some function of this name may rebind.
  bool contains(StringRef Name) const { return Names.contains(Name); }

  /// Code that may rebind without being named, other than the function and
  /// class around `At`.
  Place findUnnamed(Place At) const;

private:
  void addMention(Place At);
  void addRebind(Place At);
  void addFunction(FileId File, const Scope &Body);
  void addCallers(StringRef Name);
  void addClass(StringRef Name);

  struct Unnamed {
    Place At;
    TokenRange Body = {};
    StringRef Class = {}; ///< If it is the making or destroying of an object.
  };

  const UnitView &Unit;
  const Sources &All;
  std::set<StringRef> Names, Followed, Classes;
  std::set<Place> Bodies;
  std::vector<Place> Pending;
  std::vector<Unnamed> Found;
};

} // namespace texmigrate

#endif
