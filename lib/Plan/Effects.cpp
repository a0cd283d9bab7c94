#include "Plan/Effects.h"
#include "Scan/ConvertedCode.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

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

static bool isBuiltinType(StringRef Name) {
  return isOneOf(Name, {"bool", "char", "short", "int", "long", "unsigned",
                        "float", "double", "void", "size_t", "dim3"});
}

/// A project may name its own functions and classes like the toolkit's.
static bool isDeclaredByProject(const Sources &All, FileId File,
                                StringRef Name) {
  return llvm::any_of(
      All.occurrences(All.companions(File), Name), [&](Place At) {
        const Lexed &Home = All[At.File];
        return Home.definesMacro(At.Token) ||
               (Home.isAny(Home.prev(At.Token), {"struct", "class"})
                    ? Home.isAny(Home.next(At.Token), {"{", ":"})
                    : Home.followsType(At.Token) &&
                          !Home.is(Home.prev(At.Token), "const"));
      });
}

static bool isPlainType(const Sources &All, Place Name) {
  const StringRef Text = All.text(Name);
  return isBuiltinType(Text) || (Text.starts_with("cuda") &&
                                 !isDeclaredByProject(All, Name.File, Text));
}

/// Whether it is the texture or the member in a call such as `image.bind(...)`.
static bool isHelperCall(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  while (Code.is(Code.next(Name.Token), "::"))
    Name.Token = Code.next(Code.next(Name.Token));
  const TokenId Member = Code.isAny(Code.prev(Name.Token), {".", "->"})
                             ? Name.Token
                             : Code.next(Code.next(Name.Token));
  if (functionForMember(Code, Member).empty())
    return false;
  const ArrayRef<FileId> Files = All.companions(Name.File);
  // No class of the project's has a member of this name.
  const std::vector<Place> Uses = All.occurrences(Files, Code.text(Member));
  return llvm::any_of(Uses,
                      [&](Place At) { return isHelperHeader(All, At.File); }) &&
         llvm::all_of(Uses, [&](Place At) {
           return isHelperHeader(All, At.File) ||
                  !All[At.File].followsType(At.Token);
         });
}

/// One of the library calls that usually stand between a setting and its bind.
static bool isSetUpCall(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const StringRef Text = Code.text(Name.Token);
  if (Text == "texshim" || Code.is(Code.qualifierOf(Name.Token), "texshim") ||
      isUpdate(Code, Name.Token) || isHelperCall(All, Name))
    return true;
  const bool IsKnown =
      findApi(Text) || isOneOf(Text, {"printf", "memset"}) ||
      llvm::any_of(std::array{"cudaCreateChannelDesc", "cudaMalloc",
                              "cudaMemcpy", "cudaMemset", "cudaFree", "cudaGet",
                              "cudaDeviceSynchronize", "make_cuda"},
                   [&](StringRef Start) { return Text.starts_with(Start); });
  return IsKnown && callAfter(Code, Name.Token) &&
         !isDeclaredByProject(All, Name.File, Text);
}

/// The checks of NVIDIA's samples, whose headers a project seldom holds. Each
/// evaluates its argument once, and then returns or ends the program.
static bool isSampleCheck(StringRef Name) {
  return isOneOf(Name,
                 {"checkCudaErrors", "cutilSafeCall", "cutilSafeCallNoSync",
                  "CUDA_SAFE_CALL", "CUDA_SAFE_CALL_NO_SYNC"});
}

/// What checks call to tell of an error.
static bool isLibraryReport(StringRef Name) {
  return Name.starts_with("cudaGetError") || isBuiltinType(Name) ||
         Name.ends_with("_cast") ||
         isOneOf(Name, {"printf",
                        "fprintf",
                        "sprintf",
                        "snprintf",
                        "puts",
                        "fputs",
                        "perror",
                        "fflush",
                        "exit",
                        "abort",
                        "assert",
                        "getchar",
                        "cudaGetLastError",
                        "cudaPeekAtLastError",
                        "cudaDeviceReset",
                        "cudaDeviceSynchronize",
                        "cudaThreadSynchronize",
                        "MPI_Abort",
                        "mexPrintf",
                        "mexErrMsgTxt",
                        "mexErrMsgIdAndTxt"});
}

/// As in `(*function)(...)` and `table[i](...)`, but not after a cast.
static bool opensIndirectCall(const Sources &All, Place At) {
  const Lexed &Code = All[At.File];
  const TokenId Before = Code.prev(At.Token), Open = Code[Before].Bracket;
  if (!Code.is(At.Token, "(") || !Code.isAny(Before, {")", "]"}))
    return false;
  return Code.is(Before, "]") ||
         !(isKeywordWithList(Code, Code.prev(Open)) ||
           Code.isAny(Code.next(Open), {"const", "texshim"}) ||
           isPlainType(All, {At.File, Code.next(Open)}));
}

/// Whether a macro or function only tells of an error, and lets its caller go
/// on unless the program ends. One that no file defines may do anything.
static bool onlyReports(const Sources &All, Place Callee, unsigned Depth = 0) {
  auto IsQuiet = [&](FileId File, TokenRange Body, bool IsMacro) {
    const Lexed &Code = All[File];
    auto MayRunCode = [&](TokenId T) {
      return callAfter(Code, T) ||
             !All.macrosNamed(All.companions(File), Code.text(T)).empty();
    };
    return llvm::none_of(llvm::seq(Body.First, Body.Last + 1), [&](TokenId T) {
      return Code.opensLaunch(T) || Code.isAny(T, {"throw", "goto"}) ||
             (IsMacro && Code.isAny(T, {"return", "break", "continue"})) ||
             opensIndirectCall(All, {File, T}) ||
             (Code.isName(T) && !Code.isMacroParameter(T) &&
              !isKeywordWithList(Code, T) && MayRunCode(T) &&
              !onlyReports(All, {File, T}, Depth + 1));
    });
  };
  const StringRef Name = All.text(Callee);
  const std::vector<Place> Macros =
      All.macrosNamed(All.companions(Callee.File), Name);
  const SmallVector<Place, 1> Functions = definitionsOf(All, Callee);
  if (Macros.empty() && Functions.empty())
    return (isSampleCheck(Name) || isLibraryReport(Name)) &&
           !isDeclaredByProject(All, Callee.File, Name);
  return Depth < 3 &&
         llvm::all_of(
             Macros,
             [&](Place At) {
               const Directive &Macro = All[At.File].directiveOf(At.Token);
               return !Macro.Body ||
                      IsQuiet(At.File, {Macro.Body, Macro.Tokens.Last}, true);
             }) &&
         llvm::all_of(
             Functions,
             [&](Place At) {
               const Scope &Body = *definitionAt(All[At.File], At.Token);
               return IsQuiet(At.File, {Body.Open, Body.Close}, false);
             });
}

/// Such a call, or one that has it as its only argument to check its result.
static bool isHarmlessCall(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const CallSyntax Call = callAfter(Code, Name.Token).value_or(CallSyntax());
  return isSetUpCall(All, Name) ||
         (Code.items(Call.Open, Call.Close, true).size() == 1 &&
          isSetUpCall(All, {Name.File, Code.next(Call.Open)}) &&
          onlyReports(All, Name));
}

bool macroMayRunCode(const Sources &All, Place Name) {
  const ArrayRef<FileId> Files = All.companions(Name.File);
  const std::optional<std::set<StringRef>> Tokens =
      tokensOfMacro(All, Files, All.text(Name));
  return Tokens && llvm::any_of(*Tokens, [&](StringRef Word) {
           return isOneOf(Word, {"<<<", "{", ";", "return", "goto", "throw",
                                 "break", "continue"}) ||
                  (Tokens->contains("(") &&
                   (llvm::isAlpha(Word.front()) || Word.front() == '_') &&
                   !isBuiltinType(Word) && Word != "sizeof" &&
                   All.macrosNamed(Files, Word).empty());
         });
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
          All, {Name.File,
                Code.prev(Code.is(Code.prev(T), "*") ? Code.prev(T) : T)});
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
      (isPlainType(All, First) && !callAfter(Code, First.Token) &&
       !Code.is(Code.next(First.Token), ";")))
    return true;
  // A field among a call's arguments says nothing about the statement.
  for (TokenId T = First.Token; T && !Code.isAny(T, {";", "=", "{"});
       T = Code.next(Code.is(T, "(") && Code.calleeOf(T) ? Code.closing(T) : T))
    if (Code.isAny(Code.prev(T), {".", "->"}) && isFieldName(Code.text(T)))
      return true;
  return Code.isName(First.Token) && hasPlainType(All, First);
}

static bool hasConversionOperator(const Sources &All, ArrayRef<FileId> Within,
                                  StringRef Class) {
  return llvm::any_of(All.occurrences(Within, "operator"), [&](Place At) {
    const Lexed &Code = All[At.File];
    return Code.isName(Code.next(At.Token)) &&
           Code.is(Code.scopeOf(At.Token).Name, Class);
  });
}

/// Whether reading the variable may call a conversion operator.
static bool mayBeConverted(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  if (!Code.isAny(Code.prev(Name.Token), {"=", "(", ","}) ||
      !Code.isAny(Code.next(Name.Token), {";", ")", ","}))
    return false;
  const ArrayRef<FileId> Files = All.companions(Name.File);
  return llvm::any_of(All.occurrences(Files, All.text(Name)), [&](Place At) {
    const Lexed &Home = All[At.File];
    const TokenId Type = Home.prev(At.Token);
    return Home.isName(Type) &&
           hasConversionOperator(All, Files, Home.text(Type));
  });
}

bool followsInclude(const Lexed &Code, TokenId T) {
  for (TokenId Before = T - 1; Code[Before].Directive && !Code[T].Directive;
       Before = Code.directiveOf(Before).Tokens.First - 1)
    if (Code.directiveOf(Before).Keyword == "include")
      return true;
  return false;
}

bool mayReachKernel(const Sources &All, Place At) {
  const Lexed &Code = All[At.File];
  const TokenId T = At.Token;
  if (Code.isAny(T, {"return", "goto", "break", "continue", "throw"}) ||
      Code.opensLaunch(T) || opensIndirectCall(All, At) ||
      followsInclude(Code, T) ||
      (beginsStatement(Code, T) && !isHarmlessStatement(All, At)))
    return true;
  if (!Code.isName(T) || isKeywordWithList(Code, T) ||
      Code.text(T).ends_with("_cast") || isBuiltinType(Code.text(T)))
    return false;
  return callAfter(Code, T)
             ? !isHarmlessCall(All, At)
             : macroMayRunCode(All, At) || mayBeConverted(All, At);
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
                            "and", "or", "static", "assert"}) ||
        (Code.is(Before, "if") && Code.closing(Code.next(Before)) < T))
      return true;
  return false;
}

/// Whether a macro may skip its argument, or do something else first. A name
/// that no file declares may be such a macro.
static bool mayPutOffArgument(const Sources &All, Place Macro) {
  const StringRef Name = All.text(Macro);
  if (!isDeclaredByProject(All, Macro.File, Name))
    return !isKeywordWithList(All[Macro.File], Macro.Token) &&
           !isSampleCheck(Name) && !isLibraryReport(Name);
  return llvm::any_of(
      All.macrosNamed(All.companions(Macro.File), Name), [&](Place At) {
        const Lexed &Home = All[At.File];
        const Directive &Defined = Home.directiveOf(At.Token);
        TokenId Use = Defined.Body;
        while (Use && !Home.isMacroParameter(Use) && !Home.is(Use, ";") &&
               !Home.opensLaunch(Use))
          Use = Home.next(Use);
        return Defined.FunctionLike && (!Home.isMacroParameter(Use) ||
                                        mayBeSkipped(Home, Defined.Body, Use));
      });
}

bool alwaysFollows(const Sources &All, FileId File, TokenId Earlier,
                   TokenId Later) {
  const Lexed &Code = All[File];
  for (TokenId Open = Code[Later].Bracket; Open; Open = Code[Open].Bracket)
    if (const TokenId Callee = Code.calleeOf(Open);
        Callee && mayPutOffArgument(All, {File, Callee}))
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
  return isKeywordWithList(Code, Callee) || isBuiltinType(Code.text(Callee)) ||
         Code.text(Callee).ends_with("_cast") ||
         Code.isAny(Callee,
                    {"swap",   "exchange", "tie",    "fill",    "fill_n",
                     "copy",   "copy_n",   "begin",  "end",     "memset",
                     "memcpy", "memmove",  "fread",  "read",    "scanf",
                     "sscanf", "fscanf",   "printf", "fprintf", "assert"});
}

/// It calls nothing of the project's, keeps no pointer, and lets its caller go
/// on.
static bool isLeaf(const Lexed &Code, TokenId Name, TokenRange Body) {
  std::set<StringRef> Pointers;
  for (TokenId T = Name; T < Body.First; ++T)
    if (Code.isName(T) &&
        (Code.is(Code.prev(T), "*") || Code.is(Code.next(T), "[")))
      Pointers.insert(Code.text(T));
  return llvm::none_of(llvm::seq(Body.First, Body.Last + 1), [&](TokenId T) {
    return (Code.isName(T) && callAfter(Code, T) && !borrowsByName(Code, T)) ||
           Code.is(T, "throw") ||
           (Code.macroAround(T) &&
            Code.isAny(T, {"return", "goto", "break", "continue"})) ||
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

bool mayReturnAlias(const Sources &All, Place Callee) {
  return isOneOf(All.text(Callee), {"begin", "end", "tie"}) ||
         llvm::any_of(definitionsOf(All, Callee), [&](Place At) {
           const Lexed &Home = All[At.File];
           return Home.isAny(Home.prev(Home.qualifiedStart(At.Token)),
                             {"&", "&&", "*", ")", "auto"});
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
