// Code that has nothing to do with a texture does not cost it its form.

#include "Convert.h"

namespace texmigrate {
namespace {

// clang-format off

const std::string Kernel = "$T float *p; __global__ void k(float *out, int n) { *out = $F; } void (*hook)();\n";

/// Whether the launch stays as it was, but for the handle.
bool passesInPlace(const std::string &Classes, const std::string &Body) {
  const Converted Done = convert(Kernel + Classes + " void run(Buffer b) { $B; " + Body + " }");
  return !Done.Cause && Done.Text.find("out = b") == std::string::npos && Done.Text.find("n = ") == std::string::npos;
}

TEST(LargeTree, FollowsOnlyTheMethodThatAnArgumentCalls) {
  const std::string Buffer = "struct Buffer { float *p; float *ptr() const { return p; } };\n";
  for (const char *Other : {"struct Image { float *ptr() { hook(); return 0; } };",
                            "#define API\nclass API Image { float *ptr(); }; float *Image::ptr() { hook(); return 0; }",
                            "struct Image { Image *operator->() { hook(); return this; } };"}) {
    EXPECT_TRUE(passesInPlace(Buffer + Other, "k<<<1, 1>>>(b.ptr(), 1);")) << Other;
    EXPECT_TRUE(passesInPlace(Buffer + Other, "unknown n; k<<<1, 1>>>(b.ptr(), n);")) << Other;
  }
  for (const char *Own : {"struct Buffer { float *ptr() { $B; return p; } };",
                          "struct Base { float *ptr() { $B; return p; } }; struct Buffer : Base {};",
                          "struct Buffer { float *ptr(); }; typedef Buffer Alias; float *Alias::ptr() { $B; return p; }"}) {
    EXPECT_FALSE(passesInPlace(Own, "k<<<1, 1>>>(b.ptr(), 1);")) << Own;
    EXPECT_FALSE(passesInPlace(Own, "unknown n; k<<<1, 1>>>(b.ptr(), n);")) << Own;
  }
}

TEST(LargeTree, SeesAClassBehindItsExportMacro) {
  const Converted Done = convert(Kernel + "#define API\nclass API Source { public: operator float *() { $B; return p; } };\n"
                                 "template <int N> void run(Source s) { k<<<1, 1>>>(s, unknown); }");
  EXPECT_EQ(Done.Text.find("(s, unknown, t.object())"), std::string::npos) << Done.Text;
}

TEST(LargeTree, IgnoresAHostMethodOfTheSameName) {
  auto With = [](const std::string &Method) {
    return why("$T struct S { __device__ float read(int) { return $F; } }; __global__ void k(float *p) { *p = S().read(1); } $R\n"
               "struct File { " + Method + " };\n");
  };
  EXPECT_EQ(With("virtual void read(Node n);"), std::nullopt);
  EXPECT_EQ(With("template <class U> static U load(U *u) { u->read(1); }"), std::nullopt);
  EXPECT_EQ(With("template <class U> __device__ U load(U *u) { u->read(1); }"), Why::NameNotUnderstood);
}

TEST(LargeTree, TakesAGeneratedHeaderForWhatItsTemplateHolds) {
  const std::string Program = "#include \"config.h\"\n$T __device__ float f(int) { return $F; } __global__ void k(float *p) { *p = f(1u); } $R\n//--- config.h.in\n";
  EXPECT_EQ(why(Program + "#undef HAVE_MPI\n"), std::nullopt);
  EXPECT_EQ(why(Program + "__device__ float f(unsigned);\n"), Why::LibraryMayOverload);
  EXPECT_EQ(why(Program + "#include <@EXTRA@>\n"), Why::LibraryMayOverload);
}

TEST(LargeTree, TakesAMembersDefinitionForNoStandIn) {
  EXPECT_EQ(convert("#ifdef ON\ntemplate <class U> struct S { static texture<U> t; };\ntemplate <class U> texture<U> S<U>::t;\n#endif\n"
                    "void set(textureReference *r) { r->normalized = 1; }\n#ifdef ON\n"
                    "__global__ void k(float *p) { *p = tex1Dfetch(S<float>::t, 0); }\n"
                    "void run(float *p) { cudaBindTexture(0, S<float>::t, p); set(&S<float>::t); k<<<1, 1>>>(p); }\n#endif\n").Takes, Form::Global);
}

} // namespace
} // namespace texmigrate
