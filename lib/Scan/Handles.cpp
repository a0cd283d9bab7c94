#include "Scan/ClassShape.h"
#include "Scan/HandleTrace.h"
#include "Scan/HeldHandles.h"
#include "Scan/PointerSyntax.h"
#include "Scan/TexelTypes.h"
#include "Syntax/Macros.h"
#include "Syntax/UnitView.h"

namespace texmigrate {

static bool isPlainParameter(const Lexed &Code, TokenRange Item) {
  return isPlainHandle(Code, Item.First) ||
         (Code.is(Item.First, "const") && isPlainHandle(Code, Item.First + 1));
}

HandleFlow HandleTracer::Trace::run() {
  std::vector<Place> Mentions = mentionsOf(All, Found, Of, Within);
  llvm::erase_if(Mentions, [&](Place At) { return readDeclaration(At); });
  followTakers();
  if (llvm::any_of(Mentions, [&](Place At) {
        const Lexed &Code = All[At.File];
        return Code.is(Code.next(Code.next(At.Token)), "object") &&
               !Takers.contains(
                   Code.text(functionCalledAt(Code, Code[At.Token].Bracket))) &&
               !IndirectLaunches.contains({At.File, Code[At.Token].Bracket});
      })) {
    findLostKernels();
    followTakers();
  }
  for (const Place At : Mentions)
    followMention(At);
  settleDoubts();
  keepHandMadeLists();
  Result.HasNamesake = !Namesakes.empty();
  for (const Taker &Next : llvm::make_second_range(Takers))
    collect(Next);
  Result.HasKeptGaps = llvm::any_of(Result.Gaps, [&](Gap Missing) {
    const auto Called = Takers.find(All.text(Missing.At));
    return Called != Takers.end() && Called->second.IsHandMade;
  });
  sortUnique(Result.Uses);
  return std::move(Result);
}

void HandleTracer::Trace::collect(const Taker &Next) {
  if (Next.IsHandMade) {
    // One that never gets the handle only shares its name.
    if (Next.Items.size() > Next.With.size()) {
      llvm::append_range(Result.Ambiguous, Next.Contested);
      llvm::append_range(Result.OtherTypes, Next.OtherTypes);
    }
    return;
  }
  Result.Items.insert(Next.Items.begin(), Next.Items.end());
  llvm::append_range(Result.Uses, Next.Uses);
  for (const Place At : Next.Contested)
    if (llvm::none_of(Result.Gaps, [&](Gap Known) { return Known.At == At; }))
      addGap(Gap::Rival, At);
  for (const Place At : Next.OtherTypes)
    addGap(Gap::OtherType, At);
}

void HandleTracer::Trace::addGap(Gap::Kind Is, Place At) {
  if (!All.isDead(At) && !Found.Guards->isOnlyForOldCuda(At))
    Result.Gaps.push_back({Is, At});
}

bool HandleTracer::Trace::isOwnType(const TypeUse &Type,
                                    StringRef Spelled) const {
  const Lexed &Code = All[Type.At.File];
  std::string Own = Code.spell(Type.Whole);
  // One token may close both the type and its owner.
  if (const TokenRange Owner = withOwner(Code, Type.Whole);
      Owner.First != Type.Whole.First && Owner.Last == Type.Whole.Last)
    Own.pop_back();
  return withoutDefaults(Own) == withoutDefaults(Spelled) ||
         llvm::any_of(Type.Aliases, [&](unsigned Index) {
           return isOwnType(Found.Types[Found.Aliases[Index].Type], Spelled);
         });
}

bool HandleTracer::Trace::isHandle(const Lexed &Code,
                                   TokenRange Parameter) const {
  return Shared.Handles.contains(handleNameOf(Code, Parameter, true));
}

/// Handles stand together at one end of the list.
TokenRange HandleTracer::Trace::handleOf(const Signature &Function) const {
  const Lexed &Code = All[Function.Name.File];
  const ArrayRef<TokenRange> List = Function.Parameters;
  const auto *Own = llvm::find_if(List, [&](TokenRange Item) {
    return handleNameOf(Code, Item, true) == Of.Name;
  });
  auto IsHandle = [&](TokenRange Item) { return isHandle(Code, Item); };
  if (Own == List.end() || (!std::all_of(List.begin(), Own, IsHandle) &&
                            !std::all_of(Own, List.end(), IsHandle)))
    return {};
  const std::string Type =
      Code.spell({Own->First, Code.is(Own->Last, Of.Name) ? Code.prev(Own->Last)
                                                          : Own->Last});
  const bool HasType =
      isPlainParameter(Code, *Own) || Code.is(Own->First, "decltype") ||
      llvm::any_of(Found.declarationsOf(Of), [&](const Declaration &D) {
        return isOwnType(Found.Types[D.Type], Type);
      });
  return HasType ? *Own : TokenRange();
}

/// Returns false unless the mention declares something.
bool HandleTracer::Trace::readDeclaration(Place At) {
  const Lexed &Code = All[At.File];
  const TokenId Open = Code[At.Token].Bracket;
  const Scope *Body = Code.enclosing(At.Token, Scope::Function);
  const std::optional<Signature> Function =
      signatureAt(All, {At.File, ownerOfList(Code, Open)});
  // As in `#define ARGUMENTS 0, name, data`.
  if (const auto Sites = functionsAround(At);
      Code.macroAround(At.Token) && Code.is(Code.prev(At.Token), ",") &&
      !Sites.empty() && llvm::all_of(Sites, [&](const auto &Site) {
        return All[Site.second.File][Site.second.Token].Bracket;
      }))
    return false;
  if (!declaresVariable(Code, At.Token)) {
    // A macro may declare it, as in DECLARE(name).
    if (const StringRef Macro = Code.text(Code.calleeOf(Open));
        !Function && Code.scopeOf(At.Token).holdsGlobals() &&
        Code.isWholeArgument({At.Token, At.Token}) &&
        !Macro.starts_with("TEXSHIM_") && !findApi(Macro) &&
        !Code.qualifierOf(Code.calleeOf(Open)) && functionsAround(At).empty())
      Namesakes.push_back(At);
    return false;
  }
  if (const Scope *Lambda = lambdaHolding(Code, At.Token)) {
    Capturing.insert(Lambda);
    Result.IsHeld = true;
  } else if (Function && handleOf(*Function).Last == At.Token) {
    const StringRef Name = All.text(Function->Name);
    const TokenRange Handle = handleOf(*Function);
    const bool IsPlain = isPlainParameter(Code, Handle);
    const bool IsConstructor = classOf(All, *Function) == Name;
    Result.IsHeld |= IsConstructor;
    Takers[Name].IsHandMade |=
        (IsPlain && Handle.First + 1 != Handle.Last) || IsConstructor ||
        (Function->Body && !runsOnDevice(*Function->Body, Function->Name));
    Locals[Function->Body] = {Name, IsPlain};
  } else if (Function || Body) {
    const auto [Known, IsNew] =
        Locals.try_emplace(Function ? Function->Body : Body);
    if (!IsNew && Known->first && !Known->second.TakerName.empty())
      Takers[Known->second.TakerName].IsHandMade = true;
    Known->second.MayBeFetched |= mayBeFetched(At);
  } else {
    Namesakes.push_back(At);
    Result.IsHeld |= declaresHandle(Code, At.Token) &&
                     Code.scopeOf(At.Token).Is == Scope::Class;
  }
  return true;
}

/// The functions in which a token is compiled, and the places in them.
std::vector<std::pair<const Scope *, Place>>
HandleTracer::Trace::functionsAround(Place At) const {
  if (const Scope *Constructor =
          constructorInitializing(All[At.File], At.Token))
    return {{Constructor, At}};
  std::vector<Place> Sites;
  if (All[At.File].enclosing(At.Token, Scope::Function))
    Sites.push_back(At);
  else if (All[At.File].macroAround(At.Token))
    for (const FileId Main : All.Files.unitsOf(At.File))
      if (llvm::binary_search(Within, Main))
        llvm::append_range(Sites, All.unit(Main).expansionsOf(At));
  sortUnique(Sites);
  std::vector<std::pair<const Scope *, Place>> Functions;
  for (const Place Site : Sites)
    if (const Scope *Body =
            All[Site.File].enclosing(Site.Token, Scope::Function);
        Body && !Found.Others->isForeign(Site))
      Functions.emplace_back(Body, Site);
  return Functions;
}

bool HandleTracer::Trace::runsOnDevice(const Scope &Body, Place Site) const {
  const Lexed &Code = All[Site.File];
  const Scope *Lambda = Code.enclosing(Site.Token, Scope::Lambda);
  return (Lambda && Code.headHas(*Lambda, {"__device__"})) ||
         headMayHave(All, Within, {Site.File, Body.Name},
                     {"__global__", "__device__"});
}

/// Whether the function has lost its handles, as when a merge brings its old
/// head back.
bool HandleTracer::Trace::isSurplus(FileId File, ArrayRef<TokenRange> Arguments,
                                    ArrayRef<Signature> Functions) const {
  const size_t Passed = llvm::count_if(
      Arguments, [&](TokenRange Item) { return mayBeHandle(File, Item); });
  auto TakesNumberThere = [&](const Signature &Function) {
    const Lexed &Home = All[Function.Name.File];
    return llvm::any_of(
        llvm::zip(Arguments, Function.Parameters), [&](const auto &Pair) {
          const auto [Argument, Parameter] = Pair;
          return handleNameOf(All[File], Argument, false) == Of.Name &&
                 isOfNumbers(Home, Parameter);
        });
  };
  return llvm::none_of(Functions,
                       [&](const Signature &Function) {
                         return Function.takes(Arguments.size()) &&
                                !TakesNumberThere(Function);
                       }) &&
         llvm::any_of(Functions, [&](const Signature &Function) {
           return !handleOf(Function) &&
                  Function.takes(Arguments.size() - Passed +
                                 handlesIn(Function));
         });
}

/// The taker to which the mention is passed as its handle; empty if none.
StringRef HandleTracer::Trace::takerOf(Place At) {
  const Lexed &Code = All[At.File];
  const Place Open{At.File, Code[At.Token].Bracket};
  const auto Indirect = IndirectLaunches.find(Open);
  const StringRef Callee = Indirect != IndirectLaunches.end()
                               ? Indirect->second
                               : Code.text(ownerOfList(Code, Open.Token));
  if (!Open.Token || findApi(Callee) || Callee == "decltype" ||
      Callee.starts_with("TEXSHIM_") ||
      Code.is(Code.qualifierOf(Code.calleeOf(Open.Token)), "texshim") ||
      !All.macrosNamed(Within, Callee).empty())
    return "";
  if (const auto Known = Takers.find(Callee); Known != Takers.end())
    if (const auto Item = Known->second.Items.find(Open);
        Item != Known->second.Items.end())
      return Item->second.contains(At.Token) ? Callee : "";
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Open.Token, Code.closing(Open.Token), true);
  const auto *Own = llvm::find_if(
      Arguments, [&](TokenRange Item) { return Item.contains(At.Token); });
  if (Own == Arguments.end() || handlePassedBy(At.File, *Own) != Of.Name)
    return "";
  // What no function is named after is an object.
  std::vector<Signature> Functions = signaturesNamed(All, Within, Callee);
  const StringRef Name = Functions.empty() ? "operator" : Callee;
  if (Functions.empty())
    Functions = signaturesNamed(All, Within, Name);
  const bool IsTaken =
      Name == "operator" &&
      llvm::any_of(Functions, [&](const Signature &Function) {
        return handleOf(Function) && Function.takes(Arguments.size()) &&
               handleAmong(At.File, Arguments, Function).contains(At.Token);
      });
  auto ReadsTexture = [&](const Signature &Function) {
    return Function.Body && !handleOf(Function) &&
           llvm::any_of(
               All.occurrences(Function.Name.File, Of.Name), [&](TokenId T) {
                 return Function.Body->Open < T && T < Function.Body->Close;
               });
  };
  // A name that no file declares may be a library's function instead.
  const bool IsKnown =
      Name == Callee ||
      ((Callee.empty() ||
        isLocalVariable({At.File, Code.calleeOf(Open.Token)})) &&
       llvm::any_of(Functions, ReadsTexture));
  if (!IsTaken && (!IsKnown || !isSurplus(At.File, Arguments, Functions)))
    return "";
  Takers[Name].Items[Open] = *Own;
  Takers[Name].IsCalled = true;
  return Name;
}

/// Whether the mention is passed to a function or macro that needs to know
/// its type.
bool HandleTracer::Trace::isPassedAsTyped(Place At, unsigned Depth) const {
  const Lexed &Code = All[At.File];
  if (!Code.isWholeArgument({Code.qualifiedStart(At.Token), At.Token}))
    return false;
  const TokenId Open = Code[At.Token].Bracket;
  const StringRef Callee = Code.text(Code.calleeOf(Open));
  const size_t Index =
      llvm::count_if(Code.items(Open, Code.closing(Open), true),
                     [&](TokenRange Item) { return Item.Last < At.Token; });
  auto FetchesFromIt = [&](Place Macro) {
    const Lexed &Home = All[Macro.File];
    const Directive &Defined = Home.directiveOf(Macro.Token);
    for (TokenId T = Defined.Body; T && Index < Defined.Parameters.size();
         T = Home.next(T))
      if (Home.is(T, Defined.Parameters[Index]))
        if (const Use Seen = classifyUse(Home, T);
            Seen.Is == Use::Fetch && lacksType(Home, Seen.Callee))
          return true;
    return false;
  };
  auto TakesTexture = [&](const Signature &Function) {
    if (Index >= Function.Parameters.size())
      return false;
    const FileId File = Function.Name.File;
    const Lexed &Home = All[File];
    const TokenId Parameter = Function.Parameters[Index].Last;
    // A template may take any type, and fetch as from a reference.
    auto NeedsType = [&](TokenId T) {
      if (T < Function.Body->Open || T > Function.Body->Close)
        return false;
      const Use Seen = classifyUse(Home, T);
      return Seen.Is == Use::Fetch
                 ? lacksType(Home, Seen.Callee) &&
                       !isOverloaded(Home.text(Seen.Callee))
                 : Depth < 3 && isPassedAsTyped({File, T}, Depth + 1);
    };
    return Shared.TypedNames.contains({File, Parameter}) ||
           (Function.Body &&
            !isPlainParameter(Home, Function.Parameters[Index]) &&
            llvm::any_of(All.occurrences(File, Home.text(Parameter)),
                         NeedsType));
  };
  const std::vector<Place> Macros = All.macrosNamed(Within, Callee);
  std::vector<Signature> Functions = signaturesNamed(All, Within, Callee);
  if (llvm::any_of(Functions, [](const Signature &Next) { return Next.Body; }))
    llvm::erase_if(Functions, [](const Signature &Next) { return !Next.Body; });
  return Macros.empty()
             ? !Functions.empty() && llvm::all_of(Functions, TakesTexture)
             : llvm::all_of(Macros, FetchesFromIt);
}

/// False if each variable of the name is in a block that has ended by `Site`,
/// or comes after it.
static bool isLocalInScope(const Lexed &Code, const Scope &Body, TokenId Site,
                           StringRef Name) {
  return llvm::any_of(llvm::seq(Body.Head, Body.Close), [&](TokenId T) {
    return Code.is(T, Name) && declaresVariable(Code, T) &&
           (T < Body.Open || (T < Site && Site < Code.scopeOf(T).Close));
  });
}

/// In `name.object()`, the name may be that of another texture.
void HandleTracer::Trace::followObject(Place At, StringRef Callee) {
  const Lexed &Code = All[At.File];
  const TokenId Start = Code.qualifiedStart(At.Token),
                Close = Code.closing(At.Token + 3);
  checkOtherArguments(At);
  if (const auto Holder = Holders.find({At.File, Code.next(Close)});
      Holder != Holders.end())
    Callee = Holder->second;
  if (Callee.empty() && addLeftovers({At.File, Start}))
    return;
  if (Callee.empty()) {
    const TokenId Function = functionCalledAt(Code, Code[At.Token].Bracket);
    Strays.push_back(At);
    if (Code.is(Start - 1, "="))
      checkArraysWith({At.File, Start - 2});
    return checkLaunchesOf(Code.text(Function));
  }
  const bool HasGlobalNamesake = llvm::any_of(Namesakes, [&](Place Variable) {
    return All[Variable.File].scopeOf(Variable.Token).Is != Scope::Class;
  });
  Takers[Callee].IsHandMade |=
      Start != At.Token
          ? HasGlobalNamesake && Code.spell({Start, At.Token}) !=
                                     "::" + Found.first(Of).Namespace + Of.Name
          : llvm::any_of(functionsAround(At), [&](const auto &Around) {
              return (Locals.contains(Around.first) &&
                      isLocalInScope(All[Around.second.File], *Around.first,
                                     Around.second.Token, Of.Name)) ||
                     mayMeanNamesake(At, *Around.first, Around.second);
            });
}

bool HandleTracer::Trace::isCaptured(Place Site) const {
  const Lexed &Code = All[Site.File];
  const Scope *Lambda = Code.enclosing(Site.Token, Scope::Lambda);
  while (Lambda && !Capturing.contains(Lambda))
    Lambda = Code.enclosing(Lambda->Open, Scope::Lambda);
  return Lambda;
}

void HandleTracer::Trace::followMention(Place At) {
  const Lexed &Code = All[At.File];
  const Use Seen = classifyUse(Code, At.Token);
  const bool IsFetch = Seen.Is == Use::Fetch;
  // As in `name(name)`, where the first is a member.
  if (!Code[At.Token].Bracket && constructorInitializing(Code, At.Token))
    return;
  const StringRef Callee = takerOf(At);
  if (Code.is(Code.next(Code.next(At.Token)), "object"))
    return followObject(At, Callee);
  for (const auto &[Body, Site] : functionsAround(At)) {
    if (isCaptured(Site)) {
      if (!Callee.empty())
        Takers[Callee].IsHandMade = true;
      continue;
    }
    const auto Declared = Locals.find(Body);
    if (Declared == Locals.end() ||
        (IsFetch && Declared->second.TakerName.empty() &&
         !Declared->second.MayBeFetched)) {
      if (!mayMeanNamesake(At, *Body, Site) &&
          (IsFetch || (runsOnDevice(*Body, Site) &&
                       (!Callee.empty() || isPassedAsTyped(At))))) {
        addGap(Gap::NoParameter, Site);
        // Only the head may be old, and the body still written for a parameter.
        if (IsFetch && !lacksType(Code, Seen.Callee))
          Result.Uses.push_back(At);
      } else if (!Callee.empty()) {
        Takers[Callee].IsHandMade = true;
      }
      continue;
    }
    const auto [Name, IsPlain, MayBeFetched] = Declared->second;
    if (Name.empty()) {
      if (!Callee.empty())
        Takers[Callee].IsHandMade = true;
      continue;
    }
    Taker &Around = Takers[Name];
    if (!Callee.empty()) {
      Around.Neighbours.insert(Callee);
      Takers[Callee].Neighbours.insert(Name);
      continue;
    }
    Around.Uses.push_back(At);
    if (IsPlain && fetchesOtherType(All, Found, At))
      Around.OtherTypes.push_back(At);
    if (IsPlain && (IsFetch ? lacksType(Code, Seen.Callee) &&
                                  !isOverloaded(Code.text(Seen.Callee))
                            : isPassedAsTyped(At)))
      addGap(Gap::NoFetchType, At);
    else
      Around.IsHandMade |= (IsPlain && !IsFetch) ||
                           Code.is(Code.next(At.Token), ".") ||
                           Code.isAssigned({At.Token, At.Token});
  }
}

bool HandleTracer::Trace::isOverloaded(StringRef Fetch) const {
  return !signaturesNamed(All, Within, Fetch).empty() ||
         !All.macrosNamed(Within, Fetch).empty();
}

/// What hands the handle to such a function, or gets it from one, has to stay
/// as well.
void HandleTracer::Trace::keepHandMadeLists() {
  std::vector<StringRef> Pending;
  for (const auto &[Name, Next] : Takers)
    if (Next.IsHandMade)
      Pending.push_back(Name);
  while (!Pending.empty()) {
    const Taker &Kept = Takers[Pending.back()];
    Pending.pop_back();
    for (const StringRef Name : Kept.Neighbours)
      if (!std::exchange(Takers[Name].IsHandMade, true))
        Pending.push_back(Name);
  }
}

} // namespace texmigrate
