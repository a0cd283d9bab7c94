#include "Engine/Unfold.h"
#include "Engine/UnfoldedTree.h"
#include "Scan/KernelUses.h"
#include "llvm/ADT/SetOperations.h"

namespace texmigrate {

/// Each turn plans the tree again.
constexpr unsigned MostRevealingTurns = 3;

bool mayBeHiddenByMacro(Why Is) {
  return llvm::is_contained({Why::FunctionMadeByMacro, Why::NameMayBePasted,
                             Why::MacroHasName, Why::NotCalledDirectly,
                             Why::ListMadeByMacro, Why::NameNotUnderstood},
                            Is);
}

bool mayBeParameter(Workspace &In, const Texture &Of,
                    const ConvertOptions &Options) {
  const Sources &All = In.sources();
  const Declaration &First = In.survey().first(Of);
  const Strategy Asked = Options.Settings.strategyFor(Of.Name);
  return !First.isMember() && !First.IsArray &&
         All.Files[First.File].Editable && Asked != Strategy::Global &&
         Asked != Strategy::Skip && mayLaunch(All, All.companions(First.File));
}

static bool isAbout(Workspace &In, const TextureReport &Report,
                    const Texture &Of) {
  return Of.Name == Report.Name &&
         In.sources().describe(In.survey().first(Of).place()) == Report.Where;
}

namespace {

class Unfolder {
public:
  Unfolder(Workspace &Work, const ConvertOptions &Options, Converter Convert)
      : Work(Work), All(Work.sources()), Found(Work.survey()), Options(Options),
        Convert(Convert) {}

  Expected<Conversion> run() {
    for (const Texture &Next : Found.Textures)
      if (hasChance(Next) && isHidden(Work, Next) &&
          !Goals.emplace_back(All, Found, Next, expander()).revealTexture())
        giveUp(Next, "they are too long, or their definitions are not certain");
    dropHopelessGoals();
    // A turn that does not end the loop gives up on a goal, or reveals more.
    for (unsigned Revealing = 0;;) {
      std::set<Place> Uses;
      for (const Goal &Next : Goals)
        Uses.insert(Next.Uses.begin(), Next.Uses.end());
      const bool MayReveal = Revealing++ < MostRevealingTurns;
      std::optional<Conversion> Done;
      if (Error Failure = Uses.empty() ? convertAsItStands(MayReveal, Done)
                                       : convert(Uses, MayReveal, Done))
        return Failure;
      if (dropHopelessGoals() || !Done)
        continue;
      explain(*Done);
      return std::move(*Done);
    }
  }

private:
  ExpandedUses &expander() {
    return Expander ? *Expander : Expander.emplace(All, Found);
  }

  bool hasChance(const Texture &Of) const {
    return !Hopeless.contains(&Of) && mayBeParameter(Work, Of, Options);
  }

  void giveUp(const Texture &Of, const Twine &Because) {
    Hopeless.try_emplace(&Of, Because.str());
  }
  void giveUp(const std::set<Place> &Uses, StringRef Because) {
    for (const Goal &Next : Goals)
      for (const Place At : llvm::set_intersection(Next.Uses, Uses))
        giveUp(Next.Of, Because + " (" + All.describe(At) + ")");
  }

  void explain(Conversion &Done) const {
    for (const auto &[Of, Because] : Hopeless) {
      const std::string Text =
          "its macros are not expanded, because " + Because;
      if (Options.Dump)
        Done.Dump += Of->Name + ": " + Text + "\n";
      for (TextureReport &Report : Done.Textures)
        if ((Report.Cause == Why::DeclaredByMacro ||
             Report.Cause == Why::FunctionMadeByMacro ||
             Report.Cause == Why::NameMayBePasted) &&
            !Report.Reason.empty() && isAbout(Work, Report, *Of))
          Report.Reason += "; " + Text;
    }
  }

  /// Whether there were any. Goals that share a use stand or fall together.
  bool dropHopelessGoals() {
    const size_t Known = Goals.size();
    for (auto Next = Goals.begin(); Next != Goals.end();) {
      if (!Hopeless.contains(&Next->Of)) {
        ++Next;
        continue;
      }
      giveUp(Next->Uses, "they are another's too");
      Goals.erase(Next);
      Next = Goals.begin();
    }
    return Goals.size() < Known;
  }

  Goal *goalOf(const Texture &Of) {
    const auto Known =
        llvm::find_if(Goals, [&](const Goal &Next) { return &Next.Of == &Of; });
    return Known == Goals.end() ? nullptr : &*Known;
  }

  /// Whether more uses are now to be expanded for the texture.
  bool reveal(const Texture &Of, const TextureReport &Report, Place At) {
    if (!Report.Cause || !mayBeHiddenByMacro(*Report.Cause) || !hasChance(Of))
      return false;
    if (Goal *Known = goalOf(Of))
      return Known->revealFunction(At, Report.Subject);
    Goal Added(All, Found, Of, expander());
    if (!Added.revealFunction(At, Report.Subject))
      return false;
    Goals.push_back(std::move(Added));
    return true;
  }

  /// `Done` stays empty if more has to be expanded.
  Error convertAsItStands(bool MayReveal, std::optional<Conversion> &Done) {
    if (!AsItStands)
      if (Error Failure = Convert(Work, Options).moveInto(AsItStands))
        return Failure;
    for (const TextureReport &Report : AsItStands->Textures)
      for (const Texture &Next : Found.Textures)
        if (MayReveal && Report.Cause && isAbout(Work, Report, Next)) {
          const std::optional<FileId> File = All.Files.find(Report.CausePath);
          reveal(Next, Report,
                 File ? Place{*File, All[*File].tokenAt(Report.CauseOffset)}
                      : Place());
        }
    if (Goals.empty())
      Done = std::move(AsItStands);
    return Error::success();
  }

  /// Spares the plan for a texture that some macro still hides.
  void giveUpOnHidden(const UnfoldedTree &Now) {
    for (const Goal &Next : Goals)
      if (const auto Instances = Now.instancesOf(Next.Of);
          Instances.empty() || llvm::any_of(Instances, [&](const Texture *T) {
            return isHidden(*Now.Shown, *T);
          }))
        giveUp(Next.Of, "another macro would still hide it");
  }

  /// Whether more uses are now to be expanded. Gives up on the goals that have
  /// gained nothing.
  bool review(const UnfoldedTree &Now, const Conversion &Done, bool MayReveal) {
    bool HasRevealed = false;
    std::map<const Texture *, const TextureReport *> Stuck;
    for (const Texture &Of : Found.Textures) {
      if (llvm::none_of(Done.Textures, [&](const TextureReport &R) {
            return R.Cause && (R.Name == Of.Name || goalOf(Of));
          }))
        continue;
      const auto Instances = Now.instancesOf(Of);
      for (const TextureReport &Report : Done.Textures) {
        // A file that cannot be edited stops it either way.
        if (!Report.Cause ||
            llvm::none_of(Instances,
                          [&](const Texture *T) {
                            return isAbout(*Now.Shown, Report, *T);
                          }) ||
            textOf(*Report.Cause).Code == code::OutsidePaths)
          continue;
        const SmallVector<Place> Cause =
            Now.originsOf(Report.CausePath, Report.CauseOffset);
        // If no macro is left where the cause is written, the function around
        // the use may be what one makes.
        if (MayReveal &&
            (reveal(Of, Report, Cause.empty() ? Place() : Cause.front()) ||
             (Cause.size() > 1 && reveal(Of, Report, Cause.back()))))
          HasRevealed = true;
        else if (goalOf(Of))
          Stuck.emplace(&Of, &Report);
      }
    }
    // What one goal has revealed may be what another lacks.
    if (!HasRevealed)
      for (const auto &[Of, Report] : Stuck)
        giveUp(*Of,
               "even then " +
                   (Report->Reason.empty()
                        ? Reason{*Report->Cause, {}, Report->Subject}.text()
                        : Report->Reason));
    return HasRevealed;
  }

  /// A step that reaches one of a macro's textures has to take the others too.
  /// Returns whether it has grown.
  bool widenStep(const UnfoldedTree &Now, const Conversion &Done) {
    const size_t Known = Options.Only.size();
    auto IsReached = [&](const Texture *Instance) {
      return llvm::any_of(Done.Textures, [&](const TextureReport &Report) {
        return isAbout(*Now.Shown, Report, *Instance);
      });
    };
    for (const Goal &Next : Goals)
      if (const auto Instances = Now.instancesOf(Next.Of);
          Known && !llvm::is_contained(Options.Only, Next.Of.Name) &&
          llvm::any_of(Instances, IsReached) &&
          !llvm::all_of(Instances, IsReached))
        Options.Only.push_back(Next.Of.Name);
    return Options.Only.size() > Known;
  }

  Error convert(const std::set<Place> &Uses, bool MayReveal,
                std::optional<Conversion> &Done) {
    const size_t Failures = Hopeless.size();
    UnfoldedTree Now(Work, expander(), Uses);
    if (Error Failure = Now.open())
      return Failure;
    giveUpOnHidden(Now);
    if (Hopeless.size() > Failures)
      return Error::success();
    if (Error Failure =
            Convert(*Now.Shown, Now.optionsFor(Options, Goals)).moveInto(Done))
      return Failure;
    if (widenStep(Now, *Done) || review(Now, *Done, MayReveal) ||
        Hopeless.size() > Failures) {
      Done.reset();
      return Error::success();
    }
    const auto [Failed, Because] = Now.fold(*Done, Options);
    giveUp(Failed, Because);
    return Error::success();
  }

  Workspace &Work;
  Sources &All;
  const Survey &Found;
  ConvertOptions Options;
  const Converter Convert;
  std::optional<ExpandedUses> Expander;
  std::list<Goal> Goals;
  std::map<const Texture *, std::string> Hopeless; ///< With the cause.
  std::optional<Conversion> AsItStands;
};

} // namespace

Expected<Conversion> convertUnfolded(Workspace &Work,
                                     const ConvertOptions &Options,
                                     Converter Convert) {
  return Unfolder(Work, withDeclaredNames(Work, Options), Convert).run();
}

} // namespace texmigrate
