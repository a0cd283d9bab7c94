#include "Rewrite/Undo.h"
#include "Scan/Registrations.h"
#include "Scan/Uses.h"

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
  const bool SharesLine = !Edits.startsLine({File, Call.First});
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

static void undoDeclaration(Editor &Edits, const Survey &Found,
                            const Declaration &Declared) {
  const FileId File = Declared.File;
  const Lexed &Code = Edits.All[File];
  for (TokenId T = Declared.Head; T < Found.Types[Declared.Type].Whole.First;
       T = Code.next(T)) {
    if (Code.isAny(T, {"__device__", "__constant__"}))
      Edits.removeWord({File, T});
    if (const std::optional<CallSyntax> Words = callAfter(Code, T);
        Words && Code.is(T, "TEXSHIM_LINKAGE"))
      Edits.replace(File, {T, Words->Close},
                    Code.spell({Code.next(Words->Open), Words->Close - 1}));
  }
  removeExternMark(Edits, Declared);
  const TokenId Macro = registrationOf(Edits.All, Declared, "TEXSHIM_REGISTER");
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

static void removeUpdates(Editor &Edits, const Survey &Found,
                          const Texture &Of) {
  const Sources &All = Edits.All;
  for (const Place At :
       mentionsOf(All, Found, Of, filesSeeing(All, Found, Of))) {
    const Lexed &Code = All[At.File];
    const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket),
                  Start = Code.qualifiedStart(Callee),
                  Close = Code.next(At.Token);
    if (Code.is(Callee, "update") && Code.is(Start, "texshim") &&
        Code.is(Close, ")") && Code.is(Code.next(Close), ";") &&
        Code.isAny(Code.prev(Start), {";", ",", "}"}))
      removeStatement(Edits, At.File, {Start, Close});
  }
}

static void removeItems(Editor &Edits, Place Open,
                        const std::set<TokenId> &Firsts) {
  const Lexed &Code = Edits.All[Open.File];
  bool FollowsKept = false;
  for (const TokenRange Item :
       Code.items(Open.Token, Code.closing(Open.Token), true)) {
    if (!Firsts.contains(Item.First)) {
      FollowsKept = true;
      continue;
    }
    if (Code.is(Open.Token, "{"))
      Edits.remove(Open.File, declarationOfHandle(Code, Item));
    unsigned End = Code.end(Item.Last);
    if (const StringRef Name = handleNameOf(Code, Item, /*IsParameter=*/true);
        !Name.contains(' ') &&
        !Code.is(Code.calleeOf(Code[Item.Last].Bracket), "object") &&
        !Name.empty() && Name.begin() > Code.Source.begin() + End)
      End = Code.Source.find("*/", End) + 2;
    const TokenId After = Code.next(Item.Last), Comma = Code.prev(Item.First);
    unsigned Start = Code[Item.First].Offset;
    if (!FollowsKept)
      End = Code.is(After, ",") ? Code[Code.next(After)].Offset : End;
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
                          const Declaration &Declared, Place At) {
  const Lexed &Code = Edits.All[At.File];
  const Use Seen = classifyUse(Code, At.Token);
  const TokenRange Type{Code.next(Seen.Callee),
                        Code.prev(Code[At.Token].Bracket)};
  if (Seen.Is == Use::Fetch && Code.is(Type.First, "<") &&
      findApi(Code.text(Seen.Callee))->Kind == ApiKind::TextureFetch &&
      (Code.is(Seen.Callee, "tex2Dgather") ||
       namesOwnType(Edits.All, Found, Found.Types[Declared.Type],
                    Code.spell({Type.First + 1, Type.Last - 1}))))
    Edits.replace(At.File, Type, "");
}

void undoForms(Editor &Edits, const Survey &Found,
               ArrayRef<Reopened> Textures) {
  std::map<Place, std::set<TokenId>> Lists;
  for (const Reopened &Next : Textures) {
    for (const Declaration &Declared : Found.declarationsOf(*Next.Of))
      undoDeclaration(Edits, Found, Declared);
    if (!Next.StaysGlobal && Found.first(*Next.Of).IsOnDevice)
      removeUpdates(Edits, Found, *Next.Of);
    qualifyUses(Edits, Found, Next);
    for (const Place At : Next.Flow.Uses)
      undoFetchType(Edits, Found, Found.first(*Next.Of), At);
    for (const auto &[Open, Item] : Next.Flow.Items)
      Lists[Open].insert(Item.First);
  }
  for (const auto &[Open, Firsts] : Lists)
    removeItems(Edits, Open, Firsts);
}

namespace {

class NameRestorer {
public:
  NameRestorer(Editor &Edits, const Survey &Found, ArrayRef<Reopened> Textures)
      : Edits(Edits), All(Edits.All), Found(Found) {
    for (const Reopened &Next : Textures) {
      Open.insert(Next.Of);
      llvm::append_range(Files, filesSeeing(All, Found, *Next.Of));
    }
    std::vector<StringRef> Names = removedFunctions();
    Names.insert(Names.end(), {"textureReference", "surfaceReference"});
    for (const StringRef Name : Names) {
      const Api &Old = *findApi(Name);
      StringRef New = Old.Replacement;
      New.consume_front("texshim::");
      OldNames[New] = Name;
      // Pointers and names cross between units that share no header.
      if (Old.Kind != ApiKind::Call)
        llvm::append_range(Files, All.filesMentioning(New));
    }
    sortUnique(Files);
    llvm::erase_if(Files, [&](FileId File) {
      return !All.Files[File].Editable || !isCFamily(All.Files[File].Kind) ||
             isShimHeader(All.Files[File].Path);
    });
  }

  void run() {
    findSettled();
    for (const auto &[Index, Type] : llvm::enumerate(Found.Types))
      if (Type.Converted && Type.Aliases.empty() &&
          !SettledTypes.contains(Index) &&
          llvm::binary_search(Files, Type.At.File) && !isHandleOfSettled(Type))
        rename(Type.At, Type.IsSurface ? "surface" : "texture");
    for (const auto &[New, Old] : OldNames)
      for (const Place At : All.occurrences(Files, New))
        if (findApi(Old)->Kind == ApiKind::DriverCall)
          Edits.replace(At, Old);
        else if (!servesSettled(At, *findApi(Old)))
          rename(At, Old);
  }

private:
  void settle(unsigned Type) {
    if (SettledTypes.insert(Type).second)
      for (const unsigned Index : Found.Types[Type].Aliases)
        settle(Found.Aliases[Index].Type);
  }

  void findSettled() {
    for (const Texture &Next : Found.ConvertedTextures)
      if (!Open.contains(&Next))
        for (const Declaration &Declared : Found.declarationsOf(Next)) {
          settle(Declared.Type);
          if (llvm::binary_search(Files, Declared.File))
            SettledNames.insert(Next.Name);
        }
    for (const Texture *Next : Open)
      SettledNames.erase(Next->Name);
  }

  bool isHandleOfSettled(const TypeUse &Type) const {
    const Lexed &Code = All[Type.At.File];
    const TokenId After = Code.next(Type.Whole.Last);
    return Code[Type.At.Token].Bracket &&
           SettledNames.contains(handleNameOf(
               Code,
               {Type.Whole.First, Code.isName(After) ? After : Type.Whole.Last},
               /*IsParameter=*/true));
  }

  bool servesSettled(Place At, const Api &Old) const {
    const Lexed &Code = All[At.File];
    return Old.Kind == ApiKind::Call &&
           SettledNames.contains(
               Code.text(operandOf(Code, At.Token, Old).Last));
  }

  void rename(Place At, StringRef Old) {
    const Lexed &Code = All[At.File];
    TokenRange Name{Code.qualifierOf(At.Token), At.Token};
    if (const Scope &Around = Code.scopeOf(At.Token);
        Around.Is == Scope::Namespace && Code.is(Around.Name, "texshim") &&
        Around.Close == At.Token + 2)
      return Edits.replace(At.File, {Around.Head, Around.Close},
                           "struct " + Old + ";");
    if (!Code.is(Name.First, "texshim") || Edits.isGone(At))
      return;
    // Parentheses kept a macro of the project from expanding.
    if (Code.is(Code.prev(Name.First), "(") &&
        Code.is(Code.next(Name.Last), ")") &&
        Code.is(Code.next(Code.next(Name.Last)), "("))
      Name = {Code.prev(Name.First), Code.next(Name.Last)};
    Edits.replace(At.File, Name, Old);
  }

  Editor &Edits;
  const Sources &All;
  const Survey &Found;
  std::set<const Texture *> Open;
  std::vector<FileId> Files;
  std::map<StringRef, StringRef> OldNames;
  /// Of the converted textures that stay as they are.
  std::set<StringRef> SettledNames;
  std::set<unsigned> SettledTypes;
};

} // namespace

void undoNames(Editor &Edits, const Survey &Found,
               ArrayRef<Reopened> Textures) {
  NameRestorer(Edits, Found, Textures).run();
}

} // namespace texmigrate
