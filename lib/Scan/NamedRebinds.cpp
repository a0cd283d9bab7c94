#include "Scan/NamedRebinds.h"
#include "Scan/ConvertedCode.h"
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

bool mayHandOn(const Lexed &Code, TokenId T) {
  const Scope *Function = Code.enclosing(T, Scope::Function);
  return Function && !Code.enclosing(T, Scope::Lambda) &&
         !Code.isAny(Code.prev(T), {".", "->"}) &&
         !Code.is(Code.next(T), ".") &&
         !Code.is(Code.prev(Code[T].Bracket), ">>>") &&
         classifyUse(Code, T).Is == Use::Escape &&
         llvm::none_of(llvm::seq_inclusive(Function->Head, T),
                       [&](TokenId Other) {
                         return Code.is(Other, Code.text(T)) &&
                                declaresVariable(Code, Other);
                       });
}

/// `Seen` are the files of its unit. Another unit may define what they only
/// declare, or override it.
std::vector<Signature>
NamedRebinds::functionsCalledAt(Place Name, ArrayRef<FileId> Seen) const {
  const StringRef Text = All.text(Name);
  std::vector<Signature> Functions = signaturesNamed(All, Seen, Text);
  auto IsDefined = [&](const Signature &Declared) {
    return llvm::any_of(Functions, [&](const Signature &Other) {
      return Other.Body &&
             Other.Parameters.size() == Declared.Parameters.size();
    });
  };
  auto AddFrom = [&](ArrayRef<FileId> Files) {
    for (const FileId File : Files)
      if (isCFamily(All.Files[File].Kind) && !llvm::binary_search(Seen, File))
        for (Signature &Other : signaturesNamed(All, File, Text))
          if (!headMayHave(All, File, Other.Name, {"static"}))
            Functions.push_back(std::move(Other));
  };
  for (const Signature &Declared : std::vector(Functions)) {
    if (Declared.IsMethod
            ? !Declared.Body ||
                  headMayHave(All, Seen, Declared.Name, {"virtual"})
            : !IsDefined(Declared))
      AddFrom(All.companions(Declared.Name.File));
    if (!Declared.IsMethod && !IsDefined(Declared))
      AddFrom(All.filesMentioning(Text));
  }
  return Functions;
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
    if (Name == Texture && llvm::binary_search(Within, Next.File) &&
        (isRebound(Code, Next.Token) ||
         (Next != At && mayHandOn(Code, Next.Token)))) {
      Followed.clear();
      return true;
    }
    const bool IsCall = callAfter(Code, Next.Token) &&
                        !(Name == "object" &&
                          Code.is(Code.prev(Code.prev(Next.Token)), Texture));
    if (!Followed.insert({Name, IsCall}).second)
      continue;
    auto Add = [&](FileId File, TokenId First, TokenId Last) {
      if (!isRuntimeHeader(All, File))
        for (TokenId T = First; T && T <= Last; ++T)
          Pending.push_back({File, T});
    };
    const ArrayRef<FileId> Seen =
        Unit.contains(Next.File)
            ? Unit.Files
            : All.Files.closure(All.Files.unitsOf(Next.File).front());
    const std::vector<Place> Macros = All.macrosNamed(Seen, Name);
    for (const Place Macro : Macros) {
      const Directive &Defined = All[Macro.File].directiveOf(Macro.Token);
      Add(Macro.File, Defined.Body, Defined.Tokens.Last);
    }
    if (IsCall || !Macros.empty())
      for (const Signature &Function : functionsCalledAt(Next, Seen))
        if (Function.Body && !headMayHave(All, Within, Function.Name,
                                          {"__device__", "__global__"}))
          Add(Function.Name.File, Function.Body->Open, Function.Body->Close);
  }
  return false;
}

} // namespace texmigrate
