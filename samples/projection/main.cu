// Projects a box onto a row of detectors, from the front and at an angle.
#include "volume.cuh"
#include <cstdio>
#include <vector>

const int detectors = 8;

__global__ void project(float *row, float2 direction) {
  const float across = (threadIdx.x + 0.5f) * side / detectors - side / 2, back = 0.5f - side / 2;
  const float2 start = {side / 2 + across * direction.y + back * direction.x,
                        side / 2 - across * direction.x + back * direction.y};
  row[threadIdx.x] = integrateRay(start, direction);
}

int main() {
  std::vector<float> voxels(side * side * side);
  for (size_t i = 0; i < voxels.size(); ++i) voxels[i] = i % side >= 8 && i % side < 24 && i / side % side / 8 == 1;
  cudaArray_t array = loadVolume(voxels.data());

  float *row;
  cudaMallocManaged(&row, detectors * sizeof(float));
  for (const float2 direction : {float2{0, 1}, float2{0.6f, 0.8f}}) {
    project<<<1, detectors>>>(row, direction);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    for (int i = 0; i < detectors; ++i) printf("%5.1f", row[i]);
    printf("\n");
  }
  cudaFreeArray(array);
}
