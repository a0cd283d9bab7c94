#include "Plan/Fields.h"

namespace texmigrate {

static void addFieldUse(const Lexed &Code, Place Name,
                        std::vector<FieldUse> &Result) {
  TokenId Dot = Code.next(Name.Token);
  while (Code.is(Dot, "["))
    Dot = Code.next(Code.closing(Dot));
  const TokenId Field = Code.next(Dot);
  if (!Code.isAny(Dot, {".", "->"}) || !isFieldName(Code.text(Field)))
    return;
  TokenId Last = Field;
  if (Code.is(Code.next(Field), "["))
    Last = Code.closing(Code.next(Field));
  else if (Code.is(Code.next(Field), "."))
    Last = Code.next(Code.next(Field));
  if (Last)
    Result.push_back(
        {Name.File, {Code.qualifiedStart(Name.Token), Last}, Field});
}

std::vector<FieldUse> findFieldUses(Sources &All, const Survey &Found,
                                    const Grouping &Grouped, const Group &Of) {
  std::vector<FieldUse> Result;
  for (const unsigned Index : Of.Textures)
    for (const Place At : Grouped.Uses[Index].Mentions)
      addFieldUse(All[At.File], At, Result);
  for (const unsigned Index : Of.Sites) {
    const Place Type = Found.Sites[Index].At;
    const Lexed &Code = All[Type.File];
    TokenId Name = Code.next(Type.Token);
    for (Name = Code.is(Name, "<") ? Code.next(Code.closingAngle(Name)) : Name;
         Code.isAny(Name, {"*", "&", "const"});)
      Name = Code.next(Name);
    if (!Code.isName(Name) || !Code.isAny(Code.prev(Name), {"*", "&"}))
      continue;
    const Scope *Function = Code.enclosing(Name, Scope::Function);
    if (!Function)
      Function = definitionAt(Code, Code.calleeOf(Code[Name].Bracket));
    for (const TokenId T : Function
                               ? All.occurrences(Type.File, Code.text(Name))
                               : ArrayRef<TokenId>())
      if (T > Name && T < Function->Close)
        addFieldUse(Code, {Type.File, T}, Result);
  }
  return Result;
}

static bool isWholeArgument(const Lexed &Code, TokenRange R) {
  return Code.isAny(Code.prev(R.First), {"(", ","}) &&
         Code.isAny(Code.next(R.Last), {",", ")"}) &&
         Code.calleeOf(Code[R.First].Bracket);
}

bool isCopied(const Lexed &Code, const FieldUse &Use) {
  const TokenId Before = Code.prev(Use.Whole.First),
                Open = Code[Use.Whole.First].Bracket,
                Callee = Code.calleeOf(Open);
  if (Code.is(Use.Whole.Last, "addressMode"))
    return false;
  if (Code.is(Before, "sizeof") ||
      (Before == Open && Code.is(Code.next(Use.Whole.Last), ")") &&
       Code.isAny(Code.prev(Open),
                  {"sizeof", "decltype", "typeof", "__typeof__"})))
    return true;
  if (Code.is(Before, "="))
    return Code.is(Code.prev(Code.prev(Before)), "auto") &&
           Code.isAny(Code.next(Use.Whole.Last), {",", ")", ";"});
  if (!isWholeArgument(Code, Use.Whole))
    return false;
  bool FollowsFormat = false;
  for (TokenId T = Open; T < Use.Whole.First; ++T)
    FollowsFormat |= Code[T].Is == Token::String && Code.text(T).contains('%');
  return FollowsFormat || Code.text(Callee).contains_insensitive("print") ||
         (Code.is(Before, ",") &&
          Code.text(Callee).contains_insensitive("log")) ||
         Code.isAny(Callee, {"min", "max", "make_pair", "make_tuple"});
}

/// Whether a function of the tree takes the argument by a reference that it can
/// write through.
static bool isOutArgument(Sources &All, FileId File, TokenRange Argument) {
  const Lexed &Code = All[File];
  const TokenId Open = Code[Argument.First].Bracket;
  const size_t Index = llvm::count_if(
      Code.items(Open, Code.closing(Open), true),
      [&](TokenRange Earlier) { return Earlier.Last < Argument.First; });
  return llvm::any_of(
      All.occurrences(All.companions(File), Code.text(Code.calleeOf(Open))),
      [&](Place Name) {
        const Lexed &Home = All[Name.File];
        const CallSyntax List =
            callAfter(Home, Name.Token).value_or(CallSyntax());
        const SmallVector<TokenRange, 4> Parameters =
            Home.items(List.Open, List.Close, true);
        if (!Home.followsType(Name.Token) || Index >= Parameters.size())
          return false;
        const std::string Spelled = Home.spell(Parameters[Index]);
        return StringRef(Spelled).contains('&') &&
               !StringRef(Spelled).contains("const");
      });
}

bool isAliased(Sources &All, const FieldUse &Use) {
  const Lexed &Code = All[Use.File];
  const TokenId Before = Code.prev(Use.Whole.First),
                Callee = Code.calleeOf(Code[Use.Whole.First].Bracket);
  if (Code.is(Use.Whole.Last, "channelDesc"))
    return false;
  // Templates walk the three stand-ins as they would any array.
  if (Code.is(Use.Whole.Last, "addressMode"))
    return !Code.is(Before, ":") &&
           !Code.isAny(Callee, {"fill", "fill_n", "copy", "copy_n", "begin",
                                "end", "equal"});
  if (Code.is(Before, "&"))
    return Code.isAny(Code.prev(Before), {"(", ",", "=", "{", "return"});
  if (Code.is(Before, "="))
    return Code.is(Code.prev(Code.prev(Before)), "&") &&
           !Code.isAny(Code.statementStart(Before), {"const", "auto"});
  return isWholeArgument(Code, Use.Whole) &&
         (Code.is(Callee, "swap") || isOutArgument(All, Use.File, Use.Whole));
}

} // namespace texmigrate
