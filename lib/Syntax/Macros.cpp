#include "Syntax/Macros.h"

namespace texmigrate {

std::optional<std::set<StringRef>>
tokensOfMacro(const Sources &All, ArrayRef<FileId> Within, StringRef Name) {
  std::vector<Place> Pending = All.macrosNamed(Within, Name);
  if (Pending.empty())
    return std::nullopt;
  std::set<StringRef> Tokens;
  while (!Pending.empty()) {
    const Lexed &Code = All[Pending.back().File];
    const Directive &Macro = Code.directiveOf(Pending.back().Token);
    Pending.pop_back();
    for (TokenId T = Macro.Body; T; T = Code.next(T))
      if (!Code.isMacroParameter(T) && Tokens.insert(Code.text(T)).second &&
          Code.isName(T))
        llvm::append_range(Pending, All.macrosNamed(Within, Code.text(T)));
  }
  return Tokens;
}

bool mayStandFor(const Sources &All, ArrayRef<FileId> Within, StringRef Name,
                 std::initializer_list<StringRef> Words) {
  if (isOneOf(Name, Words))
    return true;
  const std::optional<std::set<StringRef>> Tokens =
      tokensOfMacro(All, Within, Name);
  return Tokens && llvm::any_of(Words, [&](StringRef Word) {
           return Tokens->contains(Word);
         });
}

bool headMayHave(const Sources &All, ArrayRef<FileId> Within, Place End,
                 std::initializer_list<StringRef> Words) {
  const Lexed &Code = All[End.File];
  for (TokenId T = Code.statementStart(End.Token); T && T < End.Token;
       T = Code.next(T))
    if (Code.isName(T) && mayStandFor(All, Within, Code.text(T), Words))
      return true;
  return false;
}

std::vector<Place> plainUsesOf(const Sources &All, ArrayRef<FileId> Within,
                               ArrayRef<Place> Tokens) {
  std::vector<Place> Result, Pending = Tokens.vec();
  std::set<StringRef> Seen;
  while (!Pending.empty()) {
    const Place Next = Pending.back();
    Pending.pop_back();
    const Lexed &Code = All[Next.File];
    if (!Code[Next.Token].Directive)
      Result.push_back(Next);
    else if (const Directive *Macro = Code.macroAround(Next.Token);
             Macro && Seen.insert(Code.text(Macro->Argument)).second)
      llvm::append_range(Pending,
                         All.occurrences(Within, Code.text(Macro->Argument)));
  }
  return Result;
}

bool isFunctionLikeMacro(const Sources &All, ArrayRef<FileId> Within,
                         StringRef Name) {
  return llvm::any_of(All.macrosNamed(Within, Name), [&](Place At) {
    return All[At.File].directiveOf(At.Token).FunctionLike;
  });
}

} // namespace texmigrate
