// A new mipmapped array often gets the handle of a freed one, with its texels in another place.
#include <cstdio>
#include <vector>

texture<float, 2> pyramid;

__global__ void sample(float *out) { *out = tex2DLod(pyramid, 0.5f, 0.5f, 0); }

static cudaMipmappedArray_t make(float value) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  const std::vector<float> texels(16 * 16, value);
  cudaMipmappedArray_t levels;
  cudaArray_t first;
  cudaMallocMipmappedArray(&levels, &format, make_cudaExtent(16, 16, 0), 4);
  cudaGetMipmappedArrayLevel(&first, levels, 0);
  cudaMemcpy2DToArray(first, 0, 0, texels.data(), 64, 64, 16, cudaMemcpyHostToDevice);
  return levels;
}

int main() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  std::vector<cudaArray_t> others;
  float *out;
  cudaMalloc(&out, sizeof(float));
  int wrong = 0;
  for (int round = 1; round <= 300; ++round) {
    const cudaMipmappedArray_t levels = make(round);
    cudaBindTextureToMipmappedArray(pyramid, levels, format);
    sample<<<1, 1>>>(out);
    float value = 0;
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    wrong += value != round;
    cudaFreeMipmappedArray(levels);
    // It takes the memory that has just come free.
    if (round % 3 == 0) {
      others.emplace_back();
      cudaMallocArray(&others.back(), &format, 16, 16);
    }
  }
  printf("%d wrong, %s\n", wrong, cudaGetErrorName(cudaGetLastError()));
}
