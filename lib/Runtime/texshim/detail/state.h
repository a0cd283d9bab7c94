// SPDX-License-Identifier: MIT-0
//
// The host state behind a texture variable, and the runtime API's rules for it:
// which formats match, how far a binding reaches, and which errors are set.

#ifndef TEXSHIM_DETAIL_STATE_H
#define TEXSHIM_DETAIL_STATE_H

#include "binding.h"
#include "layout.h"
#include <cuda_runtime.h>

namespace texshim {

/// The values of a reference's fields.
struct Settings {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  int sRGB;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization;
  cudaChannelFormatDesc channelDesc; ///< Last, as the only one that is not part of the sampler.
};

namespace TEXSHIM_LOCAL detail {

/// Constant-initialized and never torn down: CUDA cannot be called at exit.
inline Engine &runtimeEngine() {
  static Engine engine;
  return engine;
}

struct State : Slot {
  Engine *engine; ///< Of the library that first used the texture.
  Settings settings;
  int axes;
  bool readsNormalized;
  bool holdsIntegers; ///< Of the last bind.
  int owners;         ///< Zero for a variable that lives as long as the program.
};

/// Makes `error` the last error. CUDA has no call for that, so this makes one
/// that fails. Errors that no call gives any more show as cudaErrorInvalidValue.
inline cudaError_t fail(cudaError_t error) {
  if (!error) return error;
  cudaResourceDesc resource = {};
  cudaTextureDesc sampler = {};
  cudaTextureObject_t never;
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = &resource;
  resource.res.linear.desc.x = error == cudaErrorInvalidChannelDescriptor ? 1 : 32;
  if (error == cudaErrorInvalidFilterSetting) sampler.filterMode = cudaFilterModeLinear;
  if (error == cudaErrorInvalidFilterSetting || error == cudaErrorInvalidChannelDescriptor)
    cudaCreateTextureObject(&never, &resource, &sampler, nullptr);
  else if (error == cudaErrorInvalidResourceHandle)
    cudaGetChannelDesc(&resource.res.linear.desc, nullptr);
  else if (cudaPeekAtLastError() != error)
    cudaGetDevice(nullptr);
  return error;
}

/// The two APIs number their errors alike.
inline cudaError_t fromDriver(CUresult error) { return static_cast<cudaError_t>(error); }

inline bool filtersIntegers(const State &state) {
  return state.holdsIntegers && !state.readsNormalized && state.settings.filterMode == cudaFilterModeLinear;
}

inline void applySettings(const Slot &slot, Description &wanted) {
  const State &state = static_cast<const State &>(slot);
  const Settings &from = state.settings;
  CUDA_TEXTURE_DESC &to = wanted.sampler;
  // A reference ignored the axes that its shape lacks. A 1D object would blend a border in from the second.
  for (int axis = 0; axis < 3; ++axis)
    to.addressMode[axis] =
        axis < state.axes ? static_cast<CUaddress_mode>(from.addressMode[axis]) : CU_TR_ADDRESS_MODE_CLAMP;
  to.filterMode = filtersIntegers(state) ? CU_TR_FILTER_MODE_POINT : static_cast<CUfilter_mode>(from.filterMode);
  to.flags = (state.readsNormalized ? 0 : CU_TRSF_READ_AS_INTEGER) | (from.sRGB ? CU_TRSF_SRGB : 0) |
             (from.normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
             (from.disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapFilterMode = static_cast<CUfilter_mode>(from.mipmapFilterMode);
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
}

inline Settings initialSettings(const Declaration &declared) {
  Settings settings = {};
  settings.normalized = declared.normalized;
  settings.filterMode = static_cast<cudaTextureFilterMode>(declared.filterMode);
  for (cudaTextureAddressMode &mode : settings.addressMode)
    mode = static_cast<cudaTextureAddressMode>(declared.addressMode);
  const int bits = declared.channelBits, channels = declared.channels;
  settings.channelDesc = {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0,
                          static_cast<cudaChannelFormatKind>(declared.channelKind)};
  return settings;
}

/// Locks the state behind a variable, which is made on first use. `state` is
/// null if the variable is no texture.
class Access {
  Lock lock;

public:
  State *state;

  Access(void *&word, const Declaration &declared) : lock(runtimeEngine().mutex), state(static_cast<State *>(word)) {
    const bool surface = declared.tag == Declaration::surfaceTag;
    if (!state && (surface || declared.tag == Declaration::textureTag) && (word = state = allocate<State>())) {
      state->surface = surface;
      state->applySampler = applySettings;
      state->engine = &runtimeEngine();
      state->settings = initialSettings(declared);
      state->axes = declared.axes;
      state->readsNormalized = declared.readMode == cudaReadModeNormalizedFloat;
    }
    if (state) lock.trade(state->engine->mutex);
  }
};

inline cudaError_t loadThroughRuntime(Engine &engine) {
  void *address = nullptr;
#if CUDART_VERSION >= 12050
  TEXSHIM_TRY(cudaGetDriverEntryPointByVersion("cuGetProcAddress", &address, 12000, cudaEnableDefault));
#else
  TEXSHIM_TRY(cudaGetDriverEntryPoint("cuGetProcAddress", &address, cudaEnableDefault));
#endif
  const Lookup lookup = reinterpret_cast<Lookup>(address);
  engine.loaded = lookup && load(engine.cu, lookup);
  return engine.loaded ? cudaSuccess : cudaErrorInsufficientDriver;
}

/// The binding on the current device, which is initialized as by any runtime call.
inline cudaError_t deviceBinding(State &state, Binding *&binding) {
  Engine &engine = *state.engine;
  if (!engine.loaded) TEXSHIM_TRY(loadThroughRuntime(engine));
  if (!currentBinding(engine, state, binding)) return cudaSuccess;
  const OutsideCapture outside(engine);
  TEXSHIM_TRY(cudaFree(nullptr));
  return fromDriver(currentBinding(engine, state, binding));
}

inline CUresult copyToSymbol(const Symbol &symbol, const unsigned long long &handle, CUstream stream) {
  return static_cast<CUresult>(
      cudaMemcpyToSymbolAsync(symbol.variable, &handle, sizeof handle, symbol.offset, cudaMemcpyHostToDevice, stream));
}

inline void addSymbol(State &state, const void *variable, size_t offset) {
  for (const Symbol *known = state.symbols; known; known = known->next)
    if (known->variable == variable && known->offset == offset) return;
  Symbol *symbol = allocate<Symbol>();
  if (!symbol) abort(); // Before main, with no way to report it; kernels would read zeroes.
  *symbol = {copyToSymbol, variable, offset, state.symbols};
  state.symbols = symbol;
}

inline bool sameFormat(const cudaChannelFormatDesc &a, const cudaChannelFormatDesc &b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w && a.f == b.f;
}

inline cudaError_t toDriverFormat(const cudaChannelFormatDesc &format, CUDA_ARRAY_DESCRIPTOR &shape) {
  const int bits = format.x;
  shape.NumChannels = format.z ? 4 : format.y ? 2 : 1;
  const int second = shape.NumChannels > 1 ? bits : 0, others = shape.NumChannels > 2 ? bits : 0;
  if (format.y != second || format.z != others || format.w != others) return cudaErrorInvalidChannelDescriptor;
  const int width = bits == 8 ? 0 : bits == 16 ? 1 : bits == 32 ? 2 : -1;
  if (width >= 0 && format.f == cudaChannelFormatKindUnsigned)
    shape.Format = static_cast<CUarray_format>(CU_AD_FORMAT_UNSIGNED_INT8 + width);
  else if (width >= 0 && format.f == cudaChannelFormatKindSigned)
    shape.Format = static_cast<CUarray_format>(CU_AD_FORMAT_SIGNED_INT8 + width);
  else if (width > 0 && format.f == cudaChannelFormatKindFloat)
    shape.Format = bits == 16 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
  else
    return cudaErrorInvalidChannelDescriptor;
  return cudaSuccess;
}

/// Data must have the format in the channelDesc field, except that halves read as floats.
inline cudaError_t checkFormat(const State &state, const cudaChannelFormatDesc &data) {
  const cudaChannelFormatDesc &field = state.settings.channelDesc;
  if (field.f == cudaChannelFormatKindNone) return cudaErrorInvalidChannelDescriptor;
  const cudaChannelFormatDesc widened = {2 * data.x, 2 * data.y, 2 * data.z, 2 * data.w, data.f};
  const bool halves = data.f == cudaChannelFormatKindFloat && data.x == 16 && sameFormat(widened, field);
  return halves || sameFormat(data, field) ? cudaSuccess : cudaErrorInvalidValue;
}

/// What a bind call asks for: memory (pitched if it has a height) or an array.
struct Request {
  enum Kind { linear, pitched, array } kind;
  const cudaChannelFormatDesc *format;
  const void *memory;
  size_t size, width, height, pitch;
  size_t *offset;
  cudaArray_const_t firstLevel;
  cudaMipmappedArray_const_t levels;
};

inline cudaError_t bindRequestedMemory(State &state, Binding &binding, const Request &request) {
  Engine &engine = *state.engine;
  CUDA_ARRAY_DESCRIPTOR shape = {request.width, request.height, CU_AD_FORMAT_FLOAT, 0};
  TEXSHIM_TRY(toDriverFormat(*request.format, shape));
  TEXSHIM_TRY(checkFormat(state, *request.format));
  const CUdeviceptr address = reinterpret_cast<CUdeviceptr>(request.memory);
  CUdeviceptr start;
  size_t extent;
  if (!address || engine.cu.memGetAddressRange(&start, &extent, address)) return cudaErrorInvalidValue;
  if (request.kind == Request::pitched)
    return fromDriver(bindPitched(engine, state, binding, address, shape, request.pitch, request.offset));
  // A reference read zero past its allocation, where an object reads the neighbour or faults.
  const size_t available = extent - size_t(address - start);
  const size_t size = request.size < available ? request.size : available;
  return fromDriver(bindLinear(engine, state, binding, address, shape.Format, shape.NumChannels, size, request.offset));
}

inline cudaError_t bindRequestedArray(State &state, Binding &binding, const Request &request) {
  cudaChannelFormatDesc actual;
  TEXSHIM_TRY(cudaGetChannelDesc(&actual, request.firstLevel));
  if (state.surface) {
    unsigned flags;
    TEXSHIM_TRY(cudaArrayGetInfo(nullptr, nullptr, &flags, const_cast<cudaArray_t>(request.firstLevel)));
    if (!(flags & cudaArraySurfaceLoadStore)) return cudaErrorInvalidValue;
  } else {
    if (request.format && !sameFormat(*request.format, actual)) return cudaErrorInvalidValue;
    TEXSHIM_TRY(checkFormat(state, actual));
  }
  return fromDriver(bindArray(*state.engine, state, binding,
                              reinterpret_cast<CUarray>(const_cast<cudaArray_t>(request.firstLevel)),
                              reinterpret_cast<CUmipmappedArray>(const_cast<cudaMipmappedArray_t>(request.levels))));
}

inline cudaError_t bindRequest(State &state, const Request &request) {
  Binding *binding;
  TEXSHIM_TRY(deviceBinding(state, binding));
  const cudaChannelFormatKind kind = state.settings.channelDesc.f;
  state.holdsIntegers = kind == cudaChannelFormatKindSigned || kind == cudaChannelFormatKindUnsigned;
  TEXSHIM_TRY((request.kind == Request::array ? bindRequestedArray : bindRequestedMemory)(state, *binding, request));
  // References failed the launch instead, which the global form never sees.
  return state.symbols && filtersIntegers(state) ? cudaErrorInvalidFilterSetting : cudaSuccess;
}

/// The object for a launch on `stream`, held until release(); null if unbound.
inline cudaError_t holdCurrent(State &state, cudaStream_t stream, Object *&object) {
  if (!state.bindings) return cudaSuccess;
  Binding *binding;
  TEXSHIM_TRY(deviceBinding(state, binding));
  TEXSHIM_TRY(fromDriver(refresh(*state.engine, state, *binding)));
  if (!(object = binding->current)) return cudaSuccess;
  TEXSHIM_TRY(fromDriver(hold(*state.engine, *binding->context, *object, stream)));
  return filtersIntegers(state) ? cudaErrorInvalidFilterSetting : cudaSuccess;
}

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim

#endif
