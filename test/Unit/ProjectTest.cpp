#include "Project/Project.h"
#include "Support/Paths.h"
#include <gtest/gtest.h>

namespace texmigrate {
namespace {

bool ignores(StringRef Patterns, StringRef Path) {
  IgnoreRules Rules;
  Rules.add("/r", Patterns);
  const bool IsDirectory = Path.consume_back("/");
  return Rules.covers(("/r/" + Path).str(), IsDirectory);
}

TEST(Ignore, FollowsGit) {
  EXPECT_TRUE(ignores("*.cu", "a/b.cu"));
  EXPECT_TRUE(ignores("build/\r\n", "x/build/k.cu"));
  EXPECT_FALSE(ignores("build/", "build"));
  EXPECT_FALSE(ignores("/a.cu", "x/a.cu"));
  EXPECT_FALSE(ignores("a/*.cu", "a/b/c.cu"));
  EXPECT_TRUE(ignores("a/**/c.cu", "a/c.cu"));
  EXPECT_TRUE(ignores("a/**/c.cu", "a/x/y/c.cu"));
  EXPECT_TRUE(ignores("**/gen/*.h", "x/gen/gen/k.h"));
  EXPECT_FALSE(ignores("*.cu\n!keep.cu", "keep.cu"));
  EXPECT_TRUE(ignores("old\n!old/keep.cu", "old/keep.cu"));
  EXPECT_FALSE(ignores("# a.cu\n[", "a.cu"));
}

TEST(Paths, ShareOnlyWholeFolders) {
  EXPECT_EQ(commonDirectory("/a/bc/d", "/a/b/d"), "/a");
  EXPECT_EQ(commonDirectory("/a/bc", "/a/b"), "/a");
  EXPECT_EQ(commonDirectory("/a/b/c", "/a/b"), "/a/b");
  EXPECT_EQ(commonDirectory("/a/b", "/a/b/c"), "/a/b");
  EXPECT_EQ(commonDirectory("/a", "/b"), "/");
  EXPECT_EQ(commonDirectory("/a", "/"), "/");
}

TEST(Config, KeepsTheLineOfEachTexture) {
  const Config Read = llvm::cantFail(parseConfig(
      "flags: [-DX]\ntextures:\n  a: global\n\n  'b': param\n", "/r/config"));
  EXPECT_EQ(Read.TextureLines,
            (std::map<std::string, unsigned>{{"a", 3}, {"b", 5}}));
}

Flags flagsOf(const std::vector<std::string> &Arguments) {
  Flags Result;
  readFlags(Arguments, "/b", Result);
  return Result;
}

TEST(Flags, ReadsEachSpelling) {
  using Paths = std::vector<std::string>;
  EXPECT_EQ(flagsOf({"-Ia,../c", "-I", "/d", "--include-path=e", "-isystem=f",
                     "-isystem", "g"})
                .IncludeDirs,
            (Paths{"/b/a", "/c", "/d", "/b/e", "/b/f", "/b/g"}));
  EXPECT_EQ(flagsOf({"-Xcompiler", "-Wall,-DX=1"}).Macros.at(0).Text, "X=1");
  EXPECT_EQ(flagsOf({"-std=gnu++14"}).Standard, "c++14");
  EXPECT_TRUE(flagsOf({"-rdc", "true"}).Relocatable);
  EXPECT_FALSE(flagsOf({"--relocatable-device-code=false"}).Relocatable);
}

TEST(Flags, LeavesTheValuesOfOtherFlagsAlone) {
  EXPECT_TRUE(flagsOf({"-Xptxas", "-Dlcm=cg", "-Xclang", "-include", "-gencode",
                       "arch=compute_52"})
                  .Macros.empty());
}

} // namespace
} // namespace texmigrate
