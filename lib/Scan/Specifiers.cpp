#include "Scan/Specifiers.h"
#include "Syntax/Macros.h"

namespace texmigrate {

void SpecifierReader::addStorage(TokenRange Words, bool Varies) {
  Found.StorageWords = Words;
  Found.StorageVaries |=
      Varies || Code[Words.First].Branch != Code[Type.Token].Branch;
}

bool SpecifierReader::readKeyword(TokenId T) {
  if (Code[T].Is == Token::String)
    return Code.is(Code.prev(T), "extern");
  if (Code.isAny(T, {"extern", "static"})) {
    addStorage({T, Code[Code.next(T)].Is == Token::String ? Code.next(T) : T},
               false);
    // The arm that was not read may say the opposite.
    Found.IsExtern |= Code.is(T, "extern");
    Found.IsStatic |= Code.is(T, "static") && !Found.StorageVaries;
    return true;
  }
  const bool IsTypedef = Code.is(T, "typedef"),
             IsThreadLocal = Code.isAny(T, {"thread_local", "__thread"}),
             IsOnDevice = Code.isAny(T, {"__device__", "__constant__"}),
             IsOfFunction = Code.isAny(T, {"__host__", "__forceinline__",
                                           "__inline__", "friend", "virtual"});
  Found.IsTypedef |= IsTypedef;
  Found.IsThreadLocal |= IsThreadLocal;
  Found.IsOnDevice |= IsOnDevice;
  Found.IsOfFunction |= IsOfFunction;
  return IsTypedef || IsThreadLocal || IsOnDevice || IsOfFunction ||
         Code.isAny(T, {"const", "volatile", "mutable", "inline"});
}

/// The tokens of a macro that can be part of a declaration's specifiers.
static std::optional<std::set<StringRef>> specifiersInMacro(const Sources &All,
                                                            Place At) {
  const Lexed &Code = All[At.File];
  if (!Code.isName(At.Token) || !Code.isCode(At.Token))
    return std::nullopt;
  std::optional<std::set<StringRef>> Tokens =
      tokensOfMacro(All, All.companions(At.File), Code.text(At.Token));
  if (Tokens &&
      llvm::any_of(std::array{"{", "}", ";", "_Pragma"},
                   [&](StringRef Mark) { return Tokens->contains(Mark); }))
    return std::nullopt;
  return Tokens;
}

bool SpecifierReader::readMacro(TokenId T) {
  const std::optional<std::set<StringRef>> Tokens =
      specifiersInMacro(All, {Type.File, T});
  if (!Tokens)
    return false;
  if (Tokens->contains("extern") || Tokens->contains("static"))
    addStorage({T, T}, true);
  Found.IsExtern |= Tokens->contains("extern");
  Found.HidesQualifier |=
      llvm::any_of(std::array{"__device__", "__constant__", "volatile",
                              "thread_local", "__thread", "typedef"},
                   [&](StringRef Word) { return Tokens->contains(Word); });
  return true;
}

TokenId SpecifierReader::endOfAttribute(TokenId First) const {
  if (Code.is(First, "[") && Code.is(Code.next(First), "["))
    return Code.closing(First);
  const bool TakesList =
      Code.isAny(First, {"__attribute__", "__declspec", "alignas", "__align__",
                         "TEXSHIM_LINKAGE"});
  return TakesList && Code.is(Code.next(First), "(")
             ? Code.closing(Code.next(First))
             : 0;
}

TokenId SpecifierReader::readBefore(TokenId T) {
  for (TokenId Before = Code.prev(T); Before; Before = Code.prev(T)) {
    if (Code.isAny(Before, {")", "]"})) {
      const TokenId Open = Code[Before].Bracket,
                    First = Code.is(Open, "[") ? Open : Code.prev(Open);
      if (endOfAttribute(First) != Before)
        break;
      Found.IsExtern |= Code.is(First, "TEXSHIM_LINKAGE");
      T = First;
    } else if (readKeyword(Before) || readMacro(Before)) {
      T = Before;
    } else {
      break;
    }
  }
  return T;
}

TokenId SpecifierReader::readFrom(TokenId T) {
  for (;; T = Code.next(T)) {
    if (const TokenId End = endOfAttribute(T))
      T = End;
    else if (!Code.isName(T) ||
             !(readKeyword(T) || (Code.isName(Code.next(T)) && readMacro(T))))
      return T;
  }
}

TokenId SpecifierReader::skipAttributesAfter(TokenId T) const {
  for (;;) {
    if (const TokenId End = endOfAttribute(Code.next(T)))
      T = End;
    else if (specifiersInMacro(All, {Type.File, Code.next(T)}))
      T = Code.next(T);
    else
      return T;
  }
}

} // namespace texmigrate
