// Launches that cannot see a texture: it is declared under an #if, or further down.
#include "../util.h"

typedef float2 Pair;

#ifdef CACHED
// Where the pairs are read from.
texture<Pair> pairs;
#define LOAD(i) tex1Dfetch(pairs, i)
#define ATTACH(data) cudaBindTexture(0, pairs, data, 32)
#else
#define LOAD(i) in[i]
#define ATTACH(data)
#endif

#ifdef CACHED
texture<float> bias;
#endif

__global__ void sum(float *out, const Pair *in) {
  *out = LOAD(1).x + LOAD(2).y;
#ifdef CACHED
  *out += tex1Dfetch(bias, 0);
#else
  *out += 1000;
#endif
}

__global__ void peek(float *out);

// Runs on whatever is bound.
void look(float *out) { peek<<<1, 1>>>(out); }

texture<float> late; // Declared below its launch.
__global__ void peek(float *out) { *out = tex1Dfetch(late, 2); }

int main() {
  float *out = ramp(4, 0);
#ifdef CACHED
  cudaBindTexture(0, bias, ramp(4, 1000), 16);
#endif
  for (int i = 0; i < 2; ++i) {
    const Pair *in = (const Pair *)ramp(8, 10 * (i + 1));
    ATTACH(in);
    sum<<<1, 1>>>(out + i, in);
    cudaBindTexture(0, late, ramp(4, 100 * (i + 1)), 16);
    look(out + 2 + i);
  }
  show("read", out, 4);
}
