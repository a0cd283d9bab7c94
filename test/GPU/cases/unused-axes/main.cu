// A 1D reference ignored the second axis. An object with a border there blends it into every filtered read.
#include "../util.h"

texture<float, 1> line(0, cudaFilterModeLinear, cudaAddressModeBorder);
__global__ void sample(float *out) { out[threadIdx.x] = tex1D(line, 1.75f * threadIdx.x); }

int main() {
  float *out = ramp(3, 0);
  cudaArray_t array = rampArray(4, 0, 8);
  cudaBindTextureToArray(line, array);
  sample<<<1, 3>>>(out);
  show("line", out, 3);
}
