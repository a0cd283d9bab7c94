#include "volume.cuh"

__device__ float integrateRay(float2 start, float2 step) {
  float sum = 0;
  for (int i = 0; i < side; ++i) sum += tex3D(volume, start.x + i * step.x, start.y + i * step.y, side / 2);
  return sum;
}
