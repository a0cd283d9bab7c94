#include "Scan/KernelUses.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static std::string withoutBlanks(const Lexed &Code, TokenRange Tokens) {
  std::string Text = Code.spell(Tokens);
  std::erase(Text, ' ');
  return Text;
}

/// The kernel at `Name`, with any `&` and any casts to `void *`. A cast to a
/// function's type would pick an overload by its parameters.
static TokenRange extentOfKernel(const Lexed &Code, TokenId Name,
                                 TokenId Last) {
  TokenRange R{Code.qualifiedStart(Name),
               Last ? Last
               : Code.is(Code.next(Name), "<")
                   ? Code.closingAngle(Code.next(Name))
                   : Name};
  auto IsVoidPointer = [&](TokenId Open, TokenId Close) {
    return Open &&
           isOneOf(withoutBlanks(Code, {Code.next(Open), Code.prev(Close)}),
                   {"void*", "constvoid*", "voidconst*"});
  };
  for (TokenId Before = Code.prev(R.First);; Before = Code.prev(R.First)) {
    const bool IsEnclosed =
        Code.is(Before, "(") && Code.is(Code.next(R.Last), ")");
    if (Code.is(Before, "&") && !Last)
      R.First = Before;
    else if (Code.is(Before, ")") &&
             IsVoidPointer(Code[Before].Bracket, Before))
      R.First = Code[Before].Bracket;
    else if (IsEnclosed && !Code.calleeOf(Before))
      R = {Before, Code.next(R.Last)};
    else if (IsEnclosed &&
             Code.text(Code.calleeOf(Before)).ends_with("_cast") &&
             IsVoidPointer(Code.next(Code.calleeOf(Before)), Code.prev(Before)))
      R = {Code.calleeOf(Before), Code.next(R.Last)};
    else
      return R;
  }
}

/// Whether a template takes a kernel of any type at `Index`, just to inspect
/// it. A static variable would be shared by the kernels of one type.
static bool inspectsAnyKernel(const UnitView &Unit, Place Name,
                              const Scope &Body, size_t Index, unsigned Depth) {
  const Lexed &Code = Unit.All[Name.File];
  const CallSyntax List = callAfter(Code, Name.Token).value_or(CallSyntax());
  const SmallVector<TokenRange, 4> Parameters =
      Code.items(List.Open, List.Close, true);
  if (Index >= Parameters.size())
    return false;
  const TokenId Variable = Parameters[Index].Last;
  TokenId Type = Code.prev(Variable);
  while (Code.isAny(Type, {"&", "&&", "*", "const"}))
    Type = Code.prev(Type);
  bool IsDeduced = false;
  for (TokenId T = Body.Head; T < Body.Close; ++T) {
    if (T == Type || T == Variable)
      continue;
    if (Code.is(T, Code.text(Type))) {
      if (T > Name.Token || !Code.isAny(Code.prev(T), {"class", "typename"}))
        return false;
      IsDeduced = true;
    }
    if ((T > Body.Open && Code.is(T, "static")) ||
        (Code.is(T, Code.text(Variable)) &&
         !isOnlyInspected(Unit, {Name.File, T}, /*Last=*/0, Depth + 1)))
      return false;
  }
  return IsDeduced;
}

bool isOnlyInspected(const UnitView &Unit, Place At, TokenId Last,
                     unsigned Depth) {
  const Lexed &Code = Unit.All[At.File];
  const TokenRange Kernel = extentOfKernel(Code, At.Token, Last);
  if (!Code.isWholeArgument(Kernel))
    return false;
  const TokenId Open = Code[Kernel.First].Bracket;
  const StringRef Callee = Code.text(Code.calleeOf(Open));
  if (Callee.starts_with("cudaFuncSet") ||
      Callee.starts_with("cudaOccupancy") || Callee == "cudaFuncGetAttributes")
    return true;
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Open, Code.closing(Open), true);
  const auto *Argument = llvm::find_if(
      Arguments, [&](TokenRange R) { return R.contains(At.Token); });
  if (Callee.empty() || Depth > 3 || Argument == Arguments.end() ||
      !Unit.All.macrosNamed(Unit.Files, Callee).empty())
    return false;
  bool IsDefined = false;
  for (const Place Name : Unit.All.occurrences(Unit.Files, Callee)) {
    const Scope *Body = definitionAt(Unit.All[Name.File], Name.Token);
    if (Body && !inspectsAnyKernel(Unit, Name, *Body,
                                   Argument - Arguments.begin(), Depth))
      return false;
    IsDefined |= bool(Body);
  }
  return IsDefined;
}

/// The array's name in `values`, `(void **)values` or `&values[0]`; else 0.
static TokenId arrayNamedBy(const Lexed &Code, TokenRange Argument) {
  const std::string Text = withoutBlanks(Code, Argument);
  if (Argument.First == Argument.Last ||
      Text == ("(void**)" + Code.text(Argument.Last)).str())
    return Argument.Last;
  return Text == ("&" + Code.text(Argument.First + 1) + "[0]").str()
             ? Argument.First + 1
             : 0;
}

/// The one other mention of the name, in the nearest block that has any.
static TokenId onlyOtherMention(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  for (const Scope *Block = &Code.scopeOf(Name.Token);;
       Block = &Code.Scopes[Block->Parent]) {
    const auto Uses = llvm::to_vector(llvm::make_filter_range(
        All.occurrences(Name.File, All.text(Name)),
        [&](TokenId T) { return Block->Open < T && T < Block->Close; }));
    if (Uses.size() > 1 || Block->Is != Scope::Block)
      return Uses.size() == 2 && Uses[1] == Name.Token &&
                     &Code.scopeOf(Uses[0]) == Block
                 ? Uses[0]
                 : 0;
  }
}

/// The declared name of the arguments that only this launch uses, or 0.
static TokenId localArrayOf(const Sources &All, Place Open) {
  const Lexed &Code = All[Open.File];
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Open.Token, Code.closing(Open.Token), true);
  const TokenId Used =
      Arguments.size() < 4 ? 0 : arrayNamedBy(Code, Arguments[3]);
  return Used ? onlyOtherMention(All, {Open.File, Used}) : 0;
}

SmallVector<TokenRange, 4> itemsOfArray(const Lexed &Code, TokenId Open) {
  SmallVector<TokenRange, 4> Items = Code.items(Open, Code.closing(Open), true);
  if (!Items.empty() && !Items.back())
    Items.pop_back();
  return Items;
}

std::optional<size_t> lengthOfArray(const Lexed &Code, TokenId Open) {
  size_t Length = 0;
  if (!Code.is(Open, "{") || !Code.is(Open - 1, "=") ||
      !Code.is(Open - 2, "]") || Code.text(Open - 3).getAsInteger(0, Length))
    return std::nullopt;
  return Length;
}

std::optional<ArrayLaunch> arrayLaunchOf(const Sources &All, Place Name,
                                         TokenId Last) {
  const Lexed &Code = All[Name.File];
  const TokenRange Kernel = extentOfKernel(Code, Name.Token, Last);
  const TokenId Open = Code.prev(Kernel.First);
  if (!Code.isWholeArgument(Kernel) ||
      !Code.isAny(Code.calleeOf(Open),
                  {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}))
    return std::nullopt;
  const CallSyntax Call{0, 0, Open, Code.closing(Open)};
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Call.Open, Call.Close, true);
  const TokenId Declared = localArrayOf(All, {Name.File, Open});
  if (!Declared)
    return std::nullopt;
  const StringRef Size =
      Code[Declared + 2].Is == Token::Number ? Code.text(Declared + 2) : "";
  const TokenId Start = Code.statementStart(Declared),
                Array = Declared + 4 + !Size.empty();
  if (withoutBlanks(Code, {Start, Array}) !=
          ("void*" + Code.text(Declared) + "[" + Size + "]={").str() ||
      !llvm::all_of(Size, llvm::isDigit) ||
      llvm::any_of(llvm::seq(Start, Call.Close),
                   [&](TokenId T) { return Code[T].Directive; }))
    return std::nullopt;
  return ArrayLaunch{Array, Start, Call,
                     Arguments.size() > 5 ? Arguments[5] : TokenRange()};
}

bool mayLaunch(const Sources &All, ArrayRef<FileId> Files) {
  auto HasOwnArray = [&](Place Call) {
    return localArrayOf(All, {Call.File, All[Call.File].next(Call.Token)});
  };
  return llvm::any_of(Files,
                      [&](FileId File) { return All.hasLaunches(File); }) ||
         llvm::any_of(All.occurrences(Files, "cudaLaunchKernel"),
                      HasOwnArray) ||
         llvm::any_of(All.occurrences(Files, "cudaLaunchCooperativeKernel"),
                      HasOwnArray);
}

} // namespace texmigrate
