#include "Plan/DeclaredTypes.h"
#include "Plan/RebindTypes.h"
#include "Scan/ClassShape.h"
#include "Scan/Signatures.h"

namespace texmigrate {

TokenRange statementAround(const Lexed &Code, TokenId T) {
  while (Code.scopeOf(T).Is == Scope::Initializer && Code.scopeOf(T).Open < T)
    T = Code.prev(Code.scopeOf(T).Open);
  TokenRange Result{Code.wholeStatementStart(T), T};
  // As in `struct Name { ... } first{}, second;`.
  for (TokenId Before = Code.prev(Result.First);
       Code.is(Before, "}") && Code.scopeOf(Before).Open &&
       (Code.scopeOf(Before).Is == Scope::Class || Code.is(Result.First, ","));
       Before = Code.prev(Result.First))
    Result.First = Code.wholeStatementStart(Code.scopeOf(Before).Open);
  // Macros that need no semicolon may stand before it.
  while (Code.is(Result.First + 1, "(") && !Code.is(Result.First, "decltype")) {
    const TokenId After = Code.next(Code.closing(Result.First + 1));
    if (!Code.isName(After) || After > T || Code.is(After, "const") ||
        (After == T && !Code.is(T + 1, "<")))
      break;
    Result.First = After;
  }
  for (TokenId Next = Result.First; Next && !Code.isAny(Next, {";", "}"});
       Next = Code.next(Next)) {
    const Scope::Kind Inside = Code.scopeOf(Next + 1).Is;
    if (Code.is(Next, "{") && Next > T &&
        (Inside <= Scope::Function ||
         (Inside == Scope::Block && Code.is(Code.prev(Next), ")"))))
      break;
    if (Code.isAny(Next, {"(", "{"}))
      Next = std::max(Next, Code.closing(Next));
    Result.Last = std::max(Result.Last, Next);
  }
  return Result;
}

bool hasWord(const Lexed &Code, TokenRange Tokens, StringRef Word) {
  return llvm::any_of(llvm::seq_inclusive(Tokens.First, Tokens.Last),
                      [&](TokenId T) { return Code.is(T, Word); });
}

bool isDeclarator(const Lexed &Code, TokenId Name) {
  return Code.followsType(Name) &&
         Code.isAny(Code.next(Name), {"(", ";", ",", "[", "=", "{", ")"}) &&
         !Code.isAny(Code.prev(Code.qualifiedStart(Name)),
                     {"const", "volatile", "struct", "class", "union", "public",
                      "protected", "private", "virtual", "typename",
                      "operator"});
}

bool mayBeDeclaredAt(const Lexed &Code, TokenId Name) {
  const TokenId Before = Code.prev(Name);
  return Code.isCode(Name) && !Code.is(Before, "operator") &&
         Code.isAny(Code.next(Name), {"(", ";", ",", "[", "=", "{", ")", ":",
                                      "]", "__attribute__"}) &&
         (isDeclaration(Code, Name) ||
          Code.isAny(Before, {"*", "&", "&&", ">", ">>", ">>>", "}", "..."}) ||
          (Code.is(Before, ",") && !Code[Name].Bracket));
}

bool isNewNameOf(const Lexed &Code, TokenRange Statement, TokenId Name) {
  TokenId T = Statement.First;
  bool IsPastColon = false;
  for (; T && T < Name; T = Code.next(T)) {
    if (Code.is(T, "<"))
      T = std::max(T, Code.closingAngle(T));
    // A class's bases end at its body.
    if (Code.is(T, "{") && Code.scopeOf(T + 1).Is == Scope::Class)
      IsPastColon = false;
    if (Code.is(T, "{") && Code.closing(T) < Name)
      T = std::max(T, Code.closing(T));
    IsPastColon |= Code.isAny(T, {":", "namespace"});
  }
  return T == Name && !IsPastColon &&
         (!Code.qualifierOf(Name) || hasWord(Code, Statement, "auto"));
}

SmallVector<StringRef> parametersOf(const Lexed &Code, TokenId Head) {
  SmallVector<StringRef> Names;
  if (!Code.is(Head, "template") || !Code.is(Head + 1, "<"))
    return Names;
  for (const TokenRange Item :
       Code.items(Head + 1, Code.closingAngle(Head + 1), true)) {
    TokenId End = Item.First;
    while (End < Item.Last && !Code.is(End + 1, "="))
      ++End;
    if (End > Item.First && !Code.is(End - 1, "::"))
      Names.push_back(Code.text(End));
  }
  return Names;
}

bool isInMacroCall(const Sources &All, FileId Main, Place At) {
  const Lexed &Code = All[At.File];
  const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket);
  return Callee &&
         !All.macrosNamed(All.Files.closure(Main), Code.text(Callee)).empty();
}

TokenId passOverUntyped(const Sources &All, FileId Main, Place At) {
  const Lexed &Code = All[At.File];
  const TokenId T = At.Token, Name = Code.prev(T);
  if (!Code.isAny(T, {"(", "[", "{", "="}) || Code.is(Name, "operator"))
    return T;
  const TokenRange Statement = statementAround(Code, T);
  if (hasWord(Code, {Statement.First, T}, "auto"))
    return T;
  const Scope &Inside = Code.scopeOf(T + 1);
  if (Code.is(T, "[") || (Code.is(T, "{") && (Inside.Is == Scope::Function ||
                                              Code.headHas(Inside, {"enum"}))))
    return std::max(T, Code.closing(T));
  if (Code.is(T, "="))
    return Code.isAny(Statement.First, {"using", "template"}) || Code[T].Bracket
               ? T
               : Statement.Last;
  const bool IsList =
      Code.is(T, "(") &&
      (isDeclarator(Code, Name) || isConstructor(Code, Name) ||
       Code.is(Code.prev(Name), "operator") ||
       (Code.isAny(Name, {")", "]"}) && Code.is(Name - 2, "operator"))) &&
      !Code.isAny(Name, {"decltype", "typeof", "__typeof__"}) &&
      !isInMacroCall(All, Main, {At.File, T + 1});
  const Scope *Body = IsList ? definitionAt(Code, Name) : nullptr;
  return std::max(T, Body ? Body->Close : IsList ? Code.closing(T) : T);
}

void forEachMacroUse(
    const Sources &All, FileId Main, Place At,
    function_ref<void(FileId, function_ref<TokenRange(TokenId)>)> Visit) {
  const Lexed &Home = All[At.File];
  const Directive &Macro = Home.directiveOf(At.Token);
  for (const Place Use :
       All.occurrences(All.Files.closure(Main), Home.text(Macro.Argument))) {
    const Lexed &Code = All[Use.File];
    if (!Code.isCode(Use.Token))
      continue;
    const CallSyntax Call = callAfter(Code, Use.Token).value_or(CallSyntax());
    const SmallVector<TokenRange, 4> Items = Code.items(Call.Open, Call.Close);
    Visit(Use.File, [&](TokenId Parameter) {
      const size_t Index = llvm::find(Macro.Parameters, Home.text(Parameter)) -
                           Macro.Parameters.begin();
      if (Index >= Items.size())
        return TokenRange();
      return Index + 1 < Macro.Parameters.size()
                 ? Items[Index]
                 : TokenRange{Items[Index].First, Items.back().Last};
    });
  }
}

TokenId listOfOperator(const Lexed &Code, TokenId Keyword) {
  TokenId Open = Code.next(Code.next(Keyword));
  while (Open && !Code.isAny(Open, {"(", ";"}))
    Open = Code.next(Open);
  return Open;
}

} // namespace texmigrate
