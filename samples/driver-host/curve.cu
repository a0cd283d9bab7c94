// Compiled with `nvcc -ptx`, and loaded by main.cpp.
texture<float, 1> curve;

extern "C" __global__ void applyCurve(float *levels) { levels[threadIdx.x] = tex1D(curve, levels[threadIdx.x]); }
