// What a reference's fields, copies and declarations do.

#include "Fixture.h"
#include <cstring>

namespace {

using texshim::bindTexture;
using texshim::bindTextureToArray;
using texshim::Texture;
using texshim::TextureReference;
using texshim::update;

static_assert(std::is_trivial_v<TextureReference> &&
              std::is_aggregate_v<TextureReference>);
static_assert(
    std::is_trivially_destructible_v<decltype(Texture<float>().object())>);

// Each test has variables of its own, because the shim knows them for good.
#define DEFINE_GLOBAL(name)                                                    \
  static Texture<float, 2> name;                                               \
  const texshim::texshimRegistration RegistrationOf##name(name)

class Reference : public Fixture {};

TEST_F(Reference, EachDeviceHasItsOwnBinding) {
  static Texture<float> Line;
  bindTexture(nullptr, Line, memory(1));
  cudaSetDevice(1);
  EXPECT_EQ(cudaTextureObject_t(Line.object()), 0U);
  bindTexture(nullptr, Line, memory(2));
  EXPECT_EQ(addressOf(launch(Line.object())), memory(2));
  cudaSetDevice(0);
  EXPECT_EQ(addressOf(launch(Line.object())), memory(1));
}

TEST_F(Reference, AFieldReachesEveryDevice) {
  DEFINE_GLOBAL(Image);
  for (const int Number : {0, 1}) {
    cudaSetDevice(Number);
    bindTextureToArray(Image, array());
    EXPECT_EQ(read(Image).Sampler.addressMode[0], CU_TR_ADDRESS_MODE_CLAMP);
  }
  Image.addressMode[0] = cudaAddressModeMirror;
  update(Image);
  EXPECT_EQ(&device(), &world().Devices[1]);
  Image.filterMode = cudaFilterModeLinear;
  EXPECT_NE(bindTextureToArray(Image, nullptr), cudaSuccess);
  for (const int Number : {0, 1}) {
    cudaSetDevice(Number);
    EXPECT_EQ(read(Image).Sampler.addressMode[0], CU_TR_ADDRESS_MODE_MIRROR);
    EXPECT_EQ(read(Image).Sampler.filterMode, CU_TR_FILTER_MODE_LINEAR);
  }
}

TEST_F(Reference, UpdateIgnoresAllButAChangedGlobal) {
  DEFINE_GLOBAL(Unbound);
  DEFINE_GLOBAL(Unchanged);
  static Texture<float, 2> Parameter;
  bindTextureToArray(Unchanged, array());
  bindTextureToArray(Parameter, array());
  Unbound.normalized = Parameter.normalized = 1;
  alignas(8) char Garbage[sizeof(TextureReference) + 1];
  std::memset(Garbage, 0xcd, sizeof Garbage);

  world().Seen = {};
  update(Unbound);
  update(&Unchanged);
  update(std::as_const(Parameter));
  update(reinterpret_cast<TextureReference *>(Garbage + 1));
  update(nullptr);
  EXPECT_EQ(world().Seen.Calls, 0U);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Reference, SettingsCanBeSavedAndRestored) {
  static Texture<float, 2> Image;
  bindTextureToArray(Image, array());
  const TextureReference Saved = Image;
  Image.filterMode = cudaFilterModeLinear;
  EXPECT_EQ(launch(Image.object()).Sampler.filterMode, 1);
  static_cast<TextureReference &>(Image) = Saved;
  EXPECT_EQ(launch(Image.object()).Sampler.filterMode, 0);
}

TEST_F(Reference, OverwritingKeepsTheDeclaredType) {
  static Texture<uchar4, 1, cudaReadModeNormalizedFloat> Cleared, Assigned;
  TextureReference *Untyped = &Cleared;
  std::memset(Untyped, 0, sizeof *Untyped);
  Untyped->channelDesc = Assigned.channelDesc;
  static_cast<TextureReference &>(Assigned) = Cleared;
  for (auto *Next : {&Cleared, &Assigned}) {
    EXPECT_EQ(bindTexture(nullptr, *Next, memory(1)), cudaSuccess);
    const fake::Object Read = launch(Next->object());
    EXPECT_EQ(Read.Resource.res.linear.numChannels, 4U);
    EXPECT_EQ(Read.Sampler.flags & CU_TRSF_READ_AS_INTEGER, 0U);
  }
}

TEST_F(Reference, ACopyHoldsTheBindingButCannotBeBound) {
  static Texture<float> Line;
  bindTexture(nullptr, Line, memory(1));
  const Texture<float> Typed = Line;
  const TextureReference Untyped = Line;
  EXPECT_EQ(bindTexture(nullptr, Typed, memory(2)), cudaErrorInvalidTexture);
  EXPECT_EQ(bindTexture(nullptr, Untyped, memory(2)), cudaErrorInvalidTexture);
  bindTexture(nullptr, Line, memory(3));
  EXPECT_EQ(addressOf(launch(Typed.handle)), memory(1));
  EXPECT_EQ(addressOf(launch(Typed.object())), memory(1));
}

TEST_F(Reference, ALookupFindsOnlyAVariableAndSetsNoError) {
  static Texture<float> Line;
  const TextureReference Copy = Line, *Found = nullptr;
  EXPECT_EQ(texshim::getTextureReference(&Found, &Copy),
            cudaErrorInvalidTexture);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(texshim::getTextureReference(&Found, &Line), cudaSuccess);
  EXPECT_EQ(Found, &Line);
}

TEST_F(Reference, AResetUnbindsAndVoidsOldObjects) {
  DEFINE_GLOBAL(Global);
  static Texture<float> Parameter;
  bindTexture(nullptr, Parameter, memory(1));
  bindTexture(nullptr, Global, memory(1));
  fake::reset();
  Global.sRGB = 1;
  update(Global);
  size_t Offset = 0;
  EXPECT_EQ(texshim::getTextureAlignmentOffset(&Offset, Parameter),
            cudaErrorInvalidTextureBinding);
  bindTexture(nullptr, Global, memory(2));
  bindTexture(nullptr, Parameter, memory(1));
  EXPECT_EQ(addressOf(launch(Parameter.object())), memory(1));
  EXPECT_EQ(addressOf(read(Global)), memory(2));
}

TEST_F(Reference, AFailedBindKeepsTheLast) {
  DEFINE_GLOBAL(Global);
  bindTexture(nullptr, Global, memory(1));
  for (bool *Fault : {&world().FailsToCreate, &world().FailsToCopy}) {
    *Fault = true;
    EXPECT_NE(bindTexture(nullptr, Global, memory(2)), cudaSuccess);
    EXPECT_NE(bindTextureToArray(Global, array()), cudaSuccess);
    EXPECT_NE(cudaGetLastError(), cudaSuccess);
    *Fault = false;
    EXPECT_EQ(addressOf(read(Global)), memory(1));
  }
}

TEST_F(Reference, FilteringIntegersFailsOnlyTheLaunch) {
  static Texture<int> Integers(0, cudaFilterModeLinear);
  EXPECT_EQ(bindTexture(nullptr, Integers, memory(1)), cudaSuccess);
  launch(Integers.object());
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidFilterSetting);
  Integers.filterMode = cudaFilterModePoint;
  launch(Integers.object());
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

// NOLINTBEGIN(bugprone-throwing-static-initialization,misc-redundant-expression)
namespace inner {
extern Texture<float, 2> Declared;
TEXSHIM_REGISTER(Declared);
} // namespace inner
Texture<float, 2> inner::Declared;
TEXSHIM_REGISTER(inner::Declared, 1, cudaFilterModeLinear);
TEXSHIM_REGISTER(inner::Declared);
Texture<float> Several[2];
TEXSHIM_REGISTER(Several);
// NOLINTEND(bugprone-throwing-static-initialization,misc-redundant-expression)

TEST_F(Reference, RegisteringAgainKeepsTheArguments) {
  bindTextureToArray(inner::Declared, array());
  EXPECT_EQ(read(inner::Declared).Sampler.filterMode, 1);
  EXPECT_EQ(world().Seen.Copies, 1U);
}

TEST_F(Reference, AGlobalThatWasNotConstructedGetsItsDefaults) {
  static Texture<float, 2> Zeroed;
  std::memset(static_cast<void *>(&Zeroed), 0, sizeof Zeroed);
  const texshim::texshimRegistration Registered(Zeroed);
  EXPECT_EQ(bindTextureToArray(Zeroed, array()), cudaSuccess);
  EXPECT_EQ(read(Zeroed).Sampler.addressMode[1], CU_TR_ADDRESS_MODE_CLAMP);
}

TEST_F(Reference, EachElementOfAnArrayIsAGlobal) {
  bindTexture(nullptr, Several[0], memory(1));
  bindTexture(nullptr, Several[1], memory(2));
  EXPECT_EQ(addressOf(read(Several[0])), memory(1));
  EXPECT_EQ(addressOf(read(Several[1])), memory(2));
}

TEST_F(Reference, CopiesOfAGlobalShareBindingAndFields) {
  static Texture<float, 2> Shared, Early, Late;
  const texshim::texshimRegistration First(Early, &Shared);
  bindTextureToArray(Early, array());
  const texshim::texshimRegistration Second(Late, &Shared);
  EXPECT_EQ(read(Late).Resource.res.array.hArray, &Pixels);
  Early.filterMode = cudaFilterModeLinear;
  bindTextureToArray(Late, array());
  EXPECT_EQ(read(Early).Sampler.filterMode, 1);
  EXPECT_EQ(Late.filterMode, cudaFilterModeLinear);
}

TEST_F(Reference, ASurfaceNeedsAnArrayThatAllowsIt) {
  static texshim::Surface<void, 2> Canvas;
  EXPECT_EQ(texshim::bindSurfaceToArray(Canvas, array()),
            cudaErrorInvalidValue);
  Pixels.Flags = cudaArraySurfaceLoadStore;
  EXPECT_EQ(texshim::bindSurfaceToArray(Canvas, array()), cudaSuccess);
  EXPECT_EQ(launch(Canvas.object()).Resource.res.array.hArray, &Pixels);
  EXPECT_EQ(world().Seen.Created, 1U);
}

} // namespace
