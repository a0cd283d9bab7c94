// SPDX-License-Identifier: MIT-0
//
// Binding, for textures and surfaces, both forms, and the runtime and driver APIs.
//
// A Slot is one texture. It has a Binding in each context, which names the
// object that the next launch reads. In the global form it also has Symbols:
// the device variables to which each new handle is copied.

#ifndef TEXSHIM_DETAIL_BINDING_H
#define TEXSHIM_DETAIL_BINDING_H

#include "context.h"

namespace texshim {
namespace TEXSHIM_LOCAL detail {

struct Symbol {
  CUresult (*copy)(const Symbol &, const unsigned long long &handle, CUstream);
  const void *variable;
  size_t offset;
  Symbol *next;
};

enum { recentObjects = 16 };

struct Binding {
  Context *context;
  Object *current; ///< Null while unbound.
  Object *recent;  ///< Objects on memory, the last used first. Owns `current` if that is one.
  size_t offset;
  bool stale; ///< The sampler has changed since `current` was made.
  Binding *next;
};

struct Slot {
  bool surface;
  void (*applySampler)(const Slot &, Description &);
  Symbol *symbols;
  Binding *bindings;
};

inline bool isMemory(const Description &description) {
  const CUresourcetype type = description.resource.resType;
  return type == CU_RESOURCE_TYPE_LINEAR || type == CU_RESOURCE_TYPE_PITCH2D;
}

inline size_t texelSize(CUarray_format format, unsigned channels) {
  if (format == CU_AD_FORMAT_UNSIGNED_INT8 || format == CU_AD_FORMAT_SIGNED_INT8) return channels;
  const bool isShort =
      format == CU_AD_FORMAT_UNSIGNED_INT16 || format == CU_AD_FORMAT_SIGNED_INT16 || format == CU_AD_FORMAT_HALF;
  return size_t(channels) * (isShort ? 2 : 4);
}

/// Unlinks a binding and retires its objects. Makes no CUDA call.
inline void drop(Binding *&link) {
  Binding *binding = link;
  link = binding->next;
  if (binding->current && !isMemory(binding->current->description)) retire(*binding->context, binding->current);
  retireAll(*binding->context, binding->recent);
  free(binding);
}

inline CUresult currentBinding(Engine &engine, Slot &slot, Binding *&result) {
  Context *context;
  TEXSHIM_TRY(currentContext(engine, context));
  for (Binding **link = &slot.bindings; (result = *link) != nullptr;) {
    if (result->context == context) return CUDA_SUCCESS;
    if (result->context->gone)
      drop(*link);
    else
      link = &result->next;
  }
  if (!(result = allocate<Binding>())) return CUDA_ERROR_OUT_OF_MEMORY;
  result->context = context;
  result->next = slot.bindings;
  slot.bindings = result;
  return CUDA_SUCCESS;
}

/// Copies a handle to the device after all queued work and before all later
/// work. A copy on any one stream would overtake kernels on the others.
inline CUresult publish(Engine &engine, Context &context, const Symbol *symbols, unsigned long long handle) {
  const EntryPoints &cu = engine.cu;
  TEXSHIM_TRY(needStream(engine, context));
  if (cu.ctxRecordEvent) {
    TEXSHIM_TRY(cu.ctxRecordEvent(context.handle, context.drained));
    TEXSHIM_TRY(cu.streamWaitEvent(context.stream, context.drained, 0));
  } else {
    TEXSHIM_TRY(cu.ctxSynchronize());
  }
  for (const Symbol *symbol = symbols; symbol; symbol = symbol->next)
    TEXSHIM_TRY(symbol->copy(*symbol, handle, context.stream));
  if (!cu.ctxRecordEvent) return cu.streamSynchronize(context.stream);
  TEXSHIM_TRY(cu.eventRecord(context.published, context.stream));
  return cu.ctxWaitEvent(context.handle, context.published);
}

/// Objects on arrays are never reused: a new array often gets a freed one's handle.
inline CUresult findOrCreate(Engine &engine, const Slot &slot, Binding &binding, const Description &wanted,
                             Object *&result) {
  if (!isMemory(wanted)) return create(engine, wanted, slot.surface, result);
  Object **link = &binding.recent;
  for (int seen = 1; (result = *link) != nullptr; link = &result->next, ++seen) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): descriptions start as zeroes.
    const bool same = memcmp(&result->description, &wanted, sizeof wanted) == 0;
    if (!same && (seen < recentObjects || result == binding.current)) continue;
    *link = result->next;
    if (same) break;
    discard(engine, *binding.context, result);
    result = nullptr;
    break;
  }
  if (!result) TEXSHIM_TRY(create(engine, wanted, false, result));
  result->next = binding.recent;
  binding.recent = result;
  return CUDA_SUCCESS;
}

/// Makes `next`, which may be null, what later launches read. A failure keeps the previous binding.
inline CUresult select(Engine &engine, const Slot &slot, Binding &binding, Object *next) {
  if (next == binding.current) return CUDA_SUCCESS;
  Context &context = *binding.context;
  CUresult error = CUDA_SUCCESS;
  if (slot.symbols) {
    if (next) next->launched = true;
    error = publish(engine, context, slot.symbols, next ? next->handle : 0);
  }
  Object *unused = error ? next : binding.current;
  if (!error) binding.current = next;
  if (unused && !isMemory(unused->description)) discard(engine, context, unused);
  if (slot.symbols) collect(engine, context);
  return error;
}

inline CUresult bind(Engine &engine, const Slot &slot, Binding &binding, Description &wanted) {
  if (!slot.surface) slot.applySampler(slot, wanted);
  if (wanted.resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    // Linear memory is not sampled, so other settings must not cost a new object.
    const unsigned flags = wanted.sampler.flags & (CU_TRSF_READ_AS_INTEGER | CU_TRSF_SRGB);
    memset(&wanted.sampler, 0, sizeof wanted.sampler);
    wanted.sampler.flags = flags;
  }
  Object *next;
  TEXSHIM_TRY(findOrCreate(engine, slot, binding, wanted, next));
  TEXSHIM_TRY(select(engine, slot, binding, next));
  binding.stale = false;
  return CUDA_SUCCESS;
}

/// Applies a changed sampler to a binding in the current context.
inline CUresult refresh(Engine &engine, const Slot &slot, Binding &binding) {
  if (!binding.stale || !binding.current) return CUDA_SUCCESS;
  Description wanted;
  memcpy(&wanted, &binding.current->description, sizeof wanted);
  if (!isMemory(wanted)) {
    // Programs free arrays that are still bound. The driver then clears the array in the object.
    CUDA_RESOURCE_DESC now;
    if (engine.cu.texObjectGetResourceDesc(&now, binding.current->handle) ||
        now.res.array.hArray != wanted.resource.res.array.hArray)
      return select(engine, slot, binding, nullptr);
  }
  return bind(engine, slot, binding, wanted);
}

/// A launch refreshes its parameters itself, but launches in the global form do
/// not pass through the shim, so every context is brought up to date here.
/// Settings may be invalid until the next one is made, so a failure only
/// leaves the binding stale.
inline void samplerChanged(Engine &engine, Slot &slot) {
  for (Binding *binding = slot.bindings; binding; binding = binding->next) {
    binding->stale = true;
    if (!slot.symbols || !binding->current || !isAlive(engine, *binding->context)) continue;
    const InContext entered(engine, *binding->context);
    if (!entered.error) refresh(engine, slot, *binding);
  }
}

/// Binds linear or pitched memory, described in `wanted` as the caller sees it.
/// Objects need an aligned address, so the binding starts at the one below, and
/// `offset` receives the difference.
inline CUresult bindMemory(Engine &engine, const Slot &slot, Binding &binding, Description &wanted, size_t *offset) {
  const bool isLinear = wanted.resource.resType == CU_RESOURCE_TYPE_LINEAR;
  CUdeviceptr &address = isLinear ? wanted.resource.res.linear.devPtr : wanted.resource.res.pitch2D.devPtr;
  const size_t misalignment = size_t(address % CUdeviceptr(binding.context->alignment));
  if (offset) *offset = misalignment;
  if (misalignment && !offset) return CUDA_ERROR_INVALID_VALUE;
  wanted.allocation = allocationId(engine, address);
  address -= misalignment;
  if (isLinear) {
    wanted.resource.res.linear.sizeInBytes += misalignment;
  } else {
    auto &image = wanted.resource.res.pitch2D;
    if (!image.width || !image.height || image.width > image.pitchInBytes / texelSize(image.format, image.numChannels))
      return CUDA_ERROR_INVALID_VALUE;
    const size_t step = size_t(binding.context->pitchAlignment);
    if (image.height == 1) image.pitchInBytes = (image.pitchInBytes + step - 1) / step * step;
  }
  TEXSHIM_TRY(bind(engine, slot, binding, wanted));
  binding.offset = misalignment;
  return CUDA_SUCCESS;
}

inline void describe(Description &wanted, CUresourcetype type) {
  memset(&wanted, 0, sizeof wanted);
  wanted.resource.resType = type;
}

inline CUresult bindLinear(Engine &engine, const Slot &slot, Binding &binding, CUdeviceptr address,
                           CUarray_format format, unsigned channels, size_t size, size_t *offset) {
  Description wanted;
  describe(wanted, CU_RESOURCE_TYPE_LINEAR);
  auto &line = wanted.resource.res.linear;
  line.devPtr = address;
  line.format = format;
  line.numChannels = channels;
  line.sizeInBytes = size;
  return bindMemory(engine, slot, binding, wanted, offset);
}

inline CUresult bindPitched(Engine &engine, const Slot &slot, Binding &binding, CUdeviceptr address,
                            const CUDA_ARRAY_DESCRIPTOR &shape, size_t pitch, size_t *offset) {
  Description wanted;
  describe(wanted, CU_RESOURCE_TYPE_PITCH2D);
  auto &image = wanted.resource.res.pitch2D;
  image.devPtr = address;
  image.format = shape.Format;
  image.numChannels = shape.NumChannels;
  image.width = shape.Width;
  image.height = shape.Height;
  image.pitchInBytes = pitch;
  return bindMemory(engine, slot, binding, wanted, offset);
}

/// Binds `array`, or `levels` if that is given.
inline CUresult bindArray(Engine &engine, const Slot &slot, Binding &binding, CUarray array,
                          CUmipmappedArray levels = nullptr) {
  Description wanted;
  describe(wanted, levels ? CU_RESOURCE_TYPE_MIPMAPPED_ARRAY : CU_RESOURCE_TYPE_ARRAY);
  if (levels)
    wanted.resource.res.mipmap.hMipmappedArray = levels;
  else
    wanted.resource.res.array.hArray = array;
  return bind(engine, slot, binding, wanted);
}

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim

#endif
