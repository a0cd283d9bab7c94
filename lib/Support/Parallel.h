#ifndef TEXMIGRATE_SUPPORT_PARALLEL_H
#define TEXMIGRATE_SUPPORT_PARALLEL_H

#include "Support/LLVM.h"
#include "llvm/Support/ThreadPool.h"
#include <atomic>

namespace texmigrate {

/// Calls `Work` for each index below `Count` on `Jobs` threads; 0 means one for
/// each core.
inline void forEachIndex(size_t Count, unsigned Jobs,
                         function_ref<void(size_t)> Work) {
  const llvm::ThreadPoolStrategy Strategy = llvm::hardware_concurrency(Jobs);
  const size_t Threads =
      std::min<size_t>(Count, Strategy.compute_thread_count());
  std::atomic<size_t> Next = 0;
  auto Drain = [&] {
    for (size_t Index = Next++; Index < Count; Index = Next++)
      Work(Index);
  };
  llvm::DefaultThreadPool Pool(Strategy);
  for (size_t I = 1; I < Threads; ++I)
    Pool.async(Drain);
  Drain();
}

} // namespace texmigrate

#endif
