// A smallest program for each reason in Support/Reasons.def.

#include "Convert.h"

namespace texmigrate {
namespace {

struct Case {
  Why Expected;
  const char *Code;
  void (*Adjust)(ConvertOptions &) = nullptr;
};

#define CALLS_F "__global__ void k(float *p) { *p = f(0); } $R"

// clang-format off
const Case Cases[] = {
  {Why::GlobalAskedFor, "$T $K $R", asGlobal},
  {Why::StaticMember, "struct S { static texture<float> t; }; __global__ void k(float *p) { *p = tex1Dfetch(S::t, 0); }"},
  {Why::NamesakeOfStaticMember, "$T struct S { static texture<float> t; }; $K $R"},
  {Why::DeclaredByMacro, "#define D(n) texture<float> n;\nD(t) $K $R"},
  {Why::Array, "texture<float> t[2]; __global__ void k(float *p) { *p = tex1Dfetch(t[0], 0); }"},
  {Why::SeveralNamespaces, "namespace a { $T $K $R } namespace b { $T $K $R }"},
  {Why::SharedWithOtherPlatform, "#ifdef AMD\n#include <hip/hip_runtime.h>\n#endif\n$T $K"},
  {Why::FoundByScript, "$T $K //--- run.py\nimport texshim\nmodule.get_texref(\"t\")"},
  {Why::FoundByDriverHost, "$T $K //--- host.cpp\nvoid f() { cuModuleGetTexRef(&r, m, \"t\"); }"},
  {Why::BoundElsewhere, "$T $K"},

  {Why::IncludesTooDeep, "#include \"main.cu\"\n$T $K $R"},
  {Why::MissingHeaderMayUseIt, "$T $K $R#include \"later.h\""},
  {Why::MissingHeaderMayDefineMacro, "#include \"gone.h\"\n$T __global__ void k(float *p) { *p = $F + read; } $R"},
  {Why::NameNotUnderstood, "$T struct S { __device__ float f() { return $F; } };\ntemplate <class U> __global__ void k(U u) { u.f(); } void run(float *p) { $B; }"},
  {Why::NameMayBePasted, "#define J(a, b) a##b\n$T __global__ void k2(float *p) { *p = $F; } void run(float *p) { $B; J(k, 2)<<<1, 1>>>(p); }"},
  {Why::MacroHasName, "$T#define t t\n$K $R"},

  {Why::NameHasTwoMeanings, "$T __device__ float f(int) { return $F; } __global__ void k(float *p) { int t = f(0); } $R"},
  {Why::AddressOnDevice, "$T __global__ void k(float *p) { *p = tex1Dfetch(*&t, 0); } $R"},
  {Why::QualifiedInMacro, "$T#define READ tex1Dfetch(::t, 0)\n__global__ void k(float *p) { *p = READ; } $R"},
  {Why::ReturnedByReference, "$T __device__ texture<float> &f(int) { return t; } __global__ void k(float *p) { f(0); } $R"},
  {Why::TemplateArgument, "$T $K $R template <texture<float> &> void g(); void h() { g<t>(); }"},
  {Why::NoLaunchOfItsOwn, "$T $K $R float onHost() { return $F; }"},
  {Why::TypeNotKnown, "__device__ float f(int, int = 0);\ntypedef float real; texture<real> t; __device__ float f(int, int) { return $F; }" CALLS_F},

  {Why::Lambda, "$T __global__ void k(float *p) { *p = [] { return $F; }(); } $R"},
  {Why::Lambda, "$T __device__ auto f() { return [&] { return $F; }; } __global__ void k(float *p) { *p = f()(); } $R"},
  {Why::Lambda, "$T void run(float *p) { $B; each([=] __device__() { *p = $F; }); }"},
  {Why::Constructor, "$T struct S { float x; __device__ S() { x = $F; } }; $K $R"},
  {Why::Operator, "$T struct S { __device__ float operator[](int) { return $F; } }; $K $R"},
  {Why::FunctorPassedOn, "$T struct S { __device__ float operator()() { return $F; } }; $K $R void g() { apply(S()); }"},
  {Why::Virtual, "$T struct S { __device__ virtual float f() { return $F; } }; $K $R"},
  {Why::ExternC, "$T extern \"C\" $K $R const char *name = \"k\";"},
  {Why::ExternC, "$T extern \"C\" $K void run(float *p) { $B; }"},
  {Why::ExternC, "$T extern \"C\" $K $R //--- host.c\nvoid (k)(float *);"},
  {Why::Exported, "#ifdef _WIN32\n#define SHOWN __declspec(dllexport)\n#else\n#define SHOWN\n#endif\n$T SHOWN $K $R"},
  {Why::AlsoOnHost, "$T __host__ __device__ float f(int) { return $F; }" CALLS_F},
  {Why::FunctionMadeByMacro, "$T#define MAKE(n) __global__ void n(float *p) { *p = $F; }\nMAKE(k) $R"},
  {Why::ListSplitByBranch, "$T __global__ void k(\n#ifdef A\nint *p\n#else\nfloat *p\n#endif\n) { *p = $F; } $R"},
  {Why::ListMadeByMacro, "$T $K#define GO(...) k<<<1, 1>>>(__VA_ARGS__)\nvoid run(float *p) { $B; GO(p); }"},
  {Why::NotCalledDirectly, "$T $K $R void *address = (void *)k;"},
  {Why::CalledWithoutName, "$T struct S { __device__ float f() { return $F; } }; $K $R"},
  {Why::LibraryMayOverload, "$T __device__ float erfcx(int) { return $F; } __global__ void k(float *p) { *p = erfcx(0.5); } $R"},
  {Why::SeveralTemplates, "$T namespace a { template <class U> __device__ float f(U) { return $F; } }\n"
                          "template <class U> __device__ float f(U) { return 0; } template __device__ float f<int>(int); $K $R"},
  {Why::NamedInString, "$T $K $R //--- load.py\nimport pycuda\nmodule.get_function('k')"},
  {Why::UsedOutsidePaths, "$T $K $R#include \"go.gen\"\n//--- go.gen\nvoid go() { k<<<1, 1>>>(0); }\n//--- .gitignore\n*.gen"},
  {Why::UsedWithoutTexture, "$T $K $R //--- other.cpp\nvoid k(float *); void *address = (void *)k;"},
  {Why::CallerHasOwnCopy, "#include \"t.h\"\n$K //--- t.h\nstatic $T __global__ void k(float *);\n//--- other.cu\n#include \"t.h\"\n$R"},
  {Why::MergedByLinker, "#include \"t.h\"\n$K void go(float *p) { attach(p); k<<<1, 1>>>(p); } //--- t.h\n$T inline void attach(float *p) { $B; }\n"
                        "//--- other.cu\n#include \"t.h\"\nvoid f() { attach(0); }"},

  {Why::LaunchedFromDevice, "$T $K $R __global__ void outer() { k<<<1, 1>>>(0); }"},
  {Why::NotDeclaredAtLaunch, "__global__ void k(float *); void early() { k<<<1, 1>>>(0); } typedef float Late; texture<Late> t; $K $R"},
  {Why::ArgumentMayRebind, "$T $K float *attach(float *p) { $B; return p; } void run(float *p) { return k<<<1, 1>>>(attach(p)); }"},
  {Why::ObjectMayBeStale, "$T struct S { __device__ float operator[](int) const { return $F; } }; __global__ void k(S s) { s[0]; }\n"
                          "void run(float *p) { const S s{}; $B; k<<<1, 1>>>(s); }"},
  {Why::OpenMpListsVariables, "$T $K void run(float *p) { $B;\n#pragma omp parallel default(none) shared(p)\nk<<<1, 1>>>(p); }"},
  {Why::ParametersFailCheck, "$T struct Big { char bytes[4090]; }; __global__ void k(Big) { $F; } void run(float *p) { $B; k<<<1, 1>>>(Big()); }"},

  {Why::NotOneGlobal, "struct S { $T };", withoutShim},
  {Why::FormatNotPlain, "$T $K void run(float *p, cudaChannelFormatDesc *f) { cudaBindTexture(0, &t, p, f, 4); }", withoutShim},
  {Why::NameTaken, "$T $K $R //--- other.cpp\nstruct BoundCudaSlot {};", withoutShim},
  {Why::DependsOnLinkage, "#include \"t.h\"\n$K $R //--- t.h\nextern $T //--- other.cu\n#include \"t.h\"\nvoid f(float *p) { $B; }", withoutShim},
  {Why::BindSplitByDirective, "$T $K void run(float *p) { cudaBindTexture(\n#ifdef A\n0,\n#else\nNULL,\n#endif\nt, p); }", withoutShim},
  {Why::HelperNeedsCxx11, "$T $K $R //--- Makefile\nNVCCFLAGS = -std=c++03", withoutShim},
  {Why::StreamMayBeCaptured, "$T $K $R //--- graph.cpp\nvoid f() { cudaStreamBeginCapture(s, mode); }", withoutShim},
  {Why::NameTaken, "#define bind(a) a\n$T $K $R", withoutShim},
  {Why::NeedsTypedHandle, "texture<float, 2> t; __device__ float f(int, int = 0) { return tex2Dgather(t, 0, 0).x; }" CALLS_F, withoutShim},
  {Why::NeedsTypedHandle, "surface<void> t; __global__ void k(float *p) { surf1Dwrite(*p, t, 0); } void run(cudaArray_t a) { cudaBindSurfaceToArray(t, a); k<<<1, 1>>>(0); }", withoutShim},
  {Why::NoCounterpart, "$T $K void run(float *p, size_t *o) { cudaGetTextureAlignmentOffset(o, t); }", withoutShim},
  {Why::OperandNotPlain, "#define DROP(x) cudaUnbindTexture(x)\n$T $K $R void f() { DROP(t); DROP(&t); }", withoutShim},
  {Why::OperandNotPlain, "#define DROP cudaUnbindTexture\n$T $K $R void f() { DROP(t); }", withoutShim},
  {Why::OperandNotPlain, "$T $K $R void attach(texture<float> copy, float *p) { cudaBindTexture(0, copy, p); } void f() { attach(t, 0); }", withoutShim},
  {Why::WouldWaitForDevice, "$T $K $R void f(cudaStream_t s) { cudaStreamCreate(&s); cudaLaunchHostFunc(s, 0, 0); }", withoutShim},

  {Why::FileNotEditable, "#include \"t.h\"\n$K $R //--- t.h\n$T //--- .gitignore\nt.h"},
  {Why::TakerNotSeen, "#include \"gone.h\"\n$T $K void run() { attach(&t); }"},
  {Why::DefinitionNotSeen, "extern $T $K void run(float *p) { k<<<1, 1>>>(p); }"},
  {Why::HalfConverted, "extern $T $K $R //--- other.cu\nstatic texshim::Texture<float> t;"},
  {Why::BecameLocalObject, "void f() { cudaTextureObject_t t; cudaCreateTextureObject(&t, &tResource, &tSampler, 0); } void g(float *p) { $B; }"},
  {Why::DeclaredAgain, "static texshim::Texture<float> t;\n#ifdef ON\n$T#endif\n"},
  {Why::PartlySuppressed, "$T $K void run(float *p) { $B; } // texmigrate: ignore"},
  {Why::NeedsCxx, "//--- host.c\nvoid f(const struct textureReference *r) { cudaUnbindTexture(r); }"},
  {Why::StandardTooOld, "$T $K $R //--- Makefile\nNVCCFLAGS = -std=c++03"},
  {Why::DeclarationNotUnderstood, "UNKNOWN $T $K $R"},
  {Why::DeclaredInFunction, "void f() { static $T }"},
  {Why::DeclaredByDecltype, "$T decltype(t) u;"},
  {Why::DerivedFrom, "struct S : texture<float> {};"},
  {Why::TypeIsMacroArgument, "#define D(T) T u;\nD(texture<float>)"},
  {Why::OddInitializer, "texture<float> t = make();"},
  {Why::StaticMemberNotAlone, "struct S { static texture<float> t[2]; };"},
  {Why::AliasHasOtherMeaning, "#ifdef A\ntypedef texture<float> T;\n#else\ntypedef float *T;\n#endif\nT t;"},
  {Why::ExternInTypeMacro, "#define SHARED extern texture<float>\nSHARED t; $K $R //--- other.cu\n$T void g(float *p) { $B; }"},
  {Why::ExternIgnoredSettings, "#ifdef OWNER\n#else\nextern\n#endif\ntexture<int> t; __global__ void k(int *o) { *o = tex1Dfetch(t, 0); } void f(int *p) { $B; }"},
  {Why::ApiAddressTaken, "$T $K $R auto release = &cudaUnbindTexture;"},
  {Why::ApiCallNotUnderstood, "$T $K $R void cudaUnbindTexture(int *) {} template <class U> void f(U u) { cudaUnbindTexture(u); }"},
  {Why::FieldAliased, "$T $K $R auto *start = k; int *flag() { return &t.normalized; }", asGlobal},
  {Why::WaitsBehindOtherWork, "$T $K $R auto address = k; void record(cudaStream_t s) { cudaStreamBeginCapture(s, 0); }"},
  {Why::WaitsBehindOtherWork, "$T $K $R auto address = k; __global__ void w(volatile int *go) { while (!*go) {} } void s() { cudaStreamCreate(0); }"},
  {Why::NamesakeLeft, "$T#include \"k.h\"\n//--- k.h\n$K //--- other.cu\ntexture<float> t = make();\n#include \"k.h\""},
  {Why::FailsCheck, "#define CUDA(call) cuda##call\n$T $K void run(float *p) { CUDA(BindTexture)(0, t, p); }"},
  {Why::BoundByScript, "$T $K //--- run.java\nmodule.get_texref(\"t\");"},
  {Why::HostNotHere, "$T extern \"C\" $K"},
  {Why::HostLoadsReferences, "$T $K //--- host.cpp\nauto ptx = \".global .texref u;\"; void f() { cuModuleGetTexRef(&r, m, name); }"},
  {Why::KernelsNotHere, "//--- host.cpp\nvoid f() { cuModuleGetTexRef(&r, m, \"t\"); }"},
  {Why::NamedInPtx, "$T __global__ void k() { asm(\"txq.width.b32 %0, [t];\"); }"},
};
// clang-format on

TEST(Reasons, AreGivenForTheirPrograms) {
  EXPECT_EQ(why("$T $K $R"), std::nullopt);
  for (const Case &Next : Cases) {
    const Converted Done = convert(Next.Code, Next.Adjust);
    EXPECT_TRUE(Done.Cause == Next.Expected ||
                llvm::is_contained(Done.Refusals, Next.Expected))
        << Next.Code << "\ngave " << testing::PrintToString(Done.Cause);
  }
}

TEST(Reasons, EachHasAProgram) {
  // Command/limits.test has the programs that take seconds. None is known to
  // crash Clang.
  std::set<Why> Covered = {Why::TooManyExpansions, Why::TooManyInstantiations,
                           Why::NestedTooDeeply, Why::ParserCrashed};
  // Command/later-runs.test has those about converted code.
  Covered.insert(
      {Why::SharedCopies, Why::FormReachesOutside, Why::SharesCodeWithLeft});
  for (const Case &Next : Cases)
    Covered.insert(Next.Expected);
  for (const auto &[Index, Words] : llvm::enumerate(allReasons()))
    EXPECT_TRUE(Covered.contains(Why(Index))) << Words.Name.str();
}

} // namespace
} // namespace texmigrate
