// Thrust's experimental allocator of page-locked memory. The one that Thrust
// has now hands out pointers of a class of its own, so the fix defines the old
// one.

#include "Fixups/LibraryNames.h"
#include "Fixups/Rules.h"

namespace texmigrate {

static Helper allocatorHelper() {
  return {"ThrustPinnedAllocator", "cuda_runtime_api.h",
          "an allocator of page-locked host memory.",
          R"(#include <new>
template <class T> struct ThrustPinnedAllocator {
  using value_type = T;
  using pointer = T *;
  using const_pointer = const T *;
  using reference = T &;
  using const_reference = const T &;
  using size_type = size_t;
  using difference_type = decltype(pointer() - pointer());
  template <class U> struct rebind { using other = ThrustPinnedAllocator<U>; };
  ThrustPinnedAllocator() = default;
  template <class U> ThrustPinnedAllocator(const ThrustPinnedAllocator<U> &) {}
  size_t max_size() const { return size_t(-1) / sizeof(T); }
  T *allocate(size_t count) {
    void *memory = nullptr;
    if (count <= max_size() && cudaMallocHost(&memory, count * sizeof(T)) == cudaSuccess) return static_cast<T *>(memory);
    cudaGetLastError();
    throw std::bad_alloc();
  }
  void deallocate(T *memory, size_t) { cudaFreeHost(memory); }
  bool operator==(const ThrustPinnedAllocator &) const { return true; }
  bool operator!=(const ThrustPinnedAllocator &) const { return false; }
};
)"};
}

void findPinnedAllocators(SourceSearch &Search) {
  const Helper Allocator = allocatorHelper();
  HelperPlacer Placer(Search, Allocator);
  for (const Place At : Search.mentions("pinned_allocator")) {
    const Lexed &Code = Search.All[At.File];
    const TokenId Start = Code.qualifiedStart(At.Token);
    const std::string Name = Code.spell({Start, At.Token});
    if (!StringRef(Name).contains("thrust::") ||
        !StringRef(Name).contains("experimental::") ||
        !Search.outsideHeaders(Search.All.companions(At.File))
             .contains("thrust/system/cuda/experimental/pinned_allocator.h"))
      continue;
    Blocker &Found = Search.report(
        At, LibraryTopic, "write an allocator that calls cudaMallocHost");
    if (!Code.isInUsingDeclaration(At.Token))
      Found.Fix =
          Placer.complete(At, {replacingName(Code, At.Token, Allocator.Name)});
  }
}

} // namespace texmigrate
