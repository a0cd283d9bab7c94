#include "Plan/HandleType.h"
#include "Plan/Libraries.h"
#include "Plan/Threader.h"
#include "Scan/Handles.h"
#include "Support/Limits.h"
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
        Result.reject(Because->Is, Because->At, Because->Subject,
                      Because->Detail);
      // The wishes have to reach the caller's verdict.
      return Trial.wishes().empty()
                 ? Plan
                 : threadWith(Holders, Given, Of, Shares, Result);
    }
  }
}

} // namespace texmigrate
