// A removed device function that the project overloads, as with
// saturate(float3). Only a compiler can tell which calls were the toolkit's, so
// the fix brings the toolkit's overload back and leaves the calls alone.

#include "Fixups/DeclaredType.h"
#include "Fixups/Helpers.h"
#include "Fixups/Rules.h"

namespace texmigrate {
namespace {
struct Overload {
  StringRef Name, Intrinsic, Result, Operand;
  unsigned Operands = 1;
};
} // namespace

static constexpr Overload Table[] = {
    {"saturate", "__saturatef", "float", "float"},
    {"mul24", "__mul24", "int", "int", 2},
    {"umul24", "__umul24", "unsigned", "unsigned", 2},
    {"float_as_int", "__float_as_int", "int", "float"},
    {"float_as_uint", "__float_as_uint", "unsigned", "float"},
    {"int_as_float", "__int_as_float", "float", "int"},
    {"uint_as_float", "__uint_as_float", "float", "unsigned"}};

static Helper helperFor(const Overload &Lost) {
  const bool IsBinary = Lost.Operands == 2;
  const std::string Type = Lost.Operand.str();
  return {"cuda_" + Lost.Name.str(), "cuda_runtime.h",
          "the overload that the toolkit had before version 12.",
          "#if __CUDACC_VER_MAJOR__ >= 12\nstatic __device__ inline " +
              Lost.Result.str() + " " + Lost.Name.str() + "(" + Type + " a" +
              (IsBinary ? ", " + Type + " b" : "") + ") { return " +
              Lost.Intrinsic.str() + (IsBinary ? "(a, b)" : "(a)") +
              "; }\n#endif\n"};
}

static SmallVector<TokenRange, 4> itemsAfter(const Lexed &Code, TokenId Name) {
  const TokenId Open = Code.next(Name);
  return Code.items(Open, Code.closing(Open));
}

/// Whether a word in a parameter is `Type`, or may be another name for it.
static bool mayName(const SourceSearch &Search, Place Word, StringRef Type) {
  const Sources &All = Search.All;
  const StringRef Text = All.text(Word);
  if (Text == Type || (Type == "int" && Text == "int32_t") ||
      (Type == "unsigned" && isOneOf(Text, {"uint", "uint32_t"})))
    return true;
  return All[Word.File].isName(Word.Token) &&
         (Search.isMacro(Word.File, Text) ||
          llvm::any_of(
              All.occurrences(All.companions(Word.File), Text), [&](Place At) {
                const Lexed &Code = All[At.File];
                const TokenId Start = Code.statementStart(At.Token);
                return Code.is(Start, "typedef")
                           ? Code.is(Code.next(Start), Type)
                           : Code.is(Start, "using") &&
                                 Code.is(Code.next(Code.next(At.Token)), Type);
              }));
}

/// Whether the project's declaration takes the place of the toolkit's.
static bool replaces(const SourceSearch &Search, Place Own,
                     const Overload &Lost) {
  const Lexed &Code = Search.All[Own.File];
  if (Code.definesMacro(Own.Token))
    return true;
  if (!Code.scopeOf(Own.Token).holdsGlobals() || Code[Own.Token].Bracket)
    return false;
  if (!Code.is(Code.next(Own.Token), "("))
    return true;
  const auto Parameters = itemsAfter(Code, Own.Token);
  return Parameters.size() == Lost.Operands && Parameters[0] &&
         llvm::any_of(
             llvm::seq_inclusive(Parameters[0].First, Parameters[0].Last),
             [&](TokenId T) {
               return mayName(Search, {Own.File, T}, Lost.Operand);
             });
}

/// Whether the call's first argument plainly has the type that `Own` takes.
static bool selects(const Sources &All, Place Call, Place Own) {
  const Lexed &Code = All[Call.File], &Other = All[Own.File];
  const auto Arguments = itemsAfter(Code, Call.Token),
             Parameters = itemsAfter(Other, Own.Token);
  if (Arguments.size() != Parameters.size() || !Parameters[0])
    return false;
  const TokenRange First = Arguments[0];
  TypeWords Type;
  if (unsigned Value = 0; !Code.text(First).getAsInteger(10, Value))
    Type = {"int"};
  else if (lastNameOf(Code, First.Last) == First.First)
    Type = declaredType(All, {Call.File, First.First});
  return Type.size() == 1 &&
         llvm::any_of(
             llvm::seq_inclusive(Parameters[0].First, Parameters[0].Last),
             [&](TokenId T) { return Other.is(T, Type[0]); });
}

static bool mayCall(SourceSearch &Search, Place At, const Overload &Lost) {
  const Sources &All = Search.All;
  const Lexed &Code = All[At.File];
  if (!Code.is(Code.next(At.Token), "(") ||
      Code.isMemberOrQualified(At.Token) ||
      itemsAfter(Code, At.Token).size() != Lost.Operands ||
      !Search.mayBeDeviceCode(At))
    return false;
  bool IsOverloaded = false;
  for (const Place Own : Search.declarationsOf(At.File, Lost.Name)) {
    const Lexed &Other = All[Own.File];
    if (Own == At || replaces(Search, Own, Lost))
      return false;
    if (!Other.scopeOf(Own.Token).holdsGlobals() || Other[Own.Token].Bracket)
      continue;
    if (selects(All, At, Own))
      return false;
    IsOverloaded = true;
  }
  return IsOverloaded && Search.isOwnName(At);
}

void findLostOverloads(SourceSearch &Search) {
  for (const Overload &Lost : Table) {
    HelperPlacer Placer(Search, helperFor(Lost));
    for (const Place At : Search.mentions(Lost.Name))
      if (mayCall(Search, At, Lost))
        Search
            .report(At, "removed overload of a device function",
                    "call " + Lost.Intrinsic + " where the type is " +
                        Lost.Operand)
            .Fix = Placer.complete(At, {});
  }
}

} // namespace texmigrate
