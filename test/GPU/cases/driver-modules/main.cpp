// Defaults, flags and offsets of the driver API, in modules that are loaded twice, unloaded, and in another context.
#include "../util.h"
#include <cuda.h>
#include <string>

static CUtexref find(CUmodule module, const std::string &stem) {
  CUtexref reference = 0;
  const CUresult result = cuModuleGetTexRef(&reference, module, (stem + "0").c_str());
  if (result) printf("%s: %d\n", stem.c_str(), result);
  return reference;
}

static void run(const char *label, CUmodule module, const char *kernel = "read") {
  float *out = upload(std::vector<float>(3));
  CUfunction function;
  cuModuleGetFunction(&function, module, kernel);
  void *arguments[] = {&out};
  cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0);
  show(label, out, 3);
}

static CUmodule load() {
  CUmodule module;
  cuModuleLoad(&module, "kernels.ptx");
  return module;
}

int main() {
  cudaFree(0);
  CUmodule first = load(), second = load();
  find(first, "nothing");
  find(first, "canvas");
  CUtexref none;
  printf("a variable: %d\n", cuModuleGetTexRef(&none, first, "variable"));
  printf("same handle: %d\n", find(first, "line") == find(first, "line"));

  CUtexref image = find(first, "image"), bytes = find(first, "bytes");
  CUaddress_mode mode;
  CUfilter_mode filter;
  CUarray_format format;
  int channels;
  unsigned flags;
  cuTexRefGetAddressMode(&mode, image, 2);
  cuTexRefGetFilterMode(&filter, image);
  cuTexRefGetFormat(&format, &channels, bytes);
  cuTexRefGetFlags(&flags, image);
  printf("defaults: %d %d %d %d %u\n", mode, filter, format, channels, flags);

  size_t offset;
  cuTexRefSetAddress(0, bytes, (CUdeviceptr)ramp<unsigned char>(16, 100), 16);
  cuTexRefSetFormat(bytes, CU_AD_FORMAT_UNSIGNED_INT8, 1);
  cuTexRefSetArray(image, (CUarray)rampArray(4, 4, 1), CU_TRSA_OVERRIDE_FORMAT);
  const CUdeviceptr data = (CUdeviceptr)ramp(64, 1);
  cuTexRefSetAddress(&offset, find(first, "line"), data + 20, 12);
  printf("offset %zu, without one %d\n", offset, cuTexRefSetAddress(0, find(first, "line"), data + 20, 12));
  run("promoted", first);

  float colour[] = {7, 7, 7, 7};
  cuTexRefSetFlags(bytes, CU_TRSF_READ_AS_INTEGER);
  cuTexRefSetBorderColor(image, colour);
  cuTexRefSetAddressMode(image, 0, CU_TR_ADDRESS_MODE_BORDER);
  cuTexRefSetAddress(0, find(second, "line"), (CUdeviceptr)ramp(8, 50), 32);
  run("changed after the bind", first);
  run("second module", second);

  const CUDA_ARRAY_DESCRIPTOR shape = {8, 4, CU_AD_FORMAT_FLOAT, 1};
  cuTexRefSetAddress2D(image, &shape, data, 32);
  cuTexRefSetAddress(0, find(first, "line"), 0, 0);
  run("pitched, and unbound", first);
  cuTexRefSetArray(image, (CUarray)rampArray<int>(8, 4, 1 << 30), CU_TRSA_OVERRIDE_FORMAT);
  cuTexRefSetFormat(image, CU_AD_FORMAT_FLOAT, 1);
  run("integers read as floats", first);

  CUsurfref canvas;
  cuModuleGetSurfRef(&canvas, first, "canvas0");
  cuSurfRefSetArray(canvas, (CUarray)rampArray(4, 4, 1, cudaArraySurfaceLoadStore), 0);
  run("surface", first, "paint");

  for (int round = 0; round < 3; ++round) {
    cuModuleUnload(second);
    second = load();
    cuTexRefGetFlags(&flags, find(second, "line"));
    cuTexRefSetFlags(find(second, "line"), CU_TRSF_READ_AS_INTEGER);
    cuTexRefSetAddress(0, find(second, "line"), data, 32);
    run(flags ? "reloaded, with old flags" : "reloaded", second);
  }

  CUcontext other;
#if CUDA_VERSION >= 13000
  cuCtxCreate(&other, 0, 0, 0);
#else
  cuCtxCreate(&other, 0, 0);
#endif
  CUmodule third = load();
  cuTexRefSetAddress(0, find(third, "line"), (CUdeviceptr)ramp(8, 900), 32);
  run("other context", third);
  cuCtxDestroy(other);
  run("first context", second);
}
