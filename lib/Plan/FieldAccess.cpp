#include "Plan/FieldAccess.h"
#include "Plan/Effects.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Signatures.h"

namespace texmigrate {

Access accessByShape(const Lexed &Code, TokenRange R) {
  const TokenId Before = Code.prev(R.First);
  const bool IsAddress = Code.is(Before, "&") &&
                         !Code.isName(Code.prev(Before)) &&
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
  return IsAddress || InitializesReference || Code.is(R.Last, "addressMode")
             ? Access::Aliased
             : Access::Read;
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

} // namespace texmigrate
