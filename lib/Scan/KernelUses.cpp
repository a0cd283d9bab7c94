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

} // namespace texmigrate
