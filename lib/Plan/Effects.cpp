#include "Plan/Effects.h"
#include "Scan/LegacyApi.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static SmallVector<Place, 1> definitionsOf(const Sources &All, Place Name) {
  SmallVector<Place, 1> Result;
  for (const Place At :
       All.occurrences(All.companions(Name.File), All.text(Name)))
    if (definitionAt(All[At.File], At.Token))
      Result.push_back(At);
  return Result;
}

static bool isKeywordWithList(const Lexed &Code, TokenId T) {
  return Code.isAny(T, {"if", "for", "while", "switch", "sizeof", "return"});
}

static bool isPlainType(StringRef Name) {
  return Name.starts_with("cuda") ||
         isOneOf(Name, {"bool", "char", "short", "int", "long", "unsigned",
                        "float", "double", "void", "size_t", "dim3"});
}

/// A project may name its own functions like the toolkit's.
static bool isToolkitFunction(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const StringRef Text = Code.text(Name.Token);
  if (findApi(Text) || Text == "texshim" ||
      Code.is(Code.qualifierOf(Name.Token), "texshim"))
    return true;
  return (Text.starts_with("cuda") || Text.starts_with("make_") ||
          isOneOf(Text, {"printf", "memset"})) &&
         !Text.contains("Launch") && callAfter(Code, Name.Token) &&
         llvm::none_of(
             All.occurrences(All.companions(Name.File), Text), [&](Place At) {
               const Lexed &Home = All[At.File];
               return Home.definesMacro(At.Token) ||
                      (!Home.macroAround(At.Token) && !Home[At.Token].Bracket &&
                       Home.scopeOf(At.Token).holdsGlobals() &&
                       Home.followsType(At.Token));
             });
}

/// One of the toolkit's, or one around it that checks its result.
static bool isHarmlessCall(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const std::optional<CallSyntax> Call = callAfter(Code, Name.Token);
  return isToolkitFunction(All, Name) ||
         (Call && isToolkitFunction(All, {Name.File, Code.next(Call->Open)}));
}

/// Then no operator of the project's applies to it.
static bool hasPlainType(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const ArrayRef<TokenId> Uses = All.occurrences(Name.File, All.text(Name));
  for (const TokenId T : llvm::reverse(Uses.take_front(
           llvm::lower_bound(Uses, Name.Token) - Uses.begin()))) {
    if (Code.is(Code.next(T), ":") && Code[T].Bracket)
      return Code.is(Code.prev(Code.closing(Code[T].Bracket)), "addressMode");
    if (Code.followsType(T))
      return isPlainType(
          Code.text(Code.prev(Code.is(Code.prev(T), "*") ? Code.prev(T) : T)));
  }
  return false;
}

static bool beginsStatement(const Lexed &Code, TokenId T) {
  const TokenId Before = Code.prev(T);
  return !Code[T].Bracket && Code.scopeOf(T).Is != Scope::Initializer &&
         (Code.isAny(Before, {";", "{", "}", "else", "do"}) ||
          (Code.is(Before, ")") &&
           isKeywordWithList(Code, Code.prev(Code[Before].Bracket))));
}

static bool isHarmlessStatement(const Sources &All, Place First) {
  const Lexed &Code = All[First.File];
  if (Code.is(First.Token, "const") ||
      (Code.is(First.Token, "(") && Code.is(Code.next(First.Token), "texshim")))
    First.Token = Code.next(First.Token);
  if (Code.isAny(First.Token,
                 {"{", "}", ";", "else", "do", "case", "default"}) ||
      isKeywordWithList(Code, First.Token) || isHarmlessCall(All, First) ||
      (isPlainType(All.text(First)) && !callAfter(Code, First.Token) &&
       !Code.is(Code.next(First.Token), ";")))
    return true;
  for (TokenId T = First.Token; T && !Code.isAny(T, {";", "=", "{"});
       T = Code.next(T))
    if (Code.isAny(Code.prev(T), {".", "->"}) && isFieldName(Code.text(T)))
      return true;
  return Code.isName(First.Token) && hasPlainType(All, First);
}

bool mayReachKernel(const Sources &All, Place At) {
  const Lexed &Code = All[At.File];
  const TokenId T = At.Token;
  if (Code.isAny(T, {"return", "goto", "break", "continue", "throw"}) ||
      Code.opensLaunch(T) || (Code.is(T, "]") && Code.is(Code.next(T), "(")) ||
      (beginsStatement(Code, T) && !isHarmlessStatement(All, At)))
    return true;
  return Code.isName(T) &&
         (mayStandFor(All, All.companions(At.File), Code.text(T), {"<<<"}) ||
          (callAfter(Code, T) && !isHarmlessCall(All, At) &&
           !isKeywordWithList(Code, T) && !Code.text(T).ends_with("_cast")));
}

bool launchesIn(const Sources &All, FileId File, TokenId First, TokenId End) {
  return llvm::any_of(llvm::seq(First, End), [&](TokenId T) {
    return All[File].isCode(T) && mayReachKernel(All, {File, T});
  });
}

/// Whether something between `First` and `T` may keep `T` from running.
static bool mayBeSkipped(const Lexed &Code, TokenId First, TokenId T) {
  for (TokenId Before = First; Before && Before < T; Before = Code.next(Before))
    if (Code.isAny(Before, {"else", "for", "while", "case", "?", "&&", "||",
                            "static", "assert"}) ||
        (Code.is(Before, "if") && Code.closing(Code.next(Before)) < T))
      return true;
  return false;
}

static bool maySkipArgument(const Sources &All, Place Macro) {
  return llvm::any_of(
      All.macrosNamed(All.companions(Macro.File), All.text(Macro)),
      [&](Place At) {
        const Lexed &Home = All[At.File];
        const Directive &Defined = Home.directiveOf(At.Token);
        TokenId Use = Defined.Body;
        while (Use && !Home.isMacroParameter(Use))
          Use = Home.next(Use);
        return Defined.FunctionLike &&
               (!Use || mayBeSkipped(Home, Defined.Body, Use));
      });
}

bool alwaysFollows(const Sources &All, FileId File, TokenId Earlier,
                   TokenId Later) {
  const Lexed &Code = All[File];
  for (TokenId Open = Code[Later].Bracket; Open; Open = Code[Open].Bracket)
    if (const TokenId Callee = Code.calleeOf(Open);
        Callee && maySkipArgument(All, {File, Callee}))
      return false;
  // After a comma, it shares the conditions of what it is joined to.
  const TokenId Start = Code.wholeStatementStart(Later);
  const bool IsJoined =
      Start < Earlier && Code.is(Code.prev(Code.qualifiedStart(Later)), ",");
  return !mayBeSkipped(Code, IsJoined ? Later : Start, Later) &&
         Code.scopeOf(Later).Open < Earlier &&
         Code.isWithinBranch(Code[Earlier].Branch, Code[Later].Branch);
}

static bool borrowsByName(const Lexed &Code, TokenId Callee) {
  return isKeywordWithList(Code, Callee) ||
         (isPlainType(Code.text(Callee)) &&
          !Code.text(Callee).starts_with("cuda")) ||
         Code.text(Callee).ends_with("_cast") ||
         Code.isAny(Callee,
                    {"swap",   "exchange", "tie",    "fill",    "fill_n",
                     "copy",   "copy_n",   "begin",  "end",     "memset",
                     "memcpy", "memmove",  "fread",  "read",    "scanf",
                     "sscanf", "fscanf",   "printf", "fprintf", "assert"});
}

/// It calls nothing of the project's, and keeps no pointer.
static bool isLeaf(const Lexed &Code, TokenId Name, TokenRange Body) {
  std::set<StringRef> Pointers;
  for (TokenId T = Name; T < Body.First; ++T)
    if (Code.isName(T) &&
        (Code.is(Code.prev(T), "*") || Code.is(Code.next(T), "[")))
      Pointers.insert(Code.text(T));
  return llvm::none_of(llvm::seq(Body.First, Body.Last + 1), [&](TokenId T) {
    return (Code.isName(T) && callAfter(Code, T) && !borrowsByName(Code, T)) ||
           (Code.is(T, "&") &&
            Code.isAny(Code.prev(T), {"=", "{", ",", "return"})) ||
           (Pointers.contains(Code.text(T)) && !Code.is(Code.prev(T), "*") &&
            !Code.is(Code.next(T), "[") && !Code.calleeOf(Code[T].Bracket));
  });
}

bool onlyBorrows(const Sources &All, Place Callee) {
  const Lexed &Code = All[Callee.File];
  if (Code.followsType(Callee.Token))
    return false;
  const ArrayRef<FileId> Files = All.companions(Callee.File);
  if (!All.macrosNamed(Files, All.text(Callee)).empty())
    return !mayStandFor(All, Files, All.text(Callee), {"<<<", "&"}) &&
           llvm::all_of(
               All.macrosNamed(Files, All.text(Callee)), [&](Place At) {
                 const Directive &Macro = All[At.File].directiveOf(At.Token);
                 return !Macro.Body || isLeaf(All[At.File], Macro.Body,
                                              {Macro.Body, Macro.Tokens.Last});
               });
  const SmallVector<Place, 1> Definitions = definitionsOf(All, Callee);
  if (Definitions.empty())
    return borrowsByName(Code, Callee.Token);
  return llvm::all_of(Definitions, [&](Place At) {
    const Lexed &Home = All[At.File];
    const Scope &Body = *definitionAt(Home, At.Token);
    return Home.followsType(At.Token) &&
           isLeaf(Home, At.Token, {Body.Open, Body.Close});
  });
}

bool mayOverwrite(const Sources &All, Place Callee) {
  auto Overwrites = [](StringRef Name) {
    return isOneOf(Name, {"swap", "exchange", "memset", "memcpy", "memmove",
                          "fread", "read"});
  };
  return Overwrites(All.text(Callee)) ||
         llvm::any_of(definitionsOf(All, Callee), [&](Place At) {
           const Lexed &Home = All[At.File];
           const Scope &Body = *definitionAt(Home, At.Token);
           auto Has = [&](TokenId First, TokenId End, auto Matches) {
             return llvm::any_of(llvm::seq(First, End), [&](TokenId T) {
               return Matches(Home.text(T));
             });
           };
           return Has(At.Token, Body.Open,
                      [](StringRef Word) {
                        return isOneOf(Word, {"void", "char"});
                      }) &&
                  Has(Body.Open, Body.Close, Overwrites);
         });
}

} // namespace texmigrate
