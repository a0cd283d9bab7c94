// SPDX-License-Identifier: MIT-0
//
// Stands in for <pycuda-helpers.hpp>, which has no fp_tex and fp_surf functions from CUDA 12 on, and does not compile
// with CUDA 13. They move doubles and complex numbers through textures as pairs and quadruples of integers.

#ifndef TEXSHIM_PYCUDA_H
#define TEXSHIM_PYCUDA_H

#include "texshim.h"
#include <pycuda-complex.hpp>

extern "C++" {

typedef float fp_tex_float;
typedef int2 fp_tex_double;
typedef uint2 fp_tex_cfloat;
typedef int4 fp_tex_cdouble;

namespace texshim {

template <class Type> __device__ Type unpack(Type texel) { return texel; }
__device__ inline double unpack(fp_tex_double texel) { return __hiloint2double(texel.y, texel.x); }
__device__ inline pycuda::complex<float> unpack(fp_tex_cfloat texel) {
  return pycuda::complex<float>(__uint_as_float(texel.x), __uint_as_float(texel.y));
}
__device__ inline pycuda::complex<double> unpack(fp_tex_cdouble texel) {
  return pycuda::complex<double>(__hiloint2double(texel.y, texel.x), __hiloint2double(texel.w, texel.z));
}

template <class Type> __device__ Type pack(Type value) { return value; }
__device__ inline fp_tex_double pack(double value) { return make_int2(__double2loint(value), __double2hiint(value)); }
__device__ inline fp_tex_cfloat pack(pycuda::complex<float> value) {
  return make_uint2(__float_as_uint(value.real()), __float_as_uint(value.imag()));
}
__device__ inline fp_tex_cdouble pack(pycuda::complex<double> value) {
  const int2 real = pack(value.real()), imaginary = pack(value.imag());
  return make_int4(real.x, real.y, imaginary.x, imaginary.y);
}

} // namespace texshim

// These take any kind of texture, so a reference that is not converted yet works too.
#define TEXSHIM_FP_FETCH(name, arguments, ...) \
  template <class Source> \
  __device__ auto fp_##name(Source source, __VA_ARGS__) -> decltype(texshim::unpack(name arguments)) { \
    return texshim::unpack(name arguments); \
  }
TEXSHIM_FP_FETCH(tex1Dfetch, (source, i), int i)
TEXSHIM_FP_FETCH(tex2D, (source, i, j), int i, int j)
TEXSHIM_FP_FETCH(tex3D, (source, i, j, k), int i, int j, int k)
#undef TEXSHIM_FP_FETCH

// PyCUDA truncates a layer's coordinates, except for the types that it packs.
template <class Source>
__device__ auto fp_tex2DLayered(Source source, float i, float j, int layer)
    -> decltype(texshim::unpack(tex2DLayered(source, i, j, layer))) {
  const bool isPacked = sizeof(tex2DLayered(source, i, j, layer)) > sizeof(float);
  return texshim::unpack(tex2DLayered(source, isPacked ? i : float(int(i)), isPacked ? j : float(int(j)), layer));
}

#define TEXSHIM_FP_SURFACE(name) \
  template <class Type, class Target> \
  __device__ void fp_##name##write(Type value, Target target, int i, int j, int k, cudaSurfaceBoundaryMode mode) { \
    name##write(texshim::pack(value), target, i * int(sizeof(Type)), j, k, mode); \
  } \
  template <class Type, class Source> \
  __device__ void fp_##name##read(Type *value, Source source, int i, int j, int k, cudaSurfaceBoundaryMode mode) { \
    decltype(texshim::pack(*value)) texel; \
    name##read(&texel, source, i * int(sizeof(Type)), j, k, mode); \
    *value = texshim::unpack(texel); \
  }
TEXSHIM_FP_SURFACE(surf2DLayered)
TEXSHIM_FP_SURFACE(surf3D)
#undef TEXSHIM_FP_SURFACE

} // extern "C++"

#endif
