#include "Plan/GlobalForm.h"
#include "Plan/Waits.h"

namespace texmigrate {

std::vector<FileId> unitsWithConstants(const Sources &All, const Cluster &Of) {
  std::vector<FileId> Units;
  llvm::copy_if(Of.Units, std::back_inserter(Units), [&](FileId Main) {
    return isCuda(All.Files[Main].Kind) &&
           !All.occurrences(All.Files.closure(Main), "__constant__").empty();
  });
  return distinctUnits(All, Units, {"__constant__"});
}

/// The files in which a pointer or reference may lead to the texture.
static std::vector<FileId> filesReaching(const PlanInputs &Given,
                                         const Texture &Of,
                                         ArrayRef<Place> Wrappers) {
  std::vector<FileId> Result = filesSeeing(Given.All, Given.Found, Of), Holders;
  for (const Place At : Wrappers)
    Holders.push_back(At.File);
  sortUnique(Holders);
  for (const FileId File : Holders)
    llvm::append_range(Result, Given.All.companions(File));
  sortUnique(Result);
  llvm::erase_if(Result, [&](FileId File) {
    return isShimHeader(Given.All.Files[File].Path);
  });
  return Result;
}

GlobalForm planGlobal(const PlanInputs &Given, const Cluster &Of,
                      Reason Because, Verdict &Result) {
  GlobalForm Form{std::move(Because), shareGlobal(Given, Of, Result),
                  Given.Settings.Memory};
  for (const Declaration *Next : Of.Declarations)
    if (Form.Shares == Sharing::Copies && !Next->IsExtern &&
        followsExtern(Given.All, Of, *Next))
      Form.Dropped.insert(Next);
  if (Form.Memory == GlobalMemory::Constant)
    for (const FileId Main : unitsWithConstants(Given.All, Of))
      Result.hasSeen(Given.Parsed[Main]);

  std::vector<Place> Wrappers;
  bool IsBoundAndRead = false;
  for (const unsigned Member : Of.Textures) {
    const TextureUses &Uses = Given.Grouped.Uses[Member];
    IsBoundAndRead |= Uses.Used.Bound && Uses.Used.Read;
    if (Uses.Escapes)
      for (const unsigned Index : Given.Grouped.Groups[Uses.Group].Sites)
        if (Given.Found.Sites[Index].is(ApiKind::Struct))
          Wrappers.push_back(Given.Found.Sites[Index].At);
  }
  if (!IsBoundAndRead)
    return Form;
  Form.Updates =
      planUpdates(Given, Of.Mentions,
                  Of.Escapes ? filesReaching(Given, Of.AsOne, Wrappers)
                             : std::vector<FileId>(),
                  Result);
  if (Given.Settings.strategyFor(Of.Name) != Strategy::Global &&
      (!Form.Updates.empty() || mayBeRebound(Given.All, Of)))
    if (const std::optional<LongWait> Wait = findLongWait(Given.All, Of))
      Result.reject(Why::WaitsBehindOtherWork, Wait->At, Wait->What);
  return Form;
}

std::set<Update> planUpdatesOfConverted(const PlanInputs &Given,
                                        const Texture &Of, Verdict &Result) {
  const auto &[All, Found, Grouped, Parsed, Settings, Waived] = Given;
  const std::vector<Place> Mentions =
      mentionsOf(All, Found, Of, filesSeeing(All, Found, Of));
  const bool Escapes =
      Found.first(Of).InMacro || llvm::any_of(Mentions, [&](Place At) {
        const Lexed &Code = All[At.File];
        const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket);
        return classifyUse(Code, At.Token).Is == Use::Escape &&
               !Code.text(Callee).starts_with("TEXSHIM_") &&
               !Code.is(Code.qualifierOf(Callee), "texshim");
      });
  // A texture that is only declared and set has no kernel to tell.
  const bool IsOnlySet = llvm::all_of(Mentions, [&](Place At) {
    const Lexed &Code = All[At.File];
    return classifyUse(Code, At.Token).Is == Use::Field ||
           Code.scopeOf(At.Token).holdsGlobals();
  });
  if (!Escapes)
    return IsOnlySet ? std::set<Update>()
                     : planUpdates(Given, Mentions, {}, Result);
  std::vector<FileId> Files = filesReaching(
      Given, Of,
      All.occurrences(All.filesMentioning("texshim"), "TextureReference"));
  // Other programs of the repository share the shim, and not the texture.
  llvm::erase_if(Files, [&](FileId File) { return !All.Files[File].Editable; });
  return planUpdates(Given, Mentions, Files, Result);
}

} // namespace texmigrate
