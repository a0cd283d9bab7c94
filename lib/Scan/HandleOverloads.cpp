// A conversion gives the handle to all overloads of a function. One that came
// later may take a call that was written for another, and still compile.

#include "Scan/HandleTrace.h"
#include "Scan/ObjectFlow.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// The types of the parameters other than handles. `Loosely` leaves out what
/// ranks two overloads although neither needs a conversion.
std::string HandleTracer::Trace::typesOf(const Signature &Function,
                                         bool Loosely) const {
  const Lexed &Code = All[Function.Name.File];
  std::string Types;
  for (const TokenRange Item : Function.Parameters) {
    if (isHandle(Code, Item))
      continue;
    for (TokenId T = Item.First; T <= Item.Last && !Code.is(T, "="); ++T)
      if (!(T > Item.First && Code.isName(T) && !isNumberType(Code, T) &&
            !Code.is(T - 1, "const") && declaresVariable(Code, T)) &&
          !(Loosely && Code.isAny(T, {"const", "volatile", "&", "&&"})))
        Types += Code.text(T);
    Types += ',';
  }
  return Types;
}

/// One with the same types is a twin instead: it has its old head again, or was
/// written for converted code.
bool HandleTracer::Trace::isRival(const Signature &Other,
                                  const Taker &Next) const {
  const Lexed &Code = All[Other.Name.File];
  bool IsOverload = false;
  for (const Signature &Function : Next.With) {
    const Lexed &Home = All[Function.Name.File];
    if (Other.IsMethod || Function.IsMethod
            ? &Code.scopeOf(Other.Name.Token) !=
                  &Home.scopeOf(Function.Name.Token)
            : classOf(All, Other) != classOf(All, Function) ||
                  Code.namespaceOf(Other.Name.Token) !=
                      Home.namespaceOf(Function.Name.Token))
      continue;
    if (typesOf(Other, /*Loosely=*/false) ==
        typesOf(Function, /*Loosely=*/false))
      return false;
    IsOverload |= isKernel(Other) == isKernel(Function);
  }
  return IsOverload && !All.isDead(Other.Name) &&
         !Found.Guards->isOnlyForOldCuda(Other.Name);
}

/// Whether the call may mean another overload than it would if none had
/// handles.
bool HandleTracer::Trace::isContested(Place At, const CallSyntax &Call,
                                      const Taker &Next) const {
  if (!Shared.Resolve || Next.Without.empty() || All.isDead(At))
    return false;
  const SmallVector<TokenRange, 4> Arguments =
      All[At.File].items(Call.Open, Call.Close, true);
  std::set<Place> Takes, Rivals, Others;
  bool Passes = false, Lacks = false, MayFitBetter = false;
  for (const Signature &Function : Next.With) {
    Takes.insert(Function.Name);
    Passes |= bool(handleAmong(At.File, Arguments, Function));
    Lacks |= lacksHandles(At.File, Arguments, Function);
  }
  for (const Signature &Other : Next.Without) {
    if (!Other.takes(Arguments.size()) || !mayCallNamesake(At, Call, Other) ||
        !isRival(Other, Next)) {
      Others.insert(Other.Name);
      continue;
    }
    Rivals.insert(Other.Name);
    MayFitBetter |= headMayHave(All, Within, Other.Name, {"template"}) ||
                    llvm::any_of(Next.With, [&](const Signature &Function) {
                      return typesOf(Other, /*Loosely=*/true) ==
                             typesOf(Function, /*Loosely=*/true);
                    });
  }
  if (Rivals.empty() || hasOwnDeclaration(At, Next) || isLocalVariable(At) ||
      Shared.Resolve(At, Others).value_or(true))
    return false;
  if (Shared.Resolve(At, Takes).value_or(false))
    return !Passes && llvm::none_of(Arguments, [&](TokenRange Item) {
      return mayBeHandle(At.File, Item);
    });
  return Passes || !Shared.Resolve(At, Rivals).value_or(false) ||
         (Lacks && (MayFitBetter || !Shared.IsExact(At)));
}

} // namespace texmigrate
