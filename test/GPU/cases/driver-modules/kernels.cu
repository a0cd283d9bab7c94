texture<unsigned char, 1> bytes0;
texture<float, 2> image0(1, cudaFilterModeLinear);
extern "C" texture<float, 1> line0;
surface<void, 2> canvas0;
__device__ float variable;
extern "C" __global__ void read(float *out) {
  out[0] = tex1Dfetch(bytes0, 1);
  out[1] = tex2D(image0, 5.3f, 0.1f);
  out[2] = tex1Dfetch(line0, 7) + variable;
}
extern "C" __global__ void paint(float *out) { *out = surf2Dread<float>(canvas0, 4, 1); }
