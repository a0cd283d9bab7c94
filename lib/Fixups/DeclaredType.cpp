#include "Fixups/DeclaredType.h"

namespace texmigrate {

TokenId lastNameOf(const Lexed &Code, TokenId Last) {
  while (Code.isAny(Last, {")", "]"}) && Code[Last].Bracket) {
    const TokenId Before = Code.prev(Code[Last].Bracket);
    const bool IsGrouping = Code.is(Last, ")") &&
                            (!Code.isName(Before) || Code.is(Before, "return"));
    Last = IsGrouping ? Code.prev(Last) : Before;
  }
  return Code.isName(Last) ? Last : 0;
}

static bool isSpecifier(StringRef Word) {
  return isOneOf(Word, {"const", "volatile", "constexpr", "static", "extern",
                        "inline", "mutable", "register", "struct", "typedef",
                        "typename", "virtual", "__shared__", "__constant__",
                        "__device__", "__host__", "__forceinline__",
                        "__restrict__", "std"});
}

/// Empty unless `Name` is being declared.
static TypeWords typeBefore(const Lexed &Code, TokenId Name) {
  if (!Code.isAny(Code.next(Name), {";", ",", ")", "=", "[", "(", "{", ":"}) ||
      Code.isMemberOrQualified(Name))
    return {};
  TokenId Before = Code.prev(Name);
  while (Code.isAny(Before, {"*", "&", "&&", "const", "__restrict__"}))
    Before = Code.prev(Before);
  TokenId Start = Code.statementStart(Name), End = Code.next(Before);
  const TokenId Open = Code[Name].Bracket;
  if (Open && !Code.is(Code.prev(Open), "for")) {
    for (const TokenRange Parameter : Code.items(Open, Name + 1, true))
      Start = Parameter.First;
  } else if (Code.is(Before, ",")) {
    // As in `int a = 0, b`: the type is that of the first name.
    End = Start;
    while (End && !Code.isAny(Code.next(End), {",", "=", "[", "(", "{", ";"}))
      End = Code.is(End, "<") ? Code.closingAngle(End) : Code.next(End);
  }
  TypeWords Words;
  for (TokenId T = Start; T && T < End; T = Code.next(T)) {
    const StringRef Text = Code.text(T);
    if (Code.is(T, "<")) {
      const TokenId Close = Code.closingAngle(T);
      if (!Close || Close >= End)
        return {};
      for (; T && T != Close; T = Code.next(T))
        if (Code.isName(T) && !isSpecifier(Code.text(T)))
          Words.push_back(Code.text(T));
    } else if (isOneOf(Text, {"return", "else", "case", "delete", "throw"}) ||
               (!Code.isName(T) && !isOneOf(Text, {"::", "*", "&", "&&"}))) {
      return {};
    } else if (Code.isName(T) && !isSpecifier(Text)) {
      Words.push_back(Text);
    }
  }
  return Words;
}

/// In `using Name = Type;`.
static TypeWords typeAfter(const Lexed &Code, TokenId Equals) {
  TypeWords Words;
  for (TokenId T = Equals; T && !Code.is(T, ";"); T = Code.next(T))
    if (Code.isName(T) && !isSpecifier(Code.text(T)))
      Words.push_back(Code.text(T));
  return Words;
}

/// Of `auto &Name = other[i];` or `for (auto &Name : others)`. Only the words
/// matter, so a container's stand for those of its element.
static TypeWords deducedType(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const TokenId Operator = Code.next(Name.Token);
  if (!Code.isAny(Operator, {"=", ":"}))
    return {};
  TokenId Last = Operator;
  for (TokenId T = Code.next(Last); !Code.isAny(T, {";", ",", ")"});
       T = Code.next(Last)) {
    Last = Code.is(T, "[") ? Code.closing(T) : T;
    const bool IsPrefix = Code.prev(T) == Operator && Code.isAny(T, {"*", "&"});
    if (!Last ||
        (!IsPrefix && !Code.isName(T) && !Code.isAny(T, {"[", ".", "->"})))
      return {};
  }
  const TokenId Source = lastNameOf(Code, Last);
  return Code.text(Source) == All.text(Name)
             ? TypeWords()
             : declaredType(All, {Name.File, Source});
}

/// The nearest declaration of a local variable or parameter.
static std::optional<TypeWords> localType(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const Scope *Function = Code.enclosing(Name.Token, Scope::Function);
  if (!Function || Code.isMemberOrQualified(Name.Token))
    return std::nullopt;
  const ArrayRef<TokenId> Mentions = All.occurrences(Name.File, All.text(Name));
  for (const TokenId T : llvm::reverse(
           llvm::make_range(llvm::lower_bound(Mentions, Function->Head),
                            llvm::lower_bound(Mentions, Name.Token))))
    if (T < Function->Open || Code.scopeOf(T).Close > Name.Token)
      if (TypeWords Words = typeBefore(Code, T); !Words.empty())
        return Words.front() == "auto" ? deducedType(All, {Name.File, T})
                                       : Words;
  return std::nullopt;
}

static TypeWords sharedType(const Sources &All, FileId From, StringRef Name,
                            bool IsTypedef) {
  TypeWords Agreed;
  for (const Place At : All.occurrences(All.companions(From), Name)) {
    const Lexed &Code = All[At.File];
    if (Code[At.Token].Bracket || Code[At.Token].Directive ||
        Code.scopeOf(At.Token).Is > Scope::Class)
      continue;
    TypeWords Words;
    if (IsTypedef && Code.is(Code.prev(At.Token), "using"))
      Words = typeAfter(Code, Code.next(At.Token));
    else if (Code.is(Code.statementStart(At.Token), "typedef") == IsTypedef)
      Words = typeBefore(Code, At.Token);
    if (Agreed.empty())
      Agreed = Words;
    else if (!Words.empty() && Words != Agreed)
      return {};
  }
  return Agreed;
}

TypeWords declaredType(const Sources &All, Place Name) {
  if (!Name || All[Name.File].macroAround(Name.Token))
    return {};
  const std::optional<TypeWords> Local = localType(All, Name);
  TypeWords Words = Local ? *Local
                          : sharedType(All, Name.File, All.text(Name),
                                       /*IsTypedef=*/false);
  if (Words.size() != 1 || isOneOf(Words[0], {"int", "unsigned"}))
    return Words;
  if (Words[0] == "auto")
    return {};
  const TypeWords Meant =
      sharedType(All, Name.File, Words[0], /*IsTypedef=*/true);
  return Meant.empty() ? Words : Meant;
}

} // namespace texmigrate
