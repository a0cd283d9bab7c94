#include "shared.cuh"
static __global__ void read(float *out) { *out = tex1Dfetch(table, 2); }
void readElsewhere(float *out) { read<<<1, 1>>>(out); }
