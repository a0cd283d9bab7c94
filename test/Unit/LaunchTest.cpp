// Launches that need more than one more argument.

#include "Convert.h"

namespace texmigrate {
namespace {

// clang-format off

testing::AssertionResult gives(const std::string &Program, const std::string &Part) {
  const std::string Text = convert(Program).Text;
  return Text.find(Part) == std::string::npos ? testing::AssertionFailure() << Text : testing::AssertionSuccess();
}

TEST(Launch, MovesADeclarationOnlyIfItMeansTheSame) {
  const std::string Rest = "__global__ void k(float *p) {\n#ifdef ON\n*p = $F;\n#endif\n}\n"
                           "void run(float *p) {\n#ifdef ON\n$B;\n#endif\nk<<<1, 1>>>(p); }";
  EXPECT_TRUE(gives("#ifdef ON\n$T#endif\n" + Rest, "> t;\n__global__"));
  EXPECT_TRUE(gives("#ifdef OFF\nint a;\n#else\n#ifdef ON\n$T#endif\n#endif\n" + Rest, "> t;\n#ifdef OFF"));
  EXPECT_TRUE(gives("typedef float F;\n#ifdef ON\ntexture<F> t;\n#endif\n" + Rest, "<F> t;\n__global__"));
  for (const char *Start : {"#ifdef ON\ntypedef float F;\n#endif\n#ifdef ON\ntexture<F> t;\n#endif\n",
                            "#ifdef ON\n#define F float\ntexture<F> t;\n#endif\n",
                            "#ifdef ON\n#include <cuda_fp16.h>\ntexture<half> t;\n#endif\n",
                            "#ifdef ON\n$T#endif\nnamespace b { int t; }\n",
                            "#ifdef ON\nnamespace a { $T}\nusing namespace a;\n#endif\n",
                            "int mode();\n#ifdef ON\ntexture<float> t(mode());\n#endif\n"})
    EXPECT_EQ(why(Start + Rest), Why::NotDeclaredAtLaunch) << Start;
}

TEST(Launch, KeepsADeclarationInTheUnitThatImplementsAHeader) {
  EXPECT_EQ(why("#include \"k.cuh\"\nvoid run(float *p) { k<<<1, 1>>>(p); }\n"
                "//--- other.cu\n#define IMPLEMENT\n#include \"k.cuh\"\n"
                "//--- k.cuh\n__global__ void k(float *);\n#ifdef IMPLEMENT\n$T $K void bind(float *p) { $B; }\n#endif\n"),
            Why::NotDeclaredAtLaunch);
}

std::string launching(const std::string &Declarations, const std::string &Statements) {
  return "$T float *p; __global__ void k(float *out, int a, int b) { *out = $F; } int attach() { $B; return 0; }" +
         Declarations + "void run(int n) { " + Statements + " }";
}

TEST(Launch, DistrustsEveryCallWhereARebindNeedsNoName) {
  auto PassesInPlace = [](const std::string &Declarations) {
    return StringRef(convert(launching("struct Buffer { int size() { return library(); } } b;\n" + Declarations,
                                       "k<<<1, 1>>>(0, 0, b.size());")).Text).contains("b.size(), t.object()");
  };
  EXPECT_TRUE(PassesInPlace("struct Guard { Guard() { attach(); } }; void other() { Guard g; }"));
  for (const char *Unnamed : {"auto later = [] { $B; };", "struct Step { void operator()() { attach(); } };",
                              "#define BINDER(name) void name() { $B; }\nBINDER(second)\n", "int (*how)() = attach;",
                              "struct Guard { ~Guard() { attach(); } }; list<Guard> guards;",
                              "struct Guard { Guard() { $B; } }; struct Outer { Guard g; }; map<int, Outer> slots;",
                              "void other() { struct Local { void f() { $B; } }; }", "auto &mode = t.filterMode;",
                              "struct Frames { int *begin() { attach(); return 0; } };"})
    EXPECT_FALSE(PassesInPlace(Unnamed)) << Unnamed;
}

TEST(Launch, FindsARebindInAnotherUnitWhateverItsHead) {
  auto PassesInPlace = [](const std::string &Other) {
    return StringRef(convert(launching("int work();", "k<<<1, 1>>>(0, 0, work());") + "\n//--- other.cpp\nint attach();\n" + Other).Text)
        .contains("work(), t.object()");
  };
  EXPECT_TRUE(PassesInPlace("int work() { return 1; } int other() { return attach(); }"));
  for (const char *Other : {"struct U { ~U(); }; U::~U() { attach(); } int work() { U u; return 1; }",
                            "struct B { virtual ~B(); }; struct D : B { ~D() { attach(); } }; B *b; int work() { delete b; return 1; }",
                            "template <class U> int load(); template <> int load<int>() { return attach(); } int work() { return load<int>(); }",
                            "#define API(type, name) type name\nAPI(int, work)() { return attach(); }",
                            "#ifdef ON\nint work()\n#else\nint other()\n#endif\n{ return attach(); }",
                            "#define LOAD(n) load_##n()\nint load_left() { return attach(); } int work() { return LOAD(left); }"})
    EXPECT_FALSE(PassesInPlace(Other)) << Other;
}

TEST(Launch, FollowsAMethodOfTheClassThatAnotherBuildTakes) {
  EXPECT_TRUE(gives(launching("struct A { int f() { return attach(); } }; struct C { int f() { return 0; } };\n"
                              "#ifdef ON\nA x;\n#else\nC x;\n#endif\n", "k<<<1, 1>>>(0, 0, x.f());"), "int b = x.f();"));
}

TEST(Launch, DoesNotReorderACounter) {
  EXPECT_EQ(why(launching("\n#define TAG __COUNTER__\n", "k<<<1, 1>>>(p, attach() + TAG, TAG);")), Why::ArgumentMayRebind);
}

TEST(Launch, KeepsTheOrderOfWhatItSequences) {
  EXPECT_TRUE(gives(launching("", "k<<<n, 1>>>(0, n, attach());"), "{ int b = attach(); k<<<n, 1>>>(0, n, b, t.object()); }"));
  EXPECT_TRUE(gives(launching("int f();", "k<<<1, 1>>>(p, attach(), f());"), "int b = f(); int a = attach(); k<<<1, 1>>>(p, a, b,"));
  EXPECT_TRUE(gives(launching("int g;", "k<<<g, 1>>>(0, attach(), g);"), "dim3 grid = g; int b = g; int a = attach();"));
  EXPECT_TRUE(gives(launching("int grow(int &);", "k<<<n, 1>>>(0, grow(n), attach());"), "dim3 grid = n;"));
  EXPECT_TRUE(gives(launching("", "k<<<n, 1>>>(0, n++, attach());"), "dim3 grid = n;"));
  EXPECT_TRUE(gives(launching("cudaStream_t next();", "k<<<1, 1, 0, next()>>>(0, 0, attach());"), "cudaStream_t stream = next(); int b"));
  EXPECT_TRUE(gives(launching("", "if (n) goto end; k<<<1, 1>>>(0, 0, attach()); end:;"), "end; { int b = attach();"));
}

TEST(Launch, ReadsFirstWhatAnArgumentMayChange) {
  const std::string Others = "int g; void watch(int &); struct Holder { int &r; }; struct Ref { Ref(int &); }; void keep(Ref);"
                             "struct Stream { bool operator>>(int &); void operator+(int &); } in;\n#define WATCH watch(n)\n#define ALIAS(x) int &x = g\n";
  for (const char *Before : {"watch(n);", "keep(n);", "Holder h{n};", "Ref r = n;", "Ref r(n);", "auto &&r = n;", "int &r = g ? n : g;",
                             "watch(++n);", "watch(n = 2);", "watch((n));", "int *q = &n;", "WATCH;", "in + n;", "auto f = [&] { n = 2; };",
                             "{ int &n = g;", "{ static int n;", "{ ALIAS(n);"})
    EXPECT_TRUE(gives(launching(Others, std::string(Before) + "k<<<n, 1>>>(0, 0, attach());" + (*Before == '{' ? "}" : "")), "dim3 grid = n;")) << Before;
  for (const char *Before : {"printf(\"%d\", n * g);", "{ const int g = 1; }", "for (int g = 0; g < 2; ++g) {}", "for (int g = 0; g < 2; ++g) p = 0;",
                             "\n#ifdef OWN\nint g = 1;\n#endif\n"})
    EXPECT_TRUE(gives(launching(Others, std::string(Before) + "k<<<g, 1>>>(0, 0, attach());"), "dim3 grid = g;")) << Before;
  EXPECT_TRUE(gives(launching(Others, "k<<<n, 1>>>(0, 0, (bool(in >> n), attach()));"), "dim3 grid = n;"));
  EXPECT_TRUE(gives(launching("", "float *q = p; k<<<(int)*q, 1>>>(0, 0, attach());"), "dim3 grid = (int)*q;"));
  EXPECT_TRUE(gives(launching("struct F { int w; };", "F f{2}; auto &&r = f; k<<<f.w, 1>>>(0, 0, attach());"), "dim3 grid = f.w;"));
  EXPECT_TRUE(gives(launching("\n#ifdef FIXED\n#define W 4\n#else\nint W;\n#endif\n", "k<<<W, 1>>>(0, 0, attach());"), "dim3 grid = W;"));
}

TEST(Launch, LeavesSteadyValuesInPlace) {
  for (const char *Statements : {"dim3 grid((n + 3) / 4), block(n); grid.y = 2; k<<<grid, block>>>(0, attach(), n);",
                                 "cudaStream_t s; cudaStreamCreate(&s); k<<<N, Wide, 0, s>>>(0, attach(), N * 2);",
                                 "for (int i = 0; i < n; ++i) k<<<i, W>>>(0, attach(), i);",
                                 "show(n); int m = n; m += 2; k<<<(n + 1) * m, 1>>>(NONE, attach(), 0);"})
    EXPECT_TRUE(gives(launching("const int N = 4; enum { Wide = 8 }; void show(int);\n#define W 32\n#define NONE NULL\n", Statements),
                      std::string(*Statements == 'f' ? "{" : ";") + " int a = attach(); k<<<")) << Statements;
  EXPECT_FALSE(gives(launching("", "dim3 g(n), h(2); k<<<g, h>>>(0, attach(), n);"), "= n;"));
}

TEST(Launch, ReadsAnArgumentWhenItsTypeIsRead) {
  const std::string Start = "$T float *p; int attach() { $B; return 0; } typedef float real; struct S { int n; }; real g; S s;";
  EXPECT_TRUE(gives(Start + "__global__ void k(int a, real b) { $F; } void run() { k<<<1, 1>>>(attach(), g); }", "auto b = g; int a = attach();"));
  EXPECT_TRUE(gives(Start + "__global__ void k(int a, S b) { $F; } void run() { k<<<1, 1>>>(attach(), s); }", "(a, s, t.object())"));
  EXPECT_EQ(why(Start + "S *now; __global__ void k(int, S) { $F; } void run() { k<<<1, 1>>>(attach(), *now); }"), Why::ArgumentMayRebind);
  EXPECT_EQ(why(Start + "struct C { C(real); }; __global__ void k(int, C) { $F; } void run() { k<<<1, 1>>>(attach(), g); }"), Why::ArgumentMayRebind);
  EXPECT_EQ(why(Start + "template <class U> __global__ void k(int, U) { $F; } void run() { k<<<1, 1>>>(attach(), g); }"), Why::ArgumentMayRebind);
}

TEST(Launch, LetsNoJumpPassItsVariables) {
  const std::string Macros = "\n#define ON(n) case n:\n#define LEAVE goto end\n#define END end:\n", Launch = "k<<<1, 1>>>(0, 0, attach());";
  for (const std::string &Statements : {"switch (n) { ON(0) p = 0; " + Launch + " ON(1); }",
                                        "switch (n) { case 0: { p = 0; " + Launch + " if (p) { case 1:; } } }",
                                        "if (n) LEAVE; " + Launch + " END;", "if (n) goto end; " + Launch + " { end:; }"})
    EXPECT_TRUE(gives(launching(Macros, Statements), "; { int b = attach();")) << Statements;
  EXPECT_TRUE(gives(launching("", "p = 0; " + Launch + " switch (n) { case 0:; }"), "p = 0; int b = attach();"));
}

TEST(Launch, NumbersOnlyVariablesThatMeet) {
  const std::string Launch = "k<<<1, 1>>>(0, 0, attach());";
  EXPECT_FALSE(gives(launching("", "if (n) " + Launch + " else { " + Launch + " } " + Launch), "bArg"));
  EXPECT_TRUE(gives(launching("", Launch + " if (n) " + Launch), "{ int bArg = attach();"));
}

TEST(Launch, QualifiesATextureThatAnotherArmHides) {
  for (const char *Twin : {"float *t = p;", "float *q, *t;", "float (*t)[2];", "auto &t = p;", "LOCAL(t);"})
    EXPECT_TRUE(gives(launching("\n#define LOCAL(x) int x\n", "\n#ifdef DUMP\n" + std::string(Twin) + "\n#endif\nk<<<1, 1>>>(p, 0, 0);"), "::t.object()")) << Twin;
  const std::string Program = "#ifndef OFF\n$T#endif\n__global__ void k(float *p) {\n#ifndef OFF\n*p = $F;\n#endif\n}\n"
                              "void run(float *p) {\n#ifndef OFF\n$B;\n#else\nfloat *t = p;\nt = t + 1;\n#endif\nk<<<1, 1>>>(p); }";
  EXPECT_TRUE(gives(Program, "> t;\n__global__"));
  const Converted Global = convert(Program, asGlobal);
  EXPECT_NE(Global.Text.find("TEXSHIM_REGISTER(t)"), std::string::npos);
  EXPECT_EQ(Global.Text.find("update("), std::string::npos) << Global.Text;
}

TEST(Launch, MovesADeclarationWithItsComment) {
  const std::string Start = "__global__ void k(float *p);\nvoid run(float *p) { k<<<1, 1>>>(p); }\n",
                    Rest = "__global__ void k(float *p) { *p = $F; }\nvoid set(float *p) { $B; }\n";
  for (const std::string Comment : {"// The picture.\n", "/* The\n   picture. */\n"})
    EXPECT_TRUE(gives(Start + Comment + "$T" + Rest, Comment + "static texshim::Texture")) << Comment;
  EXPECT_TRUE(gives(Start + "// State.\n$Tint frame;\n" + Rest, "// State.\nint frame;"));
}

TEST(Launch, MovesADeclarationThatOnlyNvccSees) {
  auto With = [](const std::string &Condition) {
    return why("#include \"k.h\"\nvoid run(float *p) {\n#ifdef ON\n$B;\n#endif\nk<<<1, 1>>>(p); }\n//--- other.cpp\n#include \"k.h\"\n//--- k.h\n#if " +
               Condition + "\n#ifdef ON\n$T#endif\nstatic __global__ void k(float *p) {\n#ifdef ON\n*p = $F;\n#endif\n}\n#endif\n");
  };
  EXPECT_EQ(With("defined(__CUDACC__)"), std::nullopt);
  EXPECT_NE(With("!defined(OFF)"), std::nullopt);
}

TEST(Launch, LeavesTemporariesInTheirStatement) {
  const std::string Guard = "struct Guard { Guard(int = 0); ~Guard(); int get() const; operator int() const; }; Guard guard();";
  for (const char *Argument : {"Guard().get()", "guard()", "Guard{}", "((Guard)1).get()", "use(1)", "byDefault()",
                               "std::vector<int>(4).at(0)", "GUARDED", "unknown()"})
    EXPECT_EQ(why(launching(Guard + "int use(const Guard &); int byDefault(int = guard());\n#define GUARDED guard()\n",
                            "k<<<1, 1>>>(p, attach(), " + std::string(Argument) + ");")), Why::ArgumentMayRebind) << Argument;
}

TEST(Launch, DoesNotSequenceWhatStaysInTheLaunch) {
  const std::string Start = "$T float *p; int attach() { $B; return 0; } int other();";
  EXPECT_EQ(why(Start + "__global__ void k(int, int = attach()) { $F; } void run() { k<<<1, 1>>>(other()); }"), Why::ArgumentMayRebind);
  EXPECT_EQ(why(Start + "struct S { S(int) { $B; } }; __global__ void k(S) { $F; } void run() { k<<<1, 1>>>(other()); }"), Why::ArgumentMayRebind);
  EXPECT_EQ(why(Start + "__global__ void k(int) { $F; }\n#define RUN k<<<1, 1>>>(attach())\nvoid run() { RUN; }"), Why::ArgumentMayRebind);
}

TEST(Launch, KnowsArithmeticRunsNoOperatorOfTheProject) {
  auto With = [](const std::string &Argument) {
    return why("$T float *p; struct S { int operator+(int) { $B; return 0; } operator bool() { $B; return 0; } }; struct M { S n; };"
               "template <class U> __global__ void k(U *, int) { $F; }"
               "template <class U> void run(U *u, int n, S s) { return k<<<1, 1>>>(u, " + Argument + "); }");
  };
  EXPECT_EQ(With("n + 1"), std::nullopt);
  EXPECT_EQ(With("(n == 1) ? n : 2 * n"), std::nullopt);
  EXPECT_EQ(With("s + n"), Why::ArgumentMayRebind);
  EXPECT_EQ(With("s ? 1 : n"), Why::ArgumentMayRebind);
  EXPECT_EQ(With("*u + n"), Why::ArgumentMayRebind);
}

// clang-format on

/// `k` fetches, and `idle` does not.
std::string pointing(const std::string &Declarations,
                     const std::string &Statements) {
  return "$T $K __global__ void idle(float *p) {} typedef void (*Kernel)(float "
         "*);\n" +
         Declarations + "\nvoid run(float *p, int n) { $B; " + Statements +
         " }";
}

TEST(Launch, FollowsAKernelThroughPointers) {
  const std::pair<const char *, const char *> Shapes[] = {
      {"", "auto f = k; f<<<1, 1>>>(p);"},
      {"", "auto *f = &k; (*f)<<<1, 1>>>(p);"},
      {"", "void (*f)(float *) = n == 1 ? &(k) : &(idle); f<<<1, 1>>>(p);"},
      {"", "(n ? k : idle)<<<1, 1>>>(p);"},
      {"", "void (*f)(float *) = n < 2 ? k : n > 3 ? idle : 0; if (f) f<<<1, "
           "1>>>(p);"},
      {"", "Kernel f = NULL; switch (n) { case 0: f = k; break; default: f = "
           "idle; } assert(f != NULL); f<<<1, 1>>>(p);"},
      {"", "decltype(&k) f = idle; if (n) f = k; f<<<1, 1>>>(p);"},
      {"", "using Own = void (*)(float *); const Own f{k}; f<<<1, 1>>>(p);"},
      {"typedef void Function(float *);", "Function *f = k; f<<<1, 1>>>(p);"},
      {"typedef Kernel Same;", "Same f = k; f<<<1, 1>>>(p);"},
      {"template <int N> __global__ void fixed(float *p) { *p = $F; }",
       "auto f = fixed<1>; if (n) f = fixed<2>; f<<<1, 1>>>(p);"},
      {"", "static void (*const all[])(float *) = {k, idle}; all[n % "
           "(sizeof(all) / sizeof(all[0]))]<<<1, 1>>>(p);"},
      {"static const Kernel all[2][2] = {{k, 0}, {idle, &k},};",
       "all[n][1]<<<1, 1>>>(p);"},
      {"Kernel all[] = {k, idle};", "for (Kernel f : all) f<<<1, 1>>>(p);"},
      {"Kernel all[] = {k,\n#ifdef MORE\nidle,\n#endif\n};",
       "all[n]<<<1, 1>>>(p);"},
      {"#ifdef MORE\n__global__ void more(float *) {}\n#endif\nKernel all[] = "
       "{k,\n#ifdef MORE\nmore,\n#endif\n};",
       "all[n]<<<1, 1>>>(p);"},
      {"static Kernel all[] = {k, idle}; static inline Kernel pick(int n) { "
       "Kernel f; f = all[n]; return f; }",
       "Kernel f = pick(n); f<<<1, 1>>>(p);"},
      {"Kernel pick(int n) { return n ? k : idle; }", "pick(n)<<<1, 1>>>(p);"},
      {"static Kernel chosen; void choose() { chosen = k; } int other(int "
       "chosen) { return chosen + 1; }",
       "chosen<<<1, 1>>>(p);"},
      {"void start(Kernel f, float *p) { f<<<1, 1>>>(p); }",
       "start(k, p); start(idle, p);"},
      {"", "Kernel f = k; cudaFuncAttributes a; cudaFuncGetAttributes(&a, f); "
           "cudaFuncSetCacheConfig(f, cudaFuncCachePreferL1);"
           "cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, f, 32, 0); "
           "f<<<1, 1>>>(p);"}};
  for (const auto &[Declarations, Statements] : Shapes) {
    EXPECT_TRUE(
        gives(pointing(Declarations, Statements), ">>>(p, t.object());"))
        << Declarations << Statements;
    EXPECT_NE(convert(pointing(Declarations, Statements), withoutShim)
                  .Text.find(">>>(p, t"),
              std::string::npos)
        << Declarations << Statements;
  }
}

TEST(Launch, GivesEveryKernelOfAPointerTheHandle) {
  const std::string Program = pointing(
      "", "Kernel f = n ? k : idle; f<<<1, 1>>>(p); idle<<<1, 1>>>(p);");
  EXPECT_TRUE(gives(Program, "idle(float *p, cudaTextureObject_t /*t*/)"));
  EXPECT_TRUE(gives(Program, "(*Kernel)(float *, cudaTextureObject_t /*t*/)"));
  EXPECT_TRUE(gives(Program, "idle<<<1, 1>>>(p, t.object());"));
}

TEST(Launch, KeepsAGlobalWhereAnAddressMayEscape) {
  const std::pair<const char *, const char *> Shapes[] = {
      {"", "void *g = (void *)f;"},
      {"", "const void *g = reinterpret_cast<const void *>(f);"},
      {"void keep(Kernel);", "keep(f);"},
      {"", "library(f);"},
      {"", "auto *g = &f;"},
      {"", "auto g = &(f); library(*g);"},
      {"struct S { Kernel member; } s;", "s.member = f;"},
      {"struct S { Kernel member; };", ""},
      {"extern Kernel given;", "f = given;"},
      {"Kernel find();", "f = find();"},
      {"__global__ void elsewhere(float *);", "f = elsewhere;"},
      {"void host(float *) {}", "f = host;"},
      {"__global__ void optional(float *p = 0) {}", "f = optional;"},
      {"#define AGAIN library(f)", "AGAIN;"},
      {"", "\n#ifdef OTHER\nlibrary(f);\n#endif\n"},
      {"", "\n#include \"more.inc\"\n"},
      {"",
       "void *all[1]; all[0] = &p; cudaLaunchKernel((void *)f, 1, 1, all);"},
      {"", "auto g = idle; f = g = n ? idle : idle; library(g);"},
      {"", "if (n) { int f = 0; } library(f);"},
      {"template <class T> void any(T g) { library(g); }", "any(f);"},
      {"__device__ Kernel onDevice;", "onDevice = f;"}};
  for (const auto &[Declarations, Statements] : Shapes)
    EXPECT_EQ(why(pointing(Declarations,
                           std::string("Kernel f = k; f<<<1, 1>>>(p);") +
                               Statements) +
                  "\n//--- more.inc\nlibrary(f);"),
              Why::NotCalledDirectly)
        << Declarations << Statements;
  EXPECT_EQ(why(pointing("Kernel all[] = {k};", "all[0]<<<1, 1>>>(p);") +
                "\n//--- other.cpp\nextern void (*all[])(float *);"),
            Why::NotCalledDirectly);
  EXPECT_EQ(why(pointing(
                "auto f = k;",
                "f<<<1, 1>>>(p); for (int f = 0; f < n; ++f) {} library(f);")),
            Why::NotCalledDirectly);
  EXPECT_EQ(why(pointing("Kernel pick(float *p) { $B; return k; }",
                         "pick(p)<<<1, 1>>>(p);")),
            Why::ArgumentMayRebind);
}

TEST(Launch, ExtendsTheUsualArraysOfArguments) {
  EXPECT_TRUE(gives(
      pointing(
          "",
          "void *all[1] = {&p}; cudaLaunchKernel((void *)k, 1, 1, &all[0]);"),
      "all[2] = {&p, &tObject};"));
  EXPECT_TRUE(gives(
      pointing(
          "",
          "void *all[] = {(void *)&p,}; "
          "check(cudaLaunchCooperativeKernel((void *)k, 1, 1, (void **)all));"),
      "&p, &tObject,};"));
  EXPECT_TRUE(
      gives(pointing("", "auto f = n ? k : idle; void *all[] = {&p}; "
                         "cudaLaunchKernel((const void *)f, 1, 1, all);"),
            "{&p, &tObject};"));
  EXPECT_TRUE(
      gives(pointing("", "void *all[] = {&p}; void (*f)(float *) = n ? &(k) : "
                         "idle; cudaLaunchKernel((void *)f, 1, 1, all);"),
            "cudaTextureObject_t tObject = t.object(); void *all"));
  auto Choosing = [](const std::string &Condition) {
    return pointing(
        "template <int N> struct Plan { static int faces; static int "
        "attach(float *p) { $B; return 0; } Plan() { attach(0); } };",
        "void *all[] = {&p}; void (*f)(float *) = " + Condition +
            " ? k : idle; cudaLaunchKernel((void *)f, 1, 1, all);");
  };
  EXPECT_TRUE(gives(Choosing("Plan<1>::faces == 1"),
                    "tObject = t.object(); void *all"));
  EXPECT_TRUE(gives(Choosing("Plan<1>::attach(p)"),
                    "tObject = t.object(); cudaLaunchKernel"));
  EXPECT_TRUE(gives(pointing("", "void *all[] = {&p}; while (n--) { $B; "
                                 "cudaLaunchKernel((void *)k, 1, 1, all); }"),
                    "tObject = t.object(); cudaLaunchKernel"));
}

} // namespace
} // namespace texmigrate
