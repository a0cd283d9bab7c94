// Rarer failures, and sizes at the edges of an allocation.
#include "../util.h"

struct Pair { float a, b; };
texture<float, 1> line;
texture<float, 2> plane;
texture<Pair, 1> pairs;
surface<void, 2> canvas;
__device__ float table[64];
__global__ void fetch(float *out, int i) { *out = tex1Dfetch(line, i); }

int main() {
  float *out = ramp(1, 0), *data = ramp(256, 1);
  size_t offset = 9;
  status("no format", cudaBindTexture(0, pairs, data, 64));
  status("no array", cudaBindTextureToArray(plane, (cudaArray_t)0));
  status("one row, wider than the pitch", cudaBindTexture2D(0, plane, data, 16, 1, 32));
  status("no columns", cudaBindTexture2D(0, plane, data, 0, 2, 32));
  status("plain array as surface", cudaBindSurfaceToArray(canvas, rampArray(4, 4, 0)));
  cudaBindTextureToArray(plane, rampArray(4, 4, 0));
  printf("offset of an array: %s\n", cudaGetErrorName(cudaGetTextureAlignmentOffset(&offset, plane)));
  const textureReference *none = 0;
  printf("no reference: %s\n", cudaGetErrorName(cudaUnbindTexture(none)));
  cudaGetLastError();

  status("huge size", cudaBindTexture(0, line, data, (size_t)-1));
  fetch<<<1, 1>>>(out, 255);
  show("last", out);
  status("no size", cudaBindTexture(0, line, data, 0));
  fetch<<<1, 1>>>(out, 0);
  show("first", out);

  void *symbol;
  cudaGetSymbolAddress(&symbol, table);
  cudaMemcpy(symbol, data, sizeof table, cudaMemcpyDeviceToDevice);
  status("a __device__ array", cudaBindTexture(&offset, line, symbol));
  fetch<<<1, 1>>>(out, 63 + offset / 4);
  show("symbol", out);

  float *managed, *pooled;
  cudaMallocManaged(&managed, 16);
  managed[3] = 7;
  status("managed", cudaBindTexture(0, line, managed));
  fetch<<<1, 1>>>(out, 3);
  show("managed", out);
  cudaMallocAsync(&pooled, 16, 0);
  cudaMemcpy(pooled, data, 16, cudaMemcpyDeviceToDevice);
  status("pooled", cudaBindTexture(0, line, pooled));
  fetch<<<1, 1>>>(out, 4);
  show("past the pooled", out);
}
