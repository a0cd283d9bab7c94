// The state of one attempt at the parameter form. Threading.cpp follows the
// texture's name, and ThreadingCalls.cpp the names of the functions that
// change.

#ifndef TEXMIGRATE_PLAN_THREADER_H
#define TEXMIGRATE_PLAN_THREADER_H

#include "Plan/Hazards.h"

namespace texmigrate {

class Threader {
public:
  Threader(Sources &All, const Survey &Found, Units &Parsed, const Cluster &Of)
      : All(All), Found(Found), Parsed(Parsed), Of(Of) {}

  ThreadingResult run();

private:
  using Function = Unit::Function;

  /// Ends the attempt, unless the place is under `#if 0`.
  void reject(Place At, const Twine &Why);
  void reject(const Twine &Why);
  /// A token that no fact explains: another parse may, or else the attempt
  /// ends.
  void doubt(Unit &In, Place At, StringRef Name);
  bool ended() const { return !Result.Reason.empty(); }

  /// Calls `Visit` with each function in which `At` is compiled, and the place
  /// in it.
  void forEachFunctionAround(Unit &In, Place At,
                             function_ref<void(Function, Place)> Visit);
  bool isDeclaredBefore(const Unit &In, Function Where, Place At,
                        Place Spelled);

  void checkUnit(Unit &In);
  void followMention(Unit &In, Place At);
  void useOnDevice(Unit &In, Place At, Function Around, Place Site);
  void useOnHost(Unit &In, Place At, Place Site);
  void checkSharing();
  void checkUnitCopies();
  void chooseType();

  /// `Around` needs the handle, for a token at `Site`.
  void need(Function Around, Place Site);
  void change(const FunctionFact &Fact);
  void followFunction(Unit &In, Place At);
  void changeDeclaration(Unit &In, Place At, ArrayRef<Function> Declared);
  SmallVector<Function> calleesOf(Unit &In, Place At, const CallSyntax &Call);
  bool showsClass(Place At, Function Around, ArrayRef<Function> Callees);
  void changeCall(Unit &In, Place At, const CallSyntax &Call);
  void changeLaunch(Unit &In, Place At, const CallSyntax &Call);
  void checkList(Place At, const CallSyntax &Call, ArrayRef<Function> Targets);
  void checkOutside();

  Sources &All;
  const Survey &Found;
  Units &Parsed;
  const Cluster &Of;

  ThreadingResult Result;
  std::string Doubt;
  std::vector<std::pair<Unit *, Place>> Wishes; ///< Void if the attempt ends.
  Threading Plan;
  std::set<std::string> ChangedFamilies;
  std::vector<StringRef> PendingNames;
  std::map<StringRef, ChangedFunction> Changed;
  std::set<Spot> NeedHandle;
  std::multimap<Spot, Place> Namesakes; ///< By the function that they are in.
  std::map<FileId, RebindSearch> Rebinds;
  std::set<FileId> UnitsThatBind;
  bool HasNamesake = false, IsOverloaded = false;
  bool DeclaredBeforeSignatures = true, InItsNamespace = true;
};

} // namespace texmigrate

#endif
