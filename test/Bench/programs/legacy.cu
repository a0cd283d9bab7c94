// Built as it is with CUDA 11.8, and converted to each form.
#include "timing.h"
#include <sys/resource.h>
#include <thread>

texture<float, 1> line;
texture<float, 2> plane;

__global__ void touchLine(float *out) { *out = tex1Dfetch(line, 0); }
__global__ void touchPlane(float *out) { *out = tex2D(plane, 0, 0); }

__global__ void gather(float *out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < 64; ++i) out[thread + (i % 8) * (1 << 20)] = tex1Dfetch(line, thread + i * 4096);
}

__global__ void stencil(float *out) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int dy = -3; dy <= 3; ++dy)
    for (int dx = -3; dx <= 3; ++dx) sum += tex2D(plane, x + 0.7f * dx, y + 0.7f * dy);
  out[y * side + x] = sum;
}

__global__ void linger(float *out) {
  for (const long long start = clock64(); clock64() - start < 40000000;) {
  }
  *out = tex1Dfetch(line, 0);
}

static long residentKiB() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static void timeKernels(const Data &data) {
  cudaFuncAttributes attributes;
  cudaBindTexture(0, line, data.memory[0]);
  report("gather-kernel", 200, [&](int) { gather<<<4096, 256>>>(data.out); });
  cudaFuncGetAttributes(&attributes, gather);
  printf("gather-registers %d\n", attributes.numRegs);
  plane.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(plane, data.arrays[0]);
  report("stencil-kernel", 40, [&](int) { stencil<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(data.out); });
  cudaFuncGetAttributes(&attributes, stencil);
  printf("stencil-registers %d\n", attributes.numRegs);
  cudaUnbindTexture(plane);
}

static void timeRebinds(const Data &data) {
  report("unchanged", rounds, [&](int) { touchLine<<<1, 1>>>(data.out); });
  report("linear-no-unbind", rounds, [&](int i) {
    cudaBindTexture(0, line, data.memory[i % 2], 4096);
    touchLine<<<1, 1>>>(data.out);
  });
  report("linear", rounds, [&](int i) {
    cudaBindTexture(0, line, data.memory[i % 2], 4096);
    touchLine<<<1, 1>>>(data.out);
    cudaUnbindTexture(line);
  });
  report("pitched", rounds, [&](int i) {
    cudaBindTexture2D(0, plane, data.memory[i % 2], 64, 64, 256);
    touchPlane<<<1, 1>>>(data.out);
    cudaUnbindTexture(plane);
  });
  report("array", rounds, [&](int i) {
    cudaBindTextureToArray(plane, data.arrays[i % 2]);
    touchPlane<<<1, 1>>>(data.out);
    cudaUnbindTexture(plane);
  });
}

static void timeStreams(const Data &data) {
  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  auto start = [&](int i) {
    cudaBindTexture(0, line, data.memory[i], 4096);
    linger<<<1, 1, 0, streams[i]>>>(data.out);
  };
  report("one-stream", 1, [&](int) { start(0); });
  report("two-streams", 1, [&](int) { start(0), start(1); });
  start(0);
  printf("behind-a-kernel %f\n", microseconds([&] { cudaBindTexture(0, line, data.memory[1], 8192); }));
  cudaDeviceSynchronize();
}

static void timeLoad(const Data &data, int binds) {
  report("eight-threads", 1, [&](int) {
    std::vector<std::thread> threads;
    for (int thread = 0; thread < 8; ++thread)
      threads.emplace_back([&] {
        for (int i = 0; i < rounds / 8; ++i) {
          cudaBindTexture(0, line, data.memory[i % 2], 4096);
          touchLine<<<1, 1>>>(data.out);
        }
      });
    for (std::thread &thread : threads) thread.join();
  });
  long early = 0;
  for (int i = 1; i <= binds; ++i) {
    cudaBindTexture(0, line, data.memory[0], 4 * size_t(i));
    if (i % 16 == 0) touchLine<<<1, 1>>>(data.out);
    if (i == binds / 10) early = residentKiB();
  }
  if (binds) printf("growth-kib %ld\n", residentKiB() - early);
}

int main(int count, char **arguments) {
  const Data data;
  timeKernels(data);
  timeRebinds(data);
  timeStreams(data);
  timeLoad(data, count > 1 ? atoi(arguments[1]) : 0);
}
