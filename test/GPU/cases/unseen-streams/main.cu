// Launches stay queued through many rebinds, on streams that the shim is not told of or never sees again.
#include "../util.h"

texture<float, 2> image;
__global__ void sample(float *out) { *out += tex2D(image, 0.5f, 0.5f); }

int main() {
  float *out = upload(std::vector<float>(4));
  cudaArray_t arrays[] = {rampArray(4, 4, 10), rampArray(4, 4, 20), rampArray(4, 4, 1)};
  cudaStream_t streams[2], *next = streams;
  cudaBindTextureToArray(image, arrays[2]);
  sample<<<1, 1>>>(out + 2);
  for (cudaStream_t &stream : streams) {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int i = 0; i < 30; ++i) stall<<<1, 1, 0, stream>>>();
  }
  cudaBindTextureToArray(image, arrays[0]);
  sample<<<1, 1, 0, *next++>>>(out);
  cudaBindTextureToArray(image, arrays[1]);
  sample<<<1, 1, 0, streams[1]>>>(out + 1);
  cudaStreamDestroy(streams[1]);

  // The bias changes nothing that is read here, but makes each binding differ.
  for (int i = 0; i < 40000; ++i) {
    image.mipmapLevelBias = i * 1e-6f;
    cudaBindTextureToArray(image, arrays[2]);
    sample<<<1, 1>>>(out + 2);
  }
  for (int i = 0; i < 600; ++i) {
    cudaStream_t once;
    cudaStreamCreate(&once);
    image.mipmapLevelBias = i * 1e-6f;
    cudaBindTextureToArray(image, arrays[2]);
    sample<<<1, 1, 0, once>>>(out + 3);
    cudaStreamSynchronize(once);
    cudaStreamDestroy(once);
  }
  show("sums", out, 4);
}
