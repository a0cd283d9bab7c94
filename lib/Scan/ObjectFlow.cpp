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
  if (const Scope *Function = Code.enclosing(Origin.Token, Scope::Function))
    for (TokenId T = Function->Close; T > Result.Last; --T)
      if (Code.is(T, "goto") &&
          llvm::any_of(llvm::seq(Origin.Token, Used.Last), [&](TokenId Label) {
            return Code.is(Label, Code.text(T + 1));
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

/// Such a parameter is of another overload, or gets what a conversion returns.
static bool takesNumber(const Lexed &Code, TokenRange Parameter) {
  const TokenId First = Parameter.First + Code.is(Parameter.First, "const");
  return First < Parameter.Last && Code.isName(Parameter.Last) &&
         llvm::all_of(
             llvm::seq(First, Parameter.Last),
             [&](TokenId T) { return isNumberType(Code, T); });
}

/// False unless every function that may take the arguments has its body here.
bool ObjectFlow::followParameters(ArrayRef<Place> Functions, size_t Index,
                                  size_t Count, Holds As) {
  std::set<size_t> Declared, Defined; // By the number of parameters.
  std::vector<Signature> Bodies;
  for (const Place At : Functions)
    if (const std::optional<Signature> Next = signatureAt(All, At)) {
      if (Next->takes(Count))
        Declared.insert(Next->Parameters.size());
      if (Next->Body)
        Bodies.push_back(*Next);
    }
  for (const Signature &Next : Bodies) {
    if (!Declared.contains(Next.Parameters.size()))
      continue;
    Defined.insert(Next.Parameters.size());
    const FileId File = Next.Name.File;
    const Lexed &Code = All[File];
    const TokenRange Parameter =
        Next.Parameters[std::min(Index, Next.Parameters.size() - 1)];
    if (As == Holds::Object && takesNumber(Code, Parameter))
      continue;
    IsLent |= As == Holds::Pointer;
    TokenId Name = Parameter.First;
    for (;; ++Name) {
      if (Code.isAny(Name, {"...", "(", "std"}))
        return false;
      for (const TokenId Type : typeParametersAt(Code, Next.Body->Head))
        if (Type && Code.is(Name, Code.text(Type)) && As != Holds::Pointer)
          Types.followParameter({File, Type}, Next.Body->Close);
      if (Name >= Parameter.Last || Code.is(Name + 1, "="))
        break;
    }
    if (Code.isName(Name) && Name != Parameter.First &&
        !Code.isAny(Name - 1, {"const", "::"}) &&
        Followed.insert({File, Name}).second)
      followUses({File, Name}, {Name + 1, Next.Body->Close}, As);
  }
  return !Declared.empty() && Declared == Defined;
}

/// What the new object is to the one that it is given. Nothing if `Type` is no
/// class that is known.
std::optional<Holds> ObjectFlow::followConstruction(Place Type, size_t Index,
                                                    size_t Count, Holds As) {
  if (isInParallelLibrary(All[Type.File], Type.Token))
    return Holds::Iterator;
  if (All.text(Type) == "auto")
    return As;
  std::optional<Holds> Made;
  if (const auto Meant = templatesMeantBy(Unit, Type))
    for (const StringRef Name : *Meant)
      Made = followConstructors(Type, Name, Index, Count, As);
  else
    lose(Type);
  return Made;
}

/// `Name` is one of the classes that `Type` may mean.
std::optional<Holds> ObjectFlow::followConstructors(Place Type, StringRef Name,
                                                    size_t Index, size_t Count,
                                                    Holds As) {
  const Lexed &Code = All[Type.File];
  const std::vector<ClassShape> Shapes = classesNamed(Unit, Name);
  std::vector<Place> Constructors;
  for (const Place At : All.occurrences(Unit.Files, Name)) {
    const Lexed &Home = All[At.File];
    if (isConstructor(Home, At.Token))
      Constructors.push_back(At);
    // An alias of a library's iterator.
    const TokenId Start = Home.statementStart(At.Token);
    if (const TokenId Aliased = Home.is(Start, "using") ? Start + 3 : Start + 1;
        Shapes.empty() && Home.isAny(Start, {"typedef", "using"}) &&
        Home.isAny(Home.next(At.Token), {";", "="}) &&
        Home.isAny(Aliased, {"thrust", "cub"}))
      return Holds::Iterator;
  }
  if (Shapes.empty())
    return std::nullopt;
  for (const ClassShape &Class : Shapes) {
    if (!Class.IsUnderstood ||
        (Class.Constructors.empty() &&
         (!Class.Bases.empty() || Count != Class.Fields.size())))
      lose(Type);
    else if (Class.Constructors.empty())
      followField({Class.File, Class.Fields[Index].Name}, As);
    // The class's arguments may be deduced.
    if (!Code.is(Code.next(Type.Token), "<"))
      for (const TokenId Parameter :
           typeParametersAt(All[Class.File], Class.Body->Head))
        if (Parameter)
          Types.followParameter({Class.File, Parameter}, Class.Body->Close);
  }
  if (!Constructors.empty() &&
      !followParameters(Constructors, Index, Count, As))
    lose(Type);
  followThis(Name);
  return Holds::Object;
}

/// For `Member(...)` after a constructor's colon.
void ObjectFlow::followInitializer(Place Member, size_t Index, size_t Count,
                                   Holds As) {
  const Lexed &Code = All[Member.File];
  const Scope &Around = Code.scopeOf(Member.Token);
  if (Around.Is == Scope::Class)
    for (const ClassShape::Field &Next :
         shapeOf(All, Unit.Files, Member.File, Around).Fields)
      if (Code.is(Next.Name, All.text(Member))) {
        const Place Type{Member.File,
                         nameBefore(Code, Next.Specifiers.Last + 1)};
        // Otherwise it is a copy, or the class has to be followed as well.
        if (Count > 1)
          As = followConstruction(Type, Index, Count, As)
                   .value_or(Holds::Object);
        if (Code.is(Code.qualifierOf(Type.Token), "std"))
          lose(Type);
        return followField({Member.File, Next.Name}, As);
      }
  lose(Member);
}

void ObjectFlow::followField(Place Name, Holds As) {
  const Lexed &Home = All[Name.File];
  const StringRef Class = Home.text(Home.scopeOf(Name.Token).Name);
  Fields.emplace(All.text(Name), As);
  if (!Followed.insert(Name).second)
    return;
  for (const Place At : All.occurrences(Unit.Files, All.text(Name)))
    if (const Lexed &Code = All[At.File];
        Code.enclosing(At.Token, Scope::Function) &&
        !Code.isMemberOrQualified(At.Token) && isInClass(Code, At.Token, Class))
      followValue(At.File, {At.Token, At.Token}, As);
}

void ObjectFlow::followThis(StringRef Class) {
  if (!Classes.insert(Class).second)
    return;
  for (const Place At : All.occurrences(Unit.Files, "this"))
    if (isInClass(All[At.File], At.Token, Class))
      followValue(At.File, {At.Token, At.Token}, Holds::Pointer);
  for (const ClassShape &Shape : classesNamed(Unit, Class))
    for (const TokenRange Base : Shape.Bases)
      followThis(
          All.text({Shape.File, nameBefore(All[Shape.File], Base.Last + 1)}));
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
