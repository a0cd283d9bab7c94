#include "Scan/ObjectTemplates.h"
#include "Scan/ClassShape.h"
#include "Syntax/Macros.h"

namespace texmigrate {

SmallVector<TokenRange, 4> templateParametersAt(const Lexed &Code,
                                                TokenId Head) {
  SmallVector<TokenRange, 4> Parameters;
  while (Code.is(Head, "template") && Code.is(Code.next(Head), "<")) {
    const TokenId Close = Code.closingAngle(Code.next(Head));
    Parameters.append(Code.items(Code.next(Head), Close, true));
    Head = Code.next(Close);
  }
  return Parameters;
}

static TokenId typeDeclaredBy(const Lexed &Code, TokenRange Parameter) {
  return Code.isAny(Parameter.First, {"class", "typename"}) &&
                 Code.isName(Parameter.First + 1)
             ? Parameter.First + 1
             : 0;
}

/// As in `template <class> class Name`, which may have a default.
static TokenId templateDeclaredBy(const Lexed &Code, TokenRange Parameter) {
  const TokenId Key = Code.next(Code.closingAngle(Parameter.First + 1));
  return Code.is(Parameter.First, "template")
             ? typeDeclaredBy(Code, {Key, Parameter.Last})
             : 0;
}

SmallVector<TokenId> typeParametersAt(const Lexed &Code, TokenId Head) {
  SmallVector<TokenId> Names;
  for (const TokenRange Next : templateParametersAt(Code, Head))
    Names.push_back(typeDeclaredBy(Code, Next));
  return Names;
}

static bool mentions(const Lexed &Code, TokenRange Tokens, StringRef Word) {
  return llvm::any_of(llvm::seq_inclusive(Tokens.First, Tokens.Last),
                      [&](TokenId T) { return Code.is(T, Word); });
}

SmallVector<TokenRange, 4> templateArgumentsOf(const UnitView &Unit,
                                               Place Name) {
  const Lexed &Code = Unit.All[Name.File];
  const TokenId Open = Code.next(Name.Token),
                Close = Code.is(Open, "<") ? Code.closingAngle(Open) : 0;
  if (!Close || llvm::any_of(llvm::seq(Open, Close), [&](TokenId T) {
        return Code[T].Directive || Code.is(T, "...") ||
               (Code.isName(T) &&
                mayStandFor(Unit.All, Unit.Files, Code.text(T), {","}));
      }))
    return {};
  return Code.items(Open, Close, true);
}

std::optional<SmallVector<TokenId>> parametersTaking(const UnitView &Unit,
                                                     Place Name,
                                                     const Scope &Body,
                                                     size_t Index) {
  const Lexed &Code = Unit.All[Name.File];
  const SmallVector<TokenRange, 4> Parameters =
      templateParametersAt(Code, Body.Head);
  SmallVector<TokenId> Result;
  if (!Code.is(Code.next(Name.Token), "<")) {
    if (Index >= Parameters.size() || !typeDeclaredBy(Code, Parameters[Index]))
      return std::nullopt;
    return SmallVector<TokenId>{typeDeclaredBy(Code, Parameters[Index])};
  }
  // A specialization's own arguments say which of its parameters go where.
  const SmallVector<TokenRange, 4> Patterns = templateArgumentsOf(Unit, Name);
  auto MayTake = [&](TokenId Parameter) {
    return Index >= Patterns.size() ||
           llvm::any_of(
               llvm::seq_inclusive(Patterns[Index].First, Patterns[Index].Last),
               [&](TokenId T) {
                 return mayStandFor(Unit.All, Unit.Files, Code.text(T),
                                    {Code.text(Parameter)});
               });
  };
  for (const TokenRange Next : Parameters) {
    if (const TokenId Type = typeDeclaredBy(Code, Next)) {
      if (MayTake(Type))
        Result.push_back(Type);
    } else if ((Code.is(Next.First, "template") ||
                mentions(Code, Next, "...")) &&
               MayTake(Next.Last)) {
      return std::nullopt;
    }
  }
  return Result;
}

bool isNamedOnlyInSight(const UnitView &Unit, StringRef Name) {
  const Sources &All = Unit.All;
  return !All.pastes(Unit.Files.vec()).canMake(Name) &&
         llvm::all_of(All.occurrences(Unit.Files, Name), [&](Place At) {
           const Lexed &Code = All[At.File];
           return All.Files.unitsOf(At.File).size() == 1 &&
                  (!Code[At.Token].Directive ||
                   (!Code.definesMacro(At.Token) &&
                    Unit.expansionsOf(At).empty()));
         });
}

bool isNamedElsewhere(const UnitView &Unit, StringRef Name) {
  return llvm::any_of(Unit.All.filesMentioning(Name), [&](FileId File) {
    return isCFamily(Unit.All.Files[File].Kind) && !Unit.contains(File) &&
           !Unit.All.occurrences(File, Name).empty();
  });
}

namespace {

/// Goes from a template template parameter to each use of its template.
class GivenTemplates {
public:
  explicit GivenTemplates(const UnitView &Unit) : Unit(Unit), All(Unit.All) {}

  struct Parameter {
    TokenId Head = 0; ///< Of the statement that declares it.
    size_t Index = 0;
    TokenRange Tokens;
  };
  static std::optional<Parameter> parameterNamed(const Lexed &Code,
                                                 TokenId Name);

  /// False if a template may be given that is not among `Classes` now.
  bool followParameter(FileId File, const Parameter &Declared);

  std::set<StringRef> Classes;

private:
  bool followPosition(StringRef Template, size_t Index, bool IsClass);
  bool followArgument(FileId File, TokenRange Argument);

  const UnitView &Unit;
  const Sources &All;
  std::set<std::pair<StringRef, size_t>> Followed;
};

} // namespace

std::optional<GivenTemplates::Parameter>
GivenTemplates::parameterNamed(const Lexed &Code, TokenId Name) {
  TokenId Head = Code.wholeStatementStart(Name);
  for (const Scope *Around = &Code.scopeOf(Name); Head;
       Head = Around->Head, Around = &Code.Scopes[Around->Parent])
    for (const auto &[Index, Next] :
         llvm::enumerate(templateParametersAt(Code, Head)))
      if (Code.is(templateDeclaredBy(Code, Next), Code.text(Name)))
        return Parameter{Head, Index, Next};
  return std::nullopt;
}

bool GivenTemplates::followParameter(FileId File, const Parameter &Declared) {
  const Lexed &Code = All[File];
  const StringRef Name = Code.text(Declared.Tokens.Last);
  const auto Body = llvm::partition_point(
      Code.Scopes, [&](const Scope &S) { return S.Open < Declared.Head; });
  if (Body == Code.Scopes.end() || Body->Head != Declared.Head || !Body->Name ||
      templateDeclaredBy(Code, Declared.Tokens) != Declared.Tokens.Last)
    return false;
  const bool IsClass = Body->Is == Scope::Class;
  const TokenId Qualifier = Code.qualifierOf(Body->Name);
  // A specialization, or a method outside its class, spells out the position.
  if (const TokenId Class = IsClass ? Body->Name : Qualifier;
      Code.is(Code.next(Class), "<")) {
    for (const auto &[Index, Pattern] :
         llvm::enumerate(templateArgumentsOf(Unit, {File, Class})))
      if (Code.spell(Pattern) == Name)
        return followPosition(Code.text(Class), Index, /*IsClass=*/true);
    return false;
  }
  // A function's parameters may let it be deduced.
  return !Qualifier &&
         (IsClass || (!Code.is(Body->Name, "operator") &&
                      !mentions(Code, {Body->Name, Body->Open}, Name))) &&
         followPosition(Code.text(Body->Name), Declared.Index, IsClass);
}

bool GivenTemplates::followPosition(StringRef Template, size_t Index,
                                    bool IsClass) {
  if (!Followed.emplace(Template, Index).second)
    return true;
  if (!isNamedOnlyInSight(Unit, Template))
    return false;
  return llvm::all_of(All.occurrences(Unit.Files, Template), [&](Place At) {
    const Lexed &Code = All[At.File];
    if (Code[At.Token].Directive || All.isDead(At))
      return true;
    if (Code.is(Code.next(At.Token), "<")) {
      const SmallVector<TokenRange, 4> Given = templateArgumentsOf(Unit, At);
      return Index < Given.size() && followArgument(At.File, Given[Index]);
    }
    // Any declaration may have a default. Elsewhere the bare name may be handed
    // on, or have its arguments deduced.
    if (const SmallVector<TokenRange, 4> Head =
            templateParametersAt(Code, Code.statementStart(At.Token));
        Index < Head.size() && mentions(Code, Head[Index], "="))
      return false;
    return IsClass
               ? Code.isAny(Code.prev(At.Token), {"struct", "class", "~"}) ||
                     isConstructor(Code, At.Token)
               : Code.followsType(At.Token);
  });
}

bool GivenTemplates::followArgument(FileId File, TokenRange Argument) {
  const Lexed &Code = All[File];
  const StringRef Name = Code.text(Argument.Last);
  if (!Code.isName(Argument.Last) ||
      Code.qualifiedStart(Argument.Last) != Argument.First ||
      Code.isAny(Code.qualifierOf(Argument.Last), {"std", "thrust", "cub"}))
    return false;
  if (const std::optional<Parameter> Outer =
          parameterNamed(Code, Argument.Last);
      Outer && Argument.First == Argument.Last)
    return followParameter(File, *Outer);
  if (!Classes.insert(Name).second)
    return true;
  // A macro or an alias of that name could stand for another class.
  return !classesNamed(Unit, Name).empty() &&
         llvm::none_of(All.occurrences(Unit.Files, Name), [&](Place At) {
           const Lexed &Home = All[At.File];
           return Home.definesMacro(At.Token) ||
                  Home.is(Home.prev(At.Token), "using");
         });
}

bool isGivenTemplate(const Lexed &Code, TokenId Name) {
  return GivenTemplates::parameterNamed(Code, Name).has_value();
}

std::optional<std::set<StringRef>> templatesMeantBy(const UnitView &Unit,
                                                    Place Name) {
  const Lexed &Code = Unit.All[Name.File];
  const std::optional<GivenTemplates::Parameter> Declared =
      GivenTemplates::parameterNamed(Code, Name.Token);
  if (!Declared || Code.qualifierOf(Name.Token))
    return std::set{Code.text(Name.Token)};
  // Without a use in the unit, it may be meant for code outside.
  GivenTemplates Given(Unit);
  if (!Given.followParameter(Name.File, *Declared) || Given.Classes.empty())
    return std::nullopt;
  return std::move(Given.Classes);
}

} // namespace texmigrate
