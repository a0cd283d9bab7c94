#include "Plan/Units.h"
#include "Plan/Libraries.h"
#include "Scan/Uses.h"
#include <numeric>

namespace texmigrate {

/// A fragment is a file that is included in the middle of a function.
constexpr unsigned MostNestedFragments = 3;

void Unit::add(Parse Done) {
  const unsigned ParseIndex = Parses.size();
  UnitFacts &Added = Parses.emplace_back(std::move(Done)).Facts;
  Added.Names.shrink_to_fit();
  Added.Problems.shrink_to_fit();
  for (const TextureFact &Fact : Added.Textures)
    Textures[Fact.Name].push_back(&Fact);
  ByName.reserve(ByName.size() + Added.Functions.size());
  for (FunctionFact &Fact : std::exchange(Added.Functions, {})) {
    const unsigned Order = std::exchange(Fact.Order, 0);
    ByName.push_back(
        {&*Shared.insert(std::move(Fact)).first, &Added, ParseIndex, Order});
    if (ByName.back()->Body)
      Bodies.push_back({ByName.back(), 0});
  }
  llvm::stable_sort(ByName,
                    [](Function A, Function B) { return A->Name < B->Name; });
  ByNameSpot.resize(ByName.size());
  std::iota(ByNameSpot.begin(), ByNameSpot.end(), 0);
  llvm::stable_sort(ByNameSpot, [&](unsigned A, unsigned B) {
    auto Key = [&](unsigned Index) {
      const Function &Of = ByName[Index];
      return std::tie(Of->NameAt, Of.ParseIndex, Of.Order);
    };
    return Key(A) < Key(B);
  });
  llvm::stable_sort(Bodies, [](const Body &A, const Body &B) {
    return A.Of->Body < B.Of->Body;
  });
  for (size_t I = 0; I < Bodies.size(); ++I) {
    const bool SameFile =
        I && Bodies[I - 1].Of->Body.File == Bodies[I].Of->Body.File;
    Bodies[I].Reach =
        std::max(Bodies[I].Of->BodyEnd, SameFile ? Bodies[I - 1].Reach : 0);
  }
}

SmallVector<Unit::Meaning, 1> Unit::meaningsOf(Place Name) const {
  SmallVector<Meaning, 1> Result;
  for (const Parse &Next : Parses)
    for (const NameFact &Fact : slice(Next.Facts.Names, Name))
      Result.push_back({&Fact, Next.Facts.Families[Fact.Family]});
  return Result;
}

ArrayRef<const TextureFact *> Unit::texturesNamed(StringRef Name) const {
  const auto Found = Textures.find(Name);
  return Found == Textures.end() ? ArrayRef<const TextureFact *>()
                                 : Found->second;
}

ArrayRef<Unit::Function> Unit::functionsNamed(StringRef Name) const {
  const auto Found = std::ranges::equal_range(
      ByName, Name, {}, [](Function Of) { return StringRef(Of->Name); });
  return ArrayRef(ByName).slice(Found.begin() - ByName.begin(), Found.size());
}

SmallVector<Unit::Function, 1> Unit::functionsDeclaredAt(Place Name) const {
  SmallVector<Function, 1> Result;
  for (const unsigned Index :
       std::ranges::equal_range(ByNameSpot, spot(Name), {},
                                [&](unsigned I) { return ByName[I]->NameAt; }))
    Result.push_back(ByName[Index]);
  return Result;
}

SmallVector<Unit::Function, 1> Unit::functionsAround(Place At,
                                                     unsigned Depth) const {
  const Spot Here = spot(At);
  SmallVector<Function, 1> Result;
  for (auto Next = llvm::partition_point(
           Bodies, [&](const Body &B) { return B.Of->Body <= Here; });
       Next != Bodies.begin();) {
    const Function Candidate = (--Next)->Of;
    if (Candidate->Body.File != Here.File || Next->Reach < Here.Offset ||
        (!Result.empty() && Result.front()->Body != Candidate->Body))
      break;
    if (Here.Offset <= Candidate->BodyEnd)
      Result.push_back(Candidate);
  }
  if (Result.empty() && Depth < MostNestedFragments &&
      !All[At.File].enclosing(At.Token, Scope::Function))
    for (const Place Directive : View.inclusionsOf(At.File))
      llvm::append_range(Result, functionsAround(Directive, Depth + 1));
  return Result;
}

bool Unit::isInMacroNamedCode(Place At, unsigned Depth) const {
  const Lexed &Code = All[At.File];
  if (const Scope *Function = Code.enclosing(At.Token, Scope::Function))
    return !Code.isName(Function->Name) && isInDeviceCode(Code, At.Token);
  return Depth < MostNestedFragments &&
         llvm::any_of(
             View.inclusionsOf(At.File),
             [&](Place Directive) {
               return isInMacroNamedCode(Directive, Depth + 1);
             });
}

ArrayRef<const Include *> Unit::missingHeaders() const {
  if (!Missing) {
    Missing.emplace();
    for (const FileId File : View.Files)
      for (const Include &Directive : All.Files.includes(File))
        if (isMissing(Directive))
          Missing->push_back(&Directive);
  }
  return *Missing;
}

const Operands &Unit::operandsAt(Place Keyword) const {
  const auto [Known, IsNew] = KnownOperands.try_emplace(Keyword);
  if (IsNew)
    Known->second = operandsOf(All, View.Main, Keyword);
  return Known->second;
}

bool Unit::hasAskedFor(const Include &Missing) const {
  return Missing.Computed || llvm::any_of(Parses, [&](const Parse &Next) {
           return llvm::is_contained(Next.Facts.MissingHeaders, Missing.Name);
         });
}

std::vector<const Unit *> Units::parsed() const {
  std::vector<const Unit *> Result;
  for (const Unit &Next : llvm::make_second_range(Known))
    if (!Next.Parses.empty())
      Result.push_back(&Next);
  return Result;
}

bool Units::mayPaste(StringRef Name) const {
  if (!Pasting) {
    Pasting.emplace();
    for (const FileId Main : llvm::seq(All.Files.size())) {
      if (All.Files[Main].Kind != FileKind::Cuda ||
          llvm::none_of(All.Files.closure(Main),
                        [&](FileId File) { return All.hasPastes(File); }))
        continue;
      Pasting->push_back(Main);
      llvm::append_range(PastingFiles, All.Files.closure(Main));
    }
    sortUnique(PastingFiles);
  }
  // The pieces of all units together rule out most names at once.
  return All.pastes(PastingFiles).canMake(Name) &&
         llvm::any_of(*Pasting, [&](FileId Main) {
           return All.pastes(All.Files.closure(Main).vec()).canMake(Name);
         });
}

const Unit &Units::oneFor(FileId File) const {
  return get(
      *llvm::min_element(All.Files.unitsOf(File), [&](FileId A, FileId B) {
        auto Rank = [&](FileId Main) {
          return std::tuple(All.Files[Main].IsTemplate,
                            !isCuda(All.Files[Main].Kind),
                            !All.Files[Main].Selected);
        };
        return Rank(A) < Rank(B);
      }));
}

} // namespace texmigrate
