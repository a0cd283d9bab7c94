#include "Scan/Signatures.h"

namespace texmigrate {

/// In a function, `Type name(...)` makes a variable unless its head or its list
/// says otherwise.
static bool declaresFunction(const Lexed &Code, TokenId Name) {
  if (definitionAt(Code, Name))
    return true;
  if (!Code.enclosing(Name, Scope::Function) && !Code.macroAround(Name))
    return Code.followsType(Name) ||
           (Code.scopeOf(Name).Is == Scope::Class &&
            Code.is(Code.scopeOf(Name).Name, Code.text(Name)));
  return Code.followsType(Name) &&
         llvm::any_of(llvm::seq(Code.statementStart(Name), Name),
                      [&](TokenId T) {
                        return Code.isAny(T, {"void", "extern", "__device__"});
                      });
}

std::optional<Signature> signatureAt(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  std::optional<CallSyntax> List = callAfter(Code, Name.Token);
  if (List && Code.is(Name.Token, "operator"))
    List = callAfter(Code, List->Close);
  if (!List || List->ConfigOpen || !Code.isCode(Name.Token) ||
      !declaresFunction(Code, Name.Token))
    return std::nullopt;
  Signature Result{Name,
                   List->Open,
                   Code.items(List->Open, List->Close, true),
                   0,
                   0,
                   definitionAt(Code, Name.Token),
                   Code.scopeOf(Name.Token).Is == Scope::Class};
  if (Result.Parameters.size() == 1 &&
      Code.spell(Result.Parameters.front()) == "void")
    Result.Parameters.clear();
  Result.Most = Result.Parameters.size();
  for (const TokenRange Next : Result.Parameters) {
    auto Has = [&](StringRef Mark) {
      return llvm::any_of(llvm::seq_inclusive(Next.First, Next.Last),
                          [&](TokenId T) { return Code.is(T, Mark); });
    };
    if (Has("..."))
      Result.Most = std::numeric_limits<unsigned>::max();
    else if (!Has("="))
      ++Result.Fewest;
  }
  return Result;
}

std::vector<Signature>
signaturesNamed(const Sources &All, ArrayRef<FileId> Within, StringRef Name) {
  std::vector<Signature> Result;
  for (const Place At : All.mayDeclare(Within, Name))
    if (std::optional<Signature> Next = signatureAt(All, At))
      Result.push_back(std::move(*Next));
  return Result;
}

TokenId ownerOfList(const Lexed &Code, TokenId Open) {
  const TokenId Operator = Code.prev(Code.prev(Code.prev(Open)));
  return Code.is(Operator, "operator") && Code.is(Code.prev(Open), ")")
             ? Operator
             : functionCalledAt(Code, Open);
}

bool declaresVariable(const Lexed &Code, TokenId Name) {
  // A structured binding, or a lambda's capture with an initializer.
  if (const TokenId Open = Code[Name].Bracket; Code.is(Open, "["))
    return Code.is(Code.next(Name), "=") ||
           Code.isAny(Code.prev(Open), {"auto", "&", "&&"});
  if (!Code.isAny(Code.next(Name), {",", ";", ")", "=", "[", "{", ":"}) ||
      Code.isInUsingDeclaration(Name))
    return false;
  TokenId Before = Code.prev(Name);
  while (Code.isAny(Before, {"*", "&", "&&"}))
    Before = Code.prev(Before);
  if (Code.is(Before, ","))
    return !Code[Name].Bracket && Code.scopeOf(Name).Is != Scope::Initializer;
  // As in `decltype(other) name` and `TYPE_OF(float) name`.
  if (Code.is(Before, ")")) {
    const TokenId Callee = Code.calleeOf(Code[Before].Bracket);
    return Callee && Code.next(Before) == Name &&
           !Code.isAny(Callee, {"if", "for", "while", "else", "return"});
  }
  return Code.isAny(Before, {">", ">>"}) ||
         (Code.isName(Before) &&
          !Code.isAny(Before, {"return", "else", "case", "sizeof"}));
}

} // namespace texmigrate
