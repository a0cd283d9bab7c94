// SPDX-License-Identifier: MIT-0
//
// TextureReference and SurfaceReference: a texture of any type, with the fields
// that textureReference had.
//
// On the device a reference is a handle. On the host it points to shared state,
// and its fields are empty stand-ins that forward to that state, so that
// `tex.filterMode = ...` reaches kernels even after the bind. They cannot be
// copied: read one as `tex.filterMode.value()` for `auto` or printf.

#ifndef TEXSHIM_REFERENCE_H
#define TEXSHIM_REFERENCE_H

#include "detail/state.h"
#include <stddef.h>
#include <stdint.h>

namespace texshim {

struct Reference;

namespace TEXSHIM_LOCAL detail {
inline void *fieldAddress(const void *field, size_t offset);
inline void readField(const void *field, size_t offset, void *value, size_t size);
inline void writeField(const void *field, size_t offset, const void *value, size_t size);
} // namespace TEXSHIM_LOCAL detail

/// Stands for the member of Settings at `Offset`, or for one element if that is an array.
template <class Value, size_t Offset> struct Field {
#ifdef __CUDA_ARCH__
  Field(const Field &) = default;
#else
  Field(const Field &) = delete;
#endif

  TEXSHIM_LOCAL Value value() const {
    Value result = Value();
    detail::readField(this, Offset, &result, sizeof result);
    return result;
  }
  TEXSHIM_LOCAL operator Value() const { return value(); }
  TEXSHIM_LOCAL const Value *operator&() const { return static_cast<Value *>(detail::fieldAddress(this, Offset)); }
  TEXSHIM_LOCAL Value operator=(Value next) {
    detail::writeField(this, Offset, &next, sizeof next);
    return next;
  }
  TEXSHIM_LOCAL Value operator=(const Field &other) { return *this = other.value(); }
#define TEXSHIM_UPDATE(sign) \
  template <class Operand> TEXSHIM_LOCAL Value operator sign## = (Operand by) { return *this = Value(value() sign by); }
  // clang-format off
  TEXSHIM_UPDATE(+) TEXSHIM_UPDATE(-) TEXSHIM_UPDATE(*) TEXSHIM_UPDATE(/)
  TEXSHIM_UPDATE(|) TEXSHIM_UPDATE(&) TEXSHIM_UPDATE(^)
  // clang-format on
#undef TEXSHIM_UPDATE
};

#define TEXSHIM_FIELD(name) Field<decltype(Settings::name), offsetof(Settings, name)> name
#define TEXSHIM_CHANNEL(name) \
  Field<decltype(cudaChannelFormatDesc::name), \
        offsetof(Settings, channelDesc) + offsetof(cudaChannelFormatDesc, name)> \
      name

/// Only a bind reads this field, so it can also be written through its address.
union ChannelDescField {
  TEXSHIM_CHANNEL(x);
  TEXSHIM_CHANNEL(y);
  TEXSHIM_CHANNEL(z);
  TEXSHIM_CHANNEL(w);
  TEXSHIM_CHANNEL(f);

  TEXSHIM_LOCAL cudaChannelFormatDesc *operator&() { return address(); }
  TEXSHIM_LOCAL const cudaChannelFormatDesc *operator&() const { return address(); }
  TEXSHIM_LOCAL operator cudaChannelFormatDesc &() const { return *address(); }
  TEXSHIM_LOCAL cudaChannelFormatDesc value() const { return *address(); }
  TEXSHIM_LOCAL cudaChannelFormatDesc operator=(cudaChannelFormatDesc next) {
    detail::writeField(this, offsetof(Settings, channelDesc), &next, sizeof next);
    return next;
  }
  TEXSHIM_LOCAL cudaChannelFormatDesc operator=(const ChannelDescField &other) { return *this = other.value(); }
#ifdef __CUDA_ARCH__
  ChannelDescField(const ChannelDescField &) = default;
#endif

private:
  TEXSHIM_LOCAL cudaChannelFormatDesc *address() const {
    return static_cast<cudaChannelFormatDesc *>(detail::fieldAddress(this, offsetof(Settings, channelDesc)));
  }
};

// With -rdc, nvlink drops a unit's constants if another unit has the very same
// bytes, but still gives them addresses (seen in 11.8 and 13.0). So each unit's
// variables start with a hash of its name in a word that the device never reads.
#if defined(__CUDA_ARCH__) && defined(__CUDACC_RDC__)
__host__ __device__ constexpr unsigned long long hashEnd(const char *text, size_t size, int left = 100) {
  return size && left ? hashEnd(text, size - 1, left - 1) * 1099511628211ull + text[size - 1] : 0;
}
#ifdef __GNUC__
#define TEXSHIM_INITIAL_HOST_WORD salt(hashEnd(__BASE_FILE__, sizeof __BASE_FILE__))
#else
#define TEXSHIM_INITIAL_HOST_WORD salt(hashEnd(__TIME__, sizeof __TIME__))
#endif
#else
#define TEXSHIM_INITIAL_HOST_WORD hostState(nullptr)
#endif

struct alignas(8) Reference {
  // The fields take no room of their own, and find their reference by their address.
  union {
    unsigned long long handle;
    TEXSHIM_FIELD(normalized);
    TEXSHIM_FIELD(filterMode);
    Field<cudaTextureAddressMode, offsetof(Settings, addressMode)> addressMode[3];
    ChannelDescField channelDesc;
    TEXSHIM_FIELD(sRGB);
    TEXSHIM_FIELD(maxAnisotropy);
    TEXSHIM_FIELD(mipmapFilterMode);
    TEXSHIM_FIELD(mipmapLevelBias);
    TEXSHIM_FIELD(minMipmapLevelClamp);
    TEXSHIM_FIELD(maxMipmapLevelClamp);
    TEXSHIM_FIELD(disableTrilinearOptimization);
  };
  union {
    mutable void *hostState;
    unsigned long long salt;
  };
  Declaration declared;

  TEXSHIM_LOCAL __host__ __device__ constexpr explicit Reference(Declaration declaration = Declaration())
      : handle(0), TEXSHIM_INITIAL_HOST_WORD, declared(declaration) {}

  /// A copy made on the host holds the binding of that moment, which is what a
  /// kernel's argument needs. Its fields can be read; it cannot be bound.
#ifdef __CUDA_ARCH__
  Reference(const Reference &) = default;
#else
  TEXSHIM_LOCAL __host__ __device__ Reference(const Reference &other) : handle(0), hostState(nullptr), declared() {
    if (void *held = copyFrom(other, nullptr)) detail::release(held);
  }
#endif

  /// Assigning to a variable on the host copies the fields, not the binding.
  TEXSHIM_LOCAL __host__ __device__ Reference &operator=(const Reference &other) {
#ifdef __CUDA_ARCH__
    handle = other.handle;
#else
    if (this == &other) return *this;
    if (declared.tag != Declaration::copyTag) {
      Settings settings = {};
      detail::readField(&other, 0, &settings, sizeof settings);
      detail::writeField(this, 0, &settings, sizeof settings);
    } else if (void *held = copyFrom(other, nullptr)) {
      detail::release(held);
    }
#endif
    return *this;
  }

protected:
  /// Becomes a copy of `other` for a launch on `stream`. Returns the object to release, if any.
  TEXSHIM_LOCAL void *copyFrom(const Reference &other, cudaStream_t stream) {
    const detail::Access access(other.hostState, other.declared);
    detail::Object *object = nullptr;
    const bool isCopy = other.declared.tag == Declaration::copyTag;
    if (access.state && !isCopy) detail::fail(detail::holdCurrent(*access.state, stream, object));
    handle = isCopy ? other.handle : object ? object->handle : 0;
    hostState = access.state;
    declared = other.declared;
    declared.tag = Declaration::copyTag;
    return object;
  }
};

#undef TEXSHIM_INITIAL_HOST_WORD
#undef TEXSHIM_FIELD
#undef TEXSHIM_CHANNEL

static_assert(sizeof(Reference) == sizeof(ModuleVariable), "driver API hosts rely on this layout");

struct TextureReference : Reference {
  TEXSHIM_LOCAL __host__ __device__ constexpr explicit TextureReference(Declaration declaration = Declaration())
      : Reference(declaration) {}
};

struct SurfaceReference : Reference {
  TEXSHIM_LOCAL __host__ __device__ constexpr explicit SurfaceReference(Declaration declaration = Declaration())
      : Reference(declaration) {}
};

namespace TEXSHIM_LOCAL detail {

/// A field lies at its reference's address, and element i of an array i bytes further.
struct FieldAccess {
  size_t index;
  const Reference &reference;
  Access access;

  explicit FieldAccess(const void *field)
      : index(reinterpret_cast<uintptr_t>(field) % alignof(Reference)),
        reference(*reinterpret_cast<const Reference *>(reinterpret_cast<uintptr_t>(field) - index)),
        access(reference.hostState, reference.declared) {}

  char *address(size_t offset) const {
    static Settings ofNoTexture;
    Settings *settings = access.state ? &access.state->settings : &ofNoTexture;
    return reinterpret_cast<char *>(settings) + offset + index * sizeof(cudaTextureAddressMode);
  }
};

inline void *fieldAddress(const void *field, size_t offset) { return FieldAccess(field).address(offset); }

inline void readField(const void *field, size_t offset, void *value, size_t size) {
  memcpy(value, FieldAccess(field).address(offset), size);
}

/// Keeps the handle in an Owned texture current, for objects that reach the device by memcpy.
inline void updateOwnedHandle(State &state, const Reference &reference) {
  if (!state.owners) return;
  Object *object = nullptr;
  holdCurrent(state, nullptr, object);
  const_cast<Reference &>(reference).handle = object ? object->handle : 0;
  if (object) release(object);
}

inline void writeField(const void *field, size_t offset, const void *value, size_t size) {
  const FieldAccess target(field);
  State *state = target.access.state;
  if (!state || target.reference.declared.tag == Declaration::copyTag) return;
  if (memcmp(target.address(offset), value, size) == 0) return;
  memcpy(target.address(offset), value, size);
  if (state->surface || offset >= offsetof(Settings, channelDesc)) return;
  samplerChanged(*state->engine, *state);
  updateOwnedHandle(*state, target.reference);
}

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim

#endif
