// A first bind waits for no kernel and breaks no capture, in either form.
#include "../util.h"

texture<float> table;
__global__ void fetch(float *out) { *out += tex1Dfetch(table, 3); }
__global__ void monitor(volatile int *stop) { while (!*stop) {} }

int main() {
  float *in = ramp(8, 10), *out = ramp(1, 0);
  int *stop;
  cudaHostAlloc(&stop, sizeof *stop, cudaHostAllocMapped);
  *stop = 0;
  cudaStream_t side, graphs;
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  cudaStreamCreate(&graphs);
  monitor<<<1, 1, 0, side>>>(stop);
  cudaStreamBeginCapture(graphs, cudaStreamCaptureModeGlobal);
  status("bind", cudaBindTexture(0, table, in));
  cudaGraph_t graph;
  status("captured", cudaStreamEndCapture(graphs, &graph));
  *stop = 1;
  fetch<<<1, 1>>>(out);
  show("read", out);
}
