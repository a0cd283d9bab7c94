#include "Scan/NamedRebinds.h"
#include "Scan/ClassShape.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

bool changesDevice(StringRef Function) {
  return isOneOf(Function,
                 {"cudaSetDevice", "cudaDeviceReset", "cudaThreadExit",
                  "cuCtxSetCurrent", "cuCtxPushCurrent", "cuCtxPopCurrent"});
}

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

NamedRebinds::Role NamedRebinds::roleOf(Place Name, TokenId Until) const {
  const Lexed &Code = All[Name.File];
  const TokenId T = Name.Token, Before = Code.prev(T);
  if (callAfter(Code, T))
    return !Code.isAny(Before, {".", "->"}) ? Role::Call
           : Code.is(T, "object") && Code.is(Code.prev(Before), Texture)
               ? Role::Word
               : Role::MethodCall;
  TokenId After = Code.next(T);
  if (Code.is(After, "<"))
    After = Code.next(Code.closingAngle(After));
  if (Code.is(After, "{"))
    return Role::Lifetime;
  if (!Code.isName(After) ||
      !Code.isAny(Code.next(After), {"(", "{", ";", "=", ","}))
    return Role::Word;
  return Code.scopeOf(T).Close < Until ? Role::Lifetime : Role::Construction;
}

/// For `variable.Method(...)`: the one class whose method it is, or "std" for
/// a library's. Nothing if the variable's declaration does not show that.
std::optional<StringRef>
NamedRebinds::classOfReceiver(Place Method, ArrayRef<FileId> Seen) const {
  const Lexed &Code = All[Method.File];
  const TokenId Variable = Code.prev(Code.prev(Method.Token));
  const Scope *Body = Code.enclosing(Variable, Scope::Function);
  if (!Body || !Code.isName(Variable) || Code.isMemberOrQualified(Variable))
    return std::nullopt;
  TokenId Type = 0;
  for (const TokenId T : All.occurrences(Method.File, Code.text(Variable))) {
    if (T < Body->Head || T >= Variable ||
        !(declaresVariable(Code, T) ||
          (Code.is(T + 1, "(") && !Code[T].Bracket)))
      continue;
    TokenId Start = T;
    while (Code.isAny(Code.prev(Start), {"&", "&&", "*", "const"}))
      Start = Code.prev(Start);
    const TokenId Named = nameBefore(Code, Start);
    if (!Named || (Type && !Code.is(Type, Code.text(Named))))
      return std::nullopt;
    Type = Named;
  }
  // A library's `->` may lead to any class.
  if (Type && Code.isAny(Code.qualifiedStart(Type), {"std", "thrust"}))
    return Code.is(Code.prev(Method.Token), ".") &&
                   Code.qualifiedStart(Type) == Code.qualifierOf(Type)
               ? std::optional<StringRef>("std")
               : std::nullopt;
  const auto Declares = [&](const Signature &Next) {
    const Lexed &Home = All[Next.Name.File];
    return Next.IsMethod &&
           Home.is(Home.scopeOf(Next.Name.Token).Name, Code.text(Type));
  };
  const std::vector<Signature> Methods =
      signaturesNamed(All, Seen, All.text(Method));
  if (!Type || llvm::none_of(Methods, Declares) ||
      llvm::any_of(Methods, [&](const Signature &Next) {
        return headMayHave(All, Seen, Next.Name, {"virtual"});
      }))
    return std::nullopt;
  return Code.text(Type);
}

bool NamedRebinds::isReachedFrom(Place At, TokenId Until) {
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
    MayChangeDevice |= changesDevice(Name);
    const ArrayRef<FileId> Seen =
        Unit.contains(Next.File)
            ? Unit.Files
            : All.Files.closure(All.Files.unitsOf(Next.File).front());
    const Role Is = roleOf(Next, Next == At ? Until : ~TokenId());
    const StringRef Class =
        Is == Role::MethodCall ? classOfReceiver(Next, Seen).value_or("") : "";
    if (!Followed.insert({Name, unsigned(Is), Class}).second)
      continue;
    auto MayRun = [&](const Signature &Function) {
      const Lexed &Home = All[Function.Name.File];
      const TokenId T = Function.Name.Token;
      const bool Destroys = Home.is(Home.prev(T), "~");
      if (Is == Role::MethodCall) {
        const TokenId Owner =
            Function.IsMethod ? Home.scopeOf(T).Name : Home.qualifierOf(T);
        return Class.empty() ? Function.IsMethod || Owner || Home[T].Directive
                             : Home.is(Owner, Class);
      }
      return Is == Role::Call || isConstructor(Home, T) ||
             (Destroys && Is == Role::Lifetime);
    };
    auto Add = [&](FileId File, TokenId First, TokenId Last) {
      if (!isRuntimeHeader(All, File))
        for (TokenId T = First; T && T <= Last; ++T)
          Pending.push_back({File, T});
    };
    const std::vector<Place> Macros = All.macrosNamed(Seen, Name);
    for (const Place Macro : Macros) {
      const Directive &Defined = All[Macro.File].directiveOf(Macro.Token);
      Add(Macro.File, Defined.Body, Defined.Tokens.Last);
    }
    if (Is != Role::Word || !Macros.empty())
      for (const Signature &Function : functionsCalledAt(Next, Seen))
        if (Function.Body && (!Macros.empty() || MayRun(Function)) &&
            !headMayHave(All, Within, Function.Name,
                         {"__device__", "__global__"}))
          Add(Function.Name.File,
              All[Function.Name.File].closing(Function.Open),
              Function.Body->Close);
  }
  return false;
}

} // namespace texmigrate
