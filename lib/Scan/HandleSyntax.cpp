// How converted code spells a handle and its type.

#include "Scan/HandleTrace.h"
#include "Scan/PointerSyntax.h"

namespace texmigrate {

std::string withoutDefaults(StringRef Type) {
  StringRef Rest = Type;
  if ((!Rest.starts_with("texshim::") && !Rest.starts_with("BoundCuda")) ||
      !Rest.consume_back(">"))
    return Type.str();
  auto Drop = [&](std::initializer_list<StringRef> Defaults, size_t Position) {
    const auto [Before, Last] = Rest.rsplit(',');
    if (Rest.count(',') == Position && isOneOf(Last.trim(), Defaults))
      Rest = Before.rtrim();
  };
  // With nested arguments, the commas do not tell the position.
  if (Rest.count('<') == 1 && !Rest.contains('(')) {
    Drop({"cudaReadModeElementType"}, 2);
    Drop({"1", "cudaTextureType1D", "cudaSurfaceType1D"}, 1);
  }
  return (Rest + ">").str();
}

HandleStatements statementsOfHandle(const Lexed &Code, TokenRange Item) {
  const Scope &Block = Code.Scopes[Code.scopeOf(Item.Last).Parent];
  const StringRef Variable = Code.text(Item.Last);
  auto Setting = [&](TokenId Name) {
    const TokenId End = findAtLevel(Code, Name, {";"});
    return Code.is(Name + 1, "=") && Code.is(Code.prev(End), ")") &&
                   handleNameOf(Code, {Name + 2, End - 1}, false) ==
                       handleNameOf(Code, Item, false)
               ? TokenRange{Code.statementStart(Name), End}
               : TokenRange();
  };
  TokenId Name = Item.First;
  while (Name > Block.Open && !Code.is(Name, Variable))
    --Name;
  if (!Code.is(Name + 1, ";"))
    return {Setting(Name), Setting(Name)};
  HandleStatements Result{{Code.statementStart(Name), Name + 1}, {}};
  for (TokenId T = Item.Last + 1; T < Block.Close; ++T)
    if (Code.is(T, Variable)) {
      if (Result.Setting || Code.statementStart(T) != T || !Setting(T))
        return {};
      Result.Setting = Setting(T);
    }
  return Result;
}

StringRef handleNameOf(const Lexed &Code, TokenRange Item, bool IsParameter) {
  if (!Item)
    return "";
  if (IsParameter) {
    // An overload that has no use for the handle names it in a comment.
    if (StringRef After = Code.Source.substr(Code.end(Item.Last));
        After.consume_front(" /*") &&
        (!Code.isName(Item.Last) ||
         Code.qualifiedStart(Item.Last) == Item.First))
      return After.split('*').first;
    return Code.qualifiedStart(Item.Last) != Item.First ? Code.text(Item.Last)
                                                        : "";
  }
  if (Code.is(Item.First, "&") && Item.First + 1 == Item.Last) {
    StringRef Variable = Code.text(Item.Last).rtrim("0123456789");
    return Variable.consume_back(HandleSuffix) ? Variable : "";
  }
  TokenId Name = Item.Last;
  if (const TokenId Method = Code.calleeOf(Code[Name].Bracket);
      Code.is(Name, ")") && Code.is(Method, "object"))
    Name = Code.prev(Code.prev(Method));
  return Code.qualifiedStart(Name) == Item.First ? Code.text(Name) : "";
}

} // namespace texmigrate
