// A shared library, with its own copy of the shim, binds a texture of the program.
#include "../util.h"
#include <dlfcn.h>

texture<float> table;
__global__ void fetch(float *out) { *out = tex1Dfetch(table, 3); }

int main() {
  float *out = ramp(1, 0);
  typedef cudaError_t Attach(textureReference *, const float *);
  Attach *attach = (Attach *)dlsym(dlopen("./helper.so", RTLD_NOW), "attach");
  status("bind", attach(&table, ramp(4, 10)));
  fetch<<<1, 1>>>(out);
  show("read", out);
}
