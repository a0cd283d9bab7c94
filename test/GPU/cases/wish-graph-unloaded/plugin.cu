#include "../util.h"

texture<float, 2> image;
static __global__ void sample(float *out) { *out = tex2D(image, 0.5f, 0.5f); }

extern "C" void record(cudaStream_t stream, cudaArray_t array, float *out) {
  cudaBindTextureToArray(image, array);
  sample<<<1, 1, 0, stream>>>(out);
}
