// The ways by which a handle reaches a fetch, each beside the nearest program
// for which it must not.

#include "Convert.h"

namespace texmigrate {
namespace {

std::string converted(const std::string &Program) {
  return convert(Program).Text;
}

#define EXPECT_HAS(Program, Part)                                              \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, Part, converted(Program))

// clang-format off

TEST(Threading, ChangesAnExternCKernelThatOnlyTheTreeLaunches) {
  EXPECT_HAS("$T extern \"C\" $K $R", "t.object()");
  EXPECT_EQ(why("$T extern \"C\" __attribute__((visibility(\"default\"))) $K $R"), Why::Exported);
  EXPECT_HAS("$T extern \"C\" { $K } $R", "t.object()");
  EXPECT_HAS("$T extern \"C\" $K void run(float *p) { $B; auto f = k; f<<<1, 1>>>(p); }", "t.object()");
  EXPECT_HAS("$T extern \"C\" $K void run(float *p) { $B; void *all[] = {&p}; cudaLaunchKernel((void *)k, 1, 1, all); }", "t.object()");
  EXPECT_EQ(why("$T extern \"C\" $K void run(float *p) { $B; }"), Why::ExternC);
  for (const char *Other : {"const char *name = \"k\";", "\n//--- host.c\nvoid k(float *); void *address = k;", "\n//--- host.py\nlibrary.k\n"})
    EXPECT_EQ(why(std::string("$T extern \"C\" $K $R ") + Other), Why::ExternC) << Other;
}

TEST(Threading, LetsALambdaCaptureTheHandle) {
  EXPECT_HAS("$T __global__ void k(float *p) { *p = [&] { return [=](int) { return $F; }(0); }(); } $R", "t.object()");
  EXPECT_EQ(why("$T __global__ void k(float *p) { *p = [] { return [=] { return $F; }(); }(); } $R"), Why::Lambda);
}

TEST(Threading, ChangesATemplateThatOnlyDeviceCodeSpecializes) {
  const std::string Template = "$T template <class U> U f(int); template <> __device__ float f(int) { return $F; }"
                               "__global__ void k(float *p) { *p = f<float>(0); } $R";
  EXPECT_HAS(Template, "f<float>(0, t)");
  EXPECT_EQ(why(Template + "template <> int f(int) { return 0; }"), Why::AlsoOnHost);
  EXPECT_EQ(why(Template + "int onHost() { return f<int>(0); }"), Why::AlsoOnHost);
}

TEST(Threading, GrowsAListThatAlwaysHasAnItem) {
  EXPECT_HAS("$T __global__ void k(\n#ifdef A\nint a,\n#endif\nfloat *p) { *p = $F; } $R", "cudaTextureObject_t t)");
  EXPECT_HAS("$T __global__ void k(\n#ifdef A\nint a,\n#endif\nfloat *p = 0) { *p = $F; } $R", "t,\n#ifdef A");
}

TEST(Threading, TellsMethodsApartByTheirNumberOfArguments) {
  const std::string Text = converted(
      "$T struct A { __device__ float get() { return $F; } }; struct B { __device__ float get(int) { return 0; } };"
      "template <int> __global__ void k(float *p) { A a; B b; *p = a.get() + b.get(1); } void run(float *p) { $B; k<0><<<1, 1>>>(p); }");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "a.get(t) + b.get(1);", Text);
}

TEST(Threading, KnowsATextureIsDeclaredWhereItWasBound) {
  const std::string Guarded = "#define ON\n#ifdef ON\ntypedef float F; texture<F> t;\n#endif\n$K";
  EXPECT_EQ(why(Guarded + "$R"), std::nullopt);
  EXPECT_EQ(why(Guarded + "void run(float *p) {\n#ifdef ON\n$B;\n#endif\nk<<<1, 1>>>(p); }"), Why::NotDeclaredAtLaunch);
}

TEST(Threading, FollowsAFunctorThroughTemplateArguments) {
  const std::string Start = "$T struct Read { __device__ float operator()(int) { return $F; } };"
                            "struct Zero { __device__ float operator()(int) { return 0; } };";
  const std::string Kernel = "template <class R> __global__ void k(float *p) { R read; *p = read(1); }"
                             "template <int, class G> void run(float *p) { $B; k<G><<<1, 1>>>(p); }";
  EXPECT_HAS(Start + Kernel + "void all(float *p) { run<0, Read>(p); run<0, Zero>(p); }", "(int, cudaTextureObject_t /*t*/)");
  EXPECT_EQ(why(Start + Kernel + "void all(float *p) { run<0, Read>(p); run<0, Library>(p); }"), Why::FunctorPassedOn);
  EXPECT_EQ(why(Start + "template <class R> __global__ void k(float *p) { R read; use(read); }"
                        "void run(float *p) { $B; k<Read><<<1, 1>>>(p); }"), Why::FunctorPassedOn);
}

TEST(Threading, FollowsOnlyTheConversionsThatMayApply) {
  auto Launching = [](const std::string &Class, const std::string &Parameter, const std::string &Given) {
    return why("$T float *p;" + Class + "template <class U> __global__ void k(" + Parameter + ", U) { $F; }"
               "template <class U> void run(" + Given + " a) { return k<U><<<1, 1>>>(a, 0); }");
  };
  const std::string WithOperator = "struct S { operator int() { $B; return 0; } };";
  EXPECT_EQ(Launching(WithOperator, "int", "int"), std::nullopt);
  EXPECT_EQ(Launching(WithOperator, "int", "S"), Why::ArgumentMayRebind);
  EXPECT_EQ(Launching(WithOperator + "typedef S Same;", "int", "Same"), Why::ArgumentMayRebind);
  EXPECT_EQ(Launching(WithOperator + "struct D : S {};", "int", "D"), Why::ArgumentMayRebind);
  EXPECT_EQ(Launching(WithOperator, "int", "U"), Why::ArgumentMayRebind);
  EXPECT_EQ(Launching("struct S { S(int, int) { $B; } };", "S", "S"), std::nullopt);
  EXPECT_EQ(Launching("struct S { S(int, int = 0) { $B; } };", "S", "int"), Why::ArgumentMayRebind);
}

TEST(Threading, AddsTheHandleToAnArrayOfArguments) {
  auto With = [](const std::string &Between) {
    return "$T $K void run(float *p, cudaStream_t s) { $B; void *all[] = {&p}; " + Between + "cudaLaunchKernel((void *)k, 1, 1, all, 0, s); }";
  };
  EXPECT_HAS(With(""), "cudaTextureObject_t tObject = t.object(s); void *all[] = {&p, &tObject};");
  EXPECT_HAS(With("s = 0; "), "t.object();");
  for (const char *Between : {"t.normalized = 1; ", "$B; ", "cudaSetDevice(1); ", "while (p) { $B; } "}) {
    EXPECT_HAS(With(Between), "cudaTextureObject_t tObject; void *all[] = {&p, &tObject};");
    EXPECT_HAS(With(Between), "tObject = t.object(s); cudaLaunchKernel");
  }
  for (const char *Between : {"while (p) ", "again: ", "all[0] = 0; ", "$B, "})
    EXPECT_EQ(why(With(Between)), Why::NotCalledDirectly) << Between;
}

TEST(Threading, TakesAHostGlobalsInitializerForHostCode) {
  EXPECT_EQ(why("$T const textureReference *all[] = {&t}; $K $R"), std::nullopt);
  EXPECT_EQ(why("$T struct Binder { Binder(texture<float> &); }; Binder binder(t); $K $R"), std::nullopt);
  EXPECT_EQ(why("$T constexpr auto *same = &t; $K $R"), Why::NameNotUnderstood);
}

TEST(Threading, PassesAPlainHandleUnlessAnOverloadCouldTakeIt) {
  const std::string Start = "$T __device__ float f(int) { return $F; }", End = "__global__ void k(float *p) { *p = f(0); } $R";
  EXPECT_HAS(Start + "__device__ float f(float) { return 0; }" + End, "f(int, cudaTextureObject_t t)");
  EXPECT_HAS(Start + "__device__ float f(int, long) { return 0; }" + End, "f(int, texshim::Texture<float> t)");
}

TEST(Threading, TakesAnotherClassesMethodForNoOverload) {
  const std::string Other = "$T struct A { __device__ float f(int, long) { return 0; } };",
                    Rest = "__device__ float f(int) { return $F; } }; __global__ void k(float *p) { B b; *p = b.f(0); } $R";
  EXPECT_HAS(Other + "struct B : A {" + Rest, "f(int, cudaTextureObject_t t)");
  EXPECT_HAS("$T struct A { __device__ float f(int, long = 0) { return 0; } }; struct B {" + Rest, "texshim::Texture<float> t");
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "cudaTextureObject_t", convert(Other + "struct B : A { using A::f;" + Rest).Text);
}

TEST(Threading, SpellsATypedHandleWithoutItsDefaults) {
  EXPECT_HAS("texture<float, 1, cudaReadModeElementType> t; template <class U> __device__ float f(U u) { return tex1Dfetch(u, 0); }"
             "__global__ void k(float *p) { *p = f(t); } $R", "texshim::Texture<float> t)");
}

// clang-format on

} // namespace
} // namespace texmigrate
