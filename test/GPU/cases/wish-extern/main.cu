// Never worked with references: one texture for several files, without -rdc.
#include "../util.h"
#include "shared.cuh"

const texture<float, 1> table;
static __global__ void read(float *out) { *out = tex1Dfetch(table, 1); }

int main() {
  float *out = ramp(2, 0);
  cudaBindTexture(0, table, ramp(4, 10), 16);
  read<<<1, 1>>>(out);
  readElsewhere(out + 1);
  show("shared", out, 2);
}
