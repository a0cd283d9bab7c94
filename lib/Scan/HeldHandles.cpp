#include "Scan/HeldHandles.h"
#include "Scan/HandleTrace.h"
#include "Scan/NamedRebinds.h"
#include "Scan/ObjectFactories.h"
#include "Scan/ObjectFlow.h"
#include "Scan/TexelTypes.h"
#include "Syntax/Macros.h"

namespace texmigrate {

const Scope *lambdaHolding(const Lexed &Code, TokenId Name) {
  const TokenId Open = Code[Name].Bracket;
  if (!Code.is(Open, "[") || !Code.is(Code.next(Name), "="))
    return nullptr;
  const auto Lambda = llvm::find_if(Code.Scopes, [&](const Scope &Next) {
    return Next.Is == Scope::Lambda && Next.Open > Name &&
           capturesOf(Code, Next) == Open;
  });
  return Lambda == Code.Scopes.end() ? nullptr : &*Lambda;
}

bool declaresHandle(const Lexed &Code, TokenId Name) {
  const TokenId Before = Code.prev(Name);
  return Code.isAny(Code.next(Name), {";", ",", ")"}) &&
         (isPlainHandle(Code, Before) ||
          (Code.is(Before, ")") &&
           Code.is(Code.prev(Code[Before].Bracket), "decltype")) ||
          Code.isAny(
              nameBefore(Code, Name),
              {"Texture", "Surface", "BoundCudaTexture", "BoundCudaSurface"}));
}

/// False for a number, or for a variable whose declaration shows a built-in
/// type.
static bool mayBeCopied(const Lexed &Code, TokenRange Argument) {
  if (Code[Argument.Last].Is == Token::Number)
    return false;
  for (TokenId T = Argument.First - 1; T && Argument.First == Argument.Last;
       --T)
    if (Code.is(T, Code.text(Argument.First)) && declaresVariable(Code, T))
      return !Code.is(Code.prev(T), "*") && !isNumberType(Code, Code.prev(T));
  return true;
}

namespace {

class HolderCheck {
public:
  HolderCheck(const Sources &All, const Survey &Found, const Texture &Of,
              std::vector<Diagnostic> &Findings)
      : All(All), Found(Found), Of(Of), Findings(Findings),
        Within(ownFilesSeeing(All, Found, Of)) {
    Mentions = mentionsOf(All, Found, Of, Within);
  }

  void run() {
    std::map<StringRef, FileId> Classes;
    for (const Place At : Mentions) {
      const Lexed &Code = All[At.File];
      if (const Scope *Lambda = lambdaHolding(Code, At.Token))
        checkLambda(At, *Lambda);
      else if (const TokenId Class = classAt(At))
        Classes.emplace(Code.text(Class), At.File);
    }
    for (const auto &[Name, File] : Classes)
      for (const FileId Main : All.Files.unitsOf(File))
        checkClass(All.unit(Main), Name);
  }

private:
  void report(Place At, const Twine &Message,
              Severity Level = Severity::Error) {
    if (!All.isDead(At) && !Found.Guards->isOnlyForOldCuda(At) &&
        !Found.Others->isForeign(At) && Reported.insert(At).second)
      Findings.push_back(All.diagnose(At, code::MissingHandle, Level, Message));
  }

  /// The name of the class that holds the handle at the mention, or is given
  /// it.
  TokenId classAt(Place At) const {
    const Lexed &Code = All[At.File];
    const TokenId Open = listAround(Code, At.Token),
                  Owner = nameBefore(Code, Open);
    if (declaresHandle(Code, At.Token))
      return Open ? (isConstructor(Code, Owner) ? Owner : 0)
             : Code.scopeOf(At.Token).Is == Scope::Class
                 ? Code.scopeOf(At.Token).Name
                 : 0;
    if (!Owner || findApi(Code.text(Owner)) ||
        Code.is(Code.qualifierOf(Owner), "texshim") ||
        Code.is(Code.prev(Open), ">>>"))
      return 0;
    return Code.followsType(Owner) ? nameBefore(Code, Owner) : Owner;
  }

  TokenId handleAmong(const Lexed &Code, ArrayRef<TokenRange> Items,
                      bool AreParameters) const {
    for (const TokenRange Item : Items)
      if (handleNameOf(Code, Item, AreParameters) == Of.Name)
        return Item.Last;
    return 0;
  }

  void checkFetchType(Place At) {
    if (fetchesOtherType(All, Found, At))
      report(At, "this fetch names another type than '" + Of.Name + "' gives");
  }
  void checkClass(const UnitView &Unit, StringRef Name);
  void checkUses(Place Member, StringRef Name);
  bool isInOtherSpecialization(Place At) const;
  void checkConstructors(const UnitView &Unit, StringRef Name, bool IsGiven);
  bool passesNumber(const Signature &Constructor, Place At,
                    ArrayRef<TokenRange> Arguments) const;
  void checkArguments(const UnitView &Unit, ArrayRef<ClassShape> Shapes,
                      Place At, TokenId Open);
  void checkMemberInitializers(const UnitView &Unit,
                               ArrayRef<ClassShape> Shapes, Place Member);
  void checkLambda(Place Capture, const Scope &Lambda);
  void checkVariable(const UnitView &Unit, Place Name);
  void checkValue(const UnitView &Unit, Place Since, TokenRange Value,
                  TokenId Factory = 0, StringRef Variable = "");
  void reportKept(Place Object) {
    report(Object,
           "this object holds the handle of '" + Of.Name +
               "'; make sure that it is not kept across a rebind",
           Severity::Note);
  }
  bool checkCallers(const UnitView &Unit, Place Return);
  bool setsMember(const Lexed &Code, TokenId Object) const {
    return Code.is(Object + 1, ".") && Code.is(Object + 2, Of.Name) &&
           Code.is(Object + 3, "=");
  }

  const Sources &All;
  const Survey &Found;
  const Texture &Of;
  std::vector<Diagnostic> &Findings;
  std::vector<FileId> Within;
  std::vector<Place> Mentions;
  std::set<Place> Reported, Factories;
  /// Whether the class at hand gets the handle by itself. Tokens then do not
  /// tell which specialization an object or a bind is of.
  bool NamesTexture = false;
};

} // namespace

/// False unless all calls of the function around `Return` are in sight.
bool HolderCheck::checkCallers(const UnitView &Unit, Place Return) {
  const Scope *Around =
      All[Return.File].enclosing(Return.Token, Scope::Function);
  const Place Name{Return.File, Around ? Around->Name : 0};
  const std::optional<std::vector<Place>> Calls =
      Name ? callsOfFactory(Unit, Name) : std::nullopt;
  if (Calls && Factories.insert(Name).second)
    for (const Place Call : *Calls)
      checkValue(Unit, Call, wholeCall(All[Call.File], Call.Token), Call.Token);
  return Calls.has_value();
}

/// The value has had its handle since the statement at `Since`. `Factory` is
/// the call that has returned it, which may bind first. `Variable` is the
/// object that the value is, or refers to.
void HolderCheck::checkValue(const UnitView &Unit, Place Since,
                             TokenRange Value, TokenId Factory,
                             StringRef Variable) {
  const Lexed &Code = All[Since.File];
  TypeSearch Types(Unit);
  ObjectFlow Flow(Unit, Types, Since);
  Flow.followValue(Since.File, Value, ObjectFlow::Holds::Object);
  TokenRange Held = Flow.lifetime();
  // A loop may end by setting the member for its next turn.
  for (TokenId T = Held.Last; T > Value.Last; --T)
    if (Code.is(T, Variable) && setsMember(Code, T))
      Held.Last = Value.Last;
  NamedRebinds Rebinds(Unit, Within, Of.Name);
  for (TokenId T = Held.First; T && T <= Held.Last; ++T)
    if (T != Factory && !isLaunched(Unit, {Since.File, T}) &&
        Rebinds.isReachedFrom({Since.File, T}, Held.Last))
      return report(
          {Since.File, Value.First},
          Twine("this object ") + (NamesTexture ? "may hold" : "holds") +
              " the handle of '" + Of.Name + "' from before its change at " +
              All.describe({Since.File, T}),
          NamesTexture ? Severity::Warning : Severity::Error);
  // A capture is no more than a name in brackets to the flow.
  if ((Flow.Lost && !All[Flow.Lost.File].is(Flow.Lost.Token, "[")) ||
      (Flow.Returned && !checkCallers(Unit, Flow.Returned)))
    reportKept({Since.File, Value.First});
  else if (Rebinds.MayChangeDevice)
    report({Since.File, Value.First},
           "this object holds the handle of '" + Of.Name +
               "' for one device; make sure that it is not used on another",
           Severity::Note);
}

void HolderCheck::checkVariable(const UnitView &Unit, Place Name) {
  const Lexed &Code = All[Name.File];
  Place Since = Name;
  for (const auto &[Use, Site] : usesOfVariable(
           Unit, Name, {Name.Token + 1, Code.scopeOf(Name.Token).Close})) {
    if (Use != Site || Code.followsType(Use.Token))
      continue;
    if (setsMember(Code, Use.Token))
      Since = Use;
    if (isFieldAccess(Code, Use.Token))
      continue;
    checkValue(Unit, Since, {Use.Token, Use.Token}, 0, All.text(Name));
    // A lambda that captures it uses it when it is called.
    for (const Scope *Lambda = Code.enclosing(Use.Token, Scope::Lambda);
         Lambda && Lambda->Open > Since.Token;
         Lambda = Code.enclosing(Lambda->Open, Scope::Lambda)) {
      const TokenId Open = capturesOf(Code, *Lambda);
      const bool Refers =
          llvm::any_of(llvm::seq(Open, std::max(Open, Code.closing(Open))),
                       [&](TokenId T) { return Code.is(T, "&"); });
      checkValue(Unit, Since, {Open, Lambda->Close}, 0,
                 Refers ? All.text(Name) : "");
    }
  }
}

void HolderCheck::checkLambda(Place Capture, const Scope &Lambda) {
  const Lexed &Code = All[Capture.File];
  const TokenId Open = Code[Capture.Token].Bracket;
  if (!handleAmong(Code,
                   Code.items(Code.next(Capture.Token), Code.closing(Open)),
                   /*AreParameters=*/false))
    return;
  for (const Place At : Mentions)
    if (At.File == Capture.File && Lambda.Open < At.Token &&
        At.Token < Lambda.Close)
      checkFetchType(At);
  for (const FileId Main : All.Files.unitsOf(Capture.File)) {
    const UnitView &Unit = All.unit(Main);
    checkValue(Unit, {Capture.File, Open}, {Open, Lambda.Close});
    // The shim's handle has its type, but the helper's may be a plain one.
    for (const Place At : Mentions)
      if (const Use Seen = classifyUse(All[At.File], At.Token);
          takesHelper(All, Found, Of) && At.File == Capture.File &&
          Lambda.Open < At.Token && At.Token < Lambda.Close &&
          Seen.Is == Use::Fetch && lacksType(Code, Seen.Callee) &&
          signaturesNamed(All, Unit.Files, Code.text(Seen.Callee)).empty())
        report(At, "'" + Of.Name +
                       "' is now an object, whose fetch has to name its type");
  }
}

/// Within the class, the name means the handle.
void HolderCheck::checkUses(Place Member, StringRef Name) {
  const Lexed &Home = All[Member.File];
  for (const Place At : Mentions) {
    const Lexed &Code = All[At.File];
    const bool IsInScope =
        isInClass(Code, At.Token, Name) &&
        llvm::binary_search(All.companions(Member.File), At.File);
    const Scope *Method = Code.enclosing(At.Token, Scope::Function);
    if (!IsInScope || Code.qualifiedStart(At.Token) != At.Token ||
        (Method &&
         llvm::any_of(llvm::seq(Method->Head, At.Token), [&](TokenId T) {
           return Code.is(T, Of.Name) && declaresVariable(Code, T);
         })))
      continue;
    const Use Seen = classifyUse(Code, At.Token);
    const bool IsPlain = isPlainHandle(Home, Home.prev(Member.Token));
    if (Seen.Is == Use::Fetch && IsPlain && lacksType(Code, Seen.Callee) &&
        signaturesNamed(All, Within, Code.text(Seen.Callee)).empty() &&
        All.macrosNamed(Within, Code.text(Seen.Callee)).empty())
      report(At, "'" + Of.Name +
                     "' is now an object, whose fetch has to name its type");
    else if (isRebound(Code, At.Token) &&
             (Seen.Is != Use::Escape || !IsPlain ||
              Code.is(Code.next(At.Token), ".") ||
              Code.is(Code.qualifierOf(Code.calleeOf(Code[At.Token].Bracket)),
                      "texshim")))
      report(At, "'" + Of.Name + "' is now a member of '" + Name +
                     "' here; qualify the name to mean the texture");
  }
}

/// Whether it is in the body of a class that does not declare the member.
bool HolderCheck::isInOtherSpecialization(Place At) const {
  const Lexed &Code = All[At.File];
  const Scope &Around = Code.scopeOf(At.Token);
  return Around.Is == Scope::Class &&
         llvm::none_of(All.occurrences(At.File, Of.Name), [&](TokenId T) {
           return &Code.scopeOf(T) == &Around && !Code[T].Bracket &&
                  declaresHandle(Code, T);
         });
}

/// For a class with the member. `IsGiven` if an object gets the texture's
/// handle somewhere, which tells the member from a namesake.
void HolderCheck::checkConstructors(const UnitView &Unit, StringRef Name,
                                    bool IsGiven) {
  std::vector<Place> Lacking;
  bool IsEverSet =
      llvm::any_of(All.occurrences(Within, Of.Name), [&](Place At) {
        const Lexed &Code = All[At.File];
        return Code.isAssigned({At.Token, At.Token}) ||
               Code.isAny(Code.prev(At.Token), {"&", ".", "->"});
      });
  for (const Place At : All.occurrences(Unit.Files, Name)) {
    const Lexed &Code = All[At.File];
    const Scope *Body = definitionAt(Code, At.Token);
    if (!Body || !isConstructor(Code, At.Token) || isInOtherSpecialization(At))
      continue;
    const bool SetsIt =
        llvm::any_of(initializersOf(Code, At.Token),
                     [&](TokenRange Item) {
                       return Code.isAny(Item.First, {Name, Of.Name});
                     }) ||
        llvm::any_of(llvm::seq(Body->Open, Body->Close), [&](TokenId T) {
          return Code.is(T, Of.Name) && Code.isAssigned({T, T});
        });
    IsEverSet |= SetsIt;
    if (!SetsIt)
      Lacking.push_back(At);
  }
  if (IsGiven || !IsEverSet)
    for (const Place At : Lacking)
      report(At, "'" + Name + "' now holds '" + Of.Name +
                     "', which this constructor does not set");
}

/// Whether a number stands where the constructor has the handle, in a class
/// that gets the texture's elsewhere.
bool HolderCheck::passesNumber(const Signature &Constructor, Place At,
                               ArrayRef<TokenRange> Arguments) const {
  const Lexed &Code = All[At.File];
  for (const auto &[Parameter, Argument] :
       llvm::zip(Constructor.Parameters, Arguments))
    if (Argument && handleAmong(All[Constructor.Name.File], Parameter,
                                /*AreParameters=*/true))
      return !handleAmong(Code, Argument, /*AreParameters=*/false) &&
             !mayBeCopied(Code, Argument) &&
             llvm::any_of(Mentions, [&](Place Mention) {
               const Lexed &Home = All[Mention.File];
               return Home.is(Home.next(Home.next(Mention.Token)), "object") &&
                      Home.is(classAt(Mention), All.text(Constructor.Name));
             });
  return false;
}

/// Reports only arguments that suit no constructor.
void HolderCheck::checkArguments(const UnitView &Unit,
                                 ArrayRef<ClassShape> Shapes, Place At,
                                 TokenId Open) {
  const Lexed &Code = All[At.File];
  SmallVector<TokenRange, 4> Arguments;
  if (Open)
    Arguments = Code.items(Open, Code.closing(Open), true);
  const bool Passes = handleAmong(Code, Arguments, /*AreParameters=*/false);
  for (TokenId T = Open; T < Code.closing(Open); ++T)
    if (Code.isAny(T, {"...", "<"}) || Code[T].Directive ||
        (Code.isName(T) && Code[T].Bracket == Open && !callAfter(Code, T) &&
         mayStandFor(All, Unit.Files, Code.text(T), {","})))
      return;
  const bool MayCopy =
      Arguments.size() == 1 && !Passes && mayBeCopied(Code, Arguments.front());
  bool TakesIt = false;
  for (const ClassShape &Class : Shapes) {
    if (!Class.IsUnderstood || MayCopy ||
        (Class.Constructors.empty() &&
         Arguments.size() <=
             Class.Fields.size() + Class.Bases.size() * Code.is(Open, "{")))
      return;
    for (const TokenId Constructor : Class.Constructors) {
      const std::optional<Signature> Next =
          signatureAt(All, {Class.File, Constructor});
      if (!Next || (Next->takes(Arguments.size()) &&
                    !passesNumber(*Next, At, Arguments)))
        return;
      TakesIt |= bool(handleAmong(All[Class.File], Next->Parameters,
                                  /*AreParameters=*/true));
    }
  }
  if (TakesIt != Passes)
    report(At, "'" + All.text(At) +
                   (TakesIt ? "' now takes '" : "' does not take '") + Of.Name +
                   (TakesIt ? "', which is not passed here"
                            : "', which is passed here"));
}

/// For a field of the holder's type in another class.
void HolderCheck::checkMemberInitializers(const UnitView &Unit,
                                          ArrayRef<ClassShape> Shapes,
                                          Place Member) {
  const Lexed &Home = All[Member.File];
  for (const Place At : All.occurrences(Unit.Files, All.text(Member))) {
    const Lexed &Code = All[At.File];
    const Scope *Constructor = constructorInitializing(Code, At.Token);
    if (Constructor && !Code[At.Token].Bracket &&
        Code.isAny(At.Token + 1, {"(", "{"}) &&
        Code.is(Constructor->Name, Home.text(Home.scopeOf(Member.Token).Name)))
      checkArguments(Unit, Shapes, At, At.Token + 1);
  }
}

/// The arguments of a static object, a base, or one that `new` makes; else 0.
static TokenId argumentsOfStored(const Lexed &Code, const TypeMention &Made) {
  const TokenId First = Made.Type.First, After = Code.next(Made.Type.Last);
  TokenId Open = 0;
  if (Code.is(Code.prev(First), "new") ||
      (!Code[First].Bracket && constructorInitializing(Code, First)))
    Open = After;
  else if (Code.enclosing(First, Scope::Function) && Code.isName(After) &&
           Code.isAny(Code.statementStart(First), {"static", "thread_local"}))
    Open = Code.next(After) + Code.is(Code.next(After), "=");
  return Code.isAny(Open, {"(", "{"}) ? Open : 0;
}

void HolderCheck::checkClass(const UnitView &Unit, StringRef Name) {
  const std::vector<ClassShape> Shapes = classesNamed(Unit, Name);
  if (Shapes.empty())
    return;
  // As in `Class() : name(::name.object()) {}`.
  NamesTexture = llvm::any_of(Mentions, [&](Place At) {
    const Lexed &Code = All[At.File];
    const Scope *Constructor = constructorInitializing(Code, At.Token);
    return Constructor && Code.is(Constructor->Name, Name) &&
           Code.is(At.Token + 2, "object") &&
           Code.is(nameBefore(Code, Code[At.Token].Bracket), Of.Name);
  });
  bool HasMember = false, IsGiven = false;
  for (const Place At : Mentions)
    if (const Lexed &Code = All[At.File];
        declaresHandle(Code, At.Token) && !Code[At.Token].Bracket &&
        Code.is(classAt(At), Name) && Unit.contains(At.File)) {
      HasMember = true;
      checkUses(At, Name);
    }
  std::vector<Place> Names = All.occurrences(Unit.Files, Name);
  for (size_t Index = 0; Index < Names.size(); ++Index) {
    const Place At = Names[Index];
    const Lexed &Code = All[At.File];
    if (Code.isAny(Code.prev(At.Token), {".", "->"}) ||
        Code.isAny(Code.qualifierOf(At.Token), {"std", "thrust", "cub"}))
      continue;
    const TypeMention Made = classifyType(Code, At.Token);
    if (Made.Is == TypeMention::Alias)
      for (const Place Use : usesOfAlias(Unit, {At.File, Made.Name}))
        if (!llvm::is_contained(Names, Use))
          Names.push_back(Use);
    if (Made.Is == TypeMention::Field)
      checkMemberInitializers(Unit, Shapes, {At.File, Made.Name});
    const bool IsLocal =
        Made.Is == TypeMention::Temporary || Made.Is == TypeMention::Local;
    const TokenId Open = IsLocal ? Made.Open : argumentsOfStored(Code, Made),
                  Close = Code.closing(Open);
    if (!IsLocal && !Open)
      continue;
    checkArguments(Unit, Shapes, At, Open);
    const bool Passes =
        Close && Code.is(handleAmong(Code, Code.items(Open, Close, true),
                                     /*AreParameters=*/false),
                         ")");
    if (!HasMember || !(Passes || NamesTexture))
      continue;
    IsGiven = true;
    if (!IsLocal)
      reportKept(At);
    else if (Made.Name)
      checkVariable(Unit, {At.File, Made.Name});
    else
      checkValue(Unit, At, {Made.Type.First, Close});
  }
  if (HasMember)
    checkConstructors(Unit, Name, IsGiven);
  if (IsGiven)
    for (const Place At : Mentions)
      if (Unit.contains(At.File) && isInClass(All[At.File], At.Token, Name))
        checkFetchType(At);
}

void checkHeldHandles(const Sources &All, const Survey &Found,
                      const Texture &Of, std::vector<Diagnostic> &Findings) {
  if (const Declaration &First = Found.first(Of);
      !First.isMember() && !First.InMacro)
    HolderCheck(All, Found, Of, Findings).run();
}

} // namespace texmigrate
