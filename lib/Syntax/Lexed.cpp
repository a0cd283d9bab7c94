// Questions about the syntax around a token.

#include "Syntax/Lexed.h"

namespace texmigrate {

/// No template argument list is longer; the bound keeps a run of comparisons
/// from taking quadratic time.
constexpr unsigned LongestAngles = 500;

TokenId Lexed::tokenAt(unsigned Offset) const {
  const TokenId Found = *llvm::partition_point(
      llvm::seq_inclusive(1U, Tokens.size()),
      [&](TokenId T) { return T < Tokens.size() && end(T) <= Offset; });
  return Found == Tokens.size() ? 0 : Found;
}

std::string Lexed::spell(TokenRange R) const {
  std::string Result;
  for (TokenId T = R.First, Before = 0; T && T <= R.Last;
       Before = std::exchange(T, next(T))) {
    if (Before && end(Before) != Tokens[T].Offset)
      Result += ' ';
    Result += text(T);
  }
  return Result;
}

const Directive *Lexed::macroAround(TokenId T) const {
  const Directive &Around = directiveOf(T);
  return Around.Body && T >= Around.Body ? &Around : nullptr;
}

bool Lexed::isMacroParameter(TokenId T) const {
  return llvm::is_contained(directiveOf(T).Parameters, text(T));
}

TokenId Lexed::closing(TokenId Open) const {
  if (is(Open, "{"))
    return scopeOf(next(Open)).Open == Open ? scopeOf(next(Open)).Close : 0;
  if (!isAny(Open, {"(", "["}))
    return 0;
  // A macro's arguments may be statements, so only the block's end ends them.
  const TokenId End = scopeOf(Open).Close;
  for (TokenId T = next(Open); T && T != End; T = next(T))
    if (Tokens[T].Bracket == Open && isAny(T, {")", "]"}))
      return T;
  return 0;
}

/// How many angle brackets a token opens, or closes if negative.
static int angleStep(StringRef Text) {
  return Text == "<"                         ? 1
         : isOneOf(Text, {">", ">>", ">>>"}) ? -int(Text.size())
                                             : 0;
}

TokenId Lexed::closingAngle(TokenId Open) const {
  int Depth = 0;
  for (TokenId T = Open;
       T && T < Open + LongestAngles && !isAny(T, {";", "{", "}", ")", "]"});
       T = next(T)) {
    if (isAny(T, {"(", "["}))
      T = closing(T);
    else if ((Depth += angleStep(text(T))) <= 0)
      return T;
  }
  return 0;
}

TokenId Lexed::openingAngle(TokenId Close) const {
  int Depth = 0;
  for (TokenId T = Close;
       T && T + LongestAngles > Close && !isAny(T, {";", "{", "}", "(", "["});
       T = prev(T)) {
    if (isAny(T, {")", "]"}))
      T = Tokens[T].Bracket;
    else if ((Depth += angleStep(text(T))) >= 0)
      return T;
  }
  return 0;
}

SmallVector<TokenRange, 4> Lexed::items(TokenId Open, TokenId Close,
                                        bool Angles) const {
  SmallVector<TokenRange, 4> Result;
  TokenRange Item;
  for (TokenId T = next(Open); T && T < Close; T = next(T)) {
    if (is(T, ",")) {
      Result.push_back(std::exchange(Item, {}));
      continue;
    }
    if (!Item)
      Item.First = T;
    if (isAny(T, {"(", "[", "{"}))
      T = std::max(T, closing(T));
    else if (Angles && is(T, "<"))
      T = std::max(T, std::min(closingAngle(T), Close));
    Item.Last = T;
  }
  if (Item || !Result.empty())
    Result.push_back(Item);
  return Result;
}

static bool isKeywordBeforeExpression(StringRef Word) {
  return isOneOf(Word, {"return", "else", "do", "case", "throw", "new",
                        "delete", "sizeof", "co_return"});
}

TokenId Lexed::qualifierOf(TokenId Name) const {
  const TokenId Colons =
      is(prev(Name), "template") ? prev(prev(Name)) : prev(Name);
  TokenId Qualifier = is(Colons, "::") ? prev(Colons) : 0;
  if (angleStep(text(Qualifier)) < 0)
    Qualifier = prev(openingAngle(Qualifier));
  const bool IsKeyword =
      isKeywordBeforeExpression(text(Qualifier)) ||
      isAny(Qualifier, {"template", "static", "extern", "const", "struct",
                        "typedef", "typename", "void"});
  return isName(Qualifier) && !IsKeyword ? Qualifier : 0;
}

TokenId Lexed::qualifiedStart(TokenId Name) const {
  while (const TokenId Qualifier = qualifierOf(Name))
    Name = Qualifier;
  return is(prev(Name), "::") ? prev(Name) : Name;
}

bool Lexed::isMemberOrQualified(TokenId Name) const {
  return isAny(prev(Name), {".", "->"}) || qualifierOf(Name);
}

TokenId nameBefore(const Lexed &Code, TokenId T) {
  TokenId Name = Code.prev(T);
  if (angleStep(Code.text(Name)) < 0)
    Name = Code.prev(Code.openingAngle(Name));
  return Code.isName(Name) ? Name : 0;
}

TokenId Lexed::calleeOf(TokenId Open) const {
  return is(Open, "(") ? nameBefore(*this, Open) : 0;
}

bool Lexed::followsType(TokenId Name) const {
  const TokenId Before = prev(qualifiedStart(Name));
  if (isName(Before))
    return !isKeywordBeforeExpression(text(Before));
  // Outside function bodies these cannot be operators, except in an
  // initializer.
  if (!isAny(Before, {"*", "&", ">", ")"}) || Tokens[Name].Bracket ||
      !llvm::is_contained(
          {Scope::File, Scope::Namespace, Scope::Linkage, Scope::Class},
          scopeOf(Name).Is))
    return false;
  for (TokenId T = statementStart(Name); T && T < Name; T = next(T)) {
    if (is(T, "<"))
      T = std::max(T, closingAngle(T));
    if (is(T, "="))
      return false;
  }
  return true;
}

bool Lexed::isAssigned(TokenRange R) const {
  const StringRef After = text(next(R.Last));
  return isAny(prev(R.First), {"++", "--"}) || isOneOf(After, {"++", "--"}) ||
         (After.ends_with("=") && !isOneOf(After, {"==", "!=", "<=", ">="}));
}

bool Lexed::isWholeArgument(TokenRange R) const {
  return isAny(prev(R.First), {"(", ","}) && isAny(next(R.Last), {",", ")"}) &&
         calleeOf(Tokens[R.First].Bracket);
}

TokenId Lexed::statementStart(TokenId T) const {
  for (TokenId Before = prev(T); Before; Before = prev(T)) {
    if (is(Before, "}") && scopeOf(Before).Is == Scope::Initializer &&
        Before + 1 == T && !isName(T) && isName(prev(scopeOf(Before).Open)))
      Before = scopeOf(Before).Open;
    else if (isAny(Before, {")", "]"}) && Tokens[Before].Bracket)
      Before = Tokens[Before].Bracket;
    else if (isAny(Before, {";", "{", "}", "(", "["}) ||
             (is(Before, ":") &&
              isAny(prev(Before), {"public", "private", "protected"})))
      break;
    T = Before;
  }
  return T;
}

TokenId Lexed::wholeStatementStart(TokenId T) const {
  while (Tokens[T].Bracket)
    T = Tokens[T].Bracket;
  return statementStart(T);
}

bool Lexed::isLoop(const Scope &S) const {
  return is(prev(S.Open), "do") ||
         (is(prev(S.Open), ")") &&
          isAny(calleeOf(Tokens[prev(S.Open)].Bracket), {"for", "while"}));
}

bool Lexed::isWithinBranch(unsigned Inner, unsigned Outer) const {
  while (Inner > Outer)
    Inner = Branches[Inner].Parent;
  return Inner == Outer;
}

const Scope *Lexed::enclosing(TokenId T, Scope::Kind Kind) const {
  for (unsigned S = Tokens[T].Scope; S; S = Scopes[S].Parent)
    if (Scopes[S].Is == Kind)
      return &Scopes[S];
  return nullptr;
}

bool Lexed::headHas(const Scope &S,
                    std::initializer_list<StringRef> Words) const {
  for (TokenId T = S.Head; T && T < S.Open; T = next(T))
    if (isAny(T, Words))
      return true;
  return false;
}

std::string Lexed::namespaceOf(TokenId T) const {
  std::string Result;
  for (const Scope *S = enclosing(T, Scope::Namespace); S;
       S = enclosing(S->Open, Scope::Namespace)) {
    std::string Name;
    for (TokenId Part = S->Name; isName(Part);
         Part = is(next(Part), "::") ? next(next(Part)) : 0)
      Name += text(Part).str() + "::";
    Result.insert(0, Name);
  }
  return Result;
}

bool Lexed::inUnnamedNamespace(TokenId T) const {
  const Scope *S = enclosing(T, Scope::Namespace);
  return S && (!S->Name || inUnnamedNamespace(S->Open));
}

std::optional<CallSyntax> callAfter(const Lexed &Code, TokenId Name) {
  CallSyntax Call;
  TokenId T = Code.next(Name);
  if (Code.is(T, "<"))
    T = Code.next(Code.closingAngle(T));
  // Visual Studio formats a launch as `<< <grid, block >> >`, and nvcc accepts
  // that.
  if (Code.opensLaunch(T)) {
    Call.ConfigOpen = Code.is(T, "<<") ? Code.next(T) : T;
    for (T = Code.next(Call.ConfigOpen);
         T && !Call.ConfigClose && !Code.is(T, ";"); T = Code.next(T)) {
      if (Code.isAny(T, {"(", "[", "{"}))
        T = Code.closing(T);
      int Depth = 3;
      TokenId After = T;
      for (; Depth > 0 && angleStep(Code.text(After)) < 0;
           After = Code.next(After))
        Depth += angleStep(Code.text(After));
      if (Depth == 0 && Code.is(After, "(")) {
        Call.ConfigClose = T;
        T = Code.prev(After);
      }
    }
  }
  Call.Open = T;
  if (!Code.is(T, "(") || !(Call.Close = Code.closing(T)))
    return std::nullopt;
  return Call;
}

TokenId functionCalledAt(const Lexed &Code, TokenId Open) {
  if (angleStep(Code.text(Code.prev(Open))) < 0)
    for (TokenId T = Code.prev(Open); T && !Code.isAny(T, {";", "{", "}"});
         T = Code.prev(T))
      if (const TokenId Kernel =
              Code.isAny(T, {"<<<", "<<"}) ? nameBefore(Code, T) : 0;
          Kernel && callAfter(Code, Kernel).value_or(CallSyntax()).Open == Open)
        return Kernel;
  return Code.calleeOf(Open);
}

const Scope *definitionAt(const Lexed &Code, TokenId Name) {
  const auto After = llvm::partition_point(
      Code.Scopes, [&](const Scope &S) { return S.Open < Name; });
  for (const Scope &S : llvm::make_range(After, Code.Scopes.end()))
    if (S.Is != Scope::Macro && S.Is != Scope::Initializer)
      return S.Is == Scope::Function && S.Name == Name ? &S : nullptr;
  return nullptr;
}

StringRef includedName(const Lexed &Code, const Directive &Include) {
  if (Include.Keyword != "include" || !Include.Argument)
    return "";
  const StringRef Spelled = Code.text({Include.Argument, Include.Tokens.Last});
  if (!Spelled.starts_with("<") && !Spelled.starts_with("\""))
    return "";
  return Spelled.drop_front().take_until(
      [](char C) { return C == '>' || C == '"'; });
}

} // namespace texmigrate
