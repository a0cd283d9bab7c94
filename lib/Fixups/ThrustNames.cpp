// Names that Thrust 3 and CUB 3, in CUDA 13, no longer have.

#include "Fixups/Helpers.h"
#include "Fixups/Rules.h"

namespace texmigrate {

constexpr llvm::StringLiteral Topic = "removed Thrust or CUB name";

static Edit replacingName(const Lexed &Code, TokenId Name, const Twine &New) {
  return replacing(Code, {Code.qualifiedStart(Name), Name}, New);
}

/// A using-declaration needs a qualified name, and its users the old one.
static bool isImported(const Lexed &Code, TokenId Name) {
  return Code.is(Code.prev(Code.qualifiedStart(Name)), "using");
}

static void useHelper(SourceSearch &Search, StringRef Library, StringRef Name,
                      const Twine &Advice, const Helper &Successor) {
  HelperPlacer Placer(Search, Successor);
  for (const Place At : Search.usesInLibrary(Library, Name)) {
    const Lexed &Code = Search.All[At.File];
    Blocker &Found = Search.report(At, Topic, Advice);
    if (!isImported(Code, At.Token))
      Found.Fix =
          Placer.complete(At, {replacingName(Code, At.Token, Successor.Name)});
  }
}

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
      Blocker &Found = Search.report(At, Topic, "call " + New);
      if (!isImported(Code, At.Token))
        Found.Fix = {replacingName(Code, At.Token, New)};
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
      Search.report(At, Topic, "for the arguments a and b, write " + Value)
          .Fix = Placer.complete(At, {});
  }
}

static void findIdentity(SourceSearch &Search) {
  useHelper(Search, "thrust", "identity",
            "write a functor that returns its argument as that type",
            {"ThrustIdentity", "thrust/functional.h",
             "what thrust::identity was. It converts to T.",
             R"(template <class T = void> struct ThrustIdentity {
  using argument_type = T;
  using result_type = T;
  __host__ __device__ constexpr T operator()(const T &x) const { return x; }
};
template <> struct ThrustIdentity<void> {
  template <class T> __host__ __device__ constexpr T operator()(const T &x) const { return x; }
};
)"});
}

static void findNegators(SourceSearch &Search) {
  for (const StringRef Old : {"not1", "not2"}) {
    const std::string Name = "thrustNot" + Old.take_back().str();
    useHelper(Search, "thrust", Old,
              "use thrust::not_fn under #if THRUST_VERSION >= 200800",
              {Name, "thrust/functional.h",
               "thrust::" + Old.str() + " or its successor.",
               "template <class Predicate> __host__ __device__ auto " + Name +
                   "(const Predicate &predicate) {\n" +
                   byVersion("THRUST_VERSION >= 200800",
                             "  return thrust::not_fn(predicate);",
                             "  return thrust::" + Old + "(predicate);") +
                   "}\n"});
  }
}

/// They converted to both the host's and the device's category, and Thrust took
/// them for the host's. Thrust 3 needs that one as a base to decide the same.
static void findUniversalTags(SourceSearch &Search) {
  std::vector<Place> Uses;
  std::string Imports, Aliases;
  for (const StringRef Category :
       {"input", "output", "forward", "bidirectional", "random_access"}) {
    const std::string Name = Category.str() + "_universal_iterator_tag";
    llvm::append_range(Uses, Search.usesInLibrary("thrust", Name));
    Imports +=
        (Imports.empty() ? "using thrust::" : "\nusing thrust::") + Name + ";";
    Aliases +=
        ("\nusing " + Name + " = Tag<thrust::" + Category +
         "_host_iterator_tag, thrust::" + Category + "_device_iterator_tag>;")
            .str();
  }
  llvm::sort(Uses);
  constexpr StringRef Tags =
      R"(template <class Host, class Device> struct Tag : Host {
  Tag() = default;
  template <class H, class D, class = decltype(Host(H()))> __host__ __device__ Tag(Tag<H, D>) {}
  operator Device() const { return Device(); }
};)";
  HelperPlacer Placer(
      Search,
      {"thrustTags", "thrust/iterator/iterator_categories.h",
       "the categories of iterators for both host and device.",
       "namespace thrustTags {\n" +
           byVersion("THRUST_VERSION >= 300000", Tags + Aliases, Imports) +
           "}\n"});
  for (const Place At : Uses) {
    const Lexed &Code = Search.All[At.File];
    Search
        .report(At, Topic,
                "write a tag that converts to Thrust's host and device tags")
        .Fix = Placer.complete(
        At,
        {replacingName(Code, At.Token, "thrustTags::" + Code.text(At.Token))});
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
      Blocker &Found = Search.report(At, Topic, "use thrust::" + New);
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

static void findOthers(SourceSearch &Search) {
  static constexpr struct {
    StringRef Library, Name, Advice;
  } Table[] = {
      {"thrust", "unary_negate", "write a functor that negates the predicate"},
      {"thrust", "binary_negate", "write a functor that negates the predicate"},
      {"thrust", "null_type", "leave it out of the tuple's arguments"},
      {"thrust", "numeric_limits",
       "use cuda::std::numeric_limits, from <cuda/std/limits>"},
      {"thrust", "optional", "use std::optional on the host"},
      {"cub", "If", "use std::conditional"},
      {"cub", "Equals", "use std::is_same"},
      {"cub", "WARP_ALL", "call __all_sync, with the mask first"},
      {"cub", "WARP_ANY", "call __any_sync, with the mask first"},
      {"cub", "SHFL_IDX_SYNC", "call __shfl_sync, with the mask first"},
      {"cub", "FpLimits",
       "use cuda::std::numeric_limits, from <cuda/std/limits>"},
      {"cub", "Swap", "swap the values through a variable"},
      {"cub", "WARP_BALLOT", "call __ballot_sync, with the mask first"},
      {"cub", "GridBarrier", "use cooperative_groups::this_grid().sync()"},
      {"cub", "DeviceSpmv", "call cusparseSpMV"},
      {"cub", "TexRefInputIterator", "use cub::TexObjInputIterator"},
  };
  for (const auto &[Library, Name, Advice] : Table)
    for (const Place At : Search.usesInLibrary(Library, Name))
      Search.report(At, Topic, Advice);
}

void findThrustNames(SourceSearch &Search) {
  findOperators(Search);
  findUtilities(Search);
  findMacros(Search);
  findIdentity(Search);
  findNegators(Search);
  findUniversalTags(Search);
  findIterators(Search);
  findOthers(Search);
}

} // namespace texmigrate
