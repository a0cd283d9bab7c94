// Textures as static members of a class template: one for each instantiation.
#include "../util.h"
#include "reader.cuh"

template <class T> __global__ void read(float *out) { *out = Reader<T>()[2]; }

int main() {
  float *out = ramp(3, 0);
  Reader<float>::bind(ramp(4, 0.5), ramp(4, 10));
  Reader<int>::bind(ramp<int>(4, 100), ramp<int>(4, 1000));
  read<float><<<1, 1>>>(out);
  read<int><<<1, 1>>>(out + 1);
  cudaUnbindTexture(Reader<int>::first);
  read<int><<<1, 1>>>(out + 2);
  show("members", out, 3);
}
