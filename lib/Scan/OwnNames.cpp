#include "Scan/OwnNames.h"
#include "Scan/Survey.h"
#include "Syntax/UnitView.h"

namespace texmigrate {

static bool isType(const Api &Name) {
  return Name.Kind == ApiKind::Template || Name.Kind == ApiKind::Struct;
}

bool OwnNames::addDeclaration(Place At, const Api &Name) {
  const Lexed &Code = All[At.File];
  const TokenId T = At.Token, Before = Code.prev(T), After = Code.next(T);
  const bool IsClass = Code.isAny(Before, {"struct", "class"}) ||
                       Code.text(Before).starts_with("__device_builtin");
  const bool IsGlobal =
      Code.scopeOf(T).holdsGlobals() && Code.namespaceOf(T).empty();
  bool Declares = false, Defines = false;
  if (Name.Kind == ApiKind::Template) {
    Defines = (IsClass && Code.isAny(After, {"{", ":", "final"})) ||
              (Code.is(Before, "using") && Code.is(After, "="));
    Declares = IsClass && Code.is(After, ";");
  } else if (Name.Kind == ApiKind::Struct) {
    Defines = IsClass && Code.is(After, "{");
  } else if (Code.definesMacro(T) ||
             (Code.is(Before, "*") && Code.isAny(After, {";", "="}) &&
              Code.followsType(T))) {
    Defines = true; // A macro, or a loader's pointer to the function.
  } else if (Code.is(After, "(") && Code.followsType(T) &&
             !Code.macroAround(T) && !Code.enclosing(T, Scope::Function)) {
    Declares = true;
    // The definition may be in another unit, but CUDA's prototypes are not
    // templates.
    Defines =
        definitionAt(Code, T) || Code.is(Code.statementStart(T), "template");
  }
  if ((Defines || (Declares && !IsGlobal)) && !All.isDead(At))
    Definitions[Code.text(T)].push_back(At);
  return Declares || Defines;
}

/// A simulator or a tracer defines the function that libcudart exported.
static bool implementsRuntime(const Lexed &Code, TokenId Name) {
  if (!definitionAt(Code, Name) ||
      Code.is(Code.statementStart(Name), "template"))
    return false;
  bool HasCLinkage = Code.scopeOf(Name).Is == Scope::Linkage;
  for (TokenId T = Code.statementStart(Name); T && T < Name; T = Code.next(T))
    HasCLinkage |= Code.isAny(T, {"\"C\"", "CUDARTAPI", "CUDAAPI"});
  return HasCLinkage;
}

void OwnNames::markPlatforms(Platforms &Known) {
  for (const auto &[Text, Places] : Definitions) {
    const Api &Name = *findApi(Text);
    for (const Place At : Places) {
      const Lexed &Code = All[At.File];
      const bool IsGlobal = Code.scopeOf(At.Token).holdsGlobals() &&
                            Code.namespaceOf(At.Token).empty();
      const bool Implements =
          !isType(Name) && !Name.isFetch() && implementsRuntime(Code, At.Token);
      HasOwnRuntime |= Implements && Name.Kind == ApiKind::Call;
      if (Implements || (isType(Name) && IsGlobal))
        Known.addMarker(At, /*IsHip=*/false);
    }
  }
  for (auto &[Text, Places] : Definitions) {
    llvm::erase_if(Places, [&, Kind = findApi(Text)->Kind](Place At) {
      const bool IsForeign = Known.isForeign(At);
      if (Kind == ApiKind::Call &&
          (IsForeign || All[At.File].definesMacro(At.Token)))
        Known.addStandIn(At);
      return IsForeign;
    });
  }
}

bool OwnNames::isInScope(Place Own, Place Use) const {
  const Lexed &Code = All[Use.File], &Home = All[Own.File];
  const bool IsRooted = Code.is(Code.prev(Use.Token), "::");
  if (const Scope &Class = Home.scopeOf(Own.Token); Class.Is == Scope::Class)
    return Own.File == Use.File &&
           TokenRange{Class.Open, Class.Close}.contains(Use.Token) && !IsRooted;
  const std::string Namespace = Home.namespaceOf(Own.Token);
  if (Namespace.empty() || IsRooted)
    return Namespace.empty();
  if (StringRef(Code.namespaceOf(Use.Token)).starts_with(Namespace))
    return true;
  // Beside CUDA's own template, a name that `using` brought in would be
  // ambiguous.
  const TokenId Innermost = Home.enclosing(Own.Token, Scope::Namespace)->Name;
  return !isCuda(All.Files[Use.File].Kind) &&
         llvm::any_of(
             All.occurrences(Use.File, Home.text(Innermost)), [&](TokenId T) {
               return T < Use.Token && Code.is(Code.statementStart(T), "using");
             });
}

bool OwnNames::isAlwaysDefined(Place Macro, Place Use) const {
  return llvm::any_of(All.Files.unitsOf(Use.File), [&](FileId Main) {
    const UnitView &Unit = All.unit(Main);
    return Unit.contains(Macro.File) &&
           llvm::all_of(Unit.conditionsAt(Use), [&](const Conjunction &Way) {
             return implies(Way, Unit.conditionsAt(Macro));
           });
  });
}

Owner OwnNames::ownerOf(Place Use) const {
  // The host code of a simulator takes references because its own runtime hands
  // them on.
  if (HasOwnRuntime && findApi(All.text(Use)) &&
      findApi(All.text(Use))->Kind == ApiKind::Struct &&
      llvm::none_of(All.Files.unitsOf(Use.File),
                    [&](FileId Main) { return isCuda(All.Files[Main].Kind); }))
    return Owner::Project;
  const auto Known = Definitions.find(All.text(Use));
  if (Known == Definitions.end())
    return Owner::Cuda;
  Owner Result = Owner::Cuda;
  for (const Place Own : Known->second) {
    if (Own.File != Use.File &&
        !llvm::binary_search(All.companions(Use.File), Own.File))
      continue;
    if (!All[Own.File].definesMacro(Own.Token)) {
      if (!isInScope(Own, Use))
        continue;
      if (isType(*findApi(Known->first)))
        return Owner::Project;
      Result = Owner::Either;
      continue;
    }
    // A macro does not expand inside itself.
    const Directive *Around = All[Use.File].macroAround(Use.Token);
    if (Around && Own == Place{Use.File, Around->Argument})
      return Owner::Cuda;
    if (isAlwaysDefined(Own, Use))
      Result = Owner::Either;
    else if (Result == Owner::Cuda)
      Result = Owner::CudaInSomeBuilds;
  }
  return Result;
}

} // namespace texmigrate
