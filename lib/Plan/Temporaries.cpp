#include "Plan/Temporaries.h"
#include "Plan/Libraries.h"
#include "Plan/RebindTypes.h"
#include "Scan/Signatures.h"

namespace texmigrate {

TokenRange typeOfParameter(const Lexed &Code, TokenRange Parameter) {
  TokenId Last = Parameter.First;
  while (Last < Parameter.Last && !Code.isAny(Last + 1, {"=", "["}))
    ++Last;
  const bool IsNamed = Last != Parameter.First && Code.isName(Last) &&
                       !Code.isAny(Last - 1, {"::", "const", "struct"}) &&
                       !isBuiltinType(Code.text(Last));
  const bool FollowsConstPointer = Last > Parameter.First + 1 &&
                                   Code.is(Last - 1, "const") &&
                                   Code.isName(Last);
  return {Parameter.First, Last - (IsNamed || FollowsConstPointer)};
}

namespace {

/// A type is harmless if it has no destructor and no conversion operator.
class TemporarySearch {
public:
  TemporarySearch(const UnitView &Unit, bool IsCopied)
      : Unit(Unit), All(Unit.All), IsCopied(IsCopied) {}

  bool isHarmless(FileId File, TokenRange Value) {
    const Lexed &Code = All[File];
    for (TokenId T = Value.First; T && T <= Value.Last; ++T) {
      if (Code.is(T, "sizeof") && Code.is(T + 1, "(")) {
        T = std::max(T, Code.closing(T + 1));
      } else if (Code.isName(T)) {
        if (!isHarmlessName({File, T}, Value))
          return false;
      } else if (Code.is(T, "{")) {
        if (Code.scopeOf(T + 1).Is == Scope::Lambda)
          return false;
      } else if (Code.is(T, "(")) {
        // Only a cast leaves it clear what is called.
        const TokenId Before = Code.prev(T), Open = Code[Before].Bracket;
        if (T != Value.First && Code.isAny(Before, {")", "]", "}"}) &&
            !(Code.is(Before, ")") && isHarmlessCast(File, Open, Before)))
          return false;
        // What a cast to a class makes is a temporary too.
        if (const TokenId Close = Code.closing(T);
            !Code.calleeOf(T) && Close < Value.Last &&
            (Code.isName(Close + 1) || Code.is(Close + 1, ".") ||
             Code[Close + 1].Is == Token::Number) &&
            !isHarmlessCast(File, T, Close))
          return false;
      } else if (Code[T].Is == Token::Punctuation &&
                 !areHarmlessOperators(Code.text(T))) {
        return false;
      }
    }
    return true;
  }

private:
  bool isNew(StringRef Kind, StringRef Name) {
    return Seen.emplace(Kind, Name).second;
  }

  bool isHarmlessCast(FileId File, TokenId Open, TokenId Close) {
    return !All[File].calleeOf(Open) && !All[File].is(Open + 1, "*") &&
           isHarmlessType(File, {Open + 1, Close - 1});
  }

  bool isHarmlessType(FileId File, TokenRange Type) {
    const Lexed &Code = All[File];
    while (Type.Last > Type.First &&
           Code.isAny(Type.Last, {"const", "&", "__restrict__"}))
      --Type.Last;
    if (Code.is(Type.Last, "*"))
      return true;
    return Code.isName(Type.Last) &&
           !Code.isAny(Code.qualifierOf(Type.Last), {"std", "thrust"}) &&
           isHarmlessType(Code.text(Type.Last));
  }

  bool isHarmlessType(StringRef Name) {
    if (isBuiltinType(Name) || Name.starts_with("cuda") || !isNew("type", Name))
      return true;
    bool IsDefined = false;
    for (const Place At : All.occurrences(Unit.Files, Name)) {
      const Lexed &Code = All[At.File];
      const TokenId Before = Code.prev(At.Token), After = Code.next(At.Token);
      bool IsHarmless = true;
      if (Code.definesMacro(At.Token) ||
          (Code.is(Before, "using") && Code.is(After, "=")))
        IsHarmless = isHarmlessAlias(At);
      else if (Code.isAny(Before, {"struct", "class", "union", "typename"}) &&
               Code.isAny(After, {"{", ":", "final", ",", ">", "="}))
        IsHarmless = Code.is(After, "{") && isHarmlessClass({At.File, After});
      else if (Code.is(Before, "}") && Code.is(After, ";"))
        IsHarmless = isHarmlessClass({At.File, Code.scopeOf(Before).Open});
      else if (Code.is(After, ";") &&
               Code.is(Code.statementStart(At.Token), "typedef"))
        IsHarmless = isHarmlessType(At.File, {Before, Before});
      else if (!Code.is(Before, "enum"))
        continue;
      if (!IsHarmless)
        return false;
      IsDefined = true;
    }
    return IsDefined;
  }

  bool isHarmlessAlias(Place Name) {
    const Lexed &Code = All[Name.File];
    TokenId Last = Name.Token;
    while (Code[Last].Directive ? Last < Code.directiveOf(Last).Tokens.Last
                                : Code.next(Last) && !Code.is(Last + 1, ";"))
      ++Last;
    return isHarmlessType(Name.File, {Name.Token + 1, Last});
  }

  bool isHarmlessClass(Place Open) {
    const Lexed &Code = All[Open.File];
    const TokenId Close = Code.closing(Open.Token);
    for (TokenId T = Open.Token + 1; T < Close; ++T) {
      if (Code[T].Scope != Code[Close].Scope || Code[T].Bracket)
        continue;
      if (Code.is(T, "~") || (Code.is(T, "operator") && Code.isName(T + 1)) ||
          (Code.isName(T) && !Code.is(T - 1, ",") &&
           !Code.isAny(T, {"const", "override", "operator"}) &&
           declaresVariable(Code, T) &&
           !isHarmlessType(Open.File, {T - 1, T - 1})))
        return false;
    }
    return Close;
  }

  /// An argument may be converted to its parameter's type.
  bool areHarmlessParameters(FileId File, TokenId Open) {
    const Lexed &Code = All[File];
    return llvm::all_of(
        Code.items(Open, Code.closing(Open), true), [&](TokenRange Item) {
          const TokenRange Type = typeOfParameter(Code, Item);
          const bool TakesVariable = Code.is(Type.Last, "&") &&
                                     !Code.is(Type.First, "const") &&
                                     !Code.is(Type.Last - 1, "const");
          const TokenId Equals = Type.Last + 1 + Code.isName(Type.Last + 1);
          return (TakesVariable || isHarmlessType(File, Type)) &&
                 (!Code.is(Equals, "=") ||
                  isHarmless(File, {Equals + 1, Item.Last}));
        });
  }

  bool isHarmlessFunction(Place Name, TokenId Open) {
    const Lexed &Code = All[Name.File];
    const TokenId Result = Code.prev(Code.qualifiedStart(Name.Token));
    const bool IsConstructor =
        Code.is(Code.scopeOf(Name.Token).Name, Code.text(Name.Token)) ||
        Code.is(Code.qualifierOf(Name.Token), Code.text(Name.Token));
    return areHarmlessParameters(Name.File, Open) &&
           (IsConstructor
                ? isHarmlessType(Code.text(Name.Token))
                : (Code.is(Result, "&") && !IsCopied) ||
                      isHarmlessType(Name.File, {Result - 1, Result}));
  }

  /// Which operator a symbol means is not known, so all are judged.
  bool areHarmlessOperators(StringRef Symbol) {
    return !isNew("operator", Symbol) ||
           llvm::all_of(All.occurrences(Unit.Files, "operator"), [&](Place At) {
             const Lexed &Code = All[At.File];
             const TokenId Open =
                 At.Token + (isOneOf(Symbol, {"(", "["}) ? 3 : 2);
             return !Code.is(At.Token + 1, Symbol) || !Code.is(Open, "(") ||
                    isHarmlessFunction(At, Open);
           });
  }

  /// For a call of a closure, a functor or a pointer to a function.
  bool isHarmlessVariable(Place Name, bool IsOutermost) {
    bool IsDeclared = false;
    for (const Place At : All.occurrences(Unit.Files, All.text(Name))) {
      const Lexed &Code = All[At.File];
      const TokenId T = At.Token;
      if (Code.is(T - 1, "*") && Code.is(T + 1, ")") && Code.is(T + 2, "(")) {
        if (!isHarmlessType(At.File, {T - 4, T - 3}) ||
            !areHarmlessParameters(At.File, T + 2))
          return false;
      } else if (!declaresVariable(Code, T)) {
        continue;
      } else if (Code.is(T + 1, "=") && Code.is(T + 2, "[")) {
        // Its result becomes a number or a pointer, which a class does only by
        // a conversion operator.
        const TokenId List = Code.closing(T + 2) + 1;
        if (!IsOutermost || IsCopied || hasConversionAndDestructor() ||
            (Code.is(List, "(") && !areHarmlessParameters(At.File, List)))
          return false;
      } else if (Code.is(T - 1, ">") && Code.is(T - 2, ")")) {
        // As in `std::function<float *(int)>`.
        const TokenId List = Code[T - 2].Bracket;
        if (!isHarmlessType(At.File, {List - 2, List - 1}) ||
            !areHarmlessParameters(At.File, List))
          return false;
      } else if (!isHarmlessType(At.File, {T - 2, T - 1}) ||
                 !areHarmlessOperators("(")) {
        return false;
      }
      IsDeclared = true;
    }
    return IsDeclared;
  }

  bool hasConversionAndDestructor() const {
    return llvm::any_of(All.occurrences(Unit.Files, "operator"), [&](Place At) {
      const Lexed &Code = All[At.File];
      const Scope &Class = Code.scopeOf(At.Token);
      return Code.isName(At.Token + 1) && Class.Is == Scope::Class &&
             llvm::any_of(llvm::seq(Class.Head, Class.Close), [&](TokenId T) {
               return Code.isAny(T, {"~", "std", "thrust"}) ||
                      (T < Class.Open && Code.is(T, ":"));
             });
    });
  }

  bool isHarmlessName(Place Name, TokenRange Value) {
    const Lexed &Code = All[Name.File];
    const StringRef Text = Code.text(Name.Token);
    if (Code.isMacroParameter(Name.Token))
      return !Code.isAny(Name.Token + 1, {"(", "{"});
    if (const std::vector<Place> Macros = All.macrosNamed(Unit.Files, Text);
        !Macros.empty())
      return !isNew("macro", Text) || llvm::all_of(Macros, [&](Place At) {
        const Directive &Macro = All[At.File].directiveOf(At.Token);
        return isHarmless(At.File, {Macro.Body, Macro.Tokens.Last});
      });
    const TokenId Angle =
        Code.is(Name.Token + 1, "<") ? Code.closingAngle(Name.Token + 1) : 0;
    const TokenId After = (Angle ? Angle : Name.Token) + 1;
    if (Code.is(After, "{"))
      return isHarmlessType(Text);
    if (!Code.is(After, "(") || isBuiltinType(Text))
      return true;
    if (Angle && Text.ends_with("_cast"))
      return isHarmlessType(Name.File, {Name.Token + 2, Angle - 1});
    if (const std::vector<Signature> Functions =
            signaturesNamed(All, Unit.Files, Text);
        !Functions.empty())
      return !isNew("function", Text) ||
             llvm::all_of(Functions, [&](const Signature &Next) {
               return isHarmlessFunction(Next.Name, Next.Open);
             });
    const bool IsLibrarys =
        Code.isAny(Name.Token - 1, {".", "->"})
            ? isOneOf(Text, {"at", "back", "data", "empty", "front", "get",
                             "length", "size"})
            : isOneOf(Text, {"rand", "raw_pointer_cast"}) ||
                  (isLibraryName(Text) &&
                   !isOneOf(Text, {"make_shared", "make_unique", "make_pair",
                                   "make_tuple"}));
    const bool IsOutermost =
        Code[Name.Token].Bracket == Code[Value.First].Bracket &&
        !Code.isAny(Code.closing(After) + 1, {".", "->", "["});
    return IsLibrarys || isHarmlessVariable(Name, IsOutermost) ||
           isHarmlessType(Text);
  }

  const UnitView &Unit;
  const Sources &All;
  const bool IsCopied;
  /// What is being judged, or has been. The first harm ends the search.
  std::set<std::pair<StringRef, StringRef>> Seen;
};

} // namespace

bool mayMakeTemporary(const UnitView &Unit, FileId File, TokenRange Value,
                      bool IsCopied) {
  return !TemporarySearch(Unit, IsCopied).isHarmless(File, Value);
}

} // namespace texmigrate
