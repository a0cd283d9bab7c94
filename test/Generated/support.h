// What the generated programs share. No texture references in here.
// Each program has a copy, so `#pragma once` would not do.
#ifndef GENERATED_SUPPORT_H
#define GENERATED_SUPPORT_H
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <vector>

enum { threads = 32, wordsOfLaunch = threads * 4, mostLaunches = 40 };

inline unsigned &countedCalls() {
  static unsigned calls;
  return calls;
}

/// Shows whether a call still goes through the project's macro.
inline cudaError_t counted(cudaError_t status) {
  ++countedCalls();
  return status;
}

/// Floats are kept finite; other channels take any bits.
inline std::vector<unsigned> noise(size_t bytes, unsigned seed, bool floats) {
  std::vector<unsigned> words(bytes / 4 + 1);
  for (unsigned &word : words) {
    seed = seed * 1664525u + 1013904223u;
    const float value = int(seed >> 8) / 65536.f - 128;
    word = seed ^ (seed >> 15);
    if (floats) memcpy(&word, &value, sizeof word);
  }
  return words;
}

/// The driver unmaps a pool when its last block is freed, which would slow down a run of many programs.
inline void keepMemoryMapped() {
  void *memory;
  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMalloc(&memory, 512);
  cudaMallocArray(&array, &format, 4, 4);
}

/// Memory and streams of one program, and the hashes of what its launches wrote.
class Run {
public:
  cudaStream_t streams[3] = {};
  int turn = 0;

  explicit Run(int number) : number(number) {
    cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&streams[2], cudaStreamNonBlocking);
    results = memory<unsigned>(wordsOfLaunch * mostLaunches, 0);
  }

  ~Run() {
    const cudaError_t launched = cudaGetLastError(), finished = cudaDeviceSynchronize();
    std::vector<unsigned> words(wordsOfLaunch * launches);
    cudaMemcpy(words.data(), results, words.size() * 4, cudaMemcpyDeviceToHost);
    printf("program %d: errors %d %d %d, ", number, bindErrors, launched, finished);
    printf("turns %d, calls %u, notes %x, launches", turn, countedCalls() - firstCall, notes);
    for (int launch = 0; launch < launches; ++launch) {
      unsigned hash = 2166136261u;
      for (int i = 0; i < wordsOfLaunch; ++i) hash = (hash ^ words[launch * wordsOfLaunch + i]) * 16777619u, hash ^= hash >> 13;
      printf(" %08x", hash);
    }
    printf("\n");
    fflush(stdout);
    // After a fault every later program fails alike, and would agree without testing anything.
    if (finished != cudaSuccess) exit(1);
    // Textures stay bound to what is freed here, as in many real programs.
    for (void *pointer : allocations) cudaFree(pointer);
    for (cudaArray_t each : arrays) cudaFreeArray(each);
    for (cudaMipmappedArray_t each : pyramids) cudaFreeMipmappedArray(each);
    cudaStreamDestroy(streams[1]);
    cudaStreamDestroy(streams[2]);
  }

  unsigned *out() { return results + wordsOfLaunch * launches++; }
  cudaStream_t nextStream() { return streams[turn++ % 3]; }
  void expect(cudaError_t error) { bindErrors += error != cudaSuccess; }
  void note(int value) { notes = notes * 31 + value + 1; }

  template <class T> T *memory(size_t count, unsigned seed) {
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    cudaMemcpy(pointer, noise(count * sizeof(T), seed, isFloat<T>()).data(), count * sizeof(T), cudaMemcpyHostToDevice);
    allocations.push_back(pointer);
    return pointer;
  }

  template <class T> cudaArray_t array(size_t width, size_t height, size_t depth, unsigned flags, unsigned seed) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    arrays.emplace_back();
    cudaMalloc3DArray(&arrays.back(), &format, make_cudaExtent(width, height, depth), flags);
    fill<T>(arrays.back(), width, height, depth, seed);
    return arrays.back();
  }

  template <class T> cudaMipmappedArray_t pyramid(unsigned seed) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    pyramids.emplace_back();
    cudaMallocMipmappedArray(&pyramids.back(), &format, make_cudaExtent(16, 16, 0), 4);
    for (unsigned level = 0; level < 4; ++level) {
      cudaArray_t each;
      cudaGetMipmappedArrayLevel(&each, pyramids.back(), level);
      fill<T>(each, 16 >> level, 16 >> level, 0, seed + level);
    }
    return pyramids.back();
  }

private:
  template <class T> static bool isFloat() { return cudaCreateChannelDesc<T>().f == cudaChannelFormatKindFloat; }

  template <class T> static void fill(cudaArray_t target, size_t width, size_t height, size_t depth, unsigned seed) {
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(width, height ? height : 1, depth ? depth : 1);
    std::vector<unsigned> words = noise(width * copy.extent.height * copy.extent.depth * sizeof(T), seed, isFloat<T>());
    copy.srcPtr = make_cudaPitchedPtr(words.data(), width * sizeof(T), width, copy.extent.height);
    copy.dstArray = target;
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
  }

  int number, launches = 0, bindErrors = 0;
  unsigned notes = 0, firstCall = countedCalls();
  unsigned *results;
  std::vector<void *> allocations;
  std::vector<cudaArray_t> arrays;
  std::vector<cudaMipmappedArray_t> pyramids;
};

#ifdef __CUDACC__
/// Mixes the bits of a texel into a thread's four words.
template <class T> __device__ void record(unsigned *out, T texel) {
  unsigned words[4] = {};
  memcpy(words, &texel, sizeof texel);
  for (int i = 0; i < 4; ++i) out[4 * threadIdx.x + i] = out[4 * threadIdx.x + i] * 31 + words[i];
}

/// Keeps the launches behind it queued while the host goes on.
template <int = 0> __global__ void stall() {
  for (const long long start = clock64(); clock64() - start < 1000000;) {
  }
}
#endif
#endif
