// The usual port by hand: create, launch, synchronize, destroy.
#include "timing.h"
#include <texshim/texshim.h>

__device__ cudaTextureObject_t global;
__global__ void touchLine(float *out, cudaTextureObject_t line) { *out = tex1Dfetch<float>(line, 0); }
__global__ void touchPlane(float *out, cudaTextureObject_t plane) { *out = tex2D<float>(plane, 0, 0); }
__global__ void touchGlobal(float *out) { *out = tex1Dfetch<float>(global, 0); }

template <class Describe, class Launch> void timeByHand(const char *name, Describe describe, Launch launch) {
  report(name, rounds, [&](int i) {
    cudaResourceDesc resource = {};
    const cudaTextureDesc sampler = {};
    cudaTextureObject_t object;
    describe(resource, i % 2);
    cudaCreateTextureObject(&object, &resource, &sampler, nullptr);
    launch(object);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(object);
  });
}

int main() {
  const Data data;
  const auto linear = [&](cudaResourceDesc &resource, int i) {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {data.memory[i], cudaCreateChannelDesc<float>(), 4096};
  };
  const auto pitched = [&](cudaResourceDesc &resource, int i) {
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {data.memory[i], cudaCreateChannelDesc<float>(), 64, 64, 256};
  };
  const auto array = [&](cudaResourceDesc &resource, int i) { resource.res.array.array = data.arrays[i]; };
  const auto onPlane = [&](cudaTextureObject_t object) { touchPlane<<<1, 1>>>(data.out, object); };
  timeByHand("linear", linear, [&](cudaTextureObject_t object) { touchLine<<<1, 1>>>(data.out, object); });
  timeByHand("pitched", pitched, onPlane);
  timeByHand("array", array, onPlane);
  timeByHand("linear-no-unbind", linear, [&](cudaTextureObject_t object) {
    cudaMemcpyToSymbol(global, &object, sizeof object);
    touchGlobal<<<1, 1>>>(data.out);
  });

  // What the shim adds to a launch is far below the launch's noise, so it is timed alone.
  static texshim::Texture<float> line;
  texshim::bindTexture(0, line, data.memory[0]);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  volatile cudaTextureObject_t handle;
  report("object-call", 100000, [&](int) { handle = line.object(); });
  report("object-call-on-stream", 100000, [&](int) { handle = line.object(stream); });
  const cudaTextureObject_t ready = handle;
  report("unchanged", rounds, [&](int) { touchLine<<<1, 1>>>(data.out, ready); });
}
