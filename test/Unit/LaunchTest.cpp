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

TEST(Launch, KeepsTheOrderOfWhatItSequences) {
  EXPECT_TRUE(gives(launching("", "k<<<n, 1>>>(0, n, attach());"), "{ int b = attach(); k<<<n, 1>>>(0, n, b, t.object()); }"));
  EXPECT_TRUE(gives(launching("int f();", "k<<<1, 1>>>(p, attach(), f());"), "int b = f(); int a = attach(); k<<<1, 1>>>(p, a, b,"));
  EXPECT_TRUE(gives(launching("int g;", "k<<<g, 1>>>(0, attach(), g);"), "dim3 grid = g; int b = g; int a = attach();"));
  EXPECT_TRUE(gives(launching("int grow(int &);", "k<<<n, 1>>>(0, grow(n), attach());"), "dim3 grid = n;"));
  EXPECT_TRUE(gives(launching("", "k<<<n, 1>>>(0, n++, attach());"), "dim3 grid = n;"));
  EXPECT_TRUE(gives(launching("cudaStream_t next();", "k<<<1, 1, 0, next()>>>(0, 0, attach());"), "cudaStream_t stream = next(); int b"));
  EXPECT_TRUE(gives(launching("", "if (n) goto end; k<<<1, 1>>>(0, 0, attach()); end:;"), "end; { int b = attach();"));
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

} // namespace
} // namespace texmigrate
