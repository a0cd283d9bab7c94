// A call operator can gain a parameter, but its calls do not name it. So the
// class's name is followed instead, and every object of it must be seen from
// where it is made to where it is called.

#include "Plan/Threader.h"

namespace texmigrate {

void Threader::followFunctorClass(const Unit &In, Place At, const Scope &Body) {
  const Lexed &Code = All[At.File];
  for (TokenId T = Body.Open; T < Body.Close; ++T) {
    const bool IsCallOperator =
        Code.is(T, "operator") && Code.is(Code.next(T), "(");
    if ((Code.is(T, "this") && !Code.is(Code.next(T), "->")) ||
        (IsCallOperator && &Code.scopeOf(T) != &Body))
      return Result.reject(Why::FunctorPassedOn, {At.File, T}, All.text(At));
    if (!IsCallOperator)
      continue;
    if (const SmallVector<Function, 1> Declared =
            In.functionsDeclaredAt({At.File, T});
        !Declared.empty())
      changeDeclaration(In, {At.File, T}, Declared);
    else
      Result.doubt(In, Why::NameNotUnderstood, {At.File, T}, "operator()");
  }
}

/// Whether each function that may be called here takes the argument as a
/// `Class`, and so is followed in its turn.
static bool isTakenAsClass(const Unit &In, Place Class, TokenRange Argument) {
  const Sources &All = In.View.All;
  const Lexed &Code = All[Class.File];
  const TokenId Open = Code[Argument.First].Bracket;
  const size_t Index =
      llvm::count_if(Code.items(Open, Code.closing(Open), true),
                     [&](TokenRange R) { return R.Last < Argument.First; });
  const ArrayRef<Unit::Function> Callees =
      In.functionsNamed(Code.text(functionCalledAt(Code, Open)));
  return !Callees.empty() && llvm::all_of(Callees, [&](Unit::Function Next) {
    const Place Name = In.place(Next->NameAt);
    const Lexed &Home = All[Name.File];
    const CallSyntax List = callAfter(Home, Name.Token).value_or(CallSyntax());
    const SmallVector<TokenRange, 4> Parameters =
        Home.items(List.Open, List.Close, true);
    return Index < Parameters.size() &&
           llvm::any_of(
               llvm::seq(Parameters[Index].First, Parameters[Index].Last + 1),
               [&](TokenId T) { return Home.is(T, All.text(Class)); });
  });
}

/// False unless the object is called, has a field read, or is handed on under
/// its class's name.
bool Threader::useFunctor(const Unit &In, Place Class, TokenRange Object) {
  const Lexed &Code = All[Class.File];
  const TokenId After = Code.next(Object.Last);
  if (Code.is(After, "."))
    return !Code.is(Code.next(After), "operator");
  if (!Code.is(After, "("))
    return Code.isAny(Code.prev(Object.First), {"(", ","}) &&
           Code.isAny(After, {",", ")"}) && isTakenAsClass(In, Class, Object);
  forEachFunctionAround(
      In, {Class.File, After},
      [&](Function Around, Place Site) { need(In, Around, Site); });
  SmallVector<Function> Operators(In.functionsNamed("operator()"));
  llvm::erase_if(Operators,
                 [&](Function F) { return F->Class != All.text(Class); });
  addList(Class, After, Operators);
  Changed[All.text(Class)].Callers.insert(In.View.Main);
  return true;
}

void Threader::followFunctor(const Unit &In, Place At) {
  const Lexed &Code = All[At.File];
  const StringRef Class = Code.text(At.Token);
  auto PassedOn = [&](TokenId T) {
    Result.reject(Why::FunctorPassedOn, {At.File, T}, Class);
  };
  if (const auto Body = llvm::partition_point(
          Code.Scopes, [&](const Scope &S) { return S.Open < At.Token; });
      Body != Code.Scopes.end() && Body->Is == Scope::Class &&
      Body->Name == At.Token)
    // `struct Read { ... } read;` makes an object too.
    return Code.is(Code.next(Body->Close), ";")
               ? followFunctorClass(In, At, *Body)
               : PassedOn(At.Token);
  if (Code.macroAround(At.Token))
    return PassedOn(At.Token);
  FollowedFunctor = Class;
  if (followTemplateArgument(In, At))
    return;

  TokenId Last = Code.is(Code.next(At.Token), "<")
                     ? Code.closingAngle(Code.next(At.Token))
                     : At.Token;
  const Scope &Around = Code.scopeOf(At.Token);
  const bool IsConstructor = Around.Is == Scope::Class &&
                             Code.is(Around.Name, Class) &&
                             Code.is(Code.next(Last), "(");
  if (IsConstructor || (Code.isAny(Code.prev(At.Token), {"struct", "class"}) &&
                        Code.is(Code.next(Last), ";")))
    return;
  if (Code.is(Code.next(Last), "::")) {
    const Place Member{At.File, Code.next(Code.next(Last))};
    const SmallVector<Function, 1> Declared = In.functionsDeclaredAt(Member);
    return !Declared.empty() && Declared.front()->isCallOperator()
               ? changeDeclaration(In, Member, Declared)
               : PassedOn(At.Token);
  }
  if (Code.isAny(Code.next(Last), {"(", "{"})) {
    if (!useFunctor(
            In, At,
            {Code.qualifiedStart(At.Token), Code.closing(Code.next(Last))}))
      PassedOn(At.Token);
    return;
  }

  // What remains must declare one local variable or parameter.
  while (Code.isAny(Code.next(Last), {"const", "&"}))
    Last = Code.next(Last);
  const TokenId Variable = Code.isName(Code.next(Last)) ? Code.next(Last) : 0,
                Open = Code[At.Token].Bracket;
  const Scope *Body = Code.enclosing(At.Token, Scope::Function);
  if (!Body &&
      Code.isAny(Code.prev(Code.qualifiedStart(At.Token)),
                 {"(", ",", "const"}) &&
      !In.functionsDeclaredAt({At.File, Code.calleeOf(Open)}).empty()) {
    Body = definitionAt(Code, Code.calleeOf(Open));
    if (!Body || !Variable)
      return;
  } else if (!Body || !Variable || Open ||
             llvm::any_of(
                 ArrayRef(Code.items(Variable, Body->Close)).take_front(1),
                 [&](TokenRange Rest) {
                   return llvm::none_of(
                       llvm::seq(Rest.First, Rest.Last + 1),
                       [&](TokenId T) { return Code.is(T, ";"); });
                 })) {
    return PassedOn(At.Token);
  }
  for (const TokenId T : All.occurrences(At.File, Code.text(Variable)))
    if (T > Variable && T < Body->Close && !Code.isMemberOrQualified(T) &&
        !useFunctor(In, At, {T, T}))
      PassedOn(T);
}

} // namespace texmigrate
