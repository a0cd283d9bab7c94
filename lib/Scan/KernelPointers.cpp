#include "Scan/KernelPointers.h"
#include "Scan/KernelUses.h"
#include "Scan/PointerSyntax.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static bool isGrouping(const Lexed &Code, TokenId Open) {
  return Code.is(Open, "(") &&
         (!Code.calleeOf(Open) ||
          Code.isAny(Code.prev(Open), {"return", "else", "do"}));
}

/// Braces that hold no statement are part of an initializer too.
static bool isInitializer(const Lexed &Code, const Scope &Braces) {
  return Braces.Is == Scope::Initializer ||
         (Braces.Is == Scope::Block &&
          llvm::none_of(llvm::seq(Braces.Open, Braces.Close),
                        [&](TokenId T) { return Code.is(T, ";"); }));
}

static bool includesFile(const Lexed &Code, const Scope &Braces) {
  return llvm::any_of(Code.Directives, [&](const Directive &Next) {
    return Next.Keyword == "include" && Braces.Open < Next.Argument &&
           Next.Argument < Braces.Close;
  });
}

static size_t indexOf(ArrayRef<TokenRange> Items, TokenId T) {
  return llvm::count_if(Items, [&](TokenRange R) { return R.Last < T; });
}

namespace {

/// A method that follows something returns false if an address may escape.
class PointerTracer {
public:
  explicit PointerTracer(const UnitView &Unit) : Unit(Unit), All(Unit.All) {}

  PointerFlow run(Place Kernel) {
    if (All[Kernel.File][Kernel.Token].Directive || !followSink(Kernel))
      Flow.Escapes.insert(Kernel);
    while (!Pending.empty())
      if (const auto [At, IsType] = Pending.pop_back_val();
          !followCarrier(carrierAt(At), IsType))
        Flow.Escapes.insert(At);
    for (const Place At : Passed)
      if (!Stored.contains(At))
        Flow.Escapes.insert(At);
    if (!Flow.Kernels.contains(Kernel))
      Flow.Escapes.insert(Kernel);
    return std::move(Flow);
  }

private:
  /// A name, and the body of the function that declares it, if any. Namesakes
  /// there count as one.
  using Carrier = std::pair<StringRef, Place>;

  Carrier carrierAt(Place At) const {
    const Lexed &Code = All[At.File];
    const Scope *Body = functionWith(Code, At.Token);
    const bool IsLocal =
        Body && Code.qualifiedStart(At.Token) == At.Token &&
        llvm::any_of(All.occurrences(At.File, All.text(At)), [&](TokenId T) {
          return Body->Name < T && T <= At.Token && declaratorAt(Code, T) &&
                 isInScope(Code, T, At.Token);
        });
    return {All.text(At), IsLocal ? Place{At.File, Body->Open} : Place()};
  }

  bool addCarrier(Place At, bool IsType = false) {
    const Lexed &Code = All[At.File];
    if (!Code.isName(At.Token) || Code.isAny(Code.prev(At.Token), {".", "->"}))
      return false;
    if (Known.emplace(carrierAt(At), IsType).second)
      Pending.emplace_back(At, IsType);
    return true;
  }

  /// Empty if a macro or another unit may name it too.
  std::vector<Place> mentionsOf(const Carrier &Of) const {
    const auto &[Name, Body] = Of;
    const Scope *Function =
        Body ? functionWith(All[Body.File], Body.Token + 1) : nullptr;
    auto IsInReach = [&](Place At) {
      return !Function || (At.File == Body.File && Function->Name < At.Token &&
                           At.Token < Function->Close);
    };
    if (All.pastes(Unit.Files.vec()).canMake(Name) ||
        (Function && includesFile(All[Body.File], *Function)))
      return {};
    std::vector<Place> Mentions;
    for (const Place At : All.occurrences(Unit.Files, Name)) {
      const Lexed &Code = All[At.File];
      if (Code.isMacroParameter(At.Token) ||
          Code.isAny(Code.prev(At.Token), {".", "->"}))
        continue;
      if (Code.definesMacro(At.Token) ||
          (Code.macroAround(At.Token) &&
           llvm::any_of(Unit.expansionsOf(At), IsInReach)))
        return {};
      if (Code[At.Token].Directive || !IsInReach(At))
        continue;
      // Where a local variable is not certain to be in scope, it still may be.
      if (carrierAt(At) != Of && Function)
        return {};
      if (carrierAt(At) != Of && !isNamedOtherwise(At))
        continue;
      if (!Function && All.Files.unitsOf(At.File).size() > 1)
        return {};
      Mentions.push_back(At);
    }
    return Mentions;
  }

  /// Whether the function around a local variable has a mention of its name
  /// that may mean something else.
  bool isNamedOtherwise(Place Local) const {
    const Lexed &Code = All[Local.File];
    const Scope *Body = functionWith(Code, Local.Token);
    return llvm::any_of(All.occurrences(Local.File, All.text(Local)),
                        [&](TokenId T) {
                          return Body->Name < T && T < Body->Close &&
                                 !Code.isAny(Code.prev(T), {".", "->"}) &&
                                 !carrierAt({Local.File, T}).second;
                        });
  }

  /// Whether no other unit can refer to what is declared at `Name`.
  bool isConfined(Place Name) const {
    const Lexed &Code = All[Name.File];
    return Code.inUnnamedNamespace(Name.Token) ||
           headMayHave(All, {}, {Name.File, outermostBracket(Code, Name.Token)},
                       {"static"}) ||
           llvm::all_of(All.filesMentioning(All.text(Name)), [&](FileId File) {
             return Unit.contains(File) ||
                    (isCFamily(All.Files[File].Kind) &&
                     All.occurrences(File, All.text(Name)).empty());
           });
  }

  bool followCarrier(const Carrier &Of, bool IsType) {
    std::vector<Place> Uses;
    std::optional<Declarator> First;
    bool IsFunction = false;
    for (const Place At : mentionsOf(Of)) {
      const Lexed &Code = All[At.File];
      const std::optional<Declarator> Next = declaratorAt(Code, At.Token);
      if (!Next) {
        Uses.push_back(At);
        continue;
      }
      if (!First) {
        First = Next;
        IsFunction = Code.is(Next->Last + 1, "(");
      }
      if (Next->IsType != IsType || Next->Rank != First->Rank ||
          Code.is(Next->Last + 1, "(") != IsFunction ||
          (!IsType && !carrierAt(At).second && !isConfined(At)) ||
          !followDeclaration(At, *Next))
        return false;
    }
    if (!First)
      return false;
    for (const Place At : Uses)
      if (IsType ? !followTypeUse(At) : !followUse(At, IsFunction, First->Rank))
        Flow.Escapes.insert(At);
    return true;
  }

  /// `Last` ends a type.
  bool followTypeUse(Place Last) {
    const Lexed &Code = All[Last.File];
    TokenId Name = Code.next(Last.Token);
    if (Code.is(Name, ")"))
      return Code.is(Code.calleeOf(Code.prev(Last.Token)), "sizeof");
    while (Code.isAny(Name, {"*", "&", "const"}))
      Name = Code.next(Name);
    if (const TokenId Start = Code.wholeStatementStart(Last.Token);
        Code.is(Start, "using") && Code.is(Name, ";"))
      Name = Code.next(Start);
    const std::optional<Declarator> Declared = declaratorAt(Code, Name);
    return Declared && addCarrier({Last.File, Name}, Declared->IsType);
  }

  /// For the type that ends at `Last`.
  bool followType(Place Last) {
    const Lexed &Code = All[Last.File];
    if (Code.is(Last.Token, ")"))
      return Code.is(Code.calleeOf(Code[Last.Token].Bracket), "decltype") &&
             followValue(Last.File,
                         {Code[Last.Token].Bracket + 1, Last.Token - 1});
    return Code.is(Last.Token, "auto") ||
           (!Code.is(Last.Token, "void") && addCarrier(Last, /*IsType=*/true));
  }

  bool followDeclaration(Place Name, const Declarator &Declared) {
    const FileId File = Name.File;
    const Lexed &Code = All[File];
    if (!Declared.Last || Code.scopeOf(Name.Token).Is == Scope::Class ||
        (Declared.IsType && Declared.Rank) ||
        headMayHave(All, Unit.Files, {File, outermostBracket(Code, Name.Token)},
                    {"extern", "__device__", "__constant__", "__managed__",
                     "__global__"}))
      return false;
    if (Declared.List)
      Flow.Types[{File, Declared.List}] = Name.Token;
    else if (!followType({File, Declared.Type}))
      return false;

    const TokenId After = Declared.Last + 1, Open = Code[After].Bracket;
    if (Declared.IsType || Code.is(After, ";"))
      return Code.is(After, ";");
    if (Code.is(After, "("))
      return followResults(Name);
    if (Code.is(After, ":"))
      return subscriptsAfter(Code, After + 1).first + 1 == Code.closing(Open) &&
             addCarrier({File, After + 1});
    if (Code.isAny(After, {",", ")"}))
      return Open && followArguments({File, Open}, Name.Token);
    const TokenId First = After + Code.is(After, "="),
                  End = findAtLevel(Code, First, {";", ",", ")"});
    return Code.isAny(After, {"=", "{"}) && Code.is(End, ";") &&
           followValue(File, {First, End - 1});
  }

  /// For a function that returns an address.
  bool followResults(Place Function) {
    const Lexed &Code = All[Function.File];
    const Scope *Body = definitionAt(Code, Function.Token);
    if (!Body)
      return !Code.enclosing(Function.Token, Scope::Function) &&
             llvm::any_of(signaturesNamed(All, Unit.Files, All.text(Function)),
                          [](const Signature &Next) { return Next.Body; });
    return !includesFile(Code, *Body) &&
           llvm::all_of(llvm::seq(Body->Open, Body->Close), [&](TokenId T) {
             if (!Code.is(T, "return"))
               return !Code.isName(T) ||
                      !mayStandFor(All, Unit.Files, Code.text(T), {"return"});
             return !Code.enclosing(T, Scope::Lambda) &&
                    followValue(Function.File,
                                {T + 1, findAtLevel(Code, T, {";"}) - 1});
           });
  }

  /// The one function of this name, if it is no method and has no prototype.
  std::optional<Signature> functionNamed(StringRef Name) const {
    std::vector<Signature> Found = signaturesNamed(All, Unit.Files, Name);
    if (Found.size() != 1 || !Found.front().Body || Found.front().IsMethod)
      return std::nullopt;
    return std::move(Found.front());
  }

  /// For the parameter `Name` of the list `Open`.
  bool followArguments(Place Open, TokenId Name) {
    const Place Owner{Open.File, All[Open.File].calleeOf(Open.Token)};
    const std::optional<Signature> Function = functionNamed(All.text(Owner));
    if (!Function || Function->Name != Owner || !isConfined(Owner))
      return false;
    const size_t Index = indexOf(Function->Parameters, Name);
    const std::vector<Place> Mentions = mentionsOf({All.text(Owner), {}});
    return Mentions.size() > 1 && llvm::all_of(Mentions, [&](Place At) {
             const Lexed &Code = All[At.File];
             const CallSyntax Call =
                 callAfter(Code, At.Token).value_or(CallSyntax());
             const SmallVector<TokenRange, 4> Arguments =
                 Code.items(Call.Open, Call.Close, true);
             return At == Owner || (Function->takes(Arguments.size()) &&
                                    Index < Arguments.size() &&
                                    followValue(At.File, Arguments[Index]));
           });
  }

  bool isKernel(Place Name) {
    const auto [Entry, IsNew] = AreKernels.try_emplace(All.text(Name));
    if (IsNew)
      Entry->second = llvm::any_of(
          signaturesNamed(All, Unit.Files, All.text(Name)),
          [&](const Signature &Next) {
            return headMayHave(All, Unit.Files, Next.Name, {"__global__"});
          });
    return Entry->second && !carrierAt(Name).second;
  }

  /// Every arm of an #if among them counts.
  bool followItems(FileId File, TokenRange Braces) {
    const Lexed &Code = All[File];
    for (TokenId T = Braces.First + 1; T < Braces.Last; ++T) {
      if (Code[T].Directive ? Code.directiveOf(T).Keyword != "include"
                            : Code.isAny(T, {"{", "}", ","}))
        continue;
      TokenId End = T;
      for (; End < Braces.Last && !Code.isAny(End, {",", "}"}) &&
             !Code[End].Directive;
           ++End)
        if (Code.isAny(End, {"(", "[", "<"}))
          End = std::max(End, Code.is(End, "<") ? Code.closingAngle(End)
                                                : Code.closing(End));
      if (!followValue(File, {T, End - 1}))
        return false;
      T = End - 1;
    }
    return true;
  }

  /// For what is stored in a carrier.
  bool followValue(FileId File, TokenRange Value) {
    const Lexed &Code = All[File];
    if (!Value || Value.First > Value.Last || Value.Last >= Code.Tokens.size())
      return false;
    const bool IsEnclosed = Code.closing(Value.First) == Value.Last;
    if (Code.is(Value.First, "{"))
      return IsEnclosed && followItems(File, Value);
    if (llvm::any_of(llvm::seq_inclusive(Value.First, Value.Last),
                     [&](TokenId T) { return Code[T].Directive; }))
      return false;
    if (Code.is(Value.First, "(") && IsEnclosed)
      return followValue(File, {Value.First + 1, Value.Last - 1});
    // After `other = condition ? a : b`, the other has the address too.
    for (TokenId T = Value.First; T < Value.Last; ++T)
      if (Code.isAny(T, {"?", "="}) &&
          Code[T].Bracket == Code[Value.First].Bracket) {
        const TokenId Colon = findAtLevel(Code, T, {":", ";"});
        return Code.is(T, "?") && Value.contains(Colon) &&
               followValue(File, {T + 1, Colon - 1}) &&
               followValue(File, {Colon + 1, Value.Last});
      }
    if (Value.First == Value.Last && isNullPointer(Code, Value.First))
      return true;

    TokenId Name = Value.First + Code.isAny(Value.First, {"&", "*"});
    for (; Code.is(Name, "(") && Code.closing(Name) == Value.Last; ++Name)
      --Value.Last;
    while (Code.is(Name, "::") || Code.is(Name + 1, "::"))
      ++Name;
    TokenId End = Code.is(Name + 1, "<") ? Code.closingAngle(Name + 1) : Name;
    const bool IsKernel = isKernel({File, Name});
    if (!IsKernel)
      End = Code.is(End + 1, "(") ? Code.closing(End + 1)
                                  : subscriptsAfter(Code, End).first;
    if (End != Value.Last)
      return false;
    Stored.insert({File, Name});
    if (IsKernel)
      Flow.Kernels.insert({File, Name});
    return IsKernel || (!Code.is(Value.First, "&") && addCarrier({File, Name}));
  }

  bool followUse(Place At, bool IsFunction, unsigned Rank) {
    const Lexed &Code = All[At.File];
    auto [Last, Subscripts] = subscriptsAfter(Code, At.Token);
    if (IsFunction)
      Last = callAfter(Code, At.Token).value_or(CallSyntax()).Close;
    const TokenRange Use{Code.qualifiedStart(At.Token), Last};
    const TokenId Before = Code.prev(Use.First),
                  Callee = Code.calleeOf(Code[At.Token].Bracket);
    if (Code.is(Before, "sizeof") || Code.is(Callee, "sizeof"))
      return true;
    if (Code.is(Callee, "for") && Code.is(Before, ":") &&
        Code.is(Last + 1, ")"))
      return Subscripts + 1 == Rank &&
             addCarrier({At.File, nameEndingAt(Code, Code.prev(Before))});
    if (!Last || Subscripts != Rank || Code.is(Before, "&"))
      return false;
    if (Code.is(Last + 1, "="))
      return !Code[At.Token].Bracket &&
             Code.isAny(Before, {";", "{", "}", ")", ":", "else"}) &&
             followValue(At.File,
                         {Last + 2, findAtLevel(Code, Last + 2, {";"}) - 1});
    if (isOnlyTested(Code, Use) || isOnlyInspected(Unit, At, Last))
      return true;
    if (Code.opensLaunch(Last + 1) || arrayLaunchOf(All, At, Last)) {
      Flow.Launches[At] = Last;
      return true;
    }
    return followSink(At);
  }

  /// Adds the carrier that the value around `At` goes to. Following it shows
  /// whether the mention is all of that value.
  bool followSink(Place At) {
    Passed.insert(At);
    const FileId File = At.File;
    const Lexed &Code = All[File];
    TokenId T = At.Token;
    while (isGrouping(Code, Code[T].Bracket)) {
      T = Code[T].Bracket;
      if (const TokenId Close = Code.closing(T); Code.opensLaunch(Close + 1)) {
        Flow.Launches[{File, T}] = Close;
        return followValue(File, {T, Close});
      }
    }
    if (const TokenId Open = Code[T].Bracket) {
      const TokenId Close = Code.closing(Open);
      if (Code.is(Code.calleeOf(Open), "decltype"))
        return followTypeUse({File, Close});
      const std::optional<Signature> Function =
          functionNamed(Code.text(Code.calleeOf(Open)));
      const size_t Index = indexOf(Code.items(Open, Close, true), T);
      return Function && Index < Function->Parameters.size() &&
             addCarrier({Function->Name.File,
                         nameEndingAt(All[Function->Name.File],
                                      Function->Parameters[Index].Last)});
    }
    while (Code[T].Scope && isInitializer(Code, Code.scopeOf(T)) &&
           Code.scopeOf(T).Open < T)
      T = Code.scopeOf(T).Open;
    if (Code.is(T, "{") && !Code.is(Code.prev(T), "="))
      return addCarrier({File, nameEndingAt(Code, Code.prev(T))});
    const TokenId Start = Code.statementStart(T);
    while (T > Start && !Code.isAny(T, {"=", "return"}))
      T = Code.prev(Code.isAny(T, {")", "]"}) ? Code[T].Bracket : T);
    const Scope *Function = Code.enclosing(T, Scope::Function);
    if (Code.is(T, "return"))
      return Function && addCarrier({File, Function->Name});
    return Code.is(T, "=") &&
           addCarrier({File, nameEndingAt(Code, Code.prev(T))});
  }

  const UnitView &Unit;
  const Sources &All;
  PointerFlow Flow;
  /// Each with whether it is a type.
  std::set<std::pair<Carrier, bool>> Known;
  SmallVector<std::pair<Place, bool>> Pending;
  /// The mentions whose values go somewhere, and those that were found among
  /// the values of a carrier.
  std::set<Place> Passed, Stored;
  llvm::StringMap<bool> AreKernels;
};

} // namespace

PointerFlow followKernelPointer(const UnitView &Unit, Place Name) {
  return PointerTracer(Unit).run(Name);
}

} // namespace texmigrate
