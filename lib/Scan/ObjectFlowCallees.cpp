// The object's way on the other side of a call: through parameters,
// constructors and the fields that they set.

#include "Scan/ObjectFlow.h"
#include "Scan/Signatures.h"

namespace texmigrate {

using Holds = ObjectFlow::Holds;

/// Such a parameter is of another overload, or gets what a conversion returns.
static bool takesNumber(const Lexed &Code, TokenRange Parameter) {
  const TokenId First = Parameter.First + Code.is(Parameter.First, "const");
  return First < Parameter.Last && Code.isName(Parameter.Last) &&
         llvm::all_of(
             llvm::seq(First, Parameter.Last),
             [&](TokenId T) { return isNumberType(Code, T); });
}

/// False unless every function that may take the arguments has its body here.
bool ObjectFlow::followParameters(ArrayRef<Place> Functions, size_t Index,
                                  size_t Count, Holds As) {
  std::set<size_t> Declared, Defined; // By the number of parameters.
  std::vector<Signature> Bodies;
  for (const Place At : Functions)
    if (const std::optional<Signature> Next = signatureAt(All, At)) {
      if (Next->takes(Count))
        Declared.insert(Next->Parameters.size());
      if (Next->Body)
        Bodies.push_back(*Next);
    }
  for (const Signature &Next : Bodies) {
    if (!Declared.contains(Next.Parameters.size()))
      continue;
    Defined.insert(Next.Parameters.size());
    const FileId File = Next.Name.File;
    const Lexed &Code = All[File];
    const TokenRange Parameter =
        Next.Parameters[std::min(Index, Next.Parameters.size() - 1)];
    if (As == Holds::Object && takesNumber(Code, Parameter))
      continue;
    IsLent |= As == Holds::Pointer;
    TokenId Name = Parameter.First;
    for (;; ++Name) {
      if (Code.isAny(Name, {"...", "(", "std"}))
        return false;
      for (const TokenId Type : typeParametersAt(Code, Next.Body->Head))
        if (Type && Code.is(Name, Code.text(Type)) && As != Holds::Pointer)
          Types.followParameter({File, Type}, Next.Body->Close);
      if (Name >= Parameter.Last || Code.is(Name + 1, "="))
        break;
    }
    if (Code.isName(Name) && Name != Parameter.First &&
        !Code.isAny(Name - 1, {"const", "::"}) &&
        Followed.insert({File, Name}).second)
      followUses({File, Name}, {Name + 1, Next.Body->Close}, As);
  }
  return !Declared.empty() && Declared == Defined;
}

/// What the new object is to the one that it is given. Nothing if `Type` is no
/// class that is known.
std::optional<Holds> ObjectFlow::followConstruction(Place Type, size_t Index,
                                                    size_t Count, Holds As) {
  if (isInParallelLibrary(All[Type.File], Type.Token))
    return Holds::Iterator;
  if (All.text(Type) == "auto")
    return As;
  std::optional<Holds> Made;
  if (const auto Meant = templatesMeantBy(Unit, Type))
    for (const StringRef Name : *Meant)
      Made = followConstructors(Type, Name, Index, Count, As);
  else
    lose(Type);
  return Made;
}

/// `Name` is one of the classes that `Type` may mean.
std::optional<Holds> ObjectFlow::followConstructors(Place Type, StringRef Name,
                                                    size_t Index, size_t Count,
                                                    Holds As) {
  const Lexed &Code = All[Type.File];
  const std::vector<ClassShape> Shapes = classesNamed(Unit, Name);
  std::vector<Place> Constructors;
  for (const Place At : All.occurrences(Unit.Files, Name)) {
    const Lexed &Home = All[At.File];
    if (isConstructor(Home, At.Token))
      Constructors.push_back(At);
    // An alias of a library's iterator.
    const TokenId Start = Home.statementStart(At.Token);
    if (const TokenId Aliased = Home.is(Start, "using") ? Start + 3 : Start + 1;
        Shapes.empty() && Home.isAny(Start, {"typedef", "using"}) &&
        Home.isAny(Home.next(At.Token), {";", "="}) &&
        Home.isAny(Aliased, {"thrust", "cub"}))
      return Holds::Iterator;
  }
  if (Shapes.empty())
    return std::nullopt;
  for (const ClassShape &Class : Shapes) {
    if (!Class.IsUnderstood ||
        (Class.Constructors.empty() &&
         (!Class.Bases.empty() || Count != Class.Fields.size())))
      lose(Type);
    else if (Class.Constructors.empty())
      followField({Class.File, Class.Fields[Index].Name}, As);
    // The class's arguments may be deduced.
    if (!Code.is(Code.next(Type.Token), "<"))
      for (const TokenId Parameter :
           typeParametersAt(All[Class.File], Class.Body->Head))
        if (Parameter)
          Types.followParameter({Class.File, Parameter}, Class.Body->Close);
  }
  if (!Constructors.empty() &&
      !followParameters(Constructors, Index, Count, As))
    lose(Type);
  followThis(Name);
  return Holds::Object;
}

/// For `Member(...)` after a constructor's colon.
void ObjectFlow::followInitializer(Place Member, size_t Index, size_t Count,
                                   Holds As) {
  const Lexed &Code = All[Member.File];
  const Scope &Around = Code.scopeOf(Member.Token);
  if (Around.Is == Scope::Class)
    for (const ClassShape::Field &Next :
         shapeOf(All, Unit.Files, Member.File, Around).Fields)
      if (Code.is(Next.Name, All.text(Member))) {
        const Place Type{Member.File,
                         nameBefore(Code, Next.Specifiers.Last + 1)};
        // Otherwise it is a copy, or the class has to be followed as well.
        if (Count > 1)
          As = followConstruction(Type, Index, Count, As)
                   .value_or(Holds::Object);
        if (Code.is(Code.qualifierOf(Type.Token), "std"))
          lose(Type);
        return followField({Member.File, Next.Name}, As);
      }
  lose(Member);
}

void ObjectFlow::followField(Place Name, Holds As) {
  const Lexed &Home = All[Name.File];
  const StringRef Class = Home.text(Home.scopeOf(Name.Token).Name);
  Fields.emplace(All.text(Name), As);
  if (!Followed.insert(Name).second)
    return;
  for (const Place At : All.occurrences(Unit.Files, All.text(Name)))
    if (const Lexed &Code = All[At.File];
        Code.enclosing(At.Token, Scope::Function) &&
        !Code.isMemberOrQualified(At.Token) && isInClass(Code, At.Token, Class))
      followValue(At.File, {At.Token, At.Token}, As);
}

/// One that may do something.
static Place findDestructor(const UnitView &Unit, StringRef Class) {
  for (const Place At : Unit.All.occurrences(Unit.Files, Class)) {
    const Lexed &Code = Unit.All[At.File];
    if (!Code.is(Code.prev(At.Token), "~"))
      continue;
    const Scope *Body = definitionAt(Code, At.Token);
    if (Body ? Body->Open + 1 != Body->Close
             : !Code.is(Code.closing(At.Token + 1) + 1, "="))
      return At;
  }
  return {};
}

void ObjectFlow::followThis(StringRef Class) {
  if (!Classes.insert(Class).second)
    return;
  // It could use the object long after the last statement that names it.
  if (const Place Destructor = findDestructor(Unit, Class))
    lose(Destructor);
  for (const Place At : All.occurrences(Unit.Files, "this"))
    if (isInClass(All[At.File], At.Token, Class))
      followValue(At.File, {At.Token, At.Token}, Holds::Pointer);
  for (const ClassShape &Shape : classesNamed(Unit, Class))
    for (const TokenRange Base : Shape.Bases)
      followThis(
          All.text({Shape.File, nameBefore(All[Shape.File], Base.Last + 1)}));
}

} // namespace texmigrate
