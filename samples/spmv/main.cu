// Multiplies a sparse matrix in CSR form by a vector, which is read through the texture cache.
#include <cstdio>
#include <vector>

texture<int2, 1> vectorBits; // Textures have no doubles.

struct CachedVector {
  explicit CachedVector(const double *values) { cudaBindTexture(0, vectorBits, values); }

  __device__ double operator[](int i) const {
    const int2 bits = tex1Dfetch(vectorBits, i);
    return __hiloint2double(bits.y, bits.x);
  }
};

template <class Vector>
__global__ void multiply(const int *rowStarts, const int *columns, const double *entries, Vector x, double *y) {
  const int row = threadIdx.x;
  y[row] = 0;
  for (int i = rowStarts[row]; i < rowStarts[row + 1]; ++i) y[row] += entries[i] * x[columns[i]];
}

template <class T> T *upload(const std::vector<T> &values) {
  T *pointer;
  cudaMalloc(&pointer, values.size() * sizeof(T));
  cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return pointer;
}

int main() {
  // The second difference of the squares is 2, apart from the ends.
  const int size = 6;
  std::vector<int> rowStarts(1, 0), columns;
  std::vector<double> entries, x, y(size);
  for (int row = 0; row < size; ++row) {
    for (int column = row - 1; column <= row + 1; ++column) {
      if (column < 0 || column == size) continue;
      columns.push_back(column);
      entries.push_back(column == row ? -2 : 1);
    }
    rowStarts.push_back(int(columns.size()));
    x.push_back(row * row);
  }

  double *result = upload(y);
  multiply<<<1, size>>>(upload(rowStarts), upload(columns), upload(entries), CachedVector(upload(x)), result);
  if (cudaMemcpy(y.data(), result, size * sizeof(double), cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  printf("y =");
  for (double value : y) printf(" %g", value);
  printf("\n");
}
