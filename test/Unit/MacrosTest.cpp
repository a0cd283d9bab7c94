#include "Convert.h"
#include "Macros/Expansion.h"

namespace texmigrate {
namespace {

/// Expands the use at the start of the last line.
std::string expanded(const std::string &Text) {
  const Lexed Code(Text);
  const std::optional<Expansion> Result =
      expand(Code, Code.Directives.back().Tokens.Last + 1, [&](StringRef Name) {
        for (const Directive &Next : Code.Directives)
          if (Code.is(Next.Argument, Name))
            return Definition{0, &Code, Next.Argument};
        return Definition();
      });
  return Result ? spell(Result->Pieces) : "<none>";
}

TEST(Expansion, FollowsThePreprocessor) {
  EXPECT_EQ(expanded("#define F(a, b) a##_##b + a\nF(x, y z)"), "x_y z + x");
  EXPECT_EQ(expanded("#define F(a, b) a##b\nF(, y)"), "y");
  EXPECT_EQ(expanded("#define N 1\n#define C(a) t##a\nC(N)"), "tN");
  EXPECT_EQ(expanded("#define N 1\n#define C(a) t##a\n#define D(a) C(a)\nD(N)"),
            "t1");
  EXPECT_EQ(expanded("#define F(a) #a\nF(g(\"x\", 1))"), R"x("g(\"x\", 1)")x");
  EXPECT_EQ(expanded("#define F(a, ...) f(a, ##__VA_ARGS__)\nF(1)"), "f(1)");
  EXPECT_EQ(expanded("#define F(a, ...) f(a, ##__VA_ARGS__)\nF(1, 2, 3)"),
            "f(1,2, 3)");
  EXPECT_EQ(expanded("#define G(a) -a\n#define F G\nF(-1)"), "- -1");
  EXPECT_EQ(expanded("#define F(a) F(a + 1)\nF(F(0))"), "F(F(0 + 1) + 1)");
  EXPECT_EQ(expanded("#define X(a) a;\n#define L(m) m(1) m(2)\nL(X)"), "1; 2;");
}

TEST(Expansion, RefusesWhatIsMalformedOrEndless) {
  EXPECT_EQ(expanded("#define F(a) a\nF(1, 2)"), "<none>");
  EXPECT_EQ(expanded("#define F(a) a\nF(1"), "<none>");
  EXPECT_EQ(
      expanded("#define A(x) x x x x x x\n#define B(x) A(A(A(x)))\nB(B(B(1)))"),
      "<none>");
}

/// As why(), but from the whole pipeline.
std::optional<Why> cause(const std::string &Text) {
  const Scratch Folder(Text);
  return cantFail(Folder.open()->convert({})).Textures.at(0).Cause;
}

TEST(Unfolding, GivesParameters) {
  EXPECT_EQ(cause("#define D(n) texture<float> n\nD(t); $K $R"), std::nullopt);
  EXPECT_EQ(cause("#define NAME t\ntexture<float> NAME; $K $R"), std::nullopt);
  EXPECT_EQ(
      cause(
          "$T\n#define K(n) __global__ void n(float *p) { *p = $F; }\nK(k) $R"),
      std::nullopt);
  EXPECT_EQ(
      cause("$T $K\n#define L(f, list) f<<<1, 1>>>list\nvoid run(float *p) "
            "{ $B; L(k, (p)); }"),
      std::nullopt);
  EXPECT_EQ(
      cause(
          "#define D(n) texture<float> n;\n#define ALL(X) X(t)\nALL(D) $K $R"),
      std::nullopt);
}

TEST(Unfolding, SpellsAFetchSoThatALaterUseIsRightToo) {
  auto FetchIn = [](const std::string &Type, const std::string &Arguments) {
    const Scratch Folder(
        "#define D(n, k, A, B) texture<" + Type +
        "> n; __global__ void k(A *p) { *p = tex1Dfetch(n, 0); }\n"
        "D(t, k, " +
        Arguments + ") $R");
    const std::string Text =
        cantFail(Folder.open()->convert({})).Changes.front().after();
    return StringRef(Text).split("*p = ").second.split('(').first.str();
  };
  EXPECT_EQ(FetchIn("float", "float, int"), "tex1Dfetch<float>");
  EXPECT_EQ(FetchIn("B", "float, float"), "tex1Dfetch<B>");
  EXPECT_EQ(FetchIn("B, 1", "float, unsigned char"), "tex1Dfetch<B>");
  EXPECT_EQ(FetchIn("char, 1, B", "float, cudaReadModeElementType"),
            "tex1Dfetch");
  EXPECT_EQ(FetchIn("B, 1, cudaReadModeNormalizedFloat", "float, char"),
            "tex1Dfetch");
}

TEST(Unfolding, TakesADefaultForAnyPartOfAName) {
  EXPECT_EQ(
      cause(
          "#ifndef SLOT\n#define SLOT 0\n#endif\n#define J2(a, b) a##b\n"
          "#define J(a, b) J2(a, b)\ntexture<float> t1, t0;\n"
          "__global__ void k(float *p) { *p = tex1Dfetch(J(t, SLOT), 0); }"
          "void run(float *p) { cudaBindTexture(0, t1, p); k<<<1, 1>>>(p); }"),
      Why::NameMayBePasted);
}

TEST(Unfolding, SeesAPastedLaunchInAUnitWithoutTheTexture) {
  const std::string Main =
      "#include \"k.h\"\n$T __global__ void NAME(k)(float *p) { *p = $F; }\n"
      "void run(float *p) { $B; NAME(k)<<<1, 1>>>(p); }\n//--- k.h\n#define "
      "NAME(n) n##_gpu\n";
  const std::string Prototype = "__global__ void NAME(k)(float *);\n",
                    Other = "//--- other.cu\n#include \"k.h\"\n",
                    Launch = "void go() { NAME(k)<<<1, 1>>>(0); }";
  EXPECT_EQ(cause(Main + Prototype), std::nullopt);
  EXPECT_NE(cause(Main + Prototype + Other + Launch), std::nullopt);
  EXPECT_NE(cause(Main + Other + Prototype + Launch), std::nullopt);
}

TEST(Unfolding, SeesWhatAnotherUnitsOwnMacrosName) {
  const std::string Main = "texture<float> tex_u; __global__ void "
                           "copy_gpu(float *p) { *p = tex1Dfetch(tex_u, 0); }\n"
                           "void run(float *p) { cudaBindTexture(0, tex_u, p); "
                           "copy_gpu<<<1, 1>>>(p); }\n//--- other.cu\n",
                    Run = "#define RUN(n) __global__ void n##_gpu(float *); "
                          "void go() { n##_gpu<<<1, 1>>>(0); }\n";
  EXPECT_EQ(cause(Main + Run + "RUN(fill)"), std::nullopt);
  EXPECT_EQ(cause(Main + Run + "RUN(copy)"), Why::NameMayBePasted);
  EXPECT_EQ(cause(Main + Run + "#define ALL(X) X(copy)\nALL(RUN)"),
            Why::NameMayBePasted);
  EXPECT_NE(
      cause(Main + "#define USE(n) extern texture<float> tex_##n\nUSE(u);"),
      std::nullopt);
}

TEST(Unfolding, BlamesNoMacroWhereNothingLaunches) {
  EXPECT_EQ(
      cause("$T\n#define K(n) __global__ void n\nK(k)(float *p) { *p = $F; }\n"
            "void *get(float *p) { $B; return (void *)k; }"),
      Why::NoLaunchOfItsOwn);
}

TEST(Unfolding, KeepsTheGlobalInDoubt) {
  // The uses need different edits.
  EXPECT_EQ(
      cause("$T $K __global__ void j(float *) {}\n#define L(f) f<<<1, 1>>>(p)\n"
            "void run(float *p) { $B; L(k); L(j); }"),
      Why::NotCalledDirectly);
  // The program would print the new argument.
  EXPECT_EQ(cause("$T $K\n#define L(f, ...) puts(#__VA_ARGS__); f<<<1, "
                  "1>>>(__VA_ARGS__)\n"
                  "void run(float *p) { $B; L(k, p); }"),
            Why::NotCalledDirectly);
  // A flag may give another definition.
  EXPECT_EQ(
      cause("#ifndef D\n#define D(n) texture<float> n\n#endif\nD(t); $K $R"),
      Why::DeclaredByMacro);
  // One of its textures has to be a global.
  EXPECT_EQ(cause("#define D(n) texture<float> n\nD(t); D(u); $K $R\n"
                  "__global__ void j(float *p) { *p = tex1Dfetch(u, 0); }\n"
                  "void *other(float *p) { cudaBindTexture(0, u, p); return "
                  "(void *)j; }"),
            Why::DeclaredByMacro);
}

} // namespace
} // namespace texmigrate
