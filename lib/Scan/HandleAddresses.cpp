// Launches through the address of a kernel that takes a handle. One that passes
// too few arguments still compiles, so only `check` can tell of it.

#include "Scan/HandleTrace.h"
#include "Scan/PointerSyntax.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// The argument with the kernel's values, if `Kernel` is in the first argument
/// of a function that launches.
static TokenRange valuesOfLaunch(const Lexed &Code, TokenId Kernel) {
  for (TokenId Open = Code[Kernel].Bracket; Open; Open = Code[Open].Bracket)
    if (Code.isAny(Code.calleeOf(Open),
                   {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"})) {
      const SmallVector<TokenRange, 4> Arguments =
          Code.items(Open, Code.closing(Open), true);
      if (Arguments.size() > 3 && Arguments.front().contains(Kernel))
        return Arguments[3];
    }
  return {};
}

/// How many values such a launch passes, if its function shows that.
static std::optional<size_t> countValues(const Sources &All, Place Kernel) {
  const Lexed &Code = All[Kernel.File];
  const TokenId Array = valuesOfLaunch(Code, Kernel.Token).Last;
  if (Code.isAny(Array, {"0", "NULL", "nullptr"}))
    return 0;
  const Scope *Body = Code.enclosing(Kernel.Token, Scope::Function);
  if (!Body || !Code.isName(Array) || Code.isMemberOrQualified(Array))
    return std::nullopt;
  for (const TokenId T :
       llvm::reverse(All.occurrences(Kernel.File, Code.text(Array)))) {
    const Scope &Block = Code.scopeOf(T);
    if (T <= Body->Open || T >= Array || Block.Close < Array ||
        !Code.is(T - 1, "*") || !Code.is(T - 2, "void") || !Code.is(T + 1, "["))
      continue;
    const TokenId Close = Code.closing(T + 1);
    if (size_t Length = 0; Close == T + 3)
      return Code.text(T + 2).getAsInteger(0, Length) ? std::nullopt
                                                      : std::optional(Length);
    const TokenId List = Close + (Code.is(Close + 1, "=") ? 2 : 1);
    if (Close != T + 2 || !Code.is(List, "{"))
      return std::nullopt;
    const SmallVector<TokenRange, 4> Values = itemsOfArray(Code, List);
    // A macro or a pack may stand for several.
    if (llvm::any_of(Values, [&](TokenRange Item) {
          return Code.is(Item.Last, "...") ||
                 Code.isMacroParameter(Item.Last) ||
                 !All.macrosNamed(All.companions(Kernel.File),
                                  Code.text(Item.First))
                      .empty();
        }))
      return std::nullopt;
    return Values.size();
  }
  return std::nullopt;
}

bool HandleTracer::Trace::isLaunchedByAddress(Place Kernel) const {
  return bool(valuesOfLaunch(All[Kernel.File], Kernel.Token));
}

/// Returns whether the array has the handle, as a conversion writes it.
bool HandleTracer::Trace::followArray(Place At, const ArrayLaunch &Launch,
                                      StringRef Kernel) {
  const Lexed &Code = All[At.File];
  for (const TokenRange Item : itemsOfArray(Code, Launch.Array)) {
    if (!Code.is(Item.First, "&") || handleNameOf(Code, Item, false) != Of.Name)
      continue;
    const auto [Declaration, Setting] = statementsOfHandle(Code, Item);
    if (!Declaration)
      return false;
    Taker &Next = Takers[Kernel];
    Next.Items[{At.File, Launch.Array}] = Item;
    Next.IsCalled = Next.IsLaunched = true;
    if (Setting)
      Holders[{At.File, Setting.Last}] = Kernel;
    if (mayBeStale({At.File, Item.Last}, Launch.Call.Open + 1))
      addGap(Gap::Stale, At);
    return true;
  }
  return false;
}

/// Returns false unless the expression at `Object` only sets a variable that
/// a conversion has named, and that nothing reads.
bool HandleTracer::Trace::addLeftovers(Place Object) {
  const Lexed &Code = All[Object.File];
  const Scope *Body = Code.enclosing(Object.Token, Scope::Function);
  const StringRef Variable = Code.text(Object.Token - 2);
  if (!Body || !Code.is(Object.Token - 1, "=") ||
      Variable.rtrim("0123456789") != Of.Name + HandleSuffix.str())
    return false;
  std::map<Place, TokenId> Statements;
  for (const TokenId T : All.occurrences(Object.File, Variable)) {
    if (T < Body->Open || T > Body->Close)
      continue;
    const bool IsDeclared =
        isPlainHandle(Code, T - 1) || Code.is(T - 1, "auto");
    const TokenId Start = T - IsDeclared, End = findAtLevel(Code, T, {";"});
    if (Code[T].Bracket || !Code.isAny(Code.prev(Start), {";", "{", "}"}) ||
        (T + 2 == Object.Token
             ? handleNameOf(Code, {T + 2, End - 1}, false) != Of.Name
             : !IsDeclared || End != T + 1))
      return false;
    Statements[{Object.File, Start}] = End;
  }
  Result.Leftovers.merge(Statements);
  return true;
}

/// Returns whether the kernel goes to a variadic macro that launches, together
/// with the handle as a conversion writes it.
bool HandleTracer::Trace::followMacroLaunch(Place Kernel, Taker &Next) {
  const Lexed &Code = All[Kernel.File];
  const TokenId Open = Code[Kernel.Token].Bracket;
  const StringRef Macro = Code.text(Code.calleeOf(Open));
  if (Macro.empty() || !mayStandFor(All, Within, Macro, {"<<<"}))
    return false;
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Open, Code.closing(Open), true);
  const auto *Handle = llvm::find_if(Arguments, [&](TokenRange Item) {
    return Code.is(Item.Last, ")") &&
           handleNameOf(Code, Item, false) == Of.Name;
  });
  if (Handle == Arguments.end() ||
      llvm::any_of(All.macrosNamed(Within, Macro), [&](Place At) {
        const Lexed &Home = All[At.File];
        const Directive &Defined = Home.directiveOf(At.Token);
        return !Home.is(Defined.Body - 2, "...") ||
               size_t(Handle - Arguments.begin()) + 1 <
                   Defined.Parameters.size();
      }))
    return false;
  const TokenRange Stream{Code[Handle->Last].Bracket + 1, Handle->Last - 1};
  Next.IsHandMade |= Stream.First <= Stream.Last &&
                     llvm::none_of(Arguments, [&](TokenRange Item) {
                       return Code.spell(Item) == Code.spell(Stream);
                     });
  Next.Items[{Kernel.File, Open}] = *Handle;
  Next.IsCalled = Next.IsLaunched = true;
  IndirectLaunches[{Kernel.File, Open}] = All.text(Kernel);
  return true;
}

/// The value that the function last gives the array's element before `Use`.
static TokenRange elementOf(const Sources &All, Place Use, size_t Index) {
  const Lexed &Code = All[Use.File];
  for (const TokenId T :
       llvm::reverse(All.occurrences(Use.File, All.text(Use)))) {
    if (T >= Use.Token || !Code.is(T + 1, "["))
      continue;
    const TokenId After = Code.closing(T + 1) + 1,
                  Value = After + Code.is(After, "=");
    if (Code.is(T - 1, "*") && Code.is(T - 2, "void")) {
      const auto Items = Code.is(Value, "{") ? itemsOfArray(Code, Value)
                                             : SmallVector<TokenRange, 4>();
      return Index < Items.size() ? Items[Index] : TokenRange();
    }
    if (After == T + 4 && Value != After &&
        Code.is(T + 2, std::to_string(Index)))
      return {Value, findAtLevel(Code, Value, {";", ","}) - 1};
  }
  return {};
}

/// Whether the launch at `Kernel` has the address of some handle where
/// `Function` takes the texture's. A longer array alone does not show that.
bool HandleTracer::Trace::pointsToHandle(Place Kernel,
                                         const Signature &Function) const {
  const Lexed &Code = All[Kernel.File];
  const TokenRange Values = valuesOfLaunch(Code, Kernel.Token);
  const TokenRange Element =
      elementOf(All, {Kernel.File, nameEndingAt(Code, Values.Last)},
                indexOfHandle(Function));
  auto GetsHandle = [&](Place At) {
    const Lexed &Home = All[At.File];
    const TokenId T = At.Token;
    return isPlainHandle(Home, T - 1) ||
           (Home.is(Home.next(T), "=") &&
            handleNameOf(Home, {T + 2, findAtLevel(Home, T, {";"}) - 1},
                         false) == Of.Name);
  };
  return Element &&
         llvm::any_of(
             llvm::seq_inclusive(Element.First, Element.Last), [&](TokenId T) {
               return Code.isName(T) && !isOtherVariable({Kernel.File, T}) &&
                      llvm::any_of(All.occurrences(All.companions(Kernel.File),
                                                   Code.text(T)),
                                   GetsHandle);
             });
}

void HandleTracer::Trace::followAddress(Place At, Taker &Next) {
  if (isOnlyInspected(All.unit(All.Files.unitsOf(At.File).front()), At) ||
      followMacroLaunch(At, Next))
    return;
  const std::optional<ArrayLaunch> Launch = arrayLaunchOf(All, At);
  if (Launch ? followArray(At, *Launch, All.text(At)) : followPointers(At))
    return;
  std::optional<size_t> Count = countValues(All, At);
  if (const auto Values = Launch ? itemsOfArray(All[At.File], Launch->Array)
                                 : SmallVector<TokenRange, 4>();
      Launch && !mayHideArguments(All[At.File], Values))
    Count = Values.size();
  Next.IsCalled |= Launch || Count;
  if (Count && *Count < Next.With.front().Parameters.size())
    addGap(Gap::NoArgument, At);
  else if (Count && pointsToHandle(At, Next.With.front()))
    Next.IsHandMade = true;
  else
    Next.Addresses.push_back(At);
}

/// For a kernel that takes the handle under another name.
void HandleTracer::Trace::checkLaunchesOf(StringRef Kernel) {
  if (Kernel.empty() || Takers.contains(Kernel) ||
      !CheckedKernels.insert(Kernel).second)
    return;
  const std::vector<Signature> Declared = signaturesNamed(All, Within, Kernel);
  auto IsTooFew = [&](size_t Count) {
    return !Declared.empty() &&
           llvm::all_of(Declared, [&](const Signature &Function) {
             return isKernel(Function) && Count < Function.Fewest;
           });
  };
  for (const Place At : All.occurrences(Within, Kernel)) {
    const Lexed &Code = All[At.File];
    std::optional<size_t> Count = countValues(All, At);
    if (const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
        Call && Call->ConfigOpen)
      if (const SmallVector<TokenRange, 4> Arguments =
              Code.items(Call->Open, Call->Close, true);
          !mayHideArguments(Code, Arguments))
        Count = Arguments.size();
    if (Count && IsTooFew(*Count))
      addGap(Gap::NoArgument, At);
  }
}

/// Where the code has objects other than the handles of converted textures.
std::vector<Place> HandleTracer::Trace::ownObjects() const {
  std::vector<Place> Objects = All.occurrences(Within, "cudaTextureObject_t");
  llvm::append_range(Objects, All.occurrences(Within, "cudaSurfaceObject_t"));
  llvm::erase_if(Objects, [&](Place At) {
    const Lexed &Code = All[At.File];
    const TokenId Name = Code.next(At.Token);
    const bool IsInKernelsList =
        Code[At.Token].Bracket &&
        isHandle(Code, {At.Token, Code.isName(Name) ? Name : At.Token});
    return IsInKernelsList ||
           (Code.text(Name).contains(HandleSuffix) &&
            Shared.Handles.contains(
                Code.is(Name + 1, ";")
                    ? Code.text(Name).rsplit(HandleSuffix).first
                    : Code.text(Name + 2)));
  });
  return Objects;
}

/// The function, macro or global variable that a token is a part of.
static StringRef ownerOf(const Lexed &Code, TokenId T) {
  if (const Scope *Body = Code.enclosing(T, Scope::Function))
    return Code.text(Body->Name);
  if (const Directive *Macro = Code.macroAround(T))
    return Code.text(Macro->Argument);
  while (Code[T].Bracket || Code.scopeOf(T).Is == Scope::Initializer)
    T = Code[T].Bracket ? Code[T].Bracket : Code.scopeOf(T).Open;
  TokenId Name = 0;
  for (TokenId Next = Code.statementStart(T);
       Next && Next < T && !Code.isAny(Next, {"=", "[", "("});
       Next = Code.next(Next))
    Name = Next;
  return Code.text(Name);
}

/// Whether one of `Objects` is in the same function as `Address`, or in one
/// that names it or that it names.
bool HandleTracer::Trace::isNearAny(Place Address,
                                    ArrayRef<Place> Objects) const {
  auto Names = [&](StringRef User, StringRef Used) {
    return llvm::any_of(All.occurrences(Within, Used), [&](Place At) {
      return ownerOf(All[At.File], At.Token) == User;
    });
  };
  const StringRef Own = ownerOf(All[Address.File], Address.Token);
  std::set<StringRef> Others;
  for (const Place At : Objects) {
    const Lexed &Code = All[At.File];
    // In a function's head, the name comes before its body.
    const Place Listed{At.File, ownerOfList(Code, Code[At.Token].Bracket)};
    const std::optional<Signature> Function = signatureAt(All, Listed);
    if (!Function || !isKernel(*Function))
      Others.insert(Function ? All.text(Listed) : ownerOf(Code, At.Token));
  }
  return llvm::any_of(Others, [&](StringRef Other) {
    return Other == Own || Names(Other, Own) || Names(Own, Other);
  });
}

/// A handle that is taken outside a launch is the user's way to get it to a
/// kernel. That excuses only the addresses near it.
void HandleTracer::Trace::settleAddresses(Taker &Next) {
  std::vector<Place> Objects = ownObjects();
  // A kernel that gets only objects of the user's own just shares the name.
  const bool IsOurs = Next.IsLaunched || !Strays.empty() || Objects.empty();
  llvm::append_range(Objects, Strays);
  Next.IsHandMade |= !Objects.empty();
  Next.IsCalled = true;
  llvm::append_range(Result.Addresses, Next.Addresses);
  for (const Place At : Next.Addresses)
    if (IsOurs && !isNearAny(At, Objects))
      addGap(Gap::Address, At);
    else if (isLaunchedByAddress(At))
      Result.Unproven.push_back(At);
}

} // namespace texmigrate
