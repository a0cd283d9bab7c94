#include "Scan/ObjectFlow.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

using Holds = ObjectFlow::Holds;

static bool endsExpression(const Lexed &Code, TokenId T) {
  // A cast to a pointer does not.
  if (Code.is(T, ")"))
    return !Code.is(Code.prev(T), "*");
  return Code.is(T, "]") || Code[T].Is == Token::Number ||
         (Code.isName(T) && !Code.isAny(T, {"return", "else"}));
}

/// As in `Type name(...)` and `Type<int> name{...}`.
static bool isDeclared(const Lexed &Code, TokenId Name) {
  return Code.followsType(Name) ||
         (Code.isAny(Code.prev(Name), {">", ">>", ">>>"}) &&
          nameBefore(Code, Name));
}

TokenId listAround(const Lexed &Code, TokenId T) {
  const Scope &Around = Code.scopeOf(T);
  const bool IsList =
      Around.Is == Scope::Initializer ||
      (Around.Is == Scope::Block && nameBefore(Code, Around.Open) &&
       !Code.isAny(Code.prev(Around.Open), {"else", "do", "try"}));
  return Code[T].Bracket ? Code[T].Bracket : IsList ? Around.Open : 0;
}

bool isNumberType(const Lexed &Code, TokenId Word) {
  return Code.isAny(Word, {"bool", "char", "short", "int", "unsigned", "long",
                           "size_t", "float", "double"});
}

bool isLaunched(const UnitView &Unit, Place Name) {
  const Lexed &Code = Unit.All[Name.File];
  return Code.isName(Name.Token) &&
         callAfter(Code, Name.Token).value_or(CallSyntax()).ConfigOpen &&
         Unit.All.macrosNamed(Unit.Files, Code.text(Name.Token)).empty();
}

bool isFieldAccess(const Lexed &Code, TokenId Variable) {
  return Code.is(Variable + 1, ".") &&
         !Code.isAny(Variable + 2, {"template", "operator", "~"}) &&
         !Code.isAny(Variable + 3, {"(", "<", "::"});
}

/// With any `else`, and the `while` of a `do`.
static TokenId endOfStatement(const Lexed &Code, TokenId T) {
  for (bool IsDo = Code.is(T, "do"); Code.next(T); T = Code.next(T)) {
    const bool EndsBlock = Code.is(T, "{") &&
                           Code.scopeOf(Code.next(T)).Is == Scope::Block &&
                           !listAround(Code, Code.next(T));
    if (Code.isAny(T, {"(", "[", "{"}))
      T = std::max(T, Code.closing(T));
    if ((EndsBlock || Code.is(T, ";")) &&
        !Code.isAny(Code.next(T), {"else", "catch"}) &&
        !std::exchange(IsDo, false))
      break;
  }
  return T;
}

bool ObjectFlow::isWithOrigin(FileId File, TokenId T) const {
  const Lexed &Code = All[File];
  return File == Origin.File &&
         Code.enclosing(T, Scope::Function) ==
             Code.enclosing(Origin.Token, Scope::Function);
}

void ObjectFlow::note(FileId File, TokenRange Tokens) {
  if (isWithOrigin(File, Tokens.First))
    Used = {std::min(Used.First, Tokens.First),
            std::max(Used.Last, Tokens.Last)};
}

TokenRange ObjectFlow::lifetime() const {
  const Lexed &Code = All[Origin.File];
  TokenRange Result{Code.wholeStatementStart(Used.First),
                    endOfStatement(Code, Used.Last)};
  // The rest of a loop comes before the use in its next turn. A label may start
  // a loop too, and a macro may hide one.
  for (TokenId T = Result.First; T < Used.Last; ++T)
    if (Code.isName(T) &&
        mayStandFor(All, Unit.Files, Code.text(T), {"for", "while", "do"}))
      Result.Last = std::max(Result.Last, endOfStatement(Code, T));
  // A macro may also repeat the statements that it is given.
  for (TokenId T = Result.First; T < Used.Last; ++T)
    if (Code.is(T, "("))
      Result.Last = std::max(Result.Last, Code.closing(T));
  auto MayBe = [&](TokenId T, StringRef Word) {
    return Code.is(T, Word) ||
           (Code.isName(T) &&
            mayStandFor(All, Unit.Files, Code.text(T), {Word}));
  };
  if (const Scope *Function = Code.enclosing(Origin.Token, Scope::Function))
    for (TokenId T = Function->Close; T > Result.Last; --T)
      if (MayBe(T, "goto") &&
          llvm::any_of(llvm::seq(Origin.Token, Used.Last), [&](TokenId Label) {
            return Code.is(T, "goto") ? Code.is(Label, Code.text(T + 1))
                                      : MayBe(Label, ":");
          }))
        Result.Last = T;
  return Result;
}

void ObjectFlow::followValue(FileId File, TokenRange Value, Holds As) {
  const Lexed &Code = All[File];
  if (Lost || All.isDead({File, Value.First}))
    return;
  if (Code[Value.First].Directive)
    return lose({File, Value.First});
  note(File, Value);
  const TokenId Before = Code.prev(Value.First), After = Code.next(Value.Last);
  if (Code.isAny(After, {".", "->"}) && As != Holds::Iterator) {
    const TokenId Member = Code.next(After);
    if (const auto Known = Fields.find(Code.text(Member));
        Known != Fields.end())
      followValue(File, {Value.First, Member}, Known->second);
    return;
  }
  if (Code.isAny(After, {"(", "["}))
    return As == Holds::Pointer
               ? lose({File, After})
               : note(File, {Value.First, Code.closing(After)});
  // A cast.
  if (const TokenId Open = Code[Before].Bracket;
      Code.is(Before, ")") && !endsExpression(Code, Code.prev(Open)))
    return followValue(File, {Open, Value.Last}, As);
  if (Code.isAny(Before, {"*", "&"}) &&
      !endsExpression(Code, Code.prev(Before))) {
    if (Code.is(Before, "&"))
      followValue(File, {Before, Value.Last}, Holds::Pointer);
    else if (As == Holds::Pointer)
      followValue(File, {Before, Value.Last}, Holds::Object);
    return;
  }
  if (As == Holds::Object && Code.is(Before, "return") && Code.is(After, ";") &&
      isWithOrigin(File, Before) && !Code.enclosing(Before, Scope::Lambda)) {
    Returned = {File, Before};
    return;
  }
  // An operator of the project's may keep its operand.
  if (As == Holds::Object &&
      !(Code.isAny(Before, {"(", ",", "{", "=", "?", ":", ";", "}"}) &&
        Code.isAny(After, {")", ",", "}", ";", ":"})))
    return lose({File, Value.First});
  if (const TokenId Open = listAround(Code, Value.First))
    followArgument(File, Open, Value, As);
  else
    followStatement(File, Value, As);
}

/// The value is dropped, or initializes a local variable.
void ObjectFlow::followStatement(FileId File, TokenRange Value, Holds As) {
  const Lexed &Code = All[File];
  TokenId Variable = 0;
  for (TokenId T = Code.statementStart(Value.First); T && T < Value.First;
       T = Code.next(T)) {
    if (Code.isAny(T, {"return", "throw", "new"}))
      return lose({File, T});
    if (Code.isAny(T, {"(", "["}))
      T = Code.closing(T);
    else if (Code.is(T, "="))
      Variable = Code.prev(T);
  }
  if (!Variable)
    return;
  TokenId Type = Code.prev(Variable);
  while (Code.isAny(Type, {"*", "&", "&&", "const"}))
    Type = Code.prev(Type);
  Type = nameBefore(Code, Code.next(Type));
  if (!Code.isName(Variable) || !Type || Code.isAny(Type, {"else", "do"}) ||
      (As != Holds::Pointer && Code.is(Code.qualifierOf(Type), "std")))
    return lose({File, Variable});
  followVariable({File, Variable}, As);
}

void ObjectFlow::followArgument(FileId File, TokenId Open, TokenRange Value,
                                Holds As) {
  const Lexed &Code = All[File];
  const TokenId Close = Code.closing(Open), Before = Code.prev(Open);
  const SmallVector<TokenRange, 4> Arguments = Code.items(Open, Close, true);
  const size_t Index = llvm::count_if(
      Arguments, [&](TokenRange Item) { return Item.Last < Value.First; });
  const Place Callee{File, Code.is(Open, "(")     ? functionCalledAt(Code, Open)
                           : Code.is(Before, "=") ? Code.prev(Before)
                                                  : nameBefore(Code, Open)};
  const TokenRange Call{Code.qualifiedStart(Callee.Token), Close};
  const StringRef Name = All.text(Callee);
  if (!Close || Code.is(Open, "["))
    return lose({File, Open});
  if (Code.is(Open, "(") && !Callee && !endsExpression(Code, Before))
    return followValue(File, {Open, Close}, As);
  if (!Callee || Code.is(Code.prev(Call.First), "new") ||
      !All.macrosNamed(Unit.Files, Name).empty())
    return lose({File, Open});
  note(File, Call);
  if (Name.ends_with("_cast") ||
      (isOneOf(Name, {"move", "forward"}) &&
       Code.is(Code.qualifierOf(Callee.Token), "std")))
    return followValue(File, Call, As);
  if (!Code.enclosing(Callee.Token, Scope::Function) &&
      !Code[Callee.Token].Bracket)
    return followInitializer(Callee, Index, Arguments.size(), As);

  const bool IsVariable = isDeclared(Code, Callee.Token);
  const Place Type =
      IsVariable ? Place{File, nameBefore(Code, Callee.Token)} : Callee;
  if (IsVariable && isInParallelLibrary(Code, Type.Token) &&
      All.text(Type).ends_with("_vector") && As == Holds::Iterator)
    return;
  if (!IsVariable && isInParallelLibrary(Code, Callee.Token))
    return followLibraryCall(Callee, Close, As);
  if (const std::optional<Holds> Made =
          followConstruction(Type, Index, Arguments.size(), As))
    return IsVariable ? followVariable(Callee, *Made)
                      : followValue(File, Call, *Made);
  std::vector<Place> Functions;
  for (const Signature &Next : signaturesNamed(All, Unit.Files, Name))
    if (!Code.isAny(Code.prev(Callee.Token), {".", "->"}) || Next.IsMethod ||
        All[Next.Name.File].qualifierOf(Next.Name.Token))
      Functions.push_back(Next.Name);
  if (IsVariable || Code.is(Code.qualifierOf(Callee.Token), "std") ||
      !followParameters(Functions, Index, Arguments.size(), As))
    lose(Callee);
}

/// An algorithm has launched its kernels when it returns, but may return one of
/// the iterators that it was given.
void ObjectFlow::followLibraryCall(Place Callee, TokenId Close, Holds As) {
  const Lexed &Code = All[Callee.File];
  const StringRef Name = All.text(Callee);
  const bool IsAlgorithm =
      Name.contains_insensitive("reduce") || Name.starts_with("count") ||
      Name.ends_with("_of") || isOneOf(Name, {"inner_product", "equal"}) ||
      Code.text(Code.qualifierOf(Callee.Token)).starts_with("Device");
  const bool Wraps = Name.starts_with("make_") || Name.starts_with("not") ||
                     Name.contains_insensitive("iterator") ||
                     isOneOf(Name, {"zip_function", "tie", "pair", "tuple"});
  if (Wraps || (As != Holds::Object && !IsAlgorithm))
    followValue(Callee.File, {Code.qualifiedStart(Callee.Token), Close},
                Holds::Iterator);
}

void ObjectFlow::followVariable(Place Name, Holds As) {
  const Lexed &Code = All[Name.File];
  if (Code[Name.Token].Bracket ||
      !Code.enclosing(Name.Token, Scope::Function) ||
      headMayHave(All, Unit.Files, Name,
                  {"static", "thread_local", "__shared__", "constexpr"}))
    return lose(Name);
  if (Followed.insert(Name).second)
    followUses(Name, {Name.Token + 1, Code.scopeOf(Name.Token).Close}, As);
}

std::vector<std::pair<Place, Place>>
usesOfVariable(const UnitView &Unit, Place Name, TokenRange Within) {
  std::vector<std::pair<Place, Place>> Uses;
  for (const Place At : Unit.All.occurrences(Unit.Files, Unit.All.text(Name)))
    if (const Lexed &Code = Unit.All[At.File];
        Code.isCode(At.Token) && !Code.isMemberOrQualified(At.Token))
      for (const Place Site : Unit.expansionsOf(At))
        if (Site.File == Name.File && Within.contains(Site.Token))
          Uses.emplace_back(At, Site);
  return Uses;
}

void ObjectFlow::followUses(Place Name, TokenRange Within, Holds As) {
  const Lexed &Code = All[Name.File];
  for (const Directive &Next : Code.Directives)
    if (Next.Keyword == "include" && Within.contains(Next.Argument))
      return lose({Name.File, Next.Argument});
  for (const auto &[At, Site] : usesOfVariable(Unit, Name, Within)) {
    const Lexed &Home = All[At.File];
    note(Site.File, {Site.Token, Site.Token});
    // A lambda that captures it is an object that contains it.
    for (const Scope *Lambda = Code.enclosing(Site.Token, Scope::Lambda);
         Lambda && Lambda->Open > Name.Token;
         Lambda = Code.enclosing(Lambda->Open, Scope::Lambda))
      followValue(Site.File, {capturesOf(Code, *Lambda), Lambda->Close},
                  Holds::Object);
    const TokenId Open = Home[At.Token].Bracket;
    const bool IsCapture = Home.is(Open, "[") &&
                           !endsExpression(Home, Open - 1) &&
                           Home.isAny(At.Token + 1, {",", "]"}) &&
                           Home.isAny(At.Token - 1, {",", "[", "&"});
    if (!IsCapture &&
        (Site == At || !Home.isAny(Home.next(At.Token), {"(", "["})))
      followValue(At.File, {At.Token, At.Token}, As);
  }
}

} // namespace texmigrate
