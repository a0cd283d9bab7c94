texture<float, 1> there;
static __global__ void read(float *out) { *out = tex1Dfetch(there, 1); }

void readThere(float *out, const float *data) {
  cudaBindTexture(0, there, data, 16);
  read<<<1, 1>>>(out);
}
