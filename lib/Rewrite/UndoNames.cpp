#include "Plan/HelperText.h"
#include "Plan/Updates.h"
#include "Rewrite/Undo.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Uses.h"

namespace texmigrate {
namespace {

class NameRestorer {
public:
  NameRestorer(Editor &Edits, const Survey &Found, ArrayRef<Reopened> Textures,
               bool OfHelper)
      : Edits(Edits), All(Edits.All), Found(Found), OfHelper(OfHelper) {
    for (const Reopened &Next : Textures) {
      Open.insert(Next.Of);
      if (takesHelper(All, Found, *Next.Of) == OfHelper)
        llvm::append_range(Files, filesSeeing(All, Found, *Next.Of));
    }
    if (Files.empty())
      return;
    if (OfHelper)
      OldNames[HelperBase] = "textureReference";
    else
      addNamesOfShim();
    // Pointers and names cross between units that share no header.
    for (const auto &[New, Old] : OldNames)
      if (findApi(Old)->Kind != ApiKind::Call)
        llvm::append_range(Files, All.filesMentioning(New));
    sortUnique(Files);
    llvm::erase_if(Files, [&](FileId File) {
      return !All.Files[File].Editable || !isCFamily(All.Files[File].Kind) ||
             isRuntimeHeader(All, File);
    });
  }

  void run() {
    findSettled();
    for (const auto &[Index, Type] : llvm::enumerate(Found.Types))
      if (Type.Converted && Type.Aliases.empty() &&
          !SettledTypes.contains(Index) &&
          takesHelper(All, Found, Type) == OfHelper &&
          llvm::binary_search(Files, Type.At.File) &&
          !isHandleOfSettled(Type) && !isHeldByClass(Type))
        rename(Type.At, Type.IsSurface ? "surface" : "texture");
    for (const auto &[New, Old] : OldNames)
      for (const Place At : All.occurrences(Files, New))
        if (findApi(Old)->Kind == ApiKind::DriverCall)
          Edits.replace(At, Old);
        else if (!servesSettled(At, *findApi(Old)))
          rename(At, Old);
    if (OfHelper)
      for (const FileId File : Files)
        for (const TokenId T : llvm::seq(All[File].Tokens.size()))
          restoreCall({File, T});
  }

private:
  void addNamesOfShim() {
    std::vector<StringRef> Names = removedFunctions();
    Names.insert(Names.end(), {"textureReference", "surfaceReference"});
    for (const StringRef Name : Names) {
      StringRef New = findApi(Name)->Replacement;
      New.consume_front("texshim::");
      OldNames[New] = Name;
    }
  }

  /// Other classes have members such as `bind` too.
  bool isOfHelperType(Place Name) const {
    const Lexed &Code = All[Name.File];
    const StringRef Text = All.text(Name);
    if (SettledNames.contains(Text))
      return false;
    return llvm::any_of(Open,
                        [&](const Texture *Of) { return Of->Name == Text; }) ||
           llvm::any_of(Found.TypedNames,
                        [&](const TypedName &Next) {
                          return All.text(Next.At) == Text &&
                                 !SettledTypes.contains(Next.Type);
                        }) ||
           llvm::any_of(All.occurrences(Files, Text),
                        [&](Place At) {
                          const Lexed &Home = All[At.File];
                          return Home.is(Home.prev(Home.prev(At.Token)),
                                         HelperBase);
                        }) ||
           (Code.isMacroParameter(Name.Token) &&
            isGivenOpenTexture(
                Code.text(Code.macroAround(Name.Token)->Argument)));
  }

  bool isGivenOpenTexture(StringRef Macro) const {
    return llvm::any_of(Open, [&](const Texture *Of) {
      return llvm::any_of(All.occurrences(Files, Of->Name), [&](Place At) {
        const Lexed &Code = All[At.File];
        return Code.is(Code.calleeOf(Code[At.Token].Bracket), Macro);
      });
    });
  }

  /// `image.bind(data)` becomes `cudaBindTexture(0, image, data)`. It is one
  /// edit, so that it can be taken back as a name is.
  void restoreCall(Place Member) {
    const Lexed &Code = All[Member.File];
    const StringRef Function = functionForMember(Code, Member.Token);
    if (Function.empty())
      return;
    const TokenId Dot = Code.prev(Member.Token), Open = Code.next(Member.Token);
    TokenRange Receiver = operandEndingAt(Code, Code.prev(Dot));
    const TokenId First = Receiver.First;
    if (Code.is(First, "(") && Code.closing(First) == Receiver.Last)
      Receiver = {Code.next(First), Code.prev(Receiver.Last)};
    if (!First || !isOfHelperType({Member.File, Receiver.Last}))
      return;
    const SmallVector<TokenRange, 4> Arguments =
        Code.items(Open, Code.closing(Open), true);
    std::string Text = (Function + "(").str();
    TokenId Last = Open;
    if (All.text(Member).ends_with("Unaligned") && !Arguments.empty()) {
      Last = Arguments.front().Last;
      Text += Code.text(Arguments.front()).str() + ", ";
    } else if (findApi(Function)->Operand) {
      Text += "0, ";
    }
    Text += (Code.is(Dot, "->") ? "*" : "") + Code.spell(Receiver);
    Edits.replace(Member.File, {First, Last},
                  Text + (Last == Open && !Arguments.empty() ? ", " : ""));
  }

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

  /// A member that holds a handle stays, and so has to keep its type.
  bool isHeldByClass(const TypeUse &Type) const {
    const Lexed &Code = All[Type.At.File];
    const TokenId Name = Code.next(Type.Whole.Last);
    return Code.scopeOf(Name).Is == Scope::Class &&
           Code.is(Code.next(Name), ";") &&
           Code.statementStart(Name) == Type.Whole.First;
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
    if (Edits.isGone(At))
      return;
    if (!Name.First && (OfHelper || findApi(Old)->Kind == ApiKind::Template))
      return Edits.replace(At, Old);
    if (!Code.is(Name.First, "texshim"))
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
  const bool OfHelper;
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
  for (const bool OfHelper : {false, true})
    NameRestorer(Edits, Found, Textures, OfHelper).run();
}

} // namespace texmigrate
