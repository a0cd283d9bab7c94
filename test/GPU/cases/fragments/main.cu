// Headers that are included several times, and whose kernels' names macros make.
#include "../util.h"
#include "names.h"

#define TYPE float
#include "typed.cuh"
#define TYPE int
#include "typed.cuh"

texture<float> scale;
texture<float> reals;
texture<short> shorts;

#define VARIANT first
#define SOURCE reals
#include "variant.cuh"
#define NEGATED
#include "variant.cuh"
#undef NEGATED
#undef SOURCE
#undef VARIANT

#define VARIANT second
#define SOURCE shorts
#include "variant.cuh"

int main() {
  float *out = ramp(4, 0);
  add_float(ramp(4, 1.5), out);
  add_int(ramp<int>(4, 100), out + 1);
  add_float(ramp(4, 20), out + 2);
  pair_int<<<1, 1>>>(out + 3);
  show("typed", out, 4);

  cudaBindTexture(0, scale, ramp(4, 1), 4 * sizeof(float));
  cudaBindTexture(0, reals, ramp(4, 10), 4 * sizeof(float));
  cudaBindTexture(0, shorts, ramp<short>(4, 500), 4 * sizeof(short));
  first_plain<<<1, 1>>>(out, 1);
  first_negated<<<1, 1>>>(out + 1, 2);
  second_plain<<<1, 1>>>(out + 2, 3);
  cudaBindTexture(0, scale, ramp(4, 9), 4 * sizeof(float));
  second_plain<<<1, 1>>>(out + 3, 0);
  show("variants", out, 4);
}
