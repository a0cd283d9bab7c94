texture<float> table; // The weights.
texture<float> other;
__global__ void k(float *out) { *out = tex1Dfetch(table, 0) + tex1Dfetch(other, 0); }
void run(float *p) { cudaBindTexture(0, table, p); cudaBindTexture(0, other, p); k<<<1, 1>>>(p); }
