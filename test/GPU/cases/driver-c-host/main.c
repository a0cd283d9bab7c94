/* A host in C, on the driver API alone. */
#include <cuda.h>
#include <stdio.h>

int main(void) {
  const int values[4] = {5, 6, 7, 8};
  CUcontext context;
  CUmodule module;
  CUfunction third;
  CUtexref numbers;
  CUdeviceptr in, out;
  void *arguments[1];
  int result = 0;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  cuModuleLoad(&module, "kernel.ptx");
  cuModuleGetFunction(&third, module, "third");
  cuMemAlloc(&in, sizeof values);
  cuMemAlloc(&out, sizeof result);
  cuMemcpyHtoD(in, values, sizeof values);
  cuModuleGetTexRef(&numbers, module, "numbers");
  cuTexRefSetFormat(numbers, CU_AD_FORMAT_SIGNED_INT32, 1);
  cuTexRefSetAddress(NULL, numbers, in, sizeof values);
  arguments[0] = &out;
  cuLaunchKernel(third, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL);
  cuMemcpyDtoH(&result, out, sizeof result);
  printf("from C: %d\n", result);
  return 0;
}
