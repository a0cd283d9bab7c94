#include "Plan/LocalObjects.h"
#include "Plan/BlockBinding.h"
#include "Plan/ReadingLaunches.h"
#include "Scan/ConvertedCode.h"
#include "Scan/KernelUses.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace texmigrate {
namespace {

struct LocalObject {
  StringRef Name; ///< The texture's.
  /// In the call that creates it. It has another name if it is copied to a
  /// global.
  Place Variable;
};

} // namespace

static std::optional<LocalObject> objectCreatedAt(const Sources &All,
                                                  Place Create) {
  const Lexed &Code = All[Create.File];
  const CallSyntax Call = callAfter(Code, Create.Token).value_or(CallSyntax());
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Call.Open, Call.Close);
  if (Arguments.size() < 2)
    return std::nullopt;
  StringRef Name = Code.text(Arguments[1].Last);
  if (!Name.consume_back("Resource") && !Name.consume_back("_resource"))
    return std::nullopt;
  if (!Code.isAny(Arguments[0].Last, {Name, localName(Name, "Object")}) ||
      (Arguments.size() > 2 &&
       !Code.is(Arguments[2].Last, localName(Name, "Sampler"))))
    return std::nullopt;
  return LocalObject{Name, {Create.File, Arguments[0].Last}};
}

static std::vector<LocalObject> findLocalObjects(const Sources &All,
                                                 const Survey &Found,
                                                 ArrayRef<FileId> Within) {
  std::vector<LocalObject> Objects;
  for (const StringRef Create :
       {"cudaCreateTextureObject", "cudaCreateSurfaceObject"})
    for (const Place At : All.occurrences(Within, Create))
      if (const std::optional<LocalObject> Next = objectCreatedAt(All, At);
          Next && llvm::none_of(Found.Declarations, [&](const Declaration &D) {
            return D.Identifier == Next->Name &&
                   llvm::binary_search(All.companions(At.File), D.File);
          }))
        Objects.push_back(*Next);
  return Objects;
}

/// The nearest declaration in the function, or else one outside all functions.
static Place declarationOf(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  if (const Scope *Function = Code.enclosing(Name.Token, Scope::Function))
    for (const TokenId T :
         llvm::reverse(All.occurrences(Name.File, All.text(Name))))
      if (Function->Head <= T && T <= Name.Token && isDeclaration(Code, T))
        return {Name.File, T};
  for (const Place At :
       All.occurrences(All.companions(Name.File), All.text(Name)))
    if (const Lexed &Home = All[At.File];
        Home.definesMacro(At.Token) ||
        (!Home.enclosing(At.Token, Scope::Function) &&
         !Home[At.Token].Bracket && isDeclaration(Home, At.Token)))
      return At;
  return {};
}

static bool mayMeanObject(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  if (!Code.isCode(Name.Token) ||
      Code.isAny(Code.prev(Name.Token), {".", "->", "##"}))
    return false;
  const Place Declared = declarationOf(All, Name);
  return !Declared || isPlainHandle(All[Declared.File],
                                    All[Declared.File].prev(Declared.Token));
}

bool namesLocalObject(const Sources &All, const Survey &Found, Place Name) {
  return llvm::any_of(findLocalObjects(All, Found, All.companions(Name.File)),
                      [&](const LocalObject &Next) {
                        return Next.Name == All.text(Name);
                      }) &&
         mayMeanObject(All, Name);
}

namespace {

class UseFinder {
public:
  UseFinder(const Sources &All, const Survey &Found, const LocalObject &Of,
            std::vector<Diagnostic> &Findings)
      : All(All), Found(Found), Of(Of), Files(All.companions(Of.Variable.File)),
        Findings(Findings) {}

  void run() {
    std::vector<Place> Mentions = All.occurrences(Files, Of.Name);
    llvm::erase_if(Mentions, [&](Place At) { return !mayMeanObject(All, At); });
    for (const Place At : Mentions) {
      const Lexed &Code = All[At.File];
      if (isOldUse(At))
        report(At, "is used here as a reference");
      else if (isPlainHandle(Code, Code.prev(At.Token)))
        if (const std::optional<Signature> Taker = signatureAt(
                All, {At.File, ownerOfList(Code, Code[At.Token].Bracket)});
            Taker && Taker->Body)
          checkCallsOf(*Taker);
    }
    if (All.text(Of.Variable) != Of.Name)
      for (const Place Kernel :
           findReadingLaunches(All, Found, Files, Mentions).Kernels)
        if (!existsAt(Kernel))
          report(Kernel, "does not exist at this launch");
  }

private:
  void report(Place At, StringRef Problem) {
    if (!All.isDead(At) && !Found.Others->isForeign(At) &&
        !Found.Guards->isOnlyForOldCuda(At))
      Findings.push_back(
          All.diagnose(At, code::MissingHandle, Severity::Error,
                       "'" + Of.Name + "' has become a local object (" +
                           All.describe(Of.Variable) + "), and " + Problem +
                           "; change this by hand, or undo that conversion and "
                           "convert all in one run"));
  }

  bool isOldUse(Place At) const {
    const Lexed &Code = All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    const TokenId Open = Code[At.Token].Bracket;
    if (Seen.Is == Use::Fetch && Code.next(Seen.Callee) == Open &&
        Code.next(Open) == At.Token &&
        findApi(Code.text(Seen.Callee))->Kind == ApiKind::TextureFetch)
      return true;
    // A bind has a finding of its own, and a macro may be used where the name
    // is declared.
    return Seen.Is == Use::Field ||
           (Seen.Is != Use::Call && Code.enclosing(At.Token, Scope::Function) &&
            !Code.macroAround(At.Token) && Code.calleeOf(Open) &&
            !declarationOf(All, At) &&
            All.macrosNamed(Files, Code.text(Code.calleeOf(Open))).empty());
  }

  /// The uses of the local variable in the function around `At`.
  SmallVector<TokenId> variablesAround(Place At) const {
    const Scope *Function = All[At.File].enclosing(At.Token, Scope::Function);
    return llvm::filter_to_vector(
        All.occurrences(At.File, All.text(Of.Variable)), [&](TokenId T) {
          return Function && Function->Open < T && T < Function->Close;
        });
  }

  bool existsAt(Place At) const {
    const Lexed &Code = All[At.File];
    for (const TokenId T : llvm::reverse(variablesAround(At)))
      if (T < At.Token)
        return !Code.text(Code.calleeOf(Code[T].Bracket))
                    .starts_with("cudaDestroy");
    return false;
  }

  bool mayStandForSeveral(Place Open, TokenId Close) const {
    const Lexed &Code = All[Open.File];
    return llvm::any_of(llvm::seq(Open.Token, Close), [&](TokenId T) {
      return Code.isAny(T, {"...", "__VA_ARGS__"}) ||
             Code[T].Directive != Code[Close].Directive ||
             Code.isMacroParameter(T) ||
             (Code.isName(T) && mayStandFor(All, Files, Code.text(T), {","}));
    });
  }

  void checkCallsOf(const Signature &Taker) {
    const StringRef Name = All.text(Taker.Name);
    const std::vector<Signature> Overloads = signaturesNamed(All, Files, Name);
    auto AreTooFew = [&](size_t Count) {
      return Count < Taker.Fewest &&
             llvm::none_of(
                 Overloads,
                 [&](const Signature &Next) { return Next.takes(Count); });
    };
    for (const Place At : All.occurrences(Files, Name)) {
      const Lexed &Code = All[At.File];
      if (!Code.isCode(At.Token) || isDeclaration(Code, At.Token) ||
          Name == "operator" ||
          (!Taker.IsMethod && Code.isAny(Code.prev(At.Token), {".", "->"})) ||
          Code.is(Code.qualifierOf(At.Token), "std"))
        continue;
      const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
      // A library's function of this name has no signature here.
      if (Call && (Call->ConfigOpen || isInDeviceCode(Code, At.Token))) {
        const size_t Count = Code.items(Call->Open, Call->Close).size();
        if (AreTooFew(Count) &&
            !mayStandForSeveral({At.File, Call->Open}, Call->Close))
          report(At, "is not passed here");
      } else if (const std::optional<ArrayLaunch> Launch =
                     arrayLaunchOf(All, At)) {
        if (AreTooFew(llvm::count_if(
                itemsOfArray(Code, Launch->Array), [&](TokenRange Item) {
                  return !isOneOf(Code.spell(Item), {"0", "NULL", "nullptr"});
                })))
          report(At, "is not passed here");
      } else if (!Call && Code.text(Code.calleeOf(Code[At.Token].Bracket))
                              .starts_with("cudaLaunch")) {
        if (llvm::none_of(variablesAround(At), [&](TokenId T) {
              return Code.is(Code.prev(T), "&") &&
                     !Code.text(Code.calleeOf(Code[T].Bracket))
                          .starts_with("cudaCreate");
            }))
          report(At, "may not be passed here");
      }
    }
  }

  const Sources &All;
  const Survey &Found;
  const LocalObject &Of;
  const ArrayRef<FileId> Files;
  std::vector<Diagnostic> &Findings;
};

} // namespace

void addUsesOfLocalObjects(const Sources &All, const Survey &Found,
                           std::vector<Diagnostic> &Findings) {
  std::vector<FileId> Within;
  for (const FileId File : llvm::seq(All.Files.size()))
    if (All.Files[File].Interesting && All.Files[File].Selected &&
        isCFamily(All.Files[File].Kind))
      llvm::append_range(Within, All.companions(File));
  sortUnique(Within);
  for (const LocalObject &Next : findLocalObjects(All, Found, Within))
    UseFinder(All, Found, Next, Findings).run();
}

} // namespace texmigrate
