// `register`, which C++17 lacks. That is the dialect of nvcc's host compilers
// now, and the one that Thrust needs.

#include "Fixups/Rules.h"

namespace texmigrate {

/// `register int x asm("r0")` needs the word.
static bool namesRegister(const Lexed &Code, TokenId Keyword) {
  for (TokenId T = Keyword; T && !Code.isAny(T, {";", ")", "="});
       T = Code.next(T))
    if (Code.isAny(T, {"asm", "__asm__"}))
      return true;
  return false;
}

void findRegisterKeywords(SourceSearch &Search) {
  Sources &All = Search.All;
  // The word is common in comments and in C, so units are asked about first.
  for (const FileId File : All.filesMentioning("register")) {
    const SourceFile &Source = All.Files[File];
    if (!Source.Editable || !isCFamily(Source.Kind) ||
        isShimHeader(Source.Path) || !Search.isInCudaUnit(File))
      continue;
    for (const TokenId T : All.occurrences(File, "register")) {
      const Lexed &Code = All[File];
      if ((Code[T].Directive && !Code.macroAround(T)) ||
          !Search.isLive({File, T}) || namesRegister(Code, T))
        continue;
      // In `register x;` the word stands for int.
      const TokenId Next = Code.next(T);
      const bool HasType = (Code.isName(Next) &&
                            !Code.isAny(Code.next(Next), {"=", ";", ","})) ||
                           (Code.isName(Code.prev(T)) && Code.followsType(T));
      Blocker &Found = Search.report({File, T}, "storage class before C++17",
                                     "remove the word");
      const size_t End = Code.Source.find_first_not_of(" \t", Code.end(T));
      if (HasType)
        Found.Fix = {{Code[T].Offset,
                      unsigned(Code.Source.slice(Code[T].Offset, End).size()),
                      ""}};
    }
  }
}

} // namespace texmigrate
