// SPDX-License-Identifier: MIT-0
//
// The driver functions that the shim calls. They are looked up at run time, so
// that a converted program links with the same libraries as before.

#ifndef TEXSHIM_DETAIL_ENTRY_POINTS_H
#define TEXSHIM_DETAIL_ENTRY_POINTS_H

#include "platform.h"
#include <cuda.h>

#if CUDA_VERSION < 11030
#error "texshim needs CUDA 11.3 or later"
#endif

/// Returns from the enclosing function if `call` gives an error.
#define TEXSHIM_TRY(call) \
  do { \
    if (const auto texshimError = (call)) return texshimError; \
  } while (0)

namespace texshim {
namespace TEXSHIM_LOCAL detail {

template <class... Parameters> using Entry = CUresult(CUDAAPI *)(Parameters...);
typedef decltype(&cuGetProcAddress) Lookup;

struct EntryPoints {
  Entry<CUcontext *> ctxGetCurrent, ctxPopCurrent;
  Entry<CUcontext> ctxPushCurrent;
  Entry<CUdevice *> ctxGetDevice;
  Entry<> ctxSynchronize;
  Entry<int *, CUdevice_attribute, CUdevice> deviceGetAttribute;
  Entry<CUdeviceptr *, size_t> memAlloc;
  Entry<CUdeviceptr *, size_t *, CUdeviceptr> memGetAddressRange;
  Entry<void *, CUpointer_attribute, CUdeviceptr> pointerGetAttribute;
  Entry<CUtexObject *, const CUDA_RESOURCE_DESC *, const CUDA_TEXTURE_DESC *, const CUDA_RESOURCE_VIEW_DESC *>
      texObjectCreate;
  Entry<CUDA_RESOURCE_DESC *, CUtexObject> texObjectGetResourceDesc;
  Entry<CUsurfObject *, const CUDA_RESOURCE_DESC *> surfObjectCreate;
  Entry<unsigned long long> texObjectDestroy, surfObjectDestroy;
  Entry<CUstream *, unsigned> streamCreate;
  Entry<CUstream> streamSynchronize;
  Entry<CUstream, CUevent, unsigned> streamWaitEvent;
  Entry<CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, const CUgraphNode **, size_t *>
      streamGetCaptureInfo;
  Entry<CUstreamCaptureMode *> threadExchangeStreamCaptureMode;
  Entry<CUevent *, unsigned> eventCreate;
  Entry<CUevent, CUstream> eventRecord;
  Entry<CUevent> eventQuery, eventSynchronize;
  Entry<CUuserObject *, void *, CUhostFn, unsigned, unsigned> userObjectCreate;
  Entry<CUgraph, CUuserObject, unsigned, unsigned> graphRetainUserObject;

  // Null on drivers older than CUDA 12.0 and 12.5.
  Entry<CUcontext, unsigned long long *> ctxGetId;
  Entry<CUcontext, CUevent> ctxRecordEvent, ctxWaitEvent;
};

/// `version` selects the signature, whichever toolkit compiled this file.
inline bool find(Lookup lookup, const char *name, void *entry, int version = 11030) {
  void *address = nullptr;
#if CUDA_VERSION >= 12000
  const CUresult error = lookup(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
#else
  const CUresult error = lookup(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM);
#endif
  if (error || !address) return false;
  memcpy(entry, &address, sizeof address);
  return true;
}

inline bool load(EntryPoints &cu, Lookup lookup) {
  find(lookup, "cuCtxGetId", &cu.ctxGetId, 12000);
  if (find(lookup, "cuCtxWaitEvent", &cu.ctxWaitEvent, 12050))
    find(lookup, "cuCtxRecordEvent", &cu.ctxRecordEvent, 12050);
  const struct {
    const char *name;
    void *entry;
  } required[] = {{"cuCtxGetCurrent", &cu.ctxGetCurrent},
                  {"cuCtxPopCurrent", &cu.ctxPopCurrent},
                  {"cuCtxPushCurrent", &cu.ctxPushCurrent},
                  {"cuCtxGetDevice", &cu.ctxGetDevice},
                  {"cuCtxSynchronize", &cu.ctxSynchronize},
                  {"cuDeviceGetAttribute", &cu.deviceGetAttribute},
                  {"cuMemAlloc", &cu.memAlloc},
                  {"cuMemGetAddressRange", &cu.memGetAddressRange},
                  {"cuPointerGetAttribute", &cu.pointerGetAttribute},
                  {"cuTexObjectCreate", &cu.texObjectCreate},
                  {"cuTexObjectGetResourceDesc", &cu.texObjectGetResourceDesc},
                  {"cuTexObjectDestroy", &cu.texObjectDestroy},
                  {"cuSurfObjectCreate", &cu.surfObjectCreate},
                  {"cuSurfObjectDestroy", &cu.surfObjectDestroy},
                  {"cuStreamCreate", &cu.streamCreate},
                  {"cuStreamSynchronize", &cu.streamSynchronize},
                  {"cuStreamWaitEvent", &cu.streamWaitEvent},
                  {"cuStreamGetCaptureInfo", &cu.streamGetCaptureInfo},
                  {"cuThreadExchangeStreamCaptureMode", &cu.threadExchangeStreamCaptureMode},
                  {"cuEventCreate", &cu.eventCreate},
                  {"cuEventRecord", &cu.eventRecord},
                  {"cuEventQuery", &cu.eventQuery},
                  {"cuEventSynchronize", &cu.eventSynchronize},
                  {"cuUserObjectCreate", &cu.userObjectCreate},
                  {"cuGraphRetainUserObject", &cu.graphRetainUserObject}};
  for (const auto &function : required)
    if (!find(lookup, function.name, function.entry)) return false;
  return true;
}

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim

#endif
