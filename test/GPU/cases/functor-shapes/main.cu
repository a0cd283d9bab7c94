// Operators, constructors, virtual methods and lambdas that fetch. Each runs after two binds.
#include "../util.h"

texture<float, 1> table;

class Shifted {
public:
  Shifted() : Shifted(0) {}
  explicit Shifted(int shift) : shift(shift) {}
  static void bind(const float *values) { cudaBindTexture(0, table, values, 32); }
  __device__ float operator[](int i) const { return tex1Dfetch(table, i + shift); }

private:
  int shift;
};

template <class Source> struct Doubled {
  Source source;
  Doubled(const Source &source) : source(source) {}
  __device__ float operator[](int i) const { return 2 * source[i]; }
};

struct Counted {
  int count;
  __device__ float operator[](int i) const { return tex1Dfetch(table, i) + count; }
};

struct Cell {
  float value;
  __device__ Cell(int i) : value(tex1Dfetch(table, i)) {}
};

struct Field {
  __device__ virtual float at(int i) const = 0;
};
struct Sampled : Field {
  __device__ float at(int i) const override { return tex1Dfetch(table, i); }
};
__device__ float sum(const Field &field) { return field.at(0) + field.at(1); }

template <class Read> __global__ void copy(Read read, float *out) { out[threadIdx.x] = read[threadIdx.x]; }
template <class Body> __global__ void each(Body body) { body(threadIdx.x); }
__global__ void onDevice(float *out) {
  Sampled sampled;
  out[0] = sum(sampled);
  out[1] = Cell(5).value;
}

int main() {
  float *out = ramp(2, 0);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int turn = 1; turn <= 2; ++turn) {
    Shifted::bind(ramp(8, 10 * turn));
    copy<<<1, 2, 0, stream>>>(Shifted(), out);
    show("delegated", out, 2);
    const Shifted shifted(3);
    const Doubled<Shifted> doubled(shifted);
    copy<<<1, 2>>>(doubled, out);
    show("wrapped", out, 2);
    copy<<<1, 2>>>(Counted(), out);
    show("zeroed", out, 2);
    onDevice<<<1, 1>>>(out);
    show("on the device", out, 2);
    each<<<1, 2>>>([=] __device__(int i) { out[i] = tex1Dfetch(table, 7 - i); });
    show("lambda", out, 2);
  }
}
