// A workspace of the unfolded text, with the ways from its places to the real
// ones.

#ifndef TEXMIGRATE_ENGINE_UNFOLDEDTREE_H
#define TEXMIGRATE_ENGINE_UNFOLDEDTREE_H

#include "Engine/Engine.h"
#include "Macros/Goals.h"
#include "Macros/Unfolded.h"
#include <list>

namespace texmigrate {

class UnfoldedTree {
public:
  UnfoldedTree(Workspace &Work, ExpandedUses &Expander,
               const std::set<Place> &Uses)
      : Text(Work.sources(), Expander, Uses), Uses(Uses), Work(Work),
        All(Work.sources()) {}

  const Unfolded Text;
  std::unique_ptr<Workspace> Shown; ///< Null until it is opened.

  Error open();

  /// Where a byte of the unfolded text is written, and each macro's use and
  /// parameter that brought it there.
  SmallVector<Place> originsOf(StringRef Path, unsigned Offset) const;
  SmallVector<Place> originsOf(Place At) const;

  /// The textures of the unfolded text that a real one stands for.
  SmallVector<const Texture *> instancesOf(const Texture &Of) const;

  /// What the options say of the goals' textures, they then say of their
  /// instances. They refer to this tree.
  ConvertOptions optionsFor(const ConvertOptions &Options,
                            const std::list<Goal> &Goals) const;

  /// Turns edits of the unfolded text into those of the real one. Returns the
  /// uses for which that fails.
  std::set<Place> fold(std::vector<FileChange> &Changes) const;

  /// The same for all of a conversion, whose real text is then checked. Gives
  /// the cause too.
  std::pair<std::set<Place>, StringRef>
  fold(Conversion &Done, const ConvertOptions &Options) const;

  void moveDiagnosticsBack(std::vector<Diagnostic> &Diagnostics) const;

private:
  /// One fetch in a macro cannot spell the types of several textures, nor of
  /// one that a later use may give another type.
  void chooseTypedHandles(PlanOptions &Options) const;
  bool canSpellType(const Declaration &Of, Place Fetch) const;
  std::set<Place> findBrokenUses(const Conversion &Done,
                                 const ConvertOptions &Options) const;
  void moveReportsBack(Conversion &Done) const;

  const std::set<Place> Uses;
  Workspace &Work;
  const Sources &All;
};

/// The planner has checked the text that it was shown. This checks the real
/// one, with the changes that reach `Units`.
std::set<FileId> findBrokenUnits(Workspace &Work, const std::set<FileId> &Units,
                                 const Conversion &Done,
                                 const ConvertOptions &Options);

/// The textures of one declaration take one form, so an option that names one
/// of them is made to name the declaration.
ConvertOptions withDeclaredNames(Workspace &Work, ConvertOptions Options);

/// Whether a macro declares the texture, picks it for a fragment, or may paste
/// its name.
bool isHidden(Workspace &In, const Texture &Of);

} // namespace texmigrate

#endif
