// A CUDA that only keeps books: two devices, their objects, and a queue that a
// test lets finish.

#ifndef TEXMIGRATE_TEST_FAKECUDA_H
#define TEXMIGRATE_TEST_FAKECUDA_H

#include <cuda.h>
#include <cuda_runtime.h>
#include <map>
#include <mutex>
#include <string>

namespace fake {

struct Object {
  CUDA_RESOURCE_DESC Resource;
  CUDA_TEXTURE_DESC Sampler;
  unsigned long LastLaunch = 0;
};

struct Device {
  unsigned long long Id = 0, NextHandle = 0; ///< The id is 0 until the device
                                             ///< is used, and after a reset.
  std::map<unsigned long long, Object> Objects;
  std::map<const void *, unsigned long long> Symbols;
  unsigned long Launched = 0, Finished = 0;
};

struct Array {
  bool Freed = false;
};

struct World {
  std::recursive_mutex Mutex;
  int DriverVersion = 13000;
  Device Devices[2];
  bool FailsToCreate = false, FailsToCopy = false, KeepsUp = false;
  unsigned Created = 0, Copies = 0, Waits = 0;
  std::string
      Misuse; ///< What a real GPU would have answered with wrong results.
};

World &world();
Device &device();

/// The address of allocation number `Index`. Each has `AllocationBytes`.
constexpr size_t AllocationBytes = 1 << 20;
char *memory(size_t Index);

/// Queues a kernel that reads the object, and returns what that is made from.
Object launch(unsigned long long Handle);
void reset();
void freeArray(Array &Freed);

} // namespace fake

#endif
