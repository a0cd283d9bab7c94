// Names that Thrust 3, in CUDA 13, no longer has, and those of CUB that get
// only advice.

#include "Fixups/LibraryNames.h"
#include "Fixups/Rules.h"

namespace texmigrate {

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
        .report(At, LibraryTopic,
                "write a tag that converts to Thrust's host and device tags")
        .Fix = Placer.complete(
        At,
        {replacingName(Code, At.Token, "thrustTags::" + Code.text(At.Token))});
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
      Search.report(At, LibraryTopic, Advice);
}

void findThrustNames(SourceSearch &Search) {
  findIdentity(Search);
  findNegators(Search);
  findUniversalTags(Search);
  findOthers(Search);
}

} // namespace texmigrate
