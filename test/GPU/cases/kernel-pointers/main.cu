// Kernels that are launched through pointers, with a rebind before each launch.
#include "../util.h"

texture<float> table;
texture<int> counts;
template <int Index> __global__ void pick(float *out) { *out = tex1Dfetch(table, Index); }
__global__ void counted(float *out) { *out = tex1Dfetch(counts, 1); }
__global__ void constant(float *out) { *out = -1; }

typedef void (*Kernel)(float *);
static const Kernel kernels[2][2] = {{pick<0>, &pick<1>}, {NULL, counted}};
static Kernel kernelFor(int row, int column) { return kernels[row][column] ? kernels[row][column] : constant; }
static void start(Kernel kernel, float *out) { kernel<<<1, 1>>>(out); }

void attach(int first) {
  cudaBindTexture(0, table, ramp(4, first), 16);
  cudaBindTexture(0, counts, ramp<int>(4, 10 * first), 16);
}

int main() {
  float *out = ramp(4, 0);
  for (int i = 0; i < 4; ++i) {
    attach(10 * (i + 1));
    kernelFor(i / 2, i % 2)<<<1, 1>>>(out + i);
  }
  show("getter", out, 4);

  for (int i = 0; i < 2; ++i) {
    void (*chosen)(float *) = nullptr;
    switch (i) {
    case 0:
      chosen = pick<2>;
      break;
    default:
      chosen = pick<3>;
    }
    cudaFuncSetCacheConfig(chosen, cudaFuncCachePreferL1);
    attach(50 + 10 * i);
    (*chosen)<<<1, 1>>>(out + i);
  }
  attach(70);
  start(pick<1>, out + 2);
  attach(80);
  float *last = out + 3;
  void *arguments[1] = {&last};
  cudaLaunchKernel((const void *)kernels[1][1], 1, 1, arguments, 0, 0);
  show("others", out, 4);

  int done = 0;
  for (auto kernel : kernels[0]) {
    attach(90 + 10 * done);
    kernel<<<1, 1>>>(out + done++);
  }
  show("loop", out, 2);

  float *target = out;
  void *values[] = {&target};
  for (; target < out + 2; ++target) {
    attach(110 + 10 * (target - out));
    cudaLaunchKernel((const void *)pick<1>, 1, 1, values, 0, 0);
  }
  show("reused", out, 2);
}
