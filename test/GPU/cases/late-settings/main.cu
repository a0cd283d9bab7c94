// A bind follows each change of a field, but a kernel still sees the change on the old binding.
#include "../util.h"

texture<float, 2> image;
__global__ void sample(float *out) { *out = tex2D(image, 1.25f, 0.5f); }

static float *out;
static void draw(const char *label) {
  sample<<<1, 1>>>(out);
  show(label, out);
}
static bool drawTwice(const char *label) {
  static int frames;
  draw(label);
  return ++frames % 2;
}
static void use(cudaArray_t array, bool isSmooth) {
  image.filterMode = isSmooth ? cudaFilterModeLinear : cudaFilterModePoint;
  if (cudaBindTextureToArray(image, array) != cudaSuccess) printf("failed, last error set: %d\n", cudaGetLastError() != 0);
}
#define EACH_FRAME(label) while (drawTwice(label))

int main() {
  out = ramp(1, 0);
  cudaArray_t first = rampArray(4, 4, 1), second = rampArray(4, 4, 11), bytes = rampArray<unsigned char>(4, 4, 0);
  use(first, false);
  use(bytes, true);
  draw("wrong format");
  use(NULL, false);
  draw("no array");

  while (drawTwice("condition")) image.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(image, second);
  for (int i = 0; i < 1; ++i, draw("step")) {
    image.filterMode = cudaFilterModePoint;
  }
  cudaBindTextureToArray(image, first);
  EACH_FRAME("macro") image.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(image, second);
}
