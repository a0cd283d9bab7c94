// A graph is destroyed after the library whose launch it captured has been unloaded.
#include "../util.h"
#include <dlfcn.h>
#include <unistd.h>

int main() {
  float *out = ramp(1, 0);
  cudaArray_t array = rampArray(4, 4, 10);
  void *library = dlopen("./plugin.so", RTLD_NOW);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  ((void (*)(cudaStream_t, cudaArray_t, float *))dlsym(library, "record"))(stream, array, out);
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&runnable, graph, 0);
  cudaGraphLaunch(runnable, stream);
  show("replayed", out);
  cudaGraphExecDestroy(runnable);

  dlclose(library);
  printf("unloaded: %d\n", !dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD));
  status("destroyed", cudaGraphDestroy(graph));
  usleep(200000); // The graph's destructors run on another thread.
}
