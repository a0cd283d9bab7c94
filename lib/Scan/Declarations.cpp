#include "Scan/Declarations.h"
#include "Scan/ConvertedCode.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/IntEqClasses.h"

namespace texmigrate {
namespace {

class DeclaratorReader {
public:
  DeclaratorReader(const Sources &All, Survey &Found, unsigned Type)
      : All(All), Found(Found), Use(Found.Types[Type]), Code(All[Use.At.File]),
        Words(All, Use.At) {
    Common.Type = Type;
    Common.File = Use.At.File;
  }

  void run() {
    TokenId T = readSpecifiers();
    const TokenId Before = Code.prev(Common.Head);
    if (Code.is(Before, "=") &&
        Code.is(Code.prev(Code.prev(Before)), "using") &&
        (!T || Code.is(T, ";")))
      return addAlias(Code.prev(Before));
    if (const Directive *Macro = Code.macroAround(Use.At.Token);
        Macro && !Before && !T)
      return addAlias(Macro->Argument);
    if (Code.isAny(Before, {":", "public", "private", "protected"}) &&
        Code.isAny(T, {"{", ","}))
      return obstacle(Why::DerivedFrom);
    if (const TokenId Callee = Code.calleeOf(Code[Use.At.Token].Bracket);
        Callee && Code.isAny(T, {",", ")"}) &&
        Code.scopeOf(Callee).holdsGlobals() && isFunctionMacro(Callee))
      return obstacle(Why::TypeIsMacroArgument);

    if (isStringified())
      return obstacle(Why::TypeIsMacroArgument);

    const bool IsStatement = !Code[Use.At.Token].Bracket &&
                             !Code.isAny(Before, {"<", ",", "="}) &&
                             !isMacroForParameters();
    for (Declaration Next = Common;
         readDeclarator(Next, T, IsStatement) && IsStatement;) {
      const TokenId Comma = Code.next(Next.Last);
      if (!Code.is(Comma, ","))
        break;
      Next = Common;
      Next.Separator = Comma;
      T = Code.next(Comma);
    }
  }

private:
  /// Returns the token after the type and its specifiers.
  TokenId readSpecifiers() {
    const TokenRange Type = withOwner(Code, Use.Whole);
    Common.Head = Words.readBefore(Type.First);
    const TokenId After = Words.readFrom(Code.next(Type.Last));
    static_cast<Specifiers &>(Common) = Words.Found;
    for (const unsigned Index : Use.Aliases) {
      Common.IsExtern |= Found.Aliases[Index].IsExtern;
      Common.IsStatic |= Found.Aliases[Index].IsStatic;
    }
    return After;
  }

  bool isFunctionMacro(TokenId Name) const {
    return isFunctionLikeMacro(All, All.companions(Common.File),
                               Code.text(Name));
  }

  /// Whether a macro around the type may turn it into text, as for NVRTC.
  bool isStringified() const {
    TokenId T = Use.At.Token;
    while (!Code[T].Bracket && Code[T].Scope && !Code.macroAround(T))
      T = Code.scopeOf(T).Open;
    for (TokenId Open = Code[T].Bracket; Open; Open = Code[Open].Bracket)
      if (const TokenId Callee = Code.calleeOf(Open);
          Callee && Code.isAny(Code.prev(Callee), {"=", "(", ",", "return"}) &&
          mayStandFor(All, All.companions(Common.File), Code.text(Callee),
                      {"#"}))
        return true;
    return false;
  }

  /// Whether the type is in a macro that is only used inside parentheses.
  bool isMacroForParameters() const {
    const Directive *Macro = Code.macroAround(Use.At.Token);
    if (!Macro || llvm::any_of(llvm::seq(Macro->Body, Macro->Tokens.Last + 1),
                               [&](TokenId T) { return Code.is(T, ";"); }))
      return false;
    std::vector<Place> Uses = All.occurrences(All.companions(Common.File),
                                              Code.text(Macro->Argument));
    llvm::erase_if(Uses,
                   [&](Place At) { return !All[At.File].isCode(At.Token); });
    return !Uses.empty() && llvm::all_of(Uses, [&](Place At) {
      const Lexed &There = All[At.File];
      const TokenId Open = There[At.Token].Bracket;
      return Open && !isFunctionLikeMacro(All, All.companions(At.File),
                                          There.text(There.calleeOf(Open)));
    });
  }

  /// Whether nothing unknown stands before the specifiers or after the
  /// declarator.
  bool isDelimited(const Declaration &Next) const {
    const TokenId Before = Code.prev(Next.Head), After = Code.next(Next.Last);
    // A macro on a line of its own is a statement of its own, with or without a
    // semicolon.
    const bool StartsStatement =
        !Before || Code.isAny(Before, {";", "{", "}", ":", ">", ")"}) ||
        Code.Source.slice(Code.end(Before), Code[Next.Head].Offset)
            .contains('\n') ||
        !All.macrosNamed(All.companions(Common.File), Code.text(Before))
             .empty();
    return StartsStatement && (!After || Code.isAny(After, {";", ","}));
  }

  /// Tells a constructor's arguments from a function's parameters.
  bool areArguments(TokenId Open, TokenId Close) const {
    const TokenId First = Code.next(Open);
    if (Common.IsOfFunction || First == Close ||
        Code.isAny(First,
                   {"void", "int", "unsigned", "float", "bool", "size_t"}))
      return false;
    for (TokenId T = First; T && T < Close; T = Code.next(T))
      if (Code.isName(T) &&
          (Code.isName(Code.prev(T)) || Code.isAny(Code.prev(T), {"*", "&"})) &&
          !Code.is(Code.prev(T), "unsigned"))
        return false;
    return !Code.next(Close) || Code.isAny(Code.next(Close), {";", ","});
  }

  /// Returns the last token of the name that starts at `T`.
  TokenId readName(Declaration &Next, TokenId T) {
    for (;; T = Code.next(Code.next(T))) {
      if (Code.is(T, "template"))
        T = Code.next(T);
      const TokenId Close =
          Code.is(Code.next(T), "<") ? Code.closingAngle(Code.next(T)) : 0;
      if (Code.is(Code.next(Close), "::"))
        T = Close;
      if (Code.is(Code.next(T), "::"))
        Next.Namespace += Code.text(T).str() + "::";
      else if (!Code.is(Code.next(T), "##"))
        break;
    }
    const TokenId Open = Code.next(T);
    if (Code.is(Open, "(") && Code.closing(Open) &&
        Code.isName(Code.next(Open)) &&
        !Code.isAny(Code.next(Open), {"true", "false"}) && isFunctionMacro(T)) {
      Next.InMacro = true;
      return Code.closing(Open);
    }
    // The variable has the name that the macro gives, unless that is its own.
    const std::optional<std::set<StringRef>> Expansion =
        tokensOfMacro(All, All.companions(Common.File), Code.text(T));
    Next.InMacro |=
        Expansion && !Expansion->contains(Code.text(T)) && !isFunctionMacro(T);
    return T;
  }

  /// False if what follows the name is not a variable's initializer.
  bool readInitializer(Declaration &Next) {
    const TokenId First = Code.next(Next.Last);
    if (!Code.isAny(First, {"(", "{", "="}))
      return true;
    TokenId Open = Code.is(First, "=") ? Code.next(First) : First;
    if (Code.isAny(Code.qualifiedStart(Open),
                   {Code.text(Use.At.Token), "BoundCudaGlobal"})) {
      Open = Code.next(Open);
      Open = Code.is(Open, "<") ? Code.next(Code.closingAngle(Open)) : Open;
    }
    const bool IsList = Code.isAny(Open, {"(", "{"});
    const TokenId Close = IsList ? Code.closing(Open) : Open;
    if (!Close || (Code.is(First, "(") && !areArguments(Open, Close)))
      return false;
    Next.Initializer = {First, Close};
    Next.Last = Close;
    if (!IsList)
      Next.Arguments = {Open, Open};
    else if (Code.next(Open) != Close)
      Next.Arguments = {Code.next(Open), Code.prev(Close)};
    HasOddInitializer = IsList ? Next.IsArray && Next.Arguments
                               : Code[Open].Is != Token::Number;
    return true;
  }

  /// Returns whether another declarator may follow.
  bool readDeclarator(Declaration &Next, TokenId T, bool IsStatement) {
    const TokenId Start = T;
    while (Code.isAny(T, {"*", "&", "&&", "const", "__restrict__"}))
      T = Code.next(T);
    if (!Code.isName(T))
      return false;
    const bool IsCopy = T == Start;
    Next.Name = {T, readName(Next, T)};
    for (Next.Last = Next.Name.Last; Code.is(Code.next(Next.Last), "[") &&
                                     Code.closing(Code.next(Next.Last));) {
      Next.IsArray = true;
      Next.Last = Code.closing(Code.next(Next.Last));
    }
    Next.Last = Words.skipAttributesAfter(Next.Last);
    if (Next.IsTypedef) {
      if (IsCopy)
        addAlias(Next.Name.Last);
      return true;
    }
    const Scope &Around = Code.scopeOf(T);
    const bool IsVariable = IsStatement && readInitializer(Next);
    // A converted member without Owned<> holds another texture's handle.
    if (IsVariable && IsCopy &&
        (Around.holdsGlobals() ||
         (Around.Is == Scope::Class && (Next.IsStatic || !Use.Converted)))) {
      addDeclaration(Next, Around);
      return true;
    }
    if (IsVariable && IsCopy && (Next.IsExtern || Next.IsStatic))
      obstacle(Why::DeclaredInFunction);
    // No parameter ends so. A macro's argument, or a stray bracket, hides it.
    if (IsCopy && !IsStatement && Around.holdsGlobals() &&
        Code.is(Code.next(Next.Last), ";"))
      obstacle(Why::DeclarationNotUnderstood);
    Found.TypedNames.push_back(
        {Next.place(), Next.Type,
         IsCopy && !Code.is(Code.next(Next.Name.Last), "(")});
    return IsVariable;
  }

  void addDeclaration(Declaration Next, const Scope &Around) {
    const bool IsQualified = !Next.Namespace.empty();
    Next.Identifier =
        IsQualified ? Code.text(Next.Name.Last).str() : Code.spell(Next.Name);
    Next.Namespace.insert(0, Code.namespaceOf(Next.Name.First));
    Next.InMacro |= Code.macroAround(Next.Name.First) != nullptr;
    if (Around.Is == Scope::Class) {
      Next.Lives = Next.IsStatic ? Storage::StaticMember : Storage::Member;
      Next.Namespace += Code.text(Around.Name).str() + "::";
    } else if (Next.IsThreadLocal) {
      Next.Lives = Storage::ThreadLocal;
    }
    if (HasOddInitializer)
      obstacle(Why::OddInitializer);
    else if (Next.Lives == Storage::StaticMember &&
             (Next.IsArray || Next.IsThreadLocal || Next.Separator))
      obstacle(Why::StaticMemberNotAlone);
    else if ((Next.HidesQualifier || !isDelimited(Next)) && !All.isDead(Use.At))
      obstacle(Why::DeclarationNotUnderstood);
    Found.Declarations.push_back(std::move(Next));
  }

  void addAlias(TokenId Name) {
    Found.Aliases.push_back(
        {{Common.File, Name}, Common.Type, Common.IsExtern, Common.IsStatic});
  }

  void obstacle(Why Is) {
    if (!Use.Converted)
      Found.Obstacles.insert({Use.At, Is});
  }

  const Sources &All;
  Survey &Found;
  const TypeUse &Use;
  const Lexed &Code;
  SpecifierReader Words;
  Declaration Common;
  bool HasOddInitializer = false;
};

} // namespace

void readDeclarators(const Sources &All, Survey &Found, unsigned Type) {
  DeclaratorReader(All, Found, Type).run();
}

static void joinNamesakes(const Sources &All, ArrayRef<Declaration> Declared,
                          ArrayRef<unsigned> Namesakes,
                          llvm::IntEqClasses &Same) {
  std::map<StringRef, unsigned> Externs;
  for (const unsigned Index : Namesakes)
    if (Declared[Index].IsExtern)
      Externs.emplace(Declared[Index].Namespace, Index);
  std::map<std::pair<FileId, StringRef>, unsigned> InUnit;
  for (const unsigned Index : Namesakes) {
    const Declaration &Next = Declared[Index];
    const StringRef Own = Next.Namespace;
    // A macro, or a file that includes this one, may have opened further
    // namespaces.
    for (const auto &[Namespace, Extern] : Externs)
      if (!Next.IsStatic && !Next.isMember() &&
          (Own.ends_with(Namespace) || Namespace.ends_with(Own)))
        Same.join(Extern, Index);
    for (const FileId Unit : All.Files.unitsOf(Next.File))
      Same.join(InUnit.try_emplace({Unit, Own}, Index).first->second, Index);
  }
}

void joinDeclarations(const Sources &All, Survey &Found) {
  std::vector<Declaration> &Declared = Found.Declarations;
  // The definition of a static member is handled with the member's other uses.
  std::set<StringRef> Members;
  for (const Declaration &Next : Declared)
    if (Next.Lives == Storage::StaticMember)
      Members.insert(All.text(Next.place()));
  llvm::erase_if(Declared, [&](const Declaration &Next) {
    const Lexed &Code = All[Next.File];
    const bool DefinesMember = Code.isMemberOrQualified(Next.Name.Last) &&
                               Members.contains(Next.Identifier);
    if ((DefinesMember || Next.Lives == Storage::StaticMember) &&
        Next.Arguments && Code.spell(Next.Arguments) != "0")
      Found.Obstacles.insert(
          {Found.Types[Next.Type].At, Why::StaticMemberNotAlone});
    return DefinesMember;
  });
  llvm::stable_sort(Declared, [&](const Declaration &A, const Declaration &B) {
    return std::tie(All.Files[A.File].Path, A.Name.First) <
           std::tie(All.Files[B.File].Path, B.Name.First);
  });

  llvm::IntEqClasses Same(Declared.size());
  std::map<std::pair<StringRef, bool>, std::vector<unsigned>> ByName;
  for (const auto &[Index, Next] : llvm::enumerate(Declared))
    ByName[{Next.Identifier, Found.isConverted(Next)}].push_back(Index);
  for (const std::vector<unsigned> &Namesakes : llvm::make_second_range(ByName))
    if (Namesakes.size() > 1)
      joinNamesakes(All, Declared, Namesakes, Same);
  llvm::DenseMap<unsigned, unsigned> TextureOf;
  for (const auto &[Index, Next] : llvm::enumerate(Declared)) {
    std::vector<Texture> &Into =
        Found.isConverted(Next) ? Found.ConvertedTextures : Found.Textures;
    const auto [Known, IsNew] =
        TextureOf.try_emplace(Same.findLeader(Index), Into.size());
    if (IsNew)
      Into.push_back({Next.Identifier});
    Into[Known->second].Declarations.push_back(Index);
  }
}

} // namespace texmigrate
