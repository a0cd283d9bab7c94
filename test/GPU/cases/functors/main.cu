// Functors that hold the handle, and are handed to Thrust and to kernels. Each follows a rebind, which a handle from an
// earlier moment would miss.
#include "../util.h"
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

texture<float, 1> table;
texture<int, 1> order;

__device__ float entry(int i) { return tex1Dfetch(table, i); }

struct Scaled {
  float by;
  __host__ __device__ Scaled(float by) : by(by) {}
  __device__ float operator()(int i) const { return by * entry(i); }
};

struct Ordered {
  typedef float result_type;
  __device__ float operator()(int i) const { return tex1Dfetch(table, tex1Dfetch(order, i)); }
};

struct Store {
  float *out;
  int shift;
  __device__ void operator()(int i) const { out[i] = tex1Dfetch(table, i + shift); }
};

template <class Read> __global__ void copy(Read read, float *out) { out[threadIdx.x] = read(threadIdx.x); }

int main() {
  float *out = ramp(4, 0);
  const thrust::counting_iterator<int> zero(0);
  cudaBindTexture(0, order, upload<int>({3, 1, 2, 0}), 16);
  for (int turn = 1; turn <= 2; ++turn) {
    cudaBindTexture(0, table, ramp(8, 10 * turn), 32);
    thrust::transform(thrust::device, zero, zero + 4, out, Scaled(2));
    show("constructor", out, 4);
    thrust::for_each(thrust::device, zero, zero + 4, Store{out, 4});
    show("aggregate", out, 4);
    const auto first = thrust::make_transform_iterator(zero, Ordered());
    printf("iterator: %g\n", thrust::reduce(thrust::device, first, first + 2));
  }

  // It is made before the binds.
  Ordered kept;
  for (int turn = 3; turn <= 4; ++turn) {
    cudaBindTexture(0, table, ramp(8, 10 * turn), 32);
    copy<<<1, 4>>>(kept, out);
    show("kept", out, 4);
  }
}
