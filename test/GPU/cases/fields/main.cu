// Fields are read, saved and restored, copied between textures, and written through their address.
#include "../util.h"

texture<float, 2> image, other;
texture<float, 1> neverRead;
texture<float, 2> halves(0, cudaFilterModePoint, cudaAddressModeBorder, cudaCreateChannelDescHalf());
__global__ void sample(float *out) {
  out[0] = tex2D(image, 5.25f, 0.5f);
  out[1] = tex2D(other, 1.25f, 0.5f);
}

static void describe(const textureReference &any) { printf("modes %d %d\n", any.filterMode, any.addressMode[0]); }

int main() {
  float *out = ramp(2, 0);
  cudaArray_t array = rampArray(4, 4, 1);
  cudaGetChannelDesc(&other.channelDesc, array);
  cudaBindTextureToArray(image, array);
  cudaBindTextureToArray(other, array, other.channelDesc);
  status("bound, never read", cudaBindTexture(0, neverRead, out));

  const auto saved = image.addressMode[0];
  image.addressMode[0] = cudaAddressModeBorder;
  image.filterMode = cudaFilterModeLinear;
  other.filterMode = image.filterMode;
  describe(image);
  sample<<<1, 1>>>(out);
  show("border", out, 2);
  image.addressMode[0] = saved;
  sample<<<1, 1>>>(out);
  show("restored", out, 2);
  printf("formats %d %d %d\n", image.channelDesc.x, halves.channelDesc.x, halves.addressMode[2]);
}
