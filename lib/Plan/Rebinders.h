// The host code that may rebind a texture, found by going back from its binds.
//
// A search by names misses code that runs without being named: a closure that a
// library calls, a destructor in a container, a function that a macro makes.
// This tells whether the program has any such code that leads to a bind.

#ifndef TEXMIGRATE_PLAN_REBINDERS_H
#define TEXMIGRATE_PLAN_REBINDERS_H

#include "Plan/Clusters.h"

namespace texmigrate {

class Rebinders {
public:
  /// `Wrappers` are the calls to which the texture may be handed, and `Unit`
  /// the files of the unit that is searched.
  Rebinders(const PlanInputs &Given, const Cluster &Of,
            const std::set<Place> &Wrappers, ArrayRef<FileId> Unit);

  /// Whether some function of this name may rebind.
  bool contains(StringRef Name) const { return Names.contains(Name); }

  /// Whether an operator may: by its first token, or "" for a conversion.
  bool hasOperator(StringRef Symbol) const {
    return Operators.contains(Symbol);
  }

  /// Whether a mere variable or literal may: by the initializer of a
  /// thread_local, or by a suffix.
  bool mayRunForAnyValue() const { return RunsForAnyValue; }

  /// Code that may rebind without being named, other than the function and
  /// class around `At`.
  Place findUnnamed(Place At) const;

private:
  void addPending();
  void addMention(Place At);
  void addRebind(Place At);
  void addOutsideFunctions(Place At);
  void addFunction(FileId File, const Scope &Body);
  void addUnnamedAboveLaunchers(ArrayRef<FileId> Unit);
  void addCallers(StringRef Name, ArrayRef<FileId> Within);
  void addClass(Place Name);
  bool isForOtherTexture(const Lexed &Code, TokenId Callee) const;
  bool isMacro(Place Name) const;

  struct Unnamed {
    Place At;
    TokenRange Body = {};
    StringRef Class = {}; ///< If it is the making or destroying of an object.
  };

  const Sources &All;
  std::set<StringRef> Names, Classes, Operators;
  std::set<StringRef> OtherTextures;
  std::set<Place> Bodies, Uses;
  std::vector<Place> Pending;
  std::vector<Place> Launchers; ///< The names of those that rebind.
  std::vector<Unnamed> Found;
  bool RunsForAnyValue = false;
};

} // namespace texmigrate

#endif
