// Surface references took any type of the right size, and an explicit size. Objects do not.
#include "../util.h"

struct alignas(8) Pair { float a, b; };
surface<void, cudaSurfaceType2D> wide;
surface<void, 1> row;

__global__ void write() {
  surf2Dwrite(1.5, wide, 0, 0);
  surf2Dwrite(Pair{2, 3}, wide, 8, 0);
  surf1Dwrite(4.f, row, 4, 4, cudaBoundaryModeZero);
}

__global__ void read(float *out) {
  out[0] = surf2Dread<double>(wide, 0, 0);
  Pair pair;
  surf2Dread(&pair, wide, 8, 0);
  out[1] = pair.a * pair.b;
  surf1Dread(out + 2, row, 4, 4);
}

int main() {
  float *out = ramp(3, 0);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int2>();
  cudaArray_t array;
  cudaMallocArray(&array, &format, 4, 4, cudaArraySurfaceLoadStore);
  cudaBindSurfaceToArray(wide, array);
  cudaBindSurfaceToArray(row, rampArray(4, 0, 0, cudaArraySurfaceLoadStore));
  write<<<1, 1>>>();
  read<<<1, 1>>>(out);
  show("types", out, 3);
}
