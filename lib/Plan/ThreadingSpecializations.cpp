// A template's specializations often read one texture each, while the code that
// makes their objects is generic. It could only pass every handle to all of
// them. So a class that reads the texture gets the handle by itself, in its
// constructors, which run where the handle would have been an argument.
//
// Such a constructor takes no handle, so the compiler would let an object be
// made unseen, from braces or by a conversion. It becomes explicit for that.

#include "Plan/Threader.h"
#include "Plan/Waits.h"
#include "Scan/ObjectTemplates.h"
#include "Syntax/Macros.h"

namespace texmigrate {

using List = Threading::List;

static bool contains(const ClassShape &Class, Place At) {
  return At.File == Class.File && Class.Body->Open <= At.Token &&
         At.Token < Class.Body->Close;
}

/// Whether its constructors are host code that sees the texture.
static bool canNameTexture(const UnitView &Unit,
                           const Threading::Holder &Class) {
  const Lexed &Code = Unit.All[Class.Shape.File];
  return Class.SeesTexture &&
         llvm::all_of(Class.Shape.Constructors,
                      [&](TokenId Name) {
                        return Code.is(Code.next(Code.closing(Name + 1)),
                                       "=") ||
                               definitionAt(Code, Name);
                      }) &&
         llvm::none_of(Class.Shape.Constructors, [&](TokenId Name) {
           return headMayHave(Unit.All, Unit.Files, {Class.Shape.File, Name},
                              {"__device__", "constexpr"});
         });
}

/// Whether the place that makes an object has to do no more than that. A
/// constructor cannot name a stream, which only a graph's capture depends on.
static bool needsOnlyConstructor(const Sources &All, const List &Next) {
  return Next.Goes != List::InMember &&
         (Next.Stream.empty() || !findCapture(All));
}

/// Takes the handle from the specializations that do not read the texture, and
/// from the places that make objects. Does nothing unless all can do without.
void Threader::keepToSpecializations(StringRef Class) {
  const Unit &In = Parsed[Examined.front()];
  std::vector<Place> Readers, Others;
  bool IsSpecialized = false;
  for (const auto &[At, Next] : Plan.Held.Classes) {
    if (All.text(At) != Class)
      continue;
    IsSpecialized |= All[At.File].is(All[At.File].next(At.Token), "<");
    const bool Reads = llvm::any_of(
        NeedHandle, [&](Place Method) { return contains(Next.Shape, Method); });
    if (Reads && !canNameTexture(In.View, Next))
      return;
    (Reads ? Readers : Others).push_back(At);
  }
  auto IsInReader = [&](Place At) {
    return llvm::any_of(Readers, [&](Place Name) {
      return contains(Plan.Held.Classes[Name].Shape, At);
    });
  };
  auto IsDefinedOutside = [&](Place Method) {
    return isInClass(All[Method.File], Method.Token + 1, Class) &&
           !IsInReader(Method);
  };
  auto NeedsMore = [&](const auto &Entry) {
    const auto &[Key, Made] = Entry;
    const Lexed &Code = All[Key.second.File];
    return Made.Class == Class &&
           (!Made.OnHost || Code.is(Code.prev(Made.Open), "="));
  };
  // The linker would merge the constructors of several units, each of which may
  // have its own texture.
  const bool IsInOneUnit =
      Of.Units.size() == 1 &&
      (Changed[Class].IsInternal || !isNamedElsewhere(In.View, Class));
  if (!IsSpecialized || Others.empty() || !IsInOneUnit ||
      Lent.contains(Class) || llvm::any_of(NeedHandle, IsDefinedOutside) ||
      llvm::any_of(Objects, NeedsMore) ||
      llvm::any_of(llvm::make_second_range(Plan.Lists), [&](const List &Next) {
        return Next.Key == Class && !needsOnlyConstructor(All, Next);
      }))
    return;

  for (const Place At : Readers)
    Plan.Held.Classes[At].OwnTexture = qualifierOfTexture(In) + Of.Name;
  for (const Place At : Others) {
    Plan.Held.Classes.erase(At);
    Plan.Lists.erase(At);
  }
  std::erase_if(Plan.Held.Constructors, [&](Place At) {
    return All.text(At) == Class && !IsInReader(At);
  });
  // Making an object still counts as a launch.
  for (List &Next : llvm::make_second_range(Plan.Lists))
    if (Next.Key == Class && Next.Goes != List::InClass)
      Next.Goes = List::Nowhere;
  WithOpenEnd.erase(Class);
}

} // namespace texmigrate
