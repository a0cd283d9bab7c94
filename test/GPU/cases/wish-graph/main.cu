// Never worked with references: launches in a graph. Each keeps its binding through any number of later ones.
#include "../util.h"

texture<float, 2> image;
__global__ void sample(float *out) { *out = tex2D(image, 0.5f, 0.5f); }

int main() {
  float *out = ramp(3, 0);
  cudaArray_t arrays[] = {rampArray(4, 4, 10), rampArray(4, 4, 20), rampArray(4, 4, 30)};
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 600; ++i) {
    cudaBindTextureToArray(image, arrays[i % 2]);
    sample<<<1, 1, 0, stream>>>(out + i % 2);
  }
  cudaGraph_t graph;
  status("captured", cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t runnable;
  cudaGraphInstantiateWithFlags(&runnable, graph, 0);
  cudaGraphDestroy(graph);

  for (int i = 0; i < 5000; ++i) {
    image.mipmapLevelBias = i * 1e-6f;
    cudaBindTextureToArray(image, arrays[2]);
    sample<<<1, 1, 0, stream>>>(out + 2);
  }
  cudaGraphLaunch(runnable, stream);
  show("replayed", out, 3);
  cudaGraphExecDestroy(runnable);
}
