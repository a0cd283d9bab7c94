// New arrays get the handles of freed ones, in other memory: plain arrays, surfaces, mipmaps and their levels.
#include "../util.h"

texture<float, 2> plain, mipmap, level;
surface<void, 2> canvas;
__global__ void sample(float *out) {
  out[0] += tex2D(plain, 0.5f, 0.5f);
  out[1] += surf2Dread<float>(canvas, 0, 0);
  out[2] += tex2DLod(mipmap, 0.f, 0.f, 0.f);
  out[3] += tex2D(level, 0.5f, 0.5f);
}

int main() {
  float *out = upload(std::vector<float>(4));
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  mipmap.normalized = 1;
  for (int i = 1; i <= 200; ++i) {
    const int side = 8 << i % 7;
    cudaArray_t array = rampArray(side, side, i, cudaArraySurfaceLoadStore), first;
    cudaMipmappedArray_t levels;
    cudaMallocMipmappedArray(&levels, &format, make_cudaExtent(side, side, 0), 2);
    cudaGetMipmappedArrayLevel(&first, levels, 0);
    cudaMemcpy2DArrayToArray(first, 0, 0, array, 0, 0, side * sizeof(float), side);
    cudaBindTextureToArray(plain, array);
    cudaBindSurfaceToArray(canvas, array);
    cudaBindTextureToMipmappedArray(mipmap, levels);
    cudaBindTextureToArray(level, first);
    sample<<<1, 1>>>(out);
    cudaFreeArray(array);
    cudaFreeMipmappedArray(levels);
    if (i % 3 == 0) ramp(side * side, -1000); // Takes the memory that was freed.
  }
  show("sums", out, 4);
}
