// Where an object that holds a handle, and its copies, are used.
//
// A reference was read at each launch, but a member keeps the binding of the
// moment at which its object was made. So the object may go into local
// variables, parameters, launches and Thrust's and CUB's algorithms, but
// nowhere that outlives the block in which it was made. One that is returned
// from there has to be followed anew from each call.

#ifndef TEXMIGRATE_SCAN_OBJECTFLOW_H
#define TEXMIGRATE_SCAN_OBJECTFLOW_H

#include "Scan/ObjectTypes.h"

namespace texmigrate {

class ObjectFlow {
public:
  /// What an expression is to the object.
  enum class Holds {
    Object, ///< Or one of the project's classes that contains it.
    Pointer,
    Iterator, ///< One of a library's, whose operators give iterators again.
  };

  /// The object is made at `Origin`.
  ObjectFlow(const UnitView &Unit, TypeSearch &Types, Place Origin)
      : Unit(Unit), All(Unit.All), Types(Types), Origin(Origin),
        Used{Origin.Token, Origin.Token} {}

  /// Where it gets out of sight. Only the first is kept.
  Place Lost;
  /// Where the origin's function returns it, if it does.
  Place Returned;
  /// Whether a function takes its address. The type is not followed there.
  bool IsLent = false;

  void followValue(FileId File, TokenRange Value, Holds As);
  void followVariable(Place Name, Holds As);
  /// Through what the methods of the class and its bases do with `this`.
  void followThis(StringRef Class);

  /// Where it or its type gets out of sight.
  Place lost() const { return Lost ? Lost : Types.Lost; }

  /// The statements of the origin's function that may run between making the
  /// object and its last use.
  TokenRange lifetime() const;

private:
  void lose(Place At) { Lost = Lost ? Lost : At; }
  /// Whether it is in the same function.
  bool isWithOrigin(FileId File, TokenId T) const;
  void note(FileId File, TokenRange Tokens);

  void followUses(Place Name, TokenRange Within, Holds As);
  void followStatement(FileId File, TokenRange Value, Holds As);
  void followArgument(FileId File, TokenId Open, TokenRange Value, Holds As);
  void followLibraryCall(Place Callee, TokenId Close, Holds As);
  bool followParameters(ArrayRef<Place> Functions, size_t Index, size_t Count,
                        Holds As);
  std::optional<Holds> followConstruction(Place Type, size_t Index,
                                          size_t Count, Holds As);
  std::optional<Holds> followConstructors(Place Type, StringRef Name,
                                          size_t Index, size_t Count, Holds As);
  void followInitializer(Place Member, size_t Index, size_t Count, Holds As);
  void followField(Place Name, Holds As);

  const UnitView &Unit;
  const Sources &All;
  TypeSearch &Types;
  const Place Origin;
  TokenRange Used;
  std::set<Place> Followed;
  std::set<StringRef> Classes;       ///< Whose `this` has been followed.
  std::map<StringRef, Holds> Fields; ///< Those that it has gone into.
};

/// The tokens that may name a local variable, each with the place `Within` its
/// scope where it is compiled. The two differ for a token in a macro.
std::vector<std::pair<Place, Place>>
usesOfVariable(const UnitView &Unit, Place Name, TokenRange Within);

/// Whether it is a word of a built-in type's name, such as `unsigned`.
bool isNumberType(const Lexed &Code, TokenId Word);

/// Whether the token names a kernel, whatever host functions share the name.
bool isLaunched(const UnitView &Unit, Place Name);

/// As in `Variable.field`, which runs no method.
bool isFieldAccess(const Lexed &Code, TokenId Variable);

/// The bracket or brace of the list in which `T` stands, or 0 in a statement.
TokenId listAround(const Lexed &Code, TokenId T);

} // namespace texmigrate

#endif
