// SPDX-License-Identifier: MIT-0
//
// Texture and Surface, which replace texture<> and surface<>, and the places
// where one can live:
//
//   static Texture<float> a;                    on the host; launches pass a.object()
//   __device__ __constant__ Texture<float> b;   in a global, with TEXSHIM_REGISTER(b)
//   Owned<Texture<float>> c;                    in a class instance or a thread

#ifndef TEXSHIM_TEXTURE_H
#define TEXSHIM_TEXTURE_H

#include "reference.h"

namespace texshim {

/// The channels of a texel type, and the types that fetches give for it.
template <class T> struct Texel {
  enum { kind = cudaChannelFormatKindNone, bits = 0, channels = 0 };
};

#define TEXSHIM_TEXEL(Type, Channel, Kind, Count, AsFloat, Four) \
  template <> struct Texel<Type> { \
    enum { kind = (Kind), bits = 8 * sizeof(Channel), channels = (Count) }; \
    typedef AsFloat Normalized; \
    typedef Four Gathered; \
  };
#define TEXSHIM_TEXELS(Channel, Vector, Kind) \
  TEXSHIM_TEXEL(Channel, Channel, Kind, 1, float, Vector##4) \
  TEXSHIM_TEXEL(Vector##1, Channel, Kind, 1, float1, Vector##4) \
  TEXSHIM_TEXEL(Vector##2, Channel, Kind, 2, float2, Vector##4) \
  TEXSHIM_TEXEL(Vector##4, Channel, Kind, 4, float4, Vector##4)
TEXSHIM_TEXEL(char, char, char(-1) < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned, 1, float, char4)
TEXSHIM_TEXELS(signed char, char, cudaChannelFormatKindSigned)
TEXSHIM_TEXELS(unsigned char, uchar, cudaChannelFormatKindUnsigned)
TEXSHIM_TEXELS(short, short, cudaChannelFormatKindSigned)
TEXSHIM_TEXELS(unsigned short, ushort, cudaChannelFormatKindUnsigned)
TEXSHIM_TEXELS(int, int, cudaChannelFormatKindSigned)
TEXSHIM_TEXELS(unsigned, uint, cudaChannelFormatKindUnsigned)
TEXSHIM_TEXELS(float, float, cudaChannelFormatKindFloat)
#ifndef __LP64__
TEXSHIM_TEXEL(long, long, cudaChannelFormatKindSigned, 1, float, int4)
TEXSHIM_TEXEL(unsigned long, long, cudaChannelFormatKindUnsigned, 1, float, uint4)
#endif
#undef TEXSHIM_TEXELS
#undef TEXSHIM_TEXEL

/// A launch's argument: the texture as it is bound now. As a temporary it keeps
/// the object alive until the launch is queued.
template <class Typed> class Lease : public Typed {
public:
  TEXSHIM_LOCAL Lease(const Typed &source, cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (!stream) stream = cudaStreamPerThread;
#endif
    held = this->copyFrom(source, stream);
  }
  TEXSHIM_LOCAL Lease(Lease &&other) noexcept : Typed(other), held(other.held) { other.held = nullptr; }
  TEXSHIM_LOCAL ~Lease() {
    if (held) detail::release(held);
  }
  TEXSHIM_LOCAL operator cudaTextureObject_t() const { return this->handle; }

private:
  void *held;
};

template <class T, int Shape = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct TEXSHIM_MAYBE_UNUSED Texture : TextureReference {
  TEXSHIM_LOCAL __host__ __device__ constexpr Texture() : Texture(0) {}

  TEXSHIM_LOCAL __host__ __device__ constexpr explicit Texture(int normalizedCoordinates,
                                                               cudaTextureFilterMode filter = cudaFilterModePoint,
                                                               cudaTextureAddressMode address = cudaAddressModeClamp)
      : TextureReference(Declaration{Declaration::textureTag, Texel<T>::kind, Texel<T>::bits, Texel<T>::channels, Mode,
                                     Shape & 3 ? Shape & 3 : 3, normalizedCoordinates != 0, filter & 1u,
                                     address & 3u}) {}

  TEXSHIM_LOCAL Texture(int normalizedCoordinates, cudaTextureFilterMode filter, cudaTextureAddressMode address,
                        cudaChannelFormatDesc format)
      : Texture(normalizedCoordinates, filter, address) {
    channelDesc = format;
  }

  /// For a launch's argument list. Name the launch's stream, so that a graph capture is seen.
  TEXSHIM_LOCAL Lease<Texture> object(cudaStream_t stream = nullptr) const { return Lease<Texture>(*this, stream); }
};

template <class T, int Shape = cudaSurfaceType1D> struct TEXSHIM_MAYBE_UNUSED Surface : SurfaceReference {
  TEXSHIM_LOCAL __host__ __device__ constexpr Surface()
      : SurfaceReference(
            Declaration{Declaration::surfaceTag, Texel<T>::kind, Texel<T>::bits, Texel<T>::channels, 0, 0, 0, 0, 0}) {}

  TEXSHIM_LOCAL Surface(cudaChannelFormatDesc format) : Surface() { channelDesc = format; }

  TEXSHIM_LOCAL Lease<Surface> object(cudaStream_t stream = nullptr) const { return Lease<Surface>(*this, stream); }
};

/// A Texture or Surface that dies before the program does. Copies on the host
/// share one binding, and the last of them frees it. A kernel's copy owns nothing.
template <class Typed> class Owned : public Typed {
public:
  TEXSHIM_LOCAL Owned() { own(); }
  template <class... Rest>
  TEXSHIM_LOCAL explicit Owned(int normalizedCoordinates, Rest... rest) : Typed(normalizedCoordinates, rest...) {
    own();
  }
  TEXSHIM_LOCAL __host__ __device__ Owned(const Owned &other) : Typed() { share(other); }
  TEXSHIM_LOCAL __host__ __device__ Owned &operator=(const Owned &other) {
    if (this == &other) return *this;
    disown();
    share(other);
    return *this;
  }
  TEXSHIM_LOCAL __host__ __device__ ~Owned() { disown(); }

private:
  void *held = nullptr;

  TEXSHIM_LOCAL void own() {
    const detail::Access access(this->hostState, this->declared);
    if (access.state) ++access.state->owners;
  }

  TEXSHIM_LOCAL __host__ __device__ void share(const Owned &other) {
#ifdef __CUDA_ARCH__
    this->handle = other.handle;
#else
    held = this->copyFrom(other, nullptr);
    this->declared = other.declared;
    own();
#endif
  }

  TEXSHIM_LOCAL __host__ __device__ void disown() {
#ifndef __CUDA_ARCH__
    if (held) detail::release(held);
    const detail::Access access(this->hostState, this->declared);
    if (!access.state || --access.state->owners) return;
    while (access.state->bindings) detail::drop(access.state->bindings);
    free(access.state);
#endif
  }
};

/// Ties a `__device__` variable to the host state that sets it. The host's view
/// of such a variable is never constructed, so this takes the constructor's arguments.
struct Registration {
  template <class Typed> TEXSHIM_LOCAL explicit Registration(Typed &variable) { add(variable, &variable); }

  template <class Typed, class... Arguments> TEXSHIM_LOCAL Registration(Typed &variable, Arguments... arguments) {
    add(variable, &variable);
    Typed settings(arguments...);
    variable = settings;
    if (settings.declared.tag != Declaration::copyTag) free(settings.hostState);
  }

  /// For one of several variables that follow the binding of `shared`.
  template <class Typed> TEXSHIM_LOCAL Registration(Typed &variable, Typed *shared) {
    const detail::Access access(shared->hostState, shared->declared);
    variable.hostState = access.state;
    variable.declared = shared->declared;
    if (access.state) detail::addSymbol(*access.state, &variable, 0);
  }

private:
  template <class Element, size_t Count> TEXSHIM_LOCAL static void add(Element (&array)[Count], const void *variable) {
    for (Element &element : array) add(element, variable);
  }

  template <class Typed> TEXSHIM_LOCAL static void add(Typed &element, const void *variable) {
    element.declared = Typed().declared;
    const detail::Access access(element.hostState, element.declared);
    const ptrdiff_t offset = reinterpret_cast<const char *>(&element) - static_cast<const char *>(variable);
    if (access.state) detail::addSymbol(*access.state, variable, size_t(offset));
  }
};

#define TEXSHIM_JOIN_EXPANDED(a, b) a##b
#define TEXSHIM_JOIN(a, b) TEXSHIM_JOIN_EXPANDED(a, b)

/// Follows each declaration of a global: TEXSHIM_REGISTER(name[, constructor arguments]).
#define TEXSHIM_REGISTER(...) \
  static const ::texshim::Registration TEXSHIM_JOIN(texshimRegistration, __COUNTER__)(__VA_ARGS__)

/// The one binding that the copies of a variable in all translation units follow.
template <class Typed, class Key, int Index = 0> struct TEXSHIM_LOCAL Shared {
  static Typed texture;
};
template <class Typed, class Key, int Index> Typed Shared<Typed, Key, Index>::texture;

/// In place of TEXSHIM_REGISTER, makes the `static` globals of one name act as one texture.
#define TEXSHIM_SHARE(name) \
  struct texshimKeyOf_##name; \
  TEXSHIM_REGISTER(name, &::texshim::Shared<decltype(name), texshimKeyOf_##name>::texture)

#if defined(__CUDACC__) && defined(__cpp_variable_templates)
// A class cannot have a `__device__` member, so a variable template stands in.
// Each translation unit gets its own instance.
namespace {
template <class Typed, class Class, int Index> struct TEXSHIM_LOCAL MemberInThisUnit {
  static const bool registered;
  static bool enrol();
};
} // namespace

/// Naming the registration in the variable's type makes the host compiler emit
/// it, even in a unit where only kernels use the member.
template <const bool *> struct Emitted {};
template <class Typed, class Class, int Index> struct MemberVariable {
  enum { registered = sizeof(Emitted<&MemberInThisUnit<Typed, Class, Index>::registered>) };
  Typed texture;
};
template <class Typed, class Class, int Index> __device__ __constant__ MemberVariable<Typed, Class, Index> member;

template <class Typed, class Class, int Index> const bool MemberInThisUnit<Typed, Class, Index>::registered = enrol();
template <class Typed, class Class, int Index> bool MemberInThisUnit<Typed, Class, Index>::enrol() {
  Registration(member<Typed, Class, Index>.texture, &Shared<Typed, Class, Index>::texture);
  return true;
}

/// The texture that was static member number `Index` of `Class`.
template <class Typed, class Class, int Index = 0> __host__ __device__ inline Typed &staticMember() {
#ifdef __CUDA_ARCH__
  return member<Typed, Class, Index>.texture;
#else
  (void)sizeof(MemberVariable<Typed, Class, Index>);
  return Shared<Typed, Class, Index>::texture;
#endif
}
#endif

} // namespace texshim

#endif
