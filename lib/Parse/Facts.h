// What Clang can tell about a translation unit, as values that outlive its AST.
//
// The facts explain raw tokens: this one declares a kernel, that one names a
// local variable. Clang sees one configuration and none of the system's
// headers, so they are never complete. A token without a fact is in doubt, and
// the planner treats it so.

#ifndef TEXMIGRATE_PARSE_FACTS_H
#define TEXMIGRATE_PARSE_FACTS_H

#include "Project/Tree.h"
#include "Support/Why.h"
#include <set>

namespace texmigrate {

/// A token by its byte, which is how Clang knows it.
struct Spot {
  FileId File = ~0U; ///< None, for a token that pasting or a library made.
  unsigned Offset = 0;

  explicit operator bool() const { return File != ~0U; }
  auto operator<=>(const Spot &) const = default;
};

enum class Side { Host, Device, Both, Kernel };

/// One declaration of a function, or a lambda.
struct FunctionFact {
  std::string Name;
  /// The qualified name without template arguments, which overloads and
  /// specializations share.
  std::string Family;
  std::string Namespace;
  std::string Class; ///< Empty unless it is a method.
  Spot NameAt;
  Spot Body; ///< None, if there is no body or it was skipped.
  unsigned BodyEnd = 0;
  unsigned Order = 0; ///< In the unit, among functions and textures.
  unsigned Parameters = 0;
  Side Runs = Side::Host;
  std::optional<Why> Frozen; ///< Why its signature cannot change.
  bool HasOpenEnd = false;   ///< Default arguments, a pack or an ellipsis.
  bool IsMethod = false, IsInternal = false, ReturnsReference = false;
  std::vector<std::string> Locals; ///< Parameters too.

  bool isCallOperator() const { return Name == "operator()"; }
  auto operator<=>(const FunctionFact &) const = default;
};

/// How sure it is which function a call reaches.
enum class Resolution {
  Exact,      ///< No other overload could be a better match.
  Converting, ///< An overload that Clang did not see could be.
  Indirect,   ///< Through a pointer, a closure or a virtual function.
  Unresolved, ///< An argument's type is unknown, or a template's parameter.
};

/// A token that refers to something, or declares something other than a
/// function.
struct NameFact {
  enum Kind { Texture, Function, Library, Macro, Other };

  Spot At;
  Spot Site; ///< The outermost macro use that it came through, or else `At`.
  Kind Is;
  Spot Target = {};    ///< The name in the declaration that it refers to.
  unsigned Family = 0; ///< Of a function: an index into UnitFacts::Families.
  Resolution How = Resolution::Unresolved; ///< If the function is called.

  auto operator<=>(const NameFact &) const = default;
};

/// A texture variable's declaration, once macros are expanded.
struct TextureFact {
  std::string Name, Namespace;
  Spot NameAt;
  unsigned Order = 0;
  bool IsValid = false; ///< Otherwise, the members below are Clang's guesses.
  bool IsExtern = false, IsStatic = false, IsLocal = false;
  bool IsUsed = false; ///< For a static member: by code that is instantiated.
  /// Headers that are included later but were not found.
  std::vector<std::string> MissingAfter;
};

/// What an expression may do to the variable or field that it names.
enum class Access {
  Read,
  Write,
  Lent,    ///< A call or a loop may write it, until the statement ends.
  Aliased, ///< A pointer or reference may write it at any later time.
  Unknown,
};

/// A use of a member that has the name of a sampler field.
struct FieldFact {
  Spot At, Site;
  Spot Variable;      ///< What stands before the dot, if that is just a name.
  std::string Global; ///< That name in full, if it is a global's.
  bool IsOfReference; ///< And not of a cudaTextureDesc, say.
  bool ObjectIsPure;  ///< What stands before the dot can be evaluated twice.
  Access How;
  bool IsOfVariable; ///< The name is an object's, and no pointer or reference.

  auto operator<=>(const FieldFact &) const = default;
};

/// A reference that is assigned as a whole, or overwritten as bytes. The spots
/// are the first and last tokens of the reference, or of a pointer to it.
struct OverwriteFact {
  Spot First, Last;
  bool IsPure;

  auto operator<=>(const OverwriteFact &) const = default;
};

/// A use of a variable in a function that binds.
struct VariableFact {
  Spot At;
  bool IsLocal, IsConstant;
  Access How;

  auto operator<=>(const VariableFact &) const = default;
};

/// What evaluating a launch's arguments involves.
struct LaunchFact {
  Spot At, Site;  ///< Of the kernel's name.
  Resolution How; ///< The worst of the calls among the arguments.
  /// Those that no name shows too: a constructor's class, "operator+" and the
  /// like, or "operator" for a conversion. A method is "Class::name".
  std::vector<std::string> Callees;
  /// For each argument, whether it is known to be a number or a pointer. All
  /// its calls are then among `Callees`, even if the launch is unresolved.
  std::vector<bool> IsScalar;
  bool StreamIsPure = false;

  auto operator<=>(const LaunchFact &) const = default;
};

/// An error of Clang's, or one that only nvcc would give.
struct Problem {
  Spot At, Site;
  std::string UnknownName; ///< If the error is only that a name is undeclared.
  std::string Text;        ///< If the request asked for it.
};

/// Sorted by place, except for functions, textures and problems.
struct UnitFacts {
  std::vector<FunctionFact> Functions;
  std::vector<std::string> Families;
  std::vector<NameFact> Names;
  std::vector<TextureFact> Textures;
  std::vector<FieldFact> Fields;
  std::vector<OverwriteFact> Overwrites;
  std::vector<VariableFact> Variables;
  std::vector<LaunchFact> Launches;
  std::vector<Problem> Problems;
  /// Uses of the removed functions whose names token pasting made.
  std::vector<Problem> PastedCalls;

  std::vector<std::string> MissingHeaders;
  /// Names in device code that nothing declares, other than qualifiers.
  std::set<std::string> UndeclaredOnDevice;
  /// The includes that stand inside braces, or leave some open.
  std::set<Spot> NestedIncludes, OpeningIncludes;
  /// Of all `__constant__` variables; nothing if a size is unknown.
  std::optional<size_t> ConstantBytes = 0;

  std::optional<Why> Failure; ///< If set, there are no other facts.
};

} // namespace texmigrate

#endif
