// texshim/driver.h, and the shim's own declarations of the driver's types.

#include "Fixture.h"
#include <algorithm>
#include <cudaTypedefs.h>
#include <texshim/driver.h>

namespace {

using namespace texshim::detail;

#define SAME_PLACE(Ours, ours, Theirs, theirs)                                 \
  static_assert(sizeof(Ours) == sizeof(Theirs) &&                              \
                offsetof(Ours, ours) == offsetof(Theirs, theirs))
#define RESOURCE(ours, theirs)                                                 \
  SAME_PLACE(Resource, ours, CUDA_RESOURCE_DESC, res.theirs)
#define SAMPLER(name) SAME_PLACE(Sampler, name, CUDA_TEXTURE_DESC, name)
RESOURCE(address, array.hArray);
RESOURCE(address, mipmap.hMipmappedArray);
RESOURCE(address, linear.devPtr);
RESOURCE(format, linear.format);
RESOURCE(channels, linear.numChannels);
RESOURCE(width, linear.sizeInBytes);
RESOURCE(format, pitch2D.format);
RESOURCE(channels, pitch2D.numChannels);
RESOURCE(width, pitch2D.width);
RESOURCE(height, pitch2D.height);
RESOURCE(pitch, pitch2D.pitchInBytes);
SAMPLER(addressMode);
SAMPLER(filterMode);
SAMPLER(flags);
SAMPLER(maxAnisotropy);
SAMPLER(mipmapFilterMode);
SAMPLER(mipmapLevelBias);
SAMPLER(minMipmapLevelClamp);
SAMPLER(maxMipmapLevelClamp);
static_assert(sizeof(Description::view) == sizeof(CUDA_RESOURCE_VIEW_DESC));
static_assert(sizeof(Description) == sizeof(Resource) + sizeof(Sampler) +
                                         sizeof(Description::view) + 16);
static_assert(sizeof(ModuleVariable) == sizeof(texshim::Texture<float>) &&
              sizeof(ModuleVariable) == sizeof(texshim::Surface<void>));

constexpr unsigned Constants[][2] = {
    {invalidValue, CUDA_ERROR_INVALID_VALUE},
    {outOfMemory, CUDA_ERROR_OUT_OF_MEMORY},
    {noDriver, cudaErrorInsufficientDriver},
    {noContext, CUDA_ERROR_INVALID_CONTEXT},
    {onArray, CU_RESOURCE_TYPE_ARRAY},
    {onLevels, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY},
    {onLinear, CU_RESOURCE_TYPE_LINEAR},
    {onPitched, CU_RESOURCE_TYPE_PITCH2D},
    {readAsInteger, CU_TRSF_READ_AS_INTEGER},
    {normalizedCoordinates, CU_TRSF_NORMALIZED_COORDINATES},
    {fromSRGB, CU_TRSF_SRGB},
    {exactTrilinear, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION}};
static_assert(std::ranges::all_of(Constants, [](const auto &Pair) {
  return Pair[0] == Pair[1];
}));

/// Whether two functions are called alike. An enumeration is passed as an int.
template <typename... Ours, typename... Theirs>
constexpr bool sameCall(int (*)(Ours...), CUresult (*)(Theirs...)) {
  return (
      (sizeof(Ours) == sizeof(Theirs) && // NOLINT(bugprone-sizeof-expression)
       std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>) &&
      ...);
}
// CUDA 13 has a later signature under this name.
#undef cuStreamGetCaptureInfo
[[maybe_unused]] constexpr PFN_cuStreamGetCaptureInfo_v11030 GetCaptureInfo =
    nullptr;
#define cuStreamGetCaptureInfo GetCaptureInfo
#define SAME_CALL(name, version, ...)                                          \
  static_assert(sameCall(decltype(Driver::texshim_##name)(),                   \
                         std::decay_t<decltype(name)>()));
TEXSHIM_DRIVER_FUNCTIONS(SAME_CALL)

class Module : public Fixture {
protected:
  Module() {
    cudaFree(nullptr);
    Loaded.Variables = {{"image", {&Image, sizeof Image}},
                        {"canvas", {&Canvas, sizeof Canvas}},
                        {"other", {&Other, sizeof Other}}};
    EXPECT_EQ(texshimModuleGetTexRef(&Found, &Loaded, "image"), CUDA_SUCCESS);
  }
  static CUdeviceptr address(size_t Index) {
    return reinterpret_cast<CUdeviceptr>(memory(Index));
  }

  texshim::Texture<float, 2> Image{1, cudaFilterModeLinear};
  texshim::Surface<void, 2> Canvas;
  float Other = 0;
  CUmod_st Loaded;
  CUtexref Found = nullptr;
};

TEST_F(Module, FindsAVariableByItsAddress) {
  const auto Address = reinterpret_cast<CUdeviceptr>(&Image);
  CUtexref Again = nullptr;
  CUsurfref Surface = nullptr;
  EXPECT_EQ(texshimGlobalGetTexRef(&Again, Address, sizeof Image),
            CUDA_SUCCESS);
  EXPECT_EQ(Again, Found);
  EXPECT_EQ(texshimGlobalGetTexRef(&Again, Address, 4), CUDA_ERROR_NOT_FOUND);
  EXPECT_EQ(texshimGlobalGetSurfRef(&Surface, Address, sizeof Image),
            CUDA_ERROR_NOT_FOUND);
}

TEST_F(Module, FindsOnlyVariablesOfTheRightKind) {
  CUtexref Texture = nullptr;
  CUsurfref Surface = nullptr;
  for (const char *Name : {"canvas", "other", "missing"})
    EXPECT_EQ(texshimModuleGetTexRef(&Texture, &Loaded, Name),
              CUDA_ERROR_NOT_FOUND);
  EXPECT_EQ(texshimModuleGetSurfRef(&Surface, &Loaded, "canvas"), CUDA_SUCCESS);
  EXPECT_EQ(texshimSurfRefSetArray(Surface, &Pixels, 0),
            CUDA_ERROR_INVALID_VALUE);
  Pixels.Flags = CUDA_ARRAY3D_SURFACE_LDST;
  EXPECT_EQ(texshimSurfRefSetArray(Surface, &Pixels, 0), CUDA_SUCCESS);
  EXPECT_EQ(read(Canvas).Resource.res.array.hArray, &Pixels);
}

TEST_F(Module, SettingsIgnoreTheDeclarationAndApplyAfterTheBind) {
  texshimTexRefSetArray(Found, &Pixels, CU_TRSA_OVERRIDE_FORMAT);
  EXPECT_EQ(read(Image).Sampler.filterMode, CU_TR_FILTER_MODE_POINT);
  EXPECT_EQ(read(Image).Sampler.flags, 0U);
  float Colour[] = {1, 2, 3, 4};
  texshimTexRefSetBorderColor(Found, Colour);
  texshimTexRefSetFormat(Found, CU_AD_FORMAT_UNSIGNED_INT8, 4);
  EXPECT_EQ(read(Image).Sampler.borderColor[3], 4);
  EXPECT_EQ(read(Image).View.format, CU_RES_VIEW_FORMAT_UINT_4X8);
}

TEST_F(Module, AFailedBindKeepsTheLastAndANullAddressUnbinds) {
  size_t Offset = 0;
  EXPECT_EQ(texshimTexRefSetAddress(&Offset, Found, address(1) + 20, 12),
            CUDA_SUCCESS);
  EXPECT_EQ(Offset, 20U);
  EXPECT_EQ(texshimTexRefSetAddress(nullptr, Found, address(2) + 20, 12),
            CUDA_ERROR_INVALID_VALUE);
  CUdeviceptr Bound = 0;
  CUarray None = nullptr;
  texshimTexRefGetAddress(&Bound, Found);
  EXPECT_EQ(Bound, address(1));
  EXPECT_EQ(texshimTexRefGetArray(&None, Found), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(read(Image).Resource.res.linear.sizeInBytes, 32U);
  texshimTexRefSetAddress(nullptr, Found, 0, 0);
  EXPECT_EQ(addressOf(read(Image)), nullptr);
}

TEST_F(Module, BindsInItsOwnContextWhileThatLives) {
  cudaSetDevice(1);
  EXPECT_EQ(texshimTexRefSetAddress(nullptr, Found, address(1), 4),
            CUDA_SUCCESS);
  EXPECT_EQ(&device(), &world().Devices[1]);
  cudaSetDevice(0);
  EXPECT_EQ(addressOf(read(Image)), memory(1));
  fake::reset();
  EXPECT_EQ(texshimTexRefSetAddress(nullptr, Found, address(1), 4),
            CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

TEST_F(Module, AModuleLoadedInTheSamePlaceStartsAfresh) {
  unsigned Flags = 0;
  CUtexref Again = nullptr;
  texshimTexRefSetFlags(Found, CU_TRSF_READ_AS_INTEGER);
  texshimModuleGetTexRef(&Again, &Loaded, "image");
  texshimTexRefGetFlags(&Flags, Again);
  EXPECT_EQ(Again, Found);
  EXPECT_EQ(Flags, unsigned(CU_TRSF_READ_AS_INTEGER));
  device().Words.clear();
  texshimModuleGetTexRef(&Again, &Loaded, "image");
  texshimTexRefGetFlags(&Flags, Again);
  EXPECT_EQ(Flags, 0U);
}

TEST_F(Module, AReferenceOfNoModuleHoldsSettings) {
  CUtexref Free = nullptr;
  ASSERT_EQ(texshimTexRefCreate(&Free), CUDA_SUCCESS);
  EXPECT_EQ(texshimTexRefSetArray(Free, &Pixels, 0), CUDA_SUCCESS);
  CUarray Bound = nullptr;
  texshimTexRefGetArray(&Bound, Free);
  EXPECT_EQ(Bound, &Pixels);
  EXPECT_EQ(texshimTexRefDestroy(Free), CUDA_SUCCESS);
}

} // namespace
