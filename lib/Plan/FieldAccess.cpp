#include "Plan/FieldAccess.h"
#include "Plan/Effects.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

Access accessByShape(const Lexed &Code, TokenRange R) {
  const TokenId Before = Code.prev(R.First);
  const bool IsAddress = Code.is(Before, "&") &&
                         !Code.isName(Code.prev(Before)) &&
                         Code[Code.prev(Before)].Is != Token::Number &&
                         !Code.is(Code.prev(Before), "]");
  if (Code.isAssigned(R))
    return Access::Write;
  if (Code.is(Before, ">>") ||
      (Code.is(Before, ":") &&
       Code.is(Code.calleeOf(Code[Before].Bracket), "for")))
    return Access::Lent;
  if (Code.isWholeArgument({IsAddress ? Before : R.First, R.Last}))
    return Code.isAny(Code.calleeOf(Code[R.First].Bracket),
                      {"if", "while", "switch", "sizeof", "printf"})
               ? Access::Read
               : Access::Lent;
  const bool InitializesReference =
      Code.is(Before, "=") &&
      Code.isAny(Code.prev(Code.prev(Before)), {"&", "&&"});
  const bool IsInBraces = Code.isAny(Before, {"{", ","}) &&
                          Code.isAny(Code.next(R.Last), {",", "}"});
  return IsAddress || InitializesReference || IsInBraces ||
                 Code.is(R.Last, "addressMode")
             ? Access::Aliased
             : Access::Read;
}

bool isSurelyRead(const Lexed &Code, TokenRange Field) {
  const TokenId Before = Code.prev(Field.First);
  return Code.isAny(Code.next(Field.Last), {"==", "!=", "?", "&&", "||"}) ||
         Code.isAny(Before, {"==", "!=", "!", "&&", "||"}) ||
         Code.isWholeArgument(Field) ||
         (Code.is(Before, "=") &&
          Code.isAny(Code.prev(Code.prev(Before)), {".", "->", "int", "bool"}));
}

TokenId keeperOf(const Sources &All, Place At) {
  const Lexed &Code = All[At.File];
  for (TokenId Open = Code[At.Token].Bracket; Open; Open = Code[Open].Bracket) {
    const TokenId Callee = Code.calleeOf(Open);
    const bool KeepsResult =
        Code.isAny(Code.prev(Code.qualifiedStart(Callee)), {"=", "return"});
    if (Callee && (!onlyBorrows(All, {At.File, Callee}) ||
                   (KeepsResult && mayReturnAlias(All, {At.File, Callee}))))
      return Callee;
  }
  return 0;
}

bool isReadByLibrary(const Sources &All, FileId File, TokenRange Field) {
  const Lexed &Code = All[File];
  const StringRef Callee = Code.text(Code.calleeOf(Code[Field.First].Bracket));
  const bool Reads =
      isOneOf(Callee, {"max",        "min",       "clamp",      "abs",
                       "fmax",       "fmin",      "fmaxf",      "fminf",
                       "to_string",  "make_pair", "make_tuple", "push_back",
                       "push_front", "push",      "insert",     "count",
                       "find",       "at",        "format",     "assert",
                       "fprintf",    "sprintf",   "snprintf",   "fwrite"}) ||
      Callee.starts_with("EXPECT_") || Callee.starts_with("ASSERT_");
  // The whole array is passed as a pointer.
  return Reads && Code.isWholeArgument(Field) &&
         !Code.is(Field.Last, "addressMode") &&
         All.macrosNamed(All.companions(File), Callee).empty() &&
         llvm::all_of(signaturesNamed(All, All.companions(File), Callee),
                      [&](const Signature &Own) {
                        return isRuntimeHeader(All, Own.Name.File);
                      });
}

bool isOffsetArgument(const Lexed &Code, TokenRange Field) {
  const TokenId Plus = Code.next(Field.Last);
  return Code.is(Field.Last, "addressMode") && Code.is(Plus, "+") &&
         Code.isWholeArgument({Field.First, Code.next(Plus)});
}

bool isDeclaredAsDescriptor(const Sources &All, Place Name) {
  auto IsDescriptor = [&](Place At) {
    const Lexed &Home = All[At.File];
    const TokenId Before = Home.prev(At.Token);
    return Home.isAny(Home.isAny(Before, {"*", "&"}) ? Home.prev(Before)
                                                     : Before,
                      {"cudaTextureDesc", "CUDA_TEXTURE_DESC"});
  };
  std::vector<Place> Declarations =
      All.occurrences(All.companions(Name.File), All.text(Name));
  llvm::erase_if(Declarations, [&](Place At) {
    return !isDeclaration(All[At.File], At.Token) ||
           isRuntimeHeader(All, At.File);
  });
  // The nearest one in a block around the name hides the others.
  const Lexed &Code = All[Name.File];
  if (const Scope *Function = Code.enclosing(Name.Token, Scope::Function);
      Function && !Code.isMemberOrQualified(Name.Token))
    for (const Place At : llvm::reverse(Declarations))
      if (At.File == Name.File && Function->Head < At.Token &&
          At.Token < Name.Token &&
          (At.Token < Function->Open ||
           Name.Token < Code.scopeOf(At.Token).Close))
        return IsDescriptor(At);
  return !Declarations.empty() && llvm::all_of(Declarations, IsDescriptor);
}

bool precedesPastedMember(const Sources &All, Place Object) {
  const Lexed &Code = All[Object.File];
  const TokenId Dot = Code.next(Object.Token), Member = Code.next(Dot);
  return Code.is(Dot, ".") && (Code.is(Code.next(Member), "##") ||
                               mayStandFor(All, All.companions(Object.File),
                                           Code.text(Member), {"##"}));
}

static bool isRepeatable(const Sources &All, FileId File, TokenRange Object,
                         std::set<const Directive *> &Followed) {
  const Lexed &Code = All[File];
  const ArrayRef<FileId> Files = All.companions(File);
  auto GetsRepeatableArguments = [&](const Directive &Macro) {
    return !Followed.insert(&Macro).second ||
           llvm::all_of(All.occurrences(Files, Code.text(Macro.Argument)),
                        [&](Place Use) {
                          const Lexed &There = All[Use.File];
                          const TokenId Open = There.next(Use.Token);
                          return !There.isCode(Use.Token) ||
                                 There.definesMacro(Use.Token) ||
                                 (There.is(Open, "(") &&
                                  isRepeatable(All, Use.File,
                                               {Open + 1, There.closing(Open)},
                                               Followed));
                        });
  };
  for (TokenId T = Object.First; T <= Object.Last; ++T)
    if (mayStandFor(All, Files, Code.text(T), {"++", "--", "=", "+=", "-="}) ||
        (Code.calleeOf(T) && !Code.text(Code.calleeOf(T)).ends_with("_cast")) ||
        macroMayRunCode(All, {File, T}) ||
        (Code.isMacroParameter(T) &&
         !GetsRepeatableArguments(*Code.macroAround(T))))
      return false;
  return true;
}

bool isRepeatable(const Sources &All, FileId File, TokenRange Object) {
  std::set<const Directive *> Followed;
  return isRepeatable(All, File, Object, Followed);
}

} // namespace texmigrate
