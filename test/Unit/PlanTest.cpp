// What the planner accepts, and how the result is spelled.

#include "Convert.h"

namespace texmigrate {
namespace {

testing::AssertionResult has(const Converted &Done, StringRef Part) {
  if (StringRef(Done.Text).contains(Part))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << Done.Text << (Done.Cause ? textOf(*Done.Cause).Name.str() : "");
}

Converted global(const std::string &Text) { return convert(Text, asGlobal); }

// clang-format off

TEST(Plan, KnowsWhatArgumentsMayDo) {
  EXPECT_EQ(why("$T namespace run { struct A; } __global__ void k(run::A *) { $F; } struct S { void run(float *p) { $B; k<<<1, 1>>>(0); } };"), std::nullopt);
  EXPECT_EQ(why("$T $K float *same(float *p) { return p; } void run(float *p) { $B; k<<<1, 1>>>(same(p)); }"), std::nullopt);
  EXPECT_EQ(why("$T $K void run(float *p, Library v) { $B; k<<<1, 1>>>(v.data()); }"), std::nullopt);
  EXPECT_EQ(why("$T $K float *a(float *p) { $B; return p; }\n#define lower a(p)\nvoid run(float *p) { return k<<<1, 1>>>(lower); }"), Why::ArgumentMayRebind);
  EXPECT_EQ(why("$T $K $R void go(float *(*f)()) { return k<<<1, 1>>>(f()); }"), Why::ArgumentMayRebind);
  EXPECT_EQ(why("$T $K $R struct S { virtual float *f(); }; void go(S *s) { return k<<<1, 1>>>(s->f()); }"), Why::ArgumentMayRebind);
  EXPECT_EQ(why("$T $K float *a(float *p = 0) { $B; return p; } float *b(float *q = a()); void go() { return k<<<1, 1>>>(b()); }"), Why::ArgumentMayRebind);
}

TEST(Plan, EvaluatesAStreamTwiceOnlyIfThatIsHarmless) {
  const std::string Macro = "$T $K#define GO(s) k<<<1, 1, 0, s>>>(p)\nvoid run(float *p, cudaStream_t *all, int i) { $B; ";
  EXPECT_TRUE(has(convert(Macro + "GO(all[i]); }"), "t.object(s)"));
  EXPECT_TRUE(has(convert(Macro + "GO(all[i]); GO(all[i++]); }"), "t.object()"));
  EXPECT_TRUE(has(convert("$T $K cudaStream_t s; cudaStream_t get() { return s; } void run(float *p) { $B; k<<<1, 1, 0, get()>>>(p); }"), "t.object(get())"));
  EXPECT_TRUE(has(convert("$T $K cudaStream_t next(); void run(float *p) { $B; k<<<1, 1, 0, next()>>>(p); }"), "t.object()"));
}

TEST(Plan, ChangesALibrarysNameOnlyForExactCalls) {
  EXPECT_EQ(why("$T __device__ float norm(int) { return $F; } __global__ void k(float *p) { *p = norm(1); } $R"), std::nullopt);
  EXPECT_EQ(why("#include <gone.h>\n$T __device__ float f(int) { return $F; } __global__ void k(float *p) { *p = f(1u); } $R"), Why::LibraryMayOverload);
  EXPECT_EQ(why("$T template <int N> __device__ float get(int) { return $F; } void bind(float *p) { $B; }"
                "template <class T> __global__ void k(float *p, T t) { *p = get<0>(get<1>(t)); }"), Why::LibraryMayOverload);
  const std::string Waiting = "#include <gone.h>\n$T void bind(float *p) { $B; } template <bool On> __device__ float f(unsigned) { return $F; }"
                              "template <bool On> __global__ void k(float *p) { *p = f<On>(";
  EXPECT_EQ(why(Waiting + "1u); }"), std::nullopt);
  EXPECT_EQ(why(Waiting + "1); }"), Why::LibraryMayOverload);
  EXPECT_EQ(why("#include <mpi.h>\n$T __device__ float f(int) { return $F; } __global__ void k(float *p) { *p = f(1u); } $R"), std::nullopt);
}

TEST(Plan, PassesTheHandleToACallOperator) {
  const std::string Functor = "$T struct Read { __device__ float operator()(int) const { return $F; } };";
  EXPECT_TRUE(has(convert(Functor + "__global__ void k(float *p) { *p = Read()(1); } $R"), "Read()(1, t)"));
  EXPECT_TRUE(has(convert(Functor + "__global__ void k(float *p) { Read r; *p = r(1); } $R"), "r(1, t)"));
  EXPECT_TRUE(has(convert(Functor + "__global__ void k(Read r) { r(1); } void run(float *p) { $B; k<<<1, 1>>>(Read()); }"), "(Read(), t.object())"));
  EXPECT_TRUE(has(convert(Functor + "__global__ void k(float *p) { Read r; auto s = r; *p = s(1); } $R"), "Read r(t); auto s = r; *p = s(1);"));
}

TEST(Plan, ReadsDeclarationsThroughMacrosAndAttributes) {
  EXPECT_TRUE(has(convert("[[maybe_unused]] $T $K $R"), "]] static texshim::Texture<float> t;"));
  EXPECT_TRUE(has(convert("#define LOCAL static\nLOCAL $T $K $R"), "TEXSHIM_LINKAGE(LOCAL) texshim::Texture<float> t;"));
  EXPECT_TRUE(has(global("#define U __attribute__((unused))\ntexture<float> U t U; $K $R"), "U t U; TEXSHIM_REGISTER(t);"));
  EXPECT_TRUE(has(convert("#define OPEN namespace n {\nOPEN\n$T $K } void run(float *p) { cudaBindTexture(0, n::t, p); n::k<<<1, 1>>>(p); }"), "::n::t.object()"));
}

TEST(Plan, KeepsExternRightWithAndWithoutRdc) {
  const std::string Definition = "//--- other.cu\n$T", Binder = "void attach(float *p) { $B; }";
  EXPECT_TRUE(has(convert("extern $T $K" + Definition + Binder), "\nextern texshim::Texture<float> t;"));
  EXPECT_TRUE(has(global("extern $T $K" + Definition + Binder), "TEXSHIM_SHARE(t)"));
  EXPECT_TRUE(has(convert("extern $T $K $R" + Definition), "TEXSHIM_LINKAGE() texshim"));
  EXPECT_TRUE(has(convert("#define USE(n) extern texture<float> n\n#define MAKE(n) texture<float> n\nUSE(t); $K $R"), "TEXSHIM_LINKAGE(extern)"));
  EXPECT_TRUE(has(convert("#ifdef UNITY\n#include \"other.cu\"\n#else\nextern $T#endif\n$K $R" + Definition), "TEXSHIM_LINKAGE(extern)"));
  EXPECT_TRUE(has(convert("extern $T $K $R" + Definition + Binder), "TEXSHIM_LINKAGE(extern) texshim"));
  EXPECT_TRUE(has(global("extern $T $K $R" + Definition + Binder), "TEXSHIM_LINKAGE(extern) __device__"));
  EXPECT_TRUE(has(global("extern $T $K $R" + Definition + Binder + "//--- .texmigrate.yaml\nversion: 1\nflags: [-rdc=true]"), "\nextern __device__"));
}

TEST(Plan, TakesNoDoubtfulProofOfLinkage) {
  EXPECT_TRUE(has(convert("#include \"t.h\"\n$K $R //--- t.h\n#ifndef H\n#define H\nextern $T#endif\n//--- other.cu\n#define H\n#include \"t.h\"\n$T"), "TEXSHIM_LINKAGE(extern)"));
  EXPECT_FALSE(has(convert("extern texture<int> t(1); __global__ void k(int *o) { *o = tex1Dfetch(t, 0); } void f(int *p) { $B; }"), "EXTERN_COPY"));
  EXPECT_EQ(global("extern texture<float> t(1); $K $R").Cause, Why::OddInitializer);
  EXPECT_FALSE(has(convert("#define USE(n) extern texture<float> n\nUSE(t); $K $R //--- other.cu\n$T"), "static texshim"));
}

TEST(Plan, KeepsTheBlankSamplerOfAnExternCopy) {
  const std::string Uses = "__global__ void k(int *o) { *o = tex1Dfetch(t, 0); } void f(int *p) { $B; k<<<1, 1>>>(p); }", Definition = "//--- other.cu\ntexture<int> t;";
  EXPECT_TRUE(has(convert("extern texture<int> t;\n" + Uses + Definition), "t;\nTEXSHIM_EXTERN_COPY(t, extern);"));
  EXPECT_TRUE(has(global("#define G extern\nG texture<int> t;\n" + Uses), "TEXSHIM_REGISTER(t);\nTEXSHIM_EXTERN_COPY(t, G);"));
  EXPECT_TRUE(has(convert("#ifndef OWNER\nextern\n#endif\ntexture<int> t;\n" + Uses), "#ifndef OWNER\nTEXSHIM_EXTERN_COPY(t, extern);\n#endif"));
  EXPECT_FALSE(has(convert("extern texture<int> t;\n" + Uses + Definition + "//--- .texmigrate.yaml\nversion: 1\nflags: [-rdc=true]"), "EXTERN_COPY"));
  EXPECT_FALSE(has(convert("extern $T $K $R //--- other.cu\n$T void attach(float *p) { $B; }"), "EXTERN_COPY"));
}

TEST(Plan, ChecksAnInactiveBranchThatHandsATextureOn) {
  EXPECT_EQ(why("#define CUDA(name) cuda##name\ntemplate <class U> struct S { static texture<U> t; }; template <class U> texture<U> S<U>::t;\n"
                "__global__ void k(float *o) { *o = tex1Dfetch(S<float>::t, 0); }\n#ifdef OTHER\nvoid f(float *p) { CUDA(BindTexture)(0, S<float>::t, p); }\n#endif"), Why::FailsCheck);
}

TEST(Plan, KeepsAGlobalOutOfAFullConstantBank) {
  EXPECT_TRUE(has(global("__constant__ char a[65000]; $T $K $R"), "__device__ __constant__ texshim"));
  EXPECT_TRUE(has(global("__constant__ char a[65000], b[500]; $T $K $R"), "__device__ texshim"));
  EXPECT_TRUE(has(global("__constant__ char a[UNKNOWN]; $T $K $R"), "__device__ texshim"));
}

TEST(Plan, UpdatesAGlobalAfterAWriteThatNoBindFollows) {
  EXPECT_FALSE(has(global("$T $K void run(float *p) { t.normalized = 1; if (p) { t.sRGB = 1; } $B; k<<<1, 1>>>(p); }"), "update"));
  EXPECT_FALSE(has(global("$T $K $R int get() { return twice(t.normalized + 1); }"), "update"));
  EXPECT_TRUE(has(global("$T $K $R void set() { t.normalized = 1; t.sRGB = 1; }"), "1; t.sRGB = 1; texshim::update(t); }"));
  EXPECT_TRUE(has(global("$T $K $R void set(float *p) { t.normalized = 1; if (p) $B; }"), "1; texshim::update(t);"));
  EXPECT_TRUE(has(global("$T $K $R void set(int a) { if (a) t.normalized = 1; else a = 2; }"), "1, texshim::update(t); else"));
  EXPECT_TRUE(has(global("$T $K $R void set(int &f) { f = 1; } void f() { set(t.normalized); }"), "; texshim::update(t);"));
  EXPECT_TRUE(has(global("$T $K $R void f() { for (auto &m : t.addressMode) m = {}; }"), "{}; texshim::update(t);"));
  EXPECT_TRUE(has(global("$T $K $R void set(textureReference *r) { r->normalized = 1; } void f() { set(&t); }"), "texshim::update(r);"));
  EXPECT_TRUE(has(global("$T $K $R void set(textureReference *r, textureReference s) { *r = s; } void f() { set(&t, t); }"), "texshim::update(r);"));
  EXPECT_TRUE(has(global("$T $K $R void f() { int &flag = t.normalized; flag = 1; }"), "flag = 1; texshim::update(t);"));
  EXPECT_TRUE(has(global("$T $K $R#define FLAG t.normalized\nvoid f() { FLAG = 1; }"), "FLAG = 1; texshim::update(t);"));
  EXPECT_TRUE(has(global("$T $K $R#define SET(r, f) (r).f = 1\nvoid f() { SET(t, normalized); }"), "normalized); texshim::update(t);"));
  EXPECT_FALSE(has(global("$T $K $R void set(textureReference *, cudaTextureDesc &d) { d.sRGB = 1; } void f() { set(&t); }"), "update"));
}

TEST(Plan, UpdatesAGlobalInALoopThatMayLaunchBeforeTheBind) {
  auto Converted = [](const std::string &Loop) {
    return global("$T $K $R bool draw(); int n;\n#define FRAMES(i) for (int i = 0; i < 2; ++i, draw())\n#define EACH while (draw())\n"
                  "void f(float *p) { " + Loop + " $B; }");
  };
  for (const std::string Head : {"while (draw())", "for (;; draw())", "while (draw()) if (n)", "FRAMES(i)", "EACH", "EACH if (n)", "UNSEEN(i)",
                                 "again: while (draw())", "while (draw()) if (n) n = 0; else", "while (draw()) if (n) {} else if (p)",
                                 "while (draw()) if (n) do {} while (0); else"}) {
    EXPECT_TRUE(has(Converted(Head + " t.normalized = 1;"), "= 1, texshim::update(t);")) << Head;
    EXPECT_TRUE(has(Converted(Head + " { t.normalized = 1; }"), "= 1; texshim::update(t); }")) << Head;
  }
  EXPECT_TRUE(has(Converted("do t.normalized = 1; while (draw());"), "= 1, texshim::update(t);"));
  EXPECT_TRUE(has(Converted("do draw(), t.normalized = 1; while (n);"), "= 1, texshim::update(t);"));
  for (const std::string Head : {"for (int i = 0; i < 3; ++i)", "if (draw())", "while (draw()) {} if (n)", "if (n) draw(); else"}) {
    EXPECT_FALSE(has(Converted(Head + " t.normalized = 1;"), "update")) << Head;
    EXPECT_FALSE(has(Converted(Head + " { t.normalized = 1; }"), "update")) << Head;
  }
}

TEST(Plan, UpdatesAGlobalBeforeAnythingThatMayLaunch) {
  auto IsUpdatedBefore = [](const std::string &Declarations, const std::string &Statement) {
    return has(global("$T $K $R" + Declarations + "\nvoid f(float *p) { t.normalized = 1;\n" + Statement + "\nt.normalized = 0; $B; }"), "= 1;\ntexshim::update(t);");
  };
  EXPECT_FALSE(IsUpdatedBefore("", "cudaChannelFormatDesc d = cudaCreateChannelDesc<float>();"));
  EXPECT_TRUE(IsUpdatedBefore("void draw(float2);", "draw(make_float2(0, 0));"));
  EXPECT_TRUE(IsUpdatedBefore("void cudaGetNext();", "cudaGetNext();"));
  EXPECT_TRUE(IsUpdatedBefore("struct cudaPass { cudaPass(float *); };", "cudaPass pass{p};"));
  EXPECT_TRUE(IsUpdatedBefore("int (*step)();", "int status = (*step)();"));
  EXPECT_TRUE(IsUpdatedBefore("int step();\n#define STEP step()", "int status = STEP;"));
  EXPECT_TRUE(IsUpdatedBefore("#define TRY(call) if (call) return", "TRY(cudaFree(p));"));
  EXPECT_TRUE(IsUpdatedBefore("struct Lazy { operator float *(); }; Lazy lazy;", "float *result = lazy;"));
  EXPECT_TRUE(IsUpdatedBefore("", "#include \"steps.inc\""));
  EXPECT_TRUE(has(global("$T $K $R float *next(); void f() { t.normalized = 1; cudaBindTexture(0, t, next()); }"), "update(t)"));
  EXPECT_FALSE(has(global("$T $K void check(int); void run(float *p) { t.normalized = 1; check($B); k<<<1, 1>>>(p); }"), "update(t)"));
}

TEST(Plan, FollowsWritesIntoOtherUnitsAndMacroNames) {
  EXPECT_TRUE(has(global("$T $K $R void set(texture<float> &); void f() { set(t); } //--- set.cu\nvoid set(texture<float> &r) { r.normalized = 1; }"), "update(r);"));
  EXPECT_TRUE(has(convert("#define NAME t\ntexture<float> NAME; $K $R void f() { t.normalized = 1; }"), "update(t);"));
  EXPECT_EQ(global("$T $K $R\n#include \"set.cuh\"\n//--- set.cuh.in\nvoid f() { t.normalized = @ON@; }").Cause, Why::FileNotEditable);
}

TEST(Plan, UpdatesAtLaunchesWhereAWriteCannotBeFollowed) {
  for (const std::string Write : {"int *kept; void f() { kept = &t.normalized; }", "void f() { auto m = std::begin(t.addressMode); }",
                                  "#define SET(kind) t.kind##Mode = {}", "template <class U> void set(U &u) { u.sRGB = 1; } void f(cudaTextureDesc d) { set(t); set(d); }"})
    EXPECT_TRUE(has(global("$T $K $R \n" + Write + "\n"), "texshim::update(t), k<<<1, 1>>>(p);")) << Write;
}

TEST(Plan, UpdatesAFieldThatAMacroNames) {
  for (const std::string Write : {"#define FLAG sRGB\nvoid f() { t.FLAG = 1; }", "#define ON sRGB = 1\nvoid f() { t.ON; }"})
    EXPECT_TRUE(has(global("$T $K $R \n" + Write), "; texshim::update(t); }")) << Write;
  EXPECT_TRUE(has(global("$T $K $R\n#define FLAG sRGB\nvoid set(textureReference *r) { r->FLAG = 1; } void f() { set(&t); }"), "1; texshim::update(r);"));
  for (const std::string Write : {"#define MODE(kind) kind##Mode\nvoid f() { t.MODE(filter) = {}; }", "#define ON .sRGB = 1\nvoid f() { t ON; }"})
    EXPECT_TRUE(has(global("$T $K $R \n" + Write), "texshim::update(t), k<<<1, 1>>>(p);")) << Write;
}

TEST(Plan, PutsNoUpdateWhereItIsSkippedOrLate) {
  for (const std::string Write : {"#define SET(field) do { field = 1; return; } while (0)\nvoid f() { SET(t.sRGB); }",
                                  "#define SET(field) do { t.field = 1; return; } while (0)\nvoid f() { SET(sRGB); }",
                                  "#define SET(field) { field = 1; break; }\nvoid f() { for (;;) { SET(t.sRGB); } }",
                                  "void set(int &field) { field = 1; throw 1; } void f() { set(t.sRGB); }",
                                  "void f(float *p) { if ((t.sRGB = 1)) {\n#include \"run.inc\"\n} }\n//--- run.inc\nk<<<1, 1>>>(p);"})
    EXPECT_TRUE(has(global("$T $K $R \n" + Write), "texshim::update(t), k<<<1, 1>>>(p);")) << Write;
}

TEST(Plan, RepeatsNoEffectThatAMacroHidesInAnObject) {
  const std::string Program = "$T $K $R textureReference *all[] = {&t}, *next(); int n;\n#define ON(r) r->sRGB = 1\n";
  for (const std::string Write : {"void f() { ON(all[n++]); }", "void f() { ON(next()); }", "#define BOTH(r) ON(r)\nvoid f() { BOTH(next()); }",
                                  "#define NEXT all[n++]\nvoid f() { NEXT->sRGB = 1; }", "#define NEXT next()\nvoid f() { NEXT->sRGB = 1; }",
                                  "void f() { ON(all[n]); }\n#ifdef MORE\nvoid g() { ON(next()); }\n#endif"})
    EXPECT_TRUE(has(global(Program + Write), "texshim::update(t), k<<<1, 1>>>(p);")) << Write;
  EXPECT_TRUE(has(global(Program + "void f() { ON(all[n]); }"), "r->sRGB = 1, texshim::update(r)"));
}

TEST(Plan, UpdatesAtLaunchesWhereAStatementGoesOnOrKeepsAField) {
  for (const std::string Write : {"#define TIMED(code) { code; }\nvoid f(float *p) { TIMED(t.sRGB = 1; run(p)); }",
                                  "#define TIMED(code) { code; }\nvoid f(float *p) { TIMED(std::swap(t.sRGB, t.normalized); run(p)); }",
                                  "void f() { int &flag{t.sRGB}; flag = 1; }", "struct Option { int &flag; }; void f() { Option o = {t.sRGB}; o.flag = 1; }",
                                  "struct Option { cudaTextureAddressMode *modes; }; void f() { Option o = {t.addressMode}; o.modes[0] = {}; }",
                                  "struct Guard { Guard(int &); ~Guard(); }; void f(float *p) { Guard guard{t.sRGB}; run(p); }",
                                  "#define ON(r) r.sRGB = 1\nint f() { return ON(t); }",
                                  "#define X(field) t.field = 1;\nvoid f() {\n#include \"all.def\"\n}\n//--- all.def\nX(sRGB)"})
    EXPECT_TRUE(has(global("$T $K $R \n" + Write), "texshim::update(t), k<<<1, 1>>>(p);")) << Write;
  for (const std::string Read : {"void f() { int both[] = {t.sRGB, t.normalized}; }", "void f() { std::cout << (1 & t.sRGB); }"})
    EXPECT_FALSE(has(global("$T $K $R \n" + Read), "update")) << Read;
}

TEST(Plan, UpdatesAMacrosTextureBesideItsNamesake) {
  for (const std::string Declared : {"#define DECLARE(name) texture<float> name\nDECLARE(tex);", "#define DECLARE(end) texture<float> t##end\nDECLARE(ex);",
                                     "#define DECLARE(name) texture<float> name\n#define ALL DECLARE(tex)\nALL;", "#define NAME tex\ntexture<float> NAME;"})
    EXPECT_TRUE(has(global("namespace old { texture<float> tex; }\nnamespace now {\n" + Declared + "\n}\n"
                           "__global__ void k(float *p) { *p = tex1Dfetch(now::tex, 0); }\n"
                           "void f(float *p) { cudaBindTexture(0, now::tex, p); now::tex.sRGB = 1; k<<<1, 1>>>(p); }"), "texshim::update(now::tex)")) << Declared;
}

TEST(Plan, KeepsAnUpdateWithItsLaunch) {
  const std::string Kept = "$T $K int *kept; void f(float *p) { $B; kept = &t.normalized; ";
  EXPECT_TRUE(has(global(Kept + "p ? void() : k<<<1, 1>>>(p); }"), ": (texshim::update(t), k<<<1, 1>>>(p));"));
  EXPECT_EQ(global(Kept + "k<<<1, 1>>>(p + (*kept = 1)); }").Cause, Why::FieldAliased);
  EXPECT_TRUE(has(convert("#include <texshim/texshim.h>\n__device__ texshim::Texture<float> t; TEXSHIM_REGISTER(t); $K\n"
                          "void f(float *p) { texshim::update(t), k<<<1, 1>>>(p); k<<<2, 1>>>(p); }"), "; texshim::update(t), k<<<2, 1>>>(p);"));
}

TEST(Plan, KeepsSignaturesThatOtherBuildsDependOn) {
  const std::string Either = "#ifdef OTHER\n#define M ", Empty = "\n#else\n#define M\n#endif\n$T";
  EXPECT_EQ(why(Either + "__host__" + Empty + "M __device__ float f() { return $F; } __global__ void k(float *p) { *p = f(); } $R"), Why::AlsoOnHost);
  EXPECT_EQ(why(Either + ", int n = 2" + Empty + "__global__ void k(float *p M) { *p = $F; } $R"), Why::ListMadeByMacro);
  EXPECT_EQ(why(Either + "virtual" + Empty + "struct A { M __device__ float f(); }; struct B : A { __device__ float f() { return $F; } };\n"
                "__global__ void k(float *p) { *p = B().f(); } $R"), Why::Virtual);
  EXPECT_EQ(why(Either + "__global__" + Empty + "$K M void run(float *p) { k<<<1, 1>>>(p); } void f(float *p) { $B; }"), Why::LaunchedFromDevice);
  EXPECT_TRUE(has(convert("#ifdef OTHER\n#define S next()\n#else\n#define S 0\n#endif\n$T $K void run(float *p) { $B; k<<<1, 1, 0, S>>>(p); }"), "t.object()"));
  EXPECT_EQ(why("#include \"k.h\"\n$T $K $R //--- k.h\n#ifdef __CUDACC__\n__global__\n#endif\nvoid k(float *);\n//--- host.cpp\n#include \"k.h\""), Why::SharedWithOtherPlatform);
  EXPECT_EQ(why("$T $K $R //--- other.cu\n__global__ void k(float *, cudaTextureObject_t) {}"), Why::UsedWithoutTexture);
  EXPECT_EQ(why("$T $K $R //--- other.cu\n__global__ void k(float *); void f(float *p) { KERNEL<<<1, 1>>>(p); }"), Why::UsedWithoutTexture);
  EXPECT_EQ(why("$T $K $R //--- other.cu\n#define NAME k\n__global__ void NAME(float *); void f(float *p) { NAME<<<1, 1>>>(p); }"), Why::UsedWithoutTexture);
  const std::string Launcher = "$T $K void k(float *p, int) { $B; k<<<1, 1>>>(p); } //--- other.cpp\n";
  EXPECT_EQ(why(Launcher + "void k(float *, int); void f() { k(0, 1); }"), std::nullopt);
  EXPECT_EQ(why(Launcher + "void k(float *); void *address = (void *)k;"), Why::UsedWithoutTexture);
  EXPECT_EQ(why("$T $K $R void f(float *p) { AGAIN; } //--- forced.h\n#define AGAIN k<<<1, 1>>>(p)"), Why::UsedWithoutTexture);
}

TEST(Plan, KeepsNamesRightInOtherBuilds) {
  EXPECT_EQ(why("#ifdef OTHER\ntypedef float arg;\n#else\ntypedef int arg;\n#endif\n$T __device__ float erf(int) { return $F; }\n"
                "__global__ void k(float *p) { *p = erf(arg(2)); } $R"), Why::LibraryMayOverload);
  EXPECT_EQ(why("#ifdef OTHER\n#define OPEN namespace n {\n#else\n#define OPEN\n#endif\nOPEN\n$T $K $R struct S { int t; void f() { k<<<1, 1>>>(0); } };"), Why::SeveralNamespaces);
  EXPECT_EQ(why("#ifdef OTHER\nstruct { int sRGB; } t;\n#else\n$T#endif\n$K $R void f() { t.sRGB = 1; }"), Why::FieldAliased);
}

TEST(Plan, IncludesTheShimAfterAHostFilesOwnCudaHeader) {
  EXPECT_TRUE(has(convert("$T $K $R //--- host.cpp\n#include <cstdio>\nint n;\n#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n#include <cuda_runtime.h>\n"
                          "void f(textureReference *r) { cudaUnbindTexture(r); }"), "<cuda_runtime.h>\n#include <shim>"));
}

TEST(Plan, KeepsTheShimFromAFilesCpuBuild) {
  EXPECT_TRUE(has(convert("#ifdef GPU\n$T#else\n#define __global__\n#endif\n#ifdef GPU\n$K $R#endif"), "#ifdef GPU\n#include <shim>"));
}

TEST(Plan, LeavesADeclarationInsideBrackets) {
  EXPECT_EQ(convert("[\n$T $K $R").Text, "");
  EXPECT_EQ(convert("#define ONLY(x) x\nONLY($T) $K $R").Text, "");
}

TEST(Plan, LeavesCodeThatAMacroTurnsIntoText) {
  EXPECT_EQ(convert("#define TEXT(x) #x\nconst char *source = TEXT($T $K);").Text, "");
}

TEST(Plan, UpdatesAGlobalOfAnEarlierRun) {
  const std::string Earlier = "#include <texshim/texshim.h>\n__device__ texshim::Texture<float> t; TEXSHIM_REGISTER(t); $K void set() { t.normalized = 1; ";
  EXPECT_TRUE(has(convert(Earlier + "}"), "1; texshim::update(t); }"));
  EXPECT_EQ(convert(Earlier + "texshim::update(t); }").Text, "");
  EXPECT_TRUE(has(convert(Earlier + "texshim::update(t); } void plain() { cudaTextureDesc s; } void alias() { auto &s = t; s.sRGB = 1; }"), "update(s);"));
  EXPECT_EQ(convert("#include <texshim/texshim.h>\n__device__ texshim::Texture<float> t; TEXSHIM_REGISTER(t);\n"
                    "void neverRead(float *p) { texshim::bindTexture(0, t, p); t.normalized = 1; }").Text, "");
}

TEST(Plan, TakesAConvertedMemberForAnotherTexture) {
  EXPECT_EQ(convert("#include <texshim/texshim.h>\n__device__ texshim::Texture<float> t; TEXSHIM_REGISTER(t); $K void lend(texshim::TextureReference *);\n"
                    "struct S { static texshim::Texture<int> &u() { return texshim::staticMember<texshim::Texture<int>, S>(); } };\n"
                    "void f() { lend(&t); S::u().normalized = 1; }").Text, "");
}

TEST(Plan, TellsTheProjectsNamesFromCudas) {
  EXPECT_TRUE(has(convert("$T $K void cudaBindTexture(texture<float> &r) { cudaBindTexture(0, r, 0); } void run() { cudaBindTexture(t); }"),
                  "{ texshim::bindTexture(0, r, 0); } void run() { cudaBindTexture(t); }"));
  EXPECT_TRUE(has(convert("#define cudaBindTexture(...) (void)cudaBindTexture(__VA_ARGS__)\n$T $K $R"), "(void)texshim::bindTexture(__VA_ARGS__)"));
  EXPECT_TRUE(has(convert("extern \"C\" cudaError_t cudaUnbindTexture(const textureReference *); $T void f() { cudaUnbindTexture(&t); }"), "texshim::unbindTexture(&t)"));
  EXPECT_TRUE(has(convert("#define bindTexture(t) 0\n$T $K $R"), "(texshim::bindTexture)(0, t, p)"));
}

TEST(Plan, LeavesSuppressedCode) {
  EXPECT_EQ(convert("// texmigrate: off\n$T $K $R").Text, "");
  EXPECT_EQ(why("$T\n__global__ void k(float *p) { *p = $F; } // texmigrate: ignore\n$R"), Why::PartlySuppressed);
}

/// With one of its rules switched off, the planner writes wrong code. The check has to notice.
std::optional<Why> whyWithout(Why Rule, const std::string &Text) {
  EXPECT_EQ(why(Text), Rule);
  return convert(Text, [=](ConvertOptions &Options) { Options.Waived = {Rule}; }).Cause;
}

TEST(Check, CatchesWhatARuleWouldHave) {
  // A device function names a variable that has stayed on the host.
  EXPECT_EQ(whyWithout(Why::Virtual, "$T struct S { __device__ virtual float f() { return $F; } }; $K $R"), Why::ParametersFailCheck);
  // A launch names a texture that is not declared yet.
  EXPECT_EQ(whyWithout(Why::NotDeclaredAtLaunch, "__global__ void k(float *);\nvoid early() { k<<<1, 1>>>(0); }\ntypedef float F; texture<F> t; $K $R"), Why::ParametersFailCheck);
  // A pointer has the kernel's old type.
  EXPECT_EQ(whyWithout(Why::NotCalledDirectly, "$T $K $R void (*start)(float *) = k;"), Why::ParametersFailCheck);
  // A name would mean the new parameter, and compile.
  EXPECT_EQ(whyWithout(Why::NameHasTwoMeanings, "$T __device__ float f() { return $F; }\nstruct S { int t; __device__ float g() {\nreturn f() + t; } };\n"
                                                "__global__ void k(float *p) { *p = S().g(); } $R"), Why::ParametersFailCheck);
  // With no form left, the texture is.
  EXPECT_EQ(whyWithout(Why::DeclaredByDecltype, "$T decltype(t) u;\n__global__ void k(float *p) { *p = $F + tex1Dfetch(u, 0); } $R"), Why::FailsCheck);
}

// clang-format on

} // namespace
} // namespace texmigrate
