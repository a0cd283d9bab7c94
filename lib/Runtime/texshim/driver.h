/* SPDX-License-Identifier: MIT-0
 *
 * texshim for hosts that use the driver API. Each function replaces the one that has `cu` in place of `texshim`, and
 * takes the same arguments. The module declares its textures as globals; these functions find them by name and set
 * them. Unlike the runtime, the driver ignores what a declaration says, and does not hold a binding within its
 * allocation.
 *
 * C++ needs only this header and texshim.h. C also needs driver.cpp in its build.
 */

#ifndef TEXSHIM_DRIVER_H
#define TEXSHIM_DRIVER_H

#include <cuda.h>

#ifdef __cplusplus
#define TEXSHIM_FOR_DRIVER
#include "texshim.h"
#undef TEXSHIM_FOR_DRIVER
#endif

#ifdef TEXSHIM_RESTORES_MACROS /* A generated list: skip to its #endif. */
// clang-format off
#define TEXSHIM_DRIVER_WORDS(F) \
  F(Depth) F(Flags) F(Format) F(Height) F(ModuleTexture) F(ModuleVariable) F(Modules) F(NumChannels) F(Settings) \
  F(Width) F(action) F(applySettings) F(borderColor) F(change) F(colour) F(create) F(depth) F(findContext) F(highest) \
  F(isShort) F(isValid) F(known) F(lastLayer) F(lowest) F(mark) F(module) F(order) F(readResource) F(reset) \
  F(settings) F(shape) F(sizeOf) F(tag) F(texture) F(textures) F(with)
// clang-format on
TEXSHIM_DRIVER_WORDS(TEXSHIM_SAVE)
#undef Depth
#undef Flags
#undef Format
#undef Height
#undef ModuleTexture
#undef ModuleVariable
#undef Modules
#undef NumChannels
#undef Settings
#undef Width
#undef action
#undef applySettings
#undef borderColor
#undef change
#undef colour
#undef create
#undef depth
#undef findContext
#undef highest
#undef isShort
#undef isValid
#undef known
#undef lastLayer
#undef lowest
#undef mark
#undef module
#undef order
#undef readResource
#undef reset
#undef settings
#undef shape
#undef sizeOf
#undef tag
#undef texture
#undef textures
#undef with
#endif

#if !defined(__cplusplus)
#define TEXSHIM_API
#elif !defined(TEXSHIM_HAS_HOST)
#define TEXSHIM_API extern "C++"
#elif !defined(TEXSHIM_DEFINE_FOR_C)
#define TEXSHIM_API extern "C++" TEXSHIM_LOCAL inline
#elif !defined(TEXSHIM_EXPORT)
#define TEXSHIM_API extern "C" TEXSHIM_LOCAL
#elif defined(_WIN32)
#define TEXSHIM_API extern "C" __declspec(dllexport)
#else
#define TEXSHIM_API extern "C" __attribute__((__visibility__("default")))
#endif

TEXSHIM_API CUresult texshimModuleGetTexRef(CUtexref *, CUmodule, const char *);
TEXSHIM_API CUresult texshimModuleGetSurfRef(CUsurfref *, CUmodule, const char *);
/* For a host that cannot reach its CUmodule: these take what cuModuleGetGlobal gave. */
TEXSHIM_API CUresult texshimGlobalGetTexRef(CUtexref *, CUdeviceptr, size_t);
TEXSHIM_API CUresult texshimGlobalGetSurfRef(CUsurfref *, CUdeviceptr, size_t);
TEXSHIM_API CUresult texshimParamSetTexRef(CUfunction, int, CUtexref);
TEXSHIM_API CUresult texshimTexRefCreate(CUtexref *);
TEXSHIM_API CUresult texshimTexRefDestroy(CUtexref);
TEXSHIM_API CUresult texshimTexRefSetAddress(size_t *, CUtexref, CUdeviceptr, size_t);
TEXSHIM_API CUresult texshimTexRefSetAddress2D(CUtexref, const CUDA_ARRAY_DESCRIPTOR *, CUdeviceptr, size_t);
TEXSHIM_API CUresult texshimTexRefSetArray(CUtexref, CUarray, unsigned);
TEXSHIM_API CUresult texshimTexRefSetMipmappedArray(CUtexref, CUmipmappedArray, unsigned);
TEXSHIM_API CUresult texshimSurfRefSetArray(CUsurfref, CUarray, unsigned);
TEXSHIM_API CUresult texshimTexRefSetFormat(CUtexref, CUarray_format, int);
TEXSHIM_API CUresult texshimTexRefSetAddressMode(CUtexref, int, CUaddress_mode);
TEXSHIM_API CUresult texshimTexRefSetFlags(CUtexref, unsigned);
TEXSHIM_API CUresult texshimTexRefSetFilterMode(CUtexref, CUfilter_mode);
TEXSHIM_API CUresult texshimTexRefSetMipmapFilterMode(CUtexref, CUfilter_mode);
TEXSHIM_API CUresult texshimTexRefSetMipmapLevelBias(CUtexref, float);
TEXSHIM_API CUresult texshimTexRefSetMaxAnisotropy(CUtexref, unsigned);
TEXSHIM_API CUresult texshimTexRefSetMipmapLevelClamp(CUtexref, float, float);
TEXSHIM_API CUresult texshimTexRefSetBorderColor(CUtexref, float *);
TEXSHIM_API CUresult texshimTexRefGetAddress(CUdeviceptr *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetArray(CUarray *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetMipmappedArray(CUmipmappedArray *, CUtexref);
TEXSHIM_API CUresult texshimSurfRefGetArray(CUarray *, CUsurfref);
TEXSHIM_API CUresult texshimTexRefGetFormat(CUarray_format *, int *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetAddressMode(CUaddress_mode *, CUtexref, int);
TEXSHIM_API CUresult texshimTexRefGetFilterMode(CUfilter_mode *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetMipmapFilterMode(CUfilter_mode *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetMipmapLevelBias(float *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetMaxAnisotropy(int *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetFlags(unsigned *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetMipmapLevelClamp(float *, float *, CUtexref);
TEXSHIM_API CUresult texshimTexRefGetBorderColor(float *, CUtexref);

#ifdef TEXSHIM_HAS_HOST
#pragma pack(push, 16)
extern "C++" {
namespace texshim {
namespace TEXSHIM_LOCAL detail {

/// A Texture or Surface as it lies in a loaded module.
struct ModuleVariable {
  unsigned fields[17], tag;
  Word mark, padding, handle;
};

struct Settings {
  CUDA_TEXTURE_DESC sampler;
  CUarray_format format;
  unsigned channels;
  CUDA_ARRAY3D_DESCRIPTOR shape; ///< Of the array that is bound.
  int type;                      ///< What the getters report: onLinear for any memory, and -1 for nothing.
  Word address;
};

/// What a CUtexref or CUsurfref points to.
struct ModuleTexture : Slot {
  Engine *engine;
  Word id; ///< Of its context.
  bool isSurface;
  Target target; ///< Unused after cuTexRefCreate.
  Settings settings;
  ModuleTexture *next;

  Context *findContext() const {
    Context *context = engine->contexts;
    while (context && context->id != id) context = context->next;
    return context;
  }

  /// Makes no CUDA call.
  void reset() {
    if (engine) engine->release(*this);
    settings = Settings();
    settings.format = CU_AD_FORMAT_FLOAT;
    settings.channels = 1;
    settings.type = -1;
    for (CUaddress_mode &mode : settings.sampler.addressMode) mode = CU_TR_ADDRESS_MODE_CLAMP;
  }

  static size_t sizeOf(int format, unsigned channels) {
    if (format == int(CU_AD_FORMAT_UNSIGNED_INT8) || format == int(CU_AD_FORMAT_SIGNED_INT8)) return channels;
    const bool isShort = format == int(CU_AD_FORMAT_UNSIGNED_INT16) || format == int(CU_AD_FORMAT_SIGNED_INT16) ||
                         format == int(CU_AD_FORMAT_HALF);
    return size_t(channels) * (isShort ? 2 : 4);
  }

  /// The format is a setting too: changed after the bind, it reinterprets the data.
  void applySettings(Description &wanted) const {
    wanted.isSurface = isSurface;
    if (isSurface) return;
    const int format = settings.format;
    const unsigned channels = settings.channels;
    ::memcpy(&wanted.sampler, &settings.sampler, sizeof wanted.sampler);
    wanted.holdsIntegers = format != int(CU_AD_FORMAT_FLOAT) && format != int(CU_AD_FORMAT_HALF);
    if (wanted.holdsIntegers && sizeOf(format, 1) == 4) wanted.sampler.filterMode = CU_TR_FILTER_MODE_POINT;
    if (wanted.resource.type >= onLinear) {
      wanted.resource.format = format;
      wanted.resource.channels = channels;
    }

    const CUDA_ARRAY3D_DESCRIPTOR &shape = settings.shape;
    CUDA_RESOURCE_VIEW_DESC view;
    ::memset(&view, 0, sizeof view);
    if (wanted.resource.type == onArray && (format != int(shape.Format) || channels != shape.NumChannels) &&
        sizeOf(format, channels) == sizeOf(shape.Format, shape.NumChannels)) {
      const int order[] = {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8,    CU_AD_FORMAT_UNSIGNED_INT16,
                           CU_AD_FORMAT_SIGNED_INT16,  CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32,
                           CU_AD_FORMAT_HALF,          CU_AD_FORMAT_FLOAT};
      for (unsigned i = 0; i < 8; ++i)
        if (order[i] == format)
          view.format = CUresourceViewFormat(unsigned(CU_RES_VIEW_FORMAT_UINT_1X8) + 3 * i + channels / 2);
      view.width = shape.Width;
      view.height = shape.Height;
      view.depth = shape.Depth;
      if (shape.Flags & CUDA_ARRAY3D_LAYERED) view.lastLayer = unsigned(shape.Depth - 1);
    }
    ::memcpy(wanted.view, &view, sizeof view);
  }

  /// Binds in the context of the texture. A resource without an address unbinds.
  int bind(const Resource &resource, size_t *offset) {
    Context *context = findContext();
    if (!context || engine->push(*context)) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (resource.type == onLinear && !resource.address) return context->select(*this, nullptr);
    if (resource.type < onLinear) {
      CUarray array = reinterpret_cast<CUarray>(size_t(resource.address));
      if (resource.type == onLevels)
        TEXSHIM_TRY(::cuMipmappedArrayGetLevel(&array, reinterpret_cast<CUmipmappedArray>(array), 0u));
      TEXSHIM_TRY(::cuArray3DGetDescriptor(&settings.shape, array));
      if (isSurface && !(settings.shape.Flags & CUDA_ARRAY3D_SURFACE_LDST)) return invalidValue;
      if (!settings.channels) {
        settings.format = settings.shape.Format;
        settings.channels = settings.shape.NumChannels;
      }
    }
    Description wanted = Description();
    wanted.resource = resource;
    applySettings(wanted);
    TEXSHIM_TRY(context->bind(*this, wanted, sizeOf(settings.format, settings.channels), offset));
    settings.address = context->objectOf(*this)->description.resource.address;
    return 0;
  }

  /// Settings may be invalid until the next one is made, so a failure is no error.
  void refresh() {
    Context *context = findContext();
    if (!context || !context->objectOf(*this)) return;
    Description wanted = context->objectOf(*this)->description;
    applySettings(wanted);
    if (!engine->push(*context)) context->refresh(*this, wanted);
  }
};

/// The functions of this header, by the kind of thing that they do to a CUtexref or CUsurfref.
struct Modules {
  /// Finds the record of the variable at `address`, or with zero makes one that belongs to no module.
  static int add(Engine &engine, ModuleTexture *&texture, Word address, bool isSurface) {
    static ModuleTexture *textures;
    Context *context;
    TEXSHIM_TRY(engine.findCurrent(context));
    ModuleVariable variable = ModuleVariable();
    if (address) {
      TEXSHIM_TRY(context->needStream(false));
      TEXSHIM_TRY(::cuMemcpyDtoHAsync(&variable, address, sizeof variable, CUstream(context->streams[0])));
      TEXSHIM_TRY(::cuStreamSynchronize(CUstream(context->streams[0])));
      // nvcc leaves a variable that is only declared `extern` zeroed.
      if (variable.tag && variable.tag != (isSurface ? TEXSHIM_SURFACE_TAG : TEXSHIM_TEXTURE_TAG))
        return CUDA_ERROR_NOT_FOUND;
    }
    const size_t offset = size_t(address) + offsetof(ModuleVariable, handle);
    texture = address ? textures : nullptr;
    while (texture && (texture->id != context->id || texture->target.offset != offset)) texture = texture->next;
    // Module handles and addresses are recycled. A mark in the variable shows whether it is the one seen before.
    if (texture && variable.mark == offset) return 0;
    if (!texture) {
      texture = detail::allocate<ModuleTexture>();
      if (!texture) return outOfMemory;
      texture->next = textures;
      if (address) textures = texture;
    }
    texture->reset();
    texture->engine = &engine;
    texture->id = context->id;
    texture->isSurface = isSurface;
    if (!address) return 0;
    texture->target.offset = offset;
    texture->targets = &texture->target;
    texture->publish = &Context::publish;
    CUstream stream = CUstream(context->streams[0]);
    TEXSHIM_TRY(
        ::cuMemcpyHtoDAsync(address + offsetof(ModuleVariable, mark), &texture->target.offset, sizeof offset, stream));
    return ::cuStreamSynchronize(stream);
  }

  template <class Type> static CUresult create(Type *result, Word address, bool isSurface) {
    if (!result) return CUDA_ERROR_INVALID_VALUE;
    Engine &engine = Library<>::engine;
    ModuleTexture *texture;
    engine.lock();
    const int error = add(engine, texture, address, isSurface);
    engine.leave();
    if (!error) *result = reinterpret_cast<Type>(texture);
    return CUresult(error);
  }

  template <class Type> static CUresult find(Type *result, CUdeviceptr address, size_t size, bool isSurface) {
    return address && size == sizeof(ModuleVariable) ? create(result, address, isSurface) : CUDA_ERROR_NOT_FOUND;
  }

  template <class Type> static CUresult find(Type *result, CUmodule module, const char *name, bool isSurface) {
    if (!result) return CUDA_ERROR_INVALID_VALUE;
    CUdeviceptr address;
    size_t size;
    if (const CUresult error = ::cuModuleGetGlobal(&address, &size, module, name)) return error;
    return find(result, address, size, isSurface);
  }

  /// Runs `action` on the locked texture. If it fails, the settings stay as they were.
  template <class Type> static CUresult with(void *reference, Type action) {
    if (!reference) return CUDA_ERROR_INVALID_HANDLE;
    ModuleTexture &texture = *static_cast<ModuleTexture *>(reference);
    Engine &engine = *texture.engine;
    engine.lock();
    const Settings before = texture.settings;
    const int error = action(texture);
    if (error) texture.settings = before;
    engine.leave();
    return CUresult(error);
  }

  static CUresult remove(void *reference) {
    return with(reference, [](ModuleTexture &texture) -> int {
      if (texture.targets) return 0;
      texture.reset();
      ::free(&texture);
      return 0;
    });
  }

  static CUresult bindMemory(void *reference, const Resource &resource, size_t *offset) {
    return with(reference, [&](ModuleTexture &texture) -> int {
      if (offset) *offset = 0;
      texture.settings.type = onLinear;
      texture.settings.address = 0;
      if (resource.type == onPitched) {
        texture.settings.format = CUarray_format(resource.format);
        texture.settings.channels = resource.channels;
      }
      return texture.bind(resource, offset);
    });
  }

  static CUresult bindArray(void *reference, int type, const void *array, unsigned flags) {
    if (!array) return CUDA_ERROR_INVALID_HANDLE;
    if (flags & ~unsigned(CU_TRSA_OVERRIDE_FORMAT)) return CUDA_ERROR_INVALID_VALUE;
    return with(reference, [=](ModuleTexture &texture) -> int {
      texture.settings.type = type;
      if (flags) texture.settings.channels = 0; // Take the format of the array.
      return texture.bind(Resource{type, 0, reinterpret_cast<size_t>(array), 0, 0, 0, 0, 0, {}}, nullptr);
    });
  }

  template <class Type> static CUresult change(void *reference, bool isValid, Type action) {
    if (!isValid) return CUDA_ERROR_INVALID_VALUE;
    return with(reference, [&](ModuleTexture &texture) -> int {
      action(texture.settings);
      texture.refresh();
      return 0;
    });
  }

  template <class Type> static CUresult read(void *reference, bool isValid, Type action) {
    if (!isValid) return CUDA_ERROR_INVALID_VALUE;
    return with(reference, [&](const ModuleTexture &texture) -> int { return action(texture.settings), 0; });
  }

  template <class Type> static CUresult readResource(Type *result, void *reference, int type) {
    return with(reference, [=](const ModuleTexture &texture) -> int {
      if (!result || texture.settings.type != type) return invalidValue;
      return ::memcpy(result, &texture.settings.address, sizeof(Word)), 0;
    });
  }
};

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim

#define TEXSHIM_DO(name) return texshim::detail::Modules::name
#define TEXSHIM_CHANGE(isValid, ...) \
  TEXSHIM_DO(change)(reference, isValid, [=](texshim::detail::Settings &settings) { __VA_ARGS__; })
#define TEXSHIM_READ(isValid, ...) \
  TEXSHIM_DO(read)(reference, isValid, [=](const texshim::detail::Settings &settings) { __VA_ARGS__; })

TEXSHIM_API CUresult texshimModuleGetTexRef(CUtexref *result, CUmodule module, const char *name) {
  TEXSHIM_DO(find)(result, module, name, false);
}
TEXSHIM_API CUresult texshimModuleGetSurfRef(CUsurfref *result, CUmodule module, const char *name) {
  TEXSHIM_DO(find)(result, module, name, true);
}
TEXSHIM_API CUresult texshimGlobalGetTexRef(CUtexref *result, CUdeviceptr address, size_t size) {
  TEXSHIM_DO(find)(result, address, size, false);
}
TEXSHIM_API CUresult texshimGlobalGetSurfRef(CUsurfref *result, CUdeviceptr address, size_t size) {
  TEXSHIM_DO(find)(result, address, size, true);
}
TEXSHIM_API CUresult texshimParamSetTexRef(CUfunction, int, CUtexref reference) {
  return reference ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}
TEXSHIM_API CUresult texshimTexRefCreate(CUtexref *result) { TEXSHIM_DO(create)(result, 0, false); }
TEXSHIM_API CUresult texshimTexRefDestroy(CUtexref reference) { TEXSHIM_DO(remove)(reference); }

TEXSHIM_API CUresult texshimTexRefSetAddress(size_t *offset, CUtexref reference, CUdeviceptr address, size_t size) {
  TEXSHIM_DO(bindMemory)(reference, {texshim::detail::onLinear, 0, address, 0, 0, size, 0, 0, {}}, offset);
}
TEXSHIM_API CUresult texshimTexRefSetAddress2D(CUtexref reference, const CUDA_ARRAY_DESCRIPTOR *shape,
                                               CUdeviceptr address, size_t pitch) {
  if (!shape || !shape->NumChannels) return CUDA_ERROR_INVALID_VALUE;
  const int type = texshim::detail::onPitched;
  const texshim::detail::Resource resource = {
      type, 0, address, shape->Format, shape->NumChannels, shape->Width, shape->Height, pitch, {}};
  TEXSHIM_DO(bindMemory)(reference, resource, nullptr);
}
TEXSHIM_API CUresult texshimTexRefSetArray(CUtexref reference, CUarray array, unsigned flags) {
  TEXSHIM_DO(bindArray)(reference, texshim::detail::onArray, array, flags);
}
TEXSHIM_API CUresult texshimTexRefSetMipmappedArray(CUtexref reference, CUmipmappedArray array, unsigned flags) {
  TEXSHIM_DO(bindArray)(reference, texshim::detail::onLevels, array, flags);
}
TEXSHIM_API CUresult texshimSurfRefSetArray(CUsurfref reference, CUarray array, unsigned flags) {
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  TEXSHIM_DO(bindArray)(reference, texshim::detail::onArray, array, 0);
}

TEXSHIM_API CUresult texshimTexRefSetFormat(CUtexref reference, CUarray_format format, int channels) {
  TEXSHIM_CHANGE(channels == 1 || channels == 2 || channels == 4, settings.format = format,
                 settings.channels = unsigned(channels));
}
TEXSHIM_API CUresult texshimTexRefSetAddressMode(CUtexref reference, int i, CUaddress_mode mode) {
  TEXSHIM_CHANGE(i >= 0 && i < 3, settings.sampler.addressMode[i] = mode);
}
TEXSHIM_API CUresult texshimTexRefSetFlags(CUtexref reference, unsigned flags) {
  const unsigned known = CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_SRGB |
                         CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION | /* CU_TRSF_SEAMLESS_CUBEMAP, from CUDA 11.6 */ 0x40;
  TEXSHIM_CHANGE(!(flags & ~known), settings.sampler.flags = flags);
}
TEXSHIM_API CUresult texshimTexRefSetFilterMode(CUtexref reference, CUfilter_mode mode) {
  TEXSHIM_CHANGE(true, settings.sampler.filterMode = mode);
}
TEXSHIM_API CUresult texshimTexRefSetMipmapFilterMode(CUtexref reference, CUfilter_mode mode) {
  TEXSHIM_CHANGE(true, settings.sampler.mipmapFilterMode = mode);
}
TEXSHIM_API CUresult texshimTexRefSetMipmapLevelBias(CUtexref reference, float level) {
  TEXSHIM_CHANGE(true, settings.sampler.mipmapLevelBias = level);
}
TEXSHIM_API CUresult texshimTexRefSetMaxAnisotropy(CUtexref reference, unsigned count) {
  TEXSHIM_CHANGE(true, settings.sampler.maxAnisotropy = count);
}
TEXSHIM_API CUresult texshimTexRefSetMipmapLevelClamp(CUtexref reference, float lowest, float highest) {
  TEXSHIM_CHANGE(true, settings.sampler.minMipmapLevelClamp = lowest, settings.sampler.maxMipmapLevelClamp = highest);
}
TEXSHIM_API CUresult texshimTexRefSetBorderColor(CUtexref reference, float *colour) {
  TEXSHIM_CHANGE(colour != nullptr, ::memcpy(settings.sampler.borderColor, colour, 4 * sizeof(float)));
}

TEXSHIM_API CUresult texshimTexRefGetAddress(CUdeviceptr *result, CUtexref reference) {
  TEXSHIM_DO(readResource)(result, reference, texshim::detail::onLinear);
}
TEXSHIM_API CUresult texshimTexRefGetArray(CUarray *result, CUtexref reference) {
  TEXSHIM_DO(readResource)(result, reference, texshim::detail::onArray);
}
TEXSHIM_API CUresult texshimTexRefGetMipmappedArray(CUmipmappedArray *result, CUtexref reference) {
  TEXSHIM_DO(readResource)(result, reference, texshim::detail::onLevels);
}
TEXSHIM_API CUresult texshimSurfRefGetArray(CUarray *result, CUsurfref reference) {
  TEXSHIM_DO(readResource)(result, reference, texshim::detail::onArray);
}
TEXSHIM_API CUresult texshimTexRefGetFormat(CUarray_format *format, int *channels, CUtexref reference) {
  TEXSHIM_READ(format || channels, if (format) *format = settings.format;
               if (channels) *channels = int(settings.channels));
}
TEXSHIM_API CUresult texshimTexRefGetAddressMode(CUaddress_mode *result, CUtexref reference, int i) {
  TEXSHIM_READ(result && i >= 0 && i < 3, *result = settings.sampler.addressMode[i]);
}
TEXSHIM_API CUresult texshimTexRefGetFilterMode(CUfilter_mode *result, CUtexref reference) {
  TEXSHIM_READ(result != nullptr, *result = settings.sampler.filterMode);
}
TEXSHIM_API CUresult texshimTexRefGetMipmapFilterMode(CUfilter_mode *result, CUtexref reference) {
  TEXSHIM_READ(result != nullptr, *result = settings.sampler.mipmapFilterMode);
}
TEXSHIM_API CUresult texshimTexRefGetMipmapLevelBias(float *result, CUtexref reference) {
  TEXSHIM_READ(result != nullptr, *result = settings.sampler.mipmapLevelBias);
}
TEXSHIM_API CUresult texshimTexRefGetMaxAnisotropy(int *result, CUtexref reference) {
  TEXSHIM_READ(result != nullptr, *result = int(settings.sampler.maxAnisotropy));
}
TEXSHIM_API CUresult texshimTexRefGetFlags(unsigned *result, CUtexref reference) {
  TEXSHIM_READ(result != nullptr, *result = settings.sampler.flags);
}
TEXSHIM_API CUresult texshimTexRefGetMipmapLevelClamp(float *lowest, float *highest, CUtexref reference) {
  TEXSHIM_READ(lowest && highest, *lowest = settings.sampler.minMipmapLevelClamp,
               *highest = settings.sampler.maxMipmapLevelClamp);
}
TEXSHIM_API CUresult texshimTexRefGetBorderColor(float *colour, CUtexref reference) {
  TEXSHIM_READ(colour != nullptr, ::memcpy(colour, settings.sampler.borderColor, 4 * sizeof(float)));
}

} // extern "C++"
#pragma pack(pop)
#endif

#ifdef TEXSHIM_RESTORES_MACROS
TEXSHIM_DRIVER_WORDS(TEXSHIM_RESTORE)
TEXSHIM_WORDS(TEXSHIM_RESTORE)
#undef TEXSHIM_WORDS
#endif

#undef TEXSHIM_API

#endif
