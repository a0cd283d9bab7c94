// SPDX-License-Identifier: MIT-0
//
// What differs between compilers: symbol visibility, a lock and a counter.

#ifndef TEXSHIM_DETAIL_PLATFORM_H
#define TEXSHIM_DETAIL_PLATFORM_H

// Each shared library keeps its copy of the shim to itself, so that different
// versions coexist and a library can be unloaded.
#if defined(__GNUC__) && !defined(_WIN32)
#define TEXSHIM_LOCAL __attribute__((visibility("hidden")))
#else
#define TEXSHIM_LOCAL
#endif

// A reference drew no warning in a configuration that did not use it.
#ifdef __GNUC__
#define TEXSHIM_MAYBE_UNUSED __attribute__((unused))
#else
#define TEXSHIM_MAYBE_UNUSED
#endif

// <mutex> and <atomic> double the time that nvcc takes for a small file.
#if defined(__GNUC__) && !defined(_WIN32) && !defined(TEXSHIM_STD_THREADS)
#include <pthread.h>
#define TEXSHIM_PTHREADS
#else
#include <atomic>
#include <mutex>
#endif

#include <stdlib.h>
#include <string.h>

namespace texshim {
namespace TEXSHIM_LOCAL detail {

#ifdef TEXSHIM_PTHREADS
struct Mutex {
  pthread_mutex_t native = PTHREAD_MUTEX_INITIALIZER;
  void lock() { pthread_mutex_lock(&native); }
  void unlock() { pthread_mutex_unlock(&native); }
};
typedef int Counter;
inline int add(Counter &counter, int step) { return __atomic_add_fetch(&counter, step, __ATOMIC_ACQ_REL); }
#else
typedef std::mutex Mutex;
typedef std::atomic<int> Counter;
inline int add(Counter &counter, int step) { return counter += step; }
#endif

class Lock {
public:
  explicit Lock(Mutex &mutex) : held(&mutex) { held->lock(); }
  Lock(const Lock &) = delete;
  Lock &operator=(const Lock &) = delete;
  ~Lock() { held->unlock(); }

  void trade(Mutex &other) {
    if (held == &other) return;
    held->unlock();
    held = &other;
    held->lock();
  }

private:
  Mutex *held;
};

/// A zeroed record, or null: the shim never throws. Release it with free().
template <class Record> Record *allocate() { return static_cast<Record *>(calloc(1, sizeof(Record))); }

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim

#endif
