// Linear memory that is bound in one function and read from another. It converts without the shim too.
#include "../util.h"

texture<float, 1> line;
__device__ float table[64];

__global__ void fetch(float *out, int first, int step) {
  out[threadIdx.x] = tex1Dfetch(line, first + threadIdx.x * step);
}

float *out;
void showLine(const char *label, int first, int step) {
  fetch<<<1, 4>>>(out, first, step);
  show(label, out, 4);
}

int main() {
  out = ramp(4, 0);
  float *data = ramp(100, 1), *neighbour = ramp(1024, 1000);
  size_t offset = 7;
  showLine("never bound", 0, 1);
  status("misaligned", cudaBindTexture(&offset, line, data + 5, 3 * sizeof(float)));
  showLine("from the offset", offset / sizeof(float), 1);
  status("misaligned, no offset", cudaBindTexture(0, line, neighbour + 5, 64));
  status("another format", cudaBindTexture(0, line, neighbour, cudaCreateChannelDesc<int>(), 64));
  showLine("still bound", 5, 1);
  status("default size", cudaBindTexture(0, line, data));
  showLine("past the end", 69, 30);
  showLine("far past the end", -1, 30000000);
  status("too large", cudaBindTexture(0, &line, data, &line.channelDesc, 4096));
  line.normalized = 1;
  line.filterMode = cudaFilterModeLinear;
  showLine("settings on linear memory", 69, 30);
  line.filterMode = cudaFilterModePoint;
  status("no size", cudaBindTexture(0, line, data, 0));
  showLine("first", 0, 0);
  status("halves", cudaBindTexture(0, line, upload(iota<short>(4, 0x3c00)), cudaCreateChannelDescHalf(), 8));
  showLine("halves", 0, 1);
  void *symbol;
  cudaGetSymbolAddress(&symbol, table);
  cudaMemcpy(symbol, data, sizeof table, cudaMemcpyDeviceToDevice);
  status("a __device__ array", cudaBindTexture(&offset, line, symbol));
  showLine("symbol", offset / sizeof(float), 21);
  cudaUnbindTexture(line);
  status("unbound twice", cudaUnbindTexture(&line));
}
