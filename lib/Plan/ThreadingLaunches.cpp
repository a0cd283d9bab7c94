// What a launch must satisfy to pass the handle.

#include "Plan/Threader.h"
#include "Scan/Handles.h"
#include "Scan/KernelUses.h"
#include "Scan/PointerSyntax.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static bool changesVariables(const Lexed &Code, TokenId First, TokenId Last) {
  return llvm::any_of(llvm::seq(First, Last),
                      [&](TokenId T) { return Code.isAssigned({T, T}); });
}

std::string Threader::streamOf(const Unit &In, Place Kernel,
                               const CallSyntax &Launch) const {
  const Lexed &Code = All[Kernel.File];
  const SmallVector<TokenRange, 4> Config =
      Code.items(Launch.ConfigOpen, Launch.ConfigClose, true);
  if (Config.size() != 4 ||
      isOneOf(Code.spell(Config[3]), {"0", "NULL", "nullptr"}))
    return "";
  const TokenRange Stream = Config[3];
  const std::vector<Place> Sites = In.View.expansionsOf(Kernel);
  if (changesVariables(Code, Stream.First, Launch.Close) ||
      llvm::any_of(Sites, [&](Place Site) {
        const CallSyntax Arguments =
            callAfter(All[Site.File], Site.Token).value_or(CallSyntax());
        return Site != Kernel &&
               changesVariables(All[Site.File], Arguments.Open,
                                Arguments.Close);
      }))
    return "";

  std::set<Spot> Pure;
  for (const LaunchFact *Fact : In.factsAt(&UnitFacts::Launches, Kernel)) {
    if (Fact->StreamIsPure)
      Pure.insert(Fact->Site);
    else if (Fact->How != Resolution::Unresolved)
      return "";
  }
  const bool IsPure = llvm::all_of(
      Sites, [&](Place Site) { return Pure.contains(In.spot(Site)); });
  // Where Clang could not tell, only variables, members and subscripts are
  // accepted.
  for (TokenId T = Stream.First; T <= Stream.Last; ++T) {
    const bool IsMacro =
        Code.isName(T) && !All.macrosNamed(In.View.Files, Code.text(T)).empty();
    if (Code[T].Directive != Code[Launch.Open].Directive ||
        (IsMacro && mayStandFor(All, In.View.Files, Code.text(T),
                                {"++", "--", "=", "+="})) ||
        (!IsPure && (IsMacro || Code.calleeOf(T) || Code.is(T, "{") ||
                     Code.isMacroParameter(T))))
      return "";
  }
  return Code.spell(Stream);
}

/// Under `default(none)` or `default(private)`, the region does not share a
/// variable that it does not list.
static bool mayListVariables(const UnitView &Unit, Place Site) {
  const Lexed &Code = Unit.All[Site.File];
  auto Lists = [](std::string Text) {
    std::erase(Text, ' ');
    return StringRef(Text).contains("default(") &&
           !StringRef(Text).contains("default(shared");
  };
  const Scope *Function = Code.enclosing(Site.Token, Scope::Function);
  return llvm::any_of(
             Unit.All.occurrences(Unit.Files, "omp"),
             [&](Place At) {
               return At.File == Site.File && Function &&
                      Function->Open < At.Token && At.Token < Site.Token &&
                      Code.directiveOf(At.Token).Keyword == "pragma" &&
                      Lists(Code.spell(Code.directiveOf(At.Token).Tokens));
             }) ||
         llvm::any_of(
             Unit.All.occurrences(Unit.Files, "_Pragma"), [&](Place At) {
               const Lexed &Home = Unit.All[At.File];
               return Lists(Home.text(Home.next(Home.next(At.Token))).str());
             });
}

RebindSearch &Threader::rebindsIn(const Unit &In) {
  const auto [Search, IsFirstInUnit] =
      Rebinds.try_emplace(In.View.Main, Given, Of, In);
  if (IsFirstInUnit)
    for (const Place Macro : All.macrosNamed(In.View.Files, "object"))
      Result.reject(Why::MacroHasName, Macro, "object");
  return Search->second;
}

/// The launch at `At` has to reach the texture by its name.
void Threader::nameTexture(const Unit &In, Place At,
                           Threading::List &Arguments) {
  const StringRef Kernel = All.text(At);
  const ArrayRef<const TextureFact *> Declared = In.texturesNamed(Of.Name);
  const std::string &Namespace =
      Declared.empty() ? Of.first().Namespace : Declared.front()->Namespace;
  bool NameSuffices = !HasNamesake;
  forEachFunctionAround(In, At, [&](Function Around, Place Site) {
    if (Around->Runs != Side::Host)
      Result.reject(Why::LaunchedFromDevice, Site, Kernel);
    else if (!isDeclaredBefore(In, Around, Site, At))
      BlindLaunches.push_back({&In, Around, Site, At});
    if (mayListVariables(In.View, Site))
      Result.reject(Why::OpenMpListsVariables, Site);
    NameSuffices &= StringRef(Around->Namespace).starts_with(Namespace);
  });
  const std::string Variable =
      NameSuffices ? Of.Name : "::" + Namespace + Of.Name;
  if (!Arguments.Variable.empty() && Arguments.Variable != Variable)
    Result.reject(Why::SeveralNamespaces, At);
  Arguments.Is = Threading::List::Launch;
  Arguments.Variable = Variable;
}

/// False unless the arguments can be evaluated before the launch.
bool Threader::sequence(const Unit &In, Place Start, const CallSyntax &Call,
                        ArrayRef<Function> Kernels) {
  std::vector<Signature> Declared;
  for (const Function Next : Kernels)
    if (std::optional<Signature> Own = signatureAt(All, In.place(Next->NameAt)))
      Declared.push_back(std::move(*Own));
  const std::optional<LaunchSequence> Planned = sequenceLaunch(
      In.View, Start, Call, Declared, [&](ArrayRef<TokenRange> Arguments) {
        return bool(
            rebindsIn(In).findRebindAmong(Start.File, Arguments, Kernels));
      });
  // Each unit that compiles the launch has to agree.
  return Planned && !Planned->Locals.empty() &&
         Plan.Sequences.try_emplace(Start, *Planned).first->second == *Planned;
}

void Threader::passAtLaunch(const Unit &In, Place At, TokenRange Callee,
                            const CallSyntax &Call, ArrayRef<Function> Kernels,
                            Threading::List &Arguments) {
  const bool IsFirst = Arguments.Variable.empty();
  RebindSearch &Search = rebindsIn(In);
  nameTexture(In, At, Arguments);
  // The expression that picks a kernel has to be evaluated in its turn too.
  const bool IsFixed = Callee.Last == At.Token && !Kernels.empty() &&
                       Kernels.front()->Name == All.text(At);
  if (const Place Rebind =
          Result.isRejected()
              ? Place()
              : Search.findRebind(At, Call, In.View.expansionsOf(At), Kernels);
      Rebind &&
      !(IsFixed && sequence(In, {At.File, Callee.First}, Call, Kernels)))
    Result.reject(Why::ArgumentMayRebind, At, All.describe(Rebind));
  const std::string Stream = streamOf(In, At, Call);
  Arguments.Stream = IsFirst || Arguments.Stream == Stream ? Stream : "";
}

void Threader::changeLaunch(const Unit &In, Place At, const CallSyntax &Call,
                            Threading::List &Arguments) {
  SmallVector<Function> Kernels(In.functionsNamed(All.text(At)));
  llvm::erase_if(Kernels, [](Function F) { return F->Runs != Side::Kernel; });
  passAtLaunch(In, At, {All[At.File].qualifiedStart(At.Token), At.Token}, Call,
               Kernels, Arguments);
}

/// Whether the launch runs at most once, right after the token `From`. A call
/// on the way could change the device too.
static bool followsAtOnce(const UnitView &Unit, FileId File, TokenId From,
                          const ArrayLaunch &Launch) {
  const Lexed &Code = Unit.All[File];
  const TokenId Statement = Code.wholeStatementStart(Launch.Call.Open);
  // As a checking macro does, with its `do { ... } while (0)`.
  auto WrapsLaunch = [&](TokenId T) {
    return T >= Statement && Code.is(T + 1, "(") && !Code.is(T, "while") &&
           Code.closing(T + 1) >= Launch.Call.Close &&
           !mayStandFor(Unit.All, Unit.Files, Code.text(T), {"for"});
  };
  int Conditions = 0; // A colon that closes none ends a label.
  for (TokenId T = From; T < Launch.Call.Close; ++T) {
    const TokenId Callee = Code.calleeOf(T);
    const bool IsAround = T >= Statement && T <= Launch.Call.Open &&
                          Code.closing(T) >= Launch.Call.Close;
    Conditions += Code.is(T, "?") - Code.is(T, ":");
    if (Code.is(T, "<<<") || Code.directiveOf(T).Keyword == "include" ||
        (Code.isName(T) && !WrapsLaunch(T) &&
         mayStandFor(Unit.All, Unit.Files, Code.text(T),
                     {"for", "while", "do", "else", "<<<", "{"})) ||
        Conditions < 0 || (Code.is(T, "{") && T != Launch.Array) ||
        (Callee && !IsAround &&
         !Code.isAny(Callee, {"dim3", "sizeof", "void"}) &&
         !Code.text(Callee).ends_with("_cast") &&
         !Code.is(Code.prev(Callee), "dim3")))
      return false;
  }
  return true;
}

/// Empty unless it is a variable, or a part of one, that already has its value
/// at the token `From`.
static std::string streamOfArray(const UnitView &Unit, FileId File,
                                 TokenId From, const ArrayLaunch &Launch) {
  const Lexed &Code = Unit.All[File];
  const TokenId Statement = Code.wholeStatementStart(Launch.Call.Open);
  if (!Launch.Stream ||
      isOneOf(Code.spell(Launch.Stream), {"0", "NULL", "nullptr"}) ||
      (From != Statement && (Statement != Code.closing(Launch.Array) + 2 ||
                             changesVariables(Code, Launch.Array + 1,
                                              Code.closing(Launch.Array)))) ||
      changesVariables(Code, Launch.Call.Open, Launch.Call.Close))
    return "";
  for (TokenId T = Launch.Stream.First; T <= Launch.Stream.Last; ++T)
    if (!Unit.All.macrosNamed(Unit.Files, Code.text(T)).empty())
      return "";
  return Code.spell(Launch.Stream);
}

/// Each array of a function has a variable of its own.
static std::string holderFor(const Lexed &Code, const ArrayLaunch &Launch,
                             StringRef Texture) {
  const Scope *Function = Code.enclosing(Launch.Array, Scope::Function);
  const auto Earlier = llvm::count_if(
      llvm::seq(Function ? Function->Open : Launch.Array, Launch.Array),
      [&](TokenId T) {
        return T < Launch.Declaration && Code.is(T, "void") &&
               Code.is(T + 1, "*") && Code.is(T + 3, "[");
      });
  return Texture.str() + HandleSuffix.str() +
         (Earlier ? std::to_string(Earlier + 1) : "");
}

/// The token among `Tokens` by which they may rebind, if any. They may declare
/// `Pointer`, whose declarator looks like a call through it.
static Place findRebindAround(RebindSearch &Search, const UnitView &Unit,
                              Place Pointer, TokenRange Tokens) {
  const FileId File = Pointer.File;
  const Lexed &Code = Unit.All[File];
  TokenId Name = Tokens.First;
  while (Name < Pointer.Token && !Code.is(Name, Code.text(Pointer.Token)))
    ++Name;
  const std::optional<Declarator> Declared = declaratorAt(Code, Name);
  if (Name >= Pointer.Token || !Declared || !Declared->List)
    return Search.findRebindIn(File, Tokens);
  if (const Place Rebind = Search.findRebindIn(File, {Tokens.First, Name - 1}))
    return Rebind;
  // In its value, a class that only qualifies a name is not constructed.
  TokenId From = Declared->Last + 1;
  for (TokenId T = From; T < Pointer.Token && !Code.is(T, ";"); ++T) {
    const TokenId End =
        Code.isName(T) && Code.is(T + 1, "<") ? Code.closingAngle(T + 1) : 0;
    if (!End || !Code.is(End + 1, "::") ||
        Code.isAny(End + 3, {"(", "{", "<", "::"}) ||
        !Unit.All.macrosNamed(Unit.Files, Code.text(T)).empty())
      continue;
    if (const Place Rebind = Search.findRebindIn(File, {From, T - 1}))
      return Rebind;
    From = T = End + 2;
  }
  return Search.findRebindIn(File, {From, Tokens.Last});
}

/// False unless the launch is by cudaLaunchKernel, with an array that can take
/// the handle.
bool Threader::changeArrayLaunch(const Unit &In, Place At, TokenId Last,
                                 ArrayRef<Function> Kernels) {
  const Lexed &Code = All[At.File];
  const std::optional<ArrayLaunch> Launch = arrayLaunchOf(All, At, Last);
  if (!Launch || Kernels.empty())
    return false;
  // A macro may stand for several items, and too few would still compile.
  const SmallVector<TokenRange, 4> Values = itemsOfArray(Code, Launch->Array);
  const std::string Holder = holderFor(Code, *Launch, Of.Name);
  if (Values.empty() || !All.occurrences(In.View.Files, Holder).empty() ||
      llvm::any_of(Kernels,
                   [&](Function F) {
                     return F->Parameters != Values.size() ||
                            !isChanged(F->Family);
                   }) ||
      llvm::any_of(llvm::seq(Launch->Array, Code.closing(Launch->Array)),
                   [&](TokenId T) {
                     return Code.isName(T) && mayStandFor(All, In.View.Files,
                                                          Code.text(T), {","});
                   }))
    return false;

  auto RebindAfter = [&](TokenId From) {
    return findRebindAround(rebindsIn(In), In.View, At,
                            {From, Launch->Call.Close});
  };
  const bool IsSetLater =
      !followsAtOnce(In.View, At.File, Launch->Array, *Launch) ||
      RebindAfter(Launch->Array + 1);
  const TokenId From =
      IsSetLater ? Code.wholeStatementStart(Launch->Call.Open) : Launch->Array;
  if (IsSetLater && !followsAtOnce(In.View, At.File, From, *Launch))
    return false;
  if (const Place Rebind = IsSetLater ? RebindAfter(From) : Place())
    Result.reject(Why::ArgumentMayRebind, At, All.describe(Rebind));
  if (Threading::List *Arguments = addList(At, Launch->Array, Kernels)) {
    nameTexture(In, At, *Arguments);
    Arguments->Key = Kernels.front()->Name;
    Arguments->Holder = Holder;
    if (IsSetLater)
      Arguments->SetBefore = From;
    Arguments->Stream = streamOfArray(In.View, At.File, From, *Launch);
  }
  return true;
}

bool Threader::changeArrayLaunch(const Unit &In, Place At) {
  Changed[All.text(At)].Callers.insert(In.View.Main);
  return changeArrayLaunch(In, At, /*Last=*/0, In.functionsNamed(All.text(At)));
}

} // namespace texmigrate
