#include "Engine/UnfoldConverted.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Signatures.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static HandleTracer tracerOf(Workspace &Work) {
  auto IsExact = [&Work](Place Call) {
    bool Answer = false;
    Work.textures().inquire(1, [&](const PlanInputs &Given, unsigned,
                                   Verdict &Result) {
      const Unit &In = Given.Parsed.oneFor(Call.File);
      const SmallVector<Unit::Meaning, 1> Meanings = In.meaningsOf(Call);
      if (Meanings.empty())
        Result.hasSeen(In, Call);
      Answer =
          !Meanings.empty() && llvm::all_of(Meanings, [](Unit::Meaning Next) {
            return Next->How == Resolution::Exact;
          });
    });
    return Answer;
  };
  return {Work.sources(), Work.survey(), resolverOf(Work), IsExact};
}

UnfoldedConverted::UnfoldedConverted(Workspace &Work)
    : Work(Work), All(Work.sources()), Found(Work.survey()),
      Tracer(tracerOf(Work)) {}

/// A macro's argument may give the texture its name.
std::set<StringRef> UnfoldedConverted::handleNamesOf(const Texture &Of) {
  std::set<StringRef> Names = {Of.Name};
  if (Found.first(Of).InMacro)
    for (const auto &[Made, Declared] :
         MadeNames ? *MadeNames
                   : MadeNames.emplace(namesMadeByMacros(All, Found)))
      if (Declared == Of.Name)
        Names.insert(Made);
  return Names;
}

/// The parameters of its name whose function a macro makes or may name.
std::vector<Place> UnfoldedConverted::hiddenParameters(const Texture &Of,
                                                       StringRef Handle) const {
  const std::vector<FileId> Within = filesSeeing(All, Found, Of);
  std::vector<Place> Result = All.occurrences(Within, Handle);
  llvm::erase_if(Result, [&](Place At) {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code[At.Token].Bracket, Name = Code.calleeOf(Open);
    return !Open || !Code.isAny(Code.next(At.Token), {",", ")"}) ||
           Code.isAny(Code.prev(At.Token), {",", "(", "&", "::"}) ||
           (Name && !Code.macroAround(Name) &&
            !All.pastes(Within).canMake(Code.text(Name)));
  });
  return Result;
}

/// Where a macro holds or hides the address of a kernel that takes the handle.
static std::vector<Place> hiddenAddresses(const Sources &All,
                                          const HandleFlow &Flow) {
  std::vector<Place> Result;
  for (const Place At : Flow.Addresses)
    if (All[At.File].macroAround(At.Token) ||
        !All.macrosNamed(All.companions(At.File), All.text(At)).empty())
      Result.push_back(At);
  return Result;
}

/// As in `#define READ readLinear`.
static bool namesFunction(const Lexed &Code, TokenId Name) {
  const Directive *Macro = Code.macroAround(Name);
  return Macro && !Macro->FunctionLike && Macro->Body && Macro->Body <= Name &&
         !Code[Name].Bracket && !callAfter(Code, Name);
}

/// As in `NAME(blur)<<<grid, block>>>(`, which ends at `Open`.
static TokenId macroNamingKernel(const Lexed &Code, TokenId Open) {
  if (!Code.is(Code.prev(Open), ">>>"))
    return 0;
  TokenId T = Open;
  while (T && !Code.opensLaunch(T) && !Code.isAny(T, {";", "{", "}"}))
    T = Code.prev(T);
  return Code.opensLaunch(T) && Code.is(Code.prev(T), ")")
             ? Code.calleeOf(Code[Code.prev(T)].Bracket)
             : 0;
}

/// The macros that stand for the function's name, or for several of its
/// parameters.
static void addMacrosAtLists(const Sources &All, ArrayRef<FileId> Within,
                             StringRef Function, std::vector<Place> &Result) {
  for (const Place At : All.occurrences(Within, Function)) {
    const Lexed &Code = All[At.File];
    if (namesFunction(Code, At.Token))
      Result.push_back(At);
    else if (const std::optional<Signature> Declared = signatureAt(All, At))
      for (const TokenRange Item : Declared->Parameters)
        if (Item.First == Item.Last &&
            mayStandFor(All, Within, Code.text(Item.First), {","}))
          Result.push_back({At.File, Item.First});
  }
}

/// The macros that keep tokens from matching a handle with its parameter.
std::vector<Place>
UnfoldedConverted::macrosHidingLists(const Texture &Of,
                                     StringRef Handle) const {
  const std::vector<FileId> Within = ownFilesSeeing(All, Found, Of);
  std::set<StringRef> Functions;
  std::vector<Place> Result;
  for (const Place At : All.occurrences(Within, Handle)) {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code[At.Token].Bracket,
                  Owner = ownerOfList(Code, Open);
    const Scope *Around = Code.enclosing(At.Token, Scope::Function);
    const bool IsLaunched = Code.is(Code.next(Code.next(At.Token)), "object");
    if (const TokenId Macro = IsLaunched ? macroNamingKernel(Code, Open) : 0)
      Result.push_back({At.File, Macro});
    if (!Owner || findApi(Code.text(Owner)) ||
        !(IsLaunched || declaresVariable(Code, At.Token) ||
          (Around && headMayHave(All, Within, {At.File, Around->Name},
                                 {"__global__", "__device__"}))))
      continue;
    Functions.insert(Code.text(Owner));
    for (const Place Macro : All.macrosNamed(Within, Code.text(Owner)))
      if (!All[Macro.File].directiveOf(Macro.Token).FunctionLike)
        Result.push_back({At.File, Owner});
  }
  for (const StringRef Function : Functions)
    addMacrosAtLists(All, Within, Function, Result);
  return Result;
}

void UnfoldedConverted::addGoal(const Texture &Of, const HandleFlow &Flow) {
  std::vector<Place> Parameters, Macros;
  for (const StringRef Handle : handleNamesOf(Of)) {
    llvm::append_range(Parameters, hiddenParameters(Of, Handle));
    llvm::append_range(Macros, macrosHidingLists(Of, Handle));
  }
  const std::vector<Place> Addresses = hiddenAddresses(All, Flow);
  const bool IsHidden = isHidden(Work, Of);
  if (!IsHidden && Parameters.empty() && Macros.empty() && Addresses.empty())
    return;
  Goal Added(All, Found, Of,
             Expander ? *Expander : Expander.emplace(All, Found));
  if (IsHidden && !Added.revealTexture())
    return;
  for (const Place At : Parameters) {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code[At.Token].Bracket;
    Added.revealFunction(At, Code.text(Code.calleeOf(Open)));
    if (Code.is(Code.prev(Open), ")"))
      Added.revealFunction(
          {At.File, Code.calleeOf(Code[Code.prev(Open)].Bracket)}, "");
  }
  for (const Place At : Addresses)
    Added.revealFunction(At, All.text(At));
  for (const Place At : Macros)
    Added.revealFunction(At, "");
  if (!Added.Uses.empty())
    Goals.push_back(std::move(Added));
}

/// A kernel whose name has just come to light may be launched by yet another
/// macro.
bool UnfoldedConverted::revealAddresses() {
  const Sources &Shown = Tree->Shown->sources();
  const Survey &Seen = Tree->Shown->survey();
  bool HasRevealed = false;
  for (Goal &Next : Goals)
    for (const Texture *Instance : Tree->instancesOf(Next.Of))
      if (Seen.isConverted(Seen.first(*Instance)))
        for (const Place At :
             hiddenAddresses(Shown, ShownTracer->trace(*Instance)))
          if (const SmallVector<Place> Origins = Tree->originsOf(At);
              !Origins.empty())
            HasRevealed |= Next.revealFunction(Origins.front(), Shown.text(At));
  return HasRevealed;
}

Error UnfoldedConverted::open(const Config *Settings) {
  for (const Texture &Next : Found.ConvertedTextures)
    if (!Found.first(Next).isMember() &&
        (!Found.first(Next).IsOnDevice ||
         (Settings && Settings->strategyFor(Next.Name) == Strategy::Parameter)))
      addGoal(Next, Tracer.trace(Next));
  if (Goals.empty())
    return Error::success();
  do {
    std::set<Place> Uses;
    for (const Goal &Next : Goals)
      Uses.insert(Next.Uses.begin(), Next.Uses.end());
    ShownTracer.reset();
    if (Error Failure = Tree.emplace(Work, *Expander, Uses).open())
      return Failure;
    ShownTracer.emplace(tracerOf(*Tree->Shown));
  } while (revealAddresses());
  for (const Goal &Next : Goals)
    for (const Texture *Instance : Tree->instancesOf(Next.Of))
      Through[Instance] = Next.Uses;
  return Error::success();
}

} // namespace texmigrate
