// The kernels of a table share their handles, so a launch takes some that its kernel does not read.
#include <cstdio>

texture<float> line;
texture<float, 2> plane;

__global__ void readLine(float *out) { *out = tex1Dfetch(line, 0); }
__global__ void readPlane(float *out) { *out = tex2D(plane, 0.5f, 0.5f); }
static void (*const kernels[])(float *) = {readLine, readPlane};

static void run(const char *label, int index, float *out) {
  kernels[index]<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("%s: %g, %s\n", label, *out, cudaGetErrorName(cudaGetLastError()));
}

int main() {
  const float values[] = {1, 2};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  float *out, *buffer;
  cudaArray_t array;
  cudaMallocHost(&out, sizeof(float));
  cudaMalloc(&buffer, sizeof(float));
  cudaMemcpy(buffer, &values[0], sizeof(float), cudaMemcpyHostToDevice);
  cudaMallocArray(&array, &format, 1, 1);
  cudaMemcpy2DToArray(array, 0, 0, &values[1], 4, 4, 1, cudaMemcpyHostToDevice);

  cudaBindTexture(0, line, buffer, sizeof(float));
  run("beside an unbound one", 0, out);
  cudaBindTextureToArray(plane, array);
  run("the array", 1, out);
  cudaFreeArray(array);
  plane.filterMode = cudaFilterModeLinear;
  run("beside a freed one", 0, out);
}
