#include "Plan/PlainForm.h"
#include "Plan/HandleType.h"

namespace texmigrate {
namespace {

class PlainPlanner {
public:
  PlainPlanner(const Lexed &Code, FileId File, const Cluster &Of,
               const HandleType &Type)
      : Code(Code), Of(Of), Type(Type),
        Result{File, Type.IsSurface, Type.IsNormalized, Type.MayBe1D} {}

  Expected<PlainBinding> run(const Threading &Proved) {
    for (const Place At : Proved.HostUses)
      if (Error Failure = addUse(At))
        return Failure;
    if (!Result.Bind)
      return makeError("nothing binds it");
    Block = Code[Result.Bind].Scope;
    Function = Code.enclosing(Result.Bind, Scope::Function);
    if (!Function || Code.enclosing(Result.Bind, Scope::Lambda) ||
        !isUnconditional(Result.Bind) ||
        (Result.Unbind &&
         (!isUnconditional(Result.Unbind) || Result.Unbind < Result.Bind)))
      return makeError(
          "it is not bound and unbound by plain statements of one block");
    if (llvm::any_of(Result.Fields, [&](TokenId T) {
          const TokenId Start = Code.qualifiedStart(T);
          const bool IsChained = Assignments.contains(Code.prev(Start));
          return T > Result.Bind ||
                 !(IsChained ||
                   (isUnconditional(T) && Code.statementStart(T) == Start));
        }))
      return makeError("a sampler field is set elsewhere than in the "
                       "statements before the bind");

    TokenId LastLaunch = Result.Bind;
    const TokenRange Bound{
        Result.Bind, Result.Unbind ? Result.Unbind : Code.Scopes[Block].Close};
    for (const auto &[At, Call] : Proved.Calls) {
      if (!Call.IsLaunch)
        continue;
      if (At.File != Result.File || !Bound.contains(At.Token) ||
          Code.macroAround(At.Token) || Code.enclosing(At.Token, Scope::Lambda))
        return makeError(
            "a launch that needs it is not in the block that binds it");
      if (Call.Variable != Of.Name)
        return makeError("something else has its name");
      const CallSyntax Launch =
          callAfter(Code, At.Token).value_or(CallSyntax());
      Result.UsesStreams |=
          Code.items(Launch.ConfigOpen, Launch.ConfigClose).size() > 3;
      LastLaunch = std::max(LastLaunch, At.Token);
    }
    if (!Result.Unbind)
      Result.DestroyBefore = endOfUse(LastLaunch);
    if (Error Failure = checkFlow(
            {Result.Fields.empty() ? Result.Bind : Result.Fields.front(),
             Result.Unbind ? Result.Unbind : Code.prev(Result.DestroyBefore)}))
      return Failure;
    if (Error Failure = describeResource())
      return Failure;
    return std::move(Result);
  }

private:
  Error addUse(Place At) {
    if (At.File != Result.File || Code.macroAround(At.Token))
      return makeError("it is set up in several files, or by a macro");
    const Use Seen = classifyUse(Code, At.Token);
    if (Seen.Is == Use::Field) {
      const TokenId Field = Code.next(Code.next(At.Token));
      const TokenId After = Code.is(Code.next(Field), "[")
                                ? Code.closing(Code.next(Field))
                                : Field;
      if (!Code.is(Code.next(After), "=") || Code.is(Field, "channelDesc"))
        return makeError("a field is read, or its format is changed");
      if (Type.MayBe1D && After != Field && !Code.is(Code.prev(After), "0") &&
          !Code.isAny(Code.next(Code.next(After)),
                      {"cudaAddressModeClamp", "cudaAddressModeWrap",
                       "cudaAddressModeMirror"}))
        return makeError("an object would blend in a border from an axis that "
                         "a 1D reference ignored");
      Result.Fields.push_back(At.Token);
      Assignments.insert(Code.next(After));
      return Error::success();
    }
    TokenId &Slot =
        Code.is(Seen.Callee, "cudaUnbindTexture") ? Result.Unbind : Result.Bind;
    if (Seen.Is != Use::Call || Code.text(Seen.Callee).starts_with("cudaGet"))
      return makeError("it is queried or passed on");
    if (std::exchange(Slot, Seen.Callee))
      return makeError("it is bound or unbound in more than one place");
    return Error::success();
  }

  /// In the bind's block and branch, and run whenever its statement is: bare,
  /// assigned, or inside a checking call.
  bool isUnconditional(TokenId T) const {
    if (Code[T].Scope != Block || Code[T].Branch != Code[Result.Bind].Branch)
      return false;
    const TokenId Own = Code.qualifiedStart(T);
    TokenId Outer = Own;
    if (Code[Own].Bracket)
      Outer = Code.prev(Own) == Code[Own].Bracket
                  ? Code.calleeOf(Code[Own].Bracket)
                  : 0;
    if (!Outer || Code[Outer].Bracket ||
        Code.isAny(Outer, {"if", "while", "for", "switch", "assert"}))
      return false;
    for (TokenId Before = Code.statementStart(Outer); Before != Outer;
         Before = Code.next(Before))
      if (!(Code.isName(Before) || Code.is(Before, "=")) ||
          Code.isAny(Before, {"else", "do", "return", "case"}))
        return false;
    return true;
  }

  /// The first statement after the launch that may free what is bound, or leave
  /// the block.
  TokenId endOfUse(TokenId LastLaunch) const {
    const TokenId Close = Code.Scopes[Block].Close;
    TokenId Statement = 0;
    for (TokenId T = LastLaunch; T && T < Close; T = Code.next(T)) {
      if (Code[T].Scope == Block && !Code[T].Bracket &&
          Code[T].Branch == Code[Result.Bind].Branch &&
          Code.isAny(Code.prev(T), {";", "}"}) && Code.isName(T) &&
          !Code.isAny(T, {"else", "while", "catch"}))
        Statement = T;
      if (Statement &&
          (Code.text(T).starts_with("cudaFree") ||
           Code.isAny(T, {"cudaDeviceReset", "cudaThreadExit", "cudaSetDevice",
                          "return", "exit", "break", "continue"})))
        return Statement;
    }
    return Close;
  }

  Error checkFlow(TokenRange Life) const {
    for (TokenId T = Function->Open; T < Function->Close; ++T) {
      const bool Leaves = Code.isAny(T, {"return", "throw"}) ||
                          (Code.isAny(T, {"break", "continue"}) &&
                           !isInLoopAfter(T, Life.First));
      if (Code.is(T, "goto") ||
          (Code.isAny(T, {"case", "default"}) && Code[T].Scope == Block) ||
          (Life.contains(T) && Leaves))
        return makeError(
            "control can leave or enter the block while it is bound");
      if (Life.contains(T) &&
          (Code.isAny(T, {"cudaSetDevice", "cudaDeviceReset", "cudaThreadExit",
                          "cudaStreamBeginCapture"})))
        return makeError("the device is changed or reset while it is bound");
      if (Code.isAny(T, {Of.Name + "Sampler", Of.Name + "Resource",
                         Of.Name + "Object"}))
        return makeError("the name '" + Code.text(T) + "' is taken");
    }
    return Error::success();
  }

  bool isInLoopAfter(TokenId T, TokenId Start) const {
    for (const Scope *S = &Code.scopeOf(T); S->Open > Start;
         S = &Code.Scopes[S->Parent])
      if (Code.isLoop(*S) ||
          (Code.is(S->Head, "switch") && Code.is(T, "break")))
        return true;
    return false;
  }

  /// The arguments of the call to `Allocator` that last set `Pointer`, if
  /// nothing changed them since.
  SmallVector<TokenRange, 4> allocationOf(TokenRange Pointer,
                                          StringRef Allocator) const {
    TokenId Set = 0;
    for (TokenId T = Function->Open; T < Result.Bind; ++T)
      if (Pointer.First == Pointer.Last &&
          Code.text(T) == Code.text(Pointer.First) && Code.isModified(T))
        Set = T;
    const TokenId Callee = Code.calleeOf(Code[Set].Bracket);
    if (!Code.is(Callee, Allocator) || !isUnconditional(Callee))
      return {};
    const TokenId Close = Code.closing(Code[Set].Bracket);
    for (TokenId Used = Callee + 2; Used < Close; ++Used) {
      if (Code.calleeOf(Used) && !Code.is(Code.prev(Used), "sizeof"))
        return {};
      for (TokenId T = Close; Code.isName(Used) && T < Result.Bind; ++T)
        if (Code.text(T) == Code.text(Used) && Code.isModified(T))
          return {};
    }
    return Code.items(Code[Set].Bracket, Close);
  }

  Error describeResource() {
    const CallSyntax Call = callAfter(Code, Result.Bind).value_or(CallSyntax());
    SmallVector<TokenRange, 4> Arguments =
        Code.items(Call.Open, Call.Close, true);
    for (TokenId T = Call.Open; T < Call.Close; ++T)
      if (Code.isAny(T, {"++", "--"}))
        return makeError("an argument of the bind has a side effect");
    auto &Fields = Result.Resource;
    if (Code.text(Result.Bind).ends_with("Array") && Arguments.size() >= 2) {
      const bool HasLevels = Code.text(Result.Bind).contains("Mipmapped");
      if (Arguments.size() > 2 && Arguments[2].Last > Arguments[2].First + 1)
        return makeError("the bind computes its format");
      const std::string Cast =
          Code.headHas(*Function, {"const", "cudaArray_const_t"}) && !HasLevels
              ? "(cudaArray_t)"
              : "";
      const std::string Array = Code.spell(Arguments[1]);
      Fields = {{"resType", HasLevels ? "cudaResourceTypeMipmappedArray"
                                      : "cudaResourceTypeArray"},
                {HasLevels ? "res.mipmap.mipmap" : "res.array.array",
                 Cast.empty() ? Array : Cast + "(" + Array + ")"}};
      return Error::success();
    }
    if (Arguments.size() < 3 ||
        !isOneOf(Code.spell(Arguments[0]), {"0", "NULL", "nullptr"}))
      return makeError("the bind returns an offset");
    const std::string Pointer = Code.spell(Arguments[2]),
                      Format = "cudaCreateChannelDesc<" + Type.Texel + ">()";
    if (Code.is(Result.Bind, "cudaBindTexture2D")) {
      const SmallVector<TokenRange, 4> Made =
          allocationOf(Arguments[2], "cudaMallocPitch");
      if (Arguments.size() != 6 || Made.size() != 4 ||
          Code.spell(Made[1]) != "&" + Code.spell(Arguments[5]) ||
          Code.spell(Made[3]) != Code.spell(Arguments[4]))
        return makeError("its memory is not plainly that of a cudaMallocPitch "
                         "in the same block, in its own format");
      Fields = {{"resType", "cudaResourceTypePitch2D"},
                {"res.pitch2D.devPtr", Pointer},
                {"res.pitch2D.desc", Format},
                {"res.pitch2D.width", Code.spell(Arguments[3])},
                {"res.pitch2D.height", Code.spell(Arguments[4])},
                {"res.pitch2D.pitchInBytes", Code.spell(Arguments[5])}};
      return Error::success();
    }
    const SmallVector<TokenRange, 4> Made =
        allocationOf(Arguments[2], "cudaMalloc");
    if (Arguments.size() > 4 || Made.size() != 2 ||
        (Arguments.size() == 4 &&
         Code.spell(Arguments[3]) != Code.spell(Made[1])))
      return makeError("its size is not plainly that of a cudaMalloc in the "
                       "same block, in its own format");
    Fields = {{"resType", "cudaResourceTypeLinear"},
              {"res.linear.devPtr", Pointer},
              {"res.linear.desc", Format},
              {"res.linear.sizeInBytes", Code.spell(Made[1])}};
    return Error::success();
  }

  const Lexed &Code;
  const Cluster &Of;
  const HandleType &Type;
  PlainBinding Result;
  std::set<TokenId> Assignments; ///< The `=` after each field.
  const Scope *Function = nullptr;
  unsigned Block = 0;
};

} // namespace

Expected<PlainBinding> planPlainBinding(Sources &All, const Survey &Found,
                                        const Cluster &Of,
                                        const Threading &Proved) {
  const Declaration &Declared = *Of.Declarations.front();
  const Lexed &Code = All[Declared.File];
  const HandleType Type = handleTypeOf(All, Found, Of);
  if (Of.Declarations.size() > 1 || Declared.IsExtern ||
      Declared.Lives != Storage::Global || Of.Units.size() > 1)
    return makeError("it is not a single global of one unit");
  if (Declared.Separator || !Code.is(Code.next(Declared.Last), ";") ||
      !Found.Types[Declared.Type].Aliases.empty())
    return makeError("it shares its declaration or its typedef");
  if (Declared.Arguments && Code.items(Code.prev(Declared.Arguments.First),
                                       Code.next(Declared.Arguments.Last))
                                    .size() > 3)
    return makeError("its constructor sets a format");
  if (Proved.IsTyped || (!Type.IsSurface && Type.Fetched.empty()))
    return makeError("a plain handle cannot replace it in device code");
  if (Proved.HostUses.empty())
    return makeError("nothing binds it");
  const FileId File = Proved.HostUses.begin()->File;
  return PlainPlanner(All[File], File, Of, Type).run(Proved);
}

} // namespace texmigrate
