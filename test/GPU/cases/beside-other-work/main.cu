// Rebinds wait for neither a persistent kernel nor a blocked host function, and leave another thread's capture whole.
#include "../util.h"
#include <thread>

texture<float, 2> image;
__global__ void sample(float *out) { *out += tex2D(image, 0.5f, 0.5f); }
__global__ void step(float *out) { *out += 1; }
__global__ void monitor(volatile int *stop) { while (!*stop) {} }
static void CUDART_CB await(void *stop) { while (!*static_cast<volatile int *>(stop)) std::this_thread::yield(); }

int main() {
  float *out = upload(std::vector<float>(2));
  cudaArray_t array = rampArray(4, 4, 1);
  int *stop;
  cudaHostAlloc(&stop, sizeof *stop, cudaHostAllocMapped);
  cudaStream_t kernel, host, graphs, frames;
  for (cudaStream_t *stream : {&kernel, &host, &graphs, &frames}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  // Loading a kernel can wait for the device, so each runs once first.
  *stop = 1;
  cudaBindTextureToArray(image, array);
  sample<<<1, 1>>>(out);
  step<<<1, 1>>>(out + 1);
  monitor<<<1, 1>>>(stop);
  show("loaded", out, 2);

  *stop = 0;
  monitor<<<1, 1, 0, kernel>>>(stop);
  cudaLaunchHostFunc(host, await, stop);
  cudaStreamBeginCapture(graphs, cudaStreamCaptureModeThreadLocal);
  step<<<1, 1, 0, graphs>>>(out + 1);
  std::thread([&] {
    // The bias changes nothing that is read here, but makes each binding differ.
    for (int i = 0; i < 20000; ++i) {
      image.mipmapLevelBias = i * 1e-6f;
      cudaBindTextureToArray(image, array);
      sample<<<1, 1, 0, frames>>>(out);
    }
    cudaStreamSynchronize(frames);
    for (int i = 0; i < 20000; ++i) {
      image.mipmapLevelBias = i * 1e-6f;
      cudaBindTextureToArray(image, array);
      sample<<<1, 1>>>(out);
    }
    cudaStreamSynchronize(0);
  }).join();
  cudaGraph_t graph;
  status("captured", cudaStreamEndCapture(graphs, &graph));
  *stop = 1;
  show("sums", out, 2);
}
