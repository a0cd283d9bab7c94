#include "Rewrite/Undo.h"
#include "Scan/ConvertedCode.h"
#include "Scan/KernelUses.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

bool canUndoForm(const Sources &All, const Survey &Found, const Texture &Of) {
  return llvm::none_of(Found.declarationsOf(Of), [&](const Declaration &D) {
    return registrationOf(All, D, "TEXSHIM_SHARE");
  });
}

/// With the semicolon or comma that came with it.
static void removeStatement(Editor &Edits, FileId File, TokenRange Call) {
  const Lexed &Code = Edits.All[File];
  const TokenId Before = Code.prev(Call.First), After = Code.next(Call.Last);
  // The next one on its line will take the semicolon that follows this one.
  const bool SharesLine = !Edits.startsLine({File, Call.First}) ||
                          (Before + 1 == Call.First &&
                           Code.is(Code.next(After), Code.text(Call.First)) &&
                           !Edits.startsLine({File, Code.next(After)}));
  if (Code.is(Before, ",") || (SharesLine && Code.is(Before, ";")) ||
      !Code.is(After, ";"))
    Edits.remove(File, {Before, Call.Last});
  else
    Edits.remove(File, {Call.First, After});
}

static void removeExternMark(Editor &Edits, const Declaration &Declared) {
  const Lexed &Code = Edits.All[Declared.File];
  const TokenId Macro =
      registrationOf(Edits.All, Declared, "TEXSHIM_EXTERN_COPY");
  if (!Macro || !Declared.IsExtern)
    return;
  const TokenId Close = Code.closing(Code.next(Macro));
  // It may stand in a copy of the #if around `extern`.
  const TokenRange If = Code.directiveOf(Macro - 1).Tokens;
  if (Code[Macro].Branch == Code[Declared.Name.First].Branch || !If ||
      Close + 2 >= Code.Tokens.size() ||
      Code.directiveOf(Close + 2).Keyword != "endif")
    return removeStatement(Edits, Declared.File, {Macro, Close});
  Edits.remove(Declared.File,
               {If.First, Code.directiveOf(Close + 2).Tokens.Last});
}

static void removeOwner(Editor &Edits, FileId File, TokenRange Type) {
  const Lexed &Code = Edits.All[File];
  const TokenRange Owner = withOwner(Code, Type);
  if (Owner.First == Type.First)
    return;
  Edits.remove(File, {Owner.First, Code.prev(Type.First)});
  Edits.replace(File, Code.end(Owner.Last) - 1, Code.end(Owner.Last), "");
}

static void undoDeclaration(Editor &Edits, const Survey &Found,
                            const Declaration &Declared, bool HasExtern) {
  const FileId File = Declared.File;
  const Lexed &Code = Edits.All[File];
  for (TokenId T = Declared.Head; T < Found.Types[Declared.Type].Whole.First;
       T = Code.next(T)) {
    if (Code.isAny(T, {"__device__", "__constant__"}) ||
        (HasExtern && Code.is(T, "static")))
      Edits.removeWord({File, T});
    if (const std::optional<CallSyntax> Words = callAfter(Code, T);
        Words && Code.is(T, "TEXSHIM_LINKAGE"))
      Edits.replace(
          File, {T, Words->Close},
          Code.Source.slice(Code.end(Words->Open), Code[Words->Close].Offset));
  }
  if (!Declared.Separator)
    removeOwner(Edits, File, Found.Types[Declared.Type].Whole);
  if (Code.is(Code.next(Declared.Initializer.First), "BoundCudaGlobal"))
    Edits.replace(File, Code.end(Code.prev(Declared.Initializer.First)),
                  Code.end(Declared.Initializer.Last), "");
  removeExternMark(Edits, Declared);
  const TokenId Macro =
      registrationOf(Edits.All, Declared,
                     takesHelper(Edits.All, Found, Found.Types[Declared.Type])
                         ? "BOUND_CUDA_GLOBAL"
                         : "TEXSHIM_REGISTER");
  if (!Macro)
    return;
  const CallSyntax List = callAfter(Code, Macro).value_or(CallSyntax());
  removeStatement(Edits, File, {Macro, List.Close});
  if (const SmallVector<TokenRange, 4> Items =
          Code.items(List.Open, List.Close);
      Items.size() > 1)
    Edits.insertAfter({File, Declared.Last},
                      "(" + Code.spell({Items[1].First, Items.back().Last}) +
                          ")");
}

/// Whether a conversion may have written the update at `Call`: one that follows
/// a statement about the texture, and has no comment.
static bool isUsualUpdate(const Editor &Edits, Place Object, TokenRange Call) {
  const Sources &All = Edits.All;
  const Lexed &Code = All[Object.File];
  const TokenId Before = Code.prev(Call.First), End = Code.next(Call.Last);
  if (!Code.is(End, ";") || !Code.isAny(Before, {";", ",", "}"}))
    return false;
  const StringRef Above =
      Code.Source.slice(Code.end(Before), Code[Call.First].Offset);
  const unsigned LineEnd =
      Edits.startsLine({Object.File, Call.First})
          ? Edits.endOfLineAfter({Object.File, End}).value_or(0)
          : 0;
  if (Above.split('\n').second.contains('/') ||
      Code.Source
          .slice(Code[Call.First].Offset, std::max(LineEnd, Code.end(End)))
          .contains('/'))
    return false;
  const TokenId Start = Code.wholeStatementStart(
      Code.is(Before, "}") ? Code.scopeOf(Before).Open : Code.prev(Before));
  return llvm::any_of(llvm::seq(Start, Before), [&](TokenId T) {
    return Code.is(T, All.text(Object)) ||
           (Code.isName(T) && mayStandFor(All, All.companions(Object.File),
                                          Code.text(T), {".", "->"}));
  });
}

/// The others are someone's own, and do no harm to a texture on the host.
static void removeUsualUpdates(Editor &Edits, const Survey &Found,
                               const Texture &Of) {
  const Sources &All = Edits.All;
  for (const Place At :
       mentionsOf(All, Found, Of, filesSeeing(All, Found, Of))) {
    const Lexed &Code = All[At.File];
    const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket);
    const TokenRange Call{Code.qualifiedStart(Callee), Code.next(At.Token)};
    if (isUpdate(Code, Callee) && Code.is(Call.Last, ")") &&
        isUsualUpdate(Edits, At, Call))
      removeStatement(Edits, At.File, Call);
  }
}

static unsigned endOfBlanks(StringRef Text, unsigned Offset) {
  return Text.size() - Text.substr(Offset).ltrim(" \t\r\n\\").size();
}

static void removeItems(Editor &Edits, Place Open,
                        const std::set<TokenId> &Firsts) {
  const Lexed &Code = Edits.All[Open.File];
  if (const auto Length = lengthOfArray(Code, Open.Token);
      Length == itemsOfArray(Code, Open.Token).size())
    Edits.replace({Open.File, Open.Token - 3}, Twine(*Length - Firsts.size()));
  bool FollowsKept = false;
  for (const TokenRange Item :
       Code.items(Open.Token, Code.closing(Open.Token), true)) {
    if (!Firsts.contains(Item.First)) {
      FollowsKept = true;
      continue;
    }
    if (Code.is(Open.Token, "{")) {
      const auto [Declaration, Setting] = statementsOfHandle(Code, Item);
      Edits.remove(Open.File, Declaration);
      if (Setting && Setting.First != Declaration.First)
        Edits.remove(Open.File, Setting);
    }
    unsigned End = Code.end(Item.Last);
    if (const StringRef Name = handleNameOf(Code, Item, /*IsParameter=*/true);
        !Name.contains(' ') &&
        !Code.is(Code.calleeOf(Code[Item.Last].Bracket), "object") &&
        !Name.empty() && Name.begin() > Code.Source.begin() + End)
      End = Code.Source.find("*/", End) + 2;
    const TokenId After = Code.next(Item.Last), Comma = Code.prev(Item.First);
    unsigned Start = Code[Item.First].Offset;
    if (!FollowsKept)
      End =
          Code.is(After, ",") ? endOfBlanks(Code.Source, Code.end(After)) : End;
    else if (Code.Source.slice(Code.end(Comma), Start)
                 .trim(" \t\r\n\\")
                 .empty())
      Start = Code[Comma].Offset;
    else
      Edits.replace({Open.File, Comma}, "");
    Edits.replace(Open.File, Start, End, "");
    for (const TokenId T : llvm::seq_inclusive(Item.First, Item.Last))
      Edits.markGone({Open.File, T});
  }
}

/// Whether a reference's fetch returns the type that this one names. One that
/// names another was written so on purpose.
static bool namesOwnType(const Sources &All, const Survey &Found,
                         const TypeUse &Type, StringRef Fetched) {
  if (!Type.Aliases.empty())
    return namesOwnType(All, Found,
                        Found.Types[Found.Aliases[Type.Aliases.front()].Type],
                        Fetched);
  const Lexed &Code = All[Type.At.File];
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Code.next(Type.At.Token), Type.Whole.Last, true);
  return !Arguments.empty() &&
         (Code.spell(Arguments.front()) == Fetched ||
          Code.is(Arguments.back().Last, "cudaReadModeNormalizedFloat"));
}

/// A launch also shows the namespaces that macros open.
static std::string namespaceOf(const Sources &All, const Survey &Found,
                               const Reopened &Texture) {
  for (const auto &[Open, Item] : Texture.Flow.Items)
    if (StringRef Spelled = All[Open.File].text(Item);
        Spelled.consume_front("::") && Spelled.contains(".object"))
      return Spelled.split(Texture.Of->Name + ".object").first.str();
  return Found.first(*Texture.Of).Namespace;
}

/// A parameter was in no namespace, and hid every namesake.
static void qualifyUses(Editor &Edits, const Survey &Found,
                        const Reopened &Texture) {
  const std::string Namespace = namespaceOf(Edits.All, Found, Texture);
  for (const Place At : Texture.Flow.Uses) {
    const Lexed &Code = Edits.All[At.File];
    if (Code.macroAround(At.Token) || Code.qualifiedStart(At.Token) != At.Token)
      continue;
    if (Texture.Flow.HasNamesake)
      Edits.insertBefore(At, "::" + Namespace);
    else if (!StringRef(Code.namespaceOf(At.Token)).starts_with(Namespace))
      Edits.insertBefore(At, Namespace);
  }
}

static void undoFetchType(Editor &Edits, const Survey &Found,
                          const Reopened &Texture, Place At) {
  const Lexed &Code = Edits.All[At.File];
  const Use Seen = classifyUse(Code, At.Token);
  const TokenRange Type{Code.next(Seen.Callee),
                        Code.prev(Code[At.Token].Bracket)};
  if (Seen.Is == Use::Fetch && Code.is(Type.First, "<") &&
      findApi(Code.text(Seen.Callee))->Kind == ApiKind::TextureFetch &&
      (Texture.IsRedeclared || Code.is(Seen.Callee, "tex2Dgather") ||
       namesOwnType(Edits.All, Found,
                    Found.Types[Found.first(*Texture.Of).Type],
                    Code.spell({Type.First + 1, Type.Last - 1}))))
    Edits.remove(At.File, Type);
}

void undoForms(Editor &Edits, const Survey &Found,
               ArrayRef<Reopened> Textures) {
  std::map<Place, std::set<TokenId>> Lists;
  for (const Reopened &Next : Textures) {
    for (const Declaration &Declared : Found.declarationsOf(*Next.Of))
      undoDeclaration(Edits, Found, Declared, Next.HasExtern);
    if (!Next.StaysGlobal && Found.first(*Next.Of).IsOnDevice)
      removeUsualUpdates(Edits, Found, *Next.Of);
    qualifyUses(Edits, Found, Next);
    for (const Place At : Next.Flow.Uses)
      undoFetchType(Edits, Found, Next, At);
    for (const auto &[First, Last] : Next.Flow.Leftovers)
      Edits.remove(First.File, {First.Token, Last});
    for (const auto &[Open, Item] : Next.Flow.Items)
      Lists[Open].insert(Item.First);
  }
  for (const auto &[Open, Firsts] : Lists)
    removeItems(Edits, Open, Firsts);
}

} // namespace texmigrate
