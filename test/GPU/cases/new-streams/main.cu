// A binding also holds for streams and threads that are made after it, and arrays can be rebound without end.
#include "../util.h"
#include <thread>

texture<float, 2> image;
__global__ void add(float *out) { *out += tex2D(image, 0.5f, 0.5f); }

int main() {
  float *out = upload(std::vector<float>(3));
  cudaArray_t arrays[] = {rampArray(4, 4, 1), rampArray(4, 4, 2)};
  cudaBindTextureToArray(image, arrays[0]);
  cudaDeviceSynchronize();
  stall<<<1, 1>>>();
  cudaBindTextureToArray(image, arrays[1]);
  cudaStream_t late;
  cudaStreamCreateWithFlags(&late, cudaStreamNonBlocking);
  add<<<1, 1, 0, late>>>(out);
  std::thread([&] { add<<<1, 1>>>(out + 1); }).join();
  stall<<<1, 1, 0, late>>>();
  for (int i = 0; i < 40000; ++i) {
    cudaBindTextureToArray(image, arrays[i % 2]);
    add<<<1, 1, 0, late>>>(out + 2);
  }
  show("sums", out, 3);
}
