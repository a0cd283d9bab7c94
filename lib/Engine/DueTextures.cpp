#include "Engine/DueTextures.h"
#include "Plan/HelperNeeds.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Suppressions.h"
#include "Scan/Uses.h"
#include "llvm/ADT/IntEqClasses.h"

namespace texmigrate {

std::vector<Place> spellingsOf(const Survey &Found, const Texture &Of) {
  std::vector<unsigned> Pending;
  for (const Declaration &Next : Found.declarationsOf(Of))
    Pending.push_back(Next.Type);
  std::vector<Place> Result;
  for (std::set<unsigned> Seen; !Pending.empty();) {
    const TypeUse &Type = Found.Types[Pending.back()];
    Pending.pop_back();
    if (Type.Aliases.empty())
      Result.push_back(Type.At);
    for (const unsigned Index : Type.Aliases)
      if (Seen.insert(Index).second)
        Pending.push_back(Found.Aliases[Index].Type);
  }
  return Result;
}

namespace {

class DueFinder {
public:
  DueFinder(Workspace &Work, const HandleTracer &Tracer,
            const ConvertOptions &Options)
      : All(Work.sources()), Found(Work.survey()), Options(Options),
        Tracer(Tracer), Comments(Work.sources()) {}

  std::vector<DueTextures> run(const MacroUses &Through,
                               const std::set<std::string> &Rejoined) {
    const ArrayRef<Texture> Converted = Found.ConvertedTextures;
    llvm::BitVector IsDue(Converted.size());
    for (const auto &[Index, Next] : llvm::enumerate(Converted))
      IsDue[Index] =
          isDue(Next) || (Rejoined.contains(Next.Name) &&
                          All.Files[Found.first(Next).File].Selected);
    llvm::BitVector IsOpened = IsDue;
    for (const auto &[Index, Next] : llvm::enumerate(Converted))
      if (Options.Typed.contains(Next.Name) && mayChangeKind(Next))
        IsOpened.set(Index);
    if (IsOpened.none())
      return {};
    llvm::IntEqClasses Same(Converted.size());
    std::map<Place, unsigned> Owners;
    for (const auto &[Index, Next] : llvm::enumerate(Converted))
      for (const Place At :
           llvm::concat<Place>(spellingsOf(Found, Next), mentions(Next)))
        Same.join(Owners.try_emplace(At, Index).first->second, Index);
    Owners.clear();
    for (const auto &[Of, Uses] : Through)
      for (const unsigned Index = Of - Converted.data(); const Place At : Uses)
        Same.join(Owners.try_emplace(At, Index).first->second, Index);
    std::map<unsigned, DueTextures> ByLeader;
    for (const unsigned Index : IsOpened.set_bits())
      if (DueTextures &Into = ByLeader[Same.findLeader(Index)]; IsDue[Index])
        Into.Due.insert(Converted[Index].Name);
    for (const auto &[Index, Next] : llvm::enumerate(Converted))
      if (const auto Into = ByLeader.find(Same.findLeader(Index));
          Into != ByLeader.end())
        Into->second.Textures.push_back(
            {&Next, Tracer.trace(Next), staysGlobal(Next),
             Rejoined.contains(Next.Name), hasOldExtern(Next)});
    const auto Batches = llvm::make_second_range(ByLeader);
    return {Batches.begin(), Batches.end()};
  }

private:
  std::vector<Place> mentions(const Texture &Of) const {
    return mentionsOf(All, Found, Of, ownFilesSeeing(All, Found, Of));
  }

  bool hasThisRuntime(const Texture &Of) const {
    return takesHelper(All, Found, Of) ==
           (Options.Settings.Uses == Runtime::None);
  }

  bool staysGlobal(const Texture &Of) const {
    return Found.first(Of).IsOnDevice && hasThisRuntime(Of) &&
           Options.Settings.strategyFor(Of.Name) != Strategy::Parameter;
  }

  bool mayChangeKind(const Texture &Of) {
    const Declaration &First = Found.first(Of);
    return !First.IsOnDevice && hasThisRuntime(Of) &&
           Options.Settings.strategyFor(Of.Name) != Strategy::Skip &&
           !Comments.isSuppressed(First.place());
  }

  bool hasOtherForm(const Texture &Of) const {
    const Declaration &First = Found.first(Of);
    const Strategy Asked = Options.Settings.strategyFor(Of.Name);
    if (!hasThisRuntime(Of))
      return true;
    if (!First.IsOnDevice)
      return Asked == Strategy::Global && !First.isMember() &&
             First.Lives != Storage::ThreadLocal;
    const Lexed &Code = All[First.File];
    return Asked == Strategy::Parameter ||
           (Options.Settings.Memory == GlobalMemory::Device &&
            llvm::any_of(
                llvm::seq(First.Head, First.Name.First),
                [&](TokenId T) { return Code.is(T, "__constant__"); }));
  }

  /// A new unit may declare it again, in the old way. If nothing else could
  /// define that one, it was the conversion that made this one static.
  bool hasOldExtern(const Texture &Of) const {
    const Declaration &First = Found.first(Of);
    auto IsSame = [&](const Texture &Other) { return Other.Name == Of.Name; };
    return (!First.IsStatic ||
            (!isHeader(All.Files[First.File].Kind) && !First.isMember() &&
             llvm::count_if(Found.ConvertedTextures, IsSame) == 1)) &&
           llvm::any_of(Found.Textures, [&](const Texture &Other) {
             return IsSame(Other) && llvm::none_of(Found.declarationsOf(Other),
                                                   [](const Declaration &D) {
                                                     return D.mayDefine();
                                                   });
           });
  }

  /// Where later code needs more of the texture than it has.
  std::vector<Place> oldUsesOf(const Texture &Of) const {
    std::vector<Place> Uses;
    for (const HandleFlow::Gap Missing : Tracer.trace(Of).Gaps)
      Uses.push_back(Missing.At);
    // The shim takes any bind as it stands, but the helper's go by the texture.
    if (takesHelper(All, Found, Of))
      llvm::copy_if(mentions(Of), std::back_inserter(Uses), [&](Place At) {
        return classifyUse(All[At.File], At.Token).Is == Use::Call &&
               !All.isDead(At) && !Found.Guards->isOnlyForOldCuda(At);
      });
    return Uses;
  }

  bool isDue(const Texture &Of) {
    const Declaration &First = Found.first(Of);
    const bool HasHelper = takesHelper(All, Found, Of);
    if (Options.Only.empty()
            ? Options.Settings.strategyFor(Of.Name) == Strategy::Skip ||
                  !hasThisRuntime(Of)
            : !llvm::is_contained(Options.Only, Of.Name) ||
                  (HasHelper && !hasThisRuntime(Of)))
      return false;
    if (!Options.Selects && All.Files[First.File].Selected &&
        !Comments.isSuppressed(First.place()) && !All.isDead(First.place()) &&
        (hasOtherForm(Of) || hasOldExtern(Of) ||
         (HasHelper && hasOutgrownHelper(All, Found, Of))))
      return true;
    return llvm::any_of(oldUsesOf(Of), [&](Place At) {
      return All.Files[At.File].Selected && !Comments.isSuppressed(At) &&
             (!Options.Selects || Options.Selects(At));
    });
  }

  const Sources &All;
  const Survey &Found;
  const ConvertOptions &Options;
  const HandleTracer &Tracer;
  Suppressions Comments;
};

} // namespace

std::vector<DueTextures>
findDueTextures(Workspace &Work, const HandleTracer &Tracer,
                const ConvertOptions &Options, const MacroUses &Through,
                const std::set<std::string> &Rejoined) {
  return DueFinder(Work, Tracer, Options).run(Through, Rejoined);
}

} // namespace texmigrate
