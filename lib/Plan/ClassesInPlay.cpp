#include "Plan/ClassesInPlay.h"
#include "Plan/DeclaredTypes.h"
#include "Plan/Libraries.h"
#include "Plan/RebindTypes.h"
#include "Scan/ClassShape.h"
#include "Scan/Signatures.h"

namespace texmigrate {

void ClassesInPlay::add(Stretch::Kind Is, FileId Main, FileId File,
                        TokenRange Tokens) {
  const Stretch Next{Is, Main, File, Tokens.First, Tokens.Last};
  if (Tokens && Added.insert(Next).second)
    Pending.push_back(Next);
}

void ClassesInPlay::addStart(FileId Main, FileId File, TokenRange Tokens) {
  add(Stretch::Start, Main, File, Tokens);
}

void ClassesInPlay::addReached(FileId Main, FileId File, TokenRange Tokens) {
  add(Stretch::Reached, Main, File, Tokens);
}

void ClassesInPlay::addResultOf(FileId Main, Place Keyword,
                                bool HasKnownOperands) {
  const Lexed &Code = All[Keyword.File];
  TokenRange Tokens = statementAround(Code, Keyword.Token);
  if (const Scope *Body = definitionAt(Code, Keyword.Token))
    Tokens.Last = Body->Close;
  if (!Code[Keyword.Token].Directive || HasKnownOperands)
    return add(Stretch::Declaration, Main, Keyword.File, Tokens);
  // Each use of the macro makes another operator, so its arguments would bring
  // in every type of a vector library.
  for (const TokenId T : llvm::seq(Tokens.First, Keyword.Token))
    if (Code.isName(T) && Code.isCode(T) && !isKeyword(Code.text(T)) &&
        !Code.is(T + 1, "##") && !Code.is(T - 1, "##"))
      addName(Main, Code.text(T));
}

const std::set<StringRef> *ClassesInPlay::classes() {
  while (!IsAny && !Pending.empty()) {
    const Stretch Next = Pending.back();
    Pending.pop_back();
    read(Next);
  }
  return IsAny ? nullptr : &Classes;
}

void ClassesInPlay::read(const Stretch &Next) {
  const Lexed &Code = All[Next.File];
  const bool IsDeclaration = Next.Is == Stretch::Declaration;
  if (!IsDeclaration)
    addSurroundings(Next);
  // A template's parameters stand for types that are in play already.
  std::map<StringRef, TokenId> ParameterEnds;
  auto AddParameters = [&](TokenId Head) {
    for (const StringRef Name : parametersOf(Code, Head)) {
      const TokenId End = statementAround(Code, Head).Last;
      ParameterEnds[Name] = std::max(End, Code.closing(End + 1));
    }
  };
  for (const Scope *Around = &Code.scopeOf(Next.Last); !Around->holdsGlobals();
       Around = &Code.Scopes[Around->Parent])
    AddParameters(Around->Head);

  for (TokenId T = Next.First; T <= Next.Last && !IsAny; ++T) {
    if (IsDeclaration)
      T = passOverUntyped(All, Next.Main, {Next.File, T});
    AddParameters(T);
    IsAny |= Code.directiveOf(T).Keyword == "include";
    const StringRef Name = Code.text(T);
    if (Code.isName(T) && typeAliasedAt(Code, T))
      Aliases.insert({Next.File, T});
    if (Code.is(T + 1, "##") && !Code.is(T - 1, "##") && Name != "," &&
        !(IsDeclaration && Code.followsType(T) && Code.is(T + 3, "(")))
      addPasted(Next.Main, {Next.File, T});
    if (!Code.isName(T) || Code.isAny(Code.prev(T), {".", "->", "##"}) ||
        Code.is(T + 1, "##") || isKeyword(Name) || isBuiltinType(Name) ||
        isDeclarator(Code, T) ||
        (IsDeclaration && Code.is(T - 1, ",") && !Code[T].Bracket &&
         T > Next.First && isNewNameOf(Code, statementAround(Code, T), T)))
      continue;
    if (Code.isMacroParameter(T) && IsDeclaration)
      addArguments(Next.Main, {Next.File, T});
    if (!Code.isCode(T) || (T <= ParameterEnds[Name] && !Code.qualifierOf(T)))
      continue;
    const bool IsKnown =
        (!IsDeclaration && isLocalVariable(All, {Next.File, T})) ||
        addName(Next.Main, Name);
    // A macro may declare it under a name that it pastes.
    if (Next.Is == Stretch::Start && !addLocal(Next.Main, {Next.File, T}) &&
        !IsKnown && !isLibraryName(Name) && !Code.is(T + 1, "::"))
      IsAny |= All.pastes(All.Files.closure(Next.Main).vec()).canMake(Name);
  }
}

/// A method has the members of its class, and a template the types of its
/// users.
void ClassesInPlay::addSurroundings(const Stretch &Next) {
  const Lexed &Code = All[Next.File];
  const bool IsStart = Next.Is == Stretch::Start;
  // A macro's names mean something else at each use.
  IsAny |= IsStart && Code.macroAround(Next.First);
  for (const Scope *Around = &Code.scopeOf(Next.Last); !Around->holdsGlobals();
       Around = &Code.Scopes[Around->Parent]) {
    const TokenId Class = Around->Is == Scope::Class
                              ? Around->Name
                              : Code.qualifierOf(Around->Name);
    for (TokenId Outer = Class; Outer; Outer = Code.qualifierOf(Outer))
      addName(Next.Main, Code.text(Outer));
    if (!IsStart || Around->Is > Scope::Lambda)
      continue;
    unsigned Heads = 0;
    for (const TokenId T : llvm::seq(Around->Head, Around->Open)) {
      Heads += Code.is(T, "template") && !Code.is(T + 2, ">") &&
               !Code.isAny(T - 1, {"<", ","});
      // Such a template is used without being named.
      IsAny |= (Code.is(T, "auto") && Code[T].Bracket) ||
               (Code.is(T, "]") && Code.is(T + 1, "<"));
    }
    const bool IsOfTemplate =
        Class != Around->Name && Code.is(Code.next(Class), "<");
    if (Heads && IsOfTemplate)
      addUsersOf(Next.Main, {Next.File, Class});
    if (Heads > IsOfTemplate)
      addUsersOf(Next.Main, {Next.File, Around->Name});
  }
}

void ClassesInPlay::addUsersOf(FileId Main, Place Template) {
  const StringRef Name = All.text(Template);
  const ArrayRef<FileId> Files = All.Files.closure(Main);
  if (!Templates.emplace(Main, Name).second)
    return;
  const bool IsClass = classDefinedAt(All[Template.File], Template.Token) ||
                       All[Template.File].is(Template.Token + 1, "<");
  IsAny |= !All[Template.File].isName(Template.Token) ||
           isOneOf(Name, {"operator", "begin", "end"}) ||
           isConstructor(All[Template.File], Template.Token) ||
           !All.macrosNamed(Files, Name).empty() ||
           All.pastes(Files.vec()).canMake(Name);
  for (const Place At : All.occurrences(Files, Name)) {
    const Lexed &Code = All[At.File];
    const TokenRange Statement = statementAround(Code, At.Token);
    const bool HasArguments = Code.is(Code.next(At.Token), "<") ||
                              (!IsClass && Code.is(Code.next(At.Token), "("));
    if (!Code.isCode(At.Token) || At == Template ||
        (!HasArguments &&
         (followsClassKey(Code, At.Token) || isInClass(Code, At.Token, Name) ||
          Code.is(Code.prev(At.Token), "~") || isConstructor(Code, At.Token))))
      continue;
    // Its arguments are then deduced, or come through an alias or a base.
    IsAny |= !HasArguments || (Code.is(Statement.First, "template") &&
                               Code.is(Statement.First + 1, "<") &&
                               hasWord(Code, Statement, "using"));
    add(Stretch::Start, Main, At.File, Statement);
    if (const Scope &Body = Code.scopeOf(Statement.Last + 2);
        Body.Open == Statement.Last + 1 && Body.Is <= Scope::Function)
      add(Stretch::Start, Main, At.File, {Body.Close, Body.Close});
  }
}

/// False unless the function around the name may declare it.
bool ClassesInPlay::addLocal(FileId Main, Place Name) {
  const Lexed &Code = All[Name.File];
  const Scope *Function = Code.enclosing(Name.Token, Scope::Function);
  if (!Function) {
    // As in a function whose head a macro makes.
    IsAny |= Code.enclosing(Name.Token, Scope::Block) ||
             Code.enclosing(Name.Token, Scope::Lambda);
    return false;
  }
  // A local class sees the types of the function around it.
  while (const Scope *Outer = Code.enclosing(Function->Head, Scope::Function))
    Function = Outer;
  const auto [Known, IsNew] =
      Locals.try_emplace({{Name.File, Function->Open}, All.text(Name)});
  if (!IsNew)
    return Known->second;
  const ArrayRef<TokenId> Uses = All.occurrences(Name.File, All.text(Name));
  const auto *First = llvm::lower_bound(Uses, Function->Head);
  for (const TokenId T :
       llvm::make_range(First, llvm::lower_bound(Uses, Function->Close))) {
    const bool MayDeclare =
        mayBeDeclaredAt(Code, T) || isInMacroCall(All, Main, {Name.File, T});
    // Whatever its syntax, a declaration comes before the uses.
    if (!MayDeclare && T != *First)
      continue;
    TokenRange Declaration = statementAround(Code, T);
    if (const TokenId List = Code[T].Bracket;
        T < Function->Open && List && Code.prev(List) == Function->Name)
      for (const TokenRange Item : Code.items(List, Code.closing(List), true))
        if (Item.contains(T))
          Declaration = Item;
    add(Stretch::Start, Main, Name.File, Declaration);
    Known->second |= MayDeclare;
  }
  return Known->second;
}

/// False unless a declaration outside functions spells the name out.
bool ClassesInPlay::addName(FileId Main, StringRef Name) {
  const auto [Known, IsNew] = Names.try_emplace({Main, Name.str()});
  if (!IsNew)
    return Known->second;
  const ArrayRef<FileId> Files = All.Files.closure(Main);
  bool IsDeclared = false;
  std::vector<Place> InMacroCalls;
  for (const Place At : All.mayDeclare(Files, Name)) {
    const Lexed &Code = All[At.File];
    const TokenId T = At.Token;
    const bool IsGlobal = Code.scopeOf(T).holdsGlobals(),
               IsPointer = Code.is(Code.prev(Code.prev(T)), "(") &&
                           Code.isAny(Code.prev(T), {"*", "&"});
    if (Code.definesMacro(T)) {
      const Directive &Macro = Code.directiveOf(T);
      add(Stretch::Reached, Main, At.File, {Macro.Body, Macro.Tokens.Last});
    } else if (const Scope *Class = classDefinedAt(Code, T)) {
      Classes.insert(Code.text(T));
      add(Stretch::Declaration, Main, At.File, {Class->Head, Class->Close});
    } else if (IsGlobal && (!Code[T].Bracket || IsPointer) &&
               mayBeDeclaredAt(Code, T)) {
      TokenRange Tokens = statementAround(Code, T);
      if (!isNewNameOf(Code, Tokens, T))
        continue;
      if (const Scope *Body = definitionAt(Code, T))
        Tokens.Last = Body->Close;
      add(Stretch::Declaration, Main, At.File, Tokens);
    } else if (!isDeclarator(Code, T)) {
      if (IsGlobal && Code.isCode(T) && !Code[Code[T].Bracket].Bracket &&
          Code.isWholeArgument({T, T}) && isInMacroCall(All, Main, At))
        InMacroCalls.push_back(At);
      continue;
    }
    IsDeclared = true;
  }
  if (IsDeclared)
    return Known->second = true;
  for (const Place At : InMacroCalls) {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code[At.Token].Bracket;
    add(Stretch::Declaration, Main, At.File,
        {statementAround(Code, Open).First, Code.closing(Open)});
  }
  return false;
}

void ClassesInPlay::addArguments(FileId Main, Place Parameter) {
  forEachMacroUse(All, Main, Parameter, [&](FileId File, auto Argument) {
    const TokenRange Tokens = Argument(Parameter.Token);
    add(Stretch::Declaration, Main, File, Tokens);
  });
}

void ClassesInPlay::addPasted(FileId Main, Place First) {
  const Lexed &Home = All[First.File];
  forEachMacroUse(All, Main, First, [&](FileId File, auto Argument) {
    const Lexed &Code = All[File];
    std::string Name;
    bool IsPlain = true;
    TokenId T = First.Token;
    for (; T == First.Token || Home.is(T - 1, "##"); T += 2) {
      const TokenRange Piece =
          Home.isMacroParameter(T) ? Argument(T) : TokenRange();
      IsPlain &=
          Piece.First == Piece.Last && !Code.isMacroParameter(Piece.First);
      Name += Piece ? Code.text(Piece.First) : Home.text(T);
    }
    // The search does not follow a call by a pasted name either.
    IsAny |= !IsPlain && !Home.is(T - 1, "(");
    if (!isBuiltinType(Name))
      addName(Main, Name);
  });
}

bool ClassesInPlay::mayUseAlias(Place Name) {
  return !classes() || Aliases.contains(Name);
}

bool ClassesInPlay::mayHave(FileId Main, const Operands &Needed) {
  auto IsNamed = [&](const std::string &Type) {
    return Names.contains({Main, Type}) || Classes.contains(Type);
  };
  return !classes() ||
         (llvm::all_of(Needed.All, IsNamed) &&
          (Needed.MayBeAny || llvm::any_of(Needed.OneOf, IsNamed)));
}

} // namespace texmigrate
