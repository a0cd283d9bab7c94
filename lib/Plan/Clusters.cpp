#include "Plan/Clusters.h"
#include "Plan/Libraries.h"
#include "llvm/ADT/IntEqClasses.h"

namespace texmigrate {

static bool isWanted(const PlanInputs &Given, const Group &Of,
                     const std::function<bool(Place)> &Selects,
                     const std::set<Place> &Suppressed) {
  const auto &[All, Found, Grouped, Parsed, Settings, Waived] = Given;
  bool IsLive = false, IsOurs = false, IsChosen = !Selects;
  for (const unsigned Index : Of.Sites) {
    const Site &Next = Found.Sites[Index];
    const SourceFile &File = All.Files[Next.At.File];
    IsLive |= !Next.OnlyForOldCuda && !Suppressed.contains(Next.At);
    IsChosen = IsChosen || Selects(Next.At);
    // A header that selected code includes stops that code from building too.
    IsOurs = IsOurs || File.Selected ||
             (!All.Files.project().Excludes->covers(File.Path, false) &&
              llvm::any_of(All.Files.unitsOf(Next.At.File), [&](FileId Main) {
                return All.Files[Main].Selected;
              }));
  }
  for (const unsigned Member : Of.Textures)
    IsChosen =
        IsChosen || llvm::any_of(Grouped.Uses[Member].Mentions, Selects) ||
        llvm::any_of(Found.declarationsOf(Found.Textures[Member]),
                     [&](const Declaration &D) { return Selects(D.place()); });
  return IsLive && IsOurs && IsChosen;
}

/// A .cpp file only counts if it names the texture, or has a launch that no
/// CUDA unit has; many just include a header.
static std::vector<FileId> unitsUsing(const PlanInputs &Given,
                                      const Cluster &Of) {
  const Sources &All = Given.All;
  std::vector<FileId> Result, Plain, Covered;
  for (const Declaration *Next : Of.Declarations)
    for (const FileId Main : All.Files.unitsOf(Next->File))
      if (!All.Files[Main].IsTemplate)
        (isCuda(All.Files[Main].Kind) ? Result : Plain).push_back(Main);
  sortUnique(Result);
  if (Plain.empty())
    return Result;
  sortUnique(Plain);
  for (const FileId Main : Result)
    llvm::append_range(Covered, All.Files.closure(Main));
  sortUnique(Covered);
  auto IsInCudaUnit = [&](FileId File) {
    return llvm::any_of(All.Files.unitsOf(File), [&](FileId Main) {
      return All.Files[Main].Kind == FileKind::Cuda;
    });
  };
  for (const FileId Main : Plain)
    if (llvm::any_of(All.Files.closure(Main), [&](FileId File) {
          return !llvm::binary_search(Covered, File) &&
                 ((All.hasLaunches(File) && !IsInCudaUnit(File)) ||
                  !All.occurrences(File, Of.Name).empty());
        }))
      Result.push_back(Main);
  llvm::sort(Result);
  return Result;
}

static std::vector<Cluster> makeClusters(const PlanInputs &Given) {
  const auto &[All, Found, Grouped, Parsed, Settings, Waived] = Given;
  llvm::IntEqClasses Same(Found.Textures.size());
  std::map<std::pair<StringRef, Place>, unsigned> Users;
  for (const auto &[Index, Next] : llvm::enumerate(Found.Textures))
    for (const Place At : Grouped.Uses[Index].Mentions)
      Same.join(Users.try_emplace({Next.Name, At}, Index).first->second, Index);
  Same.compress();
  std::vector<Cluster> Result(Same.getNumClasses());
  for (const auto &[Index, Next] : llvm::enumerate(Found.Textures)) {
    Cluster &Into = Result[Same[Index]];
    Into.Name = Into.AsOne.Name = Next.Name;
    Into.Textures.push_back(Index);
    Into.Escapes |= Grouped.Uses[Index].Escapes;
    llvm::append_range(Into.Mentions, Grouped.Uses[Index].Mentions);
    llvm::append_range(Into.AsOne.Declarations, Next.Declarations);
    llvm::append_range(Into.Declarations,
                       llvm::make_pointer_range(Found.declarationsOf(Next)));
  }
  return Result;
}

Selection selectGroups(const PlanInputs &Given,
                       const std::function<bool(Place)> &Selects,
                       std::set<Place> Suppressed) {
  Selection Result{
      llvm::BitVector(Given.Grouped.Groups.size()), {}, std::move(Suppressed)};
  if (!isInUse(Given.All, Given.Found))
    return Result;
  for (const auto &[Index, Next] : llvm::enumerate(Given.Grouped.Groups))
    Result.Wanted[Index] = isWanted(Given, Next, Selects, Result.Suppressed);
  for (Cluster &Next : makeClusters(Given)) {
    if (llvm::none_of(Next.Textures, [&](unsigned T) {
          return Result.Wanted[Given.Grouped.Uses[T].Group];
        }))
      continue;
    if (Selects)
      for (const unsigned Member : Next.Textures)
        Result.Wanted.set(Given.Grouped.Uses[Member].Group);
    sortUnique(Next.Mentions);
    Next.Units = unitsUsing(Given, Next);
    Result.Clusters.push_back(std::move(Next));
  }
  return Result;
}

/// Whether `File` can change what the tokens of `Holders` mean, or may use them
/// unseen.
static bool shapes(const Sources &All, FileId File, ArrayRef<FileId> Holders) {
  auto IsUsed = [&](StringRef Macro) {
    return !All.occurrences(Holders, Macro).empty();
  };
  // An include that follows code may stand inside a namespace.
  auto IncludesLate = [&](const Include &Directive) {
    return llvm::any_of(Directive.Targets,
                        [&](FileId Target) {
                          return llvm::is_contained(Holders, Target);
                        }) &&
           llvm::any_of(llvm::seq(TokenId(1),
                                  std::max(TokenId(1), All[File].tokenAt(
                                                           Directive.Offset))),
                        [&](TokenId T) { return !All[File][T].Directive; });
  };
  return llvm::any_of(All.macrosIn(File), IsUsed) ||
         llvm::any_of(All.Files.includes(File), [&](const Include &Directive) {
           return IncludesLate(Directive) ||
                  (isMissing(Directive) && mayUseTextures(All, Directive));
         });
}

std::vector<FileId> distinctUnits(const Sources &All, ArrayRef<FileId> Units,
                                  ArrayRef<StringRef> Names) {
  if (Units.size() <= 3)
    return Units.vec();
  std::map<FileId, bool> Holds;
  std::map<std::vector<FileId>, std::map<FileId, bool>> Shapes;
  std::set<std::pair<std::vector<FileId>, std::vector<std::string>>> Seen;
  std::vector<FileId> Result;
  for (const FileId Main : Units) {
    std::vector<FileId> Holders;
    for (const FileId File : All.Files.closure(Main)) {
      const auto [Known, IsNew] = Holds.try_emplace(File);
      if (IsNew)
        Known->second = llvm::any_of(Names, [&](StringRef Name) {
          return !All.occurrences(File, Name).empty();
        });
      if (Known->second)
        Holders.push_back(File);
    }
    std::vector<FileId> Files = Holders;
    std::map<FileId, bool> &Shaping = Shapes[Holders];
    for (const FileId File : All.Files.closure(Main)) {
      const auto [Known, IsNew] = Shaping.try_emplace(File);
      if (IsNew)
        Known->second = shapes(All, File, Holders);
      if (Known->second)
        Files.push_back(File);
    }
    std::vector<std::string> Macros;
    for (const Flags::Macro &Next :
         All.Files.project().flagsFor(All.Files[Main].Path).Macros)
      Macros.push_back((Next.Defined ? "-D" : "-U") + Next.Text);
    if (Seen.emplace(std::move(Files), std::move(Macros)).second)
      Result.push_back(Main);
  }
  return Result;
}

} // namespace texmigrate
