#include "Scan/ObjectTypes.h"
#include "Scan/Signatures.h"

namespace texmigrate {

TokenId anglesAround(const Lexed &Code, TokenRange Type) {
  for (TokenId T = Type.First, Start = Code.statementStart(T); T > Start; --T)
    if (Code.is(T, "<") && T < Type.First && Code.isName(Code.prev(T)) &&
        Code.closingAngle(T) >= Type.Last)
      return T;
  return 0;
}

/// For `Type name ...;` in a function.
static void classifyLocal(const Lexed &Code, TypeMention &Result) {
  const TokenId After = Code.next(Result.Name);
  TokenId Value = Code.is(After, "=") ? Code.next(After) : After;
  if (Code.is(After, "=") && !Code.is(Value, "{")) {
    // Anything else may be converted by a constructor.
    const bool IsObject = Code.is(Code.next(Value), ";")
                              ? Code.isName(Value)
                              : Code.spell({Value, Value + Result.Type.Last -
                                                       Result.Type.First}) ==
                                    Code.spell(Result.Type);
    const TokenId First = Value;
    while (Value && !Code.isAny(Value, {";", "(", "{"}))
      Value = Code.next(Value);
    if (!Code.is(Code.is(Value, ";") ? Value : Code.next(Code.closing(Value)),
                 ";"))
      return;
    if (IsObject) {
      Result.Is = TypeMention::Copy;
    } else if (Code.qualifiedStart(Code.calleeOf(Value)) == First) {
      Result.Is = TypeMention::Received;
      Result.Open = Value;
    }
    return;
  }
  Result.Open = Code.isAny(Value, {"(", "{"}) ? Value : 0;
  if (!Result.IsReference &&
      Code.is(Result.Open ? Code.next(Code.closing(Value)) : Value, ";"))
    Result.Is = TypeMention::Local;
}

TypeMention classifyType(const Lexed &Code, TokenId Name) {
  TypeMention Result;
  Result.Type = {Code.qualifiedStart(Name),
                 Code.is(Code.next(Name), "<")
                     ? Code.closingAngle(Code.next(Name))
                     : Name};
  auto As = [&](TypeMention::Kind Is, TokenId Named = 0) {
    Result.Is = Is;
    Result.Name = Named;
    return Result;
  };
  TokenId Before = Code.prev(Result.Type.First),
          After = Code.next(Result.Type.Last);
  if (!Result.Type.Last || Code[Name].Directive || Code.is(Before, "new"))
    return Result;
  if (const TokenId Angle = anglesAround(Code, Result.Type)) {
    Result.Open = Angle;
    // `>>` may end the type and the arguments at once.
    return Code.is(After, "::") && Code.closingAngle(Angle) > After
               ? As(TypeMention::Inert)
           : Code.is(Code.prev(Angle), "template") ||
                   Code.text(Code.prev(Angle)).ends_with("_cast")
               ? Result
               : As(TypeMention::TemplateArgument, Code.prev(Angle));
  }
  if (Code.is(After, "::") || Code.isAny(Before, {"~", "friend"}) ||
      isConstructor(Code, Name) ||
      (Code.isAny(Before, {"struct", "class"}) &&
       Code.isAny(After, {";", "{", ":", "final"})))
    return As(TypeMention::Inert);
  while (Code.isAny(Before, {"const", "typename", "struct", "class"}))
    Before = Code.prev(Before);
  if (Code.is(Before, "typedef"))
    return Code.isName(After) && Code.is(Code.next(After), ";")
               ? As(TypeMention::Alias, After)
               : Result;
  if (Code.is(Code.prev(Code.prev(Before)), "using") && Code.is(After, ";"))
    return As(TypeMention::Alias, Code.prev(Before));

  const bool IsInFunction = Code.enclosing(Name, Scope::Function);
  if (Code.isAny(After, {"(", "{"})) {
    Result.Open = After;
    return IsInFunction && Code.closing(After) ? As(TypeMention::Temporary)
                                               : Result;
  }
  for (; Code.isAny(After, {"const", "&", "&&"}); After = Code.next(After))
    Result.IsReference |= !Code.is(After, "const");
  Result.Name = Code.isName(After) ? After : 0;
  After = Result.Name ? Code.next(After) : After;
  if (const TokenId Open = Code[Name].Bracket)
    return !IsInFunction && ownerOfList(Code, Open) &&
                   Code.isAny(After, {",", ")"})
               ? As(TypeMention::Parameter, Result.Name)
               : Result;
  if (Result.Name && !IsInFunction && !Result.IsReference &&
      Code.is(After, "("))
    return As(TypeMention::Result, Result.Name);
  if (!Result.Name || !Code.isAny(Before, {";", "{", "}", ":"}))
    return Result;
  if (Code.scopeOf(Name).Is == Scope::Class)
    return Code.is(After, ";") ? As(TypeMention::Field, Result.Name) : Result;
  if (IsInFunction)
    classifyLocal(Code, Result);
  return Result;
}

bool isInParallelLibrary(const Lexed &Code, TokenId Name) {
  const TokenId Start = Code.qualifiedStart(Name);
  return Start != Name &&
         Code.isAny(Code.is(Start, "::") ? Code.next(Start) : Start,
                    {"thrust", "cub"});
}

std::vector<Place> usesOfAlias(const UnitView &Unit, Place Name) {
  const Lexed &Code = Unit.All[Name.File];
  const bool IsLocal = Code.enclosing(Name.Token, Scope::Function);
  std::vector<Place> Uses =
      Unit.All.occurrences(Unit.Files, Unit.All.text(Name));
  llvm::erase_if(Uses, [&](Place At) {
    const bool IsInScope = At.File == Name.File && Name.Token < At.Token &&
                           At.Token < Code.scopeOf(Name.Token).Close;
    return At == Name || !Unit.All[At.File].isCode(At.Token) ||
           (IsLocal && !IsInScope && !Unit.All[At.File][At.Token].Directive);
  });
  return Uses;
}

static bool isPlainlyObject(const Lexed &Code, TokenRange Value,
                            StringRef Class) {
  auto NamesClass = [&](TokenId First, TokenId Last) {
    return llvm::any_of(llvm::seq_inclusive(First, Last),
                        [&](TokenId T) { return Code.is(T, Class); });
  };
  if (Value.First != Value.Last)
    return Code.is(Value.Last, "this") || NamesClass(Value.First, Value.Last);
  for (TokenId T = Value.First - 1; T; --T)
    if (Code.is(T, Code.text(Value.First)) &&
        (Code.followsType(T) || Code.isAny(Code.prev(T), {"&", ">"})))
      return NamesClass(Code.statementStart(T), T);
  return false;
}

Place findUncheckedConversion(const UnitView &Unit, Place At,
                              const TypeMention &Mention) {
  const Sources &All = Unit.All;
  const Lexed &Home = All[At.File];
  auto IsUnchecked = [&](FileId File, TokenRange Value) {
    const Lexed &Code = All[File];
    return Value && !All.isDead({File, Value.First}) &&
           !conditionsOf(Code, Code[Value.First].Branch).empty() &&
           !isPlainlyObject(Code, Value, All.text(At));
  };
  if (const TokenId Value = Home.next(Home.next(Mention.Name));
      Mention.Is == TypeMention::Copy && Home.is(Home.next(Value), ";") &&
      IsUnchecked(At.File, {Value, Value}))
    return {At.File, Value};
  if (Mention.Is != TypeMention::Parameter)
    return {};
  const TokenId Open = Home[At.Token].Bracket;
  const size_t Index =
      llvm::count_if(Home.items(Open, Home.closing(Open), true),
                     [&](TokenRange Item) { return Item.Last < At.Token; });
  for (const Place Use :
       All.occurrences(Unit.Files, Home.text(ownerOfList(Home, Open)))) {
    const Lexed &Code = All[Use.File];
    if (const std::optional<CallSyntax> Call = callAfter(Code, Use.Token);
        Call && !signatureAt(All, Use))
      if (const SmallVector<TokenRange, 4> Arguments =
              Code.items(Call->Open, Call->Close, true);
          Index < Arguments.size() && IsUnchecked(Use.File, Arguments[Index]))
        return {Use.File, Arguments[Index].First};
  }
  return {};
}

void TypeSearch::followName(Place At, Names What) {
  const Lexed &Code = All[At.File];
  if (Code.isCode(At.Token) && !Code.isAny(Code.prev(At.Token), {".", "->"}))
    followMention(At, classifyType(Code, At.Token), What);
}

void TypeSearch::followParameter(Place Name, TokenId End) {
  if (!Followed.insert(Name).second)
    return;
  const Lexed &Code = All[Name.File];
  for (const TokenId T : All.occurrences(Name.File, All.text(Name)))
    if (Name.Token < T && T < End && !Code.qualifierOf(T))
      followName({Name.File, T}, Names::Holder);
}

/// Each constructor has to copy the field from a parameter of its type.
void TypeSearch::followField(Place At, const TypeMention &Mention) {
  const Lexed &Code = All[At.File];
  const ClassShape Class =
      shapeOf(All, Unit.Files, At.File, Code.scopeOf(At.Token));
  auto Copies = [&](TokenId Constructor) {
    const std::optional<Signature> Declared =
        signatureAt(All, {At.File, Constructor});
    auto HasSameType = [&](TokenId Value) {
      return Declared && llvm::any_of(Declared->Parameters, [&](TokenRange P) {
               return Code.is(P.Last, Code.text(Value)) &&
                      llvm::any_of(llvm::seq(P.First, P.Last), [&](TokenId T) {
                        return Code.is(T, All.text(At));
                      });
             });
    };
    return llvm::any_of(initializersOf(Code, Constructor), [&](TokenRange I) {
      return Code.is(I.First, Code.text(Mention.Name)) &&
             I.First + 3 == I.Last && HasSameType(I.First + 2);
    });
  };
  if (!Class.IsUnderstood || !llvm::all_of(Class.Constructors, Copies))
    return lose(At);
  // A template holds such an object only where it is given the type.
  if (!llvm::is_contained(
          llvm::map_range(
              typeParametersAt(Code, Class.Body->Head),
              [&](TokenId T) { return Followed.contains({At.File, T}); }),
          true))
    for (const Place Use :
         All.occurrences(Unit.Files, Code.text(Class.Body->Name)))
      followName(Use, Names::Container);
}

static bool isTrait(StringRef Name) {
  return isOneOf(Name, {"result_of", "result_of_t", "invoke_result",
                        "invoke_result_t", "is_invocable", "is_invocable_v",
                        "is_same", "is_same_v", "is_base_of", "is_base_of_v",
                        "iterator_traits", "iterator_value"});
}

void TypeSearch::followTemplate(Place At, const TypeMention &Mention) {
  const Lexed &Code = All[At.File];
  const Place Template{At.File, Mention.Name};
  const StringRef Name = All.text(Template);
  if (isTrait(Name))
    return;
  if (isInParallelLibrary(Code, Template.Token))
    return Name.contains_insensitive("iterator") && !Name.starts_with("make_")
               ? followName(Template, Names::Iterator)
               : lose(At);
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Mention.Open, Code.closingAngle(Mention.Open), true);
  const size_t Index = llvm::count_if(
      Arguments, [&](TokenRange Item) { return Item.Last < At.Token; });
  if (Index == Arguments.size() || Arguments[Index].Last != Mention.Type.Last)
    return lose(At);

  const std::optional<std::set<StringRef>> Meant =
      templatesMeantBy(Unit, Template);
  if (!Meant)
    return lose(Template);
  bool IsClass = false;
  for (const StringRef Next : *Meant)
    IsClass |= followDefinitions(At, Next, Index);
  if (IsClass)
    followName(Template, Names::Container);
}

/// The type at `At` is the template's argument at `Index`. Returns whether that
/// is a class.
bool TypeSearch::followDefinitions(Place At, StringRef Template, size_t Index) {
  bool IsClass = false, IsDefined = false;
  for (const Place Use : All.occurrences(Unit.Files, Template)) {
    const Lexed &Home = All[Use.File];
    const Scope *Class = classDefinedAt(Home, Use.Token);
    const Scope *Body = Class ? Class : definitionAt(Home, Use.Token);
    const TokenId Angle = Home.next(Use.Token),
                  Colons = Home.next(Home.closingAngle(Angle));
    if (!Body && Home.is(Angle, "<") && Home.is(Colons, "::"))
      Body = definitionAt(Home, Home.next(Colons));
    // A declaration may make the type the default of a later parameter.
    if (!Body && !Home.is(Angle, "<"))
      if (const SmallVector<TokenId> Declared =
              typeParametersAt(Home, Home.statementStart(Use.Token));
          Index < Declared.size() && Declared[Index])
        followParameter({Use.File, Declared[Index]}, Use.Token);
    if (!Body || (!Class && isInClass(Home, Use.Token, Template)))
      continue;
    IsClass |= bool(Class);
    IsDefined = true;
    if (const auto Parameters = parametersTaking(Unit, Use, *Body, Index))
      for (const TokenId Parameter : *Parameters)
        followParameter({Use.File, Parameter}, Body->Close);
    else
      lose(At);
  }
  if (!IsDefined)
    lose(At);
  return IsClass;
}

void TypeSearch::followMention(Place At, const TypeMention &Mention,
                               Names What) {
  if (Lost || All.isDead(At) || !Followed.insert(At).second)
    return;
  const Lexed &Code = All[At.File];
  switch (Mention.Is) {
  case TypeMention::Inert:
  case TypeMention::Copy:
  case TypeMention::Parameter:
    return;
  case TypeMention::Temporary:
  case TypeMention::Local:
    if (What == Names::Holder || !Mention.Open ||
        Code.items(Mention.Open, Code.closing(Mention.Open), true).size() <
            (What == Names::Iterator ? 2U : 1U))
      lose(At);
    return;
  case TypeMention::Field:
    return followField(At, Mention);
  case TypeMention::Alias:
    for (const Place Use : usesOfAlias(Unit, {At.File, Mention.Name}))
      followName(Use, What);
    return;
  case TypeMention::TemplateArgument:
    return followTemplate(At, Mention);
  case TypeMention::Received:
  case TypeMention::Result:
  case TypeMention::Unknown:
    return lose(At);
  }
}

} // namespace texmigrate
