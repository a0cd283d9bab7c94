// What is decided about the classes that hold the handle, once every place that
// makes an object is known.

#include "Plan/Threader.h"
#include "Scan/ObjectTypes.h"

namespace texmigrate {

using List = Threading::List;

/// A class without a constructor gets one, which has to do what each place that
/// makes an object did.
void Threader::planConstructor(Place At, Threading::Holder &Class) {
  const Lexed &Home = All[At.File];
  const StringRef Name = All.text(At);
  const ClassShape &Shape = Class.Shape;
  bool HasBare = false;
  for (const auto &[Key, Made] : Objects) {
    if (Made.Class != Name)
      continue;
    const Place Where = Key.second;
    const Lexed &Code = All[Where.File];
    const size_t Count =
        Made.Open ? Code.items(Made.Open, Made.Value.Last, true).size() : 0;
    (Made.OnHost ? Class.IsMadeOnHost : Class.IsMadeOnDevice) = true;
    HasBare |= !Count;
    Class.ZeroesFields |= Made.Open && !Count;
    Class.TakesFields |= Count > 0;
    if (Count && (Count != Shape.Fields.size() || !Code.is(Made.Open, "{") ||
                  llvm::any_of(Code.items(Made.Open, Made.Value.Last, true),
                               [&](TokenRange Item) {
                                 return !Item || Code.is(Item.First, ".");
                               })))
      Result.reject(Why::FunctorPassedOn, Where, Name);
  }
  const bool CanTakeFields =
      !HasBare && Shape.Bases.empty() &&
      llvm::all_of(Shape.Fields, [&](const ClassShape::Field &Next) {
        return Next.Name == Next.Declarator.Last &&
               llvm::none_of(llvm::seq(Next.Specifiers.First, Next.Name),
                             [&](TokenId T) {
                               return Home.isAny(T, {"mutable", "(", "["});
                             });
      });
  if (Class.TakesFields && !CanTakeFields)
    Result.reject(Why::FunctorPassedOn, At, Name);
}

/// Whether code that is merged later may give its first field a value in
/// braces. A constructor that takes only plain handles would accept that.
static bool isAggregateWithFields(const Lexed &Code, const ClassShape &Shape) {
  auto IsOwnBase = [&](TokenRange Base) {
    const TokenId Name = nameBefore(Code, Base.Last + 1);
    return !isInParallelLibrary(Code, Name) &&
           !Code.is(Code.qualifierOf(Name), "std");
  };
  return (!Shape.Fields.empty() || llvm::any_of(Shape.Bases, IsOwnBase)) &&
         llvm::all_of(
             Shape.Fields,
             [](const ClassShape::Field &Next) { return Next.IsPublic; }) &&
         llvm::all_of(Shape.Constructors,
                      [&](TokenId Name) {
                        return Code.is(Code.closing(Name + 1) + 1, "=");
                      }) &&
         llvm::none_of(
             llvm::seq(Shape.Body->Open, Shape.Body->Close),
             [&](TokenId T) { return Code.isAny(T, {"virtual", "override"}); });
}

std::string Threader::qualifierOfTexture(const Unit &In) const {
  const ArrayRef<const TextureFact *> Declared = In.texturesNamed(Of.Name);
  return "::" + (Declared.empty() ? Of.first().Namespace
                                  : Declared.front()->Namespace);
}

/// Within its class, the member hides the texture from host code.
void Threader::qualifyHiddenUses(const Unit &In) {
  const std::string Qualifier = qualifierOfTexture(In);
  auto IsHidden = [&](Place At) {
    return In.View.contains(At.File) &&
           llvm::any_of(In.View.expansionsOf(At), [&](Place Site) {
             return llvm::any_of(Holders, [&](StringRef Class) {
               return isInClass(All[Site.File], Site.Token, Class);
             });
           });
  };
  for (const Place At : Plan.HostUses)
    if (All[At.File].qualifiedStart(At.Token) == At.Token && IsHidden(At)) {
      if (All[At.File][At.Token].Directive)
        Result.reject(Why::NameHasTwoMeanings, At);
      Plan.Held.Qualifiers[At] = Qualifier;
    }
  for (List &Next : llvm::make_second_range(Plan.Lists))
    if (Next.Is == List::Launch && IsHidden(Next.Function))
      Next.Variable = Qualifier + Of.Name;
  // It would hide any other meaning of the name too.
  for (const Place At : llvm::make_second_range(Namesakes))
    if (IsHidden(At))
      Result.reject(Why::NameHasTwoMeanings, At);
}

void Threader::finishHolders(Sharing Shares) {
  for (const auto &[Key, Made] : Objects) {
    const Unit &In = Parsed[Key.first];
    if (!Result.isRejected() &&
        (Made.Class.empty() || WithMember.contains(Made.Class)))
      checkObject(In, Key.second, Made);
    // A method read the copy of the unit that defines it.
    for (const Place Defined : NeedHandle)
      if (Shares != Sharing::Extern && !In.View.contains(Defined.File) &&
          isInClass(All[Defined.File], Defined.Token + 1, Made.Class))
        Result.reject(Why::CallerHasOwnCopy, {}, Made.Class,
                      All.describe(Key.first));
  }
  for (const auto &[Key, Class] : Factories)
    if (!Result.isRejected() && WithMember.contains(Class))
      checkFactory(Parsed[Key.first], Key.second, Class);
  for (const StringRef Class : WithMember)
    if (!Result.isRejected())
      keepToSpecializations(Class);
  for (auto &[At, Class] : Plan.Held.Classes) {
    Class.HasMember = WithMember.contains(All.text(At));
    if (Class.Shape.Constructors.empty())
      planConstructor(At, Class);
    DeclaredBeforeSignatures &= Class.SeesTexture;
    IsOverloaded |= Class.OwnTexture.empty() &&
                    (Class.MayTakeNumber ||
                     (!Class.TakesFields &&
                      isAggregateWithFields(All[At.File], Class.Shape)));
  }
  if (Holders.empty())
    return;
  for (const FileId Main : Examined)
    qualifyHiddenUses(Parsed[Main]);
  // What the tree does not make, other code may.
  for (const auto &[At, Class] : Plan.Held.Classes)
    if (Changed[All.text(At)].Callers.empty())
      Result.reject(Why::FunctorPassedOn, At, All.text(At));
}

} // namespace texmigrate
