#include "Convert.h"
#include "Macros/MacroHistory.h"

namespace texmigrate {
namespace {

/// What X stands for at the end of main.cu. Only ON is a switch.
std::string valueOfX(const std::string &Text) {
  const Scratch Folder(Text);
  const std::unique_ptr<Workspace> Work = Folder.open();
  const Sources &All = Work->sources();
  const std::optional<MacroHistory> History =
      MacroHistory::of(All, *All.Files.find(Folder.Folder + "/main.cu"),
                       [](FileId, StringRef Name) { return Name == "ON"; });
  if (!History)
    return "<endless>";
  const MacroHistory::State Last =
      History->stateAt("X", History->Visits.front().Moments.back());
  return Last.Is == MacroHistory::State::Defined
             ? All.text({Last.Name.File, Last.Name.Token + 1}).str()
         : Last.Is == MacroHistory::State::Uncertain ? "?"
                                                     : "-";
}

TEST(MacroHistory, DecidesWhatTheUnitDecides) {
  const std::string Arms = "\n#define X a\n#else\n#define X b\n#endif\n";
  EXPECT_EQ(valueOfX("#define X a\n#undef X\n"), "-");
  EXPECT_EQ(valueOfX("#define N M\n#define M 2\n#if N == 2" + Arms), "a");
  EXPECT_EQ(valueOfX("#undef N\n#if N || defined N" + Arms), "b");
  EXPECT_EQ(valueOfX("#define N\n#if defined(N) || FLAG" + Arms), "a");
  EXPECT_EQ(valueOfX("#ifdef ON" + Arms), "b");
  EXPECT_EQ(valueOfX("#define X a\n#if FLAG\n#define Y\n#endif\n"), "a");
  for (const char *Guard : {"#pragma once\n#define X a\n",
                            "#ifndef H\n#define H\n#define X a\n#endif\n"})
    EXPECT_EQ(
        valueOfX("#include \"h.h\"\n#undef X\n#include \"h.h\"\n//--- h.h\n" +
                 std::string(Guard)),
        "-");
}

TEST(MacroHistory, LeavesToTheBuildWhatItMayDecide) {
  const std::string Arms = "\n#define X a\n#else\n#define X b\n#endif\n";
  EXPECT_EQ(valueOfX("#ifdef FLAG" + Arms), "?");
  EXPECT_EQ(valueOfX("#if FLAG\n#elif 1" + Arms), "?");
  EXPECT_EQ(valueOfX("#ifndef N\n#define N 1\n#endif\n#if N" + Arms), "?");
  EXPECT_EQ(valueOfX("#define F(a) a\n#if F(1)" + Arms), "?");
  EXPECT_EQ(valueOfX("#define N N\n#if N" + Arms), "?");
  EXPECT_EQ(valueOfX("#define X a\n#if FLAG\n#undef X\n#endif\n"), "?");
  EXPECT_EQ(valueOfX("#define X a\n#pragma pop_macro(\"X\")\n"), "?");
  EXPECT_EQ(valueOfX("#if FLAG\n#include \"main.cu\"\n#endif\n"), "<endless>");
}

/// Empty if all textures become parameters, or else the first reason.
std::string obstacle(const std::string &Text) {
  const Scratch Folder(Text);
  for (const TextureReport &Next :
       cantFail(Folder.open()->convert({})).Textures)
    if (Next.Cause)
      return Next.Reason.empty() ? "left" : Next.Reason;
  return "";
}

#define EXPECT_OBSTACLE(Text, Words)                                           \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, Words, obstacle(Text))

const std::string Fragment =
    "\n//--- k.h\n__global__ void FN(k)(float *p) { *p = $F; }\n";

std::string include(const std::string &Suffix) {
  return "\n#define FN(n) n##_" + Suffix + "\n#include \"k.h\"\n#undef FN\n";
}

const std::string Both = "$T" + include("a") + include("b");

std::string run(const std::string &More = "") {
  return "void run(float *p) { $B; k_a<<<1, 1>>>(p); k_b<<<1, 1>>>(p);\n" +
         More + "\n}\n";
}

TEST(Fragments, GiveParameters) {
  EXPECT_EQ(obstacle(Both + run() + Fragment), "");
  EXPECT_EQ(
      obstacle(Both + run("#if OTHER\nk_b<<<2, 2>>>(p);\n#endif") + Fragment),
      "");
  EXPECT_EQ(obstacle(Both + "#define GO(s) k_##s<<<1, 1>>>(p)\n" +
                     run("GO(a); GO(b);") + Fragment),
            "");
  EXPECT_EQ(obstacle(Both +
                     "void run(float *p) { $B; void *all[] = {&p}; "
                     "cudaLaunchKernel((void *)k_a, 1, 1, all, 0, 0); }" +
                     Fragment),
            "");
  // One inclusion may not happen.
  EXPECT_EQ(obstacle("$T" + include("a") + "#if MORE" + include("b") +
                     "#endif\n" +
                     "void run(float *p) { $B; k_a<<<1, 1>>>(p);\n#if MORE\n"
                     "k_b<<<1, 1>>>(p);\n#endif\n}" +
                     Fragment),
            "");
}

TEST(Fragments, MayLeaveMoreToMacros) {
  // An inclusion that does not fetch takes the handle too.
  EXPECT_EQ(
      obstacle("$T\n#define LOAD $F" + include("a") +
               "#undef LOAD\n#define LOAD p[1]" + include("b") + run() +
               "//--- k.h\n__global__ void FN(k)(float *p) { *p = LOAD; }\n"),
      "");
  EXPECT_EQ(obstacle("$T\n#define FIRST k_a\n#define NAME FIRST\n#include "
                     "\"k.h\"\n#define NAME k_b\n#include \"k.h\"\n" +
                     run() +
                     "//--- k.h\n__global__ void NAME(float *p) { *p = $F; "
                     "}\n#undef NAME\n"),
            "");
  EXPECT_EQ(
      obstacle(
          "#define HEAD __global__ void FN(k)(float *p)\n#define LOAD $F\n" +
          Both + run() + "//--- k.h\nHEAD { *p = LOAD; }\n"),
      "");
}

TEST(Fragments, FindEveryUseOfEachName) {
  EXPECT_OBSTACLE(Both + run("keep((void *)k_b);") + Fragment,
                  "'k_b' is used other than");
  EXPECT_OBSTACLE(Both + run("#if OTHER\nkeep((void *)k_b);\n#endif") +
                      Fragment,
                  "'k_b' is used other than");
  EXPECT_OBSTACLE(
      Both + run() + Fragment +
          "#if OTHER\nvoid *FN(get)() { return (void *)FN(k); }\n#endif\n",
      "is used other than");
  EXPECT_OBSTACLE(Both + run() + Fragment +
                      "//--- other.cu\n__global__ void k_b(float *);\n"
                      "void go() { k_b<<<1, 1>>>(0); }",
                  "'k_b' is also used in a unit");
  EXPECT_OBSTACLE(
      Both + run() + Fragment +
          "//--- other.cu\n#define GO(s) __global__ void k_##s(float *); "
          "void go() { k_##s<<<1, 1>>>(0); }\nGO(b)",
      "may paste the name 'k_b'");
  EXPECT_OBSTACLE(Both + run() + Fragment +
                      "//--- load.py\nimport pycuda\nget('k_b')",
                  "'k_b' is named in a string");
  // A build picks the kernel.
  EXPECT_NE(obstacle(Both +
                     "#ifndef S\n#define S a\n#endif\n#define J(s) k_##s\n"
                     "#define PICK(s) J(s)\n" +
                     run("PICK(S)<<<1, 1>>>(p);") + Fragment),
            "");
}

TEST(Fragments, NeedEachInclusionToBeCertain) {
  const std::string
      Pasting = "#define J2(a, b) a##_##b\n#define J(a, b) J2(a, b)\n"
                "#define FN(n) J(n, S)\n$T\n",
      Second = "#include \"k.h\"\n#undef S\n#define S b\n#include \"k.h\"\n";
  EXPECT_EQ(obstacle(Pasting + "#define S a\n" + Second + run() + Fragment),
            "");
  EXPECT_NE(obstacle(Pasting + "#ifndef S\n#define S a\n#endif\n" + Second +
                     run() + Fragment),
            "");
  EXPECT_NE(obstacle(Pasting +
                     "#if FLAG\n#define S c\n#else\n#define S a\n#endif\n" +
                     Second + run() + Fragment),
            "");
  EXPECT_NE(
      obstacle(Both +
               "#define FN(n) n##_c\n#define FILE \"k.h\"\n#include FILE\n" +
               run() + Fragment),
      "");
}

TEST(Fragments, TakeASwitchAsOffOnlyIfNoBuildSetsIt) {
  const std::string
      Main = "$T\n#include \"k.h\"\n#define B\n#include \"k.h\"\n" + run(),
      Heads = "//--- k.h\n#ifdef B\n__global__ void k_b(float *p)\n#else\n"
              "__global__ void k_a(float *p)\n#endif\n{ *p = $F; }\n";
  EXPECT_EQ(obstacle(Main + Heads), "");
  EXPECT_NE(obstacle(Main + Heads + "//--- Makefile\nFLAGS = -DB\n"), "");
  EXPECT_NE(obstacle("#ifdef B\nint b;\n#endif\n" + Main + Heads), "");
}

TEST(Fragments, KeepTheGlobalIfAHeadIsNeverTaken) {
  EXPECT_NE(obstacle("$T\n#define N 1\n#include \"k.h\"\n#undef N\n#define N "
                     "2\n#include \"k.h\"\n" +
                     run() +
                     "//--- k.h\n#if N == 1\n__global__ void k_a(float *p)\n"
                     "#elif N == 2\n__global__ void k_b(float *p)\n#else\n"
                     "__global__ void k_c(float *p)\n#endif\n{ *p = $F; }\n"),
            "");
}

TEST(Fragments, NeedTheSameEditsInEachCopy) {
  // Only the first inclusion's helper fetches.
  EXPECT_OBSTACLE(
      "$T __device__ float get_a() { return $F; }\n"
      "__device__ float get_b() { return 0; }" +
          include("a") + include("b") + run() +
          "//--- k.h\n__global__ void FN(k)(float *p) { *p = FN(get)(); }\n",
      "need different edits");
  // The fragment has no words for the texture.
  EXPECT_OBSTACLE(
      "texture<float> t, u; __device__ float get_a() { return $F; }\n"
      "__device__ float get_b() { return tex1Dfetch(u, 0); }" +
          include("a") + include("b") + run("cudaBindTexture(0, u, p);") +
          "//--- k.h\n__global__ void FN(k)(float *p) { *p = FN(get)(); }\n",
      "need different edits");
}

TEST(Fragments, DoNotHideWhatTheLinkerMerges) {
  auto With = [](const std::string &Linkage) {
    return include("a") + "void one(float *p) { go(p); }\n//--- other.cu" +
           include("b") +
           "void two(float *p) { go(p); }\n//--- k.h\nstatic texture<float> "
           "t;\n"
           "__global__ void FN(k)(float *p) { *p = $F; }\n" +
           Linkage + " void go(float *p) { $B; FN(k)<<<1, 1>>>(p); }\n";
  };
  EXPECT_EQ(obstacle(With("static")), "");
  EXPECT_NE(obstacle(With("inline")), "");
}

TEST(Fragments, MayGuardTheirOwnHelpers) {
  const std::string
      Main =
          "$T\n#define S a\n#include \"k.h\"\n#define S b\n#include \"k.h\"\n" +
          run(),
      Guarded = "//--- k.h\n#ifndef J\n#define J2(a, b) a##_##b\n"
                "#define J(a, b) J2(a, b)\n#endif\n"
                "__global__ void J(k, S)(float *p) { *p = $F; }\n#undef S\n";
  EXPECT_EQ(obstacle(Main + Guarded), "");
  EXPECT_NE(obstacle("#include \"absent.h\"\n" + Main + Guarded), "");
}

} // namespace
} // namespace texmigrate
