// Whether evaluating a launch's arguments may rebind a texture. Their order is
// unspecified, so the handle could then be the old one.
//
// Clang says what the arguments call. From there the search follows raw tokens,
// so that it sees every branch, every macro and other units. Where a
// rebind may run without being named, any call counts.

#ifndef TEXMIGRATE_PLAN_REBINDS_H
#define TEXMIGRATE_PLAN_REBINDS_H

#include "Plan/ClassesInPlay.h"
#include "Plan/Rebinders.h"

namespace texmigrate {

class RebindSearch {
public:
  RebindSearch(const PlanInputs &Given, const Cluster &Of, const Unit &In);

  /// The token by which they may, if any. `Sites` are the uses of the macro
  /// that holds the launch, or else `Kernel` itself.
  Place findRebind(Place Kernel, const CallSyntax &Launch,
                   ArrayRef<Place> Sites, ArrayRef<Unit::Function> Kernels);
  /// The same for some of the arguments, whose types are not known.
  Place findRebindAmong(FileId File, ArrayRef<TokenRange> Arguments,
                        ArrayRef<Unit::Function> Kernels);
  /// The same for any code.
  Place findRebindIn(FileId File, TokenRange Tokens);
  /// The same for a call, apart from the body of the function that it names.
  Place findRebindInParameters(Place Callee);
  /// The same for code that makes objects of a template's parameter.
  Place findRebindInConstructors(FileId File, TokenRange Tokens);

private:
  struct Lead {
    /// A conversion is by a constructor that takes one argument. `Parameters`
    /// leaves the function's body out.
    enum Kind { Any, Macro, Constructor, Conversion, Operator, Parameters } Is;
    /// For an operator its first token, such as `+` or `(`; empty for
    /// conversions.
    std::string_view Name;
    FileId Main;                 ///< The unit in which the name is used.
    std::string_view Class = {}; ///< Of a method, if it is known.

    auto operator<=>(const Lead &) const = default;
  };
  /// How much of a stretch of tokens Clang has explained. With `Methods`, it
  /// has also told the class of each.
  enum class Known { Methods, AllCalls, NoCalls, Nothing };

  bool mayRebind(Place Kernel, const CallSyntax &Launch, ArrayRef<Place> Sites,
                 ArrayRef<Unit::Function> Kernels);
  bool unnamedTouch(FileId File, ArrayRef<TokenRange> Values, Place Site);
  const Rebinders &backwards();
  Place conclude(bool Touches);
  void follow(Lead Next);
  bool leadsTouch();
  void followCallee(StringRef Callee);
  bool isOfOtherClass(const Lead &Next, Place Function) const;
  bool unknownTypesTouch(FileId File, ArrayRef<TokenRange> Arguments,
                         ArrayRef<Unit::Function> Kernels);
  bool touches(FileId Main, FileId File, TokenRange Tokens, Known Explained);
  bool callsVariable(FileId Main, Place Name);
  bool runsOnDevice(FileId Main, Place Function) const;
  void findOperators(const Lead &Next);
  bool operatorTouches(FileId Main, Place Keyword);
  bool candidatesTouch();
  bool initializersTouch(FileId Main, Place Name, Lead::Kind As);
  bool parametersTouch(FileId Main, Place Function, Lead::Kind Made);
  bool definitionsTouch(const Lead &Next);

  const PlanInputs &Given;
  const Sources &All;
  const Cluster &Of;
  const Unit &In;
  /// The calls to which the texture may be handed.
  const std::set<Place> Wrappers;
  std::optional<Rebinders> Backwards; ///< Most launches never need it.
  Place Reached;                      ///< Where the search stands.
  std::set<Lead> Followed;
  std::vector<Lead> Pending;
  ClassesInPlay InPlay;
  /// An operator or an alias, which waits until the code has a use for it.
  struct Candidate {
    FileId Main;
    Place At; ///< The word `operator`, or the alias's name.
    bool IsForAnyClass = false;

    auto operator<=>(const Candidate &) const = default;
  };
  std::set<Candidate> Candidates;
};

} // namespace texmigrate

#endif
