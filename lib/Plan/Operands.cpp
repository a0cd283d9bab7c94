#include "Plan/Operands.h"
#include "Plan/DeclaredTypes.h"
#include "Plan/RebindTypes.h"
#include "Scan/ClassShape.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static bool isNamespace(const Sources &All, FileId Main, StringRef Name) {
  return llvm::any_of(
      All.mayDeclare(All.Files.closure(Main), Name),
      [&](Place At) { return All[At.File].is(At.Token - 1, "namespace"); });
}

static TokenId typeNameIn(const Lexed &Code, TokenRange Parameter) {
  TokenId Name = Parameter.First;
  while (Code.isAny(Name, {"const", "struct", "typename", "::"}) ||
         Code.is(Name + 1, "::"))
    ++Name;
  return Name;
}

/// Calls `Test` with each name that the type may stand for, through a macro's
/// parameters and aliases. True if it holds for one, or if one is not known.
static bool anyMeaningOf(const Sources &All, FileId Main, Place Type,
                         function_ref<bool(StringRef)> Test,
                         unsigned Depth = 0) {
  const Lexed &Home = All[Type.File];
  if (!Type || Home.is(Type.Token + 1, "##") || Depth > MostAliases)
    return true;
  bool Holds = false, IsAlias = Home.isMacroParameter(Type.Token);
  auto Follow = [&](FileId File, TokenRange Meaning) {
    Holds =
        Holds || anyMeaningOf(All, Main, {File, typeNameIn(All[File], Meaning)},
                              Test, Depth + 1);
  };
  if (IsAlias) {
    forEachMacroUse(All, Main, Type, [&](FileId File, auto Argument) {
      Follow(File, Argument(Type.Token));
    });
    return Holds;
  }
  if (isBuiltinType(All.text(Type)))
    return false;
  bool IsClass = false;
  for (const Place At :
       All.mayDeclare(All.Files.closure(Main), All.text(Type))) {
    IsClass |= bool(classDefinedAt(All[At.File], At.Token));
    if (const TokenRange Aliased = typeAliasedAt(All[At.File], At.Token)) {
      IsAlias = true;
      Follow(At.File, Aliased);
    }
  }
  return Holds || ((IsClass || !IsAlias) && Test(All.text(Type)));
}

/// Adds the class, and the types that may become it unasked. True if any may,
/// or if the name is no class's, but an enum's or a template's parameter.
static bool addConvertible(const Sources &All, FileId Main, StringRef Class,
                           std::set<std::string> &Types) {
  auto ConvertsAny = [&](Place Constructor) {
    const Lexed &Code = All[Constructor.File];
    const TokenRange Head = statementAround(Code, Constructor.Token);
    const std::optional<Signature> Declared = signatureAt(All, Constructor);
    if (!Declared || !Declared->takes(1) || hasWord(Code, Head, "explicit"))
      return false;
    const TokenId From = typeNameIn(Code, Declared->Parameters.front());
    return llvm::is_contained(parametersOf(Code, Head.First),
                              Code.text(From)) ||
           anyMeaningOf(All, Main, {Constructor.File, From},
                        [&](StringRef Name) {
                          Types.insert(Name.str());
                          return false;
                        });
  };
  Types.insert(Class.str());
  const std::vector<ClassShape> Shapes = classesNamed(All.unit(Main), Class);
  return Shapes.empty() || llvm::any_of(Shapes, [&](const ClassShape &Shape) {
           return llvm::any_of(Shape.Constructors, [&](TokenId Name) {
             return ConvertsAny({Shape.File, Name});
           });
         });
}

Operands operandsOf(const Sources &All, FileId Main, Place Keyword) {
  const Lexed &Code = All[Keyword.File];
  const UnitView &Unit = All.unit(Main);
  const Scope &Around = Code.scopeOf(Keyword.Token);
  const TokenRange Head = statementAround(Code, Keyword.Token);
  const TokenId Class =
      Around.Is == Scope::Class && !hasWord(Code, Head, "friend")
          ? Around.Name
          : Code.qualifierOf(Keyword.Token);
  if (const StringRef Name = Code.text(Class);
      Class && !isNamespace(All, Main, Name))
    return {.OneOf = {Name.str()},
            .MayBeAny = isKeyword(Name) || !Code.isCode(Class) ||
                        Code.is(Class - 1, "##") ||
                        classesNamed(Unit, Name).empty() ||
                        !All.macrosNamed(Unit.Files, Name).empty()};
  // A macro may make it a member of the class in which it is used.
  if (Code[Keyword.Token].Directive &&
      llvm::any_of(plainUsesOf(All, Unit.Files, Keyword), [&](Place Use) {
        return !All[Use.File].scopeOf(Use.Token).holdsGlobals();
      }))
    return {.MayBeAny = true};

  Operands Result;
  std::set<StringRef> Added;
  const SmallVector<StringRef> Deduced = parametersOf(Code, Head.First);
  const TokenId Open = listOfOperator(Code, Keyword.Token);
  for (const TokenRange Parameter :
       Code.items(Open, Code.closing(Open), true)) {
    const TokenId Type = typeNameIn(Code, Parameter);
    // Nothing is converted to a type that is being deduced, or for a reference
    // that is not const.
    const bool IsExact =
        Code.is(Type + 1, "<")
            ? llvm::is_contained(Deduced, Code.text(Type + 2))
            : Code.is(Type + 1, "&") && !hasWord(Code, Parameter, "const");
    if (IsExact && Code.isCode(Type) &&
        !llvm::is_contained(Deduced, Code.text(Type)) &&
        !classesNamed(Unit, Code.text(Type)).empty())
      Result.All.push_back(Code.text(Type).str());
    Result.MayBeAny =
        Result.MayBeAny || llvm::is_contained(Deduced, Code.text(Type)) ||
        anyMeaningOf(All, Main, {Keyword.File, Type}, [&](StringRef Name) {
          return Added.insert(Name).second &&
                 addConvertible(All, Main, Name, Result.OneOf);
        });
  }
  // Without such a parameter it is a method, in a file that a class includes.
  Result.MayBeAny |= Result.OneOf.empty() && !Code[Keyword.Token].Directive;
  return Result;
}

} // namespace texmigrate
