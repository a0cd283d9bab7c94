// What the traces of a tree's textures share, and their results.

#include "Scan/HandleTrace.h"

namespace texmigrate {

HandleTracer::HandleTracer(const Sources &All, const Survey &Found,
                           CallResolver Resolve, ExactnessTest IsExact)
    : All(All), Found(Found), Resolve(std::move(Resolve)),
      IsExact(std::move(IsExact)) {
  for (const Texture &Next : Found.ConvertedTextures)
    Handles.insert(Next.Name);
  for (const TypedName &Next : Found.TypedNames)
    TypedNames.insert(Next.At);
  llvm::copy_if(llvm::seq(All.Files.size()), std::back_inserter(CudaFiles),
                [&](FileId File) { return isCuda(All.Files[File].Kind); });
}

/// A fetch from the helper's own type needs an overload in the helper.
static void addMissingOverloads(const Sources &All, const Survey &Found,
                                const Texture &Of, HandleFlow &Flow) {
  const std::vector<FileId> Within = filesSeeing(All, Found, Of);
  const auto Helpers = llvm::to_vector(llvm::make_filter_range(
      Within, [&](FileId File) { return isHelperHeader(All, File); }));
  for (const Place At : Found.first(Of).IsOnDevice
                            ? mentionsOf(All, Found, Of, Within)
                            : Flow.Uses) {
    const Lexed &Code = All[At.File];
    if (const Use Seen = classifyUse(Code, At.Token);
        Seen.Is == Use::Fetch && lacksType(Code, Seen.Callee) &&
        !All.isDead(At) && !Found.Guards->isOnlyForOldCuda(At) &&
        All.occurrences(Helpers, Code.text(Seen.Callee)).empty() &&
        signaturesNamed(All, Within, Code.text(Seen.Callee)).empty() &&
        llvm::none_of(Flow.Gaps,
                      [&](HandleFlow::Gap Known) { return Known.At == At; }))
      Flow.Gaps.push_back({HandleFlow::Gap::NoOverload, At});
  }
}

const HandleFlow &HandleTracer::trace(const Texture &Of) const {
  const Declaration &First = Found.first(Of);
  const auto [Known, IsNew] = Flows.try_emplace(&Of);
  HandleFlow &Flow = Known->second;
  if (!IsNew || First.isMember() || First.InMacro)
    return Flow;
  if (!First.IsOnDevice)
    Flow = Trace(*this, Of).run();
  if (takesHelper(All, Found, Of))
    addMissingOverloads(All, Found, Of, Flow);
  return Flow;
}

} // namespace texmigrate
