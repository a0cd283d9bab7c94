// A launch's own arguments rebind the texture. The kernel reads what they leave bound.
#include "../util.h"

texture<float> table;
__global__ void fetch(float *out, int index) { *out = tex1Dfetch(table, index); }
__global__ void count(int index, float *out) {
  if (!blockIdx.x) *out = tex1Dfetch(table, index) + 1000 * gridDim.x;
}

int blocks = 1;
int attach(float first) {
  cudaBindTexture(0, table, ramp(4, first), 16);
  ++blocks;
  return 1;
}
float *attachFor(float *out, float first) { return attach(first), out; }

struct Source {
  virtual int next() { return attach(70); }
};
struct Converts {
  operator int() const { return attach(80); }
};

int main() {
  float *out = ramp(8, 0);
  attach(0);
  fetch<<<1, 1>>>(out, attach(10));
  fetch<<<1, 1>>>(attachFor(out + 1, 20), 2);
  for (int i = 2; i < 4; ++i)
    fetch<<<1, 1>>>(out + i, attach(10 + 10 * i));
  if (!out) fetch<<<1, 1>>>(out, attach(0));
  else
    fetch<<<1, 1>>>(out + 4, (cudaBindTexture(0, table, ramp(4, 50), 16), 3));
  show("statements", out, 5);

  auto closure = [&](float first) { return attach(first); };
  Source source, *any = &source;
  Converts converts;
  for (int step = 0; step < 3; ++step)
    switch (step) {
    case 0:
      fetch<<<1, 1>>>(out, closure(60));
      break;
    case 1:
      fetch<<<1, 1>>>(out + 1, any->next());
      break;
    default:
      fetch<<<1, 1>>>(out + 2, converts);
    }
  show("hidden", out, 3);

  // The configuration comes before the arguments.
  cudaStream_t streams[2];
  cudaStreamCreate(&streams[0]);
  blocks = 2;
  count<<<blocks, 1, 0, streams[0]>>>(attach(90), out);
  show("configuration", out);
}
