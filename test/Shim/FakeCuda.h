// A CUDA that only keeps books: two devices, their objects, and streams that a
// test lets finish. It is built under the driver's file name, so the shim finds
// it as it would the real one.

#ifndef TEXMIGRATE_TEST_FAKECUDA_H
#define TEXMIGRATE_TEST_FAKECUDA_H

#include <cuda.h>
#include <cuda_runtime.h>
#include <map>
#include <mutex>
#include <string>
#include <vector>

struct CUstream_st {
  unsigned long long Id = 0, Queued = 0, Finished = 0;
  bool IsStalled = false; ///< Otherwise launches finish at once.
  CUgraph Capture = nullptr;
};

struct CUgraph_st {
  std::vector<std::pair<CUhostFn, void *>> Destructors;
  std::vector<unsigned long long> Handles;
};

struct CUarray_st {
  unsigned Flags = 0;
  bool IsFreed = false;
};

struct CUmod_st {
  std::map<std::string, std::pair<void *, size_t>> Variables;
};

namespace fake {

struct Object {
  CUDA_RESOURCE_DESC Resource;
  CUDA_TEXTURE_DESC Sampler;
  CUDA_RESOURCE_VIEW_DESC View;
  std::map<CUstream, unsigned long long> LastLaunch;
};

struct Device {
  unsigned long long Id = 0; ///< Zero until it is used, and after a reset.
  unsigned long long NextHandle = 0;
  std::map<unsigned long long, Object> Objects;
  std::map<CUdeviceptr, unsigned long long> Words; ///< What was copied to it.
  CUstream_st Legacy;
};

struct Counts {
  unsigned Created = 0, Copies = 0, Records = 0;
  unsigned ContextFences = 0; ///< These would break a capture.
  unsigned Calls = 0;
};

struct World {
  std::recursive_mutex Mutex;
  int DriverVersion = 13000;
  Device Devices[2];
  bool FailsToCreate = false, FailsToCopy = false;
  Counts Seen;
  std::string Misuse; ///< What a GPU could have answered with wrong results.
};

World &world();
Device &device();

/// The address of allocation number `Index`. Each has `AllocationBytes`.
constexpr size_t AllocationBytes = 1 << 20;
char *memory(size_t Index);

/// Lives as long as the program.
CUstream newStream();

/// Queues a kernel that reads the object, and returns what that is made from.
Object launch(unsigned long long Handle, CUstream Stream = nullptr);
/// The same for a kernel that takes the handle from a device variable.
Object launchWithGlobal(const void *Handle);

void reset();
void freeArray(CUarray_st &Freed);

} // namespace fake

#endif
