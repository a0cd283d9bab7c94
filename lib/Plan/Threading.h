// The parameter form: threading a texture's handle from each launch down to
// each fetch.
//
// Every token that could name the texture, or a function whose signature would
// change, must be accounted for, in all branches and macros. One that is not
// ends the attempt with a reason.
//
// All overloads and specializations of a function change together. Calls then
// resolve as they did before, whatever types another configuration gives them.

#ifndef TEXMIGRATE_PLAN_THREADING_H
#define TEXMIGRATE_PLAN_THREADING_H

#include "Plan/Sequencing.h"
#include "Plan/Sharing.h"
#include "Scan/ClassShape.h"

namespace texmigrate {

struct Threading {
  std::string Name;
  std::string ParameterType;
  bool IsTyped =
      false; ///< The parameter is the shim's type, and no plain handle.
  /// For a plain handle, the type that each fetch must now spell out.
  std::map<Place, std::string> FetchTypes;

  /// A list of parameters or arguments that gains the handle.
  struct List {
    enum Kind { NamedParameter, UnusedParameter, Call, Launch } Is = Call;
    Place Function;
    StringRef Key; ///< The function's name, or for a call operator its class.
    bool AtFront =
        false; ///< Because the function's list cannot grow at the end.
    std::string Variable; ///< How a launch has to spell the texture.
    std::string Stream;   ///< A launch's, if it can be evaluated twice.
    /// For a launch with an array of arguments, the variable that it points to.
    std::string Holder;
    /// The statement before which that gets its value, if not at once.
    TokenId SetBefore = 0;
    /// Where there are no brackets to add to, the list's place is the name of a
    /// variable or of a class, the start of a lambda, or the use of a variable
    /// whose member is set just before. An object whose constructor names the
    /// texture is given nothing.
    enum Shape {
      InBrackets,
      AfterName,
      InClass,
      InCaptures,
      InMember,
      Nowhere
    } Goes = InBrackets;

    bool isDeclaration() const {
      return Is == NamedParameter || Is == UnusedParameter;
    }
  };
  std::map<Place, List> Lists; ///< By the opening bracket.

  /// A class whose constructors take the handle. Making an object of it on the
  /// host counts as a launch.
  struct Holder {
    ClassShape Shape;
    bool HasMember = false; ///< Otherwise only its constructors fetch.
    /// How its constructors spell the texture, if they take no handle.
    std::string OwnTexture;
    bool SeesTexture = true;    ///< Whether that is always declared before it.
    bool MayTakeNumber = false; ///< Where a constructor has a plain handle.
    // What the constructor has to do, if one has to be written.
    bool IsMadeOnHost = false, IsMadeOnDevice = false;
    bool TakesFields = false, ZeroesFields = false;
  };
  struct {
    std::map<Place, Holder> Classes; ///< By name.
    std::set<Place> Constructors;
    /// For the host's uses of the texture that a member would hide.
    std::map<Place, std::string> Qualifiers;
    bool IsMadeOnHost = false; ///< An object or a lambda, for a later launch.
  } Held;

  std::set<Place> DeviceUses, HostUses;
  /// Host uses that are a launch's arguments as they stand, and its stream.
  std::map<Place, std::string> LaunchArguments;

  /// The token before which the declaration moves; 0 if it stays.
  TokenId MovesBefore = 0;
  std::map<Place, LaunchSequence> Sequences; ///< By the launch's first token.
};

/// Meaningful only if `Result` accepts it.
Threading threadTexture(const PlanInputs &Given, const Cluster &Of,
                        Sharing Shares, Verdict &Result);

} // namespace texmigrate

#endif
