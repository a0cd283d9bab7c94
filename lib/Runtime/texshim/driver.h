/* SPDX-License-Identifier: MIT-0
 *
 * texshim for hosts that use the driver API. Each function replaces the one that
 * has `cu` in place of `texshim`. The module declares its textures as globals;
 * these functions find them by name and set them.
 *
 * C++ needs only this header. C also needs driver.cpp in its build.
 */

#ifndef TEXSHIM_DRIVER_H
#define TEXSHIM_DRIVER_H

#include <cuda.h>

#if !defined(__cplusplus)
#define TEXSHIM_API
#elif defined(TEXSHIM_DEFINE_FOR_C)
#define TEXSHIM_API extern "C" TEXSHIM_LOCAL
#else
#define TEXSHIM_API extern "C++" TEXSHIM_LOCAL inline
#endif

#ifdef __cplusplus
extern "C++" {
#include "detail/module.h"
}
#endif

TEXSHIM_API CUresult texshimModuleGetTexRef(CUtexref *result, CUmodule module, const char *name);
TEXSHIM_API CUresult texshimModuleGetSurfRef(CUsurfref *result, CUmodule module, const char *name);
TEXSHIM_API CUresult texshimParamSetTexRef(CUfunction function, int unit, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefCreate(CUtexref *result);
TEXSHIM_API CUresult texshimTexRefDestroy(CUtexref reference);
TEXSHIM_API CUresult texshimTexRefSetAddress(size_t *offset, CUtexref reference, CUdeviceptr address, size_t size);
TEXSHIM_API CUresult texshimTexRefSetAddress2D(CUtexref reference, const CUDA_ARRAY_DESCRIPTOR *shape,
                                               CUdeviceptr address, size_t pitch);
TEXSHIM_API CUresult texshimTexRefSetArray(CUtexref reference, CUarray array, unsigned flags);
TEXSHIM_API CUresult texshimTexRefSetMipmappedArray(CUtexref reference, CUmipmappedArray levels, unsigned flags);
TEXSHIM_API CUresult texshimSurfRefSetArray(CUsurfref reference, CUarray array, unsigned flags);
TEXSHIM_API CUresult texshimTexRefSetFormat(CUtexref reference, CUarray_format format, int channels);
TEXSHIM_API CUresult texshimTexRefSetAddressMode(CUtexref reference, int axis, CUaddress_mode mode);
TEXSHIM_API CUresult texshimTexRefSetFlags(CUtexref reference, unsigned flags);
TEXSHIM_API CUresult texshimTexRefSetFilterMode(CUtexref reference, CUfilter_mode mode);
TEXSHIM_API CUresult texshimTexRefSetMipmapFilterMode(CUtexref reference, CUfilter_mode mode);
TEXSHIM_API CUresult texshimTexRefSetMipmapLevelBias(CUtexref reference, float bias);
TEXSHIM_API CUresult texshimTexRefSetMaxAnisotropy(CUtexref reference, unsigned ratio);
TEXSHIM_API CUresult texshimTexRefSetMipmapLevelClamp(CUtexref reference, float lowest, float highest);
TEXSHIM_API CUresult texshimTexRefSetBorderColor(CUtexref reference, float *colour);
TEXSHIM_API CUresult texshimTexRefGetAddress(CUdeviceptr *address, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetArray(CUarray *array, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetMipmappedArray(CUmipmappedArray *levels, CUtexref reference);
TEXSHIM_API CUresult texshimSurfRefGetArray(CUarray *array, CUsurfref reference);
TEXSHIM_API CUresult texshimTexRefGetFormat(CUarray_format *format, int *channels, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetAddressMode(CUaddress_mode *mode, CUtexref reference, int axis);
TEXSHIM_API CUresult texshimTexRefGetFilterMode(CUfilter_mode *mode, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetMipmapFilterMode(CUfilter_mode *mode, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetMipmapLevelBias(float *bias, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetMaxAnisotropy(int *ratio, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetFlags(unsigned *flags, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetMipmapLevelClamp(float *lowest, float *highest, CUtexref reference);
TEXSHIM_API CUresult texshimTexRefGetBorderColor(float *colour, CUtexref reference);

#ifdef __cplusplus
#include "detail/driver_functions.h"
#endif

#undef TEXSHIM_API

#endif
