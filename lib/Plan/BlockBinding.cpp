#include "Plan/BlockBinding.h"
#include "Plan/BlockResource.h"
#include "Plan/Effects.h"
#include "Plan/HandleType.h"
#include "Plan/Rebinds.h"
#include "Scan/NamedRebinds.h"
#include "Syntax/Macros.h"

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
           describeResource(In, Of, Type, Binding,
                            [&](TokenId T) { return isUnconditional(T); });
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
      if (Statement && (Code.text(T).starts_with("cudaFree") ||
                        changesDevice(Code.text(T)) ||
                        Code.isAny(T, {"return", "exit", "break", "continue"})))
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
      if (Life.contains(T) && Code.is(T, "cudaStreamBeginCapture"))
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
