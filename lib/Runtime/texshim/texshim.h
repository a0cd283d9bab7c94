// SPDX-License-Identifier: MIT-0
//
// texshim: the behaviour of CUDA's texture and surface references, on texture objects.
//
//   static Texture<float> a;                    on the host; each launch passes a.object(stream)
//   __device__ __constant__ Texture<float> b;   in a global, which each bind sets; TEXSHIM_REGISTER(b) follows it
//   Owned<Texture<float>> c;                    in a class instance or a thread
//
// What a reviewer must know:
// - bindTexture and its kin replace the functions with `cuda` before their names, with the same arguments and errors.
//   The tex* and surf* functions take these types as they took references, and cost the same.
// - A reference is a plain struct, known by its address. object() applies its fields as they are at that moment.
//   Launches that read a global do not pass through here, so call update(b) after changing a field of a bound global.
// - Only a global's rebind or unbind is ordered after other work: all that the device has queued. That breaks a
//   stream capture, and never ends behind a kernel that waits for the host.
// - It needs C++11 and CUDA 11.3. It is thread-safe, never throws, and adds nothing to the link line: it finds the
//   driver at run time. Each shared library has its own copy of the state.
// - Your macros and packing do not reach it. The names that it adds start with TEXSHIM_ or texshim.
//   TEXSHIM_REGISTER and TEXSHIM_SHARE turn off two of nvcc's warnings, about the host's use of device variables.
// - It relies on four things that were measured and that NVIDIA does not document: handle 0 reads as zero, and see
//   the comments on Context, isCurrent and SurfaceReference.
//
// Contents: 1. Isolation  2. Objects and their lifetime  3. References  4. Typed variables  5. Fetches

// driver.h takes parts 1 and 2, and restores the macros at its own end.
#if !defined(TEXSHIM_TEXSHIM_H) || defined(TEXSHIM_FOR_DRIVER)

#if !defined(__cplusplus) || (__cplusplus < 201103L && !defined(_MSC_VER))
#error "texshim needs C++11 or later"
#endif

// ---- 1. Isolation ---------------------------------------------------------------------------------------------------

#if !defined(TEXSHIM_FOR_DRIVER) && !defined(__CUDACC_RTC__) && !defined(__CUDA_RUNTIME_API_H__)
extern "C++" {
#include <cuda_runtime.h>
}
#endif

// Any macro that is named like a word of this file is set aside until its end, if the preprocessor can restore it.
#define TEXSHIM_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define TEXSHIM_SAVE(word) TEXSHIM_PRAGMA(push_macro(#word))
#define TEXSHIM_RESTORE(word) TEXSHIM_PRAGMA(pop_macro(#word))
#ifndef __CUDACC_RTC__
#define TEXSHIM_RESTORES_MACROS
TEXSHIM_SAVE(TEXSHIM_RESTORES_MACROS)
#undef TEXSHIM_RESTORES_MACROS
TEXSHIM_RESTORE(TEXSHIM_RESTORES_MACROS)
#endif

#ifdef TEXSHIM_RESTORES_MACROS /* A generated list: skip to its #endif. */
// clang-format off
#define TEXSHIM_WORDS(F) \
  F(Access) F(Argument) F(Base) F(Binding) F(Context) F(Cubemap) F(CubemapLayered) F(Description) F(Driver) F(Engine) \
  F(Fetched) F(Four) F(Gathered) F(Grad) F(Handle) F(Index) F(Key) F(Kind) F(Library) F(Lod) F(Member) F(Mode) \
  F(Normalized) F(Object) F(One) F(Owned) F(Queue) F(Resource) F(Rest) F(Sampler) F(Shape) F(Sized) F(Slot) F(State) \
  F(Surface) F(SurfaceReference) F(System) F(Target) F(Texel) F(Texture) F(TextureReference) F(ThisUnit) F(Type) \
  F(Use) F(Variable) F(WITH) F(WITHOUT) F(Word) F(abort) F(access) F(add) F(addGlobal) F(address) F(addressMode) \
  F(alignment) F(allocate) F(allocation) F(allocationAt) F(applyFields) F(array) F(batch) F(batchSize) F(before) \
  F(bind) F(bindArray) F(bindMemory) F(bindSurfaceToArray) F(bindTexture) F(bindTexture2D) F(bindTextureToArray) \
  F(bindTextureToMipmappedArray) F(binding) F(bindings) F(bits) F(bitsOf) F(bool) F(cache) F(cacheSize) F(cached) \
  F(calloc) F(channelDesc) F(channels) F(clock) F(close) F(collect) F(const) F(constexpr) F(context) F(contexts) \
  F(count) F(cudaArrayGetInfo) F(cudaCreateTextureObject) F(cudaFree) F(cudaGetChannelDesc) F(cudaGetDevice) \
  F(cudaGetMipmappedArrayLevel) F(cudaGetSymbolAddress) F(cudaPeekAtLastError) F(cursor) F(dPdx) F(dPdy) F(declared) \
  F(desc) F(description) F(detail) F(devPtr) F(device) F(disableTrilinearOptimization) F(disown) F(driver) \
  F(dropQueues) F(engine) F(equals) F(error) F(event) F(exactTrilinear) F(f) F(false) F(fence) F(fields) F(fieldsSize) \
  F(filter) F(filterMode) F(find) F(findClock) F(findCurrent) F(findHandle) F(findOffset) F(findOrCreate) F(findQueue) \
  F(finish) F(flags) F(float) F(float1) F(float2) F(float4) F(format) F(formatOf) F(free) F(fromSRGB) F(functions) \
  F(getSurfaceReference) F(getTextureAlignmentOffset) F(getTextureReference) F(grace) F(graph) F(handle) F(handleOf) \
  F(height) F(hold) F(holds) F(holdsIntegers) F(i) F(id) F(initial) F(inline) F(int) F(invalidValue) F(isAlive) \
  F(isBlank) F(isCurrent) F(isFilter) F(isFiltered) F(isFloat) F(isGraph) F(isHome) F(isKnown) F(isNew) F(isPublished) \
  F(isPushed) F(isQueued) F(isRebind) F(isRelaxed) F(isSet) F(isStatic) F(isSurface) F(isVariable) F(key) F(kind) \
  F(layer) F(leave) F(level) F(library) F(linear) F(link) F(load) F(locate) F(lock) F(long) F(lookUp) F(makeBlank) \
  F(markHome) F(maxAnisotropy) F(maxMipmapLevelClamp) F(maxStreams) F(member) F(memcmp) F(memcpy) F(memory) F(memset) \
  F(mergeFields) F(minMipmapLevelClamp) F(mipmapFilterMode) F(mipmapLevelBias) F(mode) F(mutex) F(name) F(needStream) \
  F(neighbour) F(next) F(noContext) F(noDriver) F(none) F(normalized) F(normalizedCoordinates) F(nullptr) F(object) \
  F(objectOf) F(objects) F(offset) F(onArray) F(onEnter) F(onLeave) F(onLevels) F(onLinear) F(onPitched) F(open) \
  F(other) F(outOfMemory) F(own) F(padding) F(pitch) F(pitchAlignment) F(pop) F(private) F(publish) F(push) F(queue) \
  F(queues) F(read) F(readAsInteger) F(reference) F(refresh) F(refreshGlobal) F(relax) F(release) F(remove) F(res) \
  F(resType) F(reserved) F(resource) F(rest) F(restore) F(result) F(sRGB) F(sampler) F(select) F(simplify) F(size) \
  F(slot) F(source) F(start) F(state) F(static) F(staticMember) F(status) F(storage) F(stream) F(streams) F(strstr) \
  F(surf) F(symbol) F(target) F(targets) F(tex) F(tex1Dfetch) F(tex2Dgather) F(texelSize) F(textureReference) F(true) \
  F(type) F(uchar) F(uint) F(unbind) F(unbindTexture) F(unlock) F(update) F(use) F(uses) F(ushort) F(variable) \
  F(variables) F(version) F(view) F(w) F(wanted) F(width) F(witness) F(write) F(x) F(y) F(z)
// clang-format on
TEXSHIM_WORDS(TEXSHIM_SAVE)
#undef Access
#undef Argument
#undef Base
#undef Binding
#undef Context
#undef Cubemap
#undef CubemapLayered
#undef Description
#undef Driver
#undef Engine
#undef Fetched
#undef Four
#undef Gathered
#undef Grad
#undef Handle
#undef Index
#undef Key
#undef Kind
#undef Library
#undef Lod
#undef Member
#undef Mode
#undef Normalized
#undef Object
#undef One
#undef Owned
#undef Queue
#undef Resource
#undef Rest
#undef Sampler
#undef Shape
#undef Sized
#undef Slot
#undef State
#undef Surface
#undef SurfaceReference
#undef System
#undef Target
#undef Texel
#undef Texture
#undef TextureReference
#undef ThisUnit
#undef Type
#undef Use
#undef Variable
#undef WITH
#undef WITHOUT
#undef Word
#undef abort
#undef access
#undef add
#undef addGlobal
#undef address
#undef addressMode
#undef alignment
#undef allocate
#undef allocation
#undef allocationAt
#undef applyFields
#undef array
#undef batch
#undef batchSize
#undef before
#undef bind
#undef bindArray
#undef bindMemory
#undef bindSurfaceToArray
#undef bindTexture
#undef bindTexture2D
#undef bindTextureToArray
#undef bindTextureToMipmappedArray
#undef binding
#undef bindings
#undef bits
#undef bitsOf
#undef bool
#undef cache
#undef cacheSize
#undef cached
#undef calloc
#undef channelDesc
#undef channels
#undef clock
#undef close
#undef collect
#undef const
#undef constexpr
#undef context
#undef contexts
#undef count
#undef cudaArrayGetInfo
#undef cudaCreateTextureObject
#undef cudaFree
#undef cudaGetChannelDesc
#undef cudaGetDevice
#undef cudaGetMipmappedArrayLevel
#undef cudaGetSymbolAddress
#undef cudaPeekAtLastError
#undef cursor
#undef dPdx
#undef dPdy
#undef declared
#undef desc
#undef description
#undef detail
#undef devPtr
#undef device
#undef disableTrilinearOptimization
#undef disown
#undef driver
#undef dropQueues
#undef engine
#undef equals
#undef error
#undef event
#undef exactTrilinear
#undef f
#undef false
#undef fence
#undef fields
#undef fieldsSize
#undef filter
#undef filterMode
#undef find
#undef findClock
#undef findCurrent
#undef findHandle
#undef findOffset
#undef findOrCreate
#undef findQueue
#undef finish
#undef flags
#undef float
#undef float1
#undef float2
#undef float4
#undef format
#undef formatOf
#undef free
#undef fromSRGB
#undef functions
#undef getSurfaceReference
#undef getTextureAlignmentOffset
#undef getTextureReference
#undef grace
#undef graph
#undef handle
#undef handleOf
#undef height
#undef hold
#undef holds
#undef holdsIntegers
#undef i
#undef id
#undef initial
#undef inline
#undef int
#undef invalidValue
#undef isAlive
#undef isBlank
#undef isCurrent
#undef isFilter
#undef isFiltered
#undef isFloat
#undef isGraph
#undef isHome
#undef isKnown
#undef isNew
#undef isPublished
#undef isPushed
#undef isQueued
#undef isRebind
#undef isRelaxed
#undef isSet
#undef isStatic
#undef isSurface
#undef isVariable
#undef key
#undef kind
#undef layer
#undef leave
#undef level
#undef library
#undef linear
#undef link
#undef load
#undef locate
#undef lock
#undef long
#undef lookUp
#undef makeBlank
#undef markHome
#undef maxAnisotropy
#undef maxMipmapLevelClamp
#undef maxStreams
#undef member
#undef memcmp
#undef memcpy
#undef memory
#undef memset
#undef mergeFields
#undef minMipmapLevelClamp
#undef mipmapFilterMode
#undef mipmapLevelBias
#undef mode
#undef mutex
#undef name
#undef needStream
#undef neighbour
#undef next
#undef noContext
#undef noDriver
#undef none
#undef normalized
#undef normalizedCoordinates
#undef nullptr
#undef object
#undef objectOf
#undef objects
#undef offset
#undef onArray
#undef onEnter
#undef onLeave
#undef onLevels
#undef onLinear
#undef onPitched
#undef open
#undef other
#undef outOfMemory
#undef own
#undef padding
#undef pitch
#undef pitchAlignment
#undef pop
#undef private
#undef publish
#undef push
#undef queue
#undef queues
#undef read
#undef readAsInteger
#undef reference
#undef refresh
#undef refreshGlobal
#undef relax
#undef release
#undef remove
#undef res
#undef resType
#undef reserved
#undef resource
#undef rest
#undef restore
#undef result
#undef sRGB
#undef sampler
#undef select
#undef simplify
#undef size
#undef slot
#undef source
#undef start
#undef state
#undef static
#undef staticMember
#undef status
#undef storage
#undef stream
#undef streams
#undef strstr
#undef surf
#undef symbol
#undef target
#undef targets
#undef tex
#undef tex1Dfetch
#undef tex2Dgather
#undef texelSize
#undef textureReference
#undef true
#undef type
#undef uchar
#undef uint
#undef unbind
#undef unbindTexture
#undef unlock
#undef update
#undef use
#undef uses
#undef ushort
#undef variable
#undef variables
#undef version
#undef view
#undef w
#undef wanted
#undef width
#undef witness
#undef write
#undef x
#undef y
#undef z
#endif

#pragma pack(push, 16)
extern "C++" { // Some projects include their headers inside extern "C".

// Hidden symbols let libraries with different versions coexist, and be unloaded.
#if defined(__GNUC__) && !defined(_WIN32)
#define TEXSHIM_LOCAL __attribute__((__visibility__("hidden")))
#else
#define TEXSHIM_LOCAL
#endif

// NVRTC cannot read the host's code, and nvcc's pass for the device would only spend time on it.
#if !defined(__CUDA_ARCH__) || defined(__CUDA__)
#define TEXSHIM_HAS_HOST
#endif

// These mark a texture or a surface among a module's variables.
#define TEXSHIM_TEXTURE_TAG 0x54657832u
#define TEXSHIM_SURFACE_TAG 0x53757232u

// ---- 2. Objects and their lifetime ----------------------------------------------------------------------------------
//
// No type in this file has a destructor, Owned aside, because one would make a program need the C++ library.
// So that no overload of the project's is chosen, functions are members or have qualified names, and no operator is
// applied to an enumeration. Code for globals is called through pointers, so only a unit that has one compiles it.

#if !defined(TEXSHIM_OBJECTS_H) && defined(TEXSHIM_HAS_HOST)
#define TEXSHIM_OBJECTS_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
struct HINSTANCE__;
struct _RTL_SRWLOCK;
#else
#include <sys/types.h>
#endif

/// Returns from the enclosing function if `call` gives an error. The runtime and the driver number errors alike.
#define TEXSHIM_TRY(call) \
  do { \
    if (const int texshimError = static_cast<int>(call)) return texshimError; \
  } while (0)

namespace texshim {
namespace TEXSHIM_LOCAL detail {

#ifdef _WIN32
extern "C" {
__declspec(dllimport) HINSTANCE__ *__stdcall LoadLibraryA(const char *);
__declspec(dllimport) long long(__stdcall *__stdcall GetProcAddress(HINSTANCE__ *, const char *))();
__declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long, const char *, HINSTANCE__ **);
__declspec(dllimport) void __stdcall AcquireSRWLockExclusive(_RTL_SRWLOCK *);
__declspec(dllimport) void __stdcall ReleaseSRWLockExclusive(_RTL_SRWLOCK *);
}
struct System {
  void *mutex;
  void lock() { AcquireSRWLockExclusive(reinterpret_cast<_RTL_SRWLOCK *>(&mutex)); }
  void unlock() { ReleaseSRWLockExclusive(reinterpret_cast<_RTL_SRWLOCK *>(&mutex)); }
  static void *find(const char *name, const char *library = "nvcuda.dll") {
    HINSTANCE__ *handle = LoadLibraryA(library);
    return handle ? reinterpret_cast<void *>(GetProcAddress(handle, name)) : nullptr;
  }
  static void *findClock() { return find("GetSystemTimeAsFileTime", "kernel32.dll"); }
  static bool isStatic(const void *address) {
    HINSTANCE__ *handle;
    return GetModuleHandleExA(/* by address, uncounted */ 6, static_cast<const char *>(address), &handle) != 0;
  }
};
#else
// Weak references need no header, and no -ldl: CUDA's own libraries bring these in.
static void *texshim_dlopen(const char *, int) __attribute__((__weakref__("dlopen")));
static void *texshim_dlsym(void *, const char *) __attribute__((__weakref__("dlsym")));
static int texshim_dladdr(const void *, void *) __attribute__((__weakref__("dladdr")));
static int texshim_lock(pthread_mutex_t *) __attribute__((__weakref__("pthread_mutex_lock")));
static int texshim_unlock(pthread_mutex_t *) __attribute__((__weakref__("pthread_mutex_unlock")));
struct System {
  pthread_mutex_t mutex;
  void lock() { texshim_lock(&mutex); }
  void unlock() { texshim_unlock(&mutex); }
  static void *find(const char *name, const char *library = "libcuda.so.1") {
    void *handle = texshim_dlopen(library, /* RTLD_LAZY */ 1);
    return handle ? texshim_dlsym(handle, name) : nullptr;
  }
  static void *findClock() { return find("time"); } // The driver depends on the C library.
  static bool isStatic(const void *address) {
    void *result[4]; // A Dl_info.
    return texshim_dladdr(address, result) != 0;
  }
};
#endif

/// A zeroed record, or null.
template <class Type> Type *allocate() { return static_cast<Type *>(::calloc(1, sizeof(Type))); }

// The driver's types, so that <cuda.h> stays out of the unit. The driver keeps them stable.
typedef unsigned long long Word;
const int invalidValue = 1, outOfMemory = 2, noDriver = 35, noContext = 201;
const int onArray = 0, onLevels = 1, onLinear = 2, onPitched = 3;
const unsigned readAsInteger = 1, normalizedCoordinates = 2, fromSRGB = 0x10, exactTrilinear = 0x20;

struct Resource { // CUDA_RESOURCE_DESC
  int type, padding;
  Word address; ///< Or the array.
  int format;
  unsigned channels;
  size_t width, height, pitch; ///< The width of linear memory is in bytes.
  int reserved[24];
};

struct Sampler { // CUDA_TEXTURE_DESC
  int addressMode[3], filterMode;
  unsigned flags, maxAnisotropy;
  int mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int reserved[16];
};

/// Each driver function, the version that selects its signature, and its parameters. Those after 11030 may be missing.
// clang-format off
#define TEXSHIM_DRIVER_FUNCTIONS(F) \
  F(cuCtxGetCurrent, 11030, void **) F(cuCtxPushCurrent, 11030, void *) F(cuCtxPopCurrent, 11030, void **) \
  F(cuCtxGetId, 12000, void *, Word *) F(cuCtxGetDevice, 11030, int *) F(cuCtxSynchronize, 11030, void) \
  F(cuCtxRecordEvent, 12050, void *, void *) F(cuCtxWaitEvent, 12050, void *, void *) \
  F(cuDeviceGetAttribute, 11030, int *, int, int) F(cuPointerGetAttribute, 11030, void *, int, Word) \
  F(cuMemAlloc, 11030, Word *, size_t) F(cuMemGetAddressRange, 11030, Word *, size_t *, Word) \
  F(cuMemcpyHtoDAsync, 11030, Word, const void *, size_t, void *) \
  F(cuMemsetD32Async, 11030, Word, unsigned, size_t, void *) \
  F(cuTexObjectCreate, 11030, Word *, const Resource *, const Sampler *, const void *) \
  F(cuTexObjectDestroy, 11030, Word) F(cuTexObjectGetResourceDesc, 11030, Resource *, Word) \
  F(cuSurfObjectCreate, 11030, Word *, const Resource *) F(cuSurfObjectDestroy, 11030, Word) \
  F(cuSurfObjectGetResourceDesc, 11030, Resource *, Word) F(cuDriverGetVersion, 11030, int *) \
  F(cuStreamCreate, 11030, void **, unsigned) F(cuStreamGetId, 12000, void *, Word *) \
  F(cuStreamSynchronize, 11030, void *) F(cuStreamWaitEvent, 11030, void *, void *, unsigned) \
  F(cuStreamGetCaptureInfo, 11030, void *, int *, Word *, void **, void *, size_t *) \
  F(cuThreadExchangeStreamCaptureMode, 11030, int *) \
  F(cuEventCreate, 11030, void **, unsigned) F(cuEventDestroy, 11030, void *) \
  F(cuEventRecord, 11030, void *, void *) F(cuEventQuery, 11030, void *) \
  F(cuUserObjectCreate, 11030, void **, void *, void *, unsigned, unsigned) \
  F(cuGraphRetainUserObject, 11030, void *, void *, unsigned, unsigned)
// clang-format on
#define TEXSHIM_CU(name) driver->texshim_##name

struct Driver {
#define TEXSHIM_DECLARE(name, version, ...) int (*texshim_##name)(__VA_ARGS__);
  TEXSHIM_DRIVER_FUNCTIONS(TEXSHIM_DECLARE)
#undef TEXSHIM_DECLARE
  int version, mode;
  bool isRelaxed;

  /// Allows, until restore(), the calls that a stream capture would otherwise forbid to this thread.
  void relax() {
    if (isRelaxed || !version) return;
    mode = /* relaxed */ 2;
    isRelaxed = !texshim_cuThreadExchangeStreamCaptureMode(&mode);
  }

  void restore() {
    if (isRelaxed) texshim_cuThreadExchangeStreamCaptureMode(&mode);
    isRelaxed = false;
  }

  /// Not by cudaGetDriverEntryPoint, which asks for the toolkit's version and so fails on an older driver.
  bool load() {
    void *address = System::find("cuGetProcAddress");
    const auto find = reinterpret_cast<int (*)(const char *, void **, int, Word)>(address);
    if (!find) return false;
#define TEXSHIM_LOAD(name, version, ...) {#name, version, offsetof(Driver, texshim_##name)},
    static const struct {
      const char *name;
      int version;
      size_t offset;
    } functions[] = {TEXSHIM_DRIVER_FUNCTIONS(TEXSHIM_LOAD)};
#undef TEXSHIM_LOAD
    for (const auto &next : functions) {
      if (find(next.name, &address, next.version, /* legacy stream */ 1)) address = nullptr;
      if (!address && next.version == 11030) return false;
      ::memcpy(reinterpret_cast<char *>(this) + next.offset, &address, sizeof address);
    }
    return !texshim_cuDriverGetVersion(&version);
  }
};

/// Everything that an object is made from. It has no padding, and is compared as bytes.
struct Description {
  Resource resource;
  Sampler sampler;
  Word view[14];   ///< A CUDA_RESOURCE_VIEW_DESC, if it names a format.
  Word allocation; ///< Tells a recycled address from the memory that was there before. Zero for an array.
  int isSurface, holdsIntegers;

  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal floats with other bits only cost an object.
  bool equals(const Description &other) const { return ::memcmp(this, &other, sizeof other) == 0; }
};

struct Object {
  Description description;
  Word handle;
  int holds;  ///< Bindings and Uses.
  Word clock; ///< The context's clock when a hold last ended.
  Word batch; ///< The last batch of Uses that it joined.
  Object *next;
};

struct Use {
  Object *object;
  Use *next;
};

/// Holds the objects that launches on one stream, or in one captured graph, may still read.
struct Queue {
  Word id;
  bool isGraph;
  volatile Word clock; ///< Set when the graph is destroyed.
  Use *uses[3];        ///< The open batch, the one before it, and the one that `event` follows.
  Word batch, count;
  void *event;
  Queue *next;
};

/// A device variable that receives each new handle. Without `locate`, `offset` is its address.
struct Target {
  int (*locate)(void **, const void *);
  const void *symbol;
  size_t offset;
  Word id, address; ///< Where it was last found.
  Target *next;
};

struct Binding {
  Word id;        ///< Of its context, which may be gone.
  Object *object; ///< Null while unbound.
  size_t offset;
  bool isPublished;
  Binding *next;
};

struct Context;

/// One texture or surface.
struct Slot {
  Binding *bindings;
  Target *targets;
  int (Context::*publish)(Target *, const Object *, bool); ///< Set if there are targets.
};

/// A device context and its objects. It must be current when a method calls the driver.
///
/// Queued kernels may read an object long after a rebind. So an object is destroyed only when nothing holds it, and
/// `grace` newer ones have been made since. A fence on the whole context would wait behind unrelated work and break any
/// thread's capture, so there is none. A launch on a stream that is not known is covered by the grace, and after that
/// by the driver, which does not reuse a destroyed handle before the work that was queued has finished.
struct Context {
  static const unsigned grace = 1024, batchSize = 64, maxStreams = 256, cacheSize = 4093;

  Driver *driver;
  void *handle;
  Word id, witness; ///< Without cuCtxGetId, the id is that of the allocation `witness`.
  int alignment, pitchAlignment;
  void *streams[2], *event; ///< For publish().
  Word bits;                ///< Of all the handles that were published.
  Word clock, batch;        ///< Count objects and batches.
  Object *objects, **cursor, *cache[cacheSize];
  Queue *queues;
  Context *next;

  int open() {
    int device;
    cursor = &objects;
    driver->relax();
    TEXSHIM_TRY(TEXSHIM_CU(cuCtxGetId) ? TEXSHIM_CU(cuCtxGetId)(handle, &id) : TEXSHIM_CU(cuMemAlloc)(&witness, 1));
    if (witness) id = allocationAt(witness);
    TEXSHIM_TRY(TEXSHIM_CU(cuCtxGetDevice)(&device));
    TEXSHIM_TRY(TEXSHIM_CU(cuDeviceGetAttribute)(&alignment, /* texture alignment */ 14, device));
    return TEXSHIM_CU(cuDeviceGetAttribute)(&pitchAlignment, /* texture pitch alignment */ 51, device);
  }

  /// A reset keeps the handle, but voids the objects and gives their numbers out again. Only the id shows it.
  bool isAlive() const {
    Word result;
    return witness ? allocationAt(witness) == id : !TEXSHIM_CU(cuCtxGetId)(handle, &result) && result == id;
  }

  /// Frees the records of a context that is gone.
  void close() {
    while (Queue *queue = queues) {
      queues = queue->next;
      for (Use *&use : queue->uses) release(use);
      if (!queue->isGraph || queue->clock) ::free(queue);
    }
    while (Object *object = objects) {
      objects = object->next;
      ::free(object);
    }
  }

  Word allocationAt(Word address) const {
    Word result = 0;
    TEXSHIM_CU(cuPointerGetAttribute)(&result, /* buffer id */ 7, address);
    return result;
  }

  void release(Object *object) {
    if (!object) return;
    --object->holds;
    object->clock = clock;
  }

  void release(Use *&uses) {
    while (Use *use = uses) {
      uses = use->next;
      release(use->object);
      ::free(use);
    }
  }

  Object *&cached(const Description &wanted) {
    const Resource &resource = wanted.resource;
    Word result = (resource.address / 32 + resource.width) * 31 + resource.height + Word(resource.format) * 509;
    result = result * 31 + Word(wanted.sampler.flags) * 8 +
             Word(wanted.sampler.addressMode[0] * 2 + wanted.sampler.filterMode);
    return cache[result % cacheSize];
  }

  /// Looks at the next two objects, which outpaces creation.
  void collect() {
    for (int i = 0; i < 2 && objects; ++i) {
      if (!*cursor) cursor = &objects;
      Object *object = *cursor;
      if (object->holds || clock - object->clock < grace) {
        cursor = &object->next;
        continue;
      }
      *cursor = object->next;
      if (cached(object->description) == object) cached(object->description) = nullptr;
      (object->description.isSurface ? TEXSHIM_CU(cuSurfObjectDestroy)
                                     : TEXSHIM_CU(cuTexObjectDestroy))(object->handle);
      ::free(object);
    }
  }

  /// Programs free arrays that are still bound, and a new array often gets a freed one's handle. The driver clears the
  /// array in the objects that were made on it.
  bool isCurrent(const Object &object) const {
    const Description &description = object.description;
    if (description.resource.type >= onLinear) return true;
    Resource resource;
    const auto find =
        description.isSurface ? TEXSHIM_CU(cuSurfObjectGetResourceDesc) : TEXSHIM_CU(cuTexObjectGetResourceDesc);
    return !find(&resource, object.handle) && resource.address == description.resource.address;
  }

  int findOrCreate(const Description &wanted, Object *&object) {
    object = cached(wanted);
    if (object && object->description.equals(wanted) && isCurrent(*object)) return 0;
    driver->relax();
    collect();
    Word result;
    TEXSHIM_TRY(wanted.isSurface ? TEXSHIM_CU(cuSurfObjectCreate)(&result, &wanted.resource)
                                 : TEXSHIM_CU(cuTexObjectCreate)(&result, &wanted.resource, &wanted.sampler,
                                                                 wanted.view[0] ? wanted.view : nullptr));
    object = detail::allocate<Object>();
    if (!object) return outOfMemory;
    *object = Object{wanted, result, 0, ++clock, 0, objects};
    objects = object;
    // NVIDIA does not promise what isCurrent() sees, so arrays are reused only on drivers like the one it was tried on.
    // Even there, reusing objects on mipmapped arrays gave rare wrong reads.
    if (wanted.allocation || (wanted.resource.type == onArray && driver->version >= 13000)) cached(wanted) = object;
    return 0;
  }

  /// Lets go of graphs that were destroyed, and of the streams that have been idle for longest.
  void dropQueues() {
    driver->relax();
    unsigned count = 0;
    for (Queue **link = &queues; Queue *queue = *link;) {
      if (queue->isGraph ? !queue->clock : ++count < maxStreams) {
        link = &queue->next;
        continue;
      }
      *link = queue->next;
      for (Use *&use : queue->uses) release(use);
      if (queue->event) TEXSHIM_CU(cuEventDestroy)(queue->event);
      ::free(queue);
    }
  }

  int findQueue(Word key, void *graph, Queue *&queue) {
    Queue **link = &queues;
    while (*link && ((*link)->id != key || (*link)->isGraph != (graph != nullptr))) link = &(*link)->next;
    queue = *link;
    const bool isNew = !queue;
    if (isNew) {
      dropQueues();
      queue = detail::allocate<Queue>();
      if (!queue) return outOfMemory;
      *queue = Queue{key, graph != nullptr, 0, {}, ++batch, 0, nullptr, nullptr};
    } else {
      *link = queue->next;
    }
    queue->next = queues;
    queues = queue;
    if (!isNew || !graph) return 0;
    // The graph may outlive this library, so its destructor is the system's function that stores the time.
    void *result;
    TEXSHIM_TRY(TEXSHIM_CU(cuUserObjectCreate)(&result, const_cast<Word *>(&queue->clock), System::findClock(), 1, 1));
    return TEXSHIM_CU(cuGraphRetainUserObject)(graph, result, 1, /* move */ 1);
  }

  /// Releases the oldest batch if the stream has passed it. The new event stands only for the batch before the open
  /// one, whose last launch is not queued yet.
  void fence(Queue &queue, void *stream) {
    driver->relax();
    int status; // The query fails for the legacy stream if using that would break a capture.
    if (TEXSHIM_CU(cuStreamGetCaptureInfo)(stream, &status, nullptr, nullptr, nullptr, nullptr)) return;
    if (queue.event ? TEXSHIM_CU(cuEventQuery)(queue.event) : TEXSHIM_CU(cuEventCreate)(&queue.event, /* untimed */ 2))
      return;
    release(queue.uses[2]);
    if (TEXSHIM_CU(cuEventRecord)(queue.event, stream)) return;
    queue.uses[2] = queue.uses[1];
    queue.uses[1] = queue.uses[0];
    queue.uses[0] = nullptr;
    queue.batch = ++batch;
  }

  /// Holds `object` for the next launch on `stream`. A stream can be destroyed at any time, so it is only used here.
  int hold(Object &object, void *stream) {
    Word key = ~Word(0);
    void *graph = nullptr;
    if (stream != reinterpret_cast<void *>(/* legacy stream */ 1)) {
      int status;
      TEXSHIM_TRY(TEXSHIM_CU(cuStreamGetCaptureInfo)(stream, &status, &key, &graph, nullptr, nullptr));
      if (status == /* invalidated */ 2) return 0;
      if (!status) {
        graph = nullptr;
        key = reinterpret_cast<size_t>(stream);
        if (TEXSHIM_CU(cuStreamGetId)) TEXSHIM_TRY(TEXSHIM_CU(cuStreamGetId)(stream, &key));
      }
    }
    Queue *queue;
    TEXSHIM_TRY(findQueue(key, graph, queue));
    if (object.batch == queue->batch) return 0;
    Use *use = detail::allocate<Use>();
    if (!use) return outOfMemory;
    *use = Use{&object, queue->uses[0]};
    queue->uses[0] = use;
    ++object.holds;
    object.batch = queue->batch;
    if (!graph && ++queue->count % batchSize == 0) fence(*queue, stream);
    return 0;
  }

  int needStream(bool isRebind) {
    driver->relax();
    return streams[isRebind] ? 0 : TEXSHIM_CU(cuStreamCreate)(&streams[isRebind], /* non-blocking */ 1);
  }

  /// Copies a handle to the device before all later work. A rebind also comes after all queued work, because a copy
  /// on one stream would overtake kernels on the others. A first bind has its own stream, with nothing to wait for.
  int publish(Target *targets, const Object *object, bool isRebind) {
    static const Word none = 0;
    TEXSHIM_TRY(needStream(isRebind));
    void *stream = streams[isRebind];
    const bool isQueued = isRebind && TEXSHIM_CU(cuCtxRecordEvent);
    if (isQueued) {
      if (!event) TEXSHIM_TRY(TEXSHIM_CU(cuEventCreate)(&event, /* untimed */ 2));
      TEXSHIM_TRY(TEXSHIM_CU(cuCtxRecordEvent)(handle, event));
      TEXSHIM_TRY(TEXSHIM_CU(cuStreamWaitEvent)(stream, event, 0));
    } else if (isRebind) {
      TEXSHIM_TRY(TEXSHIM_CU(cuCtxSynchronize)());
    }
    // Setting the lower half is faster than a copy. It may take a kernel, which a first bind must not wait for.
    const Word &source = object ? object->handle : none;
    bits |= source;
    const bool isSet = isRebind && bits >> 32 == 0;
    for (Target *target = targets; target; target = target->next) {
      if (!target->address || target->id != id) {
        void *symbol = nullptr;
        if (target->locate) TEXSHIM_TRY(target->locate(&symbol, target->symbol));
        target->address = reinterpret_cast<size_t>(symbol) + target->offset;
        target->id = id;
      }
      TEXSHIM_TRY(isSet ? TEXSHIM_CU(cuMemsetD32Async)(target->address, unsigned(source), 1, stream)
                        : TEXSHIM_CU(cuMemcpyHtoDAsync)(target->address, &source, sizeof source, stream));
    }
    if (!isQueued) return TEXSHIM_CU(cuStreamSynchronize)(stream);
    TEXSHIM_TRY(TEXSHIM_CU(cuEventRecord)(event, stream));
    return TEXSHIM_CU(cuCtxWaitEvent)(handle, event);
  }

  /// Null if `slot` was never bound here.
  Binding *find(const Slot &slot) const {
    Binding *binding = slot.bindings;
    while (binding && binding->id != id) binding = binding->next;
    return binding;
  }

  Object *objectOf(const Slot &slot) const {
    const Binding *binding = find(slot);
    return binding ? binding->object : nullptr;
  }

  /// Makes `object`, which may be null, what later launches read. A failure keeps the previous binding.
  int select(Slot &slot, Object *object) {
    Binding *binding = find(slot);
    if (object == (binding ? binding->object : nullptr)) return 0;
    if (!binding) {
      binding = detail::allocate<Binding>();
      if (!binding) return outOfMemory;
      *binding = Binding{id, nullptr, 0, false, slot.bindings};
      slot.bindings = binding;
    }
    if (slot.targets) {
      TEXSHIM_TRY((this->*slot.publish)(slot.targets, object, binding->isPublished));
      // That stream now follows every reader of the old object.
      if (binding->isPublished && binding->object) hold(*binding->object, streams[1]);
      binding->isPublished = true;
    }
    if (object) ++object->holds;
    release(binding->object);
    binding->object = object;
    return 0;
  }

  /// Clears the settings that have no effect, and those that would fail though a later change may correct them.
  static void simplify(Description &wanted) {
    const unsigned flags = wanted.sampler.flags;
    if (wanted.holdsIntegers && (flags & readAsInteger)) wanted.sampler.filterMode = 0;
    if (wanted.resource.type != onLinear) return;
    ::memset(&wanted.sampler, 0, sizeof wanted.sampler);
    wanted.sampler.flags = flags & (readAsInteger | fromSRGB);
  }

  /// Binds a resource as the caller sees it. Memory is bound from the aligned address below it, and `offset` receives
  /// the difference.
  int bind(Slot &slot, Description &wanted, size_t texelSize, size_t *offset) {
    Resource &resource = wanted.resource;
    size_t padding = 0;
    if (resource.type >= onLinear) {
      padding = size_t(resource.address % Word(alignment));
      if (offset) *offset = padding;
      if (padding && !offset) return invalidValue;
      wanted.allocation = allocationAt(resource.address);
      resource.address -= padding;
    }
    if (resource.type == onLinear) resource.width += padding;
    if (resource.type == onPitched) {
      if (!resource.width || !resource.height || resource.width > resource.pitch / texelSize) return invalidValue;
      const size_t size = size_t(pitchAlignment); // A reference took any pitch for a single row.
      if (resource.height == 1) resource.pitch = (resource.pitch + size - 1) / size * size;
    }
    simplify(wanted);
    Object *object;
    TEXSHIM_TRY(findOrCreate(wanted, object));
    TEXSHIM_TRY(select(slot, object));
    find(slot)->offset = padding;
    return 0;
  }

  /// Gives the resource that is bound other settings, if they differ.
  int refresh(Slot &slot, Description &wanted) {
    Object *object = objectOf(slot);
    simplify(wanted);
    if (object->description.equals(wanted)) return 0;
    if (!isCurrent(*object)) return select(slot, nullptr);
    TEXSHIM_TRY(findOrCreate(wanted, object));
    return select(slot, object);
  }
};

struct Variable;

/// A library's state, which is used between lock() and leave(). It starts as zeroes, and is never torn down, because
/// CUDA cannot be called at exit.
struct Engine : System {
  static const unsigned cacheSize = 1021;

  Driver functions;
  Driver *driver; ///< Null until loaded.
  Context *contexts;
  bool isPushed;
  Variable *variables[cacheSize]; ///< By address.

  int findCurrent(Context *&context) {
    if (!driver && functions.load()) driver = &functions;
    if (!driver) return noDriver;
    Word id;
    if (TEXSHIM_CU(cuCtxGetId) && !TEXSHIM_CU(cuCtxGetId)(nullptr, &id))
      for (context = contexts; context; context = context->next)
        if (context->id == id) return 0;
    void *handle = nullptr;
    TEXSHIM_TRY(TEXSHIM_CU(cuCtxGetCurrent)(&handle));
    if (!handle) return noContext;
    for (Context **link = &contexts; (context = *link) != nullptr;) {
      if (context->isAlive()) {
        if (context->handle == handle) return 0;
        link = &context->next;
        continue;
      }
      *link = context->next;
      context->close();
      ::free(context);
    }
    context = detail::allocate<Context>();
    if (!context) return outOfMemory;
    context->driver = driver;
    context->handle = handle;
    context->next = contexts;
    const int error = context->open();
    if (error)
      ::free(context);
    else
      contexts = context;
    return error;
  }

  /// Ends all the bindings of `slot`. Makes no CUDA call.
  void release(Slot &slot) const {
    for (Context *context = contexts; context; context = context->next) context->release(context->objectOf(slot));
    while (Binding *binding = slot.bindings) {
      slot.bindings = binding->next;
      ::free(binding);
    }
  }

  /// Makes `context` current until pop() or leave().
  int push(const Context &context) {
    if (!context.isAlive()) return noContext;
    TEXSHIM_TRY(TEXSHIM_CU(cuCtxPushCurrent)(context.handle));
    isPushed = true;
    return 0;
  }

  void pop() {
    void *handle;
    if (isPushed) TEXSHIM_CU(cuCtxPopCurrent)(&handle);
    isPushed = false;
  }

  void leave() {
    pop();
    functions.restore();
    unlock();
  }
};

template <class = void> struct Library {
  static Engine engine;
};
template <class Type> Engine Library<Type>::engine;

} // namespace TEXSHIM_LOCAL detail
} // namespace texshim
#endif

#ifndef TEXSHIM_FOR_DRIVER
#define TEXSHIM_TEXSHIM_H
namespace texshim {

// ---- 3. References --------------------------------------------------------------------------------------------------

struct TextureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  int sRGB;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization;

  // These are only hints, because a program may overwrite the whole struct.
  unsigned texshimTag;     ///< For hosts that find the variable in a module.
  const void *texshimHome; ///< The variable's own address, which shows that it is no copy.
  void *texshimEngine;     ///< Its library's state, should another library be given the reference.
};

/// It is as large as a texture, because nvlink merges the constants of two units if they are equal and take 64 bytes
/// or less, though the host sets each.
struct SurfaceReference : TextureReference {
  SurfaceReference() = default;
  __host__ __device__ constexpr explicit SurfaceReference(const TextureReference &other) : TextureReference(other) {}
};

#ifdef TEXSHIM_HAS_HOST
namespace TEXSHIM_LOCAL detail {

const size_t fieldsSize = offsetof(TextureReference, texshimTag);

struct Access;

struct State : Slot {
  TextureReference fields; ///< As they were last seen.
  int kind;                ///< The axes, plus 4 if it reads normalized floats. Zero until a typed call tells.
  int holds;               ///< Variables.
  bool isBlank;            ///< See TEXSHIM_EXTERN_COPY.
  void (Access::*onEnter)(), (Access::*onLeave)();
};

/// A reference at a known address. Several share a State if they are copies of an Owned, or of one global.
struct Variable : Target {
  const TextureReference *reference;
  State *state;
  Word *handle; ///< Of an Owned, which is kept current because it may reach the device by memcpy.
  Variable *neighbour;
};

/// Locks the state of a reference until leave() or finish(), and applies the runtime API's rules to it.
struct Access {
  const TextureReference *reference;
  Engine *engine;
  Variable *variable; ///< Null if the reference has not been seen before.
  Context *context;

  /// It may be given a struct that only holds settings, uninitialized and at any alignment.
  explicit Access(const TextureReference *source) : reference(source), engine(&Library<>::engine), context() {
    const char *address = reinterpret_cast<const char *>(source);
    if (source && isHome()) ::memcpy(&engine, address + offsetof(TextureReference, texshimEngine), sizeof(void *));
    engine->lock();
    variable = link(source);
    if (variable && variable->state->onEnter) (this->*variable->state->onEnter)();
  }

  bool isHome() const {
    const char *address = reinterpret_cast<const char *>(reference);
    return ::memcmp(address + offsetof(TextureReference, texshimHome), &address, sizeof address) == 0;
  }

  bool isVariable() const { return variable || (reference && (isHome() || System::isStatic(reference))); }

  Variable *&link(const TextureReference *key) const {
    Variable **result = &engine->variables[reinterpret_cast<size_t>(key) % Engine::cacheSize];
    while (*result && (*result)->reference != key) result = &(*result)->neighbour;
    return *result;
  }

  /// Makes `source` known, with `state` or else a new one.
  int add(const TextureReference *source, State *state) {
    Variable *result = detail::allocate<Variable>();
    if (result) result->state = state ? state : detail::allocate<State>();
    if (!result || !result->state) {
      ::free(result);
      return outOfMemory;
    }
    if (!state) ::memcpy(&result->state->fields, source, fieldsSize);
    ++result->state->holds;
    result->reference = reference = source;
    result->neighbour = link(source);
    variable = link(source) = result;
    return 0;
  }

  /// The last variable of a State frees it. Makes no CUDA call.
  void remove() {
    State *state = variable->state;
    link(reference) = variable->neighbour;
    ::free(variable);
    if (--state->holds) return;
    engine->release(*state);
    ::free(state);
  }

  void markHome() const {
    if (isHome() && reference->texshimEngine == engine) return;
    const_cast<TextureReference *>(reference)->texshimHome = reference;
    const_cast<TextureReference *>(reference)->texshimEngine = engine;
  }

  /// Gives all the copies of a global each field that was changed in one of them.
  void mergeFields() {
    const State &state = *variable->state;
    const char *before = reinterpret_cast<const char *>(&state.fields);
    char result[fieldsSize];
    ::memcpy(result, before, fieldsSize);
    for (Target *target = state.targets; target; target = target->next) {
      const char *fields = reinterpret_cast<const char *>(static_cast<Variable *>(target)->reference);
      for (size_t i = 0; i < fieldsSize; i += 4)
        if (::memcmp(fields + i, before + i, 4) != 0) ::memcpy(result + i, fields + i, 4);
    }
    for (Target *target = state.targets; target; target = target->next)
      ::memcpy(const_cast<TextureReference *>(static_cast<Variable *>(target)->reference), result, fieldsSize);
  }

  /// Finds the current device's context, which is initialized as by any runtime call.
  int open(bool isSurface = false) {
    if (!isVariable()) return isSurface ? cudaErrorInvalidSurface : cudaErrorInvalidTexture;
    if (!variable) TEXSHIM_TRY(add(reference, nullptr));
    markHome();
    if (!engine->findCurrent(context)) return 0;
    engine->functions.relax();
    TEXSHIM_TRY(::cudaFree(static_cast<void *>(nullptr)));
    return engine->findCurrent(context);
  }

  /// While the type is unknown an object only checks the resource, and the first launch replaces it.
  void applyFields(Description &wanted) const {
    const int kind = variable->state->kind;
    Sampler &sampler = wanted.sampler;
    sampler.flags = kind & 4 || variable->state->isBlank ? 0 : readAsInteger;
    if (!kind || variable->state->isBlank) return;
    // A reference ignored the axes that its shape lacks. A 1D object would blend a border in from the second.
    for (int i = 0; i < 3; ++i)
      sampler.addressMode[i] = i < (kind & 3) ? reference->addressMode[i] : cudaAddressModeClamp;
    if (reference->normalized) sampler.flags |= normalizedCoordinates;
    if (reference->sRGB) sampler.flags |= fromSRGB;
    if (reference->disableTrilinearOptimization) sampler.flags |= exactTrilinear;
    sampler.filterMode = reference->filterMode;
    sampler.maxAnisotropy = reference->maxAnisotropy;
    sampler.mipmapFilterMode = reference->mipmapFilterMode;
    sampler.mipmapLevelBias = reference->mipmapLevelBias;
    sampler.minMipmapLevelClamp = reference->minMipmapLevelClamp;
    sampler.maxMipmapLevelClamp = reference->maxMipmapLevelClamp;
  }

  int refresh() const {
    const Object *object = context->objectOf(*variable->state);
    if (!object) return 0;
    Description wanted = object->description;
    applyFields(wanted);
    return context->refresh(*variable->state, wanted);
  }

  /// Data must have the format in the channelDesc field, except that halves read as floats.
  int bind(Description &wanted, cudaChannelFormatDesc format, size_t *offset) const {
    const cudaChannelFormatDesc &declared = reference->channelDesc;
    const size_t texelSize = size_t(format.x + format.y + format.z + format.w) / 8;
    const int kind = declared.f;
    if (kind == int(cudaChannelFormatKindNone)) return cudaErrorInvalidChannelDescriptor;
    if (kind == int(cudaChannelFormatKindFloat) && format.x == 16 && declared.x == 32)
      format = cudaChannelFormatDesc{32, 2 * format.y, 2 * format.z, 2 * format.w, format.f};
    if (::memcmp(&format, &declared, sizeof format) != 0) return invalidValue;
    wanted.holdsIntegers = kind < int(cudaChannelFormatKindFloat);
    applyFields(wanted);
    return context->bind(*variable->state, wanted, texelSize, offset);
  }

  int bindMemory(size_t *offset, int type, const void *memory, const cudaChannelFormatDesc *format, size_t width,
                 size_t height, size_t pitch) {
    if (!format) return invalidValue;
    TEXSHIM_TRY(open());
    const int bits = format->x, kind = format->f, channels = format->z ? 4 : format->y ? 2 : 1;
    const bool isFloat = kind == int(cudaChannelFormatKindFloat);
    if (format->y != (channels > 1 ? bits : 0) || format->z != (channels > 2 ? bits : 0) || format->w != format->z ||
        kind > int(cudaChannelFormatKindFloat) || (bits != 32 && bits != 16 && (bits != 8 || isFloat)))
      return cudaErrorInvalidChannelDescriptor;
    // The driver's formats: 1 to 3 are unsigned, 8 to 10 signed, 16 half and 32 float.
    const int result = isFloat ? bits : (kind == int(cudaChannelFormatKindSigned) ? 8 : 1) + bits / 16;
    const Word address = reinterpret_cast<size_t>(memory);
    Word start;
    size_t size;
    if (!address || engine->TEXSHIM_CU(cuMemGetAddressRange)(&start, &size, address)) return invalidValue;
    // A reference read zero past its allocation, where an object reads the neighbour or faults.
    size -= size_t(address - start);
    if (type == onLinear && width > size) width = size;
    Description wanted = Description();
    wanted.resource = Resource{type, 0, address, result, unsigned(channels), width, height, pitch, {}};
    return bind(wanted, *format, offset);
  }

  /// `source` is a mipmapped array if `type` says so.
  int bindArray(int type, const void *source, const cudaChannelFormatDesc *format, bool isSurface) {
    TEXSHIM_TRY(open(isSurface));
    if (!source) return cudaErrorInvalidResourceHandle;
    cudaArray_t array = static_cast<cudaArray_t>(const_cast<void *>(source));
    if (type == onLevels) TEXSHIM_TRY(::cudaGetMipmappedArrayLevel(&array, cudaMipmappedArray_const_t(source), 0u));
    cudaChannelFormatDesc result;
    unsigned flags;
    TEXSHIM_TRY(::cudaArrayGetInfo(&result, nullptr, &flags, array));
    Description wanted = Description();
    wanted.resource.type = type;
    wanted.resource.address = reinterpret_cast<size_t>(source);
    wanted.isSurface = isSurface;
    if (!isSurface)
      return format && ::memcmp(format, &result, sizeof result) != 0 ? invalidValue : bind(wanted, result, nullptr);
    applyFields(wanted);
    return flags & cudaArraySurfaceLoadStore ? context->bind(*variable->state, wanted, 0, nullptr) : invalidValue;
  }

  int unbind() {
    TEXSHIM_TRY(open());
    return context->select(*variable->state, nullptr);
  }

  int findOffset(size_t *offset) {
    TEXSHIM_TRY(open());
    if (!offset) return invalidValue;
    const Object *object = context->objectOf(*variable->state);
    if (!object || object->description.resource.type < onLinear) return cudaErrorInvalidTextureBinding;
    *offset = context->find(*variable->state)->offset;
    return 0;
  }

  /// The handle for a launch on `stream`, or with none, for a copy.
  int findHandle(int kind, void *stream, Word &handle) {
    State &state = *variable->state;
    state.kind = kind;
    handle = 0;
    if (!state.bindings) return 0;
    TEXSHIM_TRY(open());
    TEXSHIM_TRY(refresh());
    Object *object = context->objectOf(state);
    if (object) handle = object->handle;
    if (!object || !stream) return 0;
    TEXSHIM_TRY(context->hold(*object, stream));
    const bool isFiltered = int(reference->filterMode) != 0 && !(kind & 4) && !state.isBlank;
    return isFiltered && object->description.holdsIntegers ? int(cudaErrorInvalidFilterSetting) : 0;
  }

  void refreshGlobal() {
    State &state = *variable->state;
    if (::memcmp(&state.fields, reference, fieldsSize) == 0) return;
    ::memcpy(&state.fields, reference, fieldsSize);
    for (context = engine->contexts; context; context = context->next) {
      if (context->objectOf(state) && !engine->push(*context)) refresh();
      engine->pop();
    }
  }

  /// Unlocks, after it has brought up to date what reaches kernels without a call here: a global on each device, and
  /// the handle in an Owned. Fields may be invalid until the next one is set, so a failure sets no error.
  void leave() {
    if (variable && variable->handle) findHandle(variable->state->kind, nullptr, *variable->handle);
    if (variable && variable->state->onLeave) (this->*variable->state->onLeave)();
    engine->leave();
  }

  /// Leaves, and makes `error` the last error. CUDA has no call for that, so this makes one that fails. Errors that no
  /// call gives any more show as cudaErrorInvalidValue.
  cudaError_t finish(int error) {
    leave();
    if (!error) return cudaSuccess;
    const bool isFilter = error == int(cudaErrorInvalidFilterSetting);
    cudaResourceDesc resource = cudaResourceDesc();
    cudaTextureDesc sampler = cudaTextureDesc();
    cudaTextureObject_t handle;
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = &resource;
    resource.res.linear.desc.x = isFilter ? 32 : 1;
    sampler.filterMode = cudaTextureFilterMode(isFilter);
    if (isFilter || error == int(cudaErrorInvalidChannelDescriptor))
      ::cudaCreateTextureObject(&handle, &resource, &sampler, nullptr);
    else if (error == int(cudaErrorInvalidResourceHandle))
      ::cudaGetChannelDesc(&resource.res.linear.desc, nullptr);
    else if (int(::cudaPeekAtLastError()) != error)
      ::cudaGetDevice(nullptr);
    return cudaError_t(error);
  }

  /// As findHandle. A copy keeps the `handle` that it was made with.
  static Word handleOf(const TextureReference &source, const Word &handle, int kind, void *stream) {
    if (source.texshimHome != &source && handle) return handle;
    Access access(&source);
    Word result = handle;
    access.finish(access.variable ? access.findHandle(kind, stream, result) : 0);
    return result;
  }

  /// Makes `source` an Owned that shares the binding of `other`, which is `source` itself for a new texture.
  static void own(const TextureReference &source, Word &handle, int kind, const TextureReference &other) {
    Access access(&other);
    if (!access.add(&source, access.variable && &other != &source ? access.variable->state : nullptr)) {
      access.markHome();
      access.variable->state->kind = kind;
      access.variable->handle = &handle;
    }
    access.engine->leave();
  }

  static void disown(TextureReference &source) {
    Access access(&source);
    if (access.variable) access.remove();
    source.texshimHome = nullptr;
    access.engine->leave();
  }

  static int locate(void **address, const void *symbol) { return ::cudaGetSymbolAddress(address, symbol); }

  /// Makes `source` a global that follows the binding of `other`, if there is one. Its `handle` lies in `symbol`.
  static void addGlobal(TextureReference &source, const Word &handle, const void *symbol, int kind,
                        const TextureReference *other, const TextureReference &initial) {
    Access access(other ? other : &source);
    // Compilers need not construct the host's view of a `__device__` variable.
    if (!access.link(&source) && !source.texshimTag) source = initial;
    // This runs before main, with no way to report an error, and kernels would read zeroes.
    if (!access.variable && access.add(access.reference, nullptr)) ::abort();
    State &state = *access.variable->state;
    if (!access.link(&source)) {
      ::memcpy(&source, &state.fields, fieldsSize);
      if (access.add(&source, &state)) ::abort();
    }
    Target &target = *access.link(&source);
    if (!target.locate) {
      access.markHome();
      state.kind = kind;
      const size_t offset = reinterpret_cast<size_t>(&handle) - reinterpret_cast<size_t>(symbol);
      target = Target{locate, symbol, offset, 0, 0, nullptr};
      // Another unit's constructors may have bound it already.
      for (Context *context = access.engine->contexts; context; context = context->next) {
        if (context->objectOf(state) && !access.engine->push(*context))
          context->find(state)->isPublished |= !context->publish(&target, context->objectOf(state), false);
        access.engine->pop();
      }
      target.next = state.targets;
      state.targets = &target;
      state.publish = &Context::publish;
      state.onEnter = target.next ? &Access::mergeFields : nullptr;
      state.onLeave = &Access::refreshGlobal;
    }
    access.engine->leave();
  }

  static void makeBlank(const TextureReference &source) {
    Access access(&source);
    if (!access.variable && access.add(&source, nullptr)) ::abort();
    access.variable->state->isBlank = true;
    access.engine->leave();
  }

  /// Unlike the other calls, it sets no last error.
  template <class Type> static cudaError_t lookUp(const Type **result, const void *symbol, cudaError_t error) {
    if (!result) return cudaErrorInvalidValue;
    Access access(static_cast<const Type *>(symbol));
    const bool isKnown = access.isVariable();
    access.engine->leave();
    if (isKnown) *result = static_cast<const Type *>(symbol);
    return isKnown ? cudaSuccess : error;
  }
};

} // namespace TEXSHIM_LOCAL detail

#define TEXSHIM_IF_HOST(...) __VA_ARGS__
#define TEXSHIM_RESULT(...) (__VA_ARGS__)
#else
#define TEXSHIM_IF_HOST(...)
#define TEXSHIM_RESULT(...) cudaSuccess
#endif
#define TEXSHIM_RETURN(call) \
  TEXSHIM_IF_HOST(detail::Access access(reference)); \
  return TEXSHIM_RESULT(access.finish(access.call))

#ifndef __CUDACC_RTC__
/// Callers name these as members of texshim. Argument-dependent lookup does not follow the using-directive below, so
/// they never compete with a project's functions of the same names.
namespace TEXSHIM_LOCAL functions {

inline cudaError_t bindTexture(size_t *offset, const TextureReference *reference, const void *memory,
                               const cudaChannelFormatDesc *format, size_t size = ~0u) {
  TEXSHIM_RETURN(bindMemory(offset, detail::onLinear, memory, format, size, 0, 0));
}
inline cudaError_t bindTexture(size_t *offset, const TextureReference &reference, const void *memory,
                               const cudaChannelFormatDesc &format, size_t size = ~0u) {
  return functions::bindTexture(offset, &reference, memory, &format, size);
}
inline cudaError_t bindTexture(size_t *offset, const TextureReference &reference, const void *memory,
                               size_t size = ~0u) {
  return functions::bindTexture(offset, &reference, memory, &reference.channelDesc, size);
}

inline cudaError_t bindTexture2D(size_t *offset, const TextureReference *reference, const void *memory,
                                 const cudaChannelFormatDesc *format, size_t width, size_t height, size_t pitch) {
  TEXSHIM_RETURN(bindMemory(offset, detail::onPitched, memory, format, width, height, pitch));
}
inline cudaError_t bindTexture2D(size_t *offset, const TextureReference &reference, const void *memory,
                                 const cudaChannelFormatDesc &format, size_t width, size_t height, size_t pitch) {
  return functions::bindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}
inline cudaError_t bindTexture2D(size_t *offset, const TextureReference &reference, const void *memory, size_t width,
                                 size_t height, size_t pitch) {
  return functions::bindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height, pitch);
}

inline cudaError_t bindTextureToArray(const TextureReference *reference, cudaArray_const_t array,
                                      const cudaChannelFormatDesc *format) {
  TEXSHIM_RETURN(bindArray(detail::onArray, array, format, false));
}
inline cudaError_t bindTextureToArray(const TextureReference &reference, cudaArray_const_t array,
                                      const cudaChannelFormatDesc &format) {
  return functions::bindTextureToArray(&reference, array, &format);
}
inline cudaError_t bindTextureToArray(const TextureReference &reference, cudaArray_const_t array) {
  return functions::bindTextureToArray(&reference, array, nullptr);
}

inline cudaError_t bindTextureToMipmappedArray(const TextureReference *reference, cudaMipmappedArray_const_t array,
                                               const cudaChannelFormatDesc *format) {
  TEXSHIM_RETURN(bindArray(detail::onLevels, array, format, false));
}
inline cudaError_t bindTextureToMipmappedArray(const TextureReference &reference, cudaMipmappedArray_const_t array,
                                               const cudaChannelFormatDesc &format) {
  return functions::bindTextureToMipmappedArray(&reference, array, &format);
}
inline cudaError_t bindTextureToMipmappedArray(const TextureReference &reference, cudaMipmappedArray_const_t array) {
  return functions::bindTextureToMipmappedArray(&reference, array, nullptr);
}

/// The format is ignored, as it always was.
inline cudaError_t bindSurfaceToArray(const SurfaceReference *reference, cudaArray_const_t array,
                                      const cudaChannelFormatDesc *) {
  TEXSHIM_RETURN(bindArray(detail::onArray, array, nullptr, true));
}
inline cudaError_t bindSurfaceToArray(const SurfaceReference &reference, cudaArray_const_t array,
                                      const cudaChannelFormatDesc & = cudaChannelFormatDesc()) {
  return functions::bindSurfaceToArray(&reference, array, nullptr);
}

inline cudaError_t unbindTexture(const TextureReference *reference) { TEXSHIM_RETURN(unbind()); }
inline cudaError_t unbindTexture(const TextureReference &reference) { return functions::unbindTexture(&reference); }

inline cudaError_t getTextureAlignmentOffset(size_t *offset, const TextureReference *reference) {
  TEXSHIM_RETURN(findOffset(offset));
}
inline cudaError_t getTextureAlignmentOffset(size_t *offset, const TextureReference &reference) {
  return functions::getTextureAlignmentOffset(offset, &reference);
}

inline cudaError_t getTextureReference(const TextureReference **result, const void *symbol) {
  return TEXSHIM_RESULT(detail::Access::lookUp(result, symbol, cudaErrorInvalidTexture));
}
inline cudaError_t getSurfaceReference(const SurfaceReference **result, const void *symbol) {
  return TEXSHIM_RESULT(detail::Access::lookUp(result, symbol, cudaErrorInvalidSurface));
}
// Lookup by name has failed since CUDA 5.
inline cudaError_t getTextureReference(const TextureReference **, const char *) { return cudaErrorInvalidTexture; }
inline cudaError_t getSurfaceReference(const SurfaceReference **, const char *) { return cudaErrorInvalidSurface; }

/// Applies changed fields to a bound global. It does nothing for any other reference.
inline void update(const TextureReference *reference) { TEXSHIM_IF_HOST(detail::Access(reference).leave()); }
inline void update(const TextureReference &reference) { functions::update(&reference); }
#if CUDART_VERSION < 12000
// Between the steps of a conversion, a pointer may lead to one of CUDA's references, whose next launch sees the change.
inline void update(const ::textureReference *) {}
inline void update(const ::textureReference &) {}
#endif

} // namespace TEXSHIM_LOCAL functions
using namespace functions;
#endif

// ---- 4. Typed variables ---------------------------------------------------------------------------------------------

/// The channels of a texel type, and the types that fetches give for it.
template <class Type> struct Texel {
  enum { kind = cudaChannelFormatKindNone, bits = 0, channels = 0 };
};

#define TEXSHIM_TEXEL(Type, Kind, count, AsFloat, Four) \
  template <> struct Texel<Type> { \
    enum { kind = (Kind), bits = 8 * sizeof(Type) / (count), channels = (count) }; \
    typedef AsFloat Normalized; \
    typedef Four Gathered; \
  };
#define TEXSHIM_TEXELS(Type, name, Kind) \
  TEXSHIM_TEXEL(Type, Kind, 1, float, name##4) \
  TEXSHIM_TEXEL(name##1, Kind, 1, float1, name##4) \
  TEXSHIM_TEXEL(name##2, Kind, 2, float2, name##4) \
  TEXSHIM_TEXEL(name##4, Kind, 4, float4, name##4)
TEXSHIM_TEXEL(char, char(-1) < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned, 1, float, char4)
TEXSHIM_TEXELS(signed char, char, cudaChannelFormatKindSigned)
TEXSHIM_TEXELS(unsigned char, uchar, cudaChannelFormatKindUnsigned)
TEXSHIM_TEXELS(short, short, cudaChannelFormatKindSigned)
TEXSHIM_TEXELS(unsigned short, ushort, cudaChannelFormatKindUnsigned)
TEXSHIM_TEXELS(int, int, cudaChannelFormatKindSigned)
TEXSHIM_TEXELS(unsigned, uint, cudaChannelFormatKindUnsigned)
TEXSHIM_TEXELS(float, float, cudaChannelFormatKindFloat)
#ifdef _WIN32
TEXSHIM_TEXEL(long, cudaChannelFormatKindSigned, 1, float, int4)
TEXSHIM_TEXEL(unsigned long, cudaChannelFormatKindUnsigned, 1, float, uint4)
#endif
#undef TEXSHIM_TEXELS
#undef TEXSHIM_TEXEL

template <class Type> __host__ __device__ constexpr int bitsOf(int i) {
  return i < int(Texel<Type>::channels) ? int(Texel<Type>::bits) : 0;
}
template <class Type> __host__ __device__ constexpr cudaChannelFormatDesc formatOf() {
  return {bitsOf<Type>(0), bitsOf<Type>(1), bitsOf<Type>(2), bitsOf<Type>(3), cudaChannelFormatKind(Texel<Type>::kind)};
}

// Clang lets no `__device__` variable start with a host's address. The first bind then fills these in.
#if defined(__CUDA_ARCH__) || (defined(__clang__) && defined(__CUDA__))
#define TEXSHIM_HOME nullptr, nullptr
#else
#define TEXSHIM_HOME this, &detail::Library<>::engine
#endif

// A reference drew no warning in a configuration that did not use it.
#ifdef __GNUC__
#define TEXSHIM_MAYBE_UNUSED __attribute__((__unused__))
#else
#define TEXSHIM_MAYBE_UNUSED
#endif

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define TEXSHIM_DEFAULT_STREAM cudaStreamPerThread
#else
#define TEXSHIM_DEFAULT_STREAM cudaStreamLegacy
#endif

/// What object() returns: a copy that also converts to a plain handle.
template <class Type> struct Argument : Type {
  __host__ __device__ operator cudaTextureObject_t() const { return this->handle; }
};

/// What Texture and Surface have in common. `Kind` is as in State, and zero for a surface. The constructor is constant,
/// as that of a `__device__` variable must be.
// NOLINTBEGIN(bugprone-crtp-constructor-accessibility)
template <class Type, class Base, int Kind> struct Handle : Base {
  enum { texshimKind = Kind };
  cudaTextureObject_t handle; ///< All that a kernel reads.

  // clang-format off
  TEXSHIM_LOCAL __host__ __device__ constexpr Handle(int normalizedCoordinates, cudaTextureFilterMode filter,
                                                     cudaTextureAddressMode mode, cudaChannelFormatDesc format)
      : Base(TextureReference{normalizedCoordinates, filter, {mode, mode, mode}, format, 0, 0, cudaFilterModePoint,
                              0, 0, 0, 0, Kind ? TEXSHIM_TEXTURE_TAG : TEXSHIM_SURFACE_TAG, TEXSHIM_HOME}),
        handle(0) {}
  // clang-format on

#ifdef __CUDA_ARCH__
  /// Copies only the handle, so that the compiler can pass just that to a function which it does not inline.
  __host__ __device__ Handle(const Handle &other) : handle(other.handle) {}
  __host__ __device__ Handle &operator=(const Handle &other) { return handle = other.handle, *this; }
#else
  /// A copy holds the binding of that moment, which is what a kernel's argument needs. It cannot be bound.
  TEXSHIM_LOCAL __host__ __device__ Handle(const Handle &other)
      : Base(other), handle(detail::Access::handleOf(other, other.handle, Kind, nullptr)) {}

  /// Assigning to a variable that has been bound changes its fields, and not its binding.
  TEXSHIM_LOCAL __host__ __device__ Handle &operator=(const Handle &other) {
    if (this == &other) return *this;
    handle = detail::Access::handleOf(other, other.handle, Kind, nullptr);
    ::memcpy(static_cast<Base *>(this), static_cast<const Base *>(&other), detail::fieldsSize);
    functions::update(this);
    return *this;
  }
#endif

#ifndef __CUDACC_RTC__
  /// For a launch's argument list. Name its stream, so that the object is held until the launch or its graph is done.
  /// `none` is filled in by the caller's unit, because units can differ in what the null stream means.
  TEXSHIM_LOCAL Argument<Type> object(cudaStream_t stream = nullptr, cudaStream_t none = TEXSHIM_DEFAULT_STREAM) const {
    Argument<Type> result;
    TEXSHIM_IF_HOST(result.handle = detail::Access::handleOf(*this, handle, Kind, stream ? stream : none));
    static_cast<Base &>(result) = *this;
    result.texshimHome = nullptr;
    return result;
  }
#endif
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

template <class Type, int Shape = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct TEXSHIM_MAYBE_UNUSED Texture
    : Handle<Texture<Type, Shape, Mode>, TextureReference, (Shape & 3 ? Shape & 3 : 3) + 4 * int(Mode)> {
  TEXSHIM_LOCAL __host__ __device__ constexpr Texture() : Texture(0) {}
  TEXSHIM_LOCAL __host__ __device__ constexpr explicit Texture(int normalizedCoordinates,
                                                               cudaTextureFilterMode filter = cudaFilterModePoint,
                                                               cudaTextureAddressMode mode = cudaAddressModeClamp,
                                                               cudaChannelFormatDesc format = formatOf<Type>())
      : Texture::Handle(normalizedCoordinates, filter, mode, format) {}
};

template <class Type, int Shape = cudaSurfaceType1D>
struct TEXSHIM_MAYBE_UNUSED Surface : Handle<Surface<Type, Shape>, SurfaceReference, 0> {
  TEXSHIM_LOCAL __host__ __device__ constexpr Surface() : Surface(formatOf<Type>()) {}
  TEXSHIM_LOCAL __host__ __device__ constexpr Surface(cudaChannelFormatDesc format)
      : Surface::Handle(0, cudaFilterModePoint, cudaAddressModeClamp, format) {}
};

/// A Texture or Surface that dies before the program does. Copies on the host share one binding, and the last of them
/// frees it. A kernel's copy owns nothing.
template <class Type> struct Owned : Type {
  TEXSHIM_LOCAL __host__ __device__ Owned() { own(*this); }
  template <class... Rest>
  TEXSHIM_LOCAL __host__ __device__ explicit Owned(int normalizedCoordinates, Rest... rest)
      : Type(normalizedCoordinates, rest...) {
    own(*this);
  }
  TEXSHIM_LOCAL __host__ __device__ Owned(const Owned &other) : Type(other) { own(other); }
  TEXSHIM_LOCAL __host__ __device__ Owned &operator=(const Owned &other) {
    if (this == &other) return *this;
    disown();
    Type::operator=(other);
    own(other);
    return *this;
  }
  TEXSHIM_LOCAL __host__ __device__ ~Owned() { disown(); }

private:
#ifdef __CUDA_ARCH__
  __host__ __device__ void own(const Owned &) {}
  __host__ __device__ void disown() {}
#else
  TEXSHIM_LOCAL __host__ __device__ void own(const Owned &other) {
    detail::Access::own(*this, this->handle, Type::texshimKind, other);
  }
  TEXSHIM_LOCAL __host__ __device__ void disown() { detail::Access::disown(*this); }
#endif
};

/// Stands for `extern` and the like. Each unit had its own copy of such a reference, unless -rdc linked them.
#if defined(__NVCC__) && defined(__CUDACC__) && !defined(__CUDACC_RDC__) && !defined(__CUDACC_RTC__)
#define TEXSHIM_LINKAGE(...) static

/// CUDA 11 ignored the fields and the read mode of such a copy, if its `storage` was extern. So does a texture that is
/// followed by TEXSHIM_EXTERN_COPY(name, storage).
struct texshimExternCopy {
  TEXSHIM_LOCAL texshimExternCopy(const TextureReference &source, const char *storage) {
    TEXSHIM_IF_HOST(if (::strstr(storage, "extern")) detail::Access::makeBlank(source));
  }
};
#ifdef __GNUC__
#define TEXSHIM_BEFORE_OTHERS __attribute__((__init_priority__(102)))
#else
#define TEXSHIM_BEFORE_OTHERS
#endif
#define TEXSHIM_TEXT(...) #__VA_ARGS__
#define TEXSHIM_EXTERN_COPY(name, ...) \
  static const ::texshim::texshimExternCopy TEXSHIM_JOIN(texshimExtern_, name) \
      TEXSHIM_BEFORE_OTHERS(name, TEXSHIM_TEXT(__VA_ARGS__))
#else
#define TEXSHIM_EXTERN_COPY(...) static_assert(true, "")
#define TEXSHIM_LINKAGE(...) __VA_ARGS__
#endif

#ifdef __CUDACC_RTC__
#define TEXSHIM_REGISTER(...) static_assert(true, "")
#define TEXSHIM_SHARE(name) static_assert(true, "")
#else

// The macros below are expanded among the project's own, so every name in them starts with texshim.

/// Ties a `__device__` variable to the state that sets it. nvcc drops the initializer of the host's view of such a
/// variable, so this takes the constructor's arguments.
struct texshimRegistration {
  template <class Type> TEXSHIM_LOCAL explicit texshimRegistration(Type &variable) {
    add(variable, &variable, nullptr);
  }
  template <class Type> TEXSHIM_LOCAL texshimRegistration(Type &variable, Type *other) {
    add(variable, &variable, other);
  }
  template <class Type, class... Rest> TEXSHIM_LOCAL texshimRegistration(Type &variable, Rest... rest) {
    add(variable, &variable, nullptr);
    variable = Type(rest...);
  }

private:
  template <class Type, size_t count>
  TEXSHIM_LOCAL static void add(Type (&array)[count], const void *symbol, const TextureReference *other) {
    for (Type &variable : array) add(variable, symbol, other);
  }
  template <class Type>
  TEXSHIM_LOCAL static void add(Type &variable, const void *symbol, const TextureReference *other) {
    TEXSHIM_IF_HOST(detail::Access::addGlobal(variable, variable.handle, symbol, Type::texshimKind, other, Type()));
  }
};

/// Naming a static member in this type makes the compiler emit it.
template <class Type, const Type *> struct texshimEmitted {};

// A global's fields are the host's, so nvcc is wrong to warn that the host reads and writes a device variable.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#define TEXSHIM_ALLOW_FIELDS TEXSHIM_PRAGMA(nv_diag_suppress 20091, 20092)
#else
#define TEXSHIM_ALLOW_FIELDS
#endif

#define TEXSHIM_JOIN(name, count) name##count
#define TEXSHIM_NUMBERED(count) TEXSHIM_JOIN(texshimRegistered, count)

/// Follows each declaration of a global: TEXSHIM_REGISTER(name[, constructor arguments]).
#ifdef __GNUC__
// A name made with __COUNTER__ would renumber the project's own uses, so registrations are told apart by the variable's
// address. One without arguments may be repeated, and runs before the constructors of other globals.
template <class Type, Type *variable> struct TEXSHIM_LOCAL texshimEarly {
  static const texshimRegistration texshimDone;
};
template <class Type, Type *variable>
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it does not throw.
const texshimRegistration texshimEarly<Type, variable>::texshimDone __attribute__((__init_priority__(101))) (*variable);

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are template arguments.
#define TEXSHIM_DONE(Type, name) ::texshim::texshimRegistration, &Type<decltype(name), &name>::texshimDone
#define TEXSHIM_EMIT(Type, name) static_assert(sizeof(::texshim::texshimEmitted<TEXSHIM_DONE(Type, name)>) != 0, "")
#define TEXSHIM_WITHOUT_ARGUMENTS(name) TEXSHIM_EMIT(::texshim::texshimEarly, name)
#define TEXSHIM_WITH_ARGUMENTS(name, ...) \
  extern "C++" { \
  namespace TEXSHIM_LOCAL TEXSHIM_NUMBERED(__LINE__) { \
  template <class texshimType, texshimType *> struct texshimInitial; \
  template <> struct texshimInitial<decltype(name), &name> { \
    static const ::texshim::texshimRegistration texshimDone; \
  }; \
  const ::texshim::texshimRegistration texshimInitial<decltype(name), &name>::texshimDone(name, __VA_ARGS__); \
  TEXSHIM_EMIT(texshimInitial, name); \
  } \
  } \
  TEXSHIM_WITHOUT_ARGUMENTS(name)
// Picks one of the two macros above, by the number of arguments.
#define TEXSHIM_TWELFTH(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, name, ...) TEXSHIM_##name##_ARGUMENTS
#define TEXSHIM_REGISTER(...) \
  TEXSHIM_ALLOW_FIELDS \
  TEXSHIM_TWELFTH(__VA_ARGS__, WITH, WITH, WITH, WITH, WITH, WITH, WITH, WITH, WITH, WITH, WITHOUT, )(__VA_ARGS__)
#else
#define TEXSHIM_REGISTER(...) \
  TEXSHIM_ALLOW_FIELDS static const ::texshim::texshimRegistration TEXSHIM_NUMBERED(__COUNTER__)(__VA_ARGS__)
#endif

/// The one binding that the copies of a variable in all units follow.
template <class Type, class Key, int Index = 0> struct TEXSHIM_LOCAL texshimShared {
  static Type texshimVariable;
};
template <class Type, class Key, int Index> Type texshimShared<Type, Key, Index>::texshimVariable;

/// In place of TEXSHIM_REGISTER, makes the `static` globals of one name act as one texture.
#define TEXSHIM_SHARE(name) \
  TEXSHIM_ALLOW_FIELDS struct texshimKeyOf_##name; \
  static const ::texshim::texshimRegistration texshimCopyOf_##name( \
      name, &::texshim::texshimShared<decltype(name), texshimKeyOf_##name>::texshimVariable)
#endif

#if defined(__CUDACC__) && defined(__cpp_variable_templates) && !defined(__CUDACC_RTC__)
// A class cannot have a `__device__` member, so a variable template stands in. Each unit gets its own instance.
namespace {
template <class Type, class Key, int Index> struct TEXSHIM_LOCAL ThisUnit {
  static const bool isKnown;
  static bool add();
};
} // namespace

/// Its type names the registration, which is so emitted even in a unit where only kernels use the member.
template <class Type, class Key, int Index> struct Member {
  enum { isKnown = sizeof(texshimEmitted<bool, &ThisUnit<Type, Key, Index>::isKnown>) };
  Type variable;
};
template <class Type, class Key, int Index> __device__ __constant__ Member<Type, Key, Index> member;

template <class Type, class Key, int Index> const bool ThisUnit<Type, Key, Index>::isKnown = add();
template <class Type, class Key, int Index> bool ThisUnit<Type, Key, Index>::add() {
  texshimRegistration(member<Type, Key, Index>.variable, &texshimShared<Type, Key, Index>::texshimVariable);
  return true;
}

/// The texture that was static member number `Index` of the class `Key`.
template <class Type, class Key, int Index = 0> __host__ __device__ inline Type &staticMember() {
#ifdef __CUDA_ARCH__
  return member<Type, Key, Index>.variable;
#else
  (void)sizeof(Member<Type, Key, Index>);
  if (!ThisUnit<Type, Key, Index>::isKnown) ThisUnit<Type, Key, Index>::add(); // In a global's constructor.
  return texshimShared<Type, Key, Index>::texshimVariable;
#endif
}
#elif defined(__CUDACC__)
template <class Type, class Key, int Index = 0> __host__ __device__ Type &staticMember() {
  static_assert(sizeof(Type) == 0, "a texture that is a static member needs nvcc with -std=c++14 or later");
  return staticMember<Type, Key, Index>();
}
#else
template <class Type, class Key, int Index = 0> Type &staticMember() {
  return texshimShared<Type, Key, Index>::texshimVariable;
}
#endif

// ---- 5. Fetches -----------------------------------------------------------------------------------------------------

template <class Type, cudaTextureReadMode Mode> struct Fetched {
  typedef Type One;
  typedef typename Texel<Type>::Gathered Four;
};
template <class Type> struct Fetched<Type, cudaReadModeNormalizedFloat> {
  typedef typename Texel<Type>::Normalized One;
  typedef float4 Four;
};

/// References moved any type of these sizes through a surface; objects take only some.
template <size_t Index, class Type> struct Sized;
// clang-format off
template <class Type> struct Sized<1, Type> { typedef unsigned char One; };
template <class Type> struct Sized<2, Type> { typedef unsigned short One; };
template <class Type> struct Sized<4, Type> { typedef unsigned One; };
template <class Type> struct Sized<8, Type> { typedef uint2 One; };
template <class Type> struct Sized<16, Type> { typedef uint4 One; };
// clang-format on

} // namespace texshim

// The old names and signatures, which forward to CUDA's functions for objects. Names are in parentheses, in case a
// project wraps one in a macro.
#ifdef __CUDACC__
#define TEXSHIM_LIST(...) __VA_ARGS__

#define TEXSHIM_FETCH(name, Shape, Result, parameters, arguments) \
  template <class Type, cudaTextureReadMode Mode> \
  __device__ __forceinline__ typename texshim::Fetched<Type, Mode>::Result(name)( \
      const texshim::Texture<Type, cudaTextureType##Shape, Mode> &source, TEXSHIM_LIST parameters) { \
    return ::name<typename texshim::Fetched<Type, Mode>::Result>(source.handle, TEXSHIM_LIST arguments); \
  }
#define TEXSHIM_FETCHES(Shape, Slope, parameters, arguments) \
  TEXSHIM_FETCH(tex##Shape, Shape, One, parameters, arguments) \
  TEXSHIM_FETCH(tex##Shape##Lod, Shape, One, (TEXSHIM_LIST parameters, float level), (TEXSHIM_LIST arguments, level)) \
  TEXSHIM_FETCH(tex##Shape##Grad, Shape, One, (TEXSHIM_LIST parameters, Slope dPdx, Slope dPdy), \
                (TEXSHIM_LIST arguments, dPdx, dPdy))

TEXSHIM_FETCH(tex1Dfetch, 1D, One, (int x), (x))
TEXSHIM_FETCH(tex2Dgather, 2D, Four, (float x, float y, int i = 0), (x, y, i))
TEXSHIM_FETCHES(1D, float, (float x), (x))
TEXSHIM_FETCHES(2D, float2, (float x, float y), (x, y))
TEXSHIM_FETCHES(3D, float4, (float x, float y, float z), (x, y, z))
TEXSHIM_FETCHES(1DLayered, float, (float x, int layer), (x, layer))
TEXSHIM_FETCHES(2DLayered, float2, (float x, float y, int layer), (x, y, layer))
TEXSHIM_FETCHES(Cubemap, float4, (float x, float y, float z), (x, y, z))
TEXSHIM_FETCHES(CubemapLayered, float4, (float x, float y, float z, int layer), (x, y, z, layer))

#define TEXSHIM_IF_SIZE(Index, ...) \
  if (size == Index) { \
    typename texshim::Sized<Index, Type>::One bits = {}; \
    const size_t count = Index < sizeof(Type) ? Index : sizeof(Type); \
    __VA_ARGS__; \
  }
// clang-format off
#define TEXSHIM_BY_SIZE(...) \
  TEXSHIM_IF_SIZE(1, __VA_ARGS__) TEXSHIM_IF_SIZE(2, __VA_ARGS__) TEXSHIM_IF_SIZE(4, __VA_ARGS__) \
  TEXSHIM_IF_SIZE(8, __VA_ARGS__) TEXSHIM_IF_SIZE(16, __VA_ARGS__)
// clang-format on
#define TEXSHIM_SIZE int(sizeof(typename texshim::Sized<sizeof(Type), Type>::One))
#define TEXSHIM_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define TEXSHIM_ACCESSES(Read, Write, parameters, arguments) \
  template <class Type> \
  __device__ __forceinline__ void(Read)(Type * result, TEXSHIM_LIST parameters, int size, TEXSHIM_MODE) { \
    TEXSHIM_BY_SIZE((::Read)(&bits, source.handle, TEXSHIM_LIST arguments, mode); \
                    ::memcpy(static_cast<void *>(result), &bits, count)) \
  } \
  template <class Type> __device__ __forceinline__ void(Read)(Type * result, TEXSHIM_LIST parameters, TEXSHIM_MODE) { \
    (::Read)(result, source, TEXSHIM_LIST arguments, TEXSHIM_SIZE, mode); \
  } \
  template <class Type> __device__ __forceinline__ Type(Read)(TEXSHIM_LIST parameters, TEXSHIM_MODE) { \
    Type result; \
    (::Read)(&result, source, TEXSHIM_LIST arguments, mode); \
    return result; \
  } \
  template <class Type> \
  __device__ __forceinline__ void(Write)(Type other, TEXSHIM_LIST parameters, int size, TEXSHIM_MODE) { \
    TEXSHIM_BY_SIZE(::memcpy(&bits, &other, count); (::Write)(bits, source.handle, TEXSHIM_LIST arguments, mode)) \
  } \
  template <class Type> __device__ __forceinline__ void(Write)(Type other, TEXSHIM_LIST parameters, TEXSHIM_MODE) { \
    (::Write)(other, source, TEXSHIM_LIST arguments, TEXSHIM_SIZE, mode); \
  }
#define TEXSHIM_SURFACE(Shape, parameters, arguments) \
  TEXSHIM_ACCESSES(surf##Shape##read, surf##Shape##write, \
                   (const texshim::Surface<void, cudaSurfaceType##Shape> &source, TEXSHIM_LIST parameters), arguments)

TEXSHIM_SURFACE(1D, (int x), (x))
TEXSHIM_SURFACE(2D, (int x, int y), (x, y))
TEXSHIM_SURFACE(3D, (int x, int y, int z), (x, y, z))
TEXSHIM_SURFACE(1DLayered, (int x, int layer), (x, layer))
TEXSHIM_SURFACE(2DLayered, (int x, int y, int layer), (x, y, layer))
TEXSHIM_SURFACE(Cubemap, (int x, int y, int layer), (x, y, layer))
TEXSHIM_SURFACE(CubemapLayered, (int x, int y, int layer), (x, y, layer))
#endif
#endif

} // extern "C++"
#pragma pack(pop)
#if defined(TEXSHIM_RESTORES_MACROS) && !defined(TEXSHIM_FOR_DRIVER)
TEXSHIM_WORDS(TEXSHIM_RESTORE)
#undef TEXSHIM_WORDS
#endif
#endif
