// An object that holds the handle must not be kept while the texture may
// change.

#include "Plan/Threader.h"
#include "Plan/Waits.h"
#include "Scan/ObjectFactories.h"
#include "Scan/ObjectFlow.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

using List = Threading::List;

/// Whether the token may run a destructor, or let another thread go first. No
/// name tells what code that is.
static bool mayRunUnnamedCode(const Lexed &Code, TokenId T) {
  const StringRef Name = Code.text(T);
  if (Code.isAny(Code.prev(T), {".", "->"}))
    return Code.is(T + 1, "(") &&
           (isOneOf(Name, {"join", "reset", "lock", "acquire"}) ||
            Name.contains("wait") ||
            (Name == "get" && Code.is(Code.next(Code.closing(T + 1)), ";")));
  return Name.starts_with("pthread_") || Name.starts_with("WaitFor") ||
         isOneOf(Name, {"delete", "co_await", "co_yield", "sem_wait", "barrier",
                        "lock_guard", "unique_lock", "scoped_lock"});
}

/// Whether the token makes an object of a type that the function is given.
static bool makesGivenType(const Lexed &Code, TokenId T) {
  auto IsParameterOf = [&](const Scope *Template) {
    return Template &&
           llvm::any_of(typeParametersAt(Code, Template->Head), [&](TokenId P) {
             return P && Code.is(P, Code.text(T));
           });
  };
  if (Code.isName(T) && Code.is(Code.next(T), "<"))
    return isGivenTemplate(Code, T);
  return Code.isName(T) &&
         (Code.isName(Code.next(T)) || Code.isAny(Code.next(T), {"(", "{"})) &&
         (IsParameterOf(Code.enclosing(T, Scope::Function)) ||
          IsParameterOf(Code.enclosing(T, Scope::Class)));
}

/// The last token of the device lambda that starts at `T`, or 0.
static TokenId endOfDeviceLambda(const Lexed &Code, TokenId T) {
  if (!Code.is(T, "["))
    return 0;
  const auto Body = llvm::partition_point(
      Code.Scopes, [&](const Scope &S) { return S.Open < Code.closing(T); });
  return Body != Code.Scopes.end() && Body->Is == Scope::Lambda &&
                 capturesOf(Code, *Body) == T &&
                 llvm::any_of(
                     llvm::seq(Code.closing(T), Body->Open),
                     [&](TokenId Word) { return Code.is(Word, "__device__"); })
             ? Body->Close
             : 0;
}

/// The bodies of kernels and device lambdas are passed over, since they cannot
/// rebind. So is that of `Factory`, which binds before it makes the object.
static Place findRebindOnHost(RebindSearch &Search, const UnitView &Unit,
                              FileId File, TokenRange Tokens,
                              TokenId Factory = 0) {
  const Lexed &Code = Unit.All[File];
  for (const TokenId T : llvm::seq_inclusive(Tokens.First, Tokens.Last))
    if (mayRunUnnamedCode(Code, T) ||
        (makesGivenType(Code, T) &&
         Search.findRebindInConstructors(File, {T, T})))
      return {File, T};
  for (TokenId T = Tokens.First; T <= Tokens.Last; ++T) {
    const bool IsName = T == Factory || isLaunched(Unit, {File, T});
    const TokenId Last = IsName ? T : endOfDeviceLambda(Code, T);
    if (!Last)
      continue;
    if (const Place Rebind =
            IsName ? Search.findRebindInParameters({File, T}) : Place())
      return Rebind;
    // A lambda's captures are the host's.
    if (const TokenId End = (IsName ? T : Code.closing(T)) - 1;
        Tokens.First <= End)
      if (const Place Rebind = Search.findRebindIn(File, {Tokens.First, End}))
        return Rebind;
    Tokens.First = Last + 1;
    T = Last;
  }
  return Search.findRebindIn(File, Tokens);
}

/// Whether a launch or a library's algorithm may run on a stream other than the
/// default one.
static bool mayChooseStream(const UnitView &Unit) {
  return llvm::any_of(Unit.Files, [&](FileId File) {
    const Lexed &Code = Unit.All[File];
    return llvm::any_of(
        llvm::seq<TokenId>(1, Code.Tokens.size()), [&](TokenId T) {
          if (!Code.opensLaunch(T))
            return Code.is(T, "cub") ||
                   (Code.isAny(T, {"on", "execute_on_stream"}) &&
                    Code.is(Code.next(T), "("));
          const std::optional<CallSyntax> Launch =
              callAfter(Code, nameBefore(Code, T));
          return !Launch || Code[T].Directive ||
                 Code.items(Launch->ConfigOpen, Launch->ConfigClose).size() > 3;
        });
  });
}

/// Names the stream of the launch that has the value as an argument. False if
/// there is none to name, while a graph may be captured: that keeps only the
/// objects that were named for its stream.
bool Threader::nameStream(const Unit &In, Place Value, List &Arguments) {
  const Lexed &Code = All[Value.File];
  const TokenId Kernel = functionCalledAt(Code, Code[Value.Token].Bracket);
  if (const std::optional<CallSyntax> Call = callAfter(Code, Kernel);
      Call && Call->ConfigOpen) {
    Arguments.Stream = streamOf(In, {Value.File, Kernel}, *Call);
    if (!Arguments.Stream.empty() ||
        Code.items(Call->ConfigOpen, Call->ConfigClose, true).size() < 4)
      return true;
  }
  return !findCapture(All) || !mayChooseStream(In.View);
}

/// Whether a statement that is put before the one around `T` runs just before
/// `T`, each time.
static bool canBePreceded(const Lexed &Code, TokenId T) {
  const TokenId Start = Code.wholeStatementStart(T);
  return Code.isAny(Code.prev(Start), {";", "{", "}"}) &&
         Code[Start].Branch == Code[T].Branch &&
         Code.prev(Start) + 1 == Start && !listAround(Code, Start) &&
         llvm::none_of(llvm::seq(Start, T), [&](TokenId Next) {
           return Code.isAny(Next, {"do", "else", "while", ":"});
         });
}

/// Threads that share a variable must not each set its member.
static bool mayStartThreads(const UnitView &Unit, FileId File,
                            TokenRange Tokens) {
  const Lexed &Code = Unit.All[File];
  return llvm::any_of(llvm::seq(Tokens.First, Tokens.Last), [&](TokenId T) {
    return Code.isName(T) && mayStandFor(Unit.All, Unit.Files, Code.text(T),
                                         {"omp", "_Pragma", "__pragma"});
  });
}

/// A variable that is kept across a rebind has its member set before each use.
/// False if that cannot be done.
bool Threader::setBeforeUses(const Unit &In, Place At, const Object &Made) {
  const Lexed &Code = All[At.File];
  const Place Variable{At.File, Made.Variable};
  if (!Variable || headMayHave(All, In.View.Files, Variable, {"const"}) ||
      llvm::any_of(
          classesNamed(In.View, Made.Class), [](const ClassShape &Shape) {
            return !Shape.Fields.empty() && !Shape.Fields.back().IsPublic;
          }))
    return false;
  std::set<TokenId> Statements;
  for (const auto &[Use, Site] : usesOfVariable(
           In.View, Variable,
           {Variable.Token + 1, Code.scopeOf(Variable.Token).Close})) {
    if (Use != Site || Code.followsType(Use.Token) ||
        declaresVariable(Code, Use.Token) ||
        mayStartThreads(In.View, At.File, {At.Token, Use.Token}) ||
        Code.enclosing(Use.Token, Scope::Lambda) !=
            Code.enclosing(At.Token, Scope::Lambda))
      return false;
    if (isFieldAccess(Code, Use.Token))
      continue;
    TypeSearch Types(In.View);
    ObjectFlow Flow(In.View, Types, Use);
    Flow.followValue(Use.File, {Use.Token, Use.Token},
                     ObjectFlow::Holds::Object);
    if (!canBePreceded(Code, Use.Token) ||
        findRebindOnHost(rebindsIn(In), In.View, Use.File, Flow.lifetime()))
      return false;
    const TokenId Start = Code.wholeStatementStart(Use.Token);
    if (Statements.contains(Start))
      continue;
    List Added;
    Added.Function = Use;
    Added.Key = Made.Class;
    Added.Goes = List::InMember;
    nameTexture(In, Use, Added);
    // Before a loop, the stream's variables may not have their values yet.
    const bool StartsWithLaunch =
        Code.qualifiedStart(functionCalledAt(Code, Code[Use.Token].Bracket)) ==
        Start;
    if (!nameStream(In, StartsWithLaunch ? Use : Variable, Added))
      return false;
    TypeSearch TypesSinceMade(In.View);
    ObjectFlow SinceMade(In.View, TypesSinceMade, At);
    SinceMade.followValue(Use.File, {Use.Token, Use.Token},
                          ObjectFlow::Holds::Object);
    // The handle that it was made with may still be the one.
    if (Statements.empty() && Added.Stream == Made.OnHost->Stream &&
        !findRebindOnHost(rebindsIn(In), In.View, At.File,
                          SinceMade.lifetime()))
      continue;
    Statements.insert(Start);
    Plan.Lists[Use] = std::move(Added);
  }
  return true;
}

Place Threader::findUnfollowed(const Unit &In, const ObjectFlow &Flow,
                               StringRef Class) {
  if (Flow.IsLent)
    Lent.insert(Class);
  if (Flow.lost() || !Flow.Returned)
    return Flow.lost();
  const auto [File, Return] = Flow.Returned;
  const Scope *Around = All[File].enclosing(Return, Scope::Function);
  const auto Known =
      Factories.find({In.View.Main, {File, Around ? Around->Name : 0}});
  return Known != Factories.end() && Known->second == Class ? Place()
                                                            : Flow.Returned;
}

static std::string describeObject(StringRef Class) {
  return Class.empty() ? "a lambda" : "an object of '" + Class.str() + "'";
}

void Threader::checkObject(const Unit &In, Place At, const Object &Made) {
  auto Reject = [&](Place Where) {
    Result.reject(Made.Class.empty() ? Why::Lambda : Why::FunctorPassedOn,
                  Where, Made.Class);
  };
  TypeSearch Types(In.View);
  ObjectFlow Flow(In.View, Types, At);
  if (!Made.Class.empty())
    Flow.followThis(Made.Class);
  if (Made.Variable)
    Flow.followVariable({At.File, Made.Variable}, ObjectFlow::Holds::Object);
  else
    Flow.followValue(At.File, Made.Value, ObjectFlow::Holds::Object);
  if (const Place Lost = findUnfollowed(In, Flow, Made.Class))
    return Reject(Lost);
  if (!Made.OnHost)
    return;
  const Place Rebind =
      findRebindOnHost(rebindsIn(In), In.View, At.File, Flow.lifetime());
  const bool HasStream =
      nameStream(In, {At.File, Made.Value.First}, *Made.OnHost);
  if ((!Rebind && HasStream) || setBeforeUses(In, At, Made))
    return;
  if (Rebind)
    Result.reject(Why::ObjectMayBeStale, At, describeObject(Made.Class),
                  All.describe(Rebind));
  else
    Reject(At);
}

/// False unless `Mention` is the result of a function that plainly returns
/// objects, or a variable that takes one.
bool Threader::followFactory(const Unit &In, Place At, StringRef Class,
                             const TypeMention &Mention) {
  const Lexed &Code = All[At.File];
  const StringRef Type = All.text(At);
  if (Mention.Is == TypeMention::Received)
    return isFactory(In.View, Code.text(Code.calleeOf(Mention.Open)), Type);
  if (Mention.Is != TypeMention::Result ||
      !isFactory(In.View, Code.text(Mention.Name), Type))
    return false;
  if (const Scope *Body = definitionAt(Code, Mention.Name)) {
    if (const Place Return =
            findConvertingReturn(In.View, At.File, *Body, Type))
      Result.reject(Why::FunctorPassedOn, Return, Class);
    Factories.emplace(std::pair(In.View.Main, Place{At.File, Mention.Name}),
                      Class);
  }
  return true;
}

/// A function's variables and parameters are destroyed after it has made its
/// result. So each name that may give one its type is searched.
static Place findRebindOnReturn(RebindSearch &Search, const UnitView &Unit,
                                FileId File, const Scope &Function,
                                StringRef Texture) {
  const Lexed &Code = Unit.All[File];
  bool IsDeduced = false; // Then the value has the type.
  for (TokenId T = Function.Name + 1; T < Function.Close; ++T) {
    if (!Code.isName(T)) {
      IsDeduced &= !Code.is(T, ";");
      continue;
    }
    // A reference keeps a derived class's temporary alive.
    IsDeduced |=
        mayStandFor(Unit.All, Unit.Files, Code.text(T), {"auto", "decltype"}) ||
        (T > Function.Open && Code.isAny(Code.prev(T), {"&", "&&"}) &&
         Code.isAny(Code.next(T), {"=", "(", "{"}));
    const bool IsCall = callAfter(Code, T) &&
                        Unit.All.macrosNamed(Unit.Files, Code.text(T)).empty();
    if (!IsDeduced && (IsCall || Code.is(T, Texture) ||
                       Code.isAny(Code.prev(T), {".", "->"})))
      continue;
    if (makesGivenType(Code, T) &&
        Search.findRebindInConstructors(File, {T, T}))
      return {File, T};
    if (const Place Rebind = Search.findRebindIn(File, {T, T}))
      return Rebind;
  }
  return {};
}

/// The result is current when the function returns, and each call's is followed
/// from there.
void Threader::checkFactory(const Unit &In, Place Name, StringRef Class) {
  const std::optional<std::vector<Place>> Calls = callsOfFactory(In.View, Name);
  // What the tree does not call, other code may.
  if (!Calls || Calls->empty())
    return Result.reject(Why::FunctorPassedOn, Name, Class);
  const bool IsOnHost =
      llvm::none_of(In.functionsDeclaredAt(Name),
                    [](Function F) { return F->Runs == Side::Device; });
  Place Rebind;
  if (IsOnHost)
    Rebind =
        findRebindOnReturn(rebindsIn(In), In.View, Name.File,
                           *definitionAt(All[Name.File], Name.Token), Of.Name);
  for (const Place Call : *Calls) {
    TypeSearch Types(In.View);
    ObjectFlow Flow(In.View, Types, Call);
    Flow.followValue(Call.File, wholeCall(All[Call.File], Call.Token),
                     ObjectFlow::Holds::Object);
    if (const Place Lost = findUnfollowed(In, Flow, Class))
      return Result.reject(Why::FunctorPassedOn, Lost, Class);
    if (IsOnHost && !Rebind)
      Rebind = findRebindOnHost(rebindsIn(In), In.View, Call.File,
                                Flow.lifetime(), Call.Token);
    if (Rebind)
      return Result.reject(Why::ObjectMayBeStale, Call, describeObject(Class),
                           All.describe(Rebind));
  }
}

} // namespace texmigrate
