#include "Plan/Refusals.h"
#include "Plan/Libraries.h"
#include "Plan/LocalObjects.h"
#include "Plan/Standards.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// An `extern "C"` kernel is there to be found by name, by a host that loads
/// its module.
static bool hasKernelForDriver(const Sources &All, ArrayRef<FileId> Within) {
  return llvm::any_of(All.occurrences(Within, "__global__"), [&](Place At) {
    const Lexed &Code = All[At.File];
    bool IsExternC = Code.enclosing(At.Token, Scope::Linkage);
    for (TokenId T = Code.statementStart(At.Token); T && T < At.Token;
         T = Code.next(T))
      IsExternC |= Code.is(T, "\"C\"");
    return IsExternC;
  });
}

static bool hasConvertedDriverHost(const Sources &All) {
  return llvm::any_of(
      std::array{"texshimModuleGetTexRef", "texshimModuleGetSurfRef"},
      [&](StringRef Name) {
        return llvm::any_of(All.filesMentioning(Name), [&](FileId File) {
          return !isShimHeader(All.Files[File].Path) &&
                 !All.occurrences(File, Name).empty();
        });
      });
}

/// Where the arguments' types are unknown, their number may still decide.
static bool canTakeArguments(const Unit &In, Place At,
                             const NameFact &Candidate) {
  const Sources &All = In.View.All;
  auto CountAfter = [&](Place Name) {
    const CallSyntax List =
        callAfter(All[Name.File], Name.Token).value_or(CallSyntax());
    return All[Name.File].items(List.Open, List.Close, true).size();
  };
  if (Candidate.Is == NameFact::Library)
    return CountAfter(At) >= findApi(All.text(At))->Arguments;
  const Place Own = In.place(Candidate.Target);
  return !Own || CountAfter(At) == CountAfter(Own) ||
         (CountAfter(At) < CountAfter(Own) &&
          llvm::any_of(In.functionsDeclaredAt(Own),
                       [](Unit::Function F) { return F->HasOpenEnd; }));
}

bool isOwnCall(const PlanInputs &Given, Place At, Verdict &Result) {
  const Unit &In = Given.Parsed.oneFor(At.File);
  bool IsOwn = false, IsCudas = false;
  const SmallVector<Unit::Meaning, 1> Meanings = In.meaningsOf(At);
  auto IsResolved = [](Unit::Meaning M) {
    return M->Is == NameFact::Macro || M->How != Resolution::Unresolved;
  };
  // In a template, its instantiations decide.
  const bool HasResolved = llvm::any_of(Meanings, IsResolved);
  for (const Unit::Meaning Meaning : Meanings)
    if (HasResolved ? IsResolved(Meaning)
                    : canTakeArguments(In, At, *Meaning.Fact))
      (Meaning->Is == NameFact::Library ? IsCudas : IsOwn) = true;
  if (IsOwn == IsCudas)
    Result.doubt(In, Why::ApiCallNotUnderstood, At, Given.All.text(At));
  return IsOwn;
}

namespace {

class GroupPlanner {
public:
  GroupPlanner(const PlanInputs &Given, const Group &Of, Verdict &Result)
      : Given(Given), All(Given.All), Found(Given.Found), Of(Of),
        Result(Result) {}

  GroupPlan run(const Selection &Chosen) {
    GroupPlan Plan;
    for (const unsigned Index : Of.Sites) {
      const Site &Next = Found.Sites[Index];
      if (Next.MayBeOwn && isOwnCall(Given, Next.At, Result))
        continue;
      Plan.Sites.push_back(Index);
      if (Chosen.Suppressed.contains(Next.At))
        Result.reject(Why::PartlySuppressed, Next.At);
      checkSite(Next);
    }
    for (const unsigned Index : Of.Textures) {
      const Texture &Next = Found.Textures[Index];
      for (const Declaration &Declared : Found.declarationsOf(Next))
        checkDeclaration(Declared);
      for (const Place At : Given.Grouped.Uses[Index].Mentions)
        if (const Place Fetch{At.File,
                              classifyUse(All[At.File], At.Token).Callee};
            Chosen.Suppressed.contains(Fetch))
          Result.reject(Why::PartlySuppressed, Fetch);
      checkMentions(Next, Given.Grouped.Uses[Index]);
      checkExtern(Next, Given.Grouped.Uses[Index]);
      checkHost(Next, Given.Grouped.Uses[Index]);
    }
    checkKernels();
    return Plan;
  }

private:
  bool isSeenByC(Place At) const {
    return llvm::any_of(All.Files.unitsOf(At.File), [&](FileId Main) {
      // Some projects hand .c files to nvcc as CUDA.
      if (All.Files[Main].Kind != FileKind::C || All.hasLaunches(Main) ||
          All.mayMention(Main, "__global__") ||
          All.Files.project().flagsFor(All.Files[Main].Path).ForceCuda)
        return false;
      const std::vector<Conjunction> OnlyCxx = {
          {{"defined(__cplusplus)", true}},
          {{"__cplusplus", true}},
          {{"defined(__CUDACC__)", true}},
          {{"defined(__NVCC__)", true}}};
      return llvm::any_of(
          All.unit(Main).conditionsAt(At),
          [&](const Conjunction &Way) { return !implies(Way, OnlyCxx); });
    });
  }

  void checkSite(const Site &Next) {
    const Lexed &Code = All[Next.At.File];
    const TokenId After = Code.next(Next.At.Token);
    if (!All.Files[Next.At.File].Editable)
      Result.reject(Why::FileNotEditable, Next.At);
    if (const auto Obstacle = Found.Obstacles.find(Next.At);
        Obstacle != Found.Obstacles.end())
      Result.reject(Obstacle->second, Next.At);
    if (const Place Operand{
            Next.At.File, Next.is(ApiKind::Call)
                              ? operandOf(Code, Next.At.Token, *Next.Name).Last
                              : 0};
        Operand && namesLocalObject(All, Found, Operand))
      Result.reject(Why::BecameLocalObject, Operand, All.text(Operand));
    // C cannot have compiled a template or a macro that it did not use.
    if ((Next.is(ApiKind::Struct) || Next.is(ApiKind::Call)) &&
        !Code.macroAround(Next.At.Token) && isSeenByC(Next.At))
      Result.reject(Why::NeedsCxx, Next.At);
    // The shim's functions are overloaded, so they have no one address.
    const bool MayBeCalledByMacro =
        (!After && Code.macroAround(Next.At.Token)) ||
        isFunctionLikeMacro(
            All, All.companions(Next.At.File),
            Code.text(Code.calleeOf(Code[Next.At.Token].Bracket)));
    if (Next.is(ApiKind::Call) && !Code.isAny(After, {"(", "<"}) &&
        !MayBeCalledByMacro)
      Result.reject(Why::ApiAddressTaken, Next.At, Code.text(Next.At.Token));
    if (!Next.is(ApiKind::Header) && !Next.is(ApiKind::DriverCall) &&
        Given.Settings.Uses == Runtime::Shim)
      requireCxx11(Next.At);
  }

  void requireCxx11(Place At) {
    if (!WithKnownStandard.insert(At.File).second)
      return;
    if (const std::optional<std::string> Where =
            whereOlderThan(All, At.File, 2011))
      Result.reject(Why::StandardTooOld, At, *Where);
  }

  /// A conversion may have moved the declaration that a branch still has.
  void checkRepetition(const Declaration &Declared) {
    const Lexed &Code = All[Declared.File];
    auto IsPlainGlobal = [&](const Declaration &D) {
      return D.File == Declared.File && D.Lives == Storage::Global &&
             !D.InMacro && !D.IsExtern && D.Namespace == Declared.Namespace &&
             Code.inUnnamedNamespace(D.Head) ==
                 Code.inUnnamedNamespace(Declared.Head);
    };
    for (const Texture &Other : Found.ConvertedTextures)
      if (Other.Name == Declared.Identifier && IsPlainGlobal(Declared))
        for (const Declaration &Next : Found.declarationsOf(Other))
          if (IsPlainGlobal(Next) &&
              Code.isWithinBranch(Code[Declared.Head].Branch,
                                  Code[Next.Head].Branch))
            Result.reject(Why::DeclaredAgain, Declared.place(),
                          All.describe(Next.place()));
  }

  /// The scan has read the declaration from raw tokens. Clang, where it gets
  /// there, must agree.
  void checkDeclaration(const Declaration &Declared) {
    const Unit &In = Given.Parsed.oneFor(Declared.File);
    const Place At = Declared.place();
    checkRepetition(Declared);
    if (Declared.InMacro || !Result.hasSeen(In))
      return;
    for (const TextureFact *Fact : In.texturesNamed(Declared.Identifier)) {
      const bool Agrees =
          !Fact->IsLocal && (Declared.StorageVaries || Declared.isMember() ||
                             (Fact->IsExtern == !Declared.mayDefine() &&
                              Fact->IsStatic == Declared.IsStatic));
      if (Fact->NameAt == In.spot(At) && Fact->IsValid && !Agrees)
        Result.reject(Why::DeclarationNotUnderstood, At);
    }
  }

  /// Whether only a missing header can declare the function that is handed the
  /// texture. That header takes a `textureReference`, and has to be converted
  /// too.
  bool hasUnseenTaker(Place At, ArrayRef<FileId> Within) const {
    const Lexed &Code = All[At.File];
    TokenRange Argument{Code.qualifiedStart(At.Token), At.Token};
    while (Code.is(Code.next(Argument.Last), "##"))
      Argument.Last = Code.next(Code.next(Argument.Last));
    const bool IsAddress = Code.is(Code.prev(Argument.First), "&");
    Argument.First = IsAddress ? Code.prev(Argument.First) : Argument.First;
    const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket);
    const StringRef Name = Code.text(Callee);
    const Unit &In = Given.Parsed.oneFor(At.File);
    const SmallVector<Unit::Meaning, 1> Meanings = In.meaningsOf(At);
    const bool IsTexture = Meanings.empty()
                               ? IsAddress
                               : llvm::any_of(Meanings, [](Unit::Meaning M) {
                                   return M->Is == NameFact::Texture;
                                 });
    if (!IsTexture || !Code.isWholeArgument(Argument) || isLibraryName(Name) ||
        Code.isMacroParameter(Callee) || Code.followsType(Callee) ||
        Code.isAny(Code.prev(Callee), {".", "->"}) ||
        Code.isAny(Code.qualifiedStart(Callee),
                   {"std", "sizeof", "decltype"}) ||
        Name.ends_with("_cast") ||
        llvm::none_of(In.missingHeaders(), [](const Include *Missing) {
          return mayHoldCudaCode(*Missing);
        }))
      return false;
    return llvm::all_of(All.occurrences(Within, Name), [&](Place Other) {
      const Lexed &There = All[Other.File];
      return !There.definesMacro(Other.Token) &&
             !There.followsType(Other.Token) && callAfter(There, Other.Token);
    });
  }

  void checkMentions(const Texture &Next, const TextureUses &Uses) {
    const Declaration &First = Found.first(Next);
    const std::vector<FileId> Within =
        Uses.Escapes ? filesSeeing(All, Found, Next) : std::vector<FileId>();
    const bool MayPasteCalls =
        llvm::any_of(removedFunctions(), [&](StringRef Name) {
          return All.pastes(Within).canMake(Name);
        });
    // A pasted name is known by its first piece.
    for (const Place At :
         First.InMacro
             ? All.occurrences(Within, All.text({First.File, First.Name.First}))
             : Uses.Mentions) {
      const Lexed &Code = All[At.File];
      const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket),
                    Close = Code.next(At.Token);
      const Use::Kind Is = classifyUse(Code, At.Token).Is;
      if (Is == Use::Call && !All.Files[At.File].Editable)
        Result.reject(Why::FileNotEditable, At);
      if (Is != Use::Escape)
        continue;
      // Only a parse finds a pasted call that takes it.
      if (const Unit &In = Given.Parsed.oneFor(At.File);
          MayPasteCalls && Result.hasSeen(In) && In.meaningsOf(At).empty())
        Result.hasSeen(In, At);
      if (Code.isAny(Callee, {"decltype", "typeof", "__typeof__"}) &&
          Code.is(Close, ")") && !Code[Callee].Bracket &&
          !Code.enclosing(Callee, Scope::Function) &&
          Code.isName(Code.next(Close)) &&
          !Code.is(Code.next(Close), All.text(At)) && // A held handle.
          !Code.is(Code.next(Code.next(Close)), "("))
        Result.reject(Why::DeclaredByDecltype, At);
      else if (hasUnseenTaker(At, Within))
        Result.reject(Why::TakerNotSeen, {At.File, Callee}, Code.text(Callee));
    }
  }

  /// Converting one half of an `extern` texture would not link.
  void checkExtern(const Texture &Next, const TextureUses &Uses) {
    const Declaration &First = Found.first(Next);
    if (llvm::any_of(Found.declarationsOf(Next),
                     [](const Declaration &D) { return D.mayDefine(); }) ||
        First.InMacro)
      return;
    if (llvm::any_of(Found.ConvertedTextures, [&](const Texture &Other) {
          return Other.Name == Next.Name;
        }))
      Result.reject(Why::HalfConverted, First.place());
    else if (Uses.Used.Read && !Uses.Used.Bound && Uses.HasRuntimeHost &&
             !Found.HasDriverCalls)
      Result.reject(Why::DefinitionNotSeen, First.place());
  }

  void checkHost(const Texture &Next, const TextureUses &Uses) {
    const Place At = Found.first(Next).place();
    const bool MayLeave = Uses.InModule && Given.Settings.strategyFor(
                                               Next.Name) != Strategy::Global;
    const std::vector<FileId> Within =
        MayLeave ? filesSeeing(All, Found, Next) : std::vector<FileId>();
    const bool IsLaunched = llvm::any_of(
        Within, [&](FileId File) { return All.hasLaunches(File); });
    for (const Survey::Lookup &Lookup : Found.Lookups) {
      if (Lookup.Code == code::InlinePtx && Lookup.Name == Next.Name)
        Result.reject(Why::NamedInPtx, At, Lookup.Where);
      if (Lookup.Code == code::ForeignHost && MayLeave &&
          !Uses.NamedByDriverHost &&
          (Lookup.Name == Next.Name || (Lookup.Name.empty() && !IsLaunched)))
        Result.reject(Why::BoundByScript, At, Lookup.Where);
    }
    if (MayLeave && Uses.Used.Read && !IsLaunched && !Found.HasDriverCalls &&
        !Found.mayBeBoundByScript(Next.Name, Uses.InModule) &&
        hasKernelForDriver(All, Within) && !hasConvertedDriverHost(All))
      Result.reject(Why::HostNotHere, At);
  }

  /// A converted host would no longer find the references in a module that was
  /// built elsewhere.
  void checkKernels() {
    const auto Driver = llvm::find_if(Of.Sites, [&](unsigned I) {
      return Found.Sites[I].is(ApiKind::DriverCall);
    });
    if (Driver == Of.Sites.end())
      return;
    if (Found.LoadsReferences)
      Result.reject(Why::HostLoadsReferences, Found.Sites[*Driver].At);
    if (Of.Textures.empty() && Found.ConvertedTextures.empty() &&
        Given.Settings.DefaultStrategy != Strategy::Global)
      Result.reject(Why::KernelsNotHere, Found.Sites[*Driver].At);
  }

  const PlanInputs &Given;
  const Sources &All;
  const Survey &Found;
  const Group &Of;
  Verdict &Result;
  std::set<FileId> WithKnownStandard;
};

} // namespace

GroupPlan planGroup(const PlanInputs &Given, const Selection &Chosen,
                    const Group &Of, Verdict &Result) {
  return GroupPlanner(Given, Of, Result).run(Chosen);
}

} // namespace texmigrate
