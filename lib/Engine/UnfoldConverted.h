// The text in which later runs follow the handles of converted textures.
//
// Tokens cannot follow a handle through a pasted name or a function that a
// macro makes. So those macros are expanded first, as for the conversion.

#ifndef TEXMIGRATE_ENGINE_UNFOLDCONVERTED_H
#define TEXMIGRATE_ENGINE_UNFOLDCONVERTED_H

#include "Engine/DueTextures.h"
#include "Engine/LaterCode.h"
#include "Engine/UnfoldedTree.h"
#include "Scan/Handles.h"

namespace texmigrate {

class UnfoldedConverted {
public:
  explicit UnfoldedConverted(Workspace &Work);

  /// Leaves `Tree` empty if no macro hides anything. A global counts only if
  /// `Settings` ask for a parameter.
  Error open(const Config *Settings);

  /// The workspace in which the handles can be followed.
  Workspace &traced() const { return Tree ? *Tree->Shown : Work; }

  const HandleTracer &tracer() const {
    return ShownTracer ? *ShownTracer : Tracer;
  }

  std::list<Goal> Goals;
  std::optional<UnfoldedTree> Tree;
  MacroUses Through; ///< By the textures of the unfolded text.

private:
  std::set<StringRef> handleNamesOf(const Texture &Of);
  std::vector<Place> hiddenParameters(const Texture &Of,
                                      StringRef Handle) const;
  std::vector<Place> macrosHidingLists(const Texture &Of,
                                       StringRef Handle) const;
  void addGoal(const Texture &Of, const HandleFlow &Flow);
  bool revealAddresses();

  Workspace &Work;
  Sources &All;
  const Survey &Found;
  const HandleTracer Tracer;
  std::optional<HandleTracer> ShownTracer;
  std::optional<ExpandedUses> Expander;
  std::optional<std::set<std::pair<std::string, std::string>>> MadeNames;
};

} // namespace texmigrate

#endif
