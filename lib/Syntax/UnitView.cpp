#include "Syntax/UnitView.h"
#include "Syntax/Macros.h"

namespace texmigrate {

ArrayRef<Place> UnitView::inclusionsOf(FileId File) const {
  const auto [Known, IsNew] = Inclusions.try_emplace(File);
  if (IsNew && File != Main)
    Known->second = All.inclusionsOf(File, Files);
  return Known->second;
}

std::vector<Place> UnitView::expansionsOf(Place At) const {
  return plainUsesOf(All, Files, At);
}

std::vector<Conjunction> UnitView::conditionsAt(Place At) const {
  constexpr size_t MostWays = 32;
  const auto [Known, IsNew] = FileConditions.try_emplace(At.File);
  if (IsNew) {
    std::vector<Conjunction> Ways;
    for (const Place Directive : inclusionsOf(At.File))
      llvm::append_range(Ways, conditionsAt(Directive));
    sortUnique(Ways);
    if (At.File == Main || (!Ways.empty() && Ways.front().empty()))
      Ways.assign(1, {});
    // Too many to compare: all that is known is that the file is included.
    if (Ways.size() > MostWays ||
        (Ways.empty() && inclusionsOf(At.File).empty()))
      Ways.assign(1, {{All.Files[At.File].Path, true}});
    Known->second = std::move(Ways);
  }
  std::vector<Conjunction> Result = Known->second;
  const Conjunction Local =
      conditionsOf(All[At.File], All[At.File][At.Token].Branch);
  for (Conjunction &Way : Result)
    Way.insert(Local.begin(), Local.end());
  return Result;
}

} // namespace texmigrate
