// Where the search for a rebind starts in a launch: what its arguments may
// call, construct or convert.

#include "Plan/DeclaredTypes.h"
#include "Plan/RebindTypes.h"
#include "Plan/Rebinds.h"
#include "Scan/Handles.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// The caller runs a function's default arguments, and makes its parameters.
bool RebindSearch::parametersTouch(FileId Main, Place Function,
                                   Lead::Kind Made) {
  const Lexed &Code = All[Function.File];
  const CallSyntax List =
      callAfter(Code, Function.Token).value_or(CallSyntax());
  InPlay.addReached(Main, Function.File,
                    {statementAround(Code, Function.Token).First, List.Close});
  for (TokenId T = List.Open; T < List.Close; ++T) {
    if (Code.is(T, "=") &&
        touches(Main, Function.File, {T + 1, List.Close - 1}, Known::Nothing))
      return true;
    if (Code.isName(T) && !Code.isAny(Code.next(T), {"*", "::"}))
      follow({Made, Code.text(T), Main});
  }
  return false;
}

Place RebindSearch::findRebindInParameters(Place Callee) {
  follow({Lead::Parameters, All.text(Callee), In.View.Main});
  return conclude(leadsTouch());
}

/// An argument of unknown type may be converted by an operator of its own, or
/// by a constructor of a parameter's class. Any default argument may be used.
bool RebindSearch::unknownTypesTouch(FileId File,
                                     ArrayRef<TokenRange> Arguments,
                                     ArrayRef<Unit::Function> Kernels) {
  const FileId Main = In.View.Main;
  const Lexed &Code = All[File];
  for (const TokenRange Next : Arguments)
    InPlay.addStart(Main, File, Next);
  // Braces can call any constructor, and a macro can hold them.
  const bool ArePlain = llvm::all_of(Arguments, [&](TokenRange R) {
    return llvm::none_of(llvm::seq_inclusive(R.First, R.Last), [&](TokenId T) {
      return Code[T].Directive || Code[T + 1].Directive ||
             Code[T ? T - 1 : T].Directive ||
             (Code.isName(T)
                  ? mayStandFor(All, In.View.Files, Code.text(T), {"{"})
                  : Code.is(T, "{"));
    });
  });
  if (!ArePlain || llvm::any_of(Arguments, [&](TokenRange R) {
        return mayHaveConversionOperator(In.View, File, R);
      }))
    follow({Lead::Operator, "", Main});
  if (llvm::any_of(Kernels, [&](Unit::Function Next) {
        return parametersTouch(Main, In.place(Next->NameAt),
                               ArePlain ? Lead::Conversion : Lead::Constructor);
      }))
    return true;
  return llvm::any_of(Arguments, [&](TokenRange R) {
    if (mayHaveConversionOperator(In.View, File, R))
      return touches(Main, File, R, Known::NoCalls);
    if (llvm::any_of(llvm::seq_inclusive(R.First, R.Last),
                     [&](TokenId T) { return Code.is(T, "->"); }))
      follow({Lead::Operator, "->", Main});
    return touches(Main, File, R, Known::AllCalls);
  });
}

void RebindSearch::followCallee(StringRef Callee) {
  const FileId Main = In.View.Main;
  const auto [Class, Method] = Callee.split("::");
  if (Callee.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; }) ==
      "operator")
    follow({Lead::Operator, Callee.split("operator").second.rtrim(")]"), Main});
  else if (Method.empty())
    follow({Lead::Any, Callee, Main});
  // In another build, the object may be of the class that rebinds.
  else if (backwards().contains(Method))
    follow({Lead::Any, Method, Main});
  else
    follow({Lead::Any, Method, Main, Class});
}

bool RebindSearch::mayRebind(Place Kernel, const CallSyntax &Launch,
                             ArrayRef<Place> Sites,
                             ArrayRef<Unit::Function> Kernels) {
  const FileId Main = In.View.Main;
  InPlay.addStart(Main, Kernel.File, {Launch.Open, Launch.Close});
  const SmallVector<const LaunchFact *, 1> Facts =
      In.factsAt(&UnitFacts::Launches, Kernel);
  std::set<Spot> Resolved;
  bool IsResolved = true;
  for (const LaunchFact *Fact : Facts) {
    if (Fact->How == Resolution::Indirect)
      return true;
    IsResolved &= Fact->How == Resolution::Exact;
    Resolved.insert(Fact->Site);
    for (const StringRef Callee : Fact->Callees)
      followCallee(Callee);
  }
  const bool IsSeen = llvm::all_of(
      Sites, [&](Place Site) { return Resolved.contains(In.spot(Site)); });
  IsResolved &= IsSeen;
  const Lexed &Code = All[Kernel.File];
  // The arguments that Clang saw are those of one arm of any #if.
  const bool HasDirective =
      llvm::any_of(llvm::seq(Launch.Open, Launch.Close),
                   [&](TokenId T) { return Code[T].Directive; });
  if (!IsResolved) {
    const SmallVector<TokenRange, 4> Values =
        Code.items(Launch.Open, Launch.Close);
    // A macro may stand for any number of arguments.
    const bool AreCounted =
        IsSeen && !HasDirective &&
        llvm::none_of(llvm::seq(Launch.Open, Launch.Close), [&](TokenId T) {
          return Code.is(T, "...") ||
                 (Code.isName(T) &&
                  !All.macrosNamed(In.View.Files, Code.text(T)).empty());
        });
    SmallVector<TokenRange> Unknown;
    for (const auto &[Index, Value] : llvm::enumerate(Values))
      if (!AreCounted || llvm::any_of(Facts, [&](const LaunchFact *Fact) {
            return Fact->IsScalar.size() != Values.size() ||
                   !Fact->IsScalar[Index];
          }))
        Unknown.push_back(Value);
      else if (touches(Main, Kernel.File, Value, Known::Methods))
        return true;
    if (unknownTypesTouch(Kernel.File, Unknown, Kernels))
      return true;
  }
  const Known Explained = IsResolved ? Known::AllCalls : Known::NoCalls;
  if ((IsResolved || HasDirective) &&
      touches(Main, Kernel.File, {Launch.Open + 1, Launch.Close - 1},
              HasDirective ? Explained : Known::Methods))
    return true;
  for (const Place Site : Sites)
    if (const std::optional<CallSyntax> Arguments =
            Site == Kernel ? std::nullopt
                           : callAfter(All[Site.File], Site.Token);
        Arguments &&
        touches(Main, Site.File, {Arguments->Open + 1, Arguments->Close - 1},
                Explained))
      return true;
  return leadsTouch();
}

/// Whether the token may be or begin a call, other than of arithmetic.
static bool mayCall(const UnitView &Unit, Place At) {
  const Lexed &Code = Unit.All[At.File];
  if (Code.isName(At.Token))
    return !Code.isAny(At.Token, {"min", "max"}) &&
           mayStandFor(Unit.All, Unit.Files, Code.text(At.Token), {"(", "["});
  if (Code.is(At.Token, "{"))
    return true;
  const TokenId Before = Code.prev(At.Token), Callee = Code.calleeOf(At.Token);
  const StringRef Name = Code.text(Callee);
  if (Callee)
    return !isBuiltinType(Name) && !Name.ends_with("_cast") &&
           !isOneOf(Name, {"sizeof", "min", "max"}) &&
           !(Name.starts_with("make_") && isBuiltinType(Name.drop_front(5)));
  return Code.is(At.Token, "(") &&
         (Code.is(Before, "]") ||
          (Code.is(Before, ")") && !Code.is(Code.prev(Before), "*") &&
           !isBuiltinType(Code.text(Code.prev(Before))) &&
           Code[Before].Bracket > Code[At.Token].Bracket));
}

/// As in `1_km`.
static bool hasSuffix(const Lexed &Code, TokenRange Value) {
  return llvm::any_of(
      llvm::seq_inclusive(Value.First, Value.Last),
      [&](TokenId T) { return !Code.isName(T) && Code.text(T).contains('_'); });
}

/// Whether one of the arguments may run code that rebinds without a name.
bool RebindSearch::unnamedTouch(FileId File, ArrayRef<TokenRange> Values,
                                Place Site) {
  const Lexed &Code = All[File];
  auto MayRunCode = [&](TokenRange Value) {
    // An earlier run has added such a handle, and only its stream is the
    // user's.
    if (Code.is(Value.Last, ")") &&
        llvm::any_of(Given.Found.ConvertedTextures, [&](const Texture &Next) {
          return handleNameOf(Code, Value, /*IsParameter=*/false) == Next.Name;
        }))
      return llvm::any_of(llvm::seq(Code[Value.Last].Bracket + 1, Value.Last),
                          [&](TokenId T) { return Code.calleeOf(T); });
    const auto Tokens = llvm::seq_inclusive(Value.First, Value.Last);
    auto IsRebindingOperator = [&](TokenId T) {
      return !Code.is(T, "(") && backwards().hasOperator(Code.text(T));
    };
    return llvm::any_of(
               Tokens,
               [&](TokenId T) { return mayCall(In.View, {File, T}); }) ||
           (mayHaveConversionOperator(In.View, File, Value) &&
            (backwards().hasOperator("") ||
             llvm::any_of(Tokens, IsRebindingOperator)));
  };
  const bool MayHaveEffectUnseen =
      !All.occurrences(In.View.Files, "thread_local").empty() ||
      llvm::any_of(Values, [&](TokenRange R) { return hasSuffix(Code, R); });
  const Place Unnamed =
      llvm::any_of(Values, MayRunCode) ||
              (MayHaveEffectUnseen && backwards().mayRunForAnyValue())
          ? backwards().findUnnamed(Site)
          : Place();
  if (!Unnamed)
    return false;
  Reached = Unnamed;
  return true;
}

Place RebindSearch::findRebindAmong(FileId File, ArrayRef<TokenRange> Arguments,
                                    ArrayRef<Unit::Function> Kernels) {
  return conclude((!Arguments.empty() &&
                   unnamedTouch(File, Arguments, {File, Arguments[0].First})) ||
                  unknownTypesTouch(File, Arguments, Kernels) || leadsTouch());
}

Place RebindSearch::findRebind(Place Kernel, const CallSyntax &Launch,
                               ArrayRef<Place> Sites,
                               ArrayRef<Unit::Function> Kernels) {
  Reached = Kernel;
  const SmallVector<TokenRange, 4> Values =
      All[Kernel.File].items(Launch.Open, Launch.Close);
  return conclude(llvm::any_of(Sites,
                               [&](Place Site) {
                                 return unnamedTouch(Kernel.File, Values, Site);
                               }) ||
                  mayRebind(Kernel, Launch, Sites, Kernels));
}

} // namespace texmigrate
