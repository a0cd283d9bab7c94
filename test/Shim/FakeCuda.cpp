#include "FakeCuda.h"
#include <atomic>
#include <cstring>
#include <utility>
#include <vector>

namespace fake {
namespace {

thread_local std::vector<Device *> Current;
thread_local cudaError_t LastError = cudaSuccess;
std::atomic<unsigned long long> LastId;

struct Locked {
  const std::scoped_lock<std::recursive_mutex> Lock{world().Mutex};
};

cudaError_t fail(cudaError_t Error) { return LastError = Error; }

struct Event {
  Device *On;
  unsigned long After;
};

Device *asDevice(CUcontext Context) {
  return Context           ? reinterpret_cast<Device *>(Context)
         : Current.empty() ? nullptr
                           : Current.back();
}
Event &asEvent(CUevent Handle) { return *reinterpret_cast<Event *>(Handle); }

CUresult succeed() { return CUDA_SUCCESS; }

CUresult getId(CUcontext Context, unsigned long long *Id) {
  const Locked Held;
  *Id = asDevice(Context) ? asDevice(Context)->Id : 0;
  return *Id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult create(CUtexObject *Handle, const CUDA_RESOURCE_DESC *Resource,
                const CUDA_TEXTURE_DESC *Sampler,
                const CUDA_RESOURCE_VIEW_DESC *) {
  const Locked Held;
  if (world().FailsToCreate)
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (Resource->resType == CU_RESOURCE_TYPE_ARRAY &&
      reinterpret_cast<Array *>(Resource->res.array.hArray)->Freed)
    world().Misuse += "made an object on a freed array; ";
  ++world().Created;
  device().Objects[ *Handle = ++device().NextHandle] = {*Resource, *Sampler};
  return CUDA_SUCCESS;
}

CUresult destroy(CUtexObject Handle) {
  const Locked Held;
  const auto Found = device().Objects.extract(Handle);
  if (!Found || Found.mapped().LastLaunch > device().Finished)
    world().Misuse += Found ? "destroyed an object in use; "
                            : "destroyed an unknown object; ";
  return CUDA_SUCCESS;
}

CUresult waitFor(Device &On) {
  const Locked Held;
  ++world().Waits;
  On.Finished = On.Launched;
  return CUDA_SUCCESS;
}

/// A witness allocation has its context's id as address, and is gone after a
/// reset.
CUresult getBufferId(void *Id, CUpointer_attribute, CUdeviceptr Address) {
  const Locked Held;
  if (Address < AllocationBytes && Address != world().Devices[0].Id &&
      Address != world().Devices[1].Id)
    return CUDA_ERROR_INVALID_VALUE;
  *static_cast<unsigned long long *>(Id) =
      Address < AllocationBytes ? Address : Address / AllocationBytes;
  return CUDA_SUCCESS;
}

template <typename Function> void *entry(Function Body) {
  return reinterpret_cast<void *>(+Body);
}

const std::map<std::string, void *> &entryPoints() {
  static const std::map<std::string, void *> Table = {
      {"cuCtxGetId", entry(getId)},
      {"cuCtxGetCurrent", entry([](CUcontext *Context) {
         return *Context = reinterpret_cast<CUcontext>(asDevice(nullptr)),
                succeed();
       })},
      {"cuCtxPushCurrent", entry([](CUcontext Context) {
         return Current.push_back(asDevice(Context)), succeed();
       })},
      {"cuCtxPopCurrent",
       entry([](CUcontext *) { return Current.pop_back(), succeed(); })},
      {"cuCtxSynchronize", entry([] { return waitFor(device()); })},
      {"cuCtxRecordEvent", entry([](CUcontext Context, CUevent Marker) {
         const Locked Held;
         asEvent(Marker) = {asDevice(Context), asDevice(Context)->Launched};
         return succeed();
       })},
      {"cuDeviceGetAttribute",
       entry([](int *Value, CUdevice_attribute Which, CUdevice) {
         return *Value =
                    Which == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT ? 512 : 32,
                succeed();
       })},
      {"cuMemAlloc", entry([](CUdeviceptr *Address, size_t) {
         return getId(nullptr, Address);
       })},
      {"cuMemGetAddressRange",
       entry([](CUdeviceptr *Start, size_t *Size, CUdeviceptr Address) {
         return *Start = Address - (Address % AllocationBytes),
                *Size = AllocationBytes, succeed();
       })},
      {"cuPointerGetAttribute", entry(getBufferId)},
      {"cuTexObjectCreate", entry(create)},
      {"cuTexObjectDestroy", entry(destroy)},
      {"cuTexObjectGetResourceDesc",
       entry([](CUDA_RESOURCE_DESC *Resource, CUtexObject Handle) {
         const Locked Held;
         *Resource = device().Objects.at(Handle).Resource;
         return succeed();
       })},
      {"cuEventCreate", entry([](CUevent *Marker, unsigned) {
         return *Marker = reinterpret_cast<CUevent>(new Event()), succeed();
       })},
      {"cuEventQuery", entry([](CUevent Marker) {
         const Locked Held;
         return asEvent(Marker).On->Finished >= asEvent(Marker).After
                    ? CUDA_SUCCESS
                    : CUDA_ERROR_NOT_READY;
       })},
      {"cuEventSynchronize", entry([](CUevent Marker) {
         const Locked Held;
         ++world().Waits;
         asEvent(Marker).On->Finished =
             std::max(asEvent(Marker).On->Finished, asEvent(Marker).After);
         return succeed();
       })},
      {"cuCtxGetDevice",
       entry([](CUdevice *Number) { return *Number = 0, succeed(); })},
      {"cuCtxWaitEvent", entry([](CUcontext, CUevent) { return succeed(); })},
      {"cuEventRecord", entry([](CUevent, CUstream) { return succeed(); })},
      {"cuStreamCreate", entry([](CUstream *, unsigned) { return succeed(); })},
      {"cuStreamSynchronize", entry([](CUstream) { return succeed(); })},
      {"cuStreamWaitEvent",
       entry([](CUstream, CUevent, unsigned) { return succeed(); })},
      {"cuStreamGetCaptureInfo",
       entry([](CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *,
                const CUgraphNode **, size_t *) { return succeed(); })},
      {"cuThreadExchangeStreamCaptureMode",
       entry([](CUstreamCaptureMode *) { return succeed(); })}};
  return Table;
}

CUresult lookUp(const char *Name, void **Address, int Version, cuuint64_t,
                CUdriverProcAddressQueryResult *) {
  const auto Found = entryPoints().find(Name);
  *Address = Found == entryPoints().end() ? entry(std::abort) : Found->second;
  return Version <= world().DriverVersion ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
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

// NOLINTNEXTLINE(performance-no-int-to-ptr): device memory is never read.
char *memory(size_t Index) {
  return reinterpret_cast<char *>((Index + 1) * AllocationBytes);
}

Object launch(unsigned long long Handle) {
  const Locked Held;
  ++device().Launched;
  if (world().KeepsUp)
    device().Finished = device().Launched - 1;
  const auto Found = device().Objects.find(Handle);
  if (Found == device().Objects.end()) {
    world().Misuse += Handle ? "launched with a dead object; " : "";
    return {};
  }
  Found->second.LastLaunch = device().Launched;
  return Found->second;
}

void reset() {
  const Locked Held;
  device() = {};
}

void freeArray(Array &Freed) {
  const Locked Held;
  Freed.Freed = true;
  for (auto &[Handle, Next] : device().Objects)
    if (Next.Resource.res.array.hArray == reinterpret_cast<CUarray>(&Freed))
      Next.Resource = {};
}

} // namespace fake

using namespace fake;

cudaError_t
cudaGetDriverEntryPointByVersion(const char *, void **Address, unsigned,
                                 unsigned long long,
                                 cudaDriverEntryPointQueryResult *) {
  *Address = entry(lookUp);
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int Number) {
  Current.assign(1, &world().Devices[Number]);
  return cudaSuccess;
}

cudaError_t cudaFree(void *) {
  const Locked Held;
  if (!device().Id)
    device().Id = ++LastId;
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbolAsync(const void *Symbol, const void *From,
                                    size_t Size, size_t Offset, cudaMemcpyKind,
                                    cudaStream_t) {
  const Locked Held;
  if (world().FailsToCopy)
    return fail(cudaErrorInvalidSymbol);
  ++world().Copies;
  std::memcpy(&device().Symbols[static_cast<const char *>(Symbol) + Offset],
              From, Size);
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *Format,
                               cudaArray_const_t Of) {
  *Format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
  return Of ? cudaSuccess : fail(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *, cudaExtent *, unsigned *,
                             cudaArray_t) {
  return fail(cudaErrorNotSupported);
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
