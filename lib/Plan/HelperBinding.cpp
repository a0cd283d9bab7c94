#include "Plan/HelperBinding.h"
#include "Plan/GlobalForm.h"
#include "Plan/HelperSites.h"
#include "Plan/Waits.h"
#include "Scan/MergedFunctions.h"

namespace texmigrate {

/// Creating an object or waiting for the device spoils a capture on any thread,
/// where a bind did not.
std::optional<Reason> checkWaits(const PlanInputs &Given, const Cluster &Of,
                                 bool EachBindWaits) {
  if (const Place Capture = findCapture(Given.All))
    return Reason{Why::StreamMayBeCaptured, Capture};
  if (EachBindWaits || mayBeRebound(Given.All, Of))
    if (const std::optional<LongWait> Wait = findLongWait(Given.All, Of))
      return Reason{Why::WouldWaitForDevice, Wait->At, Wait->What.str()};
  return std::nullopt;
}

/// The helper has surface accesses and gathers only on a plain handle.
static bool needsPlainHandle(const PlanInputs &Given, const Cluster &Of) {
  return Given.Found.Types[Of.first().Type].IsSurface ||
         mayGather(Given.All, Of.first().File);
}

/// A library that is loaded at run time has its own table of bindings, so a
/// bind there would not reach a launch here.
static Place findLoadedFunction(const Sources &All, const Cluster &Of) {
  if (Of.Escapes)
    for (const Place At : Of.Mentions)
      for (const StringRef Name : {"dlsym", "GetProcAddress"})
        for (const TokenId T : All.occurrences(At.File, Name))
          return {At.File, T};
  return {};
}

std::variant<HelperBinding, Reason> planHelperBinding(const PlanInputs &Given,
                                                      const Cluster &Of,
                                                      const Threading &Proved) {
  Verdict Unused(Given);
  const Sharing Shares = shareParameter(Given, Of, Unused);
  if (followsLinkage(Shares))
    return Reason{Why::DependsOnLinkage};
  if (const Place Lookup = findLoadedFunction(Given.All, Of))
    return Reason{Why::DependsOnLinkage, Lookup};
  if (Of.first().Lives != Storage::Global)
    return Reason{Why::NotOneGlobal};
  const bool IsTyped = (Proved.IsTyped && !Proved.DeviceUses.empty()) ||
                       !Proved.LaunchArguments.empty();
  if (IsTyped && needsPlainHandle(Given, Of))
    return Reason{Why::NeedsTypedHandle};
  return HelperBinding{Shares};
}

std::optional<Reason> checkHelperGlobal(const PlanInputs &Given,
                                        const Cluster &Of) {
  bool IsBound = false;
  for (const unsigned Member : Of.Textures) {
    const TextureUses &Uses = Given.Grouped.Uses[Member];
    IsBound |= Uses.Used.Bound;
    if (Given.Found.mayBeBoundByScript(Of.Name, Uses.InModule))
      return Reason{Why::FoundByScript};
    if (Uses.InModule && (Uses.NamedByDriverHost || Given.Found.HasDriverCalls))
      return Reason{Why::FoundByDriverHost};
    if (!Uses.Used.Bound && Uses.Used.Read && !Uses.HasRuntimeHost)
      return Reason{Why::BoundElsewhere};
    for (const MergedFunction &Next : findMergedFunctions(
             Given.All, Given.Found, Given.Found.Textures[Member]))
      if (!Next.StaticBefore)
        return Reason{Why::MergedByLinker, Next.Name,
                      Given.All.text(Next.Name).str()};
  }
  Verdict Unused(Given);
  const Sharing Shares = shareGlobal(Given, Of, Unused);
  if (Shares != Sharing::Own && !(Shares == Sharing::Extern && IsBound))
    return Reason{Why::DependsOnLinkage};
  if (const Place Lookup = findLoadedFunction(Given.All, Of))
    return Reason{Why::DependsOnLinkage, Lookup};
  for (const Declaration *Next : Of.Declarations) {
    if (Next->Lives == Storage::StaticMember)
      return Reason{reasonOfStaticMember(Of)};
    if (Next->IsArray)
      return Reason{Why::Array};
    // Its registration is named after it.
    if (Next->mayDefine() &&
        Given.All[Next->File].text(Next->Name).contains("::"))
      return Reason{Why::DependsOnLinkage};
    // Its initializer would make it a definition in every unit.
    if (Next->StorageVaries && Shares == Sharing::Extern)
      return Reason{Why::DependsOnLinkage};
  }
  if (needsPlainHandle(Given, Of))
    return Reason{Why::NeedsTypedHandle};
  return checkWaits(Given, Of, /*EachBindWaits=*/true);
}

} // namespace texmigrate
