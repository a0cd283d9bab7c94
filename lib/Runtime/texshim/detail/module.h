// SPDX-License-Identifier: MIT-0
//
// The host state behind a texture in a loaded module, and the driver API's rules
// for it. Unlike the runtime, the driver ignores what the declaration says, and
// does not hold a binding within its allocation.

#ifndef TEXSHIM_DETAIL_MODULE_H
#define TEXSHIM_DETAIL_MODULE_H

#include "binding.h"
#include "layout.h"
#include <stddef.h>

namespace texshim {
namespace TEXSHIM_LOCAL detail {

/// The flags that references took. 0x40 is CU_TRSF_SEAMLESS_CUBEMAP, from CUDA 11.6.
const unsigned knownFlags = CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_SRGB |
                            CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION | 0x40;

struct ModuleSettings {
  CUDA_TEXTURE_DESC sampler;
  CUarray_format format;
  unsigned channels;
};

/// What the getters report.
struct Bound {
  enum Kind { toNothing, toMemory, toArray, toLevels } kind;
  CUdeviceptr address;
  CUarray array;
  CUmipmappedArray levels;
};

/// What a CUtexref or CUsurfref points to.
struct ModuleTexture : Slot {
  Engine *engine;
  Context *context;
  Symbol symbol; ///< Its offset is the variable's address, or zero after cuTexRefCreate.
  ModuleSettings settings;
  Bound bound;
  CUDA_ARRAY3D_DESCRIPTOR arrayShape;
  ModuleTexture *next;
};

struct Modules {
  Engine engine;
  ModuleTexture *textures = nullptr;
};

inline Modules &modules() {
  static Modules all;
  return all;
}

inline CUresourceViewFormat viewFormat(CUarray_format format, unsigned channels) {
  const CUarray_format inViewOrder[] = {
      CU_AD_FORMAT_UNSIGNED_INT8,  CU_AD_FORMAT_SIGNED_INT8,  CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16,
      CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_HALF,           CU_AD_FORMAT_FLOAT};
  for (unsigned i = 0; i < 8; ++i)
    if (inViewOrder[i] == format) return CUresourceViewFormat(CU_RES_VIEW_FORMAT_UINT_1X8 + 3 * i + channels / 2);
  return CU_RES_VIEW_FORMAT_NONE;
}

/// The format is a setting too: changed after the bind, it reinterprets the data.
inline void applyModuleSettings(const Slot &slot, Description &wanted) {
  const ModuleTexture &texture = static_cast<const ModuleTexture &>(slot);
  const CUarray_format format = texture.settings.format;
  const unsigned channels = texture.settings.channels;
  memcpy(&wanted.sampler, &texture.settings.sampler, sizeof wanted.sampler);
  const bool isFloat = format == CU_AD_FORMAT_FLOAT || format == CU_AD_FORMAT_HALF;
  if (!isFloat && (texelSize(format, 1) == 4 || (wanted.sampler.flags & CU_TRSF_READ_AS_INTEGER)))
    wanted.sampler.filterMode = CU_TR_FILTER_MODE_POINT;

  auto &resource = wanted.resource.res;
  const CUDA_ARRAY3D_DESCRIPTOR &shape = texture.arrayShape;
  memset(&wanted.view, 0, sizeof wanted.view);
  if (wanted.resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    resource.linear.format = format;
    resource.linear.numChannels = channels;
  } else if (wanted.resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
    resource.pitch2D.format = format;
    resource.pitch2D.numChannels = channels;
  } else if (wanted.resource.resType == CU_RESOURCE_TYPE_ARRAY &&
             (format != shape.Format || channels != shape.NumChannels) &&
             texelSize(format, channels) == texelSize(shape.Format, shape.NumChannels)) {
    wanted.view.format = viewFormat(format, channels);
    wanted.view.width = shape.Width;
    wanted.view.height = shape.Height;
    wanted.view.depth = shape.Depth;
    if (shape.Flags & CUDA_ARRAY3D_LAYERED) wanted.view.lastLayer = unsigned(shape.Depth - 1);
  }
}

inline CUresult copyToModule(const Symbol &symbol, const unsigned long long &handle, CUstream stream) {
  return cuMemcpyHtoDAsync(symbol.offset, &handle, sizeof handle, stream);
}

inline void initialize(ModuleTexture &texture, Engine &engine, Context &context, CUdeviceptr variable, bool surface) {
  while (texture.bindings) drop(texture.bindings);
  ModuleTexture *next = texture.next;
  memset(static_cast<void *>(&texture), 0, sizeof texture);
  texture.next = next;
  texture.surface = surface;
  texture.applySampler = applyModuleSettings;
  texture.engine = &engine;
  texture.context = &context;
  texture.symbol = {copyToModule, nullptr, size_t(variable), nullptr};
  if (variable) texture.symbols = &texture.symbol;
  texture.settings.format = CU_AD_FORMAT_FLOAT;
  texture.settings.channels = 1;
  for (CUaddress_mode &mode : texture.settings.sampler.addressMode) mode = CU_TR_ADDRESS_MODE_CLAMP;
}

inline CUresult moduleContext(Engine &engine, Context *&context) {
  if (!engine.loaded && !(engine.loaded = load(engine.cu, &cuGetProcAddress))) return CUDA_ERROR_NOT_SUPPORTED;
  return currentContext(engine, context);
}

template <class Handle> CUresult findInModule(Handle *result, CUmodule module, const char *name, bool surface) {
  if (!result) return CUDA_ERROR_INVALID_VALUE;
  CUdeviceptr address;
  size_t size;
  TEXSHIM_TRY(cuModuleGetGlobal(&address, &size, module, name));
  if (size != sizeof(ModuleVariable)) return CUDA_ERROR_NOT_FOUND;

  Modules &all = modules();
  const Lock lock(all.engine.mutex);
  Context *context;
  TEXSHIM_TRY(moduleContext(all.engine, context));
  TEXSHIM_TRY(needStream(all.engine, *context));
  ModuleVariable variable;
  TEXSHIM_TRY(cuMemcpyDtoHAsync(&variable, address, sizeof variable, context->stream));
  TEXSHIM_TRY(cuStreamSynchronize(context->stream));
  // nvcc leaves a variable that is only declared `extern` zeroed.
  const unsigned tag = surface ? Declaration::surfaceTag : Declaration::textureTag;
  if (variable.declared.tag && variable.declared.tag != tag) return CUDA_ERROR_NOT_FOUND;

  ModuleTexture *texture = all.textures;
  while (texture && (texture->context != context || texture->symbol.offset != address)) texture = texture->next;
  if (!texture) {
    if (!(texture = allocate<ModuleTexture>())) return CUDA_ERROR_OUT_OF_MEMORY;
    texture->next = all.textures;
    all.textures = texture;
  }
  // Module handles and addresses are recycled. A mark in the variable shows whether it is the one seen before.
  const unsigned long long mark = reinterpret_cast<size_t>(texture);
  if (variable.hostWord != mark || !texture->engine) {
    initialize(*texture, all.engine, *context, address, surface);
    TEXSHIM_TRY(cuMemcpyHtoDAsync(address + offsetof(ModuleVariable, hostWord), &mark, sizeof mark, context->stream));
  }
  *result = reinterpret_cast<Handle>(texture);
  return CUDA_SUCCESS;
}

inline CUresult createUnattached(CUtexref *result) {
  if (!result) return CUDA_ERROR_INVALID_VALUE;
  Engine &engine = modules().engine;
  const Lock lock(engine.mutex);
  Context *context;
  TEXSHIM_TRY(moduleContext(engine, context));
  ModuleTexture *texture = allocate<ModuleTexture>();
  if (!texture) return CUDA_ERROR_OUT_OF_MEMORY;
  initialize(*texture, engine, *context, 0, false);
  *result = reinterpret_cast<CUtexref>(texture);
  return CUDA_SUCCESS;
}

/// Runs `operation` on the locked texture behind a CUtexref or CUsurfref.
template <class Operation> CUresult withTexture(void *reference, Operation operation) {
  if (!reference) return CUDA_ERROR_INVALID_HANDLE;
  ModuleTexture &texture = *static_cast<ModuleTexture *>(reference);
  const Lock lock(texture.engine->mutex);
  return operation(texture);
}

inline CUresult destroyUnattached(CUtexref reference) {
  return withTexture(reference, [](ModuleTexture &texture) {
    if (texture.symbols) return CUDA_SUCCESS;
    while (texture.bindings) drop(texture.bindings);
    free(&texture);
    return CUDA_SUCCESS;
  });
}

/// Runs `bindTo` in the texture's context. If it fails, the texture stays as it was.
template <class Operation> CUresult rebind(void *reference, Operation bindTo) {
  return withTexture(reference, [&](ModuleTexture &texture) -> CUresult {
    if (!isAlive(*texture.engine, *texture.context)) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    const InContext entered(*texture.engine, *texture.context);
    TEXSHIM_TRY(entered.error);
    Binding *binding;
    TEXSHIM_TRY(currentBinding(*texture.engine, texture, binding));
    const ModuleTexture before = texture;
    const CUresult error = bindTo(texture, *binding);
    if (error) texture = before;
    return error;
  });
}

inline CUresult setAddress(CUtexref reference, CUdeviceptr address, size_t size, size_t *offset) {
  return rebind(reference, [=](ModuleTexture &texture, Binding &binding) -> CUresult {
    texture.bound = {Bound::toMemory, address - address % CUdeviceptr(texture.context->alignment), nullptr, nullptr};
    if (offset) *offset = 0;
    if (!address) return select(*texture.engine, texture, binding, nullptr);
    const ModuleSettings &settings = texture.settings;
    return bindLinear(*texture.engine, texture, binding, address, settings.format, settings.channels, size, offset);
  });
}

inline CUresult setAddress2D(CUtexref reference, const CUDA_ARRAY_DESCRIPTOR *shape, CUdeviceptr address,
                             size_t pitch) {
  if (!shape || !shape->NumChannels) return CUDA_ERROR_INVALID_VALUE;
  return rebind(reference, [=](ModuleTexture &texture, Binding &binding) {
    texture.bound = {Bound::toMemory, address, nullptr, nullptr};
    texture.settings.format = shape->Format;
    texture.settings.channels = shape->NumChannels;
    return bindPitched(*texture.engine, texture, binding, address, *shape, pitch, nullptr);
  });
}

inline CUresult setArray(void *reference, CUarray array, CUmipmappedArray levels, unsigned flags) {
  if (!array && !levels) return CUDA_ERROR_INVALID_HANDLE;
  if (flags & ~unsigned(CU_TRSA_OVERRIDE_FORMAT)) return CUDA_ERROR_INVALID_VALUE;
  return rebind(reference, [=](ModuleTexture &texture, Binding &binding) -> CUresult {
    CUarray firstLevel = array;
    if (levels) TEXSHIM_TRY(cuMipmappedArrayGetLevel(&firstLevel, levels, 0));
    TEXSHIM_TRY(cuArray3DGetDescriptor(&texture.arrayShape, firstLevel));
    if (texture.surface && !(texture.arrayShape.Flags & CUDA_ARRAY3D_SURFACE_LDST)) return CUDA_ERROR_INVALID_VALUE;
    texture.bound = {levels ? Bound::toLevels : Bound::toArray, 0, array, levels};
    if (flags) {
      texture.settings.format = texture.arrayShape.Format;
      texture.settings.channels = texture.arrayShape.NumChannels;
    }
    return bindArray(*texture.engine, texture, binding, array, levels);
  });
}

template <class Change> CUresult changeSettings(CUtexref reference, Change change) {
  return withTexture(reference, [&](ModuleTexture &texture) {
    const ModuleSettings before = texture.settings;
    change(texture.settings);
    if (memcmp(&before, &texture.settings, sizeof before) != 0) samplerChanged(*texture.engine, texture);
    return CUDA_SUCCESS;
  });
}

template <class Read> CUresult readSettings(CUtexref reference, bool argumentsValid, Read read) {
  if (!argumentsValid) return CUDA_ERROR_INVALID_VALUE;
  return withTexture(reference, [&](ModuleTexture &texture) {
    read(texture.settings);
    return CUDA_SUCCESS;
  });
}

template <class Value> CUresult getBound(Value *result, void *reference, Value Bound::*member, Bound::Kind kind) {
  return withTexture(reference, [=](ModuleTexture &texture) {
    if (!result || texture.bound.kind != kind) return CUDA_ERROR_INVALID_VALUE;
    *result = texture.bound.*member;
    return CUDA_SUCCESS;
  });
}

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim

#endif
