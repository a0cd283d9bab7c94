// A reference is a plain struct: it can be overwritten whole, before its first bind too. A copy cannot be bound.
#include "../util.h"
#include <cstring>

texture<unsigned char, 2, cudaReadModeNormalizedFloat> first, second, third;
__global__ void sample(float *out) {
  out[0] = 255 * tex2D(first, 1.f, 0.5f);
  out[1] = 255 * tex2D(second, 1.f, 0.5f);
  out[2] = 255 * tex2D(third, 1.f, 0.5f);
}

static void configure(textureReference *to, const textureReference &from, cudaArray_t array) {
  *to = from;
  status("assigned", cudaBindTextureToArray(to, array, &to->channelDesc));
}

int main() {
  float *out = ramp(3, 0);
  cudaArray_t array = rampArray<unsigned char>(4, 4, 10);
  first.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(first, array);
  configure(&second, first, array);
  textureReference *cleared = &third;
  memset(cleared, 0, sizeof *cleared);
  cleared->channelDesc = first.channelDesc;
  status("cleared", cudaBindTextureToArray(cleared, array, &cleared->channelDesc));
  textureReference copy = first;
  printf("copy: %s\n", cudaGetErrorName(cudaBindTextureToArray(&copy, array, &copy.channelDesc)));
  cudaGetLastError();
  sample<<<1, 1>>>(out);
  show("read", out, 3);
}
