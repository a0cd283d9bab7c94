#include "Scan/VersionGuards.h"
#include <gtest/gtest.h>

namespace texmigrate {
namespace {

bool isGuarded(const std::string &Directives,
               const std::string &Name = "a.cu") {
  const std::string Path = "/no-such-folder/" + Name,
                    Text = Directives + "\nhere\n#endif\n";
  const Project Input = llvm::cantFail(openProject(
      {.Paths = {Path}, .Converting = false, .Unsaved = {{Path, Text}}}));
  Tree Files =
      llvm::cantFail(Tree::load(Input, [](StringRef) { return true; }));
  const Sources All(Files);
  return VersionGuards(All).isOnlyForOldCuda(
      {0, All[0].tokenAt(Text.find("here"))});
}

TEST(VersionGuards, KnowTheUsualTests) {
  EXPECT_TRUE(isGuarded("#if CUDART_VERSION < 12000"));
  EXPECT_TRUE(isGuarded("#if defined(FAST) && (__CUDACC_VER_MAJOR__ <= 11)"));
  EXPECT_TRUE(isGuarded("#include <cuda.h>\n#if CUDA_VERSION >= 11030\n#else"));
  EXPECT_TRUE(
      isGuarded("#if !defined(CUDART_VERSION) || CUDART_VERSION / 1000 < 12"));
  EXPECT_FALSE(isGuarded("#if CUDART_VERSION < 12000 || defined(FORCE)"));
  EXPECT_FALSE(isGuarded("#if CUDART_VERSION < 13000"));
  EXPECT_FALSE(isGuarded("#if CUDART_VERSION < 12000\n#else"));
  EXPECT_FALSE(isGuarded("#if 0"));
}

TEST(VersionGuards, NeedTheirMacroInHostCode) {
  EXPECT_FALSE(isGuarded("#if CUDART_VERSION < 12000", "a.cpp"));
  EXPECT_TRUE(isGuarded("#include <cuda_runtime.h>\n#if CUDART_VERSION < 12000",
                        "a.cpp"));
  EXPECT_FALSE(isGuarded("#if __CUDACC_VER_MAJOR__ < 12", "a.cpp"));
  EXPECT_TRUE(isGuarded("#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ < 12",
                        "a.cpp"));
}

} // namespace
} // namespace texmigrate
