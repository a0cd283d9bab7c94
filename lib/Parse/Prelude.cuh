// Stands in for the toolkit and the system's headers while a unit is parsed.
//
// The parse only has to tell which functions there are and what names refer to,
// and it survives names that are unknown. So this declares just what is common
// in signatures. The result then depends on nothing that is installed.

#pragma clang system_header
// As functions for both sides, none is hidden from lookup on either.
#pragma clang force_cuda_host_device begin

#undef __clang__
#undef __CUDA__
#define __NVCC__ 1
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 11
#define __CUDACC_VER_MINOR__ 8
#define __CUDA_ARCH__ 900
#define CUDA_VERSION 11080
#define CUDART_VERSION 11080

#define __global__ __attribute__((global))
#define __device__ __attribute__((annotate("device")))
#define __host__ __attribute__((annotate("host")))
#define __constant__
#define __managed__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __forceinline inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __cluster_dims__(...)
#define __align__(...)
#define __builtin_align__(...)
#define NULL __null
#define assert(...) ((void)(__VA_ARGS__))

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t, ssize_t, intptr_t, int64_t;
typedef __UINT64_TYPE__ uint64_t, uintptr_t, ulong;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t, ushort;
typedef int int32_t;
typedef unsigned uint32_t, uint;
struct FILE;

// clang-format off
#define VECTORS(Name, T) \
  struct Name##1 { T x; }; \
  struct Name##2 { T x, y; }; \
  struct Name##3 { T x, y, z; }; \
  struct Name##4 { T x, y, z, w; };
VECTORS(char, signed char) VECTORS(uchar, unsigned char) VECTORS(short, short) VECTORS(ushort, unsigned short)
VECTORS(int, int) VECTORS(uint, unsigned) VECTORS(long, long) VECTORS(ulong, unsigned long)
VECTORS(longlong, long long) VECTORS(ulonglong, unsigned long long) VECTORS(float, float) VECTORS(double, double)
#undef VECTORS
    // clang-format on
    typedef float2 cuComplex,
    cuFloatComplex, cufftComplex;
typedef double2 cuDoubleComplex, cufftDoubleComplex;

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned = 1, unsigned = 1, unsigned = 1);
};
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;

typedef enum cudaError { cudaSuccess } cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
struct cudaChannelFormatDesc;
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPitchedPtr {
  void *ptr;
  size_t pitch, xsize, ysize;
};
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);

enum cudaTextureReadMode {
  cudaReadModeElementType,
  cudaReadModeNormalizedFloat
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder
};
enum {
  cudaTextureType1D = 1,
  cudaTextureType2D,
  cudaTextureType3D,
  cudaTextureTypeCubemap,
  cudaTextureType1DLayered,
  cudaTextureType2DLayered,
  cudaTextureTypeCubemapLayered,
  cudaSurfaceType1D = 1,
  cudaSurfaceType2D,
  cudaSurfaceType3D,
  cudaSurfaceTypeCubemap,
  cudaSurfaceType1DLayered,
  cudaSurfaceType2DLayered,
  cudaSurfaceTypeCubemapLayered,
};

struct textureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
};
struct surfaceReference {};
template <class T, int = 1, int = 0> struct texture : textureReference {
  texture(...);
};
template <class T, int = 1> struct surface : surfaceReference {
  surface(...);
};

// For code that is partly converted.
namespace texshim {
typedef textureReference TextureReference;
typedef surfaceReference SurfaceReference;
template <class T, int Shape = 1, int Mode = 0>
using Texture = texture<T, Shape, Mode>;
template <class T, int Shape = 1> using Surface = surface<T, Shape>;
template <class T> using Owned = T;
} // namespace texshim
#define TEXSHIM_REGISTER(...)

namespace std {
using ::ptrdiff_t;
using ::size_t;
} // namespace std
