// Ways to a fetch that are not a plain launch and plain calls.
#include "../util.h"

texture<float> first;
texture<int> second;

extern "C" __global__ void plainName(float *out) { *out = tex1Dfetch(first, 1); }

__global__ void withLambdas(float *out) {
  auto read = [&](int i) { return [=] { return tex1Dfetch(first, i); }(); };
  *out = read(2) + read(3);
}

template <class T> T texel(int i);
template <> __device__ float texel(int i) { return tex1Dfetch(first, i); }
template <> __device__ int texel(int i) { return tex1Dfetch(second, i); }
template <class T> __global__ void specialized(float *out) { *out = texel<T>(4); }

struct First { __device__ float operator()(int i) const { return tex1Dfetch(first, i); } };
struct Second { __device__ float operator()(int i) const { return tex1Dfetch(second, i); } };
template <class Reader> __global__ void withReader(float *out) {
  Reader read;
  *out = read(5);
}
template <class Reader> void launchReader(float *out) { withReader<Reader><<<1, 1>>>(out); }

__global__ void byArray(float *out, int i) { *out = tex1Dfetch(first, i) + tex1Dfetch(second, i); }

int main() {
  float *out = ramp(8, 0), *target = out + 6;
  cudaBindTexture(0, first, ramp(8, 10), 32);
  cudaBindTexture(0, second, ramp<int>(8, 100), 32);
  plainName<<<1, 1>>>(out);
  withLambdas<<<1, 1>>>(out + 1);
  specialized<float><<<1, 1>>>(out + 2);
  specialized<int><<<1, 1>>>(out + 3);
  launchReader<First>(out + 4);
  launchReader<Second>(out + 5);

  int index = 6;
  void *before[] = {&target, &index};
  cudaLaunchKernel((const void *)byArray, 1, 1, before, 0, 0);
  ++target;
  cudaBindTexture(0, first, ramp(8, 20), 32);
  void *after[] = {&target, &index};
  cudaLaunchKernel((const void *)byArray, 1, 1, after, 0, 0);
  show("read", out, 8);
}
