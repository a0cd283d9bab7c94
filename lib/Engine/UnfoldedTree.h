// A workspace of the unfolded text, with the ways from its places to the real
// ones.

#ifndef TEXMIGRATE_ENGINE_UNFOLDEDTREE_H
#define TEXMIGRATE_ENGINE_UNFOLDEDTREE_H

#include "Engine/Engine.h"
#include "Macros/Unfolded.h"

namespace texmigrate {

class UnfoldedTree {
public:
  UnfoldedTree(Workspace &Work, ExpandedUses &Expander,
               const std::set<Place> &Uses)
      : Text(Work.sources(), Expander, Uses), Work(Work), All(Work.sources()) {}

  const Unfolded Text;
  std::unique_ptr<Workspace> Shown; ///< Null until it is opened.

  Error open();

  /// Where a byte of the unfolded text is written, and each macro's use and
  /// parameter that brought it there.
  SmallVector<Place> originsOf(StringRef Path, unsigned Offset) const;
  SmallVector<Place> originsOf(Place At) const;

  /// The textures of the unfolded text that a real one stands for.
  SmallVector<const Texture *> instancesOf(const Texture &Of) const;

  /// One fetch in a macro cannot spell the types of several textures.
  void chooseTypedHandles(PlanOptions &Options) const;

  /// For all but the edits.
  void moveReportsBack(Conversion &Done) const;

private:
  Workspace &Work;
  const Sources &All;
};

} // namespace texmigrate

#endif
