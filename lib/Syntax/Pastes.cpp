#include "Syntax/Pastes.h"
#include "Syntax/Conditions.h"
#include "Syntax/Sources.h"
#include "llvm/ADT/BitVector.h"

namespace texmigrate {

/// A macro under its own #ifndef is a default, which a build may replace.
static bool isDefault(const Lexed &Code, TokenId Name) {
  return conditionsOf(Code, Code[Name].Branch)
      .contains({("defined(" + Code.text(Name) + ")").str(), false});
}

Pastes::Pastes(const Sources &All, ArrayRef<FileId> Within) {
  // The pieces are the operands of `##`, the arguments of macros that lead to
  // one, and whatever those arguments may expand to.
  std::vector<StringRef> Pasting, Arguments;
  std::set<StringRef> SeenPasting, Defaults;
  auto AddPasting = [&](const Lexed &Code, const Directive &Macro) {
    if (SeenPasting.insert(Code.text(Macro.Argument)).second)
      Pasting.push_back(Code.text(Macro.Argument));
  };
  auto AddPiece = [&](const Lexed &Code, TokenId T) {
    if (Code[T].Is != Token::Punctuation && !Code.isMacroParameter(T) &&
        Pieces.insert(Code.text(T)).second)
      Arguments.push_back(Code.text(T));
  };
  for (const FileId File : Within) {
    if (!All.hasPastes(File))
      continue;
    const Lexed &Code = All[File];
    for (const Directive &Macro : Code.Directives) {
      for (TokenId T = Macro.Body; T; T = Code.next(T)) {
        if (!Code.is(T, "##") || Code.is(Code.prev(T), ","))
          continue;
        AddPasting(Code, Macro);
        AddPiece(Code, Code.prev(T));
        AddPiece(Code, Code.next(T));
      }
    }
  }
  // Only the ends of an argument can be pasted.
  auto AddArguments = [&](const Lexed &Code, TokenId Open) {
    const Directive *Macro = Code.macroAround(Open);
    for (const TokenRange Argument : Code.items(Open, Code.closing(Open))) {
      for (const TokenId End : {Argument.First, Argument.Last}) {
        AddPiece(Code, End);
        if (Macro && Code.isMacroParameter(End))
          AddPasting(Code, *Macro);
      }
    }
  };
  // A list such as `LIST(X)` calls the macro that it is given.
  std::set<StringRef> SeenLists;
  auto AddList = [&](StringRef Name) {
    if (SeenLists.insert(Name).second)
      for (const Place At : All.macrosNamed(Within, Name))
        for (const Lexed &Code = All[At.File];
             const TokenId T :
             llvm::seq(At.Token, Code.directiveOf(At.Token).Tokens.Last))
          if (Code.isMacroParameter(T) && Code.is(T + 1, "("))
            AddArguments(Code, T + 1);
  };
  for (size_t Done = 0; Done < Pasting.size(); ++Done) {
    for (const Place At : All.occurrences(Within, Pasting[Done])) {
      const Lexed &Code = All[At.File];
      const Directive *Macro = Code.macroAround(At.Token);
      if (Code[At.Token].Directive && !Macro)
        continue;
      const TokenId Open = Code.next(At.Token),
                    Close = Code.is(Open, "(") ? Code.closing(Open) : 0;
      if (Macro && !Close)
        AddPasting(Code, *Macro);
      if (Close)
        AddArguments(Code, Open);
      else if (const TokenId List = Code.calleeOf(Code[At.Token].Bracket))
        AddList(Code.text(List));
    }
  }
  for (size_t Done = 0; Done < Arguments.size(); ++Done)
    for (const Place At : All.macrosNamed(Within, Arguments[Done])) {
      const Lexed &Code = All[At.File];
      const Directive &Macro = Code.directiveOf(At.Token);
      for (TokenId T = Macro.Body; T; T = Code.next(T))
        AddPiece(Code, T);
      if (Macro.Body && !Macro.FunctionLike && isDefault(Code, At.Token))
        Defaults.insert(Code.text(Macro.Body));
    }
  // Where a default completes a name, another value may complete another.
  for (const StringRef Value : Defaults)
    for (const StringRef Word : Pieces) {
      if (!All.occurrences(Within, (Word + Value).str()).empty())
        Starts.insert(Word);
      if (!All.occurrences(Within, (Value + Word).str()).empty())
        Ends.insert(Word);
    }
}

bool Pastes::canMake(StringRef Name) const {
  if (Pieces.empty())
    return false;
  for (size_t Size = 1; Size < Name.size(); ++Size)
    if (Starts.contains(Name.take_front(Size)) ||
        Ends.contains(Name.take_back(Size)))
      return true;
  llvm::BitVector Reached(Name.size() + 1);
  Reached.set(0);
  for (size_t From = 0; From < Name.size(); ++From)
    for (size_t To = From + 1; Reached[From] && To <= Name.size(); ++To)
      if (To - From < Name.size() && Pieces.contains(Name.slice(From, To)))
        Reached.set(To);
  return Reached[Name.size()];
}

} // namespace texmigrate
