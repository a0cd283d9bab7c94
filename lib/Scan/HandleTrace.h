// The state of tracing one texture's handle. Handles.cpp follows the texture's
// name, and HandleCalls.cpp the names of the functions that take it.

#ifndef TEXMIGRATE_SCAN_HANDLETRACE_H
#define TEXMIGRATE_SCAN_HANDLETRACE_H

#include "Scan/Handles.h"
#include "Scan/Signatures.h"
#include "Scan/Uses.h"

namespace texmigrate {

inline bool isPlainHandle(const Lexed &Code, TokenId Type) {
  return Code.isAny(Type, {"cudaTextureObject_t", "cudaSurfaceObject_t"});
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
        Within(filesSeeing(All, Found, Of)) {}

  HandleFlow run();

private:
  using Gap = HandleFlow::Gap;

  struct Taker {
    std::vector<Signature> With, Without; ///< By whether they have the handle.
    std::map<Place, TokenRange> Items;
    std::vector<Place> Uses;
    std::set<StringRef> Neighbours; ///< The takers that it calls, or call it.
    /// Uses that lack the handle, unless it gets there in a way of the user's.
    std::vector<Gap> Doubts;
    bool IsCalled = false;
    /// A conversion would not have written it so, or it may be the user's own.
    bool IsHandMade = false;
  };
  /// What a function declares under the texture's name.
  struct Local {
    StringRef TakerName; ///< Empty if it is not the handle.
    bool IsPlain = false;
  };

  void addGap(Gap::Kind Is, Place At);
  bool isOwnType(const TypeUse &Type, StringRef Spelled) const;
  bool isHandle(const Lexed &Code, TokenRange Parameter) const;
  TokenRange handleOf(const Signature &Function) const;
  bool readDeclaration(Place At);

  std::vector<std::pair<const Scope *, Place>> functionsAround(Place At) const;
  bool runsOnDevice(const Scope &Body, Place Site) const;

  bool isKernel(const Signature &Function) const;
  void followTaker(StringRef Name, Taker &Next);
  size_t handlesIn(const Signature &Function) const;
  bool isOldPrototype(const Signature &Declared, const Taker &Next) const;
  void followAddress(Place At, bool IsLaunched, Taker &Next);
  void checkArraysOf(StringRef Kernel);
  bool hasOwnObjects() const;
  void settleDoubts();
  bool mayBeHandle(FileId File, TokenRange Argument) const;
  bool mayReach(Place At, const CallSyntax &Call,
                const Signature &Function) const;
  TokenRange handleAmong(FileId File, ArrayRef<TokenRange> Arguments,
                         const Signature &Function) const;
  bool followCall(Place At, const CallSyntax &Call, Taker &Next);
  bool passesOtherHandles(const Lexed &Code, ArrayRef<TokenRange> Arguments,
                          const Signature &Function) const;
  bool isLocalVariable(Place Name) const;
  bool hasOwnDeclaration(Place Call, const Taker &Next) const;

  bool isSurplus(FileId File, ArrayRef<TokenRange> Arguments,
                 ArrayRef<Signature> Functions) const;
  StringRef takerOf(Place At);
  bool isPassedAsTyped(Place At) const;
  bool mayMeanNamesake(const Scope &Body, Place Site) const;
  void followObject(Place At, StringRef Callee);
  void followMention(Place At);
  bool isOverloaded(StringRef Fetch) const;
  void keepHandMadeLists();

  const HandleTracer &Shared;
  const Sources &All;
  const Survey &Found;
  const Texture &Of;
  const std::vector<FileId> Within;
  std::map<StringRef, Taker> Takers;
  std::map<const Scope *, Local> Locals; ///< By the function's body.
  /// The kernels whose arrays point to a handle, by the end of its declaration.
  std::map<Place, StringRef> Holders;
  std::set<StringRef> CheckedKernels;
  bool HasGlobalNamesake = false, HasMemberNamesake = false;
  bool HasStrayHandle = false;
  HandleFlow Result;
};

} // namespace texmigrate

#endif
