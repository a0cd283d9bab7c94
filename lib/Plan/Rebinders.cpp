#include "Plan/Rebinders.h"
#include "Plan/RebindTypes.h"
#include "Scan/ClassShape.h"
#include "Scan/Signatures.h"

namespace texmigrate {

Rebinders::Rebinders(const UnitView &Unit, const Cluster &Of,
                     const std::set<Place> &Wrappers)
    : Unit(Unit), All(Unit.All) {
  for (const Place At : Of.Mentions)
    if (Unit.contains(At.File))
      addMention(At);
  llvm::copy_if(Wrappers, std::back_inserter(Pending),
                [&](Place At) { return Unit.contains(At.File); });
  while (!Pending.empty()) {
    const Place Next = Pending.back();
    Pending.pop_back();
    if (!All.isDead(Next) && !isInDeviceCode(All[Next.File], Next.Token))
      addRebind(Next);
  }
}

/// Whether a pointer or reference to the field is made.
static bool aliasesField(const Lexed &Code, TokenId Texture, TokenId Field) {
  const TokenId Before = Code.prev(Code.qualifiedStart(Texture));
  return !Code.is(Field, "channelDesc") &&
         (Code.is(Before, "&") ||
          (Code.is(Before, "=") &&
           Code.isAny(Code.prev(Code.prev(Before)), {"&", "&&"})) ||
          (Code.is(Field, "addressMode") && !Code.is(Code.next(Field), "[")));
}

void Rebinders::addMention(Place At) {
  const Lexed &Code = All[At.File];
  const Use Seen = classifyUse(Code, At.Token);
  if (Seen.Is == Use::Field && aliasesField(Code, At.Token, Seen.Member))
    Found.push_back({At});
  else if (Seen.Is != Use::Fetch)
    Pending.push_back(At);
}

void Rebinders::addRebind(Place At) {
  const Lexed &Code = All[At.File];
  const Scope *Lambda = Code.enclosing(At.Token, Scope::Lambda),
              *Function = Code.enclosing(At.Token, Scope::Function);
  if (const Directive *Macro = Code.macroAround(At.Token))
    addCallers(Code.text(Macro->Argument));
  else if (Lambda)
    Found.push_back({At, {Lambda->Open, Lambda->Close}});
  else if (Function)
    addFunction(At.File, *Function);
  // A macro that is used outside functions makes one.
  else if (!All.macrosNamed(Unit.Files, Code.text(At.Token)).empty())
    Found.push_back({At});
  else if (const Scope *Class = Code.enclosing(At.Token, Scope::Class);
           Class && Code.is(Code.next(At.Token), "("))
    addClass(Code.text(Class->Name));
}

void Rebinders::addFunction(FileId File, const Scope &Body) {
  const Lexed &Code = All[File];
  if (!Bodies.insert({File, Body.Open}).second)
    return;
  const StringRef Name = Code.text(Body.Name);
  Names.insert(Name);
  if (Code.headHas(Body, {"operator"}) || isOneOf(Name, {"begin", "end"}) ||
      Code.enclosing(Body.Head, Scope::Function) ||
      !All.macrosNamed(Unit.Files, Name).empty())
    Found.push_back({{File, Body.Name}, {Body.Open, Body.Close}});
  else if (isConstructor(Code, Body.Name) || Code.is(Code.prev(Body.Name), "~"))
    addClass(Name);
  // The callers of a launcher lead to most of a program. Those that matter are
  // left to the search by names.
  else if (llvm::none_of(llvm::seq(Body.Open, Body.Close),
                         [&](TokenId T) { return Code.opensLaunch(T); }))
    addCallers(Name);
}

void Rebinders::addCallers(StringRef Name) {
  if (!Followed.insert(Name).second)
    return;
  const bool IsMacro = !All.macrosNamed(Unit.Files, Name).empty();
  for (const Place At : All.occurrences(Unit.Files, Name)) {
    const Lexed &Code = All[At.File];
    if (!Code.isCode(At.Token) || (!IsMacro && Code.followsType(At.Token)))
      continue;
    if (IsMacro || callAfter(Code, At.Token))
      Pending.push_back(At);
    else if (!Code.isAny(Code.prev(At.Token), {".", "->"}) &&
             !Code.isInUsingDeclaration(At.Token) &&
             !isInDeviceCode(Code, At.Token))
      Found.push_back({At});
  }
}

/// The class among whose bases the token stands.
static StringRef derivedClassOf(const Lexed &Code, TokenId Base) {
  const auto Derived = llvm::find_if(Code.Scopes, [&](const Scope &Next) {
    return Next.Is == Scope::Class && Next.Head < Base && Base < Next.Open;
  });
  return Derived == Code.Scopes.end() ? Code.text(Base)
                                      : Code.text(Derived->Name);
}

/// For a class that rebinds when an object is made or destroyed.
void Rebinders::addClass(StringRef Name) {
  if (!Classes.insert(Name).second)
    return;
  for (const Place At : All.occurrences(Unit.Files, Name)) {
    const Lexed &Code = All[At.File];
    const TokenId Before = Code.prev(Code.qualifiedStart(At.Token));
    TokenId After = Code.next(At.Token);
    if (Code.is(After, "<") && Code.closingAngle(After))
      After = Code.next(Code.closingAngle(After));
    if (followsClassKey(Code, At.Token) || Code.isAny(After, {"*", "&", "::"}))
      continue;
    const Scope &Around = Code.scopeOf(At.Token);
    const TokenId Start = Code.statementStart(At.Token);
    // A library's template may make and destroy objects at any time.
    if ((Code.isAny(Before, {"<", ","}) &&
         Code.isAny(After, {">", ">>", ",", "["}) && !Code[At.Token].Bracket) ||
        Code.isAny(After, {">", ">>"}) ||
        Code.isAny(Start, {"typedef", "using"}))
      Found.push_back({At, {}, Name});
    else if (Code.isAny(Before, {":", "public", "protected", "private"}) &&
             Code.isAny(After, {"{", ","}))
      addClass(derivedClassOf(Code, At.Token));
    else if (Around.Is == Scope::Class && !Code[At.Token].Bracket)
      addClass(Code.text(Around.Name));
    else if (Code.enclosing(At.Token, Scope::Function))
      Pending.push_back(At);
  }
}

Place Rebinders::findUnnamed(Place At) const {
  const Lexed &Code = All[At.File];
  const Scope *Function = Code.enclosing(At.Token, Scope::Function);
  auto IsInMethodOf = [&](StringRef Class) {
    return Function && !Class.empty() &&
           (Code.is(Code.qualifierOf(Function->Name), Class) ||
            Code.is(Code.scopeOf(Function->Head).Name, Class));
  };
  const auto Other = llvm::find_if(Found, [&](const Unnamed &Next) {
    return (Next.At.File != At.File || !Next.Body.contains(At.Token)) &&
           !IsInMethodOf(Next.Class);
  });
  return Other == Found.end() ? Place() : Other->At;
}

} // namespace texmigrate
