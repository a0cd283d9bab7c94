// The state of tracing one texture's handle. Handles.cpp follows the texture's
// name, HandleCalls.cpp the names of the functions that take it, and the other
// Handle*.cpp files what these two cannot tell by a name alone.

#ifndef TEXMIGRATE_SCAN_HANDLETRACE_H
#define TEXMIGRATE_SCAN_HANDLETRACE_H

#include "Scan/ConvertedCode.h"
#include "Scan/Handles.h"
#include "Scan/KernelPointers.h"
#include "Scan/KernelUses.h"
#include "Scan/NamedRebinds.h"
#include "Scan/Signatures.h"
#include "Scan/Uses.h"

namespace texmigrate {

/// Whether the parameter is a number, or points to some.
inline bool isOfNumbers(const Lexed &Code, TokenRange Parameter) {
  return Code.isAny(
      Parameter.First + Code.is(Parameter.First, "const"),
      {"bool", "char", "short", "int", "long", "unsigned", "float", "double"});
}

/// A call passes the bare name, and a launch `name.object()` with its own
/// stream or none.
bool isPassedAsUsual(const Lexed &Code, const CallSyntax &Call,
                     TokenRange Handle);

inline bool lacksType(const Lexed &Code, TokenId Fetch) {
  return findApi(Code.text(Fetch))->Kind == ApiKind::TextureFetch &&
         Code.is(Code.next(Fetch), "(");
}

/// A namespace that qualifies a definition counts too.
inline StringRef classOf(const Sources &All, const Signature &Function) {
  const Lexed &Code = All[Function.Name.File];
  return Code.text(Function.IsMethod ? Code.scopeOf(Function.Name.Token).Name
                                     : Code.qualifierOf(Function.Name.Token));
}

/// A taker is a function that has the handle as a parameter. As in the planner,
/// all functions of one name go together.
class HandleTracer::Trace {
public:
  Trace(const HandleTracer &Shared, const Texture &Of)
      : Shared(Shared), All(Shared.All), Found(Shared.Found), Of(Of),
        Within(ownFilesSeeing(All, Found, Of)) {}

  HandleFlow run();

private:
  using Gap = HandleFlow::Gap;

  struct Taker {
    std::vector<Signature> With, Without; ///< By whether they have the handle.
    std::map<Place, TokenRange> Items;
    std::vector<Place> Uses;
    std::set<StringRef> Neighbours; ///< The takers that it calls, or call it.
    /// Calls that lack the handle, unless a macro among their arguments has it.
    std::vector<Place> Doubts;
    std::vector<Place> Addresses; ///< Those whose launches are not in sight.
    std::vector<Place> Contested; ///< Calls that a later overload may change.
    std::vector<Place> OtherTypes;
    bool IsFollowed = false, IsCalled = false, IsLaunched = false;
    /// A conversion would not have written it so, or it may be the user's own.
    bool IsHandMade = false;
  };
  /// What a function declares under the texture's name.
  struct Local {
    StringRef TakerName; ///< Empty if it is not the handle.
    bool IsPlain = false;
    bool MayBeFetched = false;
  };

  void addGap(Gap::Kind Is, Place At);
  bool isOwnType(const TypeUse &Type, StringRef Spelled) const;
  bool isHandle(const Lexed &Code, TokenRange Parameter) const;
  TokenRange handleOf(const Signature &Function) const;
  bool readDeclaration(Place At);

  std::vector<std::pair<const Scope *, Place>> functionsAround(Place At) const;
  bool runsOnDevice(const Scope &Body, Place Site) const;

  bool isKernel(const Signature &Function) const;
  void followTakers();
  void followTaker(StringRef Name, Taker &Next);
  size_t indexOfHandle(const Signature &Function) const;
  size_t handlesIn(const Signature &Function) const;
  bool isOldPrototype(const Signature &Declared, const Taker &Next) const;
  std::vector<Signature> prototypesOutside(const Signature &Kernel,
                                           ArrayRef<FileId> Users) const;
  void settleDoubts();
  bool mayHideArguments(const Lexed &Code,
                        ArrayRef<TokenRange> Arguments) const;
  bool lacksHandles(FileId File, ArrayRef<TokenRange> Arguments,
                    const Signature &Function) const;
  bool mayBeHandle(FileId File, TokenRange Argument) const;
  bool mayReach(Place At, const CallSyntax &Call,
                const Signature &Function) const;
  TokenRange handleAmong(FileId File, ArrayRef<TokenRange> Arguments,
                         const Signature &Function) const;
  bool meansTaker(Place Call, const Taker &Next);
  bool followCall(Place At, const CallSyntax &Call, Taker &Next);
  bool passesOtherHandles(const Lexed &Code, ArrayRef<TokenRange> Arguments,
                          const Signature &Function) const;
  bool isLocalVariable(Place Name) const;
  bool hasOwnDeclaration(Place Call, const Taker &Next) const;

  std::string typesOf(const Signature &Function, bool Loosely) const;
  bool isRival(const Signature &Other, const Taker &Next) const;
  bool isContested(Place At, const CallSyntax &Call, const Taker &Next) const;

  bool isLaunchedByAddress(Place Kernel) const;
  bool followArray(Place At, const ArrayLaunch &Launch, StringRef Kernel);
  bool addLeftovers(Place Object);
  bool followMacroLaunch(Place Kernel, Taker &Next);
  bool pointsToHandle(Place Kernel, const Signature &Function) const;
  void followAddress(Place At, Taker &Next);
  void checkLaunchesOf(StringRef Kernel);
  std::vector<Place> ownObjects() const;
  bool isNearAny(Place Address, ArrayRef<Place> Objects) const;
  void settleAddresses(Taker &Next);

  bool mayBeStale(Place Variable, TokenId Use) const;
  void checkArraysWith(Place Variable);
  void checkOtherArguments(Place Object);

  struct PointerList;
  std::vector<PointerList> listsOf(const PointerFlow &Flow) const;
  bool followPointers(Place At);
  void findLostKernels();

  void checkFunctorCalls(const Taker &Operators);

  bool mayBeFetched(Place Variable) const;
  bool isVisible(Place Variable, Place Mention, const Scope &Body,
                 Place Site) const;
  bool isOtherVariable(Place Mention) const;
  StringRef handlePassedBy(FileId File, TokenRange Argument) const;
  bool mayMeanNamesake(Place Mention, const Scope &Body, Place Site) const;
  bool mayCallNamesake(Place At, const CallSyntax &Call,
                       const Signature &Other) const;
  bool mayNameOther(Place At, const Taker &Next,
                    ArrayRef<Place> Variables) const;

  bool isSurplus(FileId File, ArrayRef<TokenRange> Arguments,
                 ArrayRef<Signature> Functions) const;
  StringRef takerOf(Place At);
  bool isPassedAsTyped(Place At, unsigned Depth = 0) const;
  void followObject(Place At, StringRef Callee);
  bool isCaptured(Place Site) const;
  void followMention(Place At);
  bool isOverloaded(StringRef Fetch) const;
  void keepHandMadeLists();
  void collect(const Taker &Next);

  const HandleTracer &Shared;
  const Sources &All;
  const Survey &Found;
  const Texture &Of;
  std::vector<FileId> Within;
  std::map<StringRef, Taker> Takers;
  std::map<const Scope *, Local> Locals; ///< By the function's body.
  /// The kernels whose arrays point to a handle, by where it gets its value.
  std::map<Place, StringRef> Holders;
  /// A kernel that a launch through a pointer or macro may start, by its `(`.
  std::map<Place, StringRef> IndirectLaunches;
  std::set<Place> StoredKernels;     ///< The mentions that go to such pointers.
  std::set<const Scope *> Capturing; ///< The lambdas that hold the handle.
  std::set<StringRef> CheckedKernels;
  std::map<FileId, NamedRebinds> RebindsByUnit;
  std::vector<Place> Namesakes; ///< Global variables and members.
  std::vector<Place> Strays;    ///< Handles that are taken outside launches.
  HandleFlow Result;
};

} // namespace texmigrate

#endif
