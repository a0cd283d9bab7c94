#pragma once

const int side = 32;

extern texture<float, 3, cudaReadModeElementType> volume;

/// Binds a cube of `side` voxels. The caller frees the array.
cudaArray_t loadVolume(const float *voxels);

/// The integral along a ray through the middle slice.
__device__ float integrateRay(float2 start, float2 step);
