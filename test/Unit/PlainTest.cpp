// Output without the shim: which way a texture takes, and how calls are
// spelled.

#include "Convert.h"

namespace texmigrate {
namespace {

/// The converted text, which must have left nothing.
std::string plain(const std::string &Code) {
  const Converted Done = convert(Code, withoutShim);
  EXPECT_EQ(Done.Refusals, std::vector<Why>()) << Code;
  return Done.Text;
}

#define EXPECT_HAS(Code, Part)                                                 \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, Part, plain(Code))

#define ARRAY_RUN(Before, After)                                               \
  "texture<float, 2> t; __global__ void k(float *p) { *p = tex2D(t, 0, 0); "   \
  "}\n"                                                                        \
  "void run(float *p, cudaArray_t a) { " Before                                \
  " cudaBindTextureToArray(t, a); k<<<1, 1>>>(p); " After " }"

// clang-format off
TEST(Plain, LeavesAGlobalWhoseLauncherTheLinkerMerges) {
  const std::string Unit = "#include \"t.h\"\n";
  const std::string Body = "(float *p) { attach(p); Filter().run(p); }\n";
  EXPECT_EQ(convert(Unit + "void a" + Body + "//--- other.cu\n" + Unit + "void b" + Body + "//--- t.h\nstatic $T static $K\n"
                    "inline void attach(float *p) { $B; }\nstruct Filter { void run(float *p) { k<<<1, 1>>>(p); } };", withoutShim).Takes,
            Form::Refused);
}

TEST(Plain, NamesARegistrationAfterItsGlobal) {
  const std::string Rest = "$K $R void *address = (void *)k;";
  EXPECT_EQ(convert("$T" + Rest, withoutShim).Takes, Form::Global);
  EXPECT_EQ(convert("namespace n { extern $T}\ntexture<float> n::t; using namespace n;" + Rest, withoutShim).Takes, Form::Refused);
}

TEST(Plain, TakesTheHelperWhereALocalObjectCouldDiffer) {
  EXPECT_HAS(ARRAY_RUN("", ""), "cudaCreateTextureObject(&t,");
  for (const char *Code : {
    "texture<float> t, u; $K $R",
    "$T $K void run(float *p) { if (p) $B; k<<<1, 1>>>(p); }",
    ARRAY_RUN("", "t.normalized = 1;"),
    "$T $K void run(cudaArray_t a) { cudaBindTextureToArray(t, a, format(a)); }",
    "$T $K void run() { float *p; cudaMalloc(&p, 16); t.normalized = 1; cudaBindTexture(0, t, p); k<<<1, 1>>>(p); }",
    "$T $K void run(float *p) { t.addressMode[1] = cudaAddressModeBorder; $B; }",
    "$T $K void attach(float *p) { $B; } void run(float *p) { k<<<1, 1>>>(p); }",
    ARRAY_RUN("", "if (p) return; cudaUnbindTexture(t);"),
    ARRAY_RUN("", "cudaSetDevice(1); cudaUnbindTexture(t);"),
    ARRAY_RUN("int tSampler;", ""),
    "$T $K void run(cudaArray_t *a) { cudaBindTextureToArray(t, *a++); }",
    "$T $K void run(float *p, size_t *o) { cudaBindTexture(o, t, p); }",
    "$T $K void run(float *q) { float *p; cudaMalloc(&p, 16); exchange(p, q); $B; }",
  })
    EXPECT_HAS(Code, "static BoundCudaTexture<float");
}

TEST(Plain, TakesTheHelperWhereAMacroMaySkipTheDestroy) {
  for (const std::string Jump : {"continue", "break", "return", "throw 1"})
    EXPECT_HAS("#define LEAVE " + Jump + "\n#define LEAVE_IF(c) if (c) LEAVE\n"
               ARRAY_RUN("for (;;) {", "LEAVE_IF(p); cudaUnbindTexture(t); }"), "t.bindArray(a);");
  EXPECT_HAS("#define NEXT continue\n" ARRAY_RUN("for (;;) {", "for (;;) { NEXT; } cudaUnbindTexture(t); }"), "cudaCreateTextureObject(&t,");
  EXPECT_HAS("#define TRY(c) do { if (c) break; } while (0)\n" ARRAY_RUN("", "TRY(p);"), "cudaCreateTextureObject(&t,");
}

TEST(Plain, TakesTheHelperWhereTheBlockIsNotWhatItSeems) {
  const std::string Bind = "cudaBindTextureToArray(t, a)", Launch = "k<<<1, 1>>>(p);";
  auto Running = [](const std::string &Body) { return "\n$T $K void run(float *p, cudaArray_t a) {" + Body + "}"; };
  for (const std::string &Code : {
    Running(Bind + ";" + Launch + "\n#ifdef QUICK\nreturn;\n#endif\n"),
    Running("\n#ifdef ON\n" + Bind + ";" + Launch + "\n#endif\n"),
    Running(Bind + ";" + Launch + "\n#ifdef WAIT\ncudaDeviceSynchronize();\n#endif\n"),
    Running(Bind + ";" + Launch + "\n#include \"leave.inc\"\ncudaUnbindTexture(t);") + "\n//--- leave.inc\nreturn;",
    Running("int axis = 0; t.addressMode[axis] = cudaAddressModeWrap;" + Bind + ";" + Launch),
    Running(Bind + "; if (p) run(0, 0);" + Launch + "cudaUnbindTexture(t);"),
    Running("static cudaError_t once = " + Bind + ";" + Launch),
    "#define TRY(c) if (c) goto done" + Running("TRY(p);" + Bind + ";" + Launch + "cudaUnbindTexture(t); done:;"),
    "#define FIRST(x) if (!calls++) x\nint calls;" + Running("FIRST(" + Bind + ");" + Launch),
    "#define DEBUG(x)" + Running(Bind + ";" + Launch + "DEBUG(cudaUnbindTexture(t));"),
    "#define DEBUG(x) x" + Running("DEBUG(t.normalized = 1);" + Bind + ";" + Launch),
    "#define GROW n *= 2" + Running("int n = 4; float *q; cudaMalloc(&q, n); GROW; cudaBindTexture(0, t, q);" + Launch),
    "void test() { throw 1; }" + Running(Bind + ";" + Launch + "test(); cudaUnbindTexture(t);"),
  })
    EXPECT_HAS(Code, "static BoundCudaTexture<float");
  EXPECT_HAS(Running(Bind + ";" + Launch + "\n#ifdef OWN\ncudaFreeArray(a);\n#endif\nreturn;"), "#endif\ncudaDeviceSynchronize();");
}

TEST(Plain, CallsAMemberOfWhateverIsGiven) {
  EXPECT_HAS("$T $K $R", "{ t.bind(p); k<<<1, 1>>>(p, t.object()); }");
  EXPECT_HAS("$T $K $R void f(size_t *o, float *p) { cudaBindTexture(o, t, p, 4); }", "t.bindUnaligned(o, p, 4);");
  EXPECT_HAS("$T $K $R void f(float *p, cudaChannelFormatDesc d) { cudaBindTexture(NULL, &t, p, &d, 4); }", "t.bind(p, d, 4);");
  EXPECT_HAS("$T $K $R void f(textureReference &r, float *p) { cudaBindTexture(0, &r, p, &r.channelDesc, 4); }",
             "f(BoundCudaTextureBase &r, float *p) { r.bind(p, 4); }");
  EXPECT_HAS("$T $K $R void f(const textureReference *r) { cudaUnbindTexture(r); }", "{ r->unbind(); }");
  EXPECT_HAS("$T $K $R void f(texture<float> *r, float *p) { cudaBindTexture(0, *r, p); }", "{ r->bind(p); }");
  EXPECT_HAS("$T $K $R template <class T> void f(T &r) { cudaUnbindTexture(r); }", "{ r.unbind(); }");
  EXPECT_HAS("$T texture<float> u; $K $R void f(bool b, float *p) { cudaBindTexture(0, b ? t : u, p); }", "(b ? t : u).bind(p);");
  EXPECT_HAS("#define DROP(x) cudaUnbindTexture(x)\n$T $K $R void f() { DROP(t); }", "#define DROP(x) (x).unbind()");
}

TEST(Plain, CastsAConstantArrayForALocalObject) {
  EXPECT_HAS("cudaArray_const_t other;\n" ARRAY_RUN("", ""), "tResource.res.array.array = (cudaArray_t)(a);");
}

TEST(Plain, UsesOneWayInAFile) {
  EXPECT_HAS("texture<float> u; void f(float *p) { cudaBindTexture(0, u, p); }\n" ARRAY_RUN("", ""), "t.bindArray(a);");
}

TEST(Plain, MakesAGlobalOfWhatCannotBeAParameter) {
  EXPECT_HAS("$T $K void run(float *p) { $B; }\nvoid *exported() { return (void *)k; }",
             "__device__ __constant__ BoundCudaTexture<float> t = BoundCudaGlobal();\nBOUND_CUDA_GLOBAL(t);");
  EXPECT_HAS("$T $K void run(float *p) { $B; t.normalized = 1; }\nvoid *exported() { return (void *)k; }", "updateBoundCudaGlobal(t);");
}

TEST(Plain, MakesAGlobalOfAParameterThatFailsItsCheck) {
  EXPECT_HAS("$T struct Big { char bytes[4090]; }; __global__ void k(Big) { $F; } void run(float *p) { $B; k<<<1, 1>>>(Big()); }", "BOUND_CUDA_GLOBAL(t);");
}

TEST(Plain, LeavesATextureThatALoadedLibraryMayBind) {
  EXPECT_EQ(convert("$T $K $R void f(void *library) { ((void (*)(textureReference *))dlsym(library, \"attach\"))(&t); }", withoutShim).Refusals,
            std::vector{Why::DependsOnLinkage});
}

TEST(Plain, NamesLocalsInTheTexturesCase) {
  EXPECT_HAS("texture<float, 2> in_tex; __global__ void k() { tex2D(in_tex, 0, 0); }\n"
             "void run(cudaArray_t a) { cudaBindTextureToArray(in_tex, a); k<<<1, 1>>>(); }", "(&in_tex, &in_tex_resource, &in_tex_sampler, NULL)");
}
TEST(Plain, LeavesWithAStaticMemberOnlyWhatItMayReach) {
  auto Beside = [](const std::string &More) {
    return convert("$T $K void attach(const textureReference *any, float *p) { cudaBindTexture(0, any, p, &any->channelDesc, 4); }"
                   "void run(float *p) { attach(&t, p); k<<<1, 1>>>(p); }"
                   "template <class T> struct Own { typedef texture<T> Type; static Type ref;"
                   "  static void bind(T *p) { cudaBindTexture(0, ref, p); } };"
                   "template <class T> typename Own<T>::Type Own<T>::ref;"
                   "__global__ void own(float *p) { *p = tex1Dfetch(Own<float>::ref, 0); }" + More, withoutShim).Takes;
  };
  EXPECT_EQ(Beside("struct Other { int &ref(int); }; int twice(int ref) { return 2 * ref; }"), Form::Parameter);
  for (const char *Use : {"void use(float *p) { attach(&Own<float>::ref, p); }",
                          "struct Derived : Own<float> { void use(float *p) { attach(&ref, p); } };",
                          "struct Derived : Own<float> { void use(float *); }; void Derived::use(float *p) { attach(&ref, p); }"})
    EXPECT_EQ(Beside(Use), Form::Refused) << Use;
}

// clang-format on

} // namespace
} // namespace texmigrate
