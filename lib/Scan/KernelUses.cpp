#include "Scan/KernelUses.h"

namespace texmigrate {

/// The kernel at `Name`, with any `&` and any casts to `void *`. A cast to a
/// function's type would pick an overload by its parameters.
static TokenRange extentOfKernel(const Lexed &Code, TokenId Name) {
  TokenRange R{Code.qualifiedStart(Name),
               Code.is(Code.next(Name), "<")
                   ? Code.closingAngle(Code.next(Name))
                   : Name};
  auto IsVoidPointer = [&](TokenId Open, TokenId Close) {
    std::string Type = Code.spell({Code.next(Open), Code.prev(Close)});
    std::erase(Type, ' ');
    return Open && isOneOf(Type, {"void*", "constvoid*", "voidconst*"});
  };
  for (TokenId Before = Code.prev(R.First);; Before = Code.prev(R.First)) {
    const bool IsEnclosed =
        Code.is(Before, "(") && Code.is(Code.next(R.Last), ")");
    if (Code.is(Before, "&"))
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
         !isOnlyInspected(Unit, {Name.File, T}, Depth + 1)))
      return false;
  }
  return IsDeduced;
}

bool isOnlyInspected(const UnitView &Unit, Place At, unsigned Depth) {
  const Lexed &Code = Unit.All[At.File];
  const TokenRange Kernel = extentOfKernel(Code, At.Token);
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

std::optional<ArrayLaunch> arrayLaunchOf(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  const TokenRange Kernel = extentOfKernel(Code, Name.Token);
  const TokenId Open = Code.prev(Kernel.First);
  if (!Code.isWholeArgument(Kernel) ||
      !Code.isAny(Code.calleeOf(Open),
                  {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}))
    return std::nullopt;
  const CallSyntax Call{0, 0, Open, Code.closing(Open)};
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Call.Open, Call.Close, true);
  if (Arguments.size() < 4 || Arguments[3].First != Arguments[3].Last)
    return std::nullopt;
  const Scope &Block = Code.scopeOf(Open);
  const auto Uses = llvm::to_vector(llvm::make_filter_range(
      All.occurrences(Name.File, Code.text(Arguments[3].First)),
      [&](TokenId T) { return Block.Open < T && T < Block.Close; }));
  if (Uses.size() != 2 || Uses[1] != Arguments[3].First ||
      Code[Uses[0]].Scope != Code[Open].Scope)
    return std::nullopt;
  const TokenId Start = Code.statementStart(Uses[0]), Array = Uses[0] + 4;
  std::string Head = Code.spell({Start, Array});
  std::erase(Head, ' ');
  if (Head != ("void*" + Code.text(Uses[0]) + "[]={").str() ||
      llvm::any_of(llvm::seq(Start, Call.Close),
                   [&](TokenId T) { return Code[T].Directive; }))
    return std::nullopt;
  return ArrayLaunch{Array, Start, Call,
                     Arguments.size() > 5 ? Arguments[5] : TokenRange()};
}

} // namespace texmigrate
