#include "FakeCuda.h"
#include <cstring>
#include <deque>
#include <utility>

struct CUevent_st {
  CUstream On = nullptr;
  unsigned long long After = 0;
};

struct CUuserObject_st {
  CUhostFn Destroy;
  void *Argument;
};

namespace fake {
namespace {

thread_local std::vector<Device *> Current;
thread_local cudaError_t LastError = cudaSuccess;
thread_local CUstreamCaptureMode CaptureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;
unsigned long long LastId;

struct Call {
  const std::scoped_lock<std::recursive_mutex> Lock{world().Mutex};
  Call() { ++world().Seen.Calls; }
};

/// A call that another thread's capture forbids, unless this one is relaxed.
struct UnsafeCall : Call {
  UnsafeCall() {
    if (CaptureMode != CU_STREAM_CAPTURE_MODE_RELAXED)
      world().Misuse = "an unsafe call would break a capture";
  }
};

cudaError_t fail(cudaError_t Error) { return LastError = Error; }
CUresult succeed() { return CUDA_SUCCESS; }

Device *asDevice(CUcontext Context) {
  if (Context)
    return reinterpret_cast<Device *>(Context);
  return Current.empty() ? nullptr : Current.back();
}

CUstream_st &asStream(CUstream Stream) {
  return Stream && Stream != CU_STREAM_LEGACY ? *Stream : device().Legacy;
}

CUresult getId(CUcontext Context, unsigned long long *Id) {
  const Call Held;
  *Id = asDevice(Context) ? asDevice(Context)->Id : 0;
  return *Id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult create(CUtexObject *Handle, const CUDA_RESOURCE_DESC *Resource,
                const CUDA_TEXTURE_DESC *Sampler,
                const CUDA_RESOURCE_VIEW_DESC *View) {
  const UnsafeCall Held;
  if (world().FailsToCreate)
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (Resource->resType == CU_RESOURCE_TYPE_ARRAY &&
      Resource->res.array.hArray->IsFreed)
    world().Misuse = "made an object on a freed array";
  ++world().Seen.Created;
  *Handle = ++device().NextHandle;
  device().Objects[*Handle] = {*Resource,
                               Sampler ? *Sampler : CUDA_TEXTURE_DESC(),
                               View ? *View : CUDA_RESOURCE_VIEW_DESC(),
                               {}};
  return CUDA_SUCCESS;
}

CUresult destroy(CUtexObject Handle) {
  const UnsafeCall Held;
  const auto Found = device().Objects.extract(Handle);
  if (!Found) {
    world().Misuse = "destroyed an unknown object";
    return CUDA_ERROR_INVALID_VALUE;
  }
  for (const auto &[Stream, Launch] : Found.mapped().LastLaunch)
    if (Stream->IsStalled && Launch > Stream->Finished)
      world().Misuse = "destroyed an object in use";
  return CUDA_SUCCESS;
}

CUresult describe(CUDA_RESOURCE_DESC *Resource, CUtexObject Handle) {
  const Call Held;
  *Resource = device().Objects.at(Handle).Resource;
  return CUDA_SUCCESS;
}

/// A witness allocation has its context's id as address, and is gone after a
/// reset.
CUresult getBufferId(void *Id, CUpointer_attribute, CUdeviceptr Address) {
  const Call Held;
  if (Address < AllocationBytes && Address != world().Devices[0].Id &&
      Address != world().Devices[1].Id)
    return CUDA_ERROR_INVALID_VALUE;
  *static_cast<unsigned long long *>(Id) =
      Address < AllocationBytes ? Address : Address / AllocationBytes;
  return CUDA_SUCCESS;
}

CUresult fenceContext() {
  const Call Held;
  ++world().Seen.ContextFences;
  return CUDA_SUCCESS;
}

CUresult getCapture(CUstream Stream, CUstreamCaptureStatus *Status,
                    cuuint64_t *Id, CUgraph *Graph, const CUgraphNode **,
                    size_t *) {
  const Call Held;
  CUgraph Capture = asStream(Stream).Capture;
  *Status =
      Capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  if (Capture && Id && Graph) {
    *Id = reinterpret_cast<cuuint64_t>(Capture);
    *Graph = Capture;
  }
  return CUDA_SUCCESS;
}

CUresult record(CUevent Event, CUstream Stream) {
  const Call Held;
  if (asStream(Stream).Capture)
    world().Misuse = "recorded an event into a graph";
  ++world().Seen.Records;
  *Event = {&asStream(Stream), asStream(Stream).Queued};
  return CUDA_SUCCESS;
}

struct Entry {
  void *Function;
  int Since;
  template <typename Body>
  Entry(Body Given, int Since = 11030)
      : Function(reinterpret_cast<void *>(+Given)), Since(Since) {}
};

const std::map<std::string, Entry> &entryPoints() {
  static const std::map<std::string, Entry> Table = {
      {"cuDriverGetVersion",
       [](int *Version) {
         return *Version = world().DriverVersion, succeed();
       }},
      {"cuCtxGetId", {getId, 12000}},
      {"cuCtxGetCurrent",
       [](CUcontext *Context) {
         *Context = reinterpret_cast<CUcontext>(asDevice(nullptr));
         return succeed();
       }},
      {"cuCtxPushCurrent",
       [](CUcontext Context) {
         return Current.push_back(asDevice(Context)), succeed();
       }},
      {"cuCtxPopCurrent",
       [](CUcontext *) { return Current.pop_back(), succeed(); }},
      {"cuCtxGetDevice",
       [](CUdevice *Number) { return *Number = 0, succeed(); }},
      {"cuCtxSynchronize", fenceContext},
      {"cuCtxRecordEvent",
       {[](CUcontext, CUevent) { return fenceContext(); }, 12050}},
      {"cuCtxWaitEvent", {[](CUcontext, CUevent) { return succeed(); }, 12050}},
      {"cuDeviceGetAttribute",
       [](int *Value, CUdevice_attribute Which, CUdevice) {
         *Value = Which == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT ? 512 : 32;
         return succeed();
       }},
      {"cuMemAlloc",
       [](CUdeviceptr *Address, size_t) { return getId(nullptr, Address); }},
      {"cuMemGetAddressRange",
       [](CUdeviceptr *Start, size_t *Size, CUdeviceptr Address) {
         *Start = Address - (Address % AllocationBytes);
         *Size = AllocationBytes;
         return succeed();
       }},
      {"cuPointerGetAttribute", getBufferId},
      {"cuMemcpyHtoDAsync", cuMemcpyHtoDAsync},
      {"cuMemsetD32Async",
       [](CUdeviceptr To, unsigned Value, size_t Count, CUstream Stream) {
         const Call Held;
         static unsigned OffTheStack;
         OffTheStack = Value;
         return cuMemcpyHtoDAsync(To, &OffTheStack, Count * 4, Stream);
       }},
      {"cuTexObjectCreate", create},
      {"cuSurfObjectCreate",
       [](CUsurfObject *Handle, const CUDA_RESOURCE_DESC *Resource) {
         return create(Handle, Resource, nullptr, nullptr);
       }},
      {"cuTexObjectDestroy", destroy},
      {"cuSurfObjectDestroy", destroy},
      {"cuTexObjectGetResourceDesc", describe},
      {"cuSurfObjectGetResourceDesc", describe},
      {"cuEventCreate",
       [](CUevent *Event, unsigned) {
         const Call Held;
         static std::deque<CUevent_st> Events;
         return *Event = &Events.emplace_back(), succeed();
       }},
      {"cuEventDestroy", [](CUevent) { return succeed(); }},
      {"cuEventRecord", record},
      {"cuEventQuery",
       [](CUevent Event) {
         const UnsafeCall Held;
         return Event->On->IsStalled && Event->On->Finished < Event->After
                    ? CUDA_ERROR_NOT_READY
                    : CUDA_SUCCESS;
       }},
      {"cuStreamCreate",
       [](CUstream *Stream, unsigned) {
         return *Stream = newStream(), succeed();
       }},
      {"cuStreamGetId",
       {[](CUstream Stream, unsigned long long *Id) {
          return *Id = Stream->Id, succeed();
        },
        12000}},
      {"cuStreamSynchronize", cuStreamSynchronize},
      {"cuStreamWaitEvent",
       [](CUstream, CUevent, unsigned) { return succeed(); }},
      {"cuStreamGetCaptureInfo", getCapture},
      {"cuThreadExchangeStreamCaptureMode",
       [](CUstreamCaptureMode *Mode) {
         return std::swap(*Mode, CaptureMode), succeed();
       }},
      {"cuUserObjectCreate",
       [](CUuserObject *Made, void *Argument, CUhostFn Destroy, unsigned,
          unsigned) {
         return *Made = new CUuserObject_st{Destroy, Argument}, succeed();
       }},
      {"cuGraphRetainUserObject",
       [](CUgraph Graph, CUuserObject Moved, unsigned, unsigned) {
         Graph->Destructors.emplace_back(Moved->Destroy, Moved->Argument);
         return delete Moved, succeed();
       }}};
  return Table;
}

} // namespace

World &world() {
  static World Only;
  return Only;
}

Device &device() {
  if (Current.empty())
    Current.push_back(&world().Devices[0]);
  return *Current.back();
}

char *memory(size_t Index) {
  return reinterpret_cast<char *>((Index + 1) * AllocationBytes);
}

CUstream newStream() {
  const Call Held;
  static std::deque<CUstream_st> Streams;
  Streams.emplace_back().Id = ++LastId;
  return &Streams.back();
}

Object launch(unsigned long long Handle, CUstream Stream) {
  const Call Held;
  const auto Found = device().Objects.find(Handle);
  if (Found == device().Objects.end()) {
    if (Handle)
      world().Misuse = "launched with a dead object";
    return {};
  }
  CUstream_st &On = asStream(Stream);
  if (On.Capture)
    On.Capture->Handles.push_back(Handle);
  else
    Found->second.LastLaunch[&On] = ++On.Queued;
  return Found->second;
}

Object launchWithGlobal(const void *Handle) {
  const Call Held;
  return launch(device().Words[reinterpret_cast<CUdeviceptr>(Handle)]);
}

void reset() {
  const Call Held;
  device() = {};
}

void freeArray(CUarray_st &Freed) {
  const Call Held;
  Freed.IsFreed = true;
  for (auto &[Handle, Next] : device().Objects)
    if (Next.Resource.res.array.hArray == &Freed)
      Next.Resource = {};
}

} // namespace fake

using namespace fake;

// The driver exports this name with the signature that it had in CUDA 11.
#undef cuGetProcAddress
extern "C" CUresult cuGetProcAddress(const char *Name, void **Address,
                                     int Version, cuuint64_t) {
  if (Version > world().DriverVersion)
    return CUDA_ERROR_INVALID_VALUE;
  const Entry &Found = entryPoints().at(Name);
  *Address = Version < Found.Since ? nullptr : Found.Function;
  return *Address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }

CUresult cuMemcpyHtoDAsync(CUdeviceptr To, const void *From, size_t Size,
                           CUstream) {
  const Call Held;
  if (world().FailsToCopy)
    return CUDA_ERROR_INVALID_VALUE;
  const auto Depth = static_cast<const char *>(From) -
                     static_cast<const char *>(__builtin_frame_address(0));
  if (Depth > 0 && Depth < 4096)
    world().Misuse = "an asynchronous copy reads from the stack";
  ++world().Seen.Copies;
  std::memcpy(&device().Words[To], From, Size);
  return CUDA_SUCCESS;
}

/// A module's variable starts as the host's bytes at its address.
CUresult cuMemcpyDtoHAsync(void *To, CUdeviceptr From, size_t Size, CUstream) {
  std::memcpy(To, reinterpret_cast<void *>(From), Size);
  for (const auto &[Address, Word] : device().Words)
    if (Address >= From && Address < From + Size)
      std::memcpy(static_cast<char *>(To) + (Address - From), &Word, 8);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *Address, size_t *Size, CUmodule Module,
                           const char *Name) {
  const auto Found = Module->Variables.find(Name);
  if (Found == Module->Variables.end())
    return CUDA_ERROR_NOT_FOUND;
  *Address = reinterpret_cast<CUdeviceptr>(Found->second.first);
  *Size = Found->second.second;
  return CUDA_SUCCESS;
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *Shape, CUarray Of) {
  *Shape = {8, 4, 0, CU_AD_FORMAT_FLOAT, 1, Of->Flags};
  return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayGetLevel(CUarray *Level, CUmipmappedArray Of,
                                  unsigned) {
  *Level = reinterpret_cast<CUarray>(Of);
  return CUDA_SUCCESS;
}

cudaError_t cudaSetDevice(int Number) {
  Current.assign(1, &world().Devices[Number]);
  return cudaSuccess;
}

cudaError_t cudaFree(void *) {
  const Call Held;
  if (!device().Id)
    device().Id = ++LastId;
  return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **Address, const void *Symbol) {
  *Address = const_cast<void *>(Symbol);
  return cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *Level,
                                       cudaMipmappedArray_const_t Of,
                                       unsigned) {
  *Level = reinterpret_cast<cudaArray_t>(const_cast<cudaMipmappedArray_t>(Of));
  return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *Format, cudaExtent *,
                             unsigned *Flags, cudaArray_t Of) {
  *Format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
  *Flags = reinterpret_cast<CUarray>(Of)->Flags;
  return cudaSuccess;
}

// The shim calls these only to set the last error.
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *, cudaArray_const_t) {
  return fail(cudaErrorInvalidResourceHandle);
}
cudaError_t cudaCreateTextureObject(cudaTextureObject_t *,
                                    const cudaResourceDesc *,
                                    const cudaTextureDesc *Sampler,
                                    const cudaResourceViewDesc *) {
  return fail(Sampler->filterMode ? cudaErrorInvalidFilterSetting
                                  : cudaErrorInvalidChannelDescriptor);
}
cudaError_t cudaGetDevice(int *) { return fail(cudaErrorInvalidValue); }

cudaError_t cudaPeekAtLastError() { return LastError; }
cudaError_t cudaGetLastError() { return std::exchange(LastError, cudaSuccess); }
