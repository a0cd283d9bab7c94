#include "Plan/RebindTypes.h"
#include "Scan/Signatures.h"

namespace texmigrate {

constexpr unsigned MostAliases = 8;

static bool mayConvertAsDeclared(const UnitView &Unit, Place Name,
                                 unsigned Depth);

/// A base may have one too.
static bool mayConvertAsClass(const Lexed &Code, TokenId Name) {
  const TokenId Open = Code.next(Name);
  if (!Code.is(Open, "{"))
    return Code.isAny(Open, {":", "final", "<", ",", ">", "="});
  return llvm::any_of(
      llvm::seq(Open, std::max(Open, Code.closing(Open))), [&](TokenId T) {
        return Code.is(T, "operator") && Code.isName(Code.next(T));
      });
}

static bool mayConvertAsType(const UnitView &Unit, StringRef Type,
                             unsigned Depth) {
  if (isOneOf(Type, {"bool", "char", "short", "int", "long", "unsigned",
                     "float", "double", "size_t"}))
    return false;
  if (Depth > MostAliases || Type == "auto")
    return true;
  return llvm::any_of(Unit.All.occurrences(Unit.Files, Type), [&](Place At) {
    const Lexed &Code = Unit.All[At.File];
    if (Code.definesMacro(At.Token) || Code.is(Code.prev(At.Token), "using"))
      return true;
    if (Code.isAny(Code.prev(At.Token),
                   {"struct", "class", "union", "typename"}))
      return mayConvertAsClass(Code, At.Token);
    // As in `typedef struct { ... } Type;`.
    if (Code.is(Code.prev(At.Token), "}"))
      return Code.isAny(Code.next(At.Token), {";", ","});
    return declaresVariable(Code, At.Token) &&
           mayConvertAsDeclared(Unit, At, Depth + 1);
  });
}

/// `Name` declares a variable or a typedef.
static bool mayConvertAsDeclared(const UnitView &Unit, Place Name,
                                 unsigned Depth) {
  const Lexed &Code = Unit.All[Name.File];
  TokenId Type = Code.prev(Name.Token);
  while (Code.isAny(Type, {"&", "&&", "const", "volatile", "__restrict__"}))
    Type = Code.prev(Type);
  if (Code.is(Type, "*"))
    return false;
  return !Code.isName(Type) || Code.qualifierOf(Type) ||
         Code.isMacroParameter(Type) ||
         mayConvertAsType(Unit, Code.text(Type), Depth);
}

bool mayHaveConversionOperator(const UnitView &Unit, FileId File,
                               TokenRange Argument) {
  const Sources &All = Unit.All;
  const Lexed &Code = All[File];
  if (Argument.First == Argument.Last &&
      (Code[Argument.First].Is == Token::Number ||
       Code.isAny(Argument.First, {"true", "false", "nullptr", "NULL"})))
    return false;
  const bool IsMember = Argument.First != Argument.Last;
  for (const TokenId T : llvm::seq_inclusive(Argument.First, Argument.Last))
    if ((T - Argument.First) % 2
            ? !Code.isAny(T, {".", "->"})
            : !Code.isName(T) ||
                  !All.macrosNamed(Unit.Files, Code.text(T)).empty())
      return true;
  const Scope *Function = Code.enclosing(Argument.First, Scope::Function);
  bool IsDeclared = false;
  for (const Place At : All.occurrences(Unit.Files, Code.text(Argument.Last))) {
    const Lexed &Home = All[At.File];
    const bool IsLocal = Function && At.File == File &&
                         Function->Head < At.Token && At.Token < Argument.First;
    const Scope::Kind Around = Home.scopeOf(At.Token).Is;
    const bool IsInReach =
        (IsLocal && !IsMember) ||
        (!Home[At.Token].Bracket &&
         (Around == Scope::Class || Around == Scope::Macro ||
          (!IsMember && Home.scopeOf(At.Token).holdsGlobals())));
    // `Type name(...)` declares a local variable too.
    if (!IsInReach || !(declaresVariable(Home, At.Token) ||
                        (IsLocal && Home.followsType(At.Token))))
      continue;
    if (mayConvertAsDeclared(Unit, At, 0))
      return true;
    IsDeclared = true;
  }
  return !IsDeclared;
}

} // namespace texmigrate
