#include "Scan/ClassShape.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static const Scope *scopeAfter(const Lexed &Code, TokenId T) {
  const auto After = llvm::partition_point(
      Code.Scopes, [&](const Scope &S) { return S.Open < T; });
  return After == Code.Scopes.end() ? nullptr : &*After;
}

const Scope *classDefinedAt(const Lexed &Code, TokenId Name) {
  const Scope *Body = scopeAfter(Code, Name);
  return Body && Body->Is == Scope::Class && Body->Name == Name ? Body
                                                                : nullptr;
}

bool isConstructor(const Lexed &Code, TokenId Name) {
  const Scope &Around = Code.scopeOf(Name);
  const TokenId Before = Code.prev(Name);
  const bool Delegates =
      Code.is(Before, ":") &&
      !Code.isAny(Code.prev(Before), {"public", "protected", "private"});
  return Code.is(Code.next(Name), "(") && !Code[Name].Bracket && !Delegates &&
         !Code.isAny(Before, {"~", "=", "operator"}) &&
         Code.is(Around.Is == Scope::Class ? Around.Name
                 : Around.holdsGlobals()   ? Code.qualifierOf(Name)
                                           : 0,
                 Code.text(Name));
}

SmallVector<TokenRange, 4> initializersOf(const Lexed &Code, TokenId Name) {
  const Scope *Body = definitionAt(Code, Name);
  for (TokenId T = Code.closing(Code.next(Name)); Body && T && T < Body->Open;
       T = Code.next(T))
    if (Code.is(T, ":"))
      return Code.items(T, Body->Open, true);
  return {};
}

const Scope *constructorInitializing(const Lexed &Code, TokenId T) {
  if (Code[T].Directive || Code.enclosing(T, Scope::Function))
    return nullptr;
  const Scope *Body = scopeAfter(Code, T);
  while (Body && Body->Is != Scope::Function)
    Body = scopeAfter(Code, Body->Open + 1);
  return Body && Body->Name < T && isConstructor(Code, Body->Name) &&
                 Code.closing(Code.next(Body->Name)) < T
             ? Body
             : nullptr;
}

bool isInClass(const Lexed &Code, TokenId T, StringRef Class) {
  for (const Scope *S = Code.enclosing(T, Scope::Class); S;
       S = Code.enclosing(S->Open, Scope::Class))
    if (Code.is(S->Name, Class))
      return true;
  const Scope *Function = Code.enclosing(T, Scope::Function);
  // Parameters and initializers come before the body.
  if (const Scope *Next = scopeAfter(Code, T);
      !Function && Next && Next->Is == Scope::Function && Next->Name < T)
    Function = Next;
  if (!Function)
    return false;
  const TokenId Before = Code.prev(Function->Name);
  for (TokenId Name =
           Code.qualifierOf(Code.is(Before, "~") ? Before : Function->Name);
       Name; Name = Code.qualifierOf(Name))
    if (Code.is(Name, Class))
      return true;
  return false;
}

TokenId capturesOf(const Lexed &Code, const Scope &Lambda) {
  TokenId T = Code.prev(Lambda.Open);
  while (T && !Code.isAny(T, {"]", ";", "{", "}"}))
    T = Code.prev(Code.is(T, ")") ? Code[T].Bracket : T);
  return Code.is(T, "]") ? Code[T].Bracket : 0;
}

namespace {

class ShapeReader {
public:
  ShapeReader(const Sources &All, ArrayRef<FileId> Within, FileId File,
              const Scope &Body)
      : All(All), Within(Within), Code(All[File]), Body(Body),
        Shape{File, &Body}, IsPublic(Code.headHas(Body, {"struct"})) {}

  ClassShape run() {
    readBases();
    Shape.IsUnderstood = Body.Close && !Code.headHas(Body, {"union", "enum"}) &&
                         !Code[Body.Open].Directive;
    for (TokenId T = Body.Open + 1; T < Body.Close; ++T) {
      if (Code.isAny(T, {"public", "protected", "private"}))
        IsPublic = Code.is(T++, "public");
      else if (!Code[T].Directive && !Code.is(T, ";"))
        T = readMember(T);
    }
    return std::move(Shape);
  }

private:
  void readBases() {
    TokenId Colon = Body.Name;
    while (Colon && Colon < Body.Open && !Code.is(Colon, ":"))
      Colon = Code.next(Colon);
    for (TokenRange Base : Code.items(Colon, Body.Open, true)) {
      while (
          Code.isAny(Base.First, {"public", "protected", "private", "virtual"}))
        Base.First = Code.next(Base.First);
      Shape.Bases.push_back(Base);
    }
  }

  /// The tokens of a member's declaration that are in no brackets, up to its
  /// semicolon or its function's body. A bracket stands for its contents.
  SmallVector<TokenId> outlineFrom(TokenId T) const {
    SmallVector<TokenId> Outline;
    for (; T < Body.Close; ++T) {
      if (Code[T].Directive)
        continue;
      Outline.push_back(T);
      if (Code.is(T, ";") ||
          (Code.is(T, "{") && Code.scopeOf(T + 1).Is == Scope::Function))
        break;
      if (Code.isAny(T, {"(", "[", "{"}))
        T = std::max(T, Code.closing(T));
      else if (Code.is(T, "<") && !Code.is(Code.prev(T), "operator"))
        T = std::max(T, Code.closingAngle(T));
    }
    return Outline;
  }

  /// The name of the method that the outline declares, or 0.
  TokenId methodIn(ArrayRef<TokenId> Outline) const {
    for (const TokenId T : Outline) {
      if (Code.is(T, "="))
        break;
      if (Code.is(T, "operator"))
        return T;
      if (const TokenId Name = Code.calleeOf(T);
          Name && !Code.is(Code.next(T), "*") &&
          !Code.isAny(Name, {"decltype", "alignas", "__align__",
                             "__attribute__", "__declspec"}))
        return Name;
    }
    return 0;
  }

  /// Returns its last token.
  TokenId readMember(TokenId First) {
    const SmallVector<TokenId> Outline = outlineFrom(First);
    const TokenId End = Outline.back();
    auto Has = [&](std::initializer_list<StringRef> Words) {
      return llvm::any_of(Outline,
                          [&](TokenId T) { return Code.isAny(T, Words); });
    };
    auto IsAlways = [&](TokenId T) {
      return Code[T].Branch == Code[Body.Open].Branch;
    };
    Shape.IsUnderstood &= llvm::none_of(Outline, [&](TokenId T) {
      return Code.isName(T) &&
             mayStandFor(All, Within, Code.text(T), {";", "{", ":"});
    });
    if (Has({"using"})) {
      // It may inherit constructors.
      Shape.IsUnderstood &=
          !Code.is(Code.qualifierOf(End - 1), Code.text(End - 1));
    } else if (Has({"typedef", "friend", "static_assert"})) {
      // They add nothing to an object.
    } else if (const TokenId Method = methodIn(Outline)) {
      if (headMayHave(All, Within, {Shape.File, Method}, {"static"}))
        Shape.StaticMethods.insert(Code.text(Method));
      if (isConstructor(Code, Method)) {
        Shape.Constructors.push_back(Method);
        Shape.IsUnderstood &= IsAlways(Method);
      }
      if (IsPublic && IsAlways(First) && !Shape.FirstPublicMethod)
        Shape.FirstPublicMethod = First;
    } else if (Has({"struct", "class", "union", "enum"})) {
      // Without a name, or with a declarator, it makes fields too.
      Shape.IsUnderstood &= Code.is(End - 1, "}") &&
                            (Has({"enum"}) || !Code.is(Code.next(First), "{"));
    } else if (!Has({"static"})) {
      Shape.IsUnderstood &=
          llvm::all_of(Outline, IsAlways) && Code.is(End, ";") && !Has({":"});
      readFields(First, End);
    }
    return Code.is(End, "{") ? std::max(End, Code.closing(End)) : End;
  }

  void readFields(TokenId First, TokenId Semicolon) {
    TokenRange Specifiers;
    for (TokenRange Item : Code.items(First - 1, Semicolon, true)) {
      Item.First = Specifiers ? Item.First : First;
      ClassShape::Field Added{{}, Item, 0, Semicolon, false, IsPublic};
      bool IsArray = false;
      for (const TokenId T : outlineFrom(Item.First)) {
        Added.HasInitializer = T <= Item.Last && Code.isAny(T, {"=", "{"});
        if (T > Item.Last || Added.HasInitializer) {
          Added.Declarator.Last = T - 1;
          break;
        }
        IsArray |= Code.is(T, "[");
        Shape.IsUnderstood &= !Code.is(T, "(") || !Code.is(T + 1, "*");
        if (Code.isName(T) && !IsArray)
          Added.Name = T;
      }
      if (!Specifiers) {
        TokenId Start = Added.Name;
        while (Code.isAny(Code.prev(Start), {"*", "&"}) ||
               (Code.isAny(Code.prev(Start), {"const", "__restrict__"}) &&
                Code.is(Code.prev(Code.prev(Start)), "*")))
          Start = Code.prev(Start);
        Specifiers = {First, Code.prev(Start)};
        Added.Declarator.First = Start;
      }
      Added.Specifiers = Specifiers;
      Shape.IsUnderstood &= Added.Name > First;
      Shape.Fields.push_back(Added);
    }
  }

  const Sources &All;
  const ArrayRef<FileId> Within;
  const Lexed &Code;
  const Scope &Body;
  ClassShape Shape;
  bool IsPublic;
};

} // namespace

ClassShape shapeOf(const Sources &All, ArrayRef<FileId> Within, FileId File,
                   const Scope &Body) {
  return ShapeReader(All, Within, File, Body).run();
}

std::vector<ClassShape> classesNamed(const UnitView &Unit, StringRef Name) {
  std::vector<ClassShape> Result;
  for (const Place At : Unit.All.mayDeclare(Unit.Files, Name))
    if (const Scope *Body = classDefinedAt(Unit.All[At.File], At.Token);
        Body && !Unit.All.isDead(At))
      Result.push_back(shapeOf(Unit.All, Unit.Files, At.File, *Body));
  return Result;
}

} // namespace texmigrate
