// With -rdc, two units whose only constants are equal textures. nvlink would keep the constants of one.
#include "../util.h"

texture<float, 1> here;
static __global__ void read(float *out) { *out = tex1Dfetch(here, 1); }
void readThere(float *out, const float *data);

int main() {
  float *out = ramp(2, 0);
  cudaBindTexture(0, here, ramp(4, 10), 16);
  readThere(out + 1, ramp(4, 20));
  read<<<1, 1>>>(out);
  show("units", out, 2);
}
