// Follows typedefs and macros that stand for a texture type into the files that
// use them.

#include "Scan/Declarations.h"

namespace texmigrate {

/// An alias in a class or function is only meant there, or behind that class's
/// name.
static bool canMean(const Sources &All, Place Use, Place Definition) {
  const Lexed &Code = All[Use.File], &Home = All[Definition.File];
  const Scope &Owner = Home.scopeOf(Definition.Token);
  if (Code.isAny(Code.prev(Use.Token), {".", "->"}) || !Code.isCode(Use.Token))
    return false;
  const TokenId Qualifier = Code.qualifierOf(Use.Token);
  if (Owner.holdsGlobals() || Home.definesMacro(Definition.Token))
    return !Qualifier || StringRef(Home.namespaceOf(Definition.Token))
                             .contains(Code.text(Qualifier).str() + "::");
  if (Qualifier)
    return Code.text(Qualifier) == Home.text(Owner.Name);
  return Use.File == Definition.File &&
         TokenRange{Owner.Open, Owner.Close}.contains(Use.Token);
}

static bool definesAlias(const Lexed &Code, TokenId Name) {
  if (Code.is(Code.prev(Name), "using"))
    return Code.is(Code.next(Name), "=");
  return Code.isAny(Code.next(Name), {";", ","}) && !Code[Name].Bracket &&
         Code.is(Code.statementStart(Name), "typedef");
}

static TokenRange extentOfAlias(const Lexed &Code, TokenId Name,
                                bool TakesArguments) {
  TokenRange Whole{Code.qualifiedStart(Name), Name};
  if (Code.is(Code.prev(Whole.First), "typename"))
    Whole.First = Code.prev(Whole.First);
  const TokenId After = Code.next(Name);
  if (Code.is(After, "<"))
    Whole.Last = std::max(Name, Code.closingAngle(After));
  else if (TakesArguments && Code.is(After, "("))
    Whole.Last = std::max(Name, Code.closing(After));
  return Whole;
}

void followAliases(const Sources &All, Survey &Found) {
  std::map<Place, unsigned> TypeAt;
  std::set<Place> Definitions;
  std::map<unsigned, Place> OtherMeaning;
  for (unsigned Done = 0; Done < Found.Aliases.size();) {
    // One generation at a time, so that a use knows the definitions in all
    // branches before it is read.
    const unsigned FirstNew = Found.Types.size();
    for (const Alias &Next : ArrayRef(Found.Aliases).drop_front(Done))
      Definitions.insert(Next.Name);
    for (; Done < Found.Aliases.size(); ++Done) {
      const Alias &Next = Found.Aliases[Done];
      const Lexed &Home = All[Next.Name.File];
      const TypeUse Meaning = Found.Types[Next.Type];
      const Directive &Macro = Home.directiveOf(Next.Name.Token);
      const ArrayRef<FileId> Within = All.companions(Next.Name.File);
      All.index(Within);
      for (const Place Use : All.occurrences(Within, All.text(Next.Name))) {
        const Lexed &Code = All[Use.File];
        if (Definitions.contains(Use) || !canMean(All, Use, Next.Name) ||
            Found.Others->isForeign(Use))
          continue;
        if (definesAlias(Code, Use.Token)) {
          if (Use.File == Next.Name.File &&
              Code[Use.Token].Scope == Home[Next.Name.Token].Scope)
            OtherMeaning[Done] = Use;
          continue;
        }
        const auto [Known, IsNew] = TypeAt.try_emplace(Use, Found.Types.size());
        if (IsNew)
          Found.Types.push_back(
              {Use,
               extentOfAlias(Code, Use.Token,
                             Macro.Argument == Next.Name.Token &&
                                 Macro.FunctionLike),
               Meaning.IsSurface, Meaning.Converted, true});
        TypeUse &Added = Found.Types[Known->second];
        Added.Aliases.push_back(Done);
        Added.OnlyForOldCuda &=
            Meaning.OnlyForOldCuda || Found.Guards->isOnlyForOldCuda(Use);
      }
    }
    for (unsigned Type = FirstNew; Type < Found.Types.size(); ++Type) {
      const TypeUse &Use = Found.Types[Type];
      if (!Use.Converted)
        Found.Sites.push_back({Use.At, nullptr, Use.OnlyForOldCuda});
      readDeclarators(All, Found, Type);
    }
  }

  for (const Declaration &Declared : Found.Declarations) {
    const TypeUse &Use = Found.Types[Declared.Type];
    const Lexed &Code = All[Declared.File];
    std::vector<Conjunction> AsTexture;
    Place Other;
    for (const unsigned Index : Use.Aliases) {
      const Place Name = Found.Aliases[Index].Name;
      AsTexture.push_back(
          conditionsOf(All[Name.File], All[Name.File][Name.Token].Branch));
      if (const auto Known = OtherMeaning.find(Index);
          Known != OtherMeaning.end() && !Definitions.contains(Known->second))
        Other = Known->second;
    }
    if (Other && !Use.Converted &&
        !implies(conditionsOf(Code, Code[Use.At.Token].Branch), AsTexture))
      Found.Obstacles.insert({Use.At, Why::AliasHasOtherMeaning});
  }
}

} // namespace texmigrate
