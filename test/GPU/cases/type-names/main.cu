// The name of the texel type means something else where the texture is read.
#include "../util.h"

typedef int Texel;
texture<Texel> byTypedef;
__global__ void shadows(float *out) {
  typedef float Texel;
  out[0] = Texel(tex1Dfetch(byTypedef, 1));
}

typedef int T;
texture<T> byTemplate;
template <class T> __global__ void generic(T *out) { out[1] = tex1Dfetch(byTemplate, 2); }

#define REAL int
texture<REAL> byMacro;
#undef REAL
#define REAL float
__global__ void redefines(REAL *out) { out[2] = tex1Dfetch(byMacro, 3); }

#define TEXTURE texture
TEXTURE<int> byAlias;
__global__ void aliases(float *out) { out[3] = tex1Dfetch(byAlias, 0); }

int main() {
  float *out = ramp(4, 0);
  int *data = ramp<int>(4, 10);
  cudaBindTexture<int, 1, cudaReadModeElementType>(0, byTypedef, data);
  cudaBindTexture(0, byTemplate, data);
  cudaBindTexture(0, byMacro, data);
  cudaBindTexture(0, byAlias, data);
  shadows<<<1, 1>>>(out);
  generic<<<1, 1>>>(out);
  redefines<<<1, 1>>>(out);
  aliases<<<1, 1>>>(out);
  show("read as int", out, 4);

  byAlias.normalized |= 1;
  byAlias.maxAnisotropy += 2;
  printf("fields %d %u, %d bytes\n", byAlias.normalized, byAlias.maxAnisotropy, int(sizeof(byAlias.filterMode)));
}
