// Applies a tone curve, which the texture unit interpolates. Link with -lcuda.
#include <cstdio>
#include <cstdlib>
#include <cuda.h>

static void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  fprintf(stderr, "CUDA error %d\n", result);
  exit(1);
}

int main() {
  CUcontext context;
  CUmodule module;
  CUfunction applyCurve;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  check(cuModuleLoad(&module, "curve.ptx"));
  check(cuModuleGetFunction(&applyCurve, module, "applyCurve"));

  const float points[] = {0, 60, 90, 100};
  const CUDA_ARRAY_DESCRIPTOR shape = {4, 0, CU_AD_FORMAT_FLOAT, 1};
  CUarray array;
  CUtexref curve;
  check(cuArrayCreate(&array, &shape));
  check(cuMemcpyHtoA(array, 0, points, sizeof points));
  check(cuModuleGetTexRef(&curve, module, "curve"));
  check(cuTexRefSetArray(curve, array, CU_TRSA_OVERRIDE_FORMAT));
  check(cuTexRefSetFilterMode(curve, CU_TR_FILTER_MODE_LINEAR));
  check(cuTexRefSetFlags(curve, CU_TRSF_NORMALIZED_COORDINATES));

  float levels[] = {0, 0.25f, 0.5f, 0.75f, 1};
  CUdeviceptr onDevice;
  void *arguments[] = {&onDevice};
  check(cuMemAlloc(&onDevice, sizeof levels));
  check(cuMemcpyHtoD(onDevice, levels, sizeof levels));
  check(cuLaunchKernel(applyCurve, 1, 1, 1, 5, 1, 1, 0, 0, arguments, 0));
  check(cuMemcpyDtoH(levels, onDevice, sizeof levels));
  printf("levels: %g %g %g %g %g\n", levels[0], levels[1], levels[2], levels[3], levels[4]);
}
