// Without -rdc, a unit's copy of an extern reference had a blank sampler.
#include "../util.h"

extern texture<float, 2> copy;
extern texture<unsigned char, 2> bytes;
texture<float, 2> own;

__global__ void sample(float *out) {
  out[0] = tex2D(copy, 0.7f, 1.2f);
  out[1] = tex2D(copy, -3, 9);
  out[2] = tex2D(bytes, 1, 1);
  out[3] = tex2D(own, 0.7f, 0.3f);
}

template <class Texel> cudaArray_t square() {
  Texel texels[16];
  for (int i = 0; i < 16; ++i) texels[i] = i * 9 + 1;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
  cudaArray_t array;
  cudaMallocArray(&array, &format, 4, 4);
  cudaMemcpy2DToArray(array, 0, 0, texels, 4 * sizeof(Texel), 4 * sizeof(Texel), 4, cudaMemcpyHostToDevice);
  return array;
}

int main() {
  copy.normalized = own.normalized = 1;
  copy.addressMode[0] = cudaAddressModeBorder;
  bytes.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(copy, square<float>());
  cudaBindTextureToArray(bytes, square<unsigned char>());
  cudaBindTextureToArray(own, square<float>());
  float *out = ramp(4, 0);
  sample<<<1, 1>>>(out);
  show("read", out, 4);
}
