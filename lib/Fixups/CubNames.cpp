// Names that CUB 3, in CUDA 13, no longer has, and that have an exact
// successor.

#include "Fixups/LibraryNames.h"
#include "Fixups/Rules.h"

namespace texmigrate {

/// CUB 2.8 defines each as an alias of its successor, which CUDA 11.8 lacks.
static void findOperators(SourceSearch &Search) {
  static constexpr std::pair<StringRef, StringRef> Table[] = {
      {"Sum", "cuda::std::plus<>"},
      {"Difference", "cuda::std::minus<>"},
      {"Division", "cuda::std::divides<>"},
      {"Equality", "cuda::std::equal_to<>"},
      {"Inequality", "cuda::std::not_equal_to<>"},
      {"Max", "cuda::maximum<>"},
      {"Min", "cuda::minimum<>"}};
  for (const auto &[Old, New] : Table) {
    const std::string Alias = "Cub" + Old.str();
    useHelper(Search, "cub", Old,
              "use " + New + " under #if CUB_VERSION >= 200800",
              {Alias, "cub/thread/thread_operators.cuh",
               "cub::" + Old.str() + " or its successor.",
               byVersion("CUB_VERSION >= 200800",
                         "#include <cuda/functional>\nusing " + Alias +
                             " = ::" + New + ";",
                         "using " + Alias + " = cub::" + Old + ";")});
  }
}

/// Small things that CUB now keeps to itself.
static void findUtilities(SourceSearch &Search) {
  useHelper(Search, "cub", "Int2Type", "use std::integral_constant<int, N>",
            {"CubInt2Type", "cub/util_type.cuh", "a type for each number.",
             byVersion("CUB_VERSION >= 300000",
                       "template <int N> struct CubInt2Type { enum { VALUE = N "
                       "}; };",
                       "template <int N> using CubInt2Type = "
                       "cub::Int2Type<N>;")});
  useHelper(Search, "cub", "DivideAndRoundUp", "write n / d + (n % d != 0)",
            {"cubDivideAndRoundUp", "cuda_runtime_api.h",
             "the quotient, rounded up.",
             "template <class N, class D> __host__ __device__ constexpr N "
             "cubDivideAndRoundUp(N n, D d) {\n"
             "  return static_cast<N>(n / d + (n % d != 0));\n}\n"});
  static constexpr std::pair<StringRef, StringRef> Registers[] = {
      {"LaneId", "laneid"},          {"WarpId", "warpid"},
      {"LaneMaskLt", "lanemask_lt"}, {"LaneMaskLe", "lanemask_le"},
      {"LaneMaskGt", "lanemask_gt"}, {"LaneMaskGe", "lanemask_ge"}};
  for (const auto &[Old, Register] : Registers) {
    const std::string Name = "cub" + Old.str();
    useHelper(
        Search, "cub", Old, "read the PTX register %" + Register,
        {Name, "cuda_runtime_api.h", "what cub::" + Old.str() + " returned.",
         "__device__ __forceinline__ unsigned int " + Name +
             "() {\n  unsigned int value;\n  asm(\"mov.u32 %0, %%" +
             Register.str() + ";\" : \"=r\"(value));\n  return value;\n}\n"});
  }
  static constexpr std::pair<StringRef, StringRef> Barriers[] = {
      {"CTA_SYNC", "__syncthreads"},
      {"CTA_SYNC_AND", "__syncthreads_and"},
      {"CTA_SYNC_OR", "__syncthreads_or"},
      {"WARP_SYNC", "__syncwarp"}};
  for (const auto &[Old, New] : Barriers)
    for (const Place At : Search.usesInLibrary("cub", Old)) {
      const Lexed &Code = Search.All[At.File];
      Blocker &Found = Search.report(At, LibraryTopic, "call " + New);
      if (!isImported(Code, At.Token))
        Found.Fix = {replacingName(Code, At.Token, New)};
    }
}

/// They moved to cub::detail, and lost a parameter that had no effect.
static void findWarpCollectives(SourceSearch &Search) {
  for (const std::string Old : {"WarpReduceShfl", "WarpScanShfl"}) {
    const std::string Alias =
        "template <class T, int Threads, int Arch = 0> using Cub" + Old + " = ";
    useHelper(Search, "cub", Old, "use cub::" + StringRef(Old).drop_back(4),
              {"Cub" + Old, "cub/cub.cuh", "cub::" + Old + ", wherever it is.",
               byVersion("CUB_VERSION >= 200800",
                         Alias + "cub::detail::" + Old + "<T, Threads>;",
                         Alias + "cub::" + Old + "<T, Threads, Arch>;")});
  }
}

/// `cub::Traits<T>::CATEGORY` is now only an argument of that class's base.
static void findCategories(SourceSearch &Search) {
  HelperPlacer Placer(
      Search,
      {"cubCategory", "cub/util_type.cuh", "what cub::Traits<T>::CATEGORY was.",
       byVersion(
           "CUB_VERSION >= 300000",
           R"(template <cub::Category C, bool P, class Bits, class T>
__host__ __device__ constexpr cub::Category cubCategory(const cub::detail::BaseTraits<C, P, Bits, T> *) { return C; }
template <class T> __host__ __device__ constexpr cub::Category cubCategory() { return cubCategory(static_cast<cub::Traits<T> *>(nullptr)); })",
           "template <class T> __host__ __device__ constexpr cub::Category "
           "cubCategory() { return cub::Traits<T>::CATEGORY; }")});
  for (const Place At : Search.usesInLibrary("cub", "Traits")) {
    const Lexed &Code = Search.All[At.File];
    const TokenId Open = Code.next(At.Token),
                  Close = Code.is(Open, "<") ? Code.closingAngle(Open) : 0,
                  Member = Code.next(Code.next(Close));
    if (!Code.is(Code.next(Close), "::") || !Code.is(Member, "CATEGORY"))
      continue;
    Search
        .report({At.File, Member}, LibraryTopic,
                "test the type with std::is_signed and its kin")
        .Fix = Placer.complete(
        At, {replacingName(Code, At.Token, "cubCategory"),
             replacing(Code, {Code.next(Close), Member}, "()")});
  }
}

/// Each keeps its name, so the fix is only its definition.
static void findMacros(SourceSearch &Search) {
  static constexpr std::pair<StringRef, StringRef> Table[] = {
      {"CUB_MAX", "((b) > (a) ? (b) : (a))"},
      {"CUB_MIN", "((b) < (a) ? (b) : (a))"},
      {"CUB_QUOTIENT_FLOOR", "((a) / (b))"},
      {"CUB_QUOTIENT_CEILING", "(((a) + (b) - 1) / (b))"}};
  for (const auto &[Name, Value] : Table) {
    const std::string Macro = Name.str();
    HelperPlacer Placer(Search, {Macro, "cub/util_macro.cuh",
                                 "a macro that CUB used to define.",
                                 "#ifndef " + Macro + "\n#define " + Macro +
                                     "(a, b) " + Value.str() + "\n#endif\n"});
    for (const Place At : Search.uses(Name))
      Search
          .report(At, LibraryTopic, "for the arguments a and b, write " + Value)
          .Fix = Placer.complete(At, {});
  }
}

/// The counterparts in Thrust, which CUDA 11.8 has too.
static void findIterators(SourceSearch &Search) {
  static constexpr struct {
    StringRef Old, New;
    size_t Arguments; ///< Without the type of an offset, which has no match.
  } Table[] = {{"CountingInputIterator", "counting_iterator", 1},
               {"ConstantInputIterator", "constant_iterator", 1},
               {"DiscardOutputIterator", "discard_iterator", 0},
               {"TransformInputIterator", "transform_iterator", 3}};
  for (const auto &[Old, New, Count] : Table) {
    HelperPlacer Placer(Search, {"", "thrust/iterator/" + New.str() + ".h"});
    for (const Place At : Search.usesInLibrary("cub", Old)) {
      const Lexed &Code = Search.All[At.File];
      Blocker &Found = Search.report(At, LibraryTopic, "use thrust::" + New);
      const TokenId Open = Code.next(At.Token),
                    Close = Code.is(Open, "<") ? Code.closingAngle(Open) : 0;
      const auto Arguments = Code.items(Open, Close, /*Angles=*/true);
      if (!Close || Arguments.size() != Count ||
          !llvm::all_of(Arguments, [](TokenRange R) { return bool(R); }))
        continue;
      std::vector<Edit> Fix = {replacingName(Code, At.Token, "thrust::" + New)};
      if (Count == 3) {
        // <Value, Op, Input> becomes <Op, Input, Value, Value>.
        const TokenId Last = Arguments[2].Last;
        const std::string Value = Code.spell(Arguments[0]);
        if (StringRef(Value).contains("Iterator"))
          continue;
        const unsigned From = Code[Arguments[0].First].Offset;
        Fix.push_back({From, Code[Arguments[1].First].Offset - From, ""});
        const bool SharesBracket = Last == Close;
        if (SharesBracket && !Code.is(Close, ">>"))
          continue;
        Fix.push_back({SharesBracket ? Code[Close].Offset + 1 : Code.end(Last),
                       0, ", " + Value + ", " + Value});
      }
      Found.Fix = Placer.complete(At, std::move(Fix));
    }
  }
}

void findCubNames(SourceSearch &Search) {
  findOperators(Search);
  findUtilities(Search);
  findWarpCollectives(Search);
  findCategories(Search);
  findMacros(Search);
  findIterators(Search);
}

} // namespace texmigrate
