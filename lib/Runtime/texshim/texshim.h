// SPDX-License-Identifier: MIT-0
//
// texshim: the behaviour of CUDA's texture and surface references, on texture
// objects. Each function here replaces the one with `cuda` before its name,
// takes the same arguments, and returns and sets the same errors.
//
// Read on in texture.h for the types, and in detail/binding.h for how it works.

#ifndef TEXSHIM_TEXSHIM_H
#define TEXSHIM_TEXSHIM_H

// Some projects include their headers inside extern "C".
extern "C++" {

#include "fetch.h"
#include <limits.h>

namespace texshim {
namespace TEXSHIM_LOCAL detail {

/// Runs `operation` on the locked state of a variable that can be bound.
inline cudaError_t withState(const Reference *reference, unsigned tag,
                             cudaError_t (*operation)(State &, const Request &), const Request &request) {
  if (!reference || reference->declared.tag != tag)
    return fail(tag == Declaration::surfaceTag ? cudaErrorInvalidSurface : cudaErrorInvalidTexture);
  const Access access(reference->hostState, reference->declared);
  if (!access.state) return fail(cudaErrorMemoryAllocation);
  const cudaError_t error = operation(*access.state, request);
  updateOwnedHandle(*access.state, *reference);
  return fail(error);
}

inline cudaError_t unbind(State &state, const Request &) {
  Binding *binding;
  TEXSHIM_TRY(deviceBinding(state, binding));
  return fromDriver(select(*state.engine, state, *binding, nullptr));
}

inline cudaError_t queryOffset(State &state, const Request &request) {
  if (!request.offset) return cudaErrorInvalidValue;
  Binding *binding;
  TEXSHIM_TRY(deviceBinding(state, binding));
  if (!binding->current || !isMemory(binding->current->description)) return cudaErrorInvalidTextureBinding;
  *request.offset = binding->offset;
  return cudaSuccess;
}

inline Request arrayRequest(cudaArray_const_t array, const cudaChannelFormatDesc *format) {
  return Request{Request::array, format, nullptr, 0, 0, 0, 0, nullptr, array, nullptr};
}

template <class Untyped> cudaError_t lookUp(const Untyped **result, const void *symbol, unsigned tag) {
  const Untyped *reference = static_cast<const Untyped *>(symbol);
  if (!result) return cudaErrorInvalidValue;
  if (!reference || reinterpret_cast<uintptr_t>(symbol) % alignof(Untyped) || reference->declared.tag != tag)
    return tag == Declaration::surfaceTag ? cudaErrorInvalidSurface : cudaErrorInvalidTexture;
  *result = reference;
  return cudaSuccess;
}

} // namespace TEXSHIM_LOCAL detail

TEXSHIM_LOCAL inline cudaError_t bindTexture(size_t *offset, const TextureReference *reference, const void *memory,
                                             const cudaChannelFormatDesc *format, size_t size = UINT_MAX) {
  if (!format) return detail::fail(cudaErrorInvalidValue);
  return detail::withState(reference, Declaration::textureTag, detail::bindRequest,
                           {detail::Request::linear, format, memory, size, 0, 0, 0, offset, nullptr, nullptr});
}

TEXSHIM_LOCAL inline cudaError_t bindTexture(size_t *offset, const TextureReference &reference, const void *memory,
                                             const cudaChannelFormatDesc &format, size_t size = UINT_MAX) {
  return bindTexture(offset, &reference, memory, &format, size);
}

TEXSHIM_LOCAL inline cudaError_t bindTexture(size_t *offset, const TextureReference &reference, const void *memory,
                                             size_t size = UINT_MAX) {
  return bindTexture(offset, &reference, memory, &reference.channelDesc, size);
}

TEXSHIM_LOCAL inline cudaError_t bindTexture2D(size_t *offset, const TextureReference *reference, const void *memory,
                                               const cudaChannelFormatDesc *format, size_t width, size_t height,
                                               size_t pitch) {
  if (!format) return detail::fail(cudaErrorInvalidValue);
  return detail::withState(
      reference, Declaration::textureTag, detail::bindRequest,
      {detail::Request::pitched, format, memory, 0, width, height, pitch, offset, nullptr, nullptr});
}

TEXSHIM_LOCAL inline cudaError_t bindTexture2D(size_t *offset, const TextureReference &reference, const void *memory,
                                               const cudaChannelFormatDesc &format, size_t width, size_t height,
                                               size_t pitch) {
  return bindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}

TEXSHIM_LOCAL inline cudaError_t bindTexture2D(size_t *offset, const TextureReference &reference, const void *memory,
                                               size_t width, size_t height, size_t pitch) {
  return bindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height, pitch);
}

TEXSHIM_LOCAL inline cudaError_t bindTextureToArray(const TextureReference *reference, cudaArray_const_t array,
                                                    const cudaChannelFormatDesc *format) {
  return detail::withState(reference, Declaration::textureTag, detail::bindRequest,
                           detail::arrayRequest(array, format));
}

TEXSHIM_LOCAL inline cudaError_t bindTextureToArray(const TextureReference &reference, cudaArray_const_t array,
                                                    const cudaChannelFormatDesc &format) {
  return bindTextureToArray(&reference, array, &format);
}

TEXSHIM_LOCAL inline cudaError_t bindTextureToArray(const TextureReference &reference, cudaArray_const_t array) {
  return bindTextureToArray(&reference, array, nullptr);
}

TEXSHIM_LOCAL inline cudaError_t bindTextureToMipmappedArray(const TextureReference *reference,
                                                             cudaMipmappedArray_const_t levels,
                                                             const cudaChannelFormatDesc *format) {
  if (!levels) return detail::fail(cudaErrorInvalidResourceHandle);
  cudaArray_t firstLevel;
  TEXSHIM_TRY(cudaGetMipmappedArrayLevel(&firstLevel, levels, 0));
  detail::Request request = detail::arrayRequest(firstLevel, format);
  request.levels = levels;
  return detail::withState(reference, Declaration::textureTag, detail::bindRequest, request);
}

TEXSHIM_LOCAL inline cudaError_t bindTextureToMipmappedArray(const TextureReference &reference,
                                                             cudaMipmappedArray_const_t levels,
                                                             const cudaChannelFormatDesc &format) {
  return bindTextureToMipmappedArray(&reference, levels, &format);
}

TEXSHIM_LOCAL inline cudaError_t bindTextureToMipmappedArray(const TextureReference &reference,
                                                             cudaMipmappedArray_const_t levels) {
  return bindTextureToMipmappedArray(&reference, levels, nullptr);
}

TEXSHIM_LOCAL inline cudaError_t unbindTexture(const TextureReference *reference) {
  return detail::withState(reference, Declaration::textureTag, detail::unbind, detail::Request());
}

TEXSHIM_LOCAL inline cudaError_t unbindTexture(const TextureReference &reference) { return unbindTexture(&reference); }

TEXSHIM_LOCAL inline cudaError_t getTextureAlignmentOffset(size_t *offset, const TextureReference *reference) {
  detail::Request request = {};
  request.offset = offset;
  return detail::withState(reference, Declaration::textureTag, detail::queryOffset, request);
}

TEXSHIM_LOCAL inline cudaError_t getTextureAlignmentOffset(size_t *offset, const TextureReference &reference) {
  return getTextureAlignmentOffset(offset, &reference);
}

TEXSHIM_LOCAL inline cudaError_t getTextureReference(const TextureReference **result, const void *symbol) {
  return detail::lookUp(result, symbol, Declaration::textureTag);
}

/// Lookup by name has failed since CUDA 5.
TEXSHIM_LOCAL inline cudaError_t getTextureReference(const TextureReference **, const char *) {
  return cudaErrorInvalidTexture;
}

/// The format is ignored, as it always was.
TEXSHIM_LOCAL inline cudaError_t bindSurfaceToArray(const SurfaceReference *reference, cudaArray_const_t array,
                                                    const cudaChannelFormatDesc *) {
  return detail::withState(reference, Declaration::surfaceTag, detail::bindRequest,
                           detail::arrayRequest(array, nullptr));
}

TEXSHIM_LOCAL inline cudaError_t bindSurfaceToArray(const SurfaceReference &reference, cudaArray_const_t array,
                                                    const cudaChannelFormatDesc & = cudaChannelFormatDesc()) {
  return bindSurfaceToArray(&reference, array, nullptr);
}

TEXSHIM_LOCAL inline cudaError_t getSurfaceReference(const SurfaceReference **result, const void *symbol) {
  return detail::lookUp(result, symbol, Declaration::surfaceTag);
}

TEXSHIM_LOCAL inline cudaError_t getSurfaceReference(const SurfaceReference **, const char *) {
  return cudaErrorInvalidSurface;
}

} // namespace texshim
} // extern "C++"

#endif
