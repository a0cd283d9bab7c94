#include "Plan/Plan.h"
#include "Plan/HelperSites.h"
#include "Plan/PlainNeighbours.h"
#include "Scan/MergedFunctions.h"
#include "Support/Limits.h"

namespace texmigrate {

namespace {

class Assembler {
public:
  Assembler(const PlanInputs &Given, const Selection &Chosen,
            std::vector<Outcome> Forms)
      : Given(Given), Chosen(Chosen), Result{std::move(Forms)} {}

  Plan run(const std::map<unsigned, GroupOutcome> &Groups) {
    for (const auto &[Index, Verdict] : Groups)
      if (const auto *Because = std::get_if<Reason>(&Verdict))
        leave(Index, {*Because});
    for (const auto &[Of, Takes] :
         llvm::zip_equal(Chosen.Clusters, Result.Forms))
      if (const auto *Cause = std::get_if<Left>(&Takes))
        for (const unsigned Member : Of.Textures)
          leave(groupOf(Member), *Cause, Member);
    if (Given.Settings.Uses == Runtime::None)
      requirePlainSites(Groups);
    spreadRefusals();

    for (const auto &[Index, Verdict] : Groups)
      if (!Causes.contains(Index))
        llvm::append_range(Result.Sites, std::get<GroupPlan>(Verdict).Sites);
    llvm::sort(Result.Sites);
    for (const auto &[Of, Takes] :
         llvm::zip_equal(Chosen.Clusters, Result.Forms))
      if (!std::holds_alternative<Left>(Takes))
        addSideEdits(Of, Takes);
    fitConstantBanks();
    return std::move(Result);
  }

private:
  unsigned groupOf(unsigned Texture) const {
    return Given.Grouped.Uses[Texture].Group;
  }

  /// A group's first reason is reported, and so is each texture's own.
  void leave(unsigned Group, const Left &Cause,
             std::optional<unsigned> Member = std::nullopt) {
    const auto [Known, IsFirst] = Causes.try_emplace(Group, Cause);
    if (!Chosen.Wanted[Group] ||
        (!IsFirst && Known->second.Because.At == Cause.Because.At &&
         Cause.Because.At))
      return;
    Plan::Refusal &Added = Result.Refusals.emplace_back(Cause);
    const ArrayRef<unsigned> Textures = Given.Grouped.Groups[Group].Textures;
    if (!Member && Textures.empty())
      return;
    const auto *Named = llvm::find_if(Textures, [&](unsigned T) {
      return Given.Found.first(Given.Found.Textures[T]).place() ==
                 Cause.Because.At ||
             llvm::is_contained(Given.Grouped.Uses[T].Mentions,
                                Cause.Because.At);
    });
    const Texture &Of = Given.Found.Textures[Member.value_or(
        Named == Textures.end() ? Textures.front() : *Named)];
    Added.Texture = Of.Name;
    Added.Declared = Given.Found.first(Of).place();
  }

  /// Without the shim, a site goes with a local object or takes the helper.
  void requirePlainSites(const std::map<unsigned, GroupOutcome> &Groups) {
    preferHelperAmongNeighbours(Given, Chosen.Clusters, Result.Forms);
    std::set<Place> Replaced;
    for (const Outcome &Takes : Result.Forms)
      if (const auto *Plain = std::get_if<PlainForm>(&Takes))
        Replaced.insert(Plain->Binding.Sites.begin(),
                        Plain->Binding.Sites.end());
    for (const auto &[Index, Verdict] : Groups)
      if (!Causes.contains(Index))
        for (const unsigned Member : std::get<GroupPlan>(Verdict).Sites)
          if (const Site &Next = Given.Found.Sites[Member];
              !Causes.contains(Index) && !Replaced.contains(Next.At))
            if (const std::optional<Reason> Because =
                    checkHelperSite(Given, Next))
              leave(Index, {*Because, Left::WithoutShim});
  }

  /// A cluster is converted as a whole, and so is a group, so leaving one can
  /// leave others.
  void spreadRefusals() {
    for (bool Spread = true; std::exchange(Spread, false);) {
      for (const auto &[Of, Takes] :
           llvm::zip_equal(Chosen.Clusters, Result.Forms)) {
        const auto Stuck = llvm::find_if(Of.Textures, [&](unsigned T) {
          return Causes.contains(groupOf(T));
        });
        if (Stuck == Of.Textures.end() || std::holds_alternative<Left>(Takes))
          continue;
        // Globals do not depend on their namesakes, but they share this
        // cluster's one outcome.
        Takes = Causes.at(groupOf(*Stuck));
        for (const unsigned Member : Of.Textures)
          if (!Causes.contains(groupOf(Member))) {
            leave(groupOf(Member), {{Why::NamesakeLeft}}, Member);
            Spread = true;
          }
      }
    }
  }

  void addSideEdits(const Cluster &Of, const Outcome &Takes) {
    if (const auto *Global = std::get_if<GlobalForm>(&Takes))
      Result.Updates.insert(Global->Updates.begin(), Global->Updates.end());
    for (const unsigned Member : Of.Textures)
      for (const MergedFunction &Function : findMergedFunctions(
               Given.All, Given.Found, Given.Found.Textures[Member]))
        if (Function.StaticBefore)
          Result.MakeStatic.insert({Function.Name.File, Function.StaticBefore});
  }

  /// An upper bound, since an array's length or a macro's uses are not counted
  /// exactly.
  size_t bankBytesOf(const Cluster &Of) const {
    return limits::GlobalTextureBytes *
           (Of.first().IsArray || Of.first().InMacro ? 32 : 1);
  }

  /// Globals that would overflow a unit's constant bank go to plain device
  /// memory.
  void fitConstantBanks() {
    std::map<FileId, size_t> Used;
    for (const auto &[Of, Takes] :
         llvm::zip_equal(Chosen.Clusters, Result.Forms)) {
      auto *Global = std::get_if<GlobalForm>(&Takes);
      if (!Global || Global->Memory != GlobalMemory::Constant)
        continue;
      std::map<FileId, std::optional<size_t>> Own;
      for (const FileId Main : Of.Units)
        Own[Main] = 0;
      for (const FileId Main : unitsWithConstants(Given.All, Of))
        for (const Parse &Next : Given.Parsed[Main].Parses)
          Own[Main] = Own[Main] && Next.Facts.ConstantBytes
                          ? std::max(Own[Main], Next.Facts.ConstantBytes)
                          : std::nullopt;
      const bool Fits = llvm::all_of(Own, [&](const auto &Unit) {
        return Unit.second &&
               *Unit.second + Used[Unit.first] + bankBytesOf(Of) <=
                   limits::ConstantBankBytes;
      });
      if (!Fits)
        Global->Memory = GlobalMemory::Device;
      else
        for (const FileId Main : Of.Units)
          Used[Main] += bankBytesOf(Of);
    }
  }

  const PlanInputs &Given;
  const Selection &Chosen;
  Plan Result;
  std::map<unsigned, Left> Causes; ///< By the group that is left.
};

} // namespace

Plan assemblePlan(const PlanInputs &Given, const Selection &Chosen,
                  const std::map<unsigned, GroupOutcome> &Groups,
                  std::vector<Outcome> Forms) {
  assert(Groups.size() == Chosen.Wanted.count() &&
         Forms.size() == Chosen.Clusters.size());
  return Assembler(Given, Chosen, std::move(Forms)).run(Groups);
}

} // namespace texmigrate
