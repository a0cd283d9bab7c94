#include "Plan/HandleType.h"
#include "Plan/Threader.h"

namespace texmigrate {

void Threader::reject(const Twine &Why) {
  if (!ended())
    Result.Reason = Why.str();
}

void Threader::reject(Place At, const Twine &Why) {
  if (!ended() && !All.isDead(At))
    reject(Why + " (" + All.describe(At) + ")");
}

void Threader::doubt(Unit &In, Place At, StringRef Name) {
  if (All.isDead(At))
    return;
  const std::string Why = ("the parser cannot tell what '" + Name +
                           "' means (" + All.describe(At) + ")")
                              .str();
  if (In.wasTried(At))
    return reject(Why);
  Wishes.emplace_back(&In, At);
  if (Doubt.empty())
    Doubt = Why;
}

void Threader::forEachFunctionAround(
    Unit &In, Place At, function_ref<void(Function, Place)> Visit) {
  for (const Place Site : In.expansionsOf(At)) {
    const SmallVector<Function, 1> Around = In.functionsAround(Site);
    if (Around.empty() && In.isInMacroNamedCode(Site))
      reject(Site, "a function that needs it is defined by a macro");
    else if (Around.empty())
      doubt(In, Site, All.text(Site));
    for (const Function Next : Around)
      Visit(Next, Site);
  }
}

/// Whether a declaration precedes `Where` in every configuration that compiles
/// `At`, and the macro at `Spelled`.
bool Threader::isDeclaredBefore(const Unit &In, Function Where, Place At,
                                Place Spelled) {
  const auto First =
      llvm::find_if(Where.Parse->Textures,
                    [&](const TextureFact &T) { return T.Name == Of.Name; });
  if (First != Where.Parse->Textures.end() && First->Order > Where->Order)
    return false;
  std::vector<Conjunction> Declared;
  for (const Declaration *Next : Of.Declarations)
    if (In.contains(Next->File) &&
        (Next->File != At.File || Next->Name.First < At.Token))
      llvm::append_range(Declared, In.conditionsAt(Next->place()));
  return llvm::all_of(In.conditionsAt(At), [&](Conjunction Known) {
    Known.merge(conditionsOf(All[Spelled.File],
                             All[Spelled.File][Spelled.Token].Branch));
    for (const char *Always : {"defined(__CUDACC__)", "__CUDACC__",
                               "defined(__NVCC__)", "defined(__cplusplus)"})
      Known.emplace(Always, true);
    return implies(Known, Declared);
  });
}

void Threader::checkUnit(Unit &In) {
  const UnitFacts &First = In.Parses.front();
  if (!First.Failure.empty())
    return reject(All.describe(In.Main) + " " + First.Failure);
  if (!First.UnknownMacro.empty())
    return reject("'" + First.UnknownMacro +
                  "' may be a macro from the missing header '" +
                  First.UnknownMacroHeader + "'");
  std::set<StringRef> Namespaces;
  for (const UnitFacts &Parse : In.Parses) {
    for (const TextureFact &Seen : Parse.Textures) {
      if (Seen.Name != Of.Name)
        continue;
      Namespaces.insert(Seen.Namespace);
      for (const std::string &Header : Seen.MissingAfter)
        if (!ended() && missingHeaderMayUseTextures(All, Header))
          reject("the missing header '" + Header + "' may use it");
    }
  }
  if (Namespaces.size() > 1)
    reject("textures in two namespaces have this name");
  const bool IsUsed = !mentionsOf(All, Found, Of.AsOne, In.Files).empty();
  for (const Declaration *Next : Of.Declarations)
    if (Namespaces.empty() && IsUsed && In.contains(Next->File))
      doubt(In, Next->place(), Of.Name);
  for (const Place Macro : All.macrosNamed(In.Files, Of.Name))
    reject(Macro, "a macro has its name");
}

void Threader::need(Function Around, Place Site) {
  const std::string Quoted = Around->Name.empty() ? "a function that needs it"
                                                  : "'" + Around->Name + "'";
  if (!Around->Frozen.empty())
    return reject(Site, Quoted + " " + Around->Frozen);
  if (Around->Runs == Side::Both || Around->Runs == Side::Host)
    return reject(Site, Quoted + " also runs on the host");
  if (llvm::is_contained(Around->Locals, Of.Name))
    return reject(Site, Quoted + " has a variable of the same name");
  const Lexed &Code = All[Site.File];
  if (Code.enclosing(Site.Token, Scope::Lambda))
    return reject(Site, "a function that needs it is a lambda");
  const Lexed *Home =
      Around->NameAt == Spot() ? nullptr : &All[Around->NameAt.File];
  const TokenId Name = Home ? Home->tokenAt(Around->NameAt.Offset) : 0;
  const Scope *Defined = Name ? definitionAt(*Home, Name) : nullptr;
  if (!Defined || Home->macroAround(Name) || (*Home)[Name].Bracket)
    return reject(Site, Quoted + " is defined by a macro");
  if ((*Home)[Name].Branch != (*Home)[Defined->Open].Branch)
    return reject(Site, Quoted + " has a different head in each branch");
  NeedHandle.insert(Around->NameAt);
  change(*Around.Fact);
}

void Threader::useOnDevice(Unit &In, Place At, Function Around, Place Site) {
  const Lexed &Code = All[At.File];
  const TokenId Start = Code.qualifiedStart(At.Token);
  if (Code.is(Code.prev(Start), "&") || Code.is(Code.next(At.Token), "."))
    return reject(At, "device code takes its address or reads a field");
  if (Start != At.Token && Code.macroAround(At.Token))
    return reject(At, "a macro qualifies its name");
  // A reference to a parameter would not outlive the call.
  const Scope *Body = All[Site.File].enclosing(Site.Token, Scope::Function);
  if (Body && classifyUse(Code, At.Token).Is == Use::Escape &&
      All[Site.File].is(
          All[Site.File].prev(All[Site.File].qualifiedStart(Body->Name)), "&"))
    return reject(At, "'" + Around->Name + "' returns a reference");
  if (In.meaningsOf(At).empty() &&
      !(Code[At.Token].Bracket && Code.isAny(Code.prev(Start), {"(", ","})) &&
      !Code.macroAround(At.Token))
    return doubt(In, At, Of.Name);
  need(Around, Site);
  Plan.DeviceUses.insert(At);
}

void Threader::useOnHost(Unit &In, Place At, Place Site) {
  const Lexed &Code = All[At.File];
  const Use Seen = classifyUse(Code, At.Token);
  if (Seen.Is == Use::Fetch)
    return reject(Site, "it is read outside device code");
  const bool IsCertain = !In.meaningsOf(At).empty();
  if (Seen.Is == Use::Escape) {
    TokenId Before = Code.prev(Code.qualifiedStart(At.Token));
    while (Code.isName(Before) || Code.isAny(Before, {",", "&", "::"}) ||
           Code[Before].Is == Token::Number)
      Before = Code.prev(Before);
    if (Code.is(Before, "<") && Code.closingAngle(Before) > At.Token)
      return reject(At, "it is a template argument");
    const StringRef Callee = Code.text(Code.calleeOf(Code[At.Token].Bracket));
    if ((!Callee.empty() &&
         llvm::any_of(In.functionsNamed(Callee),
                      [](Function F) { return F->Runs == Side::Device; })) ||
        (!IsCertain && All[Site.File].enclosing(Site.Token, Scope::Lambda)))
      return reject(
          At, "it is passed to device code that has no launch of its own");
    if (IsCertain && Code.is(Code.prev(Code[At.Token].Bracket), ">>>") &&
        Code.isAny(Code.next(At.Token), {",", ")"}) &&
        Code.isAny(Code.prev(Code.qualifiedStart(At.Token)), {",", "("}))
      Plan.LaunchArguments.insert(At);
  }
  Plan.HostUses.insert(At);
  UnitsThatBind.insert(In.Main);
}

void Threader::followMention(Unit &In, Place At) {
  const Lexed &Code = All[At.File];
  const SmallVector<const NameFact *, 1> Meanings = In.meaningsOf(At);
  const bool IsTexture = llvm::any_of(
      Meanings, [](const NameFact *F) { return F->Is == NameFact::Texture; });
  const bool IsOther =
      llvm::any_of(
          Meanings,
          [](const NameFact *F) { return F->Is != NameFact::Texture; }) ||
      !In.functionsDeclaredAt(At).empty() ||
      (Code.isName(Code.prev(At.Token)) && Code.followsType(At.Token));
  HasNamesake |= IsOther;
  if (IsOther && IsTexture)
    return reject(At, "its name means several things in one place");
  if (IsOther) {
    // In a function that gains the parameter, the name would change its
    // meaning.
    for (const Place Site : Code.isMemberOrQualified(At.Token)
                                ? std::vector<Place>()
                                : In.expansionsOf(At))
      for (const Function Around : In.functionsAround(Site))
        Namesakes.emplace(Around->NameAt, At);
    if (!Code.macroAround(At.Token))
      return;
  }
  bool IsUsed = false;
  forEachFunctionAround(In, At, [&](Function Around, Place Site) {
    IsUsed = true;
    const bool IsShadowed = llvm::is_contained(Around->Locals, Of.Name) &&
                            Code.qualifiedStart(At.Token) == At.Token;
    if (!IsTexture && IsShadowed &&
        classifyUse(Code, At.Token).Is != Use::Fetch)
      return;
    if (Around->Runs == Side::Host)
      useOnHost(In, At, Site);
    else if (!IsTexture && Around->IsMethod &&
             classifyUse(Code, At.Token).Is != Use::Fetch)
      doubt(In, Site, Of.Name);
    else
      useOnDevice(In, At, Around, Site);
  });
  // A fetch in a macro that nothing uses is kept in step all the same.
  if (!IsUsed && classifyUse(Code, At.Token).Is == Use::Fetch)
    Plan.DeviceUses.insert(At);
}

/// Without -rdc each unit had its own copy of an `extern` texture. One host
/// object gives the same results only if the units never bound different
/// things.
void Threader::checkSharing() {
  std::set<FileId> Defining;
  for (const Declaration *Next : Of.Declarations)
    if (!Next->IsExtern)
      for (const FileId Main : All.Files.unitsOf(Next->File))
        Defining.insert(Main);
  if (Defining.size() != 1)
    return reject("it is extern, and not defined in exactly one unit");
  const Project &Input = All.Files.project();
  if (UnitsThatBind.size() > 1 && !llvm::all_of(Of.Units, [&](FileId F) {
        return Input.flagsFor(All.Files[F].Path).Relocatable;
      }))
    reject("it is extern and bound in several units; pass -rdc=true if they "
           "share it");
}

/// A function read the copy of the unit that defines it, but would be handed
/// that of the unit that calls it.
void Threader::checkUnitCopies() {
  for (const Spot Defined : NeedHandle) {
    const Lexed &Code = All[Defined.File];
    const StringRef Name = Code.text(Code.tokenAt(Defined.Offset));
    const ChangedFunction &Entry = Changed[Name];
    for (const FileId Main : Entry.Callers)
      if (Entry.ExternTemplateUsers.contains(Main) ||
          (Entry.PrototypeUsers.contains(Main) &&
           !Parsed[Main].contains(Defined.File)))
        return reject("'" + Name + "' is called from " + All.describe(Main) +
                      ", which has its own copy of the texture");
  }
}

void Threader::chooseType() {
  const HandleType Type = handleTypeOf(All, Found, Of);
  TypeSites Sites;
  for (const Place At :
       llvm::concat<const Place>(Plan.DeviceUses, Plan.HostUses,
                                 llvm::make_first_range(Plan.Signatures)))
    Sites.Files.insert(At.File);
  Sites.HasMethod =
      llvm::any_of(llvm::make_second_range(Changed),
                   [](const ChangedFunction &F) { return F.IsMethod; });
  const bool InScope =
      Type.IsBuiltin || (InItsNamespace && keepsMeaning(All, Of, Type, Sites));
  Plan.IsTyped = IsOverloaded || !Plan.Leading.empty() || !InScope;
  for (const Place At : Plan.DeviceUses) {
    const Lexed &Code = All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    const std::optional<std::string> Spelled =
        Seen.Is == Use::Fetch ? plainFetchType(Code, Seen.Callee, Type)
                              : std::nullopt;
    Plan.IsTyped |= !Spelled || llvm::any_of(Of.Units, [&](FileId Main) {
      return !Parsed[Main].functionsNamed(Code.text(Seen.Callee)).empty() ||
             !All.macrosNamed(Parsed[Main].Files, Code.text(Seen.Callee))
                  .empty();
    });
    if (Plan.IsTyped)
      break;
    if (!Spelled->empty())
      Plan.FetchTypes[{At.File, Seen.Callee}] = *Spelled;
  }
  if (!Plan.IsTyped) {
    Plan.ParameterType =
        Type.IsSurface ? "cudaSurfaceObject_t" : "cudaTextureObject_t";
    return;
  }
  Plan.FetchTypes.clear();
  if ((!Type.IsBuiltin || Type.Typed.empty()) && !DeclaredBeforeSignatures)
    return reject("its type is not known wherever a function would take it");
  Plan.ParameterType =
      InScope && !Type.Typed.empty()
          ? Type.Typed
          : "decltype(::" + Of.Declarations.front()->Namespace + Of.Name + ")";
}

ThreadingResult Threader::run() {
  Plan.Name = Of.Name;
  for (const FileId Main : Of.Units) {
    Unit &In = Parsed[Main];
    checkUnit(In);
    for (const Place At : ended() ? std::vector<Place>()
                                  : mentionsOf(All, Found, Of.AsOne, In.Files))
      if (!ended())
        followMention(In, At);
  }
  while (!PendingNames.empty() && !ended()) {
    const StringRef Name = PendingNames.back();
    PendingNames.pop_back();
    for (const FileId Main : Of.Units) {
      Unit &In = Parsed[Main];
      if (In.pastes().canMake(Name))
        reject("a macro may paste the name '" + Name + "' together");
      for (const Place At : All.occurrences(In.Files, Name))
        if (!ended())
          followFunction(In, At);
    }
  }
  for (const auto &[Around, At] : Namesakes)
    if (NeedHandle.contains(Around))
      reject(At, "a function that needs it uses its name for something else");
  if (!ended() && Doubt.empty() && !Of.IsSample) {
    if (llvm::any_of(Of.Declarations,
                     [](const Declaration *D) { return D->IsExtern; }))
      checkSharing();
    else
      checkUnitCopies();
    checkOutside();
    chooseType();
  }
  Result.WantsParse = !Wishes.empty() && !ended();
  if (Result.WantsParse)
    for (const auto &[In, At] : Wishes)
      In->wish(At);
  reject(Doubt);
  if (ended())
    return std::move(Result);
  for (auto &[At, Signature] : Plan.Signatures)
    Signature.IsNamed |= NeedHandle.contains({At.File, All.offset(At)});
  Result.Proved = std::move(Plan);
  return std::move(Result);
}

ThreadingResult threadTexture(Sources &All, const Survey &Found, Units &Parsed,
                              const Cluster &Of) {
  return Threader(All, Found, Parsed, Of).run();
}

} // namespace texmigrate
