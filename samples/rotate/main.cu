// Rotates a test card, and writes it to rotated.pgm.
#include <cstdio>
#include <vector>

const int side = 256;

texture<unsigned char, 2, cudaReadModeNormalizedFloat> card;

__device__ float sampleTurned(float u, float v, float cosine, float sine) {
  return tex2D(card, u * cosine - v * sine + 0.5f, u * sine + v * cosine + 0.5f);
}

__global__ void rotate(unsigned char *picture, float cosine, float sine) {
  const float u = (threadIdx.x + 0.5f) / side - 0.5f, v = (blockIdx.x + 0.5f) / side - 0.5f;
  picture[blockIdx.x * side + threadIdx.x] = __float2int_rn(255 * sampleTurned(u, v, cosine, sine));
}

int main() {
  std::vector<unsigned char> pixels(side * side);
  for (int y = 0; y < side; ++y)
    for (int x = 0; x < side; ++x) pixels[y * side + x] = (x / 32 + y / 32) % 2 ? 255 : x / 2;

  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned char>();
  cudaMallocArray(&array, &format, side, side);
  cudaMemcpy2DToArray(array, 0, 0, pixels.data(), side, side, side, cudaMemcpyHostToDevice);
  card.normalized = true;
  card.filterMode = cudaFilterModeLinear;
  card.addressMode[0] = card.addressMode[1] = cudaAddressModeBorder;
  cudaBindTextureToArray(card, array);

  unsigned char *picture;
  cudaMalloc(&picture, pixels.size());
  rotate<<<side, side>>>(picture, 0.8f, 0.6f);
  cudaUnbindTexture(card);
  if (cudaMemcpy(pixels.data(), picture, pixels.size(), cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  cudaFreeArray(array);
  cudaFree(picture);

  FILE *file = fopen("rotated.pgm", "wb");
  if (!file) return 1;
  fprintf(file, "P5 %d %d 255\n", side, side);
  fwrite(pixels.data(), 1, pixels.size(), file);
  fclose(file);
  long brightness = 0;
  for (unsigned char pixel : pixels) brightness += pixel;
  printf("wrote rotated.pgm: corner %d, mean %ld\n", pixels[0], brightness / (side * side));
}
