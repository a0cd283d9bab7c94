// The calls of an operator that takes a handle, which name only an object.

#include "Scan/HandleTrace.h"
#include "Scan/Uses.h"

namespace texmigrate {

/// The lists with which device code calls the object that the class's name at
/// `Class` makes or declares, each with the token to report.
static std::vector<std::pair<TokenId, TokenId>>
callsOfObject(const Sources &All, Place Class) {
  const Lexed &Code = All[Class.File];
  TokenId T = Code.next(Class.Token);
  if (Code.is(T, "<"))
    T = Code.next(Code.closingAngle(T));
  if (Code.isAny(T, {"(", "{"})) {
    const TokenId Open = Code.next(Code.closing(T));
    if (Code.is(Open, "("))
      return {{Class.Token, Open}};
    T = Code.is(Code.prev(Code.qualifiedStart(Class.Token)), "=")
            ? Code.prev(Code.prev(Code.qualifiedStart(Class.Token)))
            : 0;
  }
  while (Code.isAny(T, {"const", "&", "&&"}))
    T = Code.next(T);
  // A parameter is known in the body that follows its list.
  const Scope *Block = Code[T].Bracket
                           ? definitionAt(Code, Code.calleeOf(Code[T].Bracket))
                           : &Code.scopeOf(T);
  std::vector<std::pair<TokenId, TokenId>> Calls;
  if (!Code.isName(T) || !Block || Block->holdsGlobals())
    return Calls;
  for (const TokenId Use : All.occurrences(Class.File, Code.text(T))) {
    if (Use <= T || Use > Block->Close || Code.isMemberOrQualified(Use))
      continue;
    if (Code.followsType(Use))
      break;
    if (Code.is(Code.next(Use), "("))
      Calls.emplace_back(Use, Code.next(Use));
  }
  return Calls;
}

void HandleTracer::Trace::checkFunctorCalls(const Taker &Operators) {
  for (const Signature &Function : Operators.With) {
    const StringRef Class = classOf(All, Function);
    auto Takes = [&](size_t Count) {
      return llvm::any_of(
          llvm::concat<const Signature>(Operators.With, Operators.Without),
          [&](const Signature &Other) {
            return classOf(All, Other) == Class && Other.takes(Count);
          });
    };
    for (const Place At : All.occurrences(Within, Class))
      for (const auto &[Name, Open] : callsOfObject(All, At)) {
        const Lexed &Code = All[At.File];
        const SmallVector<TokenRange, 4> Arguments =
            Code.items(Open, Code.closing(Open), true);
        if (isInDeviceCode(Code, Open) && !Takes(Arguments.size()) &&
            !mayHideArguments(Code, Arguments) &&
            lacksHandles(At.File, Arguments, Function))
          addGap(Gap::NoArgument, {At.File, Name});
      }
  }
}

} // namespace texmigrate
