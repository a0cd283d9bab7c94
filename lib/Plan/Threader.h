// The state of one attempt at the parameter form. Threading.cpp follows the
// texture's name; the other Threading*.cpp follow the names of the functions
// that change.

#ifndef TEXMIGRATE_PLAN_THREADER_H
#define TEXMIGRATE_PLAN_THREADER_H

#include "Plan/Callers.h"
#include "Plan/Rebinds.h"
#include "Plan/Threading.h"

namespace texmigrate {

class ObjectFlow;
struct HandleType;
struct TypeMention;

/// The class that could hold the handle, where `Because` rules a parameter out.
/// Empty if there is none.
std::string classToHold(const PlanInputs &Given, const Cluster &Of,
                        const Reason &Because);

class Threader {
public:
  /// `Holders` name the classes that get the handle in their constructors.
  Threader(const PlanInputs &Given, const Cluster &Of,
           const std::set<std::string> &Holders, Verdict &Result)
      : Given(Given), All(Given.All), Found(Given.Found), Parsed(Given.Parsed),
        Of(Of), Holders(Holders), Result(Result) {}

  /// Follows the texture through `Examined`, which must have been parsed.
  void follow(ArrayRef<FileId> Examined);
  /// The texture's name, and those of the functions that change.
  std::vector<StringRef> names() const;
  /// Checks what concerns the whole program.
  Threading finish(Sharing Shares);

private:
  using Function = Unit::Function;

  /// Calls `Visit` with each function in which `At` is compiled, and the place
  /// in it.
  void forEachFunctionAround(const Unit &In, Place At,
                             function_ref<void(Function, Place)> Visit);
  bool isDeclaredBefore(const Unit &In, Function Where, Place At,
                        Place Spelled) const;

  void checkUnit(const Unit &In);
  void checkMissingHeaders(const Unit &In);
  void followMention(const Unit &In, Place At);
  void useOnDevice(const Unit &In, Place At, Function Around, Place Site);
  void useOnHost(const Unit &In, Place At, Place Site);
  void checkUnitCopies();
  void checkOutside();
  void checkIndirectLaunches(const ChangedFunction &Kernel,
                             ArrayRef<FileId> Covered);
  bool spellFetches(const HandleType &Type);
  void chooseType();

  /// `Around` needs the handle, for a token at `Site`.
  void need(const Unit &In, Function Around, Place Site);
  void needInLambda(const Unit &In, Function Around, Place Site,
                    const Scope &Lambda);
  void change(const FunctionFact &Fact);
  bool isChanged(StringRef Family) const {
    return ChangedFamilies.contains(Family);
  }
  Threading::List *addList(Place Name, TokenId Open,
                           ArrayRef<Function> Targets);
  Threading::List *addList(Place Name, TokenId Open, bool MayTakeArguments);
  void followFunction(const Unit &In, Place At);
  void followInstantiation(const Unit &In, Place At, const CallSyntax &Call);
  void followReference(const Unit &In, Place At, bool HasList);
  void changeDeclaration(const Unit &In, Place At, ArrayRef<Function> Declared);
  SmallVector<Function> calleesOf(const Unit &In, Place At,
                                  const CallSyntax &Call) const;
  bool isHostOnly(const Unit &In, Place Name) const;
  void checkResolution(const Unit &In, Place At, ArrayRef<Function> Callees);
  void changeCall(const Unit &In, Place At, const CallSyntax &Call);

  /// A place in a function that has to see the texture's declaration.
  struct Viewer {
    const Unit *In;
    Function Around;
    Place Site, Spelled;
  };
  void moveDeclaration(Sharing Shares);
  bool moveDeclarationFor(ArrayRef<Viewer> Viewers);

  void changeLaunch(const Unit &In, Place At, const CallSyntax &Call,
                    Threading::List &Arguments);
  /// `Callee` is the expression that gives one of `Kernels`.
  void passAtLaunch(const Unit &In, Place At, TokenRange Callee,
                    const CallSyntax &Call, ArrayRef<Function> Kernels,
                    Threading::List &Arguments);
  bool sequence(const Unit &In, Place Start, const CallSyntax &Call,
                ArrayRef<Function> Kernels);
  void nameTexture(const Unit &In, Place At, Threading::List &Arguments);
  RebindSearch &rebindsIn(const Unit &In);
  bool changeArrayLaunch(const Unit &In, Place At);
  /// `Last` ends the expression at `At` that gives one of `Kernels`.
  bool changeArrayLaunch(const Unit &In, Place At, TokenId Last,
                         ArrayRef<Function> Kernels);
  bool changePointers(const Unit &In, Place At);
  void checkLaunchesByAddress();
  std::string streamOf(const Unit &In, Place Kernel,
                       const CallSyntax &Launch) const;

  void followFunctor(const Unit &In, Place At);
  void followFunctorClass(const Unit &In, Place At, const Scope &Body);
  bool useFunctor(const Unit &In, Place Class, TokenRange Object);
  bool followTemplateArgument(const Unit &In, Place At);
  void followTypeParameter(const Unit &In, StringRef Template, size_t Index);
  bool followGivenType(const Unit &In, Place Given);
  bool followParameterUse(const Unit &In, Place At, const Scope &Body);

  /// An object or a lambda that is made with the handle.
  struct Object {
    StringRef Class; ///< Empty for a lambda.
    TokenRange Value;
    Threading::List *OnHost; ///< How the host gives it the handle, if it does.
    TokenId Variable = 0, Open = 0;
  };
  bool needInHolder(const Unit &In, Function Around, Place Site);
  bool captureOnHost(const Unit &In, Place Site, const Scope &Lambda);
  void followHolder(const Unit &In, Place At, StringRef Class);
  void changeClass(const Unit &In, Place At, const Scope &Body);
  void changeConstructor(const Unit &In, Place At);
  void changeCreation(const Unit &In, Place At, StringRef Class,
                      const TypeMention &Mention);
  bool nameStream(const Unit &In, Place Value, Threading::List &Arguments);
  bool setBeforeUses(const Unit &In, Place At, const Object &Made);
  void checkObject(const Unit &In, Place At, const Object &Made);
  bool followFactory(const Unit &In, Place At, StringRef Class,
                     const TypeMention &Mention);
  Place findUnfollowed(const Unit &In, const ObjectFlow &Flow, StringRef Class);
  void checkFactory(const Unit &In, Place Name, StringRef Class);
  void keepToSpecializations(StringRef Class);
  std::string qualifierOfTexture(const Unit &In) const;
  void planConstructor(Place At, Threading::Holder &Class);
  void qualifyHiddenUses(const Unit &In);
  void finishHolders(Sharing Shares);

  const PlanInputs &Given;
  const Sources &All;
  const Survey &Found;
  const Units &Parsed;
  const Cluster &Of;
  const std::set<std::string> &Holders;
  Verdict &Result;

  Threading Plan;
  std::vector<FileId> Examined;
  std::set<StringRef> ChangedFamilies;
  std::vector<StringRef> PendingNames;
  std::map<StringRef, ChangedFunction> Changed;
  std::set<StringRef> WithOpenEnd;
  std::set<Place> NeedHandle; ///< The names of the definitions that use it.
  std::multimap<Place, Place> Namesakes; ///< By the function that they are in.
  std::map<FileId, RebindSearch> Rebinds;
  /// The mentions of kernels that go to a changed pointer, by unit.
  std::set<std::pair<FileId, Place>> StoredKernels;
  std::vector<Viewer> BlindLaunches; ///< Those that do not see the texture.
  /// The parameters of function templates that a changed functor is given for,
  /// by unit, template and position.
  std::set<std::tuple<FileId, StringRef, size_t>> TypeParameters;
  std::map<std::pair<FileId, Place>, Object> Objects; ///< By unit and place.
  /// The functions that return a holder, likewise, and its class.
  std::map<std::pair<FileId, Place>, StringRef> Factories;
  std::set<StringRef> Lent; ///< The holders whose addresses functions take.
  std::set<StringRef> WithMember; ///< The holders whose methods use it.
  StringRef FollowedFunctor;      ///< The class that has led to them.
  /// A template that calls a changed method of whatever it is given, and a call
  /// of a changed template whose arguments are of unknown types.
  Place GenericMethodCall, UnresolvedCall;
  bool HasNamesake = false, IsOverloaded = false;
  bool DeclaredBeforeSignatures = true, InItsNamespace = true;
};

} // namespace texmigrate

#endif
