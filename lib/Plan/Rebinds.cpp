#include "Plan/Rebinds.h"
#include "Plan/DeclaredTypes.h"
#include "Plan/RebindTypes.h"
#include "Scan/ClassShape.h"
#include "Scan/ConvertedCode.h"
#include "Scan/NamedRebinds.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static std::set<Place> wrappersOf(const PlanInputs &Given, const Cluster &Of) {
  std::set<Place> Wrappers;
  for (const unsigned Member : Of.Textures)
    if (const TextureUses &Uses = Given.Grouped.Uses[Member]; Uses.Escapes)
      for (const unsigned Index : Given.Grouped.Groups[Uses.Group].Sites)
        if (Given.Grouped.IsShared[Index])
          Wrappers.insert(Given.Found.Sites[Index].At);
  return Wrappers;
}

RebindSearch::RebindSearch(const PlanInputs &Given, const Cluster &Of,
                           const Unit &In)
    : Given(Given), All(Given.All), Of(Of), In(In),
      Wrappers(wrappersOf(Given, Of)), InPlay(Given.All) {}

const Rebinders &RebindSearch::backwards() {
  return Backwards ? *Backwards
                   : Backwards.emplace(Given, Of, Wrappers, In.View.Files);
}

void RebindSearch::follow(Lead Next) {
  if (Followed.insert(Next).second)
    Pending.push_back(Next);
}

/// As in the statement `Type<A> name(...)`.
static bool followsTemplateType(const Lexed &Code, TokenId Name) {
  const TokenId Open = Code.isAny(Code.prev(Name), {">", ">>"})
                           ? Code.openingAngle(Code.prev(Name))
                           : 0;
  return Open && !Code[Name].Bracket &&
         Code.isAny(Code.prev(Code.qualifiedStart(Code.prev(Open))),
                    {";", "{", "}", "const", "static"});
}

/// A pointer or a closure could do anything. An object of a plain class runs
/// its call operator.
bool RebindSearch::callsVariable(FileId Main, Place Name) {
  const Lexed &Code = All[Name.File];
  if (!Code.is(Code.next(Name.Token), "(") || Code.followsType(Name.Token) ||
      followsTemplateType(Code, Name.Token) || Code.qualifierOf(Name.Token) ||
      Code.is(Code.prev(Name.Token), "new"))
    return false;
  // Between a constructor's parameters and its body, this initializes a member.
  if (!Code[Name.Token].Bracket && !Code[Name.Token].Directive &&
      !Code.enclosing(Name.Token, Scope::Function))
    return false;
  const Scope *Function = Code.enclosing(Name.Token, Scope::Function);
  bool IsVariable = false;
  for (const Place At :
       All.occurrences(All.Files.closure(Main), Code.text(Name.Token))) {
    const Lexed &Home = All[At.File];
    if (followsClassKey(Home, At.Token) ||
        Home.is(Home.prev(At.Token), "typename") ||
        typeAliasedAt(Home, At.Token))
      continue;
    const bool IsLocal = Function && At.File == Name.File &&
                         Function->Head < At.Token && At.Token < Name.Token;
    const bool IsPointer = Home.is(Home.prev(At.Token), "*") &&
                           Home.is(Home.next(At.Token), ")") &&
                           Home.is(Home.next(Home.next(At.Token)), "(");
    const bool IsDeclared =
        IsPointer ||
        (IsLocal && mayBeDeclaredAt(Home, At.Token) &&
         !Home.isAny(Home.prev(At.Token), {"*", "&", "&&", "}", ">>"}) &&
         !signatureAt(All, At)) ||
        ((Home.followsType(At.Token) ||
          Home.isAny(Home.prev(At.Token), {">", "&"})) &&
         Home.isAny(Home.next(At.Token), {";", "=", ",", ")", "{"}));
    if (IsDeclared && hasPlainClass(All.unit(Main), At)) {
      follow({Lead::Operator, "(", Main});
      continue;
    }
    if (IsDeclared && IsLocal && !Code.isMemberOrQualified(Name.Token))
      return true;
    if (definitionAt(Home, At.Token) || Home.definesMacro(At.Token))
      return false;
    // `v.size()` is more likely a library's method than a call of some variable
    // `size`.
    IsVariable |=
        IsDeclared && !Home[At.Token].Bracket == !IsPointer &&
        !Home.enclosing(At.Token, Scope::Function) &&
        (IsPointer ||
         !Home.isAny(Home.prev(At.Token), {"int", "unsigned", "size_t", "float",
                                           "double", "bool", "long", "*"}));
  }
  return IsVariable;
}

/// Whether the texture, or the value of a field, is a launch's argument.
static bool isOnlyPassedToKernel(const Lexed &Code, TokenId Texture) {
  TokenRange Whole{Code.qualifiedStart(Texture),
                   std::max(Texture, classifyUse(Code, Texture).Member)};
  if (Code.is(Whole.Last + 1, "["))
    Whole.Last = Code.closing(Whole.Last + 1);
  return Code.is(Code.prev(Code[Texture].Bracket), ">>>") &&
         !Code.isAssigned(Whole);
}

/// As a checking function does, perhaps by a macro for the reset.
static bool resetsOnlyToExit(const UnitView &Unit, Place Name) {
  const Lexed &Code = Unit.All[Name.File];
  TokenId After = Name.Token + 1;
  while (Code.isAny(After, {"(", ")", ";"}))
    ++After;
  if (!Code.isAny(After, {"exit", "abort"}) || !Code.is(After + 1, "("))
    return false;
  const StringRef Text = Code.text(Name.Token);
  return llvm::all_of(
      tokensOfMacro(Unit.All, Unit.Files, Text).value_or(std::set{Text}),
      [](StringRef Word) {
        return isOneOf(Word,
                       {"cudaDeviceReset", "cudaThreadExit", "(", ")", ";"});
      });
}

bool RebindSearch::touches(FileId Main, FileId File, TokenRange Tokens,
                           Known Explained) {
  const Lexed &Code = All[File];
  // The helper serves only the textures that an earlier run has converted.
  if (isHelperHeader(All, File))
    return false;
  // A body has no end of its own where each arm of an #if opens it.
  if (Tokens.First && !Tokens.Last) {
    Reached = {File, Tokens.First};
    return true;
  }
  InPlay.addReached(Main, File, Tokens);
  // A launch's `<< <` and `>> >` shift nothing.
  TokenId ConfigClose = 0;
  for (TokenId T = Tokens.First; T && T <= Tokens.Last; ++T) {
    Reached = {File, T};
    if (Code.directiveOf(T).Keyword == "include")
      return true;
    if (Explained > Known::AllCalls && Code.is(Code.next(T), "(") &&
        Code.isAny(T, {")", "]", "}"})) {
      // After a cast, the parentheses only group, and after a lambda's captures
      // they declare.
      const TokenId Open = Code[T].Bracket;
      if (Code.is(T, "]")
              ? !Code.isAny(Code.prev(Open), {"(", ",", "=", "return"})
              : Code.is(Code.next(Open), "*"))
        return true;
      if (Code.is(T, "}") || (Code.is(T, ")") && Code.calleeOf(Open)))
        follow({Lead::Operator, "(", Main});
    }
    if (Code.opensLaunch(T))
      ConfigClose = callAfter(Code, nameBefore(Code, T))
                        .value_or(CallSyntax())
                        .ConfigClose;
    if (Explained > Known::AllCalls && !Code.is(T, "(") &&
        !Code.opensLaunch(T) && T != ConfigClose &&
        (Code[T].Is == Token::Punctuation || Code.isAny(T, {"new", "delete"})))
      follow({Lead::Operator, Code.text(T), Main});
    if (!Code.isName(T) || !Code.isCode(T) ||
        resetsOnlyToExit(All.unit(Main), {File, T}))
      continue;
    const StringRef Name = Code.text(T);
    const bool IsMember = Code.isAny(Code.prev(T), {".", "->"});
    if (Name == Of.Name && llvm::binary_search(Of.Mentions, Place{File, T}) &&
        classifyUse(Code, T).Is != Use::Fetch && !isOnlyPassedToKernel(Code, T))
      return true;
    if (changesDevice(Name) || Wrappers.contains({File, T}) ||
        (Of.Escapes && IsMember && isFieldName(Name)))
      return true;
    // A constructor's initializer names a member or a base, and no function.
    if (Code.isAny(Code.prev(T), {":", ","}) && !Code[T].Bracket &&
        constructorInitializing(Code, T)) {
      follow({Lead::Constructor, Name, Main});
      continue;
    }
    if (Explained > Known::AllCalls && callsVariable(Main, {File, T}))
      return true;
    // In code that Clang has not explained, a function may be handed on, and a
    // class constructed, by its bare name.
    const bool MayBeCalled = Code.isAny(Code.next(T), {"(", "<", "{"})
                                 ? !(IsMember && Explained == Known::Methods)
                                 : Explained == Known::Nothing && !IsMember &&
                                       !isLocalVariable(All, {File, T});
    if (MayBeCalled && backwards().contains(Name) && !Code.followsType(T))
      return true;
    const TokenId Class = MayBeCalled ? Code.qualifierOf(T) : 0;
    follow({MayBeCalled ? Lead::Any : Lead::Macro, Name, Main,
            Class && isPlainClass(All.unit(Main), {File, Class})
                ? Code.text(Class)
                : ""});
  }
  return false;
}

/// Then it cannot bind, even if it runs on the host too, unless an #if gives
/// the host code of its own.
bool RebindSearch::runsOnDevice(FileId Main, Place Function) const {
  const Lexed &Code = All[Function.File];
  const ArrayRef<FileId> Files = All.Files.closure(Main);
  const Scope *Body = definitionAt(Code, Function.Token);
  return headMayHave(All, Files, Function, {"__device__", "__global__"}) &&
         !(Body && headMayHave(All, Files, Function, {"__host__"}) &&
           llvm::any_of(llvm::seq(Body->Open, Body->Close), [&](TokenId T) {
             return Code[T].Branch != Code[Body->Open].Branch;
           }));
}

/// Constructing a class runs the default initializers of its members, and
/// constructs its members and bases. Copying it only copies them.
bool RebindSearch::initializersTouch(FileId Main, Place Name, Lead::Kind As) {
  const Lexed &Code = All[Name.File];
  if (!followsClassKey(Code, Name.Token))
    return false;
  TokenId Open = Code.next(Name.Token);
  for (; Open && !Code.isAny(Open, {"{", ";", ")", ">"});
       Open = Code.next(Open))
    if (Code.isName(Open))
      follow({As, Code.text(Open), Main});
  const TokenId Close = Code.is(Open, "{") ? Code.closing(Open) : 0;
  for (TokenId T = Code.next(Open); T && T < Close; T = Code.next(T)) {
    const bool IsBrace = Code.is(T, "{");
    TokenId End = IsBrace || Code.is(T, "(") ? Code.closing(T) : T;
    if (Code.is(T, "=") && !Code.is(Code.prev(T), "operator"))
      while (End && End < Close && !Code.is(End, ";"))
        End = Code.next(End);
    if (As == Lead::Constructor &&
        (Code.is(T, "=") || (IsBrace && Code.isName(Code.prev(T)) &&
                             Code.scopeOf(Code.next(T)).Is != Scope::Function &&
                             Code.followsType(Code.prev(T)))) &&
        touches(Main, Name.File, {T, End}, Known::Nothing))
      return true;
    if (Code.isName(T) && Code.isName(Code.next(T)) &&
        Code.isAny(Code.next(Code.next(T)), {";", ",", "[", "=", "{"}))
      follow({As, Code.text(T), Main});
    T = End ? End : Close;
  }
  return false;
}

/// Whether one argument may be enough for the constructor. A destructor runs
/// after the launch.
static bool mayConvert(const Sources &All, Place Constructor) {
  const Lexed &Code = All[Constructor.File];
  const std::optional<Signature> Declared = signatureAt(All, Constructor);
  return !Code.is(Code.prev(Constructor.Token), "~") &&
         (!Declared || Declared->takes(1) ||
          llvm::any_of(llvm::seq(Declared->Open, Code.closing(Declared->Open)),
                       [&](TokenId T) { return Code[T].Directive; }));
}

/// A qualifier that names no class may be an alias of the lead's.
bool RebindSearch::isOfOtherClass(const Lead &Next, Place Function) const {
  const Lexed &Code = All[Function.File];
  const StringRef Qualifier = Code.text(Code.qualifierOf(Function.Token));
  if (Next.Class.empty() || Qualifier == StringRef(Next.Class) ||
      isConstructor(Code, Function.Token) ||
      Code.is(Code.prev(Function.Token), "~"))
    return false;
  if (Qualifier.empty()) {
    const StringRef Around = Code.text(Code.scopeOf(Function.Token).Name);
    return Around != StringRef(Next.Class) &&
           All.macrosNamed(All.companions(Function.File), Around).empty();
  }
  return llvm::any_of(
      All.occurrences(All.companions(Function.File), Qualifier),
      [&](Place At) { return followsClassKey(All[At.File], At.Token); });
}

bool RebindSearch::definitionsTouch(const Lead &Next) {
  const ArrayRef<FileId> Files = All.Files.closure(Next.Main);
  for (const Place At : All.macrosNamed(Files, Next.Name))
    if (const Directive &Macro = All[At.File].directiveOf(At.Token);
        touches(Next.Main, At.File, {Macro.Body, Macro.Tokens.Last},
                Known::Nothing))
      return true;
  if (Next.Is == Lead::Macro || isKeyword(Next.Name))
    return false;

  auto IsCandidate = [&](Place At) {
    const Lexed &Code = All[At.File];
    return Code.is(Code.next(At.Token), "(") && !Code[At.Token].Directive &&
           !Code.is(Code.prev(At.Token), "operator") &&
           !Code.enclosing(At.Token, Scope::Function) &&
           (Code.is(Code.scopeOf(At.Token).Name, Next.Name) ||
            Code.is(Code.qualifierOf(At.Token), Next.Name) ||
            Code.is(Code.prev(At.Token), "~") ||
            ((Next.Is == Lead::Any || Next.Is == Lead::Parameters) &&
             Code.followsType(At.Token))) &&
           !isOfOtherClass(Next, At);
  };
  if (Next.Is == Lead::Conversion) {
    for (const Place At : All.occurrences(Files, Next.Name)) {
      initializersTouch(Next.Main, At, Lead::Conversion);
      if (IsCandidate(At) && mayConvert(All, At))
        follow({Lead::Constructor, Next.Name, Next.Main});
    }
    return false;
  }
  if (llvm::any_of(All.mayDeclare(Files, Next.Name), [&](Place At) {
        return IsCandidate(At) &&
               parametersTouch(Next.Main, At, Lead::Conversion);
      }))
    return true;
  if (Next.Is == Lead::Parameters)
    return false;
  auto BodyTouches = [&](FileId Main, Place At) {
    const Scope *Body =
        IsCandidate(At) ? definitionAt(All[At.File], At.Token) : nullptr;
    if (!Body || runsOnDevice(Main, At))
      return false;
    if (isPlainGetter(All.unit(Main), At, *Body))
      return false;
    follow({Lead::Operator, "", Main});
    return touches(Main, At.File, {At.Token + 1, Body->Close}, Known::Nothing);
  };
  std::set<FileId> Declaring; // It without a body, or as a virtual function.
  for (const Place At : All.occurrences(Files, Next.Name)) {
    const Lexed &Code = All[At.File];
    if (typeAliasedAt(Code, At.Token))
      Candidates.insert({Next.Main, At});
    if (BodyTouches(Next.Main, At) ||
        initializersTouch(Next.Main, At, Lead::Constructor))
      return true;
    if (IsCandidate(At) && (!definitionAt(Code, At.Token) ||
                            Code.is(Code.statementStart(At.Token), "virtual")))
      Declaring.insert(At.File);
  }
  if (Declaring.empty())
    return false;
  // A method's definition or override has to see its class.
  const bool IsMethod = llvm::all_of(Declaring, [&](FileId File) {
    return llvm::all_of(All.occurrences(File, Next.Name), [&](TokenId T) {
      return !IsCandidate({File, T}) || All[File].scopeOf(T).Is == Scope::Class;
    });
  });
  return llvm::any_of(All.filesMentioning(Next.Name), [&](FileId File) {
    return isCFamily(All.Files[File].Kind) &&
           !llvm::binary_search(Files, File) &&
           (!IsMethod || llvm::any_of(Declaring,
                                      [&](FileId Header) {
                                        return llvm::binary_search(
                                            All.companions(File), Header);
                                      })) &&
           llvm::any_of(All.occurrences(File, Next.Name), [&](TokenId T) {
             return BodyTouches(All.Files.unitsOf(File).front(), {File, T});
           });
  });
}

bool RebindSearch::leadsTouch() {
  for (bool HasGrown = true; HasGrown;) {
    while (!Pending.empty()) {
      const Lead Next = Pending.back();
      Pending.pop_back();
      if (Next.Is == Lead::Operator)
        findOperators(Next);
      else if (definitionsTouch(Next))
        return true;
    }
    const size_t Waiting = Candidates.size();
    if (candidatesTouch())
      return true;
    HasGrown = Candidates.size() < Waiting;
  }
  return false;
}

/// Only a search that found nothing has cleared its leads for the next.
Place RebindSearch::conclude(bool Touches) {
  if (!Touches)
    return {};
  Followed.clear();
  Pending.clear();
  Candidates.clear();
  return Reached;
}

Place RebindSearch::findRebindIn(FileId File, TokenRange Tokens) {
  if (const Place Unnamed = backwards().findUnnamed({File, Tokens.First}))
    return Unnamed;
  follow({Lead::Operator, "", In.View.Main});
  InPlay.addStart(In.View.Main, File, Tokens);
  return conclude(touches(In.View.Main, File, Tokens, Known::Nothing) ||
                  leadsTouch());
}

Place RebindSearch::findRebindInConstructors(FileId File, TokenRange Tokens) {
  InPlay.addStart(In.View.Main, File, Tokens);
  if (const std::set<StringRef> *Classes = InPlay.classes())
    for (const StringRef Class : *Classes)
      follow({Lead::Constructor, Class, In.View.Main});
  else
    for (const FileId Part : In.View.Files)
      for (const Scope &Body : All[Part].Scopes)
        if (Body.Is == Scope::Class)
          follow({Lead::Constructor, All[Part].text(Body.Name), In.View.Main});
  return findRebindIn(File, Tokens);
}

} // namespace texmigrate
