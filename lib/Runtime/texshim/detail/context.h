// SPDX-License-Identifier: MIT-0
//
// Texture objects, and the device contexts that own them.
//
// Queued kernels may read an object long after its texture was rebound. So an
// object is first retired; retired objects are put behind a fence in batches,
// and a batch is destroyed once the device has passed its fence.

#ifndef TEXSHIM_DETAIL_CONTEXT_H
#define TEXSHIM_DETAIL_CONTEXT_H

#include "entry_points.h"

namespace texshim {
namespace TEXSHIM_LOCAL detail {

/// Everything that an object is made from. Compared as bytes: start from zeroes.
struct Description {
  CUDA_RESOURCE_DESC resource;
  CUDA_TEXTURE_DESC sampler;
  CUDA_RESOURCE_VIEW_DESC view;  ///< Used if it names a format.
  unsigned long long allocation; ///< Tells a recycled address from the memory that was there before.
};

struct Object {
  Description description;
  unsigned long long handle;
  bool surface;
  bool launched; ///< A kernel may have been given the handle.
  Counter holds; ///< Launches not yet queued, and graphs. Dropped without the lock.
  Object *next;
};

enum { objectsInBatch = 256, objectsBeforeWaiting = 16384 };

/// Stays allocated after its context is gone, because bindings point to it.
struct Context {
  CUcontext handle;
  unsigned long long id;
  CUdeviceptr witness; ///< Without cuCtxGetId, the id is that of this allocation.
  bool gone;
  int alignment, pitchAlignment;
  CUstream stream;
  CUevent drained, published, fence;
  Object *retired, *fenced;
  int retiredSinceFence, nextCollection;
  Context *next;
};

/// The shim's shared state. Everything that takes an Engine needs its lock.
struct Engine {
  Mutex mutex;
  bool loaded = false;
  EntryPoints cu = {};
  Context *contexts = nullptr;
};

/// Allows calls that a stream capture would otherwise forbid to this thread.
class OutsideCapture {
public:
  explicit OutsideCapture(const Engine &engine) : cu(engine.cu) { cu.threadExchangeStreamCaptureMode(&mode); }
  OutsideCapture(const OutsideCapture &) = delete;
  OutsideCapture &operator=(const OutsideCapture &) = delete;
  ~OutsideCapture() { cu.threadExchangeStreamCaptureMode(&mode); }

private:
  const EntryPoints &cu;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
};

class InContext {
public:
  InContext(const Engine &engine, const Context &context) : cu(engine.cu), error(cu.ctxPushCurrent(context.handle)) {}
  InContext(const InContext &) = delete;
  InContext &operator=(const InContext &) = delete;
  ~InContext() {
    CUcontext popped;
    if (!error) cu.ctxPopCurrent(&popped);
  }

  const EntryPoints &cu;
  const CUresult error;
};

inline unsigned long long allocationId(const Engine &engine, CUdeviceptr address) {
  unsigned long long id = 0;
  engine.cu.pointerGetAttribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, address);
  return id;
}

/// A reset keeps the CUcontext pointer, but voids the objects and gives their
/// numbers out again. Only the id shows that it happened.
inline bool isAlive(const Engine &engine, Context &context) {
  if (context.gone) return false;
  unsigned long long id = 0;
  if (!engine.cu.ctxGetId)
    id = allocationId(engine, context.witness);
  else if (engine.cu.ctxGetId(context.handle, &id))
    id = ~context.id;
  context.gone = id != context.id;
  return !context.gone;
}

inline CUresult prepare(Engine &engine, Context &context) {
  const EntryPoints &cu = engine.cu;
  const OutsideCapture outside(engine);
  if (cu.ctxGetId) {
    TEXSHIM_TRY(cu.ctxGetId(context.handle, &context.id));
  } else {
    TEXSHIM_TRY(cu.memAlloc(&context.witness, 1));
    context.id = allocationId(engine, context.witness);
  }
  CUdevice device;
  TEXSHIM_TRY(cu.ctxGetDevice(&device));
  TEXSHIM_TRY(cu.deviceGetAttribute(&context.alignment, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, device));
  TEXSHIM_TRY(cu.deviceGetAttribute(&context.pitchAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, device));
  TEXSHIM_TRY(cu.eventCreate(&context.drained, CU_EVENT_DISABLE_TIMING));
  TEXSHIM_TRY(cu.eventCreate(&context.published, CU_EVENT_DISABLE_TIMING));
  return cu.eventCreate(&context.fence, CU_EVENT_DISABLE_TIMING);
}

/// Made late, because the parameter form never copies.
inline CUresult needStream(Engine &engine, Context &context) {
  return context.stream ? CUDA_SUCCESS : engine.cu.streamCreate(&context.stream, CU_STREAM_NON_BLOCKING);
}

/// Hands over an object that no binding needs. Makes no CUDA call.
inline void retire(Context &context, Object *object) {
  if (context.gone) {
    if (add(object->holds, 0) == 0) free(object);
    return;
  }
  object->next = context.retired;
  context.retired = object;
  ++context.retiredSinceFence;
}

inline void retireAll(Context &context, Object *&list) {
  while (Object *object = list) {
    list = object->next;
    retire(context, object);
  }
}

inline CUresult currentContext(Engine &engine, Context *&result) {
  // Every launch comes through here, and one call usually does.
  unsigned long long id;
  if (engine.cu.ctxGetId && !engine.cu.ctxGetId(nullptr, &id))
    for (result = engine.contexts; result; result = result->next)
      if (result->id == id) return CUDA_SUCCESS;

  CUcontext handle = nullptr;
  TEXSHIM_TRY(engine.cu.ctxGetCurrent(&handle));
  if (!handle) return CUDA_ERROR_INVALID_CONTEXT;
  for (result = engine.contexts; result; result = result->next)
    if (result->handle == handle && isAlive(engine, *result)) return CUDA_SUCCESS;

  for (Context *old = engine.contexts; old; old = old->next) {
    if (isAlive(engine, *old)) continue;
    retireAll(*old, old->retired);
    retireAll(*old, old->fenced);
  }
  Context fresh = {};
  fresh.handle = handle;
  fresh.next = engine.contexts;
  TEXSHIM_TRY(prepare(engine, fresh));
  if (!(result = allocate<Context>())) return CUDA_ERROR_OUT_OF_MEMORY;
  *result = fresh;
  engine.contexts = result;
  return CUDA_SUCCESS;
}

inline CUresult create(Engine &engine, const Description &wanted, bool surface, Object *&result) {
  if (!(result = allocate<Object>())) return CUDA_ERROR_OUT_OF_MEMORY;
  memcpy(&result->description, &wanted, sizeof wanted);
  result->surface = surface;
  const OutsideCapture outside(engine);
  const CUresult error = surface ? engine.cu.surfObjectCreate(&result->handle, &wanted.resource)
                                 : engine.cu.texObjectCreate(&result->handle, &wanted.resource, &wanted.sampler,
                                                             wanted.view.format ? &wanted.view : nullptr);
  if (error) free(result);
  return error;
}

inline void destroy(Engine &engine, Object *object) {
  (object->surface ? engine.cu.surfObjectDestroy : engine.cu.texObjectDestroy)(object->handle);
  free(object);
}

/// As retire(), for the current context, where an unused object can go at once.
inline void discard(Engine &engine, Context &context, Object *object) {
  if (object->launched) return retire(context, object);
  const OutsideCapture outside(engine);
  destroy(engine, object);
}

/// Destroys the last batch if the device is done with it, and fences the next.
/// The host waits only when too many objects have piled up behind a fence.
inline void collect(Engine &engine, Context &context) {
  if (context.retiredSinceFence < context.nextCollection + objectsInBatch) return;
  context.nextCollection = context.retiredSinceFence;
  const EntryPoints &cu = engine.cu;
  // Fencing a context would break a capture. The legacy stream reports one on any blocking stream.
  CUstreamCaptureStatus capture;
  if (cu.streamGetCaptureInfo(CU_STREAM_LEGACY, &capture, nullptr, nullptr, nullptr, nullptr)) return;

  const OutsideCapture outside(engine);
  const bool full = context.retiredSinceFence >= objectsBeforeWaiting;
  if (!cu.ctxRecordEvent) {
    if (!full || cu.ctxSynchronize()) return;
  } else if (context.fenced && (full ? cu.eventSynchronize : cu.eventQuery)(context.fence)) {
    return;
  }
  while (Object *object = context.fenced) {
    context.fenced = object->next;
    destroy(engine, object);
  }
  // An object whose hold ends from here on may be launched after the fence, so choose first.
  for (Object **link = &context.retired; Object *object = *link;) {
    if (add(object->holds, 0) != 0) {
      link = &object->next;
      continue;
    }
    *link = object->next;
    object->next = context.fenced;
    context.fenced = object;
  }
  context.retiredSinceFence = context.nextCollection = 0;
  if (cu.ctxRecordEvent && cu.ctxRecordEvent(context.handle, context.fence)) retireAll(context, context.fenced);
}

inline void CUDA_CB release(void *object) { add(static_cast<Object *>(object)->holds, -1); }

/// Keeps `object` alive for a launch on `stream` until release(), and for as
/// long as any graph that captures the launch.
inline CUresult hold(Engine &engine, Context &context, Object &object, CUstream stream) {
  object.launched = true;
  add(object.holds, 1);
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  if (stream) engine.cu.streamGetCaptureInfo(stream, &capture, nullptr, &graph, nullptr, nullptr);
  if (capture != CU_STREAM_CAPTURE_STATUS_ACTIVE) {
    collect(engine, context);
    return CUDA_SUCCESS;
  }
  add(object.holds, 1);
  CUuserObject owner;
  TEXSHIM_TRY(engine.cu.userObjectCreate(&owner, &object, release, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  return engine.cu.graphRetainUserObject(graph, owner, 1, CU_GRAPH_USER_OBJECT_MOVE);
}

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim

#endif
