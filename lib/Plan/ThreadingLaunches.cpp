// What a launch must satisfy to pass the handle.

#include "Plan/Threader.h"
#include "Scan/Handles.h"
#include "Scan/KernelUses.h"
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

/// Whether the launch runs once, right after its array is made. A call on the
/// way could change the device too.
static bool followsAtOnce(const Lexed &Code, const ArrayLaunch &Launch) {
  const TokenId Statement = Code.wholeStatementStart(Launch.Call.Open);
  for (TokenId T = Launch.Array; T < Launch.Call.Close; ++T) {
    const TokenId Callee = Code.calleeOf(T);
    const bool IsAround = T >= Statement && T <= Launch.Call.Open &&
                          Code.closing(T) >= Launch.Call.Close;
    if (Code.isAny(T, {"for", "while", "do", ":", "<<<"}) ||
        (Callee && !IsAround && !Code.isAny(Callee, {"dim3", "sizeof"}) &&
         !Code.text(Callee).ends_with("_cast") &&
         !Code.is(Code.prev(Callee), "dim3")))
      return false;
  }
  return true;
}

/// Empty unless it is a variable, or a part of one, that already has its value
/// where the array is made.
static std::string streamOfArray(const UnitView &Unit, FileId File,
                                 const ArrayLaunch &Launch) {
  const Lexed &Code = Unit.All[File];
  if (!Launch.Stream ||
      isOneOf(Code.spell(Launch.Stream), {"0", "NULL", "nullptr"}) ||
      Code.wholeStatementStart(Launch.Call.Open) !=
          Code.closing(Launch.Array) + 2 ||
      changesVariables(Code, Launch.Array + 1, Code.closing(Launch.Array)) ||
      changesVariables(Code, Launch.Call.Open, Launch.Call.Close))
    return "";
  for (TokenId T = Launch.Stream.First; T <= Launch.Stream.Last; ++T)
    if (!Unit.All.macrosNamed(Unit.Files, Code.text(T)).empty())
      return "";
  return Code.spell(Launch.Stream);
}

/// False unless the kernel at `At` goes to cudaLaunchKernel with an array that
/// can take the handle.
bool Threader::changeArrayLaunch(const Unit &In, Place At) {
  const Lexed &Code = All[At.File];
  const StringRef Kernel = All.text(At);
  const std::optional<ArrayLaunch> Launch = arrayLaunchOf(All, At);
  if (!Launch || !followsAtOnce(Code, *Launch))
    return false;
  const ArrayRef<Function> Kernels = In.functionsNamed(Kernel);
  const SmallVector<TokenRange, 4> Values =
      Code.items(Launch->Array, Code.closing(Launch->Array), true);
  if (Values.empty() || !Values.back() ||
      llvm::any_of(Kernels, [&](Function F) {
        return F->Parameters != Values.size() || !isChanged(F->Family);
      }))
    return false;
  // Each launch of a block has a variable of its own.
  const Scope &Block = Code.scopeOf(Launch->Declaration);
  const auto Earlier = llvm::count_if(
      llvm::seq(Block.Open, Launch->Declaration), [&](TokenId T) {
        return Code.text(T).starts_with("cudaLaunch") &&
               &Code.scopeOf(T) == &Block;
      });
  const std::string Holder = Of.Name + HandleSuffix.str() +
                             (Earlier ? std::to_string(Earlier + 1) : "");
  if (!All.occurrences(In.View.Files, Holder).empty())
    return false;
  if (const Place Rebind = rebindsIn(In).findRebindIn(
          At.File, {Launch->Array + 1, Launch->Call.Close}))
    Result.reject(Why::ArgumentMayRebind, At, All.describe(Rebind));
  if (Threading::List *Arguments = addList(At, Launch->Array, Kernels)) {
    nameTexture(In, At, *Arguments);
    Arguments->Holder = Holder;
    Arguments->Stream = streamOfArray(In.View, At.File, *Launch);
  }
  Changed[Kernel].Callers.insert(In.View.Main);
  return true;
}

} // namespace texmigrate
