#include "Plan/FieldWrites.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// The expression that ends at `Last`: names, members, subscripts and calls.
static TokenRange operandEndingAt(const Lexed &Code, TokenId Last) {
  for (TokenId T = Last; T; T = Code.prev(Code.prev(T))) {
    while (Code.isAny(T, {")", "]"})) {
      const TokenId Open = Code[T].Bracket, Callee = Code.calleeOf(Open);
      const bool IsPostfix =
          Code.is(T, "]") ||
          (Callee &&
           !Code.isAny(Callee, {"if", "for", "while", "else", "return"}));
      if (!IsPostfix)
        return {Open, Last};
      T = Callee ? Callee : Code.prev(Open);
    }
    T = Code.qualifiedStart(T);
    if (!Code.isAny(Code.prev(T), {".", "->", "##"}))
      return {T, Last};
  }
  return {};
}

/// Without what only turns a reference into a pointer, or back.
static std::string objectIn(const Lexed &Code, TokenRange R) {
  while (R.First < R.Last) {
    if (Code.isAny(R.First, {"&", "*"}))
      R.First = Code.next(R.First);
    else if (Code.is(R.First, "(") && Code.closing(R.First) == R.Last)
      R = {Code.next(R.First), Code.prev(R.Last)};
    else
      break;
  }
  return Code.spell(R);
}

/// What the tokens around an lvalue say about it.
static Access accessByShape(const Lexed &Code, TokenRange R) {
  const TokenId Before = Code.prev(R.First);
  const bool IsAddress = Code.is(Before, "&") &&
                         !Code.isName(Code.prev(Before)) &&
                         !Code.is(Code.prev(Before), "]");
  if (Code.isAssigned(R))
    return Access::Write;
  if (Code.is(Before, ":") &&
      Code.is(Code.calleeOf(Code[Before].Bracket), "for"))
    return Access::Lent;
  if (Code.isWholeArgument({IsAddress ? Before : R.First, R.Last}))
    return Code.isAny(Code.calleeOf(Code[R.First].Bracket),
                      {"if", "while", "switch", "sizeof", "printf"})
               ? Access::Read
               : Access::Lent;
  const bool InitializesReference =
      Code.is(Before, "=") &&
      Code.isAny(Code.prev(Code.prev(Before)), {"&", "&&"});
  return IsAddress || InitializesReference || Code.is(R.Last, "addressMode")
             ? Access::Aliased
             : Access::Read;
}

/// The `;` or `}` that ends the statement; 0 if a macro ends first.
static TokenId endOfStatement(const Lexed &Code, TokenId T) {
  for (; T && !Code.is(T, ";"); T = Code.next(T)) {
    if (Code.is(T, "{") && Code.scopeOf(Code.next(T)).Is == Scope::Block)
      return Code.closing(T);
    if (Code.isAny(T, {"(", "[", "{"}))
      T = Code.closing(T);
  }
  return T;
}

namespace {

class UpdatePlanner {
public:
  UpdatePlanner(const PlanInputs &Given, FileId File, Verdict &Result,
                std::set<Update> &Updates)
      : All(Given.All), Found(Given.Found), File(File), Code(All[File]),
        In(Given.Parsed.oneFor(File)), Result(Result), Updates(Updates) {}

  /// `IsCertain` if the object before the field is known to be a texture.
  void addField(TokenId Field, bool IsCertain) {
    const Place At{File, Field};
    const TokenRange Object =
        operandEndingAt(Code, Code.prev(Code.prev(Field)));
    const TokenRange Whole{Object.First, Code.is(Code.next(Field), "[")
                                             ? Code.closing(Code.next(Field))
                                             : Field};
    Access How = accessByShape(Code, Whole);
    if (!Object || isInDeviceCode(Code, Field) || All.isDead(At) ||
        (How == Access::Write && isCovered(Whole, Object)))
      return;
    // Another texture sees to its own writes. A name that a macro makes is no
    // mention, but is spelled as in its declaration.
    if (const auto Named =
            IsCertain ? Found.Declarations.end()
                      : llvm::find_if(
                            Found.Declarations,
                            [Name = Code.spell(Object)](const Declaration &D) {
                              return D.Identifier == Name;
                            });
        Named != Found.Declarations.end() && Code.is(Code.prev(Field), ".")) {
      const SmallVector<Unit::Meaning, 1> Meanings =
          In.meaningsOf({File, Object.Last});
      if (!Meanings.empty() &&
          llvm::all_of(
              Meanings,
              [](Unit::Meaning M) { return M->Is == NameFact::Texture; }) &&
          !Named->InMacro)
        return;
      IsCertain = Named->InMacro && Code.macroAround(Field);
    }
    const SmallVector<const FieldFact *, 1> Facts =
        In.factsAt(&UnitFacts::Fields, At);
    if (Facts.empty() &&
        (How == Access::Read || (!IsCertain && isDeclaredAsDescriptor(Object))))
      return;
    if (Facts.empty() && !IsCertain)
      return Result.doubt(In, Why::FieldAliased, At);
    if (Facts.empty() && How != Access::Write && !Result.hasSeen(In, At))
      return;
    if (!Facts.empty()) {
      How = Access::Read;
      for (const FieldFact *Fact : Facts)
        if (Fact->IsOfReference)
          How = std::max(How, Fact->How == Access::Unknown
                                  ? accessByShape(Code, Whole)
                                  : Fact->How);
    }
    if (How == Access::Aliased)
      Result.reject(Why::FieldAliased, At);
    else if (How != Access::Read)
      add(Whole, Object,
          !Facts.empty() && llvm::all_of(Facts, [](const FieldFact *F) {
            return F->ObjectIsPure;
          }));
  }

  /// `texture = other`, or `memset(&texture, ...)`.
  void addIfOverwritten(TokenId Name) {
    const TokenRange Object{Code.qualifiedStart(Name), Name};
    const TokenId Open = Code[Name].Bracket;
    const bool IsBytes =
        Code.isAny(Code.calleeOf(Open), {"memset", "memcpy", "memmove"}) &&
        Code.is(Code.prev(Object.First), "&") &&
        Code.items(Open, Code.closing(Open)).front().Last == Name;
    if (IsBytes ||
        (Code.is(Code.next(Name), "=") &&
         Code.enclosing(Name, Scope::Function) && !Code.followsType(Name) &&
         llvm::none_of(In.meaningsOf({File, Name}), [](Unit::Meaning M) {
           return M->Is == NameFact::Other;
         })))
      add(Object, Object, true);
  }

  void addOverwrites() {
    for (const Parse &Next : In.Parses)
      for (const OverwriteFact &Fact : Next.Facts.Overwrites)
        if (const TokenRange Object{In.place(Fact.First).Token,
                                    In.place(Fact.Last).Token};
            Fact.First.File == File && Fact.Last.File == File)
          add(Object, Object, Fact.IsPure);
  }

private:
  bool isDeclaredAsDescriptor(TokenRange Object) const {
    return llvm::any_of(
        All.occurrences(All.companions(File), Code.text(Object.Last)),
        [&](Place At) {
          const Lexed &Home = All[At.File];
          const TokenId Type = Home.isAny(Home.prev(At.Token), {"*", "&"})
                                   ? Home.prev(Home.prev(At.Token))
                                   : Home.prev(At.Token);
          return Home.isAny(Type, {"cudaTextureDesc", "CUDA_TEXTURE_DESC"});
        });
  }

  /// A launch, a jump, or a call that may lead to a launch.
  bool mayReachKernel(TokenId T) const {
    if (Code.isAny(T,
                   {"<<<", "return", "goto", "break", "continue", "throw"}) ||
        (Code.is(T, "<<") && Code.is(Code.next(T), "<")))
      return true;
    if (!Code.isName(T) ||
        mayStandFor(All, All.companions(File), Code.text(T), {"<<<"}))
      return Code.isName(T);
    const std::optional<CallSyntax> Call = callAfter(Code, T);
    auto IsToolkit = [&](TokenId Name) {
      const StringRef Text = Code.text(Name);
      return (Text.starts_with("cuda") && !Text.contains("Launch")) ||
             Text == "texshim" || Code.is(Code.qualifierOf(Name), "texshim");
    };
    // A call around one of the toolkit's checks its result.
    return Call && !IsToolkit(T) && !IsToolkit(Code.next(Call->Open)) &&
           !Code.text(T).starts_with("make_") &&
           !Code.text(T).ends_with("_cast") &&
           !Code.isAny(T, {"if", "for", "switch", "sizeof", "assert", "printf",
                           "memset"});
  }

  /// Whether `T` runs whenever `Write` has, if nothing jumps in between.
  bool alwaysFollows(TokenId Write, TokenId T) const {
    const TokenId Start = Code.wholeStatementStart(T);
    for (TokenId Before = Start; Before && Before < T;
         Before = Code.next(Before))
      if (Code.isAny(Before,
                     {"else", "for", "while", "case", "?", "&&", "||"}) ||
          (Code.is(Before, "if") && !Code[T].Bracket) ||
          (Code.is(Before, "if") && Code.closing(Code.next(Before)) < T))
        return false;
    const Scope &Block = Code.scopeOf(T);
    return Block.Open < Write &&
           Code.isWithinBranch(Code[Write].Branch, Code[T].Branch);
  }

  /// Whether a bind, an update or another write of the object comes before any
  /// kernel can run. That other write is then covered or updated in its turn.
  bool isCovered(TokenRange Write, TokenRange Object) const {
    const std::string Name = objectIn(Code, Object);
    const Scope *Function = Code.enclosing(Write.First, Scope::Lambda);
    Function =
        Function ? Function : Code.enclosing(Write.First, Scope::Function);
    for (TokenId T = Code.next(Write.Last);
         T && (!Function || T < Function->Close); T = Code.next(T)) {
      const Api *Legacy = findApi(Code.text(T));
      const bool IsShim =
          Code.is(Code.qualifierOf(T), "texshim") &&
          (Code.is(T, "update") || Code.text(T).starts_with("bind"));
      const std::optional<CallSyntax> Call =
          IsShim || (Legacy && Code.text(T).starts_with("cudaBind"))
              ? callAfter(Code, T)
              : std::nullopt;
      if (Call && alwaysFollows(Write.First, T) &&
          llvm::any_of(Code.items(Call->Open, Call->Close, true),
                       [&](TokenRange Argument) {
                         return objectIn(Code, Argument) == Name;
                       }))
        return true;
      if (llvm::is_contained(samplerFields(), Code.text(T)) &&
          Code.isAny(Code.prev(T), {".", "->"})) {
        const TokenRange Other = operandEndingAt(Code, Code.prev(Code.prev(T)));
        const TokenId End =
            Code.is(Code.next(T), "[") ? Code.closing(Code.next(T)) : T;
        if (Code.isAssigned({Other.First, End}) &&
            objectIn(Code, Other) == Name && alwaysFollows(Write.First, T))
          return true;
      }
      // In `images[i].filterMode = ...`, the same words may later mean another
      // texture.
      const bool LeavesLoop = Code.is(T, "}") && Code.isLoop(Code.scopeOf(T)) &&
                              Code.scopeOf(T).Open < Write.First;
      const bool ChangesObject = Code.isName(T) && Code.isAssigned({T, T}) &&
                                 !Code.isMemberOrQualified(T) &&
                                 StringRef(Name).contains(Code.text(T));
      if (mayReachKernel(T) || ChangesObject ||
          (LeavesLoop && (Object.First != Object.Last ||
                          launchesIn(Code.scopeOf(T).Open, T))))
        return false;
    }
    return false;
  }

  bool launchesIn(TokenId First, TokenId Last) const {
    return llvm::any_of(llvm::seq(First, Last), [&](TokenId T) {
      return Code.isCode(T) && mayReachKernel(T);
    });
  }

  bool isRepeatable(TokenRange Object) const {
    return llvm::none_of(
        llvm::seq(Object.First, Object.Last + 1), [&](TokenId T) {
          return Code.isAny(T, {"++", "--", "="}) ||
                 (Code.calleeOf(T) &&
                  !Code.text(Code.calleeOf(T)).ends_with("_cast"));
        });
  }

  void add(TokenRange Write, TokenRange Object, bool IsPure) {
    if (isCovered(Write, Object))
      return;
    const Place At{File, Write.Last};
    TokenId Start = Code.wholeStatementStart(Write.First);
    bool IsBody = false;
    // Step into the body of `if (...) statement`, unless the write is in the
    // parentheses.
    for (TokenId Head = Start;
         Code.isAny(Head, {"if", "for", "while", "else", "do"});
         Head = Start, IsBody = true) {
      const TokenId End =
          Code.is(Code.next(Head), "(") && !Code.isAny(Head, {"else", "do"})
              ? Code.closing(Code.next(Head))
              : Head;
      if (End > Write.First)
        break;
      Start = Code.next(End);
    }
    const TokenId End = endOfStatement(Code, Start),
                  Last = End ? End : Code.directiveOf(Start).Tokens.Last;
    const bool IsCompound = Code.isAny(Start, {"if", "for", "while", "switch"});
    const bool JoinsByComma =
        IsBody || !End || Code.scopeOf(Start).Is == Scope::Macro;
    const bool MayLaunchFirst =
        IsCompound
            ? launchesIn(Write.Last, Last) || Code.is(Code.next(Last), "else")
            : llvm::any_of(llvm::seq(Start, Last), [&](TokenId T) {
                return Code.isAny(T, {"<<<", "return"});
              });
    if (!(IsPure || isRepeatable(Object)) || MayLaunchFirst ||
        (IsCompound && JoinsByComma) || !All.Files[File].Editable ||
        Code[Start].Branch != Code[Last].Branch ||
        !(Code.enclosing(Start, Scope::Function) || Code.macroAround(Start) ||
          Code.enclosing(Start, Scope::Lambda)))
      return Result.reject(Why::FieldAliased, At);
    Updates.insert({{File, Start},
                    JoinsByComma && End ? Code.prev(End) : Last,
                    JoinsByComma,
                    objectIn(Code, Object)});
  }

  const Sources &All;
  const Survey &Found;
  const FileId File;
  const Lexed &Code;
  const Unit &In;
  Verdict &Result;
  std::set<Update> &Updates;
};

} // namespace

std::set<Update> planUpdates(const PlanInputs &Given, ArrayRef<Place> Mentions,
                             ArrayRef<FileId> IndirectFiles, Verdict &Result) {
  std::set<Update> Updates;
  std::set<Place> Direct;
  for (const Place At : Mentions) {
    const Lexed &Code = Given.All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    if (Seen.Is == Use::Escape && !isInDeviceCode(Code, At.Token))
      UpdatePlanner(Given, At.File, Result, Updates).addIfOverwritten(At.Token);
    if (Seen.Is != Use::Field || Code.is(Seen.Member, "channelDesc") ||
        llvm::any_of(Given.Parsed.oneFor(At.File).meaningsOf(At),
                     [](Unit::Meaning M) { return M->Is == NameFact::Other; }))
      continue;
    Direct.insert({At.File, Seen.Member});
    UpdatePlanner(Given, At.File, Result, Updates)
        .addField(Seen.Member, /*IsCertain=*/true);
  }
  for (const FileId File : IndirectFiles) {
    UpdatePlanner Planner(Given, File, Result, Updates);
    Planner.addOverwrites();
    for (const StringRef Field : samplerFields())
      for (const TokenId T : Given.All.occurrences(File, Field))
        if (const Lexed &Code = Given.All[File];
            Code.isAny(Code.prev(T), {".", "->"}) &&
            !Code.is(Code.next(T), "(") && !Direct.contains({File, T}) &&
            !Given.Found.Others->isForeign({File, T}))
          Planner.addField(T, /*IsCertain=*/false);
  }
  return Updates;
}

} // namespace texmigrate
