#include "Plan/BlockBinding.h"
#include "Plan/Effects.h"
#include "Plan/HandleType.h"
#include "Plan/Rebinds.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

std::string localName(StringRef Texture, StringRef Role) {
  return Texture.contains('_') && Texture == Texture.lower()
             ? (Texture + "_" + Role.lower()).str()
             : (Texture + Role).str();
}

namespace {

class BlockPlanner {
public:
  BlockPlanner(const PlanInputs &Given, FileId File, const Cluster &Of,
               const HandleType &Type)
      : Given(Given), In(Given.Parsed[Of.Units.front()]),
        Code(In.View.All[File]), Of(Of), Type(Type),
        Binding{File, Type.IsSurface, Type.IsNormalized, Type.MayBe1D} {}

  BlockBinding take() { return std::move(Binding); }

  /// This and the steps below return false if the binding does not fit.
  bool run(const Threading &Proved) {
    for (const Place At : Proved.HostUses)
      if (!addUse(At))
        return false;
    if (!Binding.Bind)
      return false;
    Block = Code[Binding.Bind].Scope;
    Function = Code.enclosing(Binding.Bind, Scope::Function);
    if (!Function || Code.enclosing(Binding.Bind, Scope::Lambda) ||
        !isUnconditional(Binding.Bind) ||
        (Binding.Unbind &&
         (!isUnconditional(Binding.Unbind) || Binding.Unbind < Binding.Bind)))
      return false;
    if (llvm::any_of(Binding.Fields, [&](TokenId T) {
          const TokenId Start = Code.qualifiedStart(T);
          const bool IsChained = Assignments.contains(Code.prev(Start));
          return T > Binding.Bind ||
                 !(IsChained || (isUnconditional(T) &&
                                 Code.wholeStatementStart(T) == Start));
        }))
      return false;

    TokenId LastLaunch = Binding.Bind;
    const TokenRange Bound{Binding.Bind, Binding.Unbind
                                             ? Binding.Unbind
                                             : Code.Scopes[Block].Close};
    for (const Threading::List &Call : llvm::make_second_range(Proved.Lists)) {
      const Place At = Call.Function;
      if (Call.Is != Threading::List::Launch)
        continue;
      if (At.File != Binding.File || !Bound.contains(At.Token) ||
          Code.macroAround(At.Token) ||
          Code.enclosing(At.Token, Scope::Lambda) ||
          !Code.isWithinBranch(Code[At.Token].Branch,
                               Code[Binding.Bind].Branch))
        return false;
      if (Call.Variable != Of.Name || !Call.Holder.empty())
        return false;
      const CallSyntax Launch =
          callAfter(Code, At.Token).value_or(CallSyntax());
      Binding.UsesStreams |=
          Code.items(Launch.ConfigOpen, Launch.ConfigClose).size() > 3;
      LastLaunch = std::max(LastLaunch, At.Token);
    }
    if (!Binding.Unbind && !(Binding.DestroyBefore = endOfUse(LastLaunch)))
      return false;
    const TokenRange Life{
        Binding.Fields.empty() ? Binding.Bind : Binding.Fields.front(),
        Binding.Unbind ? Binding.Unbind : Code.prev(Binding.DestroyBefore)};
    return flowsStraight(Life) && !mayRebindIn(Life, Proved.HostUses) &&
           !mayThrowBefore(Binding.Unbind
                               ? Code.wholeStatementStart(Binding.Unbind)
                               : Binding.DestroyBefore) &&
           describeResource();
  }

private:
  bool addUse(Place At) {
    if (At.File != Binding.File || Code.macroAround(At.Token))
      return false;
    const Use Seen = classifyUse(Code, At.Token);
    if (Seen.Is == Use::Field) {
      const TokenId Field = Code.next(Code.next(At.Token));
      const TokenId After = Code.is(Code.next(Field), "[")
                                ? Code.closing(Code.next(Field))
                                : Field;
      if (!Code.is(Code.next(After), "=") || Code.is(Field, "channelDesc"))
        return false;
      // The axes that are not set get their defaults afterwards.
      if (After != Field &&
          (After != Field + 3 || !Code.isAny(Field + 2, {"0", "1", "2"})))
        return false;
      // An object would blend in a border from an axis that 1D ignored.
      if (Type.MayBe1D && After != Field && !Code.is(Code.prev(After), "0") &&
          !Code.isAny(Code.next(Code.next(After)),
                      {"cudaAddressModeClamp", "cudaAddressModeWrap",
                       "cudaAddressModeMirror"}))
        return false;
      Binding.Fields.push_back(At.Token);
      Assignments.insert(Code.next(After));
      return true;
    }
    TokenId &Slot = Code.is(Seen.Callee, "cudaUnbindTexture") ? Binding.Unbind
                                                              : Binding.Bind;
    if (Seen.Is != Use::Call || Code.text(Seen.Callee).starts_with("cudaGet"))
      return false;
    return !std::exchange(Slot, Seen.Callee);
  }

  /// In the bind's block and branch, and run whenever its statement is: bare,
  /// assigned, or inside a checking call.
  bool isUnconditional(TokenId T) const {
    if (Code[T].Scope != Block || Code[T].Branch != Code[Binding.Bind].Branch)
      return false;
    const TokenId Own = Code.qualifiedStart(T);
    TokenId Outer = Own;
    if (Code[Own].Bracket)
      Outer = Code.prev(Own) == Code[Own].Bracket
                  ? Code.calleeOf(Code[Own].Bracket)
                  : 0;
    if (!Outer || Code[Outer].Bracket ||
        Code.isAny(Outer, {"if", "while", "for", "switch", "assert"}) ||
        !alwaysFollows(In.View.All, Binding.File, Code.statementStart(Outer),
                       T))
      return false;
    for (TokenId Before = Code.statementStart(Outer); Before != Outer;
         Before = Code.next(Before))
      if (!(Code.isName(Before) || Code.is(Before, "=")) ||
          Code.isAny(Before, {"else", "do", "return", "case"}) ||
          isMacro(Before))
        return false;
    return true;
  }

  bool isMacro(TokenId T) const {
    return !In.View.All.macrosNamed(In.View.Files, Code.text(T)).empty();
  }

  /// The first statement after the launch that may free what is bound, or leave
  /// the block. 0 if a directive leaves no place for it.
  TokenId endOfUse(TokenId LastLaunch) const {
    const TokenId Close = Code.Scopes[Block].Close;
    TokenId Statement = 0;
    for (TokenId T = LastLaunch + 1; T < Close; ++T) {
      if (Code[T].Scope == Block && !Code[T].Directive && !Code[T].Bracket &&
          Code[T].Branch == Code[Binding.Bind].Branch &&
          Code.isAny(Code.prev(T), {";", "}"}) && Code.isName(T) &&
          !Code.isAny(T, {"else", "while", "catch"}))
        Statement = T;
      if (Statement &&
          (Code.text(T).starts_with("cudaFree") ||
           Code.isAny(T, {"cudaDeviceReset", "cudaThreadExit", "cudaSetDevice",
                          "return", "exit", "break", "continue"})))
        return Statement;
    }
    return Code[Close].Branch == Code[Binding.Bind].Branch &&
                   !Code[Close - 1].Directive
               ? Close
               : 0;
  }

  /// A call may come back to this function, or change the device.
  bool mayRebindIn(TokenRange Life, const std::set<Place> &Uses) const {
    RebindSearch Search(Given, Of, In);
    TokenId From = Life.First;
    for (const Place Use : Uses) {
      if (Use.Token > Life.Last)
        break;
      if (From < Use.Token &&
          Search.findRebindIn(Binding.File, {From, Use.Token - 1}))
        return true;
      From = Use.Token + 1;
    }
    return From <= Life.Last &&
           Search.findRebindIn(Binding.File, {From, Life.Last});
  }

  /// An exception would skip the object's destruction.
  bool mayThrowBefore(TokenId End) const {
    const Sources &All = In.View.All;
    std::set<StringRef> Throwing;
    for (std::vector<Place> Pending = All.occurrences(In.View.Files, "throw");
         !Pending.empty();) {
      const auto [File, T] = Pending.back();
      Pending.pop_back();
      if (File == Binding.File && Binding.Bind < T && T < End)
        return true;
      const Lexed &Home = All[File];
      const Directive *Macro = Home.macroAround(T);
      const Scope *Caller = Home.enclosing(T, Scope::Function);
      if (const TokenId Name = Macro    ? Macro->Argument
                               : Caller ? Caller->Name
                                        : 0;
          Name && Throwing.insert(Home.text(Name)).second)
        llvm::append_range(Pending,
                           All.occurrences(In.View.Files, Home.text(Name)));
    }
    return false;
  }

  bool flowsStraight(TokenRange Life) const {
    for (TokenId T = Function->Open; T < Function->Close; ++T) {
      const bool Leaves = Code.is(T, "return") || hidesJump(T, Life.First) ||
                          (Code.isAny(T, {"break", "continue"}) &&
                           !isInLoopAfter(T, Life.First));
      if ((Code.isName(T) &&
           mayStandFor(In.View.All, In.View.Files, Code.text(T), {"goto"})) ||
          (Code.isAny(T, {"case", "default"}) && Code[T].Scope == Block) ||
          (Life.contains(T) && Leaves))
        return false;
      if (Life.contains(T) &&
          (Code.isAny(T, {"cudaSetDevice", "cudaDeviceReset", "cudaThreadExit",
                          "cudaStreamBeginCapture"})))
        return false;
      if (Code.text(T).starts_with(Of.Name) &&
          Code.isAny(T, {localName(Of.Name, "Sampler"),
                         localName(Of.Name, "Resource"),
                         localName(Of.Name, "Object")}))
        return false;
    }
    return true;
  }

  /// A macro that may leave the block while the object exists.
  bool hidesJump(TokenId T, TokenId Start) const {
    if (T <= Binding.Bind || !Code.isName(T) ||
        Code.isAny(T, {"break", "continue"}) ||
        (Binding.Unbind && T >= Code.wholeStatementStart(Binding.Unbind)))
      return false;
    auto MayHold = [&](std::initializer_list<StringRef> Words) {
      return mayStandFor(In.View.All, In.View.Files, Code.text(T), Words);
    };
    // No loop is around the function's own block.
    return MayHold({"return"}) ||
           (&Code.Scopes[Block] != Function && !isInLoopAfter(T, Start) &&
            MayHold({"break", "continue"}));
  }

  bool isInLoopAfter(TokenId T, TokenId Start) const {
    for (const Scope *S = &Code.scopeOf(T); S->Open > Start;
         S = &Code.Scopes[S->Parent])
      if (Code.isLoop(*S) ||
          (Code.is(S->Head, "switch") && Code.is(T, "break")))
        return true;
    return false;
  }

  /// What may be done to the variable at `T`. Nothing for a name of another
  /// kind, or one that others may change.
  std::optional<Access> accessAt(TokenId T) const {
    const SmallVector<const VariableFact *, 1> Facts =
        In.factsAt(&UnitFacts::Variables, {Binding.File, T});
    if (Facts.empty() || !(Facts.front()->IsLocal || Facts.front()->IsConstant))
      return std::nullopt;
    return (*llvm::max_element(
                Facts, [](const VariableFact *A,
                          const VariableFact *B) { return A->How < B->How; }))
        ->How;
  }

  /// Whether the variable at `Use` has the same value at the bind.
  bool keepsValue(TokenId Use) const {
    if (!accessAt(Use) ||
        llvm::any_of(In.View.All.occurrences(In.View.Files, Code.text(Use)),
                     [&](Place At) {
                       const Lexed &Home = In.View.All[At.File];
                       return Home.macroAround(At.Token) &&
                              Home.isCode(At.Token);
                     }))
      return false;
    const ArrayRef<TokenId> Namesakes =
        In.View.All.occurrences(Binding.File, Code.text(Use));
    const TokenId *First = llvm::lower_bound(Namesakes, Function->Head);
    return llvm::all_of(
        llvm::make_range(First, Namesakes.end()), [&](const TokenId &T) {
          if (T == Use || T > Binding.Bind || Code.isMemberOrQualified(T) ||
              (&T == First && !accessAt(T)))
            return true;
          return accessAt(T) == Access::Read ||
                 (T < Use && accessAt(T) && accessAt(T) < Access::Aliased &&
                  !Code.enclosing(T, Scope::Lambda));
        });
  }

  /// Whether a size, such as `count * sizeof(float)`, would come out the same
  /// at the bind.
  bool keepsValue(TokenRange Size) const {
    for (TokenId T = Size.First; T <= Size.Last; ++T) {
      if (Code.is(T, "sizeof") && Code.is(Code.next(T), "(")) {
        T = Code.closing(Code.next(T));
        continue;
      }
      const bool Dereferences =
          Code.isAny(T, {".", "->", "["}) ||
          (Code.is(T, "*") && Code[Code.prev(T)].Is == Token::Punctuation &&
           !Code.is(Code.prev(T), ")"));
      if (Dereferences || Code.calleeOf(T) || Code.isAssigned({T, T}) ||
          (Code.isName(T) && !isNumberMacro(T) && !keepsValue(T)))
        return false;
    }
    return true;
  }

  bool isNumberMacro(TokenId Name) const {
    const std::optional<std::set<StringRef>> Tokens =
        tokensOfMacro(In.View.All, In.View.Files, Code.text(Name));
    return Tokens && llvm::all_of(*Tokens, [&](StringRef Text) {
             return (!llvm::isAlpha(Text.front()) && Text.front() != '_') ||
                    !In.View.All.macrosNamed(In.View.Files, Text).empty();
           });
  }

  /// The arguments of the call to `Allocator` that set `Pointer`, if nothing
  /// may have changed them since.
  SmallVector<TokenRange, 4> allocationOf(TokenRange Pointer,
                                          StringRef Allocator) const {
    TokenId Set = 0;
    for (const TokenId T :
         In.View.All.occurrences(Binding.File, Code.text(Pointer)))
      if (T > Function->Open && T < Binding.Bind &&
          Code.is(Code.prev(T), "&") &&
          Code.is(Code.calleeOf(Code[T].Bracket), Allocator))
        Set = T;
    const TokenId Open = Code[Set].Bracket;
    if (!Set || !isUnconditional(Code.calleeOf(Open)) || !keepsValue(Set))
      return {};
    SmallVector<TokenRange, 4> Arguments = Code.items(Open, Code.closing(Open));
    // An argument such as `&pitch` is a second result.
    const bool IsKept =
        llvm::all_of(llvm::drop_begin(Arguments), [&](TokenRange R) {
          return Code.is(R.First, "&") ? keepsValue(R.Last) : keepsValue(R);
        });
    return IsKept ? Arguments : SmallVector<TokenRange, 4>();
  }

  /// A bind took a constant array, which cudaResourceDesc does not.
  bool mayHaveConstArrays() const {
    const Sources &All = In.View.All;
    for (const StringRef Name : {"cudaArray", "cudaMipmappedArray"}) {
      if (!All.occurrences(In.View.Files, (Name + "_const_t").str()).empty())
        return true;
      for (const Place At : All.occurrences(In.View.Files, Name))
        if (const Lexed &Home = All[At.File];
            Home.isAny(Home.prev(At.Token), {"const", "struct"}) ||
            Home.is(Home.next(At.Token), "const"))
          return true;
    }
    return false;
  }

  /// References ignored this on linear memory. Objects are not promised to.
  bool mayNormalizeCoordinates() const {
    const Declaration &Declared = Of.first();
    return (Declared.Arguments &&
            !In.View.All[Declared.File].isAny(Declared.Arguments.First,
                                              {"0", "false"})) ||
           llvm::any_of(Binding.Fields, [&](TokenId T) {
             TokenId Value = T;
             while (Value && !Code.is(Code.next(Value), ";"))
               Value = Code.next(Value);
             return Code.is(Code.next(Code.next(T)), "normalized") &&
                    !(Code.is(Code.prev(Value), "=") &&
                      Code.isAny(Value, {"0", "false"}));
           });
  }

  bool describeResource() {
    const CallSyntax Call =
        callAfter(Code, Binding.Bind).value_or(CallSyntax());
    SmallVector<TokenRange, 4> Arguments =
        Code.items(Call.Open, Call.Close, true);
    for (TokenId T = Call.Open; T < Call.Close; ++T)
      if (Code.isAny(T, {"++", "--"}))
        return false;
    auto &Fields = Binding.Resource;
    if (Code.text(Binding.Bind).ends_with("Array") && Arguments.size() >= 2) {
      const bool HasLevels = Code.text(Binding.Bind).contains("Mipmapped");
      if (Arguments.size() > 2 && Arguments[2].Last > Arguments[2].First + 1)
        return false;
      const std::string Cast = !mayHaveConstArrays() ? ""
                               : HasLevels           ? "(cudaMipmappedArray_t)"
                                                     : "(cudaArray_t)";
      const std::string Array = Code.spell(Arguments[1]);
      Fields = {{"resType", HasLevels ? "cudaResourceTypeMipmappedArray"
                                      : "cudaResourceTypeArray"},
                {HasLevels ? "res.mipmap.mipmap" : "res.array.array",
                 Cast.empty() ? Array : Cast + "(" + Array + ")"}};
      return true;
    }
    if (Arguments.size() < 3 ||
        !isOneOf(Code.spell(Arguments[0]), {"0", "NULL", "nullptr"}))
      return false;
    const std::string Pointer = "(void *)" + Code.spell(Arguments[2]),
                      Format = "cudaCreateChannelDesc<" + Type.Texel + ">()";
    if (Code.is(Binding.Bind, "cudaBindTexture2D")) {
      const SmallVector<TokenRange, 4> Made =
          allocationOf(Arguments[2], "cudaMallocPitch");
      if (Arguments.size() != 6 || Made.size() != 4 ||
          Code.spell(Made[1]) != "&" + Code.spell(Arguments[5]) ||
          Code.spell(Made[3]) != Code.spell(Arguments[4]))
        return false;
      Fields = {{"resType", "cudaResourceTypePitch2D"},
                {"res.pitch2D.devPtr", Pointer},
                {"res.pitch2D.desc", Format},
                {"res.pitch2D.width", Code.spell(Arguments[3])},
                {"res.pitch2D.height", Code.spell(Arguments[4])},
                {"res.pitch2D.pitchInBytes", Code.spell(Arguments[5])}};
      return true;
    }
    const SmallVector<TokenRange, 4> Made =
        allocationOf(Arguments[2], "cudaMalloc");
    if (Arguments.size() > 4 || Made.size() != 2 ||
        (Arguments.size() == 4 &&
         Code.spell(Arguments[3]) != Code.spell(Made[1])))
      return false;
    if (mayNormalizeCoordinates())
      return false;
    Fields = {{"resType", "cudaResourceTypeLinear"},
              {"res.linear.devPtr", Pointer},
              {"res.linear.desc", Format},
              {"res.linear.sizeInBytes", Code.spell(Made[1])}};
    return true;
  }

  const PlanInputs &Given;
  const Unit &In;
  const Lexed &Code;
  const Cluster &Of;
  const HandleType &Type;
  BlockBinding Binding;
  std::set<TokenId> Assignments; ///< The `=` after each field.
  const Scope *Function = nullptr;
  unsigned Block = 0;
};

} // namespace

/// Whether the declaration can simply go.
static bool isRemovable(const PlanInputs &Given, const Cluster &Of,
                        const Threading &Proved, const HandleType &Type) {
  const Declaration &Declared = *Of.Declarations.front();
  const Lexed &Code = Given.All[Declared.File];
  if (Of.Declarations.size() > 1 || Declared.IsExtern ||
      Declared.Lives != Storage::Global || Of.Units.size() > 1)
    return false;
  if (Declared.Separator || !Code.is(Code.next(Declared.Last), ";") ||
      !Given.Found.Types[Declared.Type].Aliases.empty())
    return false;
  if (Declared.Arguments && Code.items(Code.prev(Declared.Arguments.First),
                                       Code.next(Declared.Arguments.Last))
                                    .size() > 3)
    return false;
  // The arguments move to the bind, where a name may have another value.
  if (Declared.Arguments)
    for (TokenId T = Declared.Arguments.First; T <= Declared.Arguments.Last;
         ++T)
      if (Code.isName(T) && !Code.isAny(T, {"true", "false"}) &&
          !Code.text(T).starts_with("cudaFilterMode") &&
          !Code.text(T).starts_with("cudaAddressMode"))
        return false;
  if (Proved.MovesBefore)
    return false;
  if (Proved.IsTyped || Proved.Held.IsMadeOnHost ||
      (!Type.IsSurface && Type.Fetched.empty()))
    return false;
  return !Proved.HostUses.empty();
}

std::optional<BlockBinding> planBlockBinding(const PlanInputs &Given,
                                             const Cluster &Of,
                                             const Threading &Proved) {
  const HandleType Type = handleTypeOf(Given.All, Given.Found, Of);
  if (!isRemovable(Given, Of, Proved, Type))
    return std::nullopt;
  BlockPlanner Planner(Given, Proved.HostUses.begin()->File, Of, Type);
  return Planner.run(Proved) ? std::optional(Planner.take()) : std::nullopt;
}

} // namespace texmigrate
