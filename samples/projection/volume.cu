#include "volume.cuh"

texture<float, 3, cudaReadModeElementType> volume;

cudaArray_t loadVolume(const float *voxels) {
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(side, side, side);
  cudaMalloc3DArray(&copy.dstArray, &volume.channelDesc, copy.extent);
  copy.srcPtr = make_cudaPitchedPtr(const_cast<float *>(voxels), side * sizeof(float), side, side);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);

  volume.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(volume, copy.dstArray);
  return copy.dstArray;
}
