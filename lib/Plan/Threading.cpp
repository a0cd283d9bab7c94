#include "Plan/HandleType.h"
#include "Plan/Libraries.h"
#include "Plan/Threader.h"
#include "Scan/Handles.h"
#include "Scan/KernelUses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

void Threader::forEachFunctionAround(
    const Unit &In, Place At, function_ref<void(Function, Place)> Visit) {
  for (const Place Site : In.View.expansionsOf(At)) {
    if (Site != At && Found.Others->isForeign(Site))
      continue;
    const SmallVector<Function, 1> Around = In.functionsAround(Site);
    if (Around.empty() && In.isInMacroNamedCode(Site))
      Result.reject(Why::FunctionMadeByMacro, Site);
    else if (Around.empty())
      Result.doubt(In, Why::NameNotUnderstood, Site, All.text(Site));
    for (const Function Next : Around)
      Visit(Next, Site);
  }
}

/// A macro may drop its arguments.
static bool isAlwaysCompiled(const UnitView &Unit, Place At) {
  const Lexed &Code = Unit.All[At.File];
  for (TokenId Open = Code[At.Token].Bracket; Open; Open = Code[Open].Bracket)
    if (const StringRef Callee = Code.text(Code.calleeOf(Open));
        !findApi(Callee) || !Unit.All.macrosNamed(Unit.Files, Callee).empty())
      return false;
  return !Code[At.Token].Directive;
}

/// Whether a declaration precedes `Where` in every configuration that compiles
/// `At`, and the macro at `Spelled`.
bool Threader::isDeclaredBefore(const Unit &In, Function Where, Place At,
                                Place Spelled) const {
  const ArrayRef<TextureFact> SameParse = Where.Facts->Textures;
  const auto *First =
      llvm::find_if(In.texturesNamed(Of.Name), [&](const TextureFact *T) {
        return SameParse.begin() <= T && T < SameParse.end();
      });
  if (First != In.texturesNamed(Of.Name).end() &&
      (*First)->Order > Where.Order &&
      !(Plan.MovesBefore && Of.first().File == At.File))
    return false;
  std::vector<Conjunction> Declared;
  for (const Declaration *Next : Of.Declarations)
    if (const Place Name = Plan.MovesBefore
                               ? Place{Next->File, Plan.MovesBefore}
                               : Next->place();
        In.View.contains(Name.File) && (Name.File != At.File || Name <= At))
      llvm::append_range(Declared, In.View.conditionsAt(Name));
  // Where the function has named it before, it must have been declared.
  const Place Body = In.place(Where->Body);
  if (Body && Body.File == At.File && Body < At && !HasNamesake)
    for (const Place Before : llvm::make_range(Plan.HostUses.lower_bound(Body),
                                               Plan.HostUses.lower_bound(At)))
      if (isAlwaysCompiled(In.View, Before))
        llvm::append_range(Declared, In.View.conditionsAt(Before));
  return llvm::all_of(In.View.conditionsAt(At), [&](Conjunction Known) {
    Known.merge(conditionsOf(All[Spelled.File],
                             All[Spelled.File][Spelled.Token].Branch));
    for (const char *Always : {"defined(__CUDACC__)", "__CUDACC__",
                               "defined(__NVCC__)", "defined(__cplusplus)"})
      Known.emplace(Always, true);
    return implies(Known, Declared);
  });
}

void Threader::useOnDevice(const Unit &In, Place At, Function Around,
                           Place Site) {
  const Lexed &Code = All[At.File];
  const TokenId Start = Code.qualifiedStart(At.Token);
  if (Code.is(Code.prev(Start), "&") || Code.is(Code.next(At.Token), "."))
    return Result.reject(Why::AddressOnDevice, At);
  if (Start != At.Token && Code.macroAround(At.Token))
    return Result.reject(Why::QualifiedInMacro, At);
  // A reference to a parameter would not outlive the call.
  if (Around->ReturnsReference && classifyUse(Code, At.Token).Is == Use::Escape)
    return Result.reject(Why::ReturnedByReference, At, Around->Name);
  const bool IsArgument =
      Code[At.Token].Bracket && Code.isAny(Code.prev(Start), {"(", ","});
  if (In.meaningsOf(At).empty() && !IsArgument && !Code.macroAround(At.Token))
    return Result.doubt(In, Why::NameNotUnderstood, At, Of.Name);
  need(In, Around, Site);
  Plan.DeviceUses.insert(At);
}

static bool isTemplateArgument(const Lexed &Code, TokenId Name) {
  TokenId Before = Code.prev(Code.qualifiedStart(Name));
  while (Code.isName(Before) || Code.isAny(Before, {",", "&", "::"}) ||
         Code[Before].Is == Token::Number)
    Before = Code.prev(Before);
  return Code.is(Before, "<") && Code.closingAngle(Before) > Name;
}

void Threader::useOnHost(const Unit &In, Place At, Place Site) {
  const Lexed &Code = All[At.File];
  const Use Seen = classifyUse(Code, At.Token);
  if (Seen.Is == Use::Fetch)
    return Result.reject(Why::NoLaunchOfItsOwn, Site);
  Plan.HostUses.insert(At);
  if (Seen.Is != Use::Escape)
    return;
  if (isTemplateArgument(Code, At.Token))
    return Result.reject(Why::TemplateArgument, At);
  const bool IsCertain = !In.meaningsOf(At).empty();
  const TokenId Open = Code[At.Token].Bracket,
                Callee = functionCalledAt(Code, Open);
  if ((Callee &&
       llvm::any_of(In.functionsNamed(Code.text(Callee)),
                    [](Function F) { return F->Runs == Side::Device; })) ||
      (!IsCertain && All[Site.File].enclosing(Site.Token, Scope::Lambda)))
    return Result.reject(Why::NoLaunchOfItsOwn, At);
  const std::optional<CallSyntax> Call = callAfter(Code, Callee);
  if (IsCertain && Call && Call->ConfigOpen &&
      Code.isAny(Code.next(At.Token), {",", ")"}) &&
      Code.isAny(Code.prev(Code.qualifiedStart(At.Token)), {",", "("}))
    Plan.LaunchArguments[At] = streamOf(In, {At.File, Callee}, *Call);
}

/// As in `const textureReference *all[] = {&t};` and `Binder b(t);`. A constant
/// or a reference could lead device code to the texture too.
static bool isLentToHostGlobal(const Unit &In, Place At) {
  const Lexed &Code = In.View.All[At.File];
  TokenId Outer = At.Token;
  while (Code.scopeOf(Outer).Is == Scope::Initializer)
    Outer = Code.prev(Code.scopeOf(Outer).Open);
  const TokenId Start = Code.qualifiedStart(At.Token);
  while (Code[Outer].Bracket)
    Outer = Code[Outer].Bracket;
  return !Code[At.Token].Directive && Code.scopeOf(Outer).holdsGlobals() &&
         In.functionsAround(At).empty() &&
         (Code.is(Code.prev(Start), "&") ||
          (Code.isWholeArgument({Start, At.Token}) &&
           !Code.is(Code.prev(Code.prev(Outer)), "&"))) &&
         In.functionsDeclaredAt({At.File, Code.calleeOf(Outer)}).empty() &&
         In.View.All.macrosNamed(In.View.Files, Code.text(Code.calleeOf(Outer)))
             .empty() &&
         !headMayHave(In.View.All, In.View.Files, {At.File, Outer},
                      {"constexpr", "typedef", "using", "decltype", "template",
                       "__device__", "__constant__", "__managed__"});
}

/// Whether the tokens show that the name is not being declared, where Clang has
/// not seen it.
static bool isPlainUse(const UnitView &Unit, Place At) {
  const Lexed &Code = Unit.All[At.File];
  const TokenId Before = Code.prev(At.Token);
  if (Code.isAny(Before, {"::", "=", "return"}) ||
      Code.is(Code.next(At.Token), ".") ||
      classifyUse(Code, At.Token).Is != Use::Escape)
    return true;
  const TokenId First = Code.is(Before, "&") ? Before : At.Token;
  return Code.is(Code.prev(First), "=") ||
         (Code.isWholeArgument({First, At.Token}) &&
          !isFunctionLikeMacro(Unit.All, Unit.Files,
                               Code.text(Code.calleeOf(Code[First].Bracket))));
}

void Threader::followMention(const Unit &In, Place At) {
  const Lexed &Code = All[At.File];
  if (Code.isInUsingDeclaration(At.Token) &&
      Code.scopeOf(At.Token).holdsGlobals())
    return;
  const SmallVector<Unit::Meaning, 1> Meanings = In.meaningsOf(At);
  const bool IsFetch = classifyUse(Code, At.Token).Is == Use::Fetch;
  const bool IsTexture = llvm::any_of(
      Meanings, [](Unit::Meaning M) { return M->Is == NameFact::Texture; });
  const bool IsOther = llvm::any_of(Meanings,
                                    [](Unit::Meaning M) {
                                      return M->Is != NameFact::Texture;
                                    }) ||
                       !In.functionsDeclaredAt(At).empty() ||
                       (!IsTexture && Code.isName(Code.prev(At.Token)) &&
                        Code.followsType(At.Token));
  HasNamesake |= IsOther || (!IsTexture && !isPlainUse(In.View, At));
  if (IsOther && IsTexture)
    return Result.reject(Why::NameHasTwoMeanings, At);
  // In a function that gains the parameter, the name would change its meaning.
  if (IsOther && !Code.isMemberOrQualified(At.Token))
    for (const Place Site : In.View.expansionsOf(At))
      for (const Function Around : In.functionsAround(Site))
        Namesakes.emplace(In.place(Around->NameAt), At);
  if (IsOther && !Code.macroAround(At.Token))
    return;
  if (IsTexture && isLentToHostGlobal(In, At))
    return useOnHost(In, At, At);
  bool IsUsed = false;
  forEachFunctionAround(In, At, [&](Function Around, Place Site) {
    IsUsed = true;
    const bool IsShadowed = llvm::is_contained(Around->Locals, Of.Name) &&
                            Code.qualifiedStart(At.Token) == At.Token;
    if (!IsTexture && IsShadowed && !IsFetch)
      return;
    if (Around->Runs == Side::Host)
      useOnHost(In, At, Site);
    else if (!IsTexture && Around->IsMethod && !IsFetch)
      Result.doubt(In, Why::NameNotUnderstood, Site, Of.Name);
    else
      useOnDevice(In, At, Around, Site);
  });
  // A fetch in a macro that nothing uses is kept in step all the same.
  if (!IsUsed && IsFetch)
    Plan.DeviceUses.insert(At);
}

void Threader::follow(ArrayRef<FileId> Units) {
  Examined = Units.vec();
  for (const FileId Main : Examined) {
    const Unit &In = Parsed[Main];
    checkUnit(In);
    for (const Place At : Of.Mentions)
      if (!Result.isRejected() && In.View.contains(At.File))
        followMention(In, At);
  }
  while (!PendingNames.empty() && !Result.isRejected()) {
    const StringRef Name = PendingNames.back();
    PendingNames.pop_back();
    for (const FileId Main : Examined)
      for (const Place At : All.occurrences(Parsed[Main].View.Files, Name))
        if (!Result.isRejected())
          followFunction(Parsed[Main], At);
  }
  for (const auto &[Around, At] : Namesakes)
    if (NeedHandle.contains(Around))
      Result.reject(Why::NameHasTwoMeanings, At);
}

std::vector<StringRef> Threader::names() const {
  std::vector<StringRef> Names = {Of.Name};
  llvm::append_range(Names, llvm::make_first_range(Changed));
  return Names;
}

/// False unless each use on the device is a fetch that can take a plain handle.
bool Threader::spellFetches(const HandleType &Type) {
  std::set<StringRef> Fetches;
  for (const Place At : Plan.DeviceUses) {
    const Lexed &Code = All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    const std::optional<std::string> Spelled =
        Seen.Is == Use::Fetch ? plainFetchType(Code, Seen.Callee, Type)
                              : std::nullopt;
    if (!Spelled)
      return false;
    Fetches.insert(Code.text(Seen.Callee));
    if (!Spelled->empty())
      Plan.FetchTypes[{At.File, Seen.Callee}] = *Spelled;
  }
  // The project's own overload or macro would not take a plain handle.
  return llvm::all_of(Fetches, [&](StringRef Fetch) {
    return llvm::all_of(Examined, [&](FileId Main) {
      return Parsed[Main].functionsNamed(Fetch).empty() &&
             All.macrosNamed(Parsed[Main].View.Files, Fetch).empty();
    });
  });
}

/// A type that is longer than this is named by its texture.
constexpr size_t LongestType = 48;

void Threader::chooseType() {
  const HandleType Type = handleTypeOf(All, Found, Of);
  TypeSites Sites;
  for (const Place At :
       llvm::concat<const Place>(Plan.DeviceUses, Plan.HostUses))
    Sites.Files.insert(At.File);
  for (const auto &[Open, List] : Plan.Lists)
    if (List.isDeclaration())
      Sites.Files.insert(Open.File);
  Sites.HasMethod =
      llvm::any_of(llvm::make_second_range(Changed),
                   [](const ChangedFunction &F) { return F.IsMethod; });
  const bool InScope =
      Type.IsBuiltin || (InItsNamespace && keepsMeaning(All, Of, Type, Sites));
  const bool CanBeTyped =
      (Type.IsBuiltin && !Type.Typed.empty()) || DeclaredBeforeSignatures;
  Plan.IsTyped = IsOverloaded || !WithOpenEnd.empty() ||
                 (!InScope && !Type.IsNormalized) ||
                 (Of.PrefersTypedHandle && CanBeTyped) || !spellFetches(Type);
  if (!Plan.IsTyped) {
    Plan.ParameterType =
        Type.IsSurface ? "cudaSurfaceObject_t" : "cudaTextureObject_t";
    return;
  }
  Plan.FetchTypes.clear();
  if (!CanBeTyped)
    return Result.reject(Why::TypeNotKnown);
  // The texture's type cannot be copied in a constant expression.
  for (const Place At : Plan.Held.Constructors)
    if (headMayHave(All, All.companions(At.File), At, {"constexpr"}))
      Result.reject(Why::FunctorPassedOn, At, All.text(At));
  std::string Namespace = Of.first().Namespace;
  for (const FileId Main : Examined)
    for (const TextureFact *Declared : Parsed[Main].texturesNamed(Of.Name))
      Namespace = Declared->Namespace;
  const std::string Spelled = InScope ? withoutDefaults(Type.Typed) : "",
                    ByName = "decltype(::" + Namespace + Of.Name + ")";
  const bool IsLong = Spelled.size() > std::max(LongestType, ByName.size());
  Plan.ParameterType = Spelled.empty() || (DeclaredBeforeSignatures &&
                                           (IsLong || Of.PrefersTypeByName))
                           ? ByName
                           : Spelled;
}

Threading Threader::finish(Sharing Shares) {
  moveDeclaration(Shares);
  if (Shares != Sharing::Extern)
    checkUnitCopies();
  finishHolders(Shares);
  checkOutside();
  if (!Result.isRejected())
    chooseType();
  checkLaunchesByAddress();
  Plan.Name = Of.Name;
  for (Threading::List &List : llvm::make_second_range(Plan.Lists)) {
    List.AtFront = WithOpenEnd.contains(List.Key);
    if (List.Is == Threading::List::UnusedParameter &&
        NeedHandle.contains(List.Function))
      List.Is = Threading::List::NamedParameter;
  }
  return std::move(Plan);
}

static Threading threadWith(const std::set<std::string> &Holders,
                            const PlanInputs &Given, const Cluster &Of,
                            Sharing Shares, Verdict &Result) {
  // One unit often shows that a texture in a widely used header has to be
  // global, which spares the others' parses.
  std::vector<FileId>
      Units = distinctUnits(Given.All, Of.Units, {Of.Name}),
      Examined = ArrayRef(Units).take_front(Units.size() > 2 ? 1 : 2).vec();
  while (true) {
    for (const FileId Main : Examined)
      Result.hasSeen(Given.Parsed[Main]);
    if (!Result.isAccepted())
      return {};
    Threader Attempt(Given, Of, Holders, Result);
    Attempt.follow(Examined);
    if (Result.isRejected())
      return {};
    llvm::append_range(Units,
                       distinctUnits(Given.All, Of.Units, Attempt.names()));
    sortUnique(Units);
    if (Units == Examined)
      return Result.isAccepted() ? Attempt.finish(Shares) : Threading();
    Examined = Units;
  }
}

/// Where nothing could pass the handle, it does not matter who declares the
/// kernel.
static Why firstObstacle(const Sources &All, const Cluster &Of, Why Met) {
  return Met == Why::FunctionMadeByMacro &&
                 llvm::none_of(Of.Units,
                               [&](FileId Main) {
                                 return mayLaunch(All, All.Files.closure(Main));
                               })
             ? Why::NoLaunchOfItsOwn
             : Met;
}

/// A class holds the handle only once an attempt without that has failed.
Threading threadTexture(const PlanInputs &Given, const Cluster &Of,
                        Sharing Shares, Verdict &Result) {
  for (std::set<std::string> Holders;;) {
    Verdict Trial = Result;
    Threading Plan = threadWith(Holders, Given, Of, Shares, Trial);
    const std::optional<Reason> Because = Trial.reason();
    const std::string Class =
        Trial.isRejected() ? classToHold(Given, Of, *Because) : "";
    if (Class.empty() || !Holders.insert(Class).second) {
      if (Trial.isRejected())
        Result.reject(firstObstacle(Given.All, Of, Because->Is), Because->At,
                      Because->Subject, Because->Detail);
      // The wishes have to reach the caller's verdict.
      return Trial.wishes().empty()
                 ? Plan
                 : threadWith(Holders, Given, Of, Shares, Result);
    }
  }
}

} // namespace texmigrate
