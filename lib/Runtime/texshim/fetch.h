// SPDX-License-Identifier: MIT-0
//
// The tex* and surf* functions for typed textures, under their old names and
// with their old signatures. Each forwards to CUDA's function for objects.

#ifndef TEXSHIM_FETCH_H
#define TEXSHIM_FETCH_H

#include "texture.h"

#ifdef __CUDACC__

namespace texshim {

template <class T, cudaTextureReadMode Mode> struct Fetched {
  typedef T One;
  typedef typename Texel<T>::Gathered Four;
};
template <class T> struct Fetched<T, cudaReadModeNormalizedFloat> {
  typedef typename Texel<T>::Normalized One;
  typedef float4 Four;
};

/// References moved any type of these sizes through a surface; objects take only some.
template <size_t Size> struct SurfaceWord;
// clang-format off
template <> struct SurfaceWord<1> { typedef unsigned char Type; };
template <> struct SurfaceWord<2> { typedef unsigned short Type; };
template <> struct SurfaceWord<4> { typedef unsigned Type; };
template <> struct SurfaceWord<8> { typedef uint2 Type; };
template <> struct SurfaceWord<16> { typedef uint4 Type; };
// clang-format on

} // namespace texshim

#define TEXSHIM_LIST(...) __VA_ARGS__

#define TEXSHIM_FETCH(name, Shape, Result, parameters, arguments) \
  template <class T, cudaTextureReadMode Mode> \
  __device__ __forceinline__ typename texshim::Fetched<T, Mode>::Result name( \
      const texshim::Texture<T, cudaTextureType##Shape, Mode> &source, TEXSHIM_LIST parameters) { \
    return name<typename texshim::Fetched<T, Mode>::Result>(source.handle, TEXSHIM_LIST arguments); \
  }

#define TEXSHIM_TEXTURE_SHAPE(Shape, Gradient, parameters, arguments) \
  TEXSHIM_FETCH(tex##Shape, Shape, One, parameters, arguments) \
  TEXSHIM_FETCH(tex##Shape##Lod, Shape, One, (TEXSHIM_LIST parameters, float level), (TEXSHIM_LIST arguments, level)) \
  TEXSHIM_FETCH(tex##Shape##Grad, Shape, One, (TEXSHIM_LIST parameters, Gradient dPdx, Gradient dPdy), \
                (TEXSHIM_LIST arguments, dPdx, dPdy))

TEXSHIM_FETCH(tex1Dfetch, 1D, One, (int x), (x))
TEXSHIM_FETCH(tex2Dgather, 2D, Four, (float x, float y, int channel = 0), (x, y, channel))
TEXSHIM_TEXTURE_SHAPE(1D, float, (float x), (x))
TEXSHIM_TEXTURE_SHAPE(2D, float2, (float x, float y), (x, y))
TEXSHIM_TEXTURE_SHAPE(3D, float4, (float x, float y, float z), (x, y, z))
TEXSHIM_TEXTURE_SHAPE(1DLayered, float, (float x, int layer), (x, layer))
TEXSHIM_TEXTURE_SHAPE(2DLayered, float2, (float x, float y, int layer), (x, y, layer))
TEXSHIM_TEXTURE_SHAPE(Cubemap, float4, (float x, float y, float z), (x, y, z))
TEXSHIM_TEXTURE_SHAPE(CubemapLayered, float4, (float x, float y, float z, int layer), (x, y, z, layer))

#define TEXSHIM_ACCESS_OF_SIZE(Size, access) \
  if (size == Size) { \
    typename texshim::SurfaceWord<Size>::Type word = {}; \
    const size_t shared = Size < sizeof(T) ? Size : sizeof(T); \
    access; \
  }
#define TEXSHIM_ACCESS(...) \
  TEXSHIM_ACCESS_OF_SIZE(1, (__VA_ARGS__)) \
  TEXSHIM_ACCESS_OF_SIZE(2, (__VA_ARGS__)) \
  TEXSHIM_ACCESS_OF_SIZE(4, (__VA_ARGS__)) \
  TEXSHIM_ACCESS_OF_SIZE(8, (__VA_ARGS__)) \
  TEXSHIM_ACCESS_OF_SIZE(16, (__VA_ARGS__))

#define TEXSHIM_SURFACE(Shape) const texshim::Surface<void, cudaSurfaceType##Shape> &target
#define TEXSHIM_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define TEXSHIM_SURFACE_SHAPE(Shape, parameters, arguments) \
  template <class T> \
  __device__ __forceinline__ void surf##Shape##read(T *value, TEXSHIM_SURFACE(Shape), TEXSHIM_LIST parameters, \
                                                    int size, TEXSHIM_BOUNDARY) { \
    TEXSHIM_ACCESS(surf##Shape##read(&word, target.handle, TEXSHIM_LIST arguments, mode), \
                   memcpy(static_cast<void *>(value), &word, shared)) \
  } \
  template <class T> \
  __device__ __forceinline__ void surf##Shape##read(T *value, TEXSHIM_SURFACE(Shape), TEXSHIM_LIST parameters, \
                                                    TEXSHIM_BOUNDARY) { \
    surf##Shape##read(value, target, TEXSHIM_LIST arguments, \
                      int(sizeof(typename texshim::SurfaceWord<sizeof(T)>::Type)), mode); \
  } \
  template <class T> \
  __device__ __forceinline__ T surf##Shape##read(TEXSHIM_SURFACE(Shape), TEXSHIM_LIST parameters, TEXSHIM_BOUNDARY) { \
    T value; \
    surf##Shape##read(&value, target, TEXSHIM_LIST arguments, mode); \
    return value; \
  } \
  template <class T> \
  __device__ __forceinline__ void surf##Shape##write(T value, TEXSHIM_SURFACE(Shape), TEXSHIM_LIST parameters, \
                                                     int size, TEXSHIM_BOUNDARY) { \
    TEXSHIM_ACCESS(memcpy(&word, &value, shared), \
                   surf##Shape##write(word, target.handle, TEXSHIM_LIST arguments, mode)) \
  } \
  template <class T> \
  __device__ __forceinline__ void surf##Shape##write(T value, TEXSHIM_SURFACE(Shape), TEXSHIM_LIST parameters, \
                                                     TEXSHIM_BOUNDARY) { \
    surf##Shape##write(value, target, TEXSHIM_LIST arguments, \
                       int(sizeof(typename texshim::SurfaceWord<sizeof(T)>::Type)), mode); \
  }

TEXSHIM_SURFACE_SHAPE(1D, (int x), (x))
TEXSHIM_SURFACE_SHAPE(2D, (int x, int y), (x, y))
TEXSHIM_SURFACE_SHAPE(3D, (int x, int y, int z), (x, y, z))
TEXSHIM_SURFACE_SHAPE(1DLayered, (int x, int layer), (x, layer))
TEXSHIM_SURFACE_SHAPE(2DLayered, (int x, int y, int layer), (x, y, layer))
TEXSHIM_SURFACE_SHAPE(Cubemap, (int x, int y, int face), (x, y, face))
TEXSHIM_SURFACE_SHAPE(CubemapLayered, (int x, int y, int layerFace), (x, y, layerFace))

#undef TEXSHIM_SURFACE_SHAPE
#undef TEXSHIM_BOUNDARY
#undef TEXSHIM_SURFACE
#undef TEXSHIM_ACCESS
#undef TEXSHIM_ACCESS_OF_SIZE
#undef TEXSHIM_TEXTURE_SHAPE
#undef TEXSHIM_FETCH
#undef TEXSHIM_LIST

#endif
#endif
