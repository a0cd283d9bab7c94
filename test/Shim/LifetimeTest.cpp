// When objects are made, reused and destroyed, and what is waited for.

#include "Fixture.h"
#include <thread>

namespace {

using texshim::bindTexture;
using texshim::bindTextureToArray;
using texshim::Texture;
using Owned = texshim::Owned<Texture<float>>;

class Lifetime : public Fixture {
protected:
  /// Launches with bindings that all differ, several times as many as are kept.
  void churn(CUstream Stream = nullptr) {
    for (int Round = 0; Round < 5000; ++Round) {
      bindTexture(nullptr, Line, memory(1), Size += 4);
      launch(Line.object(Stream), Stream);
    }
  }

  static constexpr size_t FewObjects = 3000;
  Owned Line;
  size_t Size = 0;
};

TEST_F(Lifetime, ObjectsStayFewWithoutAFenceOnTheContext) {
  churn();
  churn(fake::newStream());
  EXPECT_LT(device().Objects.size(), FewObjects);
  EXPECT_EQ(world().Seen.ContextFences, 0U);
}

TEST_F(Lifetime, AStalledStreamKeepsOnlyItsOwnObjects) {
  CUstream Stalled = fake::newStream();
  Stalled->IsStalled = true;
  bindTexture(nullptr, Line, memory(2));
  launch(Line.object());
  launch(Line.object(Stalled), Stalled);
  churn();
  EXPECT_LT(device().Objects.size(), FewObjects);
  churn(Stalled);
  EXPECT_GT(device().Objects.size(), 5000U);
  Stalled->IsStalled = false;
  churn(Stalled);
  churn(Stalled);
  EXPECT_LT(device().Objects.size(), FewObjects);
}

TEST_F(Lifetime, StreamsThatAreNotSeenAgainHoldFewObjects) {
  for (int Round = 0; Round < 5000; ++Round) {
    CUstream Once = fake::newStream();
    bindTexture(nullptr, Line, memory(1), Size += 4);
    launch(Line.object(Once), Once);
  }
  EXPECT_LT(device().Objects.size(), FewObjects);
}

TEST_F(Lifetime, AGraphHoldsItsObjectsUntilItIsDestroyed) {
  CUgraph_st Graph;
  CUstream Stream = fake::newStream();
  Stream->Capture = &Graph;
  churn(Stream);
  Stream->Capture = nullptr;
  churn(Stream);
  for (const auto Handle : Graph.Handles)
    ASSERT_TRUE(device().Objects.contains(Handle));

  ASSERT_EQ(Graph.Destructors.size(), 1U);
  const auto [Destroy, Argument] = Graph.Destructors[0];
  EXPECT_EQ(reinterpret_cast<void *>(Destroy),
            texshim::detail::System::findClock());
  Destroy(Argument);
  churn(fake::newStream());
  churn();
  EXPECT_LT(device().Objects.size(), FewObjects);
}

TEST_F(Lifetime, RepeatedBindingsMakeNoObjectAndNoFence) {
  for (int Round = 0; Round < 1000; ++Round) {
    bindTexture(nullptr, Line, memory(Round % 20));
    launch(Line.object());
  }
  EXPECT_EQ(world().Seen.Created, 20U);
  EXPECT_EQ(world().Seen.Records, 0U);
}

TEST_F(Lifetime, AnArrayIsReusedOnlyOnADriverThatShowsAFree) {
  for (int Round = 0; Round < 3; ++Round)
    bindTextureToArray(Line, array());
  EXPECT_EQ(world().Seen.Created, world().DriverVersion >= 13000 ? 1U : 3U);
  fake::freeArray(Pixels);
  Pixels = {};
  bindTextureToArray(Line, array());
  EXPECT_EQ(launch(Line.object()).Resource.res.array.hArray, &Pixels);
}

TEST_F(Lifetime, AMipmappedArrayIsNeverReused) {
  for (int Round = 0; Round < 3; ++Round)
    EXPECT_EQ(texshim::bindTextureToMipmappedArray(
                  Line, reinterpret_cast<cudaMipmappedArray_t>(array())),
              cudaSuccess);
  EXPECT_EQ(world().Seen.Created, 3U);
}

TEST_F(Lifetime, NothingIsBuiltOnAFreedArray) {
  bindTextureToArray(Line, array());
  fake::freeArray(Pixels);
  Line.normalized = 1;
  EXPECT_EQ(cudaTextureObject_t(Line.object()), 0U);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Lifetime, OnlyAGlobalsChangedHandleIsFencedAndCopied) {
  static Texture<float> Global;
  const texshim::texshimRegistration Registered(Global);
  for (int Round = 0; Round < 3; ++Round) {
    Global.filterMode = cudaTextureFilterMode(Round % 2);
    bindTexture(nullptr, Global, memory(1));
  }
  EXPECT_EQ(world().Seen.Copies, 1U);
  EXPECT_EQ(world().Seen.ContextFences, 0U);
  texshim::unbindTexture(Global);
  EXPECT_EQ(addressOf(read(Global)), nullptr);
  bindTexture(nullptr, Global, memory(2));
  EXPECT_EQ(world().Seen.ContextFences, 2U);
}

TEST_F(Lifetime, AGlobalGetsBothHalvesOfAHandle) {
  static Texture<float> Global;
  const texshim::texshimRegistration Registered(Global);
  bindTexture(nullptr, Global, memory(1));
  device().NextHandle = 1ULL << 40;
  for (const size_t Index : {2, 1, 2}) {
    bindTexture(nullptr, Global, memory(Index));
    EXPECT_EQ(addressOf(read(Global)), memory(Index));
  }
  texshim::unbindTexture(Global);
  EXPECT_EQ(addressOf(read(Global)), nullptr);
}

TEST_F(Lifetime, TheLastOwnerFreesTheObjects) {
  for (int Round = 0; Round < 5000; ++Round) {
    std::vector<Owned> Owners(1);
    bindTexture(nullptr, Owners[0], memory(1), Size += 4);
    Owners.resize(3, Owners[0]);
    Owners.erase(Owners.begin());
    ASSERT_EQ(addressOf(launch(Owners[1].handle)), memory(1));
    bindTexture(nullptr, Owners[0], memory(2));
    ASSERT_EQ(addressOf(launch(Owners[1].object())), memory(2));
  }
  EXPECT_LT(device().Objects.size(), FewObjects);
}

TEST_F(Lifetime, ThreadsShareTexturesAndDevices) {
  static Texture<float> Global;
  const texshim::texshimRegistration Registered(Global);
  std::vector<std::thread> Threads;
  Threads.reserve(6);
  for (int Thread = 0; Thread < 6; ++Thread)
    Threads.emplace_back([&, Thread] {
      cudaSetDevice(Thread % 2);
      Owned Own;
      for (size_t Round = 1; Round < 1500; ++Round) {
        bindTexture(nullptr, Own, memory(Thread), 4 * Round);
        bindTexture(nullptr, Global, memory(Thread));
        ASSERT_EQ(addressOf(launch(Own.object())), memory(Thread));
      }
    });
  for (std::thread &Thread : Threads)
    Thread.join();
}

} // namespace
