// What a launch must satisfy to pass the handle.

#include "Plan/Threader.h"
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

void Threader::changeLaunch(const Unit &In, Place At, const CallSyntax &Call,
                            Threading::List &Arguments) {
  const StringRef Kernel = All.text(At);
  const ArrayRef<const TextureFact *> Declared = In.texturesNamed(Of.Name);
  const std::string &Namespace =
      Declared.empty() ? Of.first().Namespace : Declared.front()->Namespace;
  const auto [Search, IsFirstInUnit] =
      Rebinds.try_emplace(In.View.Main, Given, Of, In);
  if (IsFirstInUnit)
    for (const Place Macro : All.macrosNamed(In.View.Files, "object"))
      Result.reject(Why::MacroHasName, Macro, "object");
  bool NameSuffices = !HasNamesake;
  forEachFunctionAround(In, At, [&](Function Around, Place Site) {
    if (Around->Runs != Side::Host)
      Result.reject(Why::LaunchedFromDevice, Site, Kernel);
    else if (!isDeclaredBefore(In, Around, Site, At))
      Result.reject(Why::NotDeclaredAtLaunch, Site, Kernel);
    else if (mayListVariables(In.View, Site))
      Result.reject(Why::OpenMpListsVariables, Site);
    NameSuffices &= StringRef(Around->Namespace).starts_with(Namespace);
  });
  if (const Place Rebind =
          Result.isRejected()
              ? Place()
              : Search->second.findRebind(At, Call, In.View.expansionsOf(At)))
    Result.reject(Why::ArgumentMayRebind, At, All.describe(Rebind));

  const std::string Variable =
                        NameSuffices ? Of.Name : "::" + Namespace + Of.Name,
                    Stream = streamOf(In, At, Call);
  const bool IsFirst = Arguments.Variable.empty();
  if (!IsFirst && Arguments.Variable != Variable)
    Result.reject(Why::SeveralNamespaces, At);
  Arguments.Is = Threading::List::Launch;
  Arguments.Variable = Variable;
  Arguments.Stream = IsFirst || Arguments.Stream == Stream ? Stream : "";
}

} // namespace texmigrate
