#include "Plan/GlobalUpdates.h"
#include "Plan/Effects.h"
#include "Plan/FieldWrites.h"
#include "Plan/HelperText.h"
#include "Plan/OtherBuilds.h"
#include "Plan/ReadingLaunches.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Signatures.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

/// Whether the file defines a function that `Callers` may call.
static bool definesFunctionFor(const Sources &All, FileId File,
                               ArrayRef<FileId> Callers) {
  const Lexed &Code = All[File];
  return llvm::any_of(Code.Scopes, [&](const Scope &Next) {
    return Next.Is == Scope::Function && !Code.is(Next.Name, "main") &&
           !Code.headHas(Next, {"static", "__global__", "__device__"}) &&
           llvm::any_of(All.occurrences(Callers, Code.text(Next.Name)),
                        [&](Place At) {
                          return !definitionAt(All[At.File], At.Token) &&
                                 All[At.File].followsType(At.Token);
                        });
  });
}

/// The files in which a pointer or reference may lead to the texture.
static std::vector<FileId> filesReaching(const PlanInputs &Given,
                                         const Texture &Of,
                                         ArrayRef<Place> Wrappers) {
  const Sources &All = Given.All;
  std::vector<FileId> Result = filesSeeing(All, Given.Found, Of), Holders;
  auto AddUnitsOf = [&](FileId File) {
    llvm::append_range(Result, All.companions(File));
    sortUnique(Result);
  };
  for (const Place At : Wrappers)
    Holders.push_back(At.File);
  sortUnique(Holders);
  llvm::for_each(Holders, AddUnitsOf);

  // A prototype is enough to hand it to a unit that shares no header.
  std::vector<FileId> Others;
  for (const unsigned Index : Given.Grouped.IsShared.set_bits())
    Others.push_back(Given.Found.Sites[Index].At.File);
  sortUnique(Others);
  for (size_t Before = 0;
       std::exchange(Before, Result.size()) != Result.size();)
    for (const FileId File : Others)
      if (!llvm::binary_search(Result, File) &&
          definesFunctionFor(All, File, Result))
        AddUnitsOf(File);
  llvm::erase_if(Result,
                 [&](FileId File) { return isRuntimeHeader(All, File); });
  return Result;
}

/// Where the texture is not declared, its name may belong to something that has
/// the same fields.
static void rejectUpdatesOfStandIns(const Sources &All, const Cluster &Of,
                                    const std::set<Update> &Updates,
                                    Verdict &Result) {
  const bool HasStandIn = llvm::any_of(Of.Mentions, [&](Place At) {
    const Lexed &Code = All[At.File];
    return Code.scopeOf(At.Token).holdsGlobals() && !Code[At.Token].Bracket &&
           Code[At.Token].Branch && Code.is(Code.next(At.Token), ";") &&
           !memberDefinitionAt(Code, At.Token) &&
           (Code.followsType(At.Token) || Code.is(Code.prev(At.Token), "}"));
  });
  if (!HasStandIn)
    return;
  for (const Update &Next : Updates)
    for (const FileId Main : All.Files.unitsOf(Next.Statement.File))
      if (!impliesDeclaration(All.unit(Main), Of, Next.Statement))
        Result.reject(Why::FieldAliased, Next.Statement);
}

void rejectWritesInTemplates(const Sources &All, const Cluster &Of,
                             Verdict &Result) {
  auto IncludesOutputOf = [&](FileId From, FileId Template) {
    return llvm::any_of(All.Files.includes(From), [&](const Include &Next) {
      return llvm::sys::path::filename(Next.Name) ==
             llvm::sys::path::stem(All.Files[Template].Path);
    });
  };
  for (const FileId File : All.filesMentioning(Of.Name))
    if (All.Files[File].IsTemplate &&
        llvm::any_of(All.companions(Of.first().File),
                     [&](FileId From) { return IncludesOutputOf(From, File); }))
      for (const TokenId T : All.occurrences(File, Of.Name))
        if (classifyUse(All[File], T).Is != Use::Fetch)
          Result.reject(Why::FileNotEditable, {File, T});
}

/// The configuration and the arguments are evaluated after the update.
static bool mayWriteInLaunch(const Sources &All, Place Kernel) {
  const Lexed &Code = All[Kernel.File];
  const CallSyntax Launch =
      callAfter(Code, Kernel.Token).value_or(CallSyntax());
  auto MayWrite = [&](TokenId Open, TokenId Close) {
    return launchesIn(All, Kernel.File, Open + 1, Close) ||
           llvm::any_of(llvm::seq(Open, Close), [&](TokenId T) {
             return Code.isAssigned({T, T}) || Code.isMacroParameter(T);
           });
  };
  return !Launch.ConfigOpen ||
         MayWrite(Launch.ConfigOpen, Launch.ConfigClose) ||
         MayWrite(Launch.Open, Launch.Close);
}

/// How the texture is named at a launch, where a variable may hide it.
static std::string nameAt(const Sources &All, const Declaration &Declared,
                          Place Kernel) {
  const Lexed &Code = All[Kernel.File];
  const Scope *Around = Code.enclosing(Kernel.Token, Scope::Function);
  const bool MayBeHidden =
      !Around ||
      llvm::any_of(
          All.occurrences(Kernel.File, Declared.Identifier), [&](TokenId T) {
            return (!Code.scopeOf(T).holdsGlobals() || Code[T].Bracket) &&
                   declaresVariable(Code, T);
          });
  return (MayBeHidden || !Declared.Namespace.empty() ? "::" + Declared.Namespace
                                                     : "") +
         Declared.Identifier;
}

/// Adds an update before each launch that may read the texture, other than
/// those of `Updated`. False if a kernel may still read it without one.
static bool updateOtherLaunches(const PlanInputs &Given, const Texture &Of,
                                const std::set<Place> &Updated,
                                std::set<Update> &Updates) {
  const Sources &All = Given.All;
  auto [Kernels, AreAll] = findReadingLaunches(All, Given.Found, Of);
  for (const Place At : Kernels) {
    if (Updated.contains(At))
      continue;
    const auto Declared = Given.Found.declarationsOf(Of);
    const auto Seen = llvm::find_if(Declared, [&](const Declaration &D) {
      return D.File == At.File
                 ? D.Last < At.Token || All[At.File].macroAround(At.Token)
                 : llvm::binary_search(All.companions(At.File), D.File);
    });
    if (Seen == Declared.end() || !All.Files[At.File].Editable ||
        mayWriteInLaunch(All, At))
      AreAll = false;
    else
      Updates.insert(updateBeforeLaunch(
          All, At,
          callAfter(All[At.File], At.Token).value_or(CallSyntax()).Close,
          nameAt(All, *Seen, At)));
  }
  return AreAll;
}

/// The kernels in the launches that an update of the texture precedes.
static std::set<Place> updatedLaunches(const Sources &All,
                                       ArrayRef<Place> Mentions) {
  std::set<Place> Kernels;
  for (const Place At : Mentions)
    if (const TokenId Kernel = launchAfterUpdate(All[At.File], At.Token))
      Kernels.insert({At.File, Kernel});
  return Kernels;
}

/// Where some write cannot be followed, an update before each launch serves as
/// well. That needs what the parameter form needs: every launch must be known.
static std::optional<std::set<Update>>
planUpdatesAtLaunches(const PlanInputs &Given, const Cluster &Of,
                      Sharing Shares, Verdict &Result) {
  if (llvm::any_of(Of.Declarations,
                   [](const Declaration *D) {
                     return D->InMacro || D->IsArray ||
                            D->Lives != Storage::Global;
                   }) ||
      llvm::any_of(Of.Textures, [&](unsigned T) {
        const TextureUses &Uses = Given.Grouped.Uses[T];
        return Uses.MayBePasted || Uses.InModule;
      }))
    return std::nullopt;
  Verdict Trial(Given);
  const Threading Threads = threadTexture(Given, Of, Shares, Trial);
  auto IsUnfit = [&](const Threading::List &List) {
    return List.Is == Threading::List::Launch &&
           (!List.Holder.empty() || mayWriteInLaunch(Given.All, List.Function));
  };
  if (Trial.isRejected() ||
      llvm::any_of(llvm::make_second_range(Threads.Lists), IsUnfit) ||
      (Trial.isAccepted() && Threads.Lists.empty()))
    return std::nullopt;
  std::set<Update> Updates;
  std::set<Place> Updated = updatedLaunches(Given.All, Of.Mentions);
  for (const auto &[Open, List] : Threads.Lists)
    if (List.Is == Threading::List::Launch &&
        Updated.insert(List.Function).second)
      Updates.insert(updateBeforeLaunch(
          Given.All, List.Function, Given.All[Open.File].closing(Open.Token),
          List.Variable));
  // Later runs have only tokens to tell that no launch lacks its update.
  if (!updateOtherLaunches(Given, Of.AsOne, Updated, Updates))
    return std::nullopt;
  for (const Wish &Next : Trial.wishes())
    Result.doubt(Given.Parsed[Next.Main], Why::FieldAliased, Next.At);
  return Updates;
}

std::set<Update> planUpdatesOfGlobal(const PlanInputs &Given, const Cluster &Of,
                                     Sharing Shares, bool MayKnowLaunches,
                                     Verdict &Result) {
  std::vector<Place> Wrappers;
  for (const unsigned Member : Of.Textures)
    if (const TextureUses &Uses = Given.Grouped.Uses[Member]; Uses.Escapes)
      for (const unsigned Index : Given.Grouped.Groups[Uses.Group].Sites)
        if (Given.Found.Sites[Index].is(ApiKind::Struct))
          Wrappers.push_back(Given.Found.Sites[Index].At);
  const std::vector<FileId> Reaching =
      Of.Escapes ? filesReaching(Given, Of.AsOne, Wrappers)
                 : std::vector<FileId>();
  if (MayKnowLaunches) {
    Verdict Trial(Given);
    planUpdates(Given, Of.AsOne, Of.Mentions, Reaching, Trial);
    if (Trial.isRejected())
      if (std::optional<std::set<Update>> AtLaunches =
              planUpdatesAtLaunches(Given, Of, Shares, Result))
        return std::move(*AtLaunches);
  }
  std::set<Update> Updates =
      planUpdates(Given, Of.AsOne, Of.Mentions, Reaching, Result);
  rejectUpdatesOfStandIns(Given.All, Of, Updates, Result);
  return Updates;
}

/// The texture with the namesakes that were planned with it: its copies in
/// other units, and those that share code with it.
static Texture withNamesakes(const Sources &All, const Survey &Found,
                             const Texture &Of, ArrayRef<Place> Mentions) {
  auto IsShared = [&](const Texture &Copy) {
    return registrationOf(All, Found.first(Copy), "TEXSHIM_SHARE");
  };
  Texture Joined = Of;
  for (const Texture &Other : Found.ConvertedTextures)
    if (&Other != &Of && Other.Name == Of.Name &&
        ((IsShared(Of) && IsShared(Other)) ||
         llvm::any_of(
             mentionsOf(All, Found, Other, filesSeeing(All, Found, Other)),
             [&](Place At) { return llvm::binary_search(Mentions, At); })))
      llvm::append_range(Joined.Declarations, Other.Declarations);
  return Joined;
}

/// A global that is updated before its launches needs that before new ones too.
/// True if all launches then have an update, so that no write needs its own.
static bool updateNewLaunches(const PlanInputs &Given, const Texture &Of,
                              std::set<Update> &Updates) {
  const auto &[All, Found, Grouped, Parsed, Settings, Waived] = Given;
  // Tokens do not tell which of two namespaces an update means.
  if (llvm::any_of(Found.declarationsOf(Of), [&](const Declaration &D) {
        return D.Namespace != Given.Found.first(Of).Namespace;
      }))
    return false;
  const std::set<Place> Updated = updatedLaunches(
      All, mentionsOf(All, Found, Of, filesSeeing(All, Found, Of)));
  return !Updated.empty() && updateOtherLaunches(Given, Of, Updated, Updates);
}

/// Whether the mention is only handed to the shim or the helper.
static bool goesToRuntime(const Lexed &Code, TokenId Name) {
  const TokenId Callee = Code.calleeOf(Code[Name].Bracket);
  return Code.text(Callee).starts_with("TEXSHIM_") ||
         Code.is(Callee, "BOUND_CUDA_GLOBAL") || isUpdate(Code, Callee) ||
         Code.is(Code.qualifierOf(Callee), "texshim") ||
         !functionForMember(Code, Code.next(Code.next(Name))).empty();
}

static std::set<Update> planUpdatesAtWrites(const PlanInputs &Given,
                                            const Texture &Of,
                                            ArrayRef<Place> Mentions,
                                            Verdict &Result) {
  const auto &[All, Found, Grouped, Parsed, Settings, Waived] = Given;
  const bool Escapes =
      Found.first(Of).InMacro ||
      All.pastes(filesSeeing(All, Found, Of)).canMake(Of.Name) ||
      llvm::any_of(Mentions, [&](Place At) {
        const Lexed &Code = All[At.File];
        return classifyUse(Code, At.Token).Is == Use::Escape &&
               !goesToRuntime(Code, At.Token);
      });
  // A texture that is only declared, set and bound has no kernel to tell.
  const bool IsOnlySet = llvm::all_of(Mentions, [&](Place At) {
    const Lexed &Code = All[At.File];
    return classifyUse(Code, At.Token).Is == Use::Field ||
           goesToRuntime(Code, At.Token) ||
           Code.scopeOf(At.Token).holdsGlobals();
  });
  if (!Escapes)
    return IsOnlySet ? std::set<Update>()
                     : planUpdates(Given, Of, Mentions, {}, Result);
  std::vector<FileId> Files = filesReaching(
      Given, Of,
      takesHelper(All, Found, Of)
          ? All.occurrences(All.filesMentioning(HelperBase), HelperBase)
          : All.occurrences(All.filesMentioning("texshim"),
                            "TextureReference"));
  // Other programs of the repository share the shim, and not the texture.
  llvm::erase_if(Files, [&](FileId File) { return !All.Files[File].Editable; });
  return planUpdates(Given, Of, Mentions, Files, Result);
}

std::set<Update> planUpdatesOfConverted(const PlanInputs &Given,
                                        const Texture &Of, Verdict &Result) {
  const std::vector<Place> Mentions = mentionsOf(
      Given.All, Given.Found, Of, ownFilesSeeing(Given.All, Given.Found, Of));
  std::set<Update> Updates;
  if (!updateNewLaunches(
          Given, withNamesakes(Given.All, Given.Found, Of, Mentions), Updates))
    Updates.merge(planUpdatesAtWrites(Given, Of, Mentions, Result));
  return Updates;
}

} // namespace texmigrate
