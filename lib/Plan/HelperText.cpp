#include "Plan/HelperText.h"

namespace texmigrate {

// Parse/Prelude.cuh declares its public part, and has to be kept in step.
StringRef helperText() {
  return R"cuda(#if defined(__CUDACC__) && !defined(BOUND_CUDA_TEXTURE_DEFINED)
#define BOUND_CUDA_TEXTURE_DEFINED
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

// The texture objects of one CUDA context, so that each device has its own and a reset forgets them.
struct BoundCudaObjects {
  struct Binding {
    cudaResourceDesc resource;
    cudaTextureDesc sampler;
    cudaTextureObject_t object;
  };
  std::mutex access;
  std::map<const void *, Binding> bindings;
  std::vector<cudaTextureObject_t> retired;

  static void *driverFunction(const char *symbol) {
    void *address = NULL;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion(symbol, &address, 12000, cudaEnableDefault);
#else
    if (cudaGetDriverEntryPoint("cuGetProcAddress", &address, cudaEnableDefault) == cudaSuccess && address)
      ((int (*)(const char *, void **, int, unsigned long long, void *))address)(symbol, &address, 12000, 0, NULL);
#endif
    return address;
  }

  static BoundCudaObjects &current() {
    static const auto getContextId = (int (*)(void *, unsigned long long *))driverFunction("cuCtxGetId");
    unsigned long long contextId = 0;
    // cudaFree(NULL) gives this thread a context if it has none yet.
    if ((!getContextId || getContextId(NULL, &contextId)) && cudaFree(NULL) == cudaSuccess &&
        (!getContextId || getContextId(NULL, &contextId))) {
      std::fputs("BoundCudaTexture needs a driver for CUDA 12 or later\n", stderr);
      std::abort();
    }
    static std::mutex tableAccess;
    static auto *byContext = new std::map<unsigned long long, BoundCudaObjects>; // Outlives unbinds at exit.
    std::lock_guard<std::mutex> locked(tableAccess);
    return (*byContext)[contextId];
  }

  // Queued kernels may still read a replaced object, so one synchronization serves a batch of them.
  void retire(cudaTextureObject_t object) {
    const size_t batchSize = 32;
    if (object) retired.push_back(object);
    if (retired.size() < 2 * batchSize || cudaDeviceSynchronize() != cudaSuccess) return;
    for (size_t slot = 0; slot < batchSize; ++slot) cudaDestroyTextureObject(retired[slot]);
    retired.erase(retired.begin(), retired.begin() + batchSize);
  }

  cudaError_t replace(Binding &binding, const cudaResourceDesc &resource, const cudaTextureDesc &sampler) {
    cudaTextureObject_t created = 0;
    const cudaError_t outcome = cudaCreateTextureObject(&created, &resource, &sampler, NULL);
    if (outcome != cudaSuccess) return outcome;
    retire(binding.object);
    binding = Binding{resource, sampler, created};
    return cudaSuccess;
  }
};

// Sampler settings, and the memory that was last bound. Pass object() to each kernel that reads it.
template <class Texel, int Shape = cudaTextureType1D, cudaTextureReadMode ReadMode = cudaReadModeElementType>
struct BoundCudaTexture : cudaTextureDesc {
  cudaChannelFormatDesc channelDesc;

  BoundCudaTexture(int isNormalized = 0, cudaTextureFilterMode filtering = cudaFilterModePoint,
                   cudaTextureAddressMode addressing = cudaAddressModeClamp,
                   cudaChannelFormatDesc texelFormat = cudaCreateChannelDesc<Texel>())
      : cudaTextureDesc(), channelDesc(texelFormat) {
    normalizedCoords = isNormalized;
    filterMode = filtering;
    addressMode[0] = addressMode[1] = addressMode[2] = addressing;
    readMode = ReadMode;
  }

  // 0 if nothing is bound. Settings that changed since the bind take effect here.
  cudaTextureObject_t object() const {
    BoundCudaObjects &objects = BoundCudaObjects::current();
    std::lock_guard<std::mutex> locked(objects.access);
    BoundCudaObjects::Binding &binding = objects.bindings[this];
    const cudaTextureDesc sampler = settingsFor(binding.resource);
    const bool isStale = binding.object && std::memcmp(&sampler, &binding.sampler, sizeof sampler) != 0;
    return isStale && objects.replace(binding, binding.resource, sampler) != cudaSuccess ? 0 : binding.object;
  }

  cudaError_t bind(size_t *byteOffset, const void *devPtr, size_t sizeInBytes = ~0U) {
    return bind(byteOffset, devPtr, channelDesc, sizeInBytes);
  }
  cudaError_t bind(size_t *byteOffset, const void *devPtr, cudaChannelFormatDesc desc, size_t sizeInBytes = ~0U) {
    size_t padding, available;
    if (!locate(byteOffset, devPtr, padding, available)) return invalidValue();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    // Reads past the allocation then give 0, and not its neighbour's data.
    resource.res.linear = {(char *)devPtr - padding, desc,
                           (sizeInBytes < available ? sizeInBytes : available) + padding};
    return attach(resource, desc);
  }

  cudaError_t bind2D(size_t *byteOffset, const void *devPtr, size_t numColumns, size_t numRows, size_t rowBytes) {
    return bind2D(byteOffset, devPtr, channelDesc, numColumns, numRows, rowBytes);
  }
  cudaError_t bind2D(size_t *byteOffset, const void *devPtr, cudaChannelFormatDesc desc, size_t numColumns,
                     size_t numRows, size_t rowBytes) {
    size_t padding, available;
    if (!locate(byteOffset, devPtr, padding, available) || !numColumns || !numRows ||
        numColumns * size_t(desc.x + desc.y + desc.z + desc.w) / 8 > rowBytes)
      return invalidValue();
    if (numRows == 1) rowBytes += -rowBytes % attribute(cudaDevAttrTexturePitchAlignment);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {(char *)devPtr - padding, desc, numColumns, numRows, rowBytes};
    return attach(resource, desc);
  }

  cudaError_t bindArray(cudaArray_const_t texels) {
    cudaChannelFormatDesc desc;
    const cudaError_t outcome = cudaGetChannelDesc(&desc, texels);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = (cudaArray_t)texels;
    return outcome == cudaSuccess ? attach(resource, desc) : outcome;
  }
  cudaError_t bindArray(cudaArray_const_t texels, cudaChannelFormatDesc desc) {
    cudaChannelFormatDesc actual;
    const cudaError_t outcome = cudaGetChannelDesc(&actual, texels);
    return outcome != cudaSuccess                     ? outcome
           : std::memcmp(&desc, &actual, sizeof desc) ? invalidValue()
                                                      : bindArray(texels);
  }

  cudaError_t unbind() {
    BoundCudaObjects &objects = BoundCudaObjects::current();
    std::lock_guard<std::mutex> locked(objects.access);
    objects.retire(objects.bindings[this].object);
    objects.bindings.erase(this);
    return cudaFree(NULL); // Frees nothing, but fails once the runtime has shut down.
  }

private:
  // Only a call that fails can set the error that cudaGetLastError reports.
  static cudaError_t invalidValue() { return cudaGetDevice(NULL); }

  static size_t attribute(cudaDeviceAttr wanted) {
    int deviceIndex = 0, answer = 1;
    cudaGetDevice(&deviceIndex);
    cudaDeviceGetAttribute(&answer, wanted, deviceIndex);
    return size_t(answer);
  }

  // How far devPtr lies past an aligned address, and before the end of its allocation.
  static bool locate(size_t *byteOffset, const void *devPtr, size_t &padding, size_t &available) {
    static const auto getRange =
        (int (*)(size_t *, size_t *, const void *))BoundCudaObjects::driverFunction("cuMemGetAddressRange");
    size_t allocation;
    BoundCudaObjects::current();
    if (!getRange || getRange(&allocation, &available, devPtr)) return false;
    available -= size_t(devPtr) - allocation;
    padding = size_t(devPtr) % attribute(cudaDevAttrTextureAlignment);
    if (byteOffset) *byteOffset = padding;
    return byteOffset || !padding;
  }

  cudaTextureDesc settingsFor(const cudaResourceDesc &resource) const {
    cudaTextureDesc sampler = *this;
    // A 1D object would blend in a border from the axes that it lacks.
    if ((Shape & 3) == 1) sampler.addressMode[1] = sampler.addressMode[2] = cudaAddressModeClamp;
    if (resource.resType == cudaResourceTypeLinear) sampler.normalizedCoords = 0;
    return sampler;
  }

  // The data must have the format in channelDesc, except that halves read as floats.
  cudaError_t attach(const cudaResourceDesc &resource, cudaChannelFormatDesc desc) {
    const bool isFloat = desc.f == cudaChannelFormatKindFloat;
    if (isFloat && desc.x == 16 && channelDesc.x == 32) desc = {32, 2 * desc.y, 2 * desc.z, 2 * desc.w, desc.f};
    if (std::memcmp(&desc, &channelDesc, sizeof desc) != 0) return invalidValue();
    cudaTextureDesc sampler = settingsFor(resource);
    // Integers cannot be filtered, but the setting may yet change before a launch.
    if (!isFloat && ReadMode == cudaReadModeElementType) sampler.filterMode = cudaFilterModePoint;
    BoundCudaObjects &objects = BoundCudaObjects::current();
    std::lock_guard<std::mutex> locked(objects.access);
    return objects.replace(objects.bindings[this], resource, sampler);
  }
};
#endif
)cuda";
}

} // namespace texmigrate
