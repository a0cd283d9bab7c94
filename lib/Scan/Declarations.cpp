#include "Scan/Declarations.h"
#include "llvm/ADT/IntEqClasses.h"

namespace texmigrate {
namespace {

class DeclaratorReader {
public:
  DeclaratorReader(Sources &All, Survey &Found, unsigned Type)
      : All(All), Found(Found), Use(Found.Types[Type]), Code(All[Use.At.File]),
        Common{Type, Use.At.File} {}

  void run() {
    readSpecifiers();
    const TokenId Before = Code.prev(Common.Head);
    TokenId T = skipSpecifiers(Code.next(Use.Whole.Last));
    if (Code.is(Before, "=") &&
        Code.is(Code.prev(Code.prev(Before)), "using") &&
        (!T || Code.is(T, ";")))
      return addAlias(Code.prev(Before));
    if (const Directive *Macro = Code.macroAround(Use.At.Token);
        Macro && !Before && !T)
      return addAlias(Macro->Argument);
    if (Code.isAny(Before, {":", "public", "private", "protected"}) &&
        Code.isAny(T, {"{", ","}))
      return obstacle(
          "a class derives from a texture type; make the texture a member");
    if (const TokenId Callee = Code.calleeOf(Code[Use.At.Token].Bracket);
        Callee && Code.isAny(T, {",", ")"}) &&
        Code.scopeOf(Callee).holdsGlobals() && isFunctionMacro(Callee))
      return obstacle(
          "a texture type is a macro's argument; move the type into the macro");

    const bool IsStatement =
        !Code[Use.At.Token].Bracket && !Code.isAny(Before, {"<", ",", "="});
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
  bool noteSpecifier(TokenId T) {
    Common.IsExtern |= Code.is(T, "extern");
    Common.IsStatic |= Code.is(T, "static");
    IsTypedef |= Code.is(T, "typedef");
    IsThreadLocal |= Code.isAny(T, {"thread_local", "__thread"});
    IsFunction |= Code.isAny(
        T, {"__host__", "__forceinline__", "__inline__", "friend", "virtual"});
    return Code.is(Code.prev(T), "extern") && Code[T].Is == Token::String
               ? true
               : Code.isAny(T, {"extern", "static", "typedef", "thread_local",
                                "__thread", "const", "volatile", "mutable",
                                "inline", "__device__", "__constant__",
                                "__host__", "__forceinline__", "__inline__",
                                "friend", "virtual"});
  }

  void readSpecifiers() {
    for (Common.Head = Use.Whole.First; noteSpecifier(Code.prev(Common.Head));)
      Common.Head = Code.prev(Common.Head);
    for (const unsigned Index : Use.Aliases) {
      Common.IsExtern |= Found.Aliases[Index].IsExtern;
      Common.IsStatic |= Found.Aliases[Index].IsStatic;
    }
  }

  TokenId skipSpecifiers(TokenId T) {
    while (Code.isName(T) && noteSpecifier(T))
      T = Code.next(T);
    return T;
  }

  bool isFunctionMacro(TokenId Name) {
    return llvm::any_of(
        All.macrosNamed(All.companions(Common.File), Code.text(Name)),
        [&](Place At) {
          return All[At.File]
              .Directives[All[At.File][At.Token].Directive]
              .FunctionLike;
        });
  }

  /// Tells a constructor's arguments from a function's parameters.
  bool areArguments(TokenId Open, TokenId Close) const {
    const TokenId First = Code.next(Open);
    if (IsFunction || First == Close ||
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
    return T;
  }

  /// False if what follows the name is not a variable's initializer.
  bool readInitializer(Declaration &Next) {
    const TokenId First = Code.next(Next.Last);
    if (!Code.isAny(First, {"(", "{", "="}))
      return true;
    TokenId Open = Code.is(First, "=") ? Code.next(First) : First;
    if (Code.text(Code.qualifiedStart(Open)) == Code.text(Use.At.Token)) {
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
    if (IsTypedef) {
      if (IsCopy)
        addAlias(Next.Name.Last);
      return true;
    }
    const Scope &Around = Code.scopeOf(T);
    const bool IsVariable = IsStatement && readInitializer(Next);
    if (IsVariable && IsCopy &&
        (Around.holdsGlobals() || Around.Is == Scope::Class)) {
      addDeclaration(Next, Around);
      return true;
    }
    if (IsVariable && IsCopy && (Next.IsExtern || Next.IsStatic))
      obstacle("a texture is declared inside a function; move the declaration "
               "out of it");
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
    } else if (IsThreadLocal) {
      Next.Lives = Storage::ThreadLocal;
    }
    if (HasOddInitializer)
      obstacle("this texture's initializer is not a list of constructor "
               "arguments; set its fields instead");
    else if (Next.Lives == Storage::StaticMember &&
             (Next.IsArray || IsThreadLocal || Next.Separator))
      obstacle("a static member must be a single texture, in a declaration of "
               "its own");
    Found.Declarations.push_back(std::move(Next));
  }

  void addAlias(TokenId Name) {
    Found.Aliases.push_back(
        {{Common.File, Name}, Common.Type, Common.IsExtern, Common.IsStatic});
  }

  void obstacle(const char *Message) {
    if (!Use.Converted)
      Found.Obstacles.push_back({Use.At, Message});
  }

  Sources &All;
  Survey &Found;
  const TypeUse &Use;
  const Lexed &Code;
  Declaration Common;
  bool IsTypedef = false, IsThreadLocal = false, IsFunction = false,
       HasOddInitializer = false;
};

} // namespace

void readDeclarators(Sources &Code, Survey &Found, unsigned Type) {
  DeclaratorReader(Code, Found, Type).run();
}

void joinDeclarations(Sources &All, Survey &Found) {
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
      Found.Obstacles.push_back({Found.Types[Next.Type].At,
                                 "a static member has constructor arguments; "
                                 "set its fields before the bind instead"});
    return DefinesMember;
  });
  llvm::stable_sort(Declared, [&](const Declaration &A, const Declaration &B) {
    return std::tie(All.Files[A.File].Path, A.Name.First) <
           std::tie(All.Files[B.File].Path, B.Name.First);
  });

  llvm::IntEqClasses Same(Declared.size());
  std::map<std::string, std::vector<unsigned>> ByName;
  for (const auto &[Index, Next] : llvm::enumerate(Declared))
    if (!Found.isConverted(Next))
      ByName[Next.Namespace + Next.Identifier].push_back(Index);
  for (const auto &[Name, Indices] : ByName) {
    const auto Extern = llvm::find_if(
        Indices, [&](unsigned I) { return Declared[I].IsExtern; });
    llvm::DenseMap<FileId, unsigned> InUnit;
    for (const unsigned Index : ArrayRef(Indices).take_front(
             Indices.size() > 1 ? Indices.size() : 0)) {
      if (Extern != Indices.end() && !Declared[Index].IsStatic)
        Same.join(*Extern, Index);
      for (const FileId Unit : All.Files.unitsOf(Declared[Index].File))
        Same.join(InUnit.try_emplace(Unit, Index).first->second, Index);
    }
  }
  llvm::DenseMap<unsigned, unsigned> TextureOf;
  for (const auto &[Index, Next] : llvm::enumerate(Declared)) {
    if (Found.isConverted(Next))
      continue;
    const auto [Known, IsNew] =
        TextureOf.try_emplace(Same.findLeader(Index), Found.Textures.size());
    if (IsNew)
      Found.Textures.push_back({Next.Identifier});
    Found.Textures[Known->second].Declarations.push_back(Index);
  }
}

} // namespace texmigrate
