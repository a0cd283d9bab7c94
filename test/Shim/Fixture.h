// What the shim's tests share. FAKE_DRIVER_VERSION selects what the driver
// offers; the toolkit is always newer or the same.

#ifndef TEXMIGRATE_TEST_FIXTURE_H
#define TEXMIGRATE_TEST_FIXTURE_H

#include "FakeCuda.h"
#include <gtest/gtest.h>
#include <texshim/texshim.h>
#include <utility>

using fake::device;
using fake::launch;
using fake::memory;
using fake::world;

class Fixture : public testing::Test {
protected:
  Fixture() {
    if (const char *Version = std::getenv("FAKE_DRIVER_VERSION"))
      world().DriverVersion = std::stoi(Version);
    for (const int Number : {1, 0}) {
      cudaSetDevice(Number);
      fake::reset();
    }
    world().Seen = {};
    world().FailsToCreate = world().FailsToCopy = false;
    cudaGetLastError();
  }
  void TearDown() override { EXPECT_EQ(std::exchange(world().Misuse, ""), ""); }

  static const char *addressOf(const fake::Object &Read) {
    return reinterpret_cast<const char *>(Read.Resource.res.linear.devPtr);
  }
  template <typename Typed> static fake::Object read(const Typed &Global) {
    return fake::launchWithGlobal(&Global.handle);
  }
  cudaArray_t array() { return reinterpret_cast<cudaArray_t>(&Pixels); }

  CUarray_st Pixels;
};

#endif
