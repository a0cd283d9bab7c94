// Readers that templates wrap, and that a function binds and returns. Each runs after two binds.
#include "../util.h"

texture<float, 1> table;

struct Shifted {
  int shift;
  Shifted(int shift) : shift(shift) {}
  __device__ float operator[](int i) const { return tex1Dfetch(table, i + shift); }
};

template <class T> struct Source;

#define SOURCE(T)                                                                \
  texture<T, 1> source_##T;                                                      \
  template <> struct Source<T> {                                                 \
    int shift;                                                                   \
    static void bind(const T *values) { cudaBindTexture(0, source_##T, values, 32); } \
    __device__ float operator[](int i) const { return tex1Dfetch(source_##T, i + shift); } \
  };
SOURCE(float)
SOURCE(int)

template <class T> Source<T> sourceOf(const T *values, int shift) {
  Source<T>::bind(values);
  Source<T> source;
  source.shift = shift;
  return source;
}

template <class Read> struct Doubled {
  Read read;
  Doubled(const Read &read) : read(read) {}
  __device__ float operator[](int i) const { return 2 * read[i]; }
};
template <class Read> struct Paired {
  Read read;
  Paired(const Read &read) : read(read) {}
  __device__ float operator[](int i) const { return read[i] + read[i + 1]; }
};

template <class T> struct Fill {
  T value;
};
template <class Read, class Edge> struct Bounded;
template <class T, class Read> struct Bounded<Read, Fill<T>> {
  Read read;
  T outside;
  Bounded(const Read &read, Fill<T> fill) : read(read), outside(fill.value) {}
  __device__ float operator[](int i) const { return i < 2 ? read[i] : outside; }
};

template <class Read> __global__ void copy(Read read, float *out) { out[threadIdx.x] = read[threadIdx.x]; }

template <template <class> class Filter> struct Filtering {
  static void run(const char *label, const float *values, float *out) {
    cudaBindTexture(0, table, values, 32);
    Shifted shifted(3);
    Bounded<Shifted, Fill<float>> bounded(shifted, Fill<float>{-1});
    Filter<Bounded<Shifted, Fill<float>>> filtered(bounded);
    copy<<<1, 2>>>(filtered, out);
    show(label, out, 2);
  }
};

template <class T> void readSource(int first, float *out) {
  const T *values = ramp<T>(8, first), *others = ramp<T>(8, first + 100);
  copy<<<1, 2>>>(sourceOf(values, 1), out);
  show("returned", out, 2);
  Source<T> source = sourceOf(others, 2);
  Doubled<Source<T>> doubled(source);
  copy<<<1, 2>>>(doubled, out);
  show("returned and wrapped", out, 2);
}

int main() {
  float *out = ramp(2, 0);
  for (int turn = 1; turn <= 2; ++turn) {
    Filtering<Doubled>::run("doubled", ramp(8, 10 * turn), out);
    Filtering<Paired>::run("paired", ramp(8, 30 * turn), out);
    readSource<float>(10 * turn, out);
    readSource<int>(30 * turn, out);
  }
}
