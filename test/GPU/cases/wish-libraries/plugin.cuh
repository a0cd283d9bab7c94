// The body of both libraries.
#include "../util.h"

texture<float, 1> table;
thread_local texture<float, 1> perThread;
static __global__ void read(float *out) { *out = tex1Dfetch(table, 1) + tex1Dfetch(perThread, 1); }

extern "C" void bindTable(float first) { cudaBindTexture(0, table, ramp(4, first), 16); }
extern "C" void readBoth(const char *label, float first) {
  float *out = ramp(1, 0);
  cudaBindTexture(0, perThread, ramp(4, first), 16);
  read<<<1, 1>>>(out);
  show(label, out);
}
