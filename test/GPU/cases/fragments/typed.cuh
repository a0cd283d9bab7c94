// A texture, a helper, a kernel and its launch for each TYPE.
#define NAMED(name) JOIN(name, TYPE)

static texture<TYPE, 1, cudaReadModeElementType> NAMED(values);

static __device__ float NAMED(load)(int i) { return tex1Dfetch(NAMED(values), i); }

__global__ void NAMED(pair)(float *out) { *out = NAMED(load)(0) + NAMED(load)(3); }

void NAMED(add)(const TYPE *in, float *out) {
  cudaBindTexture(0, NAMED(values), in, 4 * sizeof(TYPE));
  NAMED(pair)<<<1, 1>>>(out);
}

#undef NAMED
#undef TYPE
