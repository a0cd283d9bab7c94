#include "Syntax/UnitView.h"

namespace texmigrate {

ArrayRef<Place> UnitView::inclusionsOf(FileId File) const {
  const auto [Known, IsNew] = Inclusions.try_emplace(File);
  if (IsNew && File != Main)
    Known->second = All.inclusionsOf(File, Files);
  return Known->second;
}

std::vector<Place> UnitView::expansionsOf(Place At) const {
  std::vector<Place> Result, Pending = {At};
  std::set<StringRef> Seen;
  while (!Pending.empty()) {
    const Place Next = Pending.back();
    Pending.pop_back();
    const Lexed &Code = All[Next.File];
    if (!Code[Next.Token].Directive)
      Result.push_back(Next);
    else if (const Directive *Macro = Code.macroAround(Next.Token);
             Macro && Seen.insert(Code.text(Macro->Argument)).second)
      llvm::append_range(Pending,
                         All.occurrences(Files, Code.text(Macro->Argument)));
  }
  return Result;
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
