#include "Scan/PointerSyntax.h"

namespace texmigrate {

TokenId outermostBracket(const Lexed &Code, TokenId T) {
  while (Code[T].Bracket)
    T = Code[T].Bracket;
  return T;
}

TokenId findAtLevel(const Lexed &Code, TokenId T,
                    std::initializer_list<StringRef> Texts) {
  for (; T && !Code.isAny(T, Texts); T = Code.next(T)) {
    if (Code.isAny(T, {"(", "[", "{"}))
      T = Code.closing(T);
    else if (Code.is(T, "<") && Code.closingAngle(T))
      T = Code.closingAngle(T);
  }
  return T;
}

std::pair<TokenId, unsigned> subscriptsAfter(const Lexed &Code, TokenId T) {
  unsigned Count = 0;
  for (; T && Code.is(Code.next(T), "["); ++Count)
    T = Code.closing(Code.next(T));
  return {T, Count};
}

std::optional<Declarator> declaratorAt(const Lexed &Code, TokenId Name) {
  const auto [End, Rank] = subscriptsAfter(Code, Name);
  const TokenId After = Code.next(End);
  TokenId Before = Code.prev(Name);
  while (Code.isAny(Before, {"*", "&", "const"}))
    Before = Code.prev(Before);
  if (!Code.isAny(After, {"=", ";", ",", ":", "(", ")", "{"}))
    return std::nullopt;
  if (Code.is(Before, "using") && Code.is(After, "=")) {
    const TokenId Last = Code.prev(findAtLevel(Code, Name, {";"}));
    return Code.is(Code.next(After), "void") && Code.is(Last, ")")
               ? Declarator{Code[Last].Bracket, 0, Last, 0, true}
               : Declarator{0, Last, Last, 0, true};
  }
  const bool IsTypedef = Code.is(Code.wholeStatementStart(Name), "typedef") &&
                         !Code[Code[Name].Bracket].Bracket;
  if (const TokenId List = Code.next(After);
      Code.is(Before, "(") && Code.is(Code.prev(Before), "void") &&
      Code.is(After, ")") && Code.is(List, "("))
    return Declarator{List, 0, Code.closing(List), Rank, IsTypedef};
  if (IsTypedef && Code.is(Before, "void") && Code.is(After, "("))
    return Declarator{After, 0, Code.closing(After), 0, true};
  if (Code.isName(Before)
          ? Code.followsType(Code.next(Before))
          : Code.is(Before, ")") &&
                Code.is(Code.calleeOf(Code[Before].Bracket), "decltype"))
    return Declarator{0, Before, End, Rank, IsTypedef};
  return std::nullopt;
}

TokenId nameEndingAt(const Lexed &Code, TokenId Last) {
  // As in `(*name)(parameters)`.
  if (const TokenId Before = Code.prev(Code[Last].Bracket);
      Code.is(Last, ")") && Code.is(Before, ")"))
    Last = Code.prev(Before);
  while (Code.is(Last, "]"))
    Last = Code.prev(Code[Last].Bracket);
  return Last;
}

const Scope *functionWith(const Lexed &Code, TokenId T) {
  if (const Scope *Body = Code.enclosing(T, Scope::Function))
    return Body;
  const TokenId Owner = Code.calleeOf(outermostBracket(Code, T));
  return Owner ? definitionAt(Code, Owner) : nullptr;
}

bool isInScope(const Lexed &Code, TokenId Declared, TokenId Use) {
  if (Use < Declared ||
      !Code.isWithinBranch(Code[Use].Branch, Code[Declared].Branch))
    return false;
  TokenId Open = Code[Declared].Bracket;
  if (Open && declaratorAt(Code, Declared).value_or(Declarator()).List)
    Open = Code[Open].Bracket;
  if (!Open || Open < Code.scopeOf(Declared).Open)
    return Use < Code.scopeOf(Declared).Close;
  // It belongs to the body or statement that follows the parentheses.
  const TokenId End =
      findAtLevel(Code, Code.next(Code.closing(Open)), {"{", ";"});
  return Use < (Code.is(End, "{") ? Code.closing(End) : End);
}

bool isNullPointer(const Lexed &Code, TokenId T) {
  return Code.isAny(T, {"0", "NULL", "nullptr"});
}

bool isOnlyTested(const Lexed &Code, TokenRange Pointer) {
  const TokenId Before = Code.prev(Pointer.First),
                After = Code.next(Pointer.Last);
  if (Code.isAny(After, {"==", "!="}))
    return isNullPointer(Code, Code.next(After));
  if (Code.isAny(Before, {"==", "!="}))
    return isNullPointer(Code, Code.prev(Before));
  return Code.isAny(Before, {"!", "&&", "||"})
             ? Code.isAny(After, {"&&", "||", "?", ")", ";", ","})
             : Code.isAny(After, {"&&", "||", "?"}) ||
                   (Code.is(After, ")") &&
                    Code.isAny(Code.calleeOf(Before), {"if", "assert"}));
}

} // namespace texmigrate
