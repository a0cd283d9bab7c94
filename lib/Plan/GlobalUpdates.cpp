#include "Plan/GlobalUpdates.h"
#include "Plan/Effects.h"
#include "Plan/FieldWrites.h"
#include "Plan/OtherBuilds.h"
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
  llvm::erase_if(
      Result, [&](FileId File) { return isShimHeader(All.Files[File].Path); });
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

/// A global that is updated before its launches needs that before new ones too:
/// of the kernels that have it, and of those that name the texture.
static std::set<Update> planUpdatesAtNewLaunches(const Sources &All,
                                                 StringRef Name,
                                                 ArrayRef<Place> Mentions,
                                                 ArrayRef<FileId> Files) {
  std::set<Place> Updated;
  std::set<StringRef> Kernels;
  for (const Place At : Mentions) {
    const Lexed &Code = All[At.File];
    const Scope *Around = Code.enclosing(At.Token, Scope::Function);
    if (const TokenId Kernel = launchAfterUpdate(Code, At.Token)) {
      Updated.insert({At.File, Kernel});
      Kernels.insert(Code.text(Kernel));
    } else if (Around && Code.headHas(*Around, {"__global__"})) {
      Kernels.insert(Code.text(Around->Name));
    }
  }
  std::set<Update> Result;
  for (const StringRef Kernel : Kernels)
    for (const Place At : All.occurrences(Files, Kernel))
      if (const std::optional<CallSyntax> Launch =
              callAfter(All[At.File], At.Token);
          Launch && Launch->ConfigOpen && !Updated.contains(At) &&
          All.Files[At.File].Editable)
        Result.insert(updateBeforeLaunch(All, At, Launch->Close, Name));
  return Result;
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
  for (const Wish &Next : Trial.wishes())
    Result.doubt(Given.Parsed[Next.Main], Why::FieldAliased, Next.At);
  std::set<Update> Updates;
  for (const auto &[Open, List] : Threads.Lists)
    if (List.Is == Threading::List::Launch)
      Updates.insert(updateBeforeLaunch(
          Given.All, List.Function, Given.All[Open.File].closing(Open.Token),
          List.Variable));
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
    planUpdates(Given, Of.Mentions, Reaching, Trial);
    if (Trial.isRejected())
      if (std::optional<std::set<Update>> AtLaunches =
              planUpdatesAtLaunches(Given, Of, Shares, Result))
        return std::move(*AtLaunches);
  }
  std::set<Update> Updates = planUpdates(Given, Of.Mentions, Reaching, Result);
  rejectUpdatesOfStandIns(Given.All, Of, Updates, Result);
  return Updates;
}

std::set<Update> planUpdatesOfConverted(const PlanInputs &Given,
                                        const Texture &Of, Verdict &Result) {
  const auto &[All, Found, Grouped, Parsed, Settings, Waived] = Given;
  const std::vector<FileId> Seeing = filesSeeing(All, Found, Of);
  const std::vector<Place> Mentions = mentionsOf(All, Found, Of, Seeing);
  if (llvm::any_of(
          All.occurrences(All.filesMentioning(Of.Name), Of.Name),
          [&](Place At) { return launchAfterUpdate(All[At.File], At.Token); }))
    return planUpdatesAtNewLaunches(All, Of.Name, Mentions, Seeing);
  const bool Escapes =
      Found.first(Of).InMacro || llvm::any_of(Mentions, [&](Place At) {
        const Lexed &Code = All[At.File];
        const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket);
        return classifyUse(Code, At.Token).Is == Use::Escape &&
               !Code.text(Callee).starts_with("TEXSHIM_") &&
               !Code.is(Code.qualifierOf(Callee), "texshim");
      });
  // A texture that is only declared, set and bound has no kernel to tell.
  const bool IsOnlySet = llvm::all_of(Mentions, [&](Place At) {
    const Lexed &Code = All[At.File];
    return classifyUse(Code, At.Token).Is == Use::Field ||
           Code.is(Code.qualifierOf(Code.calleeOf(Code[At.Token].Bracket)),
                   "texshim") ||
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
