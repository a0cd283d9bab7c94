// Each program prints lines of "name value". Times are in microseconds.
#pragma once
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cuda_runtime.h>
#include <vector>

enum { side = 4096, rounds = 4000 };

template <class Work> double microseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// The median of 7 batches, for each call of `round`; -1 if a CUDA call failed.
template <class Round> void report(const char *name, int count, Round round) {
  std::vector<double> batches;
  for (int batch = 0; batch < 8; ++batch)
    batches.push_back(microseconds([&] {
      for (int i = 0; i < count; ++i) round(i);
      cudaDeviceSynchronize();
    }));
  std::sort(batches.begin() + 1, batches.end());
  printf("%s %f\n", name, cudaGetLastError() ? -1 : batches[4] / count);
}

struct Data {
  float *memory[2], *out;
  cudaArray_t arrays[2];

  Data() {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMalloc(&out, sizeof(float) * side * side);
    for (int i = 0; i < 2; ++i) {
      cudaMalloc(&memory[i], sizeof(float) * side * side);
      cudaMemset(memory[i], 0, sizeof(float) * side * side);
      cudaMallocArray(&arrays[i], &format, side, side);
      cudaMemcpy2DToArray(arrays[i], 0, 0, memory[i], 4 * side, 4 * side, side, cudaMemcpyDeviceToDevice);
    }
  }
};
