// A launch's own arguments rebind the texture, through calls that name no function.
#include "../util.h"

texture<float> byOperator, byFunctor, byConversion, untouched;

struct Swap {
  float *data;
  float *operator+(float *out) const { return cudaBindTexture(0, byOperator, data), out; }
};
struct Binder {
  float *operator()(float *out, float *data) const { return cudaBindTexture(0, byFunctor, data), out; }
};
struct Source {
  Source(float *data) { cudaBindTexture(0, byConversion, data); }
};
__global__ void first(float *out) { out[0] = tex1Dfetch(byOperator, 0); }
__global__ void second(float *out) { out[1] = tex1Dfetch(byFunctor, 0); }
__global__ void third(float *out, Source) { out[2] = tex1Dfetch(byConversion, 0); }
__global__ void fourth(float *out) { out[3] = tex1Dfetch(untouched, 0); }

int main() {
  float *out = ramp(4, 0), *before = ramp(4, 10), *after = ramp(4, 20);
  cudaBindTexture(0, byOperator, before);
  cudaBindTexture(0, byFunctor, before);
  cudaBindTexture(0, byConversion, before);
  cudaBindTexture(0, untouched, before);
  const Swap swap = {after};
  Binder binder;
  first<<<1, 1>>>(swap + out);
  second<<<1, 1>>>(binder(out, after));
  third<<<1, 1>>>(out, after);
  fourth<<<1, 1>>>(out);
  show("rebound", out, 4);
}
