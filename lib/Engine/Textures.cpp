#include "Engine/Textures.h"
#include "Engine/LaterCode.h"
#include "Engine/Reports.h"
#include "Engine/Step.h"
#include "Plan/HandleKinds.h"
#include "Plan/Requests.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Suppressions.h"
#include "Scan/Uses.h"

namespace texmigrate {

/// A chain of functions that each sit in another inactive branch takes a round
/// for each link.
constexpr unsigned MostRounds = 10;

void TextureConverter::grant(std::vector<Wish> Wishes, const Progress &Report) {
  sortUnique(Wishes);
  std::map<FileId, std::vector<Place>> ByUnit;
  for (const Wish &Next : Wishes)
    ByUnit[Next.Main].push_back(Next.At);
  std::vector<std::pair<Unit *, Configuration>> Jobs;
  for (const auto &[Main, Places] : ByUnit) {
    Configuration Setup = configure(Found, Parsed[Main], Places);
    if (llvm::none_of(Parsed[Main].Parses,
                      [&](const Parse &Done) { return Done.Setup == Setup; }))
      Jobs.emplace_back(&Parsed[Main], std::move(Setup));
  }
  parseUnits(
      Jobs.size(), All.Files.project(), Report,
      [&](size_t Index) {
        return makeRequest(Found, Jobs[Index].first->View, Jobs[Index].second);
      },
      [&](size_t Index, UnitFacts Facts) {
        Jobs[Index].first->add(
            {std::move(Jobs[Index].second), std::move(Facts)});
      });
}

void TextureConverter::settle(
    std::vector<unsigned> Pending, const Progress &Report,
    function_ref<std::vector<Wish>(unsigned, bool)> Decide) {
  for (unsigned Round = 1; !Pending.empty(); ++Round) {
    std::vector<Wish> Wishes;
    llvm::erase_if(Pending, [&](unsigned Index) {
      const std::vector<Wish> Own = Decide(Index, Round < MostRounds);
      llvm::append_range(Wishes, Own);
      // The global form's own wishes come after the parameter form's.
      return Own.empty() || Round == 2 * MostRounds;
    });
    grant(std::move(Wishes), Report);
  }
}

void TextureConverter::inquire(
    unsigned Count,
    function_ref<void(const PlanInputs &, unsigned, Verdict &)> Ask) {
  const std::set<Why> NoneWaived;
  const PlanInputs Given{
      All, Found, Grouped, Parsed, All.Files.project().Settings, NoneWaived};
  const auto Questions = llvm::seq(Count);
  settle({Questions.begin(), Questions.end()}, {}, [&](unsigned Index, bool) {
    Verdict Result(Given);
    Ask(Given, Index, Result);
    return Result.wishes();
  });
}

std::set<Update>
TextureConverter::updateConverted(const PlanInputs &Given,
                                  const Progress &Report,
                                  std::vector<Diagnostic> &Problems) {
  std::vector<unsigned> Globals;
  for (const auto &[Index, Next] : llvm::enumerate(Found.ConvertedTextures))
    if (Found.first(Next).IsOnDevice &&
        takesHelper(All, Found, Next) ==
            (Given.Settings.Uses == Runtime::None) &&
        All.Files[Found.first(Next).File].Selected)
      Globals.push_back(Index);
  std::set<Update> Updates;
  settle(Globals, Report, [&](unsigned Index, bool MayWish) {
    Verdict Result(Given);
    std::set<Update> Missing =
        planUpdatesOfConverted(Given, Found.ConvertedTextures[Index], Result);
    if (MayWish && !Result.wishes().empty())
      return Result.wishes();
    Updates.merge(Missing);
    if (const std::optional<Reason> Because = Result.reason())
      Problems.push_back(
          diagnoseLostWrite(All, Found.ConvertedTextures[Index], *Because));
    return std::vector<Wish>();
  });
  return Updates;
}

std::vector<Failure> TextureConverter::check(const PlanInputs &Given,
                                             const Rewritten &Draft,
                                             const Progress &Report) {
  auto Changes = [&] {
    Editor Edits = Draft.Edits;
    addShimIncludes(Edits, Draft.Needs, includeContextOf(Found, Parsed),
                    [](FileId, ShimPart Part) {
                      return "<texshim/" + shimHeader(Part).str() + ">";
                    });
    // Edits that cannot be made at all are reported when the real ones are.
    return llvm::expectedToOptional(Edits.finish())
        .value_or(std::vector<FileChange>());
  };
  std::vector<FileChange> Made = Changes();
  if (std::vector<Wish> Wishes = wishesForChanges(Given, Made);
      !Wishes.empty()) {
    grant(std::move(Wishes), Report);
    Made = Changes();
  }
  return validate(Given, Made, Report);
}

std::vector<Failure> TextureConverter::check(const PlanOptions &Options,
                                             ArrayRef<FileChange> Changes) {
  const PlanInputs Given{
      All, Found, Grouped, Parsed, Options.Settings, Options.Waived};
  grant(wishesForChanges(Given, Changes), Options.Report);
  return validate(Given, Changes, Options.Report);
}

/// The shim's calls do not take the helper's textures, nor the other way round.
static bool servesOtherRuntime(const Sources &All, const Survey &Found,
                               const Site &Call, Runtime Uses) {
  if (!Call.is(ApiKind::Call) || Found.ConvertedTextures.empty())
    return false;
  const Lexed &Code = All[Call.At.File];
  const StringRef Name =
      Code.text(operandOf(Code, Call.At.Token, *Call.Name).Last);
  auto IsMeant = [&](const Texture &Next) {
    return Next.Name == Name &&
           llvm::binary_search(filesSeeing(All, Found, Next), Call.At.File);
  };
  auto MayMakeName = [&](const Texture &Next) {
    if (!StringRef(Next.Name).contains("##"))
      return false;
    const std::vector<FileId> Within = filesSeeing(All, Found, Next);
    return llvm::binary_search(Within, Call.At.File) &&
           All.pastes(Within).canMake(Name);
  };
  auto Meant = llvm::find_if(Found.ConvertedTextures, IsMeant);
  if (Meant == Found.ConvertedTextures.end() &&
      llvm::none_of(Found.Textures, MayMakeName))
    Meant = llvm::find_if(Found.ConvertedTextures, MayMakeName);
  return Meant != Found.ConvertedTextures.end() &&
         takesHelper(All, Found, *Meant) != (Uses == Runtime::None) &&
         llvm::none_of(Found.Textures, IsMeant);
}

/// Those that a comment protects, or that this run has no conversion for.
static std::set<Place> sitesToLeave(Sources &All, const Survey &Found,
                                    Runtime Uses) {
  Suppressions Comments(All);
  std::set<Place> Result;
  for (const Site &Next : Found.Sites)
    if (Comments.isSuppressed(Next.At) ||
        servesOtherRuntime(All, Found, Next, Uses))
      Result.insert(Next.At);
  for (const Place At : Found.Fetches)
    if (Comments.isSuppressed(At))
      Result.insert(At);
  return Result;
}

static void finishStep(const Survey &Found, const Step &Asked,
                       TextureConversion &Result) {
  llvm::append_range(Result.Advice, Asked.Advice);
  Result.PutsOff = Asked.PutsOff;
  // If every texture stays, the code around them gains nothing by changing.
  const bool AllStay =
      (!Result.Textures.empty() || !Asked.Advice.empty()) &&
      llvm::all_of(Result.Textures, [](const TextureReport &Next) {
        return Next.Takes == Form::Refused;
      });
  if (AllStay && Found.ConvertedTextures.empty()) {
    Result.Edits.clear();
    Result.Needs.clear();
  }
}

TextureConversion TextureConverter::convert(const PlanOptions &Options) {
  const PlanInputs Given{
      All, Found, Grouped, Parsed, Options.Settings, Options.Waived};
  const Step Asked = chooseStep(Given, Options.Only, Options.Selects);
  Selection Chosen = selectGroups(
      Given, Asked.Selects, sitesToLeave(All, Found, Options.Settings.Uses));
  for (Cluster &Next : Chosen.Clusters) {
    Next.PrefersTypedHandle = Options.Typed.contains(Next.Name);
    Next.PrefersTypeByName = Options.TypedByName.contains(Next.Name);
  }
  std::vector<Diagnostic> Problems;
  const std::set<Update> Updates =
      Options.Selects ? std::set<Update>()
                      : updateConverted(Given, Options.Report, Problems);

  std::map<unsigned, GroupOutcome> Groups;
  settle({Chosen.Wanted.set_bits_begin(), Chosen.Wanted.set_bits_end()},
         Options.Report, [&](unsigned Index, bool) {
           Verdict Result(Given);
           GroupPlan Sites =
               planGroup(Given, Chosen, Grouped.Groups[Index], Result);
           Groups[Index] = Result.reason() ? GroupOutcome(*Result.reason())
                                           : std::move(Sites);
           return Result.wishes();
         });

  std::vector<Outcome> Forms(Chosen.Clusters.size());
  std::vector<unsigned> Undecided(llvm::seq<unsigned>(Forms.size()).begin(),
                                  llvm::seq<unsigned>(Forms.size()).end());
  // Each turn moves a cluster or a group on to its next outcome, so this ends.
  for (Setbacks Failed;;) {
    auto Decide = [&](unsigned Index, bool MayWish) {
      const auto Setback = Failed.Clusters.find(Index);
      Decision<Outcome> Made = chooseForm(
          Given, Chosen.Clusters[Index],
          Setback == Failed.Clusters.end() ? nullptr : &Setback->second,
          MayWish);
      Forms[Index] = std::move(Made.Value);
      return std::move(Made.Wishes);
    };
    settle(Undecided, Options.Report, Decide);
    MixedHandles Mixed = findMixedHandles(Given, Forms);
    for (const unsigned Index : Mixed.Clusters)
      Chosen.Clusters[Index].PrefersTypedHandle = true;
    settle(Mixed.Clusters, Options.Report, Decide);
    Plan Decided = assemblePlan(Given, Chosen, Groups, Forms);
    Decided.Updates.insert(Updates.begin(), Updates.end());
    Rewritten Draft = rewrite(Given, Chosen, Decided);
    Failed = assignBlame(Given, Chosen, Decided,
                         Options.Checks ? check(Given, Draft, Options.Report)
                                        : std::vector<Failure>());
    if (Failed.Clusters.empty() && Failed.Groups.empty()) {
      TextureConversion Result{std::move(Draft),
                               includeContextOf(Found, Parsed),
                               {},
                               std::move(Problems)};
      Result.Mixed = std::move(Mixed.Converted);
      reportPlan(Given, Chosen, Decided, Result);
      finishStep(Found, Asked, Result);
      if (Options.Dump)
        Result.Dump = dumpPlan(Given, Chosen, Decided);
      return Result;
    }
    for (const auto &[Index, Because] : Failed.Groups)
      Groups[Index] = Because;
    Undecided.assign(llvm::make_first_range(Failed.Clusters).begin(),
                     llvm::make_first_range(Failed.Clusters).end());
  }
}

} // namespace texmigrate
