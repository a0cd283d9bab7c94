#include "Plan/Forms.h"
#include "Plan/Libraries.h"
#include "Plan/OtherBuilds.h"
#include "Scan/MergedFunctions.h"

namespace texmigrate {

/// Whether a macro may declare the texture as `extern`, under a name that only
/// its uses show.
static bool mayBeExternInMacro(const PlanInputs &Given, const Cluster &Of) {
  return !Of.first().IsStatic &&
         llvm::any_of(Given.Found.Declarations, [&](const Declaration &Next) {
           const Sources &All = Given.All;
           return Next.InMacro && Next.IsExtern &&
                  (All[Next.File].isMacroParameter(Next.Name.First) &&
                           Next.Name.First == Next.Name.Last
                       ? !All.occurrences(All.companions(Next.File), Of.Name)
                              .empty()
                       : All.pastes(All.companions(Next.File).vec())
                             .canMake(Of.Name));
         });
}

/// What rules the parameter form out before anything is parsed.
static void checkShape(const PlanInputs &Given, const Cluster &Of,
                       Verdict &Result) {
  const auto &[All, Found, Grouped, Parsed, Settings, Waived] = Given;
  for (const Declaration *Next : Of.Declarations) {
    if (Next->Lives == Storage::StaticMember)
      Result.reject(reasonOfStaticMember(Of));
    if (Next->InMacro)
      Result.reject(Why::DeclaredByMacro);
    if (Next->IsArray)
      Result.reject(Why::Array);
    if (!Found.Others->sharedUnder(Next->place()).empty())
      Result.reject(Why::SharedWithOtherPlatform, Next->place());
  }
  if (Of.first().Lives == Storage::ThreadLocal)
    return;
  if (mayBeExternInMacro(Given, Of))
    Result.reject(Why::DeclaredByMacro);
  for (const unsigned Member : Of.Textures) {
    const TextureUses &Uses = Grouped.Uses[Member];
    if (Uses.InModule && (Uses.NamedByDriverHost || Found.HasDriverCalls))
      Result.reject(Why::FoundByDriverHost);
    if (Found.mayBeBoundByScript(Of.Name, Uses.InModule))
      Result.reject(Why::FoundByScript);
    if (!Uses.Used.Bound && Uses.Used.Read && !Uses.HasRuntimeHost)
      Result.reject(Why::BoundElsewhere);
  }
  if (Settings.strategyFor(Of.Name) == Strategy::Global &&
      Settings.Uses == Runtime::Shim)
    Result.reject(Why::GlobalAskedFor);
  for (const unsigned Member : Of.Textures) {
    if (Grouped.Uses[Member].MayBePasted)
      Result.reject(Why::NameMayBePasted, {}, Of.Name);
    if (!Result.isRejected())
      for (const MergedFunction &Function :
           findMergedFunctions(All, Found, Found.Textures[Member]))
        if (!Function.StaticBefore)
          Result.reject(Why::MergedByLinker, Function.Name,
                        All.text(Function.Name));
  }
}

/// No kernel can read it, so there is nothing to thread.
static bool isNeverRead(const PlanInputs &Given, const Cluster &Of) {
  const Sources &All = Given.All;
  auto IsSetUp = [&](Place At) {
    const Use::Kind Is = classifyUse(All[At.File], At.Token).Is;
    return Is == Use::Call ||
           (Is == Use::Field && !isInDeviceCode(All[At.File], At.Token)) ||
           memberDefinitionAt(All[At.File], At.Token);
  };
  return llvm::all_of(Of.Mentions, IsSetUp) &&
         !Given.Found.mayBeExtern(Of.AsOne) &&
         llvm::none_of(Of.Units, [&](FileId Main) {
           return llvm::any_of(Given.Parsed[Main].missingHeaders(),
                               [&](const Include *Missing) {
                                 return mayUseTextures(All, *Missing);
                               });
         });
}

Decision<Outcome> chooseForm(const PlanInputs &Given, const Cluster &Of,
                             const Reason *Setback, bool MayWish) {
  const bool HasShim = Given.Settings.Uses == Runtime::Shim;
  if (Of.first().Lives == Storage::Member)
    return {HasShim ? Outcome(MemberForm())
                    : Left{{Why::NotOneGlobal}, Left::WithoutShim}};

  Verdict AsParameter(Given);
  ParameterForm Parameter;
  if (Setback)
    AsParameter.reject(Setback->Is, Setback->At, Setback->Subject);
  // An idle member stays a host variable, so that it needs no newer standard.
  const bool IsIdle = HasShim && !Setback && isNeverRead(Given, Of);
  if (!IsIdle || Of.first().Lives != Storage::StaticMember ||
      Of.first().InMacro)
    checkShape(Given, Of, AsParameter);
  if (!AsParameter.isRejected())
    Parameter.Shares = shareParameter(Given, Of, AsParameter);
  if (!AsParameter.isRejected() && !IsIdle)
    Parameter.Threads = threadTexture(Given, Of, Parameter.Shares, AsParameter);
  if (AsParameter.isAccepted())
    fitToOtherBuilds(Given.All, Of, Parameter.Threads, AsParameter);
  if (!HasShim && AsParameter.isAccepted()) {
    PlainBinding Binding =
        planPlainBinding(Given, Of, Parameter.Threads, AsParameter);
    const std::optional<Reason> Against = AsParameter.reason();
    if (!Against)
      return {
          PlainForm{std::move(Parameter.Threads), std::move(Binding),
                    Given.Settings.strategyFor(Of.Name) == Strategy::Global}};
    if (Against->Is != Why::GlobalAskedFor)
      return {Left{*Against, Left::WithoutShim}};
  }
  if (AsParameter.isAccepted())
    return {std::move(Parameter)};

  const Reason Because = AsParameter.reason().value_or(
      Reason{Why::NameNotUnderstood, {}, Of.Name});
  std::vector<Wish> Wishes = AsParameter.wishes();
  if (Of.first().Lives == Storage::ThreadLocal)
    return {Left{Because, Left::ThreadLocal}, std::move(Wishes)};
  if (Given.Settings.strategyFor(Of.Name) == Strategy::Parameter)
    return {Left{Because, Left::Parameter}, std::move(Wishes)};
  if (!Wishes.empty() && MayWish)
    return {Left{Because}, std::move(Wishes)};
  if (const std::optional<Reason> Against =
          HasShim ? std::nullopt : checkHelperGlobal(Given, Of))
    return {Left{*Against, Left::WithoutShim}};

  Verdict AsGlobal(Given);
  GlobalForm Global = planGlobal(Given, Of, Because, AsGlobal);
  const std::optional<Reason> Against = AsGlobal.reason();
  return {Against ? Outcome(Left{*Against}) : std::move(Global),
          AsGlobal.wishes()};
}

} // namespace texmigrate
