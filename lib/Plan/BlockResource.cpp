#include "Plan/BlockResource.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

class ResourceSearch {
public:
  ResourceSearch(const Unit &In, const Cluster &Of, const HandleType &Type,
                 BlockBinding &Binding,
                 function_ref<bool(TokenId)> IsUnconditional)
      : In(In), Code(In.View.All[Binding.File]), Of(Of), Type(Type),
        Binding(Binding),
        Function(Code.enclosing(Binding.Bind, Scope::Function)),
        IsUnconditional(IsUnconditional) {}

  bool run() {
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

private:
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
    if (!Set || !IsUnconditional(Code.calleeOf(Open)) || !keepsValue(Set))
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

  const Unit &In;
  const Lexed &Code;
  const Cluster &Of;
  const HandleType &Type;
  BlockBinding &Binding;
  const Scope *Function;
  const function_ref<bool(TokenId)> IsUnconditional;
};

} // namespace

bool describeResource(const Unit &In, const Cluster &Of, const HandleType &Type,
                      BlockBinding &Binding,
                      function_ref<bool(TokenId)> IsUnconditional) {
  return ResourceSearch(In, Of, Type, Binding, IsUnconditional).run();
}

} // namespace texmigrate
