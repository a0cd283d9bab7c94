// Where objects of a class can come into being.
//
// One that holds a handle has to be made where the handle is given, and may
// only be copied from then on. So no template may make one of its own, and no
// memory may be taken for one.

#ifndef TEXMIGRATE_SCAN_OBJECTTYPES_H
#define TEXMIGRATE_SCAN_OBJECTTYPES_H

#include "Scan/ClassShape.h"
#include "Scan/ObjectTemplates.h"

namespace texmigrate {

/// What the name of a type does at one place.
struct TypeMention {
  enum Kind {
    Unknown,
    Inert,     ///< It qualifies a name, or declares the class.
    Temporary, ///< With arguments.
    Local,     ///< With arguments or none.
    Copy,      ///< A local or a reference that is initialized by an object.
    Received,  ///< The same by a call.
    Result,    ///< Of a function, by value.
    Parameter,
    Field,
    Alias,
    TemplateArgument,
  } Is = Unknown;
  TokenRange Type;
  TokenId Name = 0; ///< What it declares, or the template that it is given to.
  TokenId Open = 0; ///< Of the arguments, if there are any.
  bool IsReference = false;
};

TypeMention classifyType(const Lexed &Code, TokenId Name);

/// The `<` of the template arguments among which the type stands, or 0.
TokenId anglesAround(const Lexed &Code, TokenRange Type);

/// Whether the name is qualified by `thrust` or `cub`.
bool isInParallelLibrary(const Lexed &Code, TokenId Name);

/// The tokens that may mean the alias which is declared at `Name`.
std::vector<Place> usesOfAlias(const UnitView &Unit, Place Name);

/// A value under an #if that initializes the copy or the parameter, and may be
/// no object yet. A constructor would convert it where no parse is sure to
/// look.
Place findUncheckedConversion(const UnitView &Unit, Place At,
                              const TypeMention &Mention);

/// Follows a type through aliases, template parameters and the classes that
/// contain it.
class TypeSearch {
public:
  explicit TypeSearch(const UnitView &Unit) : Unit(Unit), All(Unit.All) {}

  /// Where an object may be made unseen. Only the first is kept.
  Place Lost;

  /// A container is a class that gets the object as an argument. A library's
  /// iterator makes its own, if it is given only its base.
  enum class Names { Holder, Container, Iterator };

  void followMention(Place At, const TypeMention &Mention, Names What);
  /// `Name` is in a template's head, and is valid until `End`.
  void followParameter(Place Name, TokenId End);

private:
  void lose(Place At) { Lost = Lost ? Lost : At; }
  void followName(Place At, Names What);
  void followField(Place At, const TypeMention &Mention);
  void followTemplate(Place At, const TypeMention &Mention);
  bool followDefinitions(Place At, StringRef Template, size_t Index);

  const UnitView &Unit;
  const Sources &All;
  std::set<Place> Followed;
};

} // namespace texmigrate

#endif
