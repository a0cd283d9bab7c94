// Which code that no name shows may run among a launch's arguments.

#include "Convert.h"

namespace texmigrate {
namespace {

// clang-format off

/// Converting a Lazy calls a pointer, which may lead to `other` and its bind.
std::optional<Why> whyWithLazy(const std::string &Rest) {
  return why("$T template <class T> __global__ void k(float *p, T) { *p = $F; }\n"
             "float *other(float *p) { $B; k<<<1, 1>>>(p, 0); return p; }\n"
             "struct Lazy { float *(*make)(float *); operator float *() const { return make(0); } };\n"
             "template <class T> struct View { T *data; operator T *() const { return data; } };\n" + Rest);
}

TEST(Rebind, PassesOverOperatorsOfClassesThatTheCodeHasNoObjectOf) {
  for (const char *Rest : {
         "template <class T> void run(View<T> v) { k<<<1, 1>>>(v, T()); } template void run<float>(View<float>);",
         "template <class V> void run(V v) { k<<<1, 1>>>(v, v); } void use(View<float> v, Lazy l) { run(v); }",
         "template <class V> struct Job { V v; void run() { k<<<1, 1>>>(v, v); } }; Job<View<float>> job;",
         "template <class T> struct Row { T *data; T *operator[](int i) { return data + i; } };"
         "template <class T> void run(Row<T> r) { k<<<1, 1>>>(r[1], r); }",
         "typedef View<float> Size; template <class T> void run(T n) { k<<<1, 1>>>(Size(), n); } void use() { run(1); }",
         "Lazy operator<<(Lazy &l, int) { l.make(0); return l; }"
         "template <class T> void run(View<T> v, T n) { k<<<1, 1>>>(v, n << 1); }"})
    EXPECT_EQ(whyWithLazy(Rest), std::nullopt) << Rest;
}

TEST(Rebind, FindsEachWayForAClassToReachATemplate) {
  // No parse instantiates these, and a macro keeps the launch from being sequenced.
  const std::string Launch = "(k<<<1, 1>>>(v, v), 0);";
  const std::string Function = "template <class V> void run(V v) { " + Launch + " }\n#ifdef ON\n",
                    Class = "template <class V> struct Job { V v; void run() { " + Launch + " } };\n#ifdef ON\n";
  for (const std::string &Rest : {
         Function + "void use(Lazy l) { run(l); }",
         Function + "Lazy first, second; void use() { run(second); }",
         Function + "typedef Lazy Late; using Later = Late; template void run<Later>(Later);",
         Function + "Lazy get(); void use() { auto l = get(); run(l); }",
         Function + "auto get() { return Lazy(); } void use() { run(get()); }",
         Function + "struct Box { Lazy l; }; void use(Box *b) { run(b->l); }",
         Function + "struct Box { Lazy l; void use(); }; void Box::use() { run(l); }",
         Function + "struct { Lazy l; } box; void use() { run(box.l); }",
         Function + "struct Late : Lazy {}; void use(Late l) { run(l); }",
         Function + "void use(std::vector<Lazy> &all) { for (auto &l : all) run(l); }",
         Function + "template <class U> void pass(U u) { run(u); } void use(Lazy l) { pass(l); }",
         Function + "void (*pointer)(Lazy) = run;",
         Function + "auto pass = [](auto u) { run(u); };",
         Function + "#define DECLARE(type, name) type name\nDECLARE(Lazy, l); void use() { run(l); }",
         Function + "#define DECLARE(n) Lazy lazy##n\nDECLARE(1); void use() { run(lazy1); }",
         Function + "#define RUN(x) run(x)\nvoid use(Lazy l) { RUN(l); }",
         Function + "template <int> struct Pick; template <> struct Pick<1> { typedef Lazy type; };"
                    "void use(Pick<1>::type l) { run(l); }",
         Function + "void use() { std::vector<std::vector<View<Lazy>>> all; run(*all[0][0].data); }",
         Function + "void use() { Lazy first{}, second{}; run(second); }",
         Function + "Lazy first[] = {{0}}, second[] = {{0}}; void use() { run(second[0]); }",
         Function + "void use() { struct { Lazy l; } box; run(box.l); }",
         Function + "struct Base {}; struct Box : Base { Lazy l; } box; void use() { run(box.l); }",
         Function + "struct App { static Lazy l; struct Stage { void use(); }; }; void App::Stage::use() { run(l); }",
         Function + "struct Box {\n#include \"members.inc\"\n}; void use(Box b) { run(b.l); }",
         Class + "Job<Lazy> job;",
         Class + "template <class U> struct Big : Job<U> {}; Big<Lazy> job;",
         Class + "template <class U> using Task = Job<U>; Task<Lazy> job;",
         Class + "template <template <class> class J> void go() { J<Lazy>().run(); } void use() { go<Job>(); }"})
    EXPECT_EQ(whyWithLazy(Rest + "\n#endif\n"), Why::ArgumentMayRebind) << Rest;
}

TEST(Rebind, FollowsAnOperatorThroughAPointerToALauncher) {
  EXPECT_EQ(whyWithLazy("void run(Lazy l) { (k<<<1, 1>>>(l, 0), 0); }"), Why::ArgumentMayRebind);
  for (const char *Operator : {"struct Big { Big(View<float>); }; float *operator+(Big, int) { return other(0); }",
                               "typedef View<float> Span; float *operator+(const Span &, int) { return other(0); }",
                               "template <class U> float *operator+(U &, int) { return other(0); }",
                               "#define ADD(type) float *operator+(type, int) { return other(0); }\nADD(View<float>)"})
    EXPECT_EQ(whyWithLazy(Operator + std::string("\ntemplate <class T> void run(View<T> v) { (k<<<1, 1>>>(v + 1, v), 0); }")),
              Why::ArgumentMayRebind) << Operator;
}

TEST(Rebind, FindsAnOperatorWhateverItsClassLooksLike) {
  const std::string Run = "template <class V> void run(V v) { (k<<<1, 1>>>(v, v), 0); }\n",
                    Sum = "template <class V> void run(V v) { (k<<<1, 1>>>(v + v, v), 0); } void use(Part p) { run(p); }\n",
                    Method = "float *(*make)(); operator float *() const { return make(); }";
  for (const std::string &Rest : {
         Run + "typedef struct {" + Method + "} Late; void use(Late l) { run(l); }",
         Run + "struct {" + Method + "} late; void use() { run(late); }",
         "struct Part {}; Lazy operator+(Part, Part) { return {}; }" + Sum,
         "struct Part {}; __host__ __device__ Lazy operator+(Part, Part) { return {}; }" + Sum,
         "#include \"part.h\"\n" + Sum + "//--- part.h\nstruct Part {}; float *other(float *); float *operator+(Part, Part);\n"
           "//--- part.cpp\n#include \"part.h\"\nfloat *operator+(Part, Part) { return other(0); }"})
    EXPECT_EQ(whyWithLazy(Rest), Why::ArgumentMayRebind) << Rest;
}

TEST(Rebind, FindsUnnamedCodeThatLaunchesWhileAnObjectHoldsTheHandle) {
  auto While = [](const std::string &Class, const std::string &Statements) {
    return why("$T struct Reader { __device__ float operator[](int) const { return $F; } };"
               "template <class R> __global__ void k(float *p, R r) { *p = r[0]; } __global__ void warm() {}"
               "void refresh(float *p) { $B; warm<<<1, 1>>>(); } void again() { refresh(0); }" + Class +
               "void run(float *p, Frame s) { const Reader r{}; " + Statements + " k<<<1, 1>>>(p, r); }");
  };
  EXPECT_EQ(While("struct Frame { void operator=(const Frame &) {} };", "std::swap(s, s);"), std::nullopt);
  EXPECT_EQ(While("struct Frame { void operator=(const Frame &) { again(); } };", "std::swap(s, s);"), Why::ObjectMayBeStale);
  EXPECT_EQ(While("struct Frame { void operator()(float) { again(); } };", "std::for_each(p, p + 1, s);"), Why::ObjectMayBeStale);
  EXPECT_EQ(While("struct Frame { Frame() { again(); } }; std::vector<Frame> all;", "all.emplace_back();"), Why::ObjectMayBeStale);
  EXPECT_EQ(While("struct Frame { ~Frame() { again(); } }; std::vector<Frame> all;", "all.clear();"), Why::ObjectMayBeStale);
  EXPECT_EQ(While("struct Frame {}; __host__ __device__ void step() {\n#ifndef __CUDA_ARCH__\nagain();\n#endif\n}", "step();"), Why::ObjectMayBeStale);
  EXPECT_EQ(While("struct Frame {};", "std::function<void()> first, next(first); next();"), Why::ObjectMayBeStale);
  const std::string Fresh = "struct Frame {}; int fresh() { again(); return 0; } struct View { int n; View(int) : n(fresh()) {} };";
  EXPECT_EQ(While(Fresh + "void note(int = fresh());", "note();"), Why::ObjectMayBeStale);
  EXPECT_EQ(While(Fresh + "__global__ void g(int = fresh()) {}", "g<<<1, 1>>>();"), Why::ObjectMayBeStale);
  EXPECT_EQ(While(Fresh + "__global__ void g(View) {}", "g<<<1, 1>>>(1);"), Why::ObjectMayBeStale);
  EXPECT_EQ(While(Fresh + "__global__ void g(int) {}", "g<<<1, 1>>>(1);"), std::nullopt);
  EXPECT_NE(While("struct Frame { int &at; Frame(int &at) : at(at) {} void flip() { at = 1; } }; Frame kept(t.normalized);", "kept.flip();"), std::nullopt);
}

TEST(Rebind, TellsAMethodByTheClassThatQualifiesIt) {
  auto Calling = [](const std::string &Classes) {
    return whyWithLazy("struct Hooked { static float *(*hook)(); static float *zero() { return hook(); } };" + Classes +
                       "float *pick() { return Traits::zero(); } void run() { (k<<<1, 1>>>(pick(), 0), 0); }");
  };
  EXPECT_EQ(Calling("struct Traits { static float *zero() { return 0; } };"), std::nullopt);
  EXPECT_EQ(Calling("struct Traits : Hooked {};"), Why::ArgumentMayRebind);
  EXPECT_EQ(Calling("typedef Hooked Traits;"), Why::ArgumentMayRebind);
  EXPECT_EQ(Calling("struct Traits { struct zero { zero() { Hooked::zero(); } operator float *(); }; };"), Why::ArgumentMayRebind);
}

TEST(Rebind, FollowsTheCallOperatorOfAPlainClass) {
  auto Calling = [](const std::string &Class, const std::string &Elsewhere = "") {
    return why("#include \"f.h\"\n$T $K float *other(float *p) { $B; k<<<1, 1>>>(p); return p; }\n"
               "float *pick(const F &f) { return f(0); } void run(F f) { (k<<<1, 1>>>(pick(f)), 0); }\n"
               "//--- f.h\nfloat *other(float *);" + Class + "\n//--- f.cpp\n#include \"f.h\"\n" + Elsewhere);
  };
  const std::string Declared = "struct F { float *operator()(float *) const; };";
  EXPECT_EQ(Calling("struct F { float *operator()(float *p) const { return p; } };"), std::nullopt);
  EXPECT_EQ(Calling(Declared, "float *F::operator()(float *p) const { return p; }"), std::nullopt);
  EXPECT_EQ(Calling(Declared, "float *F::operator()(float *p) const { return other(p); }"), Why::ArgumentMayRebind);
  for (const char *Class : {"struct F { float *operator()(float *p) const { return other(p); } };",
                            "struct F { virtual float *operator()(float *p) const = 0; };",
                            "struct F : std::function<float *(float *)> {};",
                            "typedef float *(*F)(float *);"})
    EXPECT_EQ(Calling(Class), Why::ArgumentMayRebind) << Class;
}

/// `Call` is an argument of a launch that cannot be sequenced.
std::optional<Why> whyCalling(const std::string &Before, const std::string &Call, const std::string &Files = "") {
  return why("$T $K float *p;\n" + Before + "\nvoid run() { (k<<<1, 1>>>(" + Call + "), 0); }\n" + Files);
}

TEST(Rebind, FindsCodeThatAFunctionIncludes) {
  const std::string Includes = "{\n#include \"body.inc\"\nreturn p; }";
  EXPECT_EQ(whyCalling("float *get2() " + Includes, "get2()", "//--- body.inc\n$B;"), Why::ArgumentMayRebind);
  EXPECT_EQ(whyCalling("$R float *get2() " + Includes, "get2()", "//--- body.inc\nrun(p);"), Why::ArgumentMayRebind);
  EXPECT_EQ(whyCalling("auto hook = [] " + Includes + ";", "std::invoke(hook)", "//--- body.inc\n$B;"), Why::ArgumentMayRebind);
}

TEST(Rebind, FindsAFieldThatAnArgumentSets) {
  const std::string Launching = "$T __global__ void k(float *p, int) { *p = $F; } void run(float *p) { $B; ";
  EXPECT_EQ(why(Launching + "k<<<1, 1>>>(p, t.normalized); }"), std::nullopt);
  EXPECT_NE(why(Launching + "(k<<<1, 1>>>(p, t.normalized = 1), 0); }"), std::nullopt);
}

TEST(Rebind, FindsALoopThatAMacroOpensAfterAnArrayOfArguments) {
  const std::string Start = "#define EACH for (;;) {\n#define DONE }\n$T $K void run(float *p) { void *all[] = {&p};";
  const std::string Launch = "cudaLaunchKernel((void *)k, 1, 1, all, 0, 0);";
  EXPECT_EQ(why(Start + Launch + "$B; }"), std::nullopt);
  EXPECT_EQ(why(Start + "EACH " + Launch + "$B; DONE }"), Why::NotCalledDirectly);
}

TEST(Rebind, FindsABodyThatEachArmOpens) {
  const std::string Heads = "\n#ifdef WIDE\nfloat *wide() {\n#else\nfloat *narrow() {\n#endif\n";
  EXPECT_EQ(whyCalling(Heads + "$B; return p; }", "narrow()"), Why::ArgumentMayRebind);
  EXPECT_EQ(whyCalling("$R" + Heads + "run(p); return p; }", "narrow()"), Why::ArgumentMayRebind);
}

TEST(Rebind, FindsWhatALibraryCallsByItself) {
  for (const char *Class : {"struct S { void push_back(int) { $B; } };",
                            "struct S { void unlock(); }; void S::unlock() { $B; }",
                            "struct S { template <int> int get() { $B; return 0; } };",
                            "struct S : std::streambuf { int overflow(int) { $B; return 0; } };",
                            "struct Base : Task {}; struct S : Base { void execute() { $B; } };"})
    EXPECT_EQ(whyCalling(Class, "library(p)"), Why::ArgumentMayRebind) << Class;
  EXPECT_EQ(whyCalling("struct Base {}; struct S : Base { void attach() { $B; } };", "library(p)"), std::nullopt);
}

TEST(Rebind, FindsWhatAValueMayRun) {
  EXPECT_EQ(whyCalling("float *operator\"\"_frame(unsigned long long) { $B; return p; }", "1_frame"), Why::ArgumentMayRebind);
  EXPECT_EQ(whyCalling("float *load() { $B; return p; } thread_local float *own = load();", "own"), Why::ArgumentMayRebind);
  EXPECT_EQ(whyCalling("struct S { float *q; S() { $B; } }; thread_local S own;", "own.q"), Why::ArgumentMayRebind);
  EXPECT_EQ(whyCalling("float *load() { $B; return p; } float *once = load(); thread_local int n;", "once"), std::nullopt);
}

// clang-format on

} // namespace
} // namespace texmigrate
