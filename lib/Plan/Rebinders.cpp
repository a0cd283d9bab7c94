#include "Plan/Rebinders.h"
#include "Plan/Libraries.h"
#include "Plan/RebindTypes.h"
#include "Scan/ClassShape.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

Rebinders::Rebinders(const PlanInputs &Given, const Cluster &Of,
                     const std::set<Place> &Wrappers, ArrayRef<FileId> Unit)
    : All(Given.All) {
  for (const Place At : Of.Mentions)
    addMention(At);
  addPending();
  // From here on, the code found serves whichever texture it is given.
  for (const Texture &Next : llvm::concat<const Texture>(
           Given.Found.Textures, Given.Found.ConvertedTextures))
    if (!Wrappers.empty() && Next.Name != Of.Name)
      OtherTextures.insert(StringRef(Next.Name).split("##").first.rtrim());
  llvm::copy_if(Wrappers, std::back_inserter(Pending), [&](Place At) {
    return llvm::binary_search(All.companions(Of.first().File), At.File);
  });
  addPending();
  addUnnamedAboveLaunchers(Unit);
}

void Rebinders::addPending() {
  while (!Pending.empty()) {
    const Place Next = Pending.back();
    Pending.pop_back();
    if (!All.isDead(Next) && !isInDeviceCode(All[Next.File], Next.Token))
      addRebind(Next);
  }
}

/// Whether the field is an argument of the project's code, which may keep a
/// reference to it.
static bool isLent(const Lexed &Code, TokenRange Field) {
  if (Code.is(Field.Last + 1, "["))
    Field.Last = Code.closing(Field.Last + 1);
  const StringRef Callee = Code.text(Code.calleeOf(Code[Field.First].Bracket));
  return Code.isAny(Code.prev(Field.First), {"(", ",", "{"}) &&
         Code.isAny(Code.next(Field.Last), {")", ",", "}"}) &&
         !isKeyword(Callee) && !isLibraryName(Callee);
}

/// Whether a pointer or reference to the field may be made.
static bool aliasesField(const Lexed &Code, TokenId Texture, TokenId Field) {
  const TokenId Before = Code.prev(Code.qualifiedStart(Texture));
  return !Code.is(Field, "channelDesc") &&
         (Code.is(Before, "&") ||
          isLent(Code, {Code.qualifiedStart(Texture), Field}) ||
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

bool Rebinders::isMacro(Place Name) const {
  return !All.macrosNamed(All.companions(Name.File), All.text(Name)).empty();
}

void Rebinders::addRebind(Place At) {
  const Lexed &Code = All[At.File];
  const Scope *Lambda = Code.enclosing(At.Token, Scope::Lambda),
              *Function = Code.enclosing(At.Token, Scope::Function),
              &Around = Code.scopeOf(At.Token);
  if (const Directive *Macro = Code.macroAround(At.Token))
    addCallers(Code.text(Macro->Argument), All.companions(At.File));
  else if (Lambda)
    Found.push_back({At, {Lambda->Open, Lambda->Close}});
  else if (Function)
    addFunction(At.File, *Function);
  // A macro makes a function here, or the head of one.
  else if (isMacro(At) || (!Around.holdsGlobals() && Around.Is != Scope::Class))
    Found.push_back({At, {Around.Open, Around.Close}});
  else if (Around.Is == Scope::Class && Code.is(Code.next(At.Token), "("))
    addClass({At.File, Around.Name});
  else
    addOutsideFunctions(At);
}

/// Whether the file has something that cannot stand inside a function.
static bool isForFileScope(const Lexed &Code) {
  return llvm::any_of(Code.Scopes, [&](const Scope &Next) {
    return Next.Is == Scope::Namespace || Next.Is == Scope::Linkage ||
           (Next.Is == Scope::Function && !Next.Parent &&
            Code.followsType(Next.Name));
  });
}

/// Such code runs before `main`, unless it is for a thread's variable or its
/// file is included in a function.
void Rebinders::addOutsideFunctions(Place At) {
  const Lexed &Code = All[At.File];
  TokenId Outermost = At.Token;
  while (Code[Outermost].Bracket)
    Outermost = Code[Outermost].Bracket;
  if (headMayHave(All, All.companions(At.File), {At.File, Outermost},
                  {"thread_local"})) {
    RunsForAnyValue = true;
    Found.push_back({At});
  }
  if (isForFileScope(Code))
    return;
  for (const Place Directive : All.inclusionsOf(At.File))
    if (Uses.insert(Directive).second)
      Pending.push_back(Directive);
}

/// Whether an object may be destroyed where its class is not named: by
/// `delete`, or through a base.
static bool mayBeDeleted(const Sources &All, Place Class) {
  return llvm::any_of(
      All.occurrences(All.companions(Class.File), All.text(Class)),
      [&](Place At) {
        const Lexed &Code = All[At.File];
        return Code.is(Code.prev(Code.qualifiedStart(At.Token)), "new") ||
               (followsClassKey(Code, At.Token) &&
                Code.isAny(Code.next(At.Token), {":", "final"}));
      });
}

/// The files that may use a function or class: those that see one of its
/// declarations here, or repeat a function's. If no header declares it here, an
/// unrelated one may.
static std::vector<FileId> filesUsing(const Sources &All, Place Name,
                                      bool IsMember) {
  const StringRef Text = All.text(Name);
  std::vector<FileId> Result = All.companions(Name.File).vec();
  bool HasHeader = false;
  for (const Place At : All.mayDeclare(All.companions(Name.File), Text))
    if (isHeader(All.Files[At.File].Kind)) {
      HasHeader = true;
      llvm::append_range(Result, All.companions(At.File));
    }
  if (!IsMember)
    for (const FileId File : All.filesMentioning(Text))
      if (isCFamily(All.Files[File].Kind) &&
          (!HasHeader ||
           (!isHeader(All.Files[File].Kind) &&
            llvm::any_of(signaturesNamed(All, File, Text),
                         [](const Signature &S) { return !S.Body; }))))
        Result.push_back(File);
  sortUnique(Result);
  return Result;
}

static bool isOfObject(const Lexed &Code, const Scope &Function) {
  return Code.is(Code.prev(Function.Name), "~") ||
         isConstructor(Code, Function.Name);
}

static bool hasLibraryBase(const UnitView &Unit, StringRef Class,
                           unsigned Depth = 0) {
  return llvm::any_of(classesNamed(Unit, Class), [&](const ClassShape &Shape) {
    const Lexed &Code = Unit.All[Shape.File];
    return llvm::any_of(Shape.Bases, [&](TokenRange Base) {
      const StringRef Name = Code.text(nameBefore(Code, Base.Last + 1));
      return Depth > MostAliases || classesNamed(Unit, Name).empty() ||
             (Name != Class && hasLibraryBase(Unit, Name, Depth + 1));
    });
  });
}

/// Whether the language or a library may call the function by itself: under a
/// name that the standard's requirements on types give, or as an override.
static bool mayBeCalledByLibrary(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const StringRef Text = All.text(Name);
  if (isOneOf(Text, {"begin", "end", "get", "swap"}))
    return true;
  const Scope &Around = Code.scopeOf(Name.Token);
  const TokenId Class =
      Around.Is == Scope::Class ? Around.Name : Code.qualifierOf(Name.Token);
  if (!Class || isConstructor(Code, Name.Token) ||
      Code.is(Code.prev(Name.Token), "~"))
    return false;
  return Text.starts_with("try_lock") ||
         isOneOf(Text,
                 {"lock",      "unlock",     "lock_shared",  "unlock_shared",
                  "push_back", "push_front", "emplace_back", "insert",
                  "pop_back",  "pop_front",  "front",        "back",
                  "size",      "empty",      "data",         "rbegin",
                  "rend",      "allocate",   "deallocate",   "construct",
                  "destroy"}) ||
         hasLibraryBase(All.unit(All.Files.unitsOf(Name.File).front()),
                        Code.text(Class));
}

/// The callers of a launcher lead to most of a program, so they are followed
/// only within the unit, to find operators, constructors and destructors. The
/// search by names finds the others.
void Rebinders::addUnnamedAboveLaunchers(ArrayRef<FileId> Unit) {
  std::set<std::pair<StringRef, bool>> Followed;
  while (!Launchers.empty()) {
    const Place Name = Launchers.back();
    Launchers.pop_back();
    const Lexed &Home = All[Name.File];
    const bool IsMacro = Home.definesMacro(Name.Token),
               MayBeMethod = Home.scopeOf(Name.Token).Is == Scope::Class ||
                             Home.qualifierOf(Name.Token) ||
                             Home[Name.Token].Directive;
    if (!Followed.emplace(All.text(Name), MayBeMethod).second)
      continue;
    for (const Place At : All.occurrences(Unit, All.text(Name))) {
      const Lexed &Code = All[At.File];
      if (!Code.isCode(At.Token) || isInDeviceCode(Code, At.Token) ||
          (!IsMacro &&
           (!callAfter(Code, At.Token) || Code.followsType(At.Token))) ||
          (!MayBeMethod && Code.isAny(Code.prev(At.Token), {".", "->"})))
        continue;
      const Scope *Function = Code.enclosing(At.Token, Scope::Function);
      if (const Scope *Caller =
              Function ? Function : constructorInitializing(Code, At.Token)) {
        if (isOfObject(Code, *Caller) || Code.headHas(*Caller, {"operator"}))
          addFunction(At.File, *Caller);
        else
          Launchers.push_back({At.File, Caller->Name});
        addPending();
      } else if (const Directive *Macro = Code.macroAround(At.Token)) {
        Launchers.push_back({At.File, Macro->Argument});
      }
    }
  }
}

void Rebinders::addFunction(FileId File, const Scope &Body) {
  const Lexed &Code = All[File];
  if (!Bodies.insert({File, Body.Open}).second)
    return;
  const Place Name{File, Body.Name ? Body.Name : Body.Open};
  const StringRef Text = Code.text(Body.Name);
  const bool IsDestructor = Code.is(Code.prev(Body.Name), "~"),
             IsOfObject = isOfObject(Code, Body);
  if (!IsOfObject && OtherTextures.empty())
    Names.insert(Text);
  for (TokenId T = Body.Head; T < Body.Open; ++T)
    if (Code.is(T, "operator")) {
      Operators.insert(Code.isName(T + 1) ? "" : Code.text(T + 1));
      RunsForAnyValue |= Code[T + 1].Is == Token::String;
    }
  if (!Code.isName(Body.Name) || Code.headHas(Body, {"operator"}) ||
      mayBeCalledByLibrary(All, Name) ||
      Code.enclosing(Body.Head, Scope::Function) || isMacro(Name) ||
      Code[Body.Name].Branch != Code[Body.Open].Branch ||
      Code[Body.Close].Branch != Code[Body.Open].Branch ||
      All.pastes(All.companions(File).vec()).canMake(Text))
    return Found.push_back({Name, {Body.Open, Body.Close}});
  if (IsDestructor && mayBeDeleted(All, Name))
    Found.push_back({Name, {Body.Open, Body.Close}, Text});
  if (IsOfObject)
    return addClass(Name);
  if (llvm::any_of(llvm::seq(Body.Open, Body.Close),
                   [&](TokenId T) { return Code.opensLaunch(T); }))
    return Launchers.push_back(Name);
  const bool IsLocal = Code.headHas(Body, {"static"}) ||
                       Code.inUnnamedNamespace(Body.Name) ||
                       Code.scopeOf(Body.Name).Is == Scope::Class;
  addCallers(Text, IsLocal
                       ? All.companions(File).vec()
                       : filesUsing(All, Name, Code.qualifierOf(Body.Name)));
}

/// For a call of a wrapper. One that names this texture too is a mention.
bool Rebinders::isForOtherTexture(const Lexed &Code, TokenId Callee) const {
  const CallSyntax Call = callAfter(Code, Callee).value_or(CallSyntax());
  return llvm::any_of(llvm::seq(Call.Open, Call.Close), [&](TokenId T) {
    return OtherTextures.contains(Code.text(T)) &&
           Code.isAny(Code.prev(T), {"(", ",", "&"}) &&
           Code.isAny(Code.next(T), {")", ",", "##"});
  });
}

/// Such a function runs only from its library's event loop.
static bool isWindowCallback(const Lexed &Code, TokenId Name) {
  const StringRef Taker = Code.text(Code.calleeOf(Code[Name].Bracket));
  return Taker.starts_with("glut") || Taker.starts_with("glfwSet");
}

void Rebinders::addCallers(StringRef Name, ArrayRef<FileId> Within) {
  for (const Place At : All.occurrences(Within, Name)) {
    const Lexed &Code = All[At.File];
    if (!Code.isCode(At.Token) || isForOtherTexture(Code, At.Token) ||
        !Uses.insert(At).second)
      continue;
    if (isMacro(At) ||
        (callAfter(Code, At.Token) && !Code.followsType(At.Token)))
      Pending.push_back(At);
    else if (!Code.isAny(Code.prev(At.Token), {".", "->"}) &&
             !Code.followsType(At.Token) &&
             !Code.isInUsingDeclaration(At.Token) &&
             !isInDeviceCode(Code, At.Token) &&
             !isWindowCallback(Code, At.Token))
      Found.push_back({At});
  }
}

/// The class among whose bases the token stands.
static TokenId derivedClassOf(const Lexed &Code, TokenId Base) {
  const auto Derived = llvm::find_if(Code.Scopes, [&](const Scope &Next) {
    return Next.Is == Scope::Class && Next.Head < Base && Base < Next.Open;
  });
  return Derived == Code.Scopes.end() ? Base : Derived->Name;
}

/// For a class that rebinds when an object is made or destroyed.
void Rebinders::addClass(Place Class) {
  const StringRef Name = All.text(Class);
  if (!Class || !Classes.insert(Name).second)
    return;
  for (const Place At :
       All.occurrences(filesUsing(All, Class, /*IsMember=*/true), Name)) {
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
        Code.isAny(Start, {"typedef", "using"})) {
      Found.push_back({At, {}, Name});
      Operators.insert({"[", "="});
    } else if (Code.isAny(Before, {":", "public", "protected", "private"}) &&
               Code.isAny(After, {"{", ","}))
      addClass({At.File, derivedClassOf(Code, At.Token)});
    else if (Around.Is == Scope::Class && !Code[At.Token].Bracket)
      addClass({At.File, Around.Name});
    else if (Code.enclosing(At.Token, Scope::Function))
      Pending.push_back(At);
    else
      addOutsideFunctions(At);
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
