// Whether a launch gets the current handle, among its arguments or in the
// variable that an array of them points to. One with an earlier handle
// compiles, and runs.

#include "Scan/HandleTrace.h"
#include "Scan/ObjectFlow.h"
#include "Scan/PointerSyntax.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// Whether the statement that assigns to `Name` is in a block that holds `T`,
/// and has no condition that `T` lacks.
static bool sharesBlock(const Lexed &Code, TokenId Name, TokenId T) {
  TokenId Before = Code.prev(Name);
  while (Code.isName(Before) && !Code.isAny(Before, {"else", "do"}))
    Before = Code.prev(Before);
  const Scope &Block = Code.scopeOf(Name);
  return Block.Open < T && T < Block.Close && !Code[Name].Bracket &&
         Code.isAny(Before, {";", "{", "}", ":"}) &&
         Code.isWithinBranch(Code[T].Branch, Code[Name].Branch);
}

/// The last token that may run between `Since` and the launch that reads the
/// array at `Use`.
static TokenId lastBeforeLaunch(const UnitView &Unit, Place Since,
                                TokenId Use) {
  const Lexed &Code = Unit.All[Since.File];
  if (llvm::none_of(llvm::seq(Since.Token, Use), [&](TokenId T) {
        return Code.isName(T) &&
               (Code.is(T + 1, ":") ||
                mayStandFor(Unit.All, Unit.Files, Code.text(T),
                            {"for", "while", "do"}));
      }))
    return std::max(Use, Code.closing(Code[Use].Bracket));
  TypeSearch Types(Unit);
  ObjectFlow Flow(Unit, Types, Since);
  Flow.followValue(Since.File, {Use, Use}, ObjectFlow::Holds::Pointer);
  return Flow.lifetime().Last;
}

/// Whether the texture may have changed since the variable was set for `Use`,
/// which is among the arguments of a launch.
bool HandleTracer::Trace::mayBeStale(Place Variable, TokenId Use) const {
  const FileId File = Variable.File;
  const Lexed &Code = All[File];
  SmallVector<TokenId> Settings;
  TokenId Since = 0;
  for (const TokenId T : All.occurrences(File, All.text(Variable)))
    if (Code.is(T + 1, "=") &&
        handleNameOf(Code, {T + 2, findAtLevel(Code, T, {";"}) - 1}, false) ==
            Of.Name) {
      Settings.push_back(T);
      if (T < Use && sharesBlock(Code, T, Use))
        Since = T;
    }
  if (!Since)
    return true;
  auto IsSetAgainAfter = [&](TokenId Rebind) {
    return llvm::any_of(Settings, [&](TokenId T) {
      return Rebind < T && (Use < Rebind || T < Use) &&
             sharesBlock(Code, T, Rebind) &&
             llvm::none_of(
                 llvm::seq(Rebind, T),
                 [&](TokenId Next) {
                   return Code.isAny(Next, {"break", "continue", "goto"});
                 });
    });
  };
  const UnitView &Unit = All.unit(All.Files.unitsOf(File).front());
  NamedRebinds Rebinds(Unit, Within, Of.Name);
  // What is given the texture may change it under another name.
  auto IsHandedOn = [&](TokenId T) {
    return T < Code[Use].Bracket && Code.is(T, Of.Name) &&
           !Code.isMemberOrQualified(T) && !Code.is(T + 2, "object");
  };
  return llvm::any_of(
      llvm::seq_inclusive(Since, lastBeforeLaunch(Unit, {File, Since}, Use)),
      [&](TokenId T) {
        return (IsHandedOn(T) || Rebinds.isReachedFrom({File, T})) &&
               !IsSetAgainAfter(T);
      });
}

/// The array that gets the address at `Address`, or 0.
static TokenId arrayGiven(const Lexed &Code, TokenId Address) {
  TokenId Before = Code.prev(Address);
  if (!Code.is(Before, "=")) {
    Before = listAround(Code, Address);
    if (!Code.is(Before, "{"))
      return 0;
    Before -= Code.is(Before - 1, "=");
  }
  return Code.is(Before - 1, "]") ? nameEndingAt(Code, Before - 1) : 0;
}

/// For a variable that is set to the handle, and whose arrays are not as a
/// conversion leaves them. Several launches may share one.
void HandleTracer::Trace::checkArraysWith(Place Variable) {
  const FileId File = Variable.File;
  const Lexed &Code = All[File];
  const Scope *Body = Code.enclosing(Variable.Token, Scope::Function);
  if (!Body || !Code.isName(Variable.Token))
    return;
  for (const TokenId T : All.occurrences(File, All.text(Variable))) {
    const TokenId Array =
        Body->Open < T && T < Body->Close && Code.is(T - 1, "&")
            ? arrayGiven(Code, T - 1)
            : 0;
    if (!Array)
      continue;
    for (const auto &[Use, Site] :
         usesOfVariable(All.unit(All.Files.unitsOf(File).front()),
                        {File, Array}, {T, Code.scopeOf(Array).Close})) {
      const Lexed &Home = All[Use.File];
      // Another array of the name hides it from there on.
      if (Use == Site && declaratorAt(Code, Use.Token))
        break;
      if (Home.is(Use.Token + 1, "[") && !Home.is(Use.Token - 1, "&"))
        continue;
      const TokenId Callee = Code.calleeOf(Code[Site.Token].Bracket);
      if (!Code.is(Callee, "sizeof") && mayBeStale({File, T}, Site.Token))
        addGap(Gap::Stale, {File, Callee ? Callee : Site.Token});
    }
  }
}

/// For the texture's name in `name.object()`. The arguments beside it are
/// evaluated in any order.
void HandleTracer::Trace::checkOtherArguments(Place Object) {
  const Lexed &Code = All[Object.File];
  const TokenId Open = Code[Object.Token].Bracket;
  if (!Code.is(Code.prev(Open), ">>>"))
    return;
  auto CheckList = [&](Place List, Place Site) {
    const Lexed &Home = All[List.File];
    const FileId Main = All.Files.unitsOf(Site.File).front();
    NamedRebinds &Rebinds =
        RebindsByUnit.try_emplace(Main, All.unit(Main), Within, Of.Name)
            .first->second;
    for (const TokenRange Item :
         Home.items(List.Token, Home.closing(List.Token)))
      if (!Shared.Handles.contains(handleNameOf(Home, Item, false)))
        for (const TokenId T : llvm::seq_inclusive(Item.First, Item.Last))
          if (Rebinds.isReachedFrom({List.File, T}) ||
              (Home.is(T, Of.Name) && Home[T].Bracket != List.Token &&
               mayHandOn(Home, T))) {
            const bool IsNested = Home.is(T, Of.Name) && !Home.is(T + 1, ".") &&
                                  Home.calleeOf(Home[T].Bracket);
            return addGap(
                Gap::Rebound,
                {List.File, IsNested ? Home.calleeOf(Home[T].Bracket) : T});
          }
  };
  const bool TakesArguments =
      llvm::any_of(llvm::seq(Open, std::max(Open, Code.closing(Open))),
                   [&](TokenId T) { return Code.isMacroParameter(T); });
  for (const auto &[Body, Site] : functionsAround(Object)) {
    CheckList({Object.File, Open}, Site);
    if (TakesArguments && All[Site.File].is(Site.Token + 1, "("))
      CheckList({Site.File, Site.Token + 1}, Site);
  }
}

} // namespace texmigrate
