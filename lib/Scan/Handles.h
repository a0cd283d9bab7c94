// How the handle of a texture in parameter form travels through converted code,
// and where code that came later has left it out.
//
// A branch that began before the conversion still fetches, calls and launches
// in the old way. It names nothing that CUDA removed, so only the lists around
// the texture's name show it.

#ifndef TEXMIGRATE_SCAN_HANDLES_H
#define TEXMIGRATE_SCAN_HANDLES_H

#include "Scan/Survey.h"

namespace texmigrate {

/// A converted type, without the arguments that go without saying.
std::string withoutDefaults(StringRef Type);

/// With a number after it if need be, this ends the name of the variable that
/// holds a handle for an array of arguments.
constexpr llvm::StringLiteral HandleSuffix = "Object";

struct HandleStatements {
  TokenRange Declaration;
  TokenRange Setting; ///< The same, unless it gets its value later.
};

/// For the variable in the item `&variable`. Both are empty if it has another
/// value than a conversion gives it.
HandleStatements statementsOfHandle(const Lexed &Code, TokenRange Item);

/// The name of the texture whose handle an item of a list may be, as in
/// `cudaTextureObject_t name`, `name.object()`, `&nameObject` and `name`. Empty
/// if it has no such shape.
StringRef handleNameOf(const Lexed &Code, TokenRange Item, bool IsParameter);

struct HandleFlow {
  /// The parameters and arguments that a conversion would add again, by their
  /// list. A function that someone has given other handles too keeps its own.
  std::map<Place, TokenRange> Items;
  /// The statements about a variable for an array that no longer points to it,
  /// as their last tokens by their first.
  std::map<Place, TokenId> Leftovers;
  /// The mentions that mean one of those parameters.
  std::vector<Place> Uses;
  bool HasStandIns = false; ///< A call passes something else in its place.
  bool HasNamesake = false; ///< Which the parameters may hide.
  bool IsHeld = false;      ///< By a class or a lambda, whose lists stay.
  bool HasKeptGaps = false; ///< At calls of a function whose lists stay.

  struct Gap {
    enum Kind {
      NoParameter,
      NoFetchType,
      NoOverload, ///< The helper has only the fetches that were in use.
      NoArgument,
      Prototype,
      Address,
      Stale,    ///< An array has the handle of an earlier binding, or of none.
      Rebound,  ///< Another argument of the launch may change the binding.
      Rival,    ///< An overload without the handle may change a call's meaning.
      OtherType ///< A fetch names a type that the texture does not give.
    } Is;
    Place At;
  };
  std::vector<Gap> Gaps;
  /// Calls without the handle that may mean a namesake of the takers.
  std::vector<Place> Ambiguous;
  /// Launches through an address that may or may not pass the handle.
  std::vector<Place> Unproven;
  /// As `Gap::OtherType`, in functions that may get other objects too.
  std::vector<Place> OtherTypes;
  /// Where the address of a kernel that takes it gets out of sight.
  std::vector<Place> Addresses;
};

/// Whether a call means one of the functions; nothing if that is not known.
using CallResolver = std::function<std::optional<bool>(
    Place Call, const std::set<Place> &Functions)>;

/// Whether a call's arguments fit the function that it means as they are.
using ExactnessTest = std::function<bool(Place Call)>;

class HandleTracer {
public:
  /// Both functions are asked only where tokens cannot tell.
  HandleTracer(const Sources &All, const Survey &Found,
               CallResolver Resolve = nullptr, ExactnessTest IsExact = nullptr);

  /// `Of` is one of the converted textures. A global has no flow.
  const HandleFlow &trace(const Texture &Of) const;

private:
  class Trace;

  const Sources &All;
  const Survey &Found;
  const CallResolver Resolve;
  const ExactnessTest IsExact;
  std::set<StringRef> Handles; ///< The names of all converted textures.
  std::set<Place> TypedNames;
  std::vector<FileId> CudaFiles;
  mutable std::map<const Texture *, HandleFlow> Flows;
  /// Whether a file declares a name as a plain handle.
  mutable std::map<std::pair<FileId, StringRef>, bool> PlainHandles;
};

/// Adds an error for each gap in the flow, and a note for each doubt.
void addMissingHandles(const Sources &All, const Survey &Found,
                       const Texture &Of, const HandleFlow &Flow,
                       std::vector<Diagnostic> &Findings);

/// The same for each use of a static member that has become a function.
void addUncalledMembers(const Sources &All, const Survey &Found,
                        std::vector<Diagnostic> &Findings);

} // namespace texmigrate

#endif
