// A kernel reads the texture of the unit that defines it, not that of the unit that launches it.
#include "../util.h"
#include "table.cuh"

static __global__ void own(float *out) { *out = tex1Dfetch(table, 0); }

int main() {
  float *out = ramp(2, 0);
  bindKernelsCopy(ramp(4, 10));
  cudaBindTexture(0, table, ramp(4, 20));
  lookUp<<<1, 1>>>(out);
  own<<<1, 1>>>(out + 1);
  show("copies", out, 2);
}
