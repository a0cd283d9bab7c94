// What the units must satisfy, and what code outside them may still use, for a
// texture to become a parameter.

#include "Plan/Libraries.h"
#include "Plan/Threader.h"
#include "Support/Limits.h"

namespace texmigrate {

void Threader::checkMissingHeaders(const Unit &In) {
  auto MayHideFetch = [&](StringRef Name) {
    auto Defines = [&](Place At) {
      return definitionAt(All[At.File], At.Token) ||
             All[At.File].definesMacro(At.Token) ||
             All[At.File].is(All[At.File].prev(At.Token), "using");
    };
    return !isLibraryName(Name) &&
           llvm::none_of(All.occurrences(In.View.Files, Name), Defines) &&
           !isUsedWithoutTextures(All, Name);
  };
  for (const Include *Missing : In.missingHeaders()) {
    if (llvm::any_of(In.texturesNamed(Of.Name),
                     [&](const TextureFact *T) {
                       return Missing->Computed ||
                              llvm::is_contained(T->MissingAfter,
                                                 Missing->Name);
                     }) &&
        mayUseTextures(All, *Missing))
      return Result.reject(Why::MissingHeaderMayUseIt, {}, Missing->Name);
    if (Missing->Angled || !mayHoldCudaCode(*Missing) ||
        !In.hasAskedFor(*Missing))
      continue;
    const std::set<std::string> &Undeclared =
        In.Parses.front().Facts.UndeclaredOnDevice;
    if (const auto Name = llvm::find_if(Undeclared, MayHideFetch);
        Name != Undeclared.end())
      return Result.reject(Why::MissingHeaderMayDefineMacro, {}, *Name,
                           Missing->Name);
  }
}

static unsigned limitBehind(Why Failure) {
  return Failure == Why::IncludesTooDeep     ? limits::IncludeDepth
         : Failure == Why::TooManyExpansions ? limits::MacroExpansions
                                             : limits::Instantiations;
}

void Threader::checkUnit(const Unit &In) {
  if (const std::optional<Why> Failure = In.Parses.front().Facts.Failure)
    return Result.reject(*Failure, {}, All.describe(In.View.Main),
                         std::to_string(limitBehind(*Failure)));
  checkMissingHeaders(In);
  const ArrayRef<const TextureFact *> Declared = In.texturesNamed(Of.Name);
  if (llvm::any_of(Declared, [&](const TextureFact *T) {
        return T->Namespace != Declared.front()->Namespace;
      }))
    Result.reject(Why::SeveralNamespaces);
  if (Declared.empty() && llvm::any_of(Of.Mentions, [&](Place At) {
        return In.View.contains(At.File);
      }))
    for (const Declaration *Next : Of.Declarations)
      if (In.View.contains(Next->File))
        Result.doubt(In, Why::NameNotUnderstood, Next->place(), Of.Name);
  for (const Place Macro : All.macrosNamed(In.View.Files, Of.Name))
    Result.reject(Why::MacroHasName, Macro, Of.Name);
}

/// A function read the copy of the unit that defines it, but would be handed
/// that of the unit that calls it.
void Threader::checkUnitCopies() {
  for (const Place Defined : NeedHandle) {
    const auto Entry = Changed.find(All.text(Defined));
    if (Entry == Changed.end())
      continue;
    for (const FileId Main : Entry->second.Callers) {
      // A header may hold the definition for only one of the units that include
      // it.
      const UnitFacts &AsItStands = Parsed[Main].Parses.front().Facts;
      const bool HasDefinition =
          Parsed[Main].View.contains(Defined.File) &&
          (Of.Units.size() == 1 ||
           llvm::any_of(Parsed[Main].functionsDeclaredAt(Defined),
                        [&](Function F) { return F.Facts == &AsItStands; }));
      if (Entry->second.ExternTemplateUsers.contains(Main) ||
          (Entry->second.PrototypeUsers.contains(Main) && !HasDefinition))
        return Result.reject(Why::CallerHasOwnCopy, {}, Entry->first,
                             All.describe(Main));
    }
  }
}

/// A macro may name a kernel that is launched nowhere else, or any kernel if
/// the build can redefine it.
void Threader::checkIndirectLaunches(const ChangedFunction &Kernel,
                                     ArrayRef<FileId> Covered) {
  auto MayName = [&](StringRef Name) {
    return llvm::any_of(All.macrosNamed(Covered, Name), [&](Place At) {
      const Lexed &Home = All[At.File];
      const TokenRange Test =
          Home.Directives[Home.Branches[Home[At.Token].Branch].Directive]
              .Tokens;
      return Kernel.Callers.empty() ||
             (Test &&
              llvm::any_of(llvm::seq(Test.First, Test.Last + 1),
                           [&](TokenId T) { return Home.is(T, Name); }));
    });
  };
  for (const FileId File : Covered)
    if (All.Files[File].Kind == FileKind::Cuda ||
        llvm::is_contained(Kernel.DeclaredIn, File))
      for (const TokenId Name : All.launchedMacros(File))
        if (MayName(All[File].text(Name)))
          return Result.reject(Why::NameMayBePasted, {File, Name}, Kernel.Name);
}

void Threader::checkOutside() {
  std::vector<FileId> Covered;
  for (const FileId Main : Of.Units)
    llvm::append_range(Covered, All.Files.closure(Main));
  sortUnique(Covered);
  for (const auto &[Open, List] : Plan.Lists)
    if (!List.isDeclaration())
      for (const FileId Main : All.Files.unitsOf(Open.File))
        if (All.Files[Main].Kind == FileKind::Cuda &&
            !All.Files[Main].IsTemplate && !llvm::binary_search(Of.Units, Main))
          return Result.reject(Why::UsedWithoutTexture, List.Function,
                               All.text(List.Function));
  for (const Place At : Of.Mentions)
    if (!All.Files[At.File].Editable &&
        (Plan.DeviceUses.contains(At) || All.Files[At.File].IsTemplate))
      return Result.reject(Why::UsedOutsidePaths, At, Of.Name);
  for (const ChangedFunction &Next : llvm::make_second_range(Changed)) {
    if (All.pastes(Covered).canMake(Next.Name) ||
        (!Next.IsInternal && !Next.IsMethod && Parsed.mayPaste(Next.Name)) ||
        llvm::any_of(Next.DeclaredIn, [&](FileId File) {
          return !llvm::includes(Covered, All.companions(File)) &&
                 All.pastes(All.companions(File).vec()).canMake(Next.Name);
        }))
      Result.reject(Why::NameMayBePasted, {}, Next.Name);
    // A host may put the name together, and then bind the texture as well.
    if (Next.IsExternC && (Found.HasDriverCalls || !Found.Lookups.empty() ||
                           !Found.BoundByScripts.empty()))
      Result.reject(Why::ExternC, {}, Next.Name);
    if (Next.IsMethod && !Next.IsFunctor && Next.Callers.empty())
      Result.reject(Why::CalledWithoutName, {}, Next.Name);
    if (Next.IsKernel && !Result.isRejected())
      checkIndirectLaunches(Next, Covered);
    if (!Result.isRejected())
      rejectOutsideUsers(All, Next, Covered, Result);
  }
  // A call through a template's parameter has to suit every class.
  if (!TypeParameters.empty())
    for (const StringRef Name : WithOpenEnd)
      if (Changed[Name].IsFunctor)
        Result.reject(Why::FunctorPassedOn, {}, Name);
  if (GenericMethodCall && UnresolvedCall)
    Result.reject(Why::LibraryMayOverload, GenericMethodCall,
                  All.text(GenericMethodCall));
}

} // namespace texmigrate
