// Stands in for the toolkit and the system's headers while a unit is parsed.
//
// The parse survives names that are unknown, and the planner doubts what
// depends on them. So this declares only the texture API, old and converted,
// and what is common around it. The result then depends on nothing that is
// installed. Names are reserved ones, because macros from the command line come
// first.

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
// Include guards, which keep out a project's copies of these headers as they do
// under nvcc.
#define __HOST_DEFINES_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__

#define __global__ __attribute__((global))
#define __device__ __attribute__((annotate("device")))
#define __host__ __attribute__((annotate("host")))
#define __constant__ __attribute__((annotate("constant")))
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
#define __VECTORS(Name, T) \
  struct Name##1 { T x; }; \
  struct Name##2 { T x, y; }; \
  struct Name##3 { T x, y, z; }; \
  struct Name##4 { T x, y, z, w; }; \
  Name##2 make_##Name##2(T, T); \
  Name##3 make_##Name##3(T, T, T); \
  Name##4 make_##Name##4(T, T, T, T);
__VECTORS(char, signed char) __VECTORS(uchar, unsigned char) __VECTORS(short, short) __VECTORS(ushort, unsigned short)
__VECTORS(int, int) __VECTORS(uint, unsigned) __VECTORS(long, long) __VECTORS(ulong, unsigned long)
__VECTORS(longlong, long long) __VECTORS(ulonglong, unsigned long long) __VECTORS(float, float) __VECTORS(double, double)
typedef float2 cuComplex, cuFloatComplex, cufftComplex;
typedef double2 cuDoubleComplex, cufftDoubleComplex;

extern "C" {
void *memset(void *, int, size_t), *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
float floorf(float), ceilf(float), fabsf(float), sqrtf(float), expf(float), sinf(float), cosf(float);
float fminf(float, float), fmaxf(float, float);
int __mul24(int, int);
unsigned __umul24(unsigned, unsigned);
}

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
typedef const struct cudaArray *cudaArray_const_t;
typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
struct cudaChannelFormatDesc { int x, y, z, w, f; };
template <class> cudaChannelFormatDesc cudaCreateChannelDesc();
cudaChannelFormatDesc cudaCreateChannelDesc(int, int, int, int, int);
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

#define __SAMPLER \
  cudaTextureFilterMode filterMode, mipmapFilterMode; \
  cudaTextureAddressMode addressMode[3]; \
  int sRGB, disableTrilinearOptimization; \
  unsigned maxAnisotropy; \
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
struct cudaTextureDesc { __SAMPLER cudaTextureReadMode readMode; int normalizedCoords; };
struct CUDA_TEXTURE_DESC { __SAMPLER };

// Marks by which the walk knows these classes.
#define __REFERENCE __attribute__((annotate("reference")))
#define __CONVERTED __attribute__((annotate("converted"))) __REFERENCE

struct __REFERENCE textureReference { __SAMPLER int normalized; cudaChannelFormatDesc channelDesc; };
struct surfaceReference { cudaChannelFormatDesc channelDesc; };
template <class, int = 1, cudaTextureReadMode = cudaReadModeElementType>
struct __REFERENCE texture : textureReference { texture(...); };
template <class, int = 1> struct surface : surfaceReference { surface(...); };

// The pointer and reference forms of each function, for either family of types.
#define __BINDS(Linkage, Result, Texture, Surface, bind, bind2D, bindArray, bindLevels, unbind, offset, findTexture, bindSurface, findSurface) \
  Linkage Result bind(size_t *, const Texture *, const void *, const cudaChannelFormatDesc *, size_t = 0); \
  Linkage Result bind2D(size_t *, const Texture *, const void *, const cudaChannelFormatDesc *, size_t, size_t, size_t); \
  Linkage Result bindArray(const Texture *, cudaArray_const_t, const cudaChannelFormatDesc *); \
  Linkage Result bindLevels(const Texture *, const cudaMipmappedArray *, const cudaChannelFormatDesc *); \
  Linkage Result unbind(const Texture *), offset(size_t *, const Texture *), findTexture(const Texture **, const void *); \
  Linkage Result bindSurface(const Surface *, cudaArray_const_t, const cudaChannelFormatDesc *); \
  Linkage Result findSurface(const Surface **, const void *); \
  Result bind(size_t *, const Texture &, const void *, size_t = 0); \
  Result bind(size_t *, const Texture &, const void *, const cudaChannelFormatDesc &, size_t = 0); \
  Result bind2D(size_t *, const Texture &, const void *, size_t, size_t, size_t); \
  Result bind2D(size_t *, const Texture &, const void *, const cudaChannelFormatDesc &, size_t, size_t, size_t); \
  Result bindArray(const Texture &, cudaArray_const_t, const cudaChannelFormatDesc & = {}); \
  Result bindLevels(const Texture &, const cudaMipmappedArray *, const cudaChannelFormatDesc & = {}); \
  Result unbind(const Texture &), offset(size_t *, const Texture &); \
  Result bindSurface(const Surface &, cudaArray_const_t, const cudaChannelFormatDesc & = {});
#define __OLD_BINDS(Linkage, Result, Texture, Surface) \
  __BINDS(Linkage, Result, Texture, Surface, cudaBindTexture, cudaBindTexture2D, cudaBindTextureToArray, \
          cudaBindTextureToMipmappedArray, cudaUnbindTexture, cudaGetTextureAlignmentOffset, cudaGetTextureReference, \
          cudaBindSurfaceToArray, cudaGetSurfaceReference)
__OLD_BINDS(extern "C", cudaError_t, textureReference, surfaceReference)

// The shim's public declarations, with its sizes.
namespace texshim {
struct __CONVERTED alignas(8) TextureReference { __SAMPLER int normalized; cudaChannelFormatDesc channelDesc; char __rest[24]; };
struct __CONVERTED alignas(8) SurfaceReference { cudaChannelFormatDesc channelDesc; char __rest[sizeof(TextureReference) - 20]; };
template <class _Typed> struct __Lease : _Typed { operator cudaTextureObject_t() const; };
template <class, int = 1, cudaTextureReadMode = cudaReadModeElementType> struct __CONVERTED Texture : TextureReference {
  Texture(...);
  __Lease<Texture> object(cudaStream_t = nullptr) const;
};
template <class, int = 1> struct __CONVERTED Surface : SurfaceReference {
  Surface(...);
  __Lease<Surface> object(cudaStream_t = nullptr) const;
};
template <class _Typed> using Owned = _Typed;
template <class _Typed, class, int = 0> _Typed &staticMember();
// As in the shim, argument-dependent lookup does not find these.
namespace __functions {
__BINDS(, cudaError_t, TextureReference, SurfaceReference, bindTexture, bindTexture2D, bindTextureToArray,
        bindTextureToMipmappedArray, unbindTexture, getTextureAlignmentOffset, getTextureReference, bindSurfaceToArray, getSurfaceReference)
void update(const TextureReference &), update(const TextureReference *);
void update(const textureReference &), update(const textureReference *);
}
using namespace __functions;
}
#define TEXSHIM_REGISTER(name, ...) static_assert(sizeof(::texshim::Texture<int>) <= sizeof(name), "")
#define TEXSHIM_SHARE TEXSHIM_REGISTER
#define TEXSHIM_EXTERN_COPY TEXSHIM_REGISTER
#define TEXSHIM_LINKAGE(...) __VA_ARGS__
// See Strings/Assembly.h.
template <class _T> unsigned long long __texmigrate_handle(_T);

// The helper of output without the shim. Its guard keeps out the real one, which needs the standard library.
#define BOUND_CUDA_TEXTURE_H
struct __REFERENCE BoundCudaTextureBase {
  __SAMPLER int normalized; cudaChannelFormatDesc channelDesc;
#define __HELPER_BIND(name, ...) \
  cudaError_t name(const void *, __VA_ARGS__) const, name(const void *, cudaChannelFormatDesc, __VA_ARGS__) const; \
  cudaError_t name##Unaligned(size_t *, const void *, __VA_ARGS__) const; \
  cudaError_t name##Unaligned(size_t *, const void *, cudaChannelFormatDesc, __VA_ARGS__) const;
  __HELPER_BIND(bind, size_t = 0) __HELPER_BIND(bind2D, size_t, size_t, size_t)
  cudaError_t bindArray(cudaArray_const_t, cudaChannelFormatDesc = {}) const, unbind() const;
  cudaError_t bindMipmaps(const cudaMipmappedArray *, cudaChannelFormatDesc = {}) const;
};
template <class, int = 1, cudaTextureReadMode = cudaReadModeElementType> struct BoundCudaTexture : BoundCudaTextureBase {
  BoundCudaTexture(...);
  BoundCudaTexture object() const;
  operator cudaTextureObject_t() const;
  cudaTextureObject_t deviceHandle;
};
struct BoundCudaGlobal {};
#define BOUND_CUDA_GLOBAL(name, ...) static_assert(sizeof(name) > 0, "")
void updateBoundCudaGlobal(const BoundCudaTextureBase &), updateBoundCudaGlobal(const BoundCudaTextureBase *);
struct __BoundSurface {};
template <class, int = 1> struct BoundCudaSurface : __BoundSurface {
  cudaError_t bindSurface(cudaArray_const_t, cudaChannelFormatDesc = {}) const;
  cudaSurfaceObject_t object() const;
};

// An old call on a converted texture is an error. But it means CUDA's function wherever it did, even beside an overload
// of the project's.
#ifdef __HAS_OWN_BINDS
__OLD_BINDS(, __attribute__((unavailable)) cudaError_t, texshim::TextureReference, texshim::SurfaceReference)
__OLD_BINDS(, __attribute__((unavailable)) cudaError_t, BoundCudaTextureBase, __BoundSurface)
#endif

template <class _T, cudaTextureReadMode> struct __Fetched { typedef _T __type; };
template <class _T> struct __Fetched<_T, cudaReadModeNormalizedFloat> {
  template <class _U> static auto __pick(_U *__p, int, int) -> decltype(__p->w, float4());
  template <class _U> static auto __pick(_U *__p, int, long) -> decltype(__p->y, float2());
  template <class _U> static auto __pick(_U *__p, long, long) -> decltype(__p->x, float1());
  static float __pick(...);
  typedef decltype(__pick((_T *)0, 0, 0)) __type;
};
#define __FETCH(name, ...) \
  template <class _T, int _S, cudaTextureReadMode _M> typename __Fetched<_T, _M>::__type name(texture<_T, _S, _M>, __VA_ARGS__); \
  template <class _T, int _S, cudaTextureReadMode _M> typename __Fetched<_T, _M>::__type name(texshim::Texture<_T, _S, _M>, __VA_ARGS__); \
  template <class _T, int _S, cudaTextureReadMode _M> typename __Fetched<_T, _M>::__type name(BoundCudaTexture<_T, _S, _M>, __VA_ARGS__); \
  template <class _T> _T name(cudaTextureObject_t, __VA_ARGS__); \
  template <class _T> void name(_T *, cudaTextureObject_t, __VA_ARGS__);
__FETCH(tex1Dfetch, int)
__FETCH(tex1D, float)
__FETCH(tex2D, float, float)
__FETCH(tex3D, float, float, float)
__FETCH(tex2DLayered, float, float, int)
// clang-format on

namespace std {
using ::ptrdiff_t;
using ::size_t;
} // namespace std
