// The shim's bookkeeping. FAKE_DRIVER_VERSION selects what the driver offers.

#include "FakeCuda.h"
#include <gtest/gtest.h>
#include <texshim/texshim.h>
#include <thread>

namespace {

using fake::device;
using fake::launch;
using fake::memory;
using fake::world;
using texshim::bindTexture;
using texshim::bindTextureToArray;

class Shim : public testing::Test {
protected:
  Shim() {
    if (const char *Version = std::getenv("FAKE_DRIVER_VERSION"))
      world().DriverVersion = std::stoi(Version);
    for (const int Number : {1, 0}) {
      cudaSetDevice(Number);
      fake::reset();
    }
    world().Created = world().Copies = world().Waits = 0;
    world().FailsToCreate = world().FailsToCopy = world().KeepsUp = false;
    cudaGetLastError();
  }
  void TearDown() override { EXPECT_EQ(std::exchange(world().Misuse, ""), ""); }

  static const char *addressOf(const fake::Object &Read) {
    return memory(0) +
           (Read.Resource.res.linear.devPtr - fake::AllocationBytes);
  }
  fake::Object readGlobal() { return launch(device().Symbols[&Global]); }
  cudaArray_t array() { return reinterpret_cast<cudaArray_t>(&Pixels); }

  texshim::Texture<float> Parameter, Global;
  const texshim::Registration Registered{Global};
  fake::Array Pixels;
};

TEST_F(Shim, EachDeviceHasItsOwnBinding) {
  bindTexture(nullptr, Parameter, memory(1));
  cudaSetDevice(1);
  EXPECT_EQ(cudaTextureObject_t(Parameter.object()), 0U);
  bindTexture(nullptr, Parameter, memory(2));
  EXPECT_EQ(addressOf(launch(Parameter.object())), memory(2));
  cudaSetDevice(0);
  EXPECT_EQ(addressOf(launch(Parameter.object())), memory(1));
}

TEST_F(Shim, AFieldReachesEveryDevice) {
  for (const int Number : {0, 1}) {
    cudaSetDevice(Number);
    bindTextureToArray(Global, array());
    EXPECT_EQ(readGlobal().Sampler.addressMode[0], CU_TR_ADDRESS_MODE_CLAMP);
  }
  Global.addressMode[0] = cudaAddressModeMirror;
  EXPECT_EQ(&device(), &world().Devices[1]);
  for (const int Number : {0, 1}) {
    cudaSetDevice(Number);
    EXPECT_EQ(readGlobal().Sampler.addressMode[0], CU_TR_ADDRESS_MODE_MIRROR);
  }
}

TEST_F(Shim, AResetUnbindsAndVoidsOldObjects) {
  bindTexture(nullptr, Parameter, memory(1));
  bindTexture(nullptr, Global, memory(1));
  fake::reset();
  Global.sRGB = 1;
  size_t Offset = 0;
  EXPECT_EQ(texshim::getTextureAlignmentOffset(&Offset, Parameter),
            cudaErrorInvalidTextureBinding);
  bindTexture(nullptr, Global, memory(2));
  bindTexture(nullptr, Parameter, memory(1));
  EXPECT_EQ(addressOf(launch(Parameter.object())), memory(1));
  EXPECT_EQ(addressOf(readGlobal()), memory(2));
}

TEST_F(Shim, AFailedBindKeepsTheLast) {
  bindTexture(nullptr, Global, memory(1));
  for (bool *Fault : {&world().FailsToCreate, &world().FailsToCopy}) {
    *Fault = true;
    EXPECT_NE(bindTexture(nullptr, Global, memory(2)), cudaSuccess);
    EXPECT_NE(bindTextureToArray(Global, array()), cudaSuccess);
    EXPECT_NE(cudaGetLastError(), cudaSuccess);
    *Fault = false;
    EXPECT_EQ(addressOf(readGlobal()), memory(1));
  }
}

TEST_F(Shim, NothingIsBuiltOnAFreedArray) {
  bindTextureToArray(Global, array());
  bindTextureToArray(Parameter, array());
  fake::freeArray(Pixels);
  Global.normalized = Parameter.normalized = 1;
  EXPECT_EQ(cudaTextureObject_t(Parameter.object()), 0U);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Shim, AnUnchangedHandleIsNotCopied) {
  for (int Round = 0; Round < 3; ++Round) {
    Global.filterMode = cudaTextureFilterMode(Round % 2);
    bindTexture(nullptr, Global, memory(1));
  }
  EXPECT_EQ(std::pair(world().Created, world().Copies), std::pair(1U, 1U));
}

TEST_F(Shim, ACopyCannotBeBound) {
  bindTexture(nullptr, Parameter, memory(1));
  const texshim::Texture<float> Copy =
      Parameter; // NOLINT(performance-unnecessary-copy-initialization)
  EXPECT_EQ(bindTexture(nullptr, Copy, memory(2)), cudaErrorInvalidTexture);
  EXPECT_EQ(addressOf(launch(Copy.handle)), memory(1));
}

TEST_F(Shim, FilteringIntegersFailsTheLaunch) {
  texshim::Texture<int> Integers(0, cudaFilterModeLinear);
  EXPECT_EQ(bindTexture(nullptr, Integers, memory(1)), cudaSuccess);
  launch(Integers.object());
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidFilterSetting);
}

TEST_F(Shim, ObjectsStayFewWithoutWaiting) {
  world().KeepsUp = true;
  for (size_t Size = 4; Size < 200000; Size += 4) {
    bindTexture(nullptr, Parameter, memory(1), Size);
    launch(Parameter.object());
    ASSERT_LT(device().Objects.size(),
              world().DriverVersion < 12050 ? 33000U : 600U);
  }
  EXPECT_LE(world().Waits, world().DriverVersion < 12050 ? 3U : 0U);
}

TEST_F(Shim, ObjectsStayBoundedOnAStalledDevice) {
  const auto Held =
      (bindTextureToArray(Parameter, array()), Parameter.object());
  for (int Round = 0; Round < 80000; ++Round) {
    bindTextureToArray(Parameter, array());
    launch(Parameter.object());
    ASSERT_LT(device().Objects.size(), 33500U);
  }
  EXPECT_GT(world().Waits, 0U);
  launch(Held);
}

TEST_F(Shim, TheLastOwnerFreesTheObjects) {
  world().KeepsUp = true;
  for (int Round = 0; Round < 50000; ++Round) {
    std::vector<texshim::Owned<texshim::Texture<float>>> Owners(1);
    bindTexture(nullptr, Owners[0], memory(1));
    Owners.resize(3, Owners[0]);
    Owners.erase(Owners.begin());
    ASSERT_EQ(addressOf(launch(Owners[1].handle)), memory(1));
  }
  EXPECT_LT(device().Objects.size(), 33000U);
}

TEST_F(Shim, ThreadsShareTexturesAndDevices) {
  world().KeepsUp = true;
  std::vector<std::thread> Threads;
  Threads.reserve(6);
  for (int Thread = 0; Thread < 6; ++Thread)
    Threads.emplace_back([&, Thread] {
      cudaSetDevice(Thread % 2);
      thread_local texshim::Owned<texshim::Texture<float>> Own;
      for (size_t Round = 1; Round < 1500; ++Round) {
        bindTexture(nullptr, Own, memory(Thread), 4 * Round);
        bindTextureToArray(Parameter, array());
        bindTextureToArray(Global, array());
        Global.normalized = Parameter.normalized = int(Round % 2);
        launch(Parameter.object());
        ASSERT_EQ(addressOf(launch(Own.object())), memory(Thread));
      }
    });
  for (std::thread &Thread : Threads)
    Thread.join();
}

} // namespace
