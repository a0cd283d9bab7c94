#include "table.cuh"
__global__ void lookUp(float *out) { *out = tex1Dfetch(table, 0); }
void bindKernelsCopy(const float *data) { cudaBindTexture(0, table, data); }
