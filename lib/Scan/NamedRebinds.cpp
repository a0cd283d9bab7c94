#include "Scan/NamedRebinds.h"
#include "Scan/Signatures.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

bool isRebound(const Lexed &Code, TokenId T) {
  if (Code.isAny(Code.prev(T), {".", "->"}))
    return false;
  if (const Use Seen = classifyUse(Code, T); Seen.Is == Use::Field)
    return Code.isAssigned({T, Code.is(Code.next(Seen.Member), "[")
                                   ? Code.closing(Code.next(Seen.Member))
                                   : Seen.Member});
  const TokenId Callee = Code.is(Code.next(T), ".")
                             ? Code.next(Code.next(T))
                             : Code.calleeOf(Code[T].Bracket);
  return Code.text(Callee).contains_insensitive("bind");
}

bool NamedRebinds::isReachedFrom(Place At) {
  for (std::vector<Place> Pending = {At}; !Pending.empty();) {
    const Place Next = Pending.back();
    Pending.pop_back();
    const Lexed &Code = All[Next.File];
    const StringRef Name = All.text(Next);
    if (!Code.isName(Next.Token) || !Code.isCode(Next.Token) ||
        All.isDead(Next))
      continue;
    if (Name == Texture && isRebound(Code, Next.Token)) {
      Followed.clear();
      return true;
    }
    const std::vector<Place> Macros = All.macrosNamed(Unit.Files, Name);
    if ((Macros.empty() && !callAfter(Code, Next.Token)) ||
        !Followed.insert(Name).second)
      continue;
    auto Add = [&](FileId File, TokenId First, TokenId Last) {
      for (TokenId T = First; T && T <= Last; ++T)
        Pending.push_back({File, T});
    };
    for (const Place Macro : Macros) {
      const Directive &Defined = All[Macro.File].directiveOf(Macro.Token);
      Add(Macro.File, Defined.Body, Defined.Tokens.Last);
    }
    std::vector<Signature> Functions = signaturesNamed(All, Unit.Files, Name);
    if (!Functions.empty() &&
        llvm::none_of(Functions, [](const Signature &F) { return F.Body; }))
      Functions = signaturesNamed(All, Within, Name);
    for (const Signature &Function : Functions)
      if (Function.Body && !headMayHave(All, Within, Function.Name,
                                        {"__device__", "__global__"}))
        Add(Function.Name.File, Function.Body->Open, Function.Body->Close);
  }
  return false;
}

} // namespace texmigrate
