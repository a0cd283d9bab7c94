#include "Parse/ParseCache.h"
#include <gtest/gtest.h>

namespace texmigrate {
namespace {

/// The facts of a text in which `^` stands before the token of interest.
class Parsed {
public:
  explicit Parsed(std::string Code) : At{0, unsigned(Code.find('^'))} {
    std::erase(Code, '^');
    Code += '\n';
    ParseRequest Request{{{0, "/main.cu", Code, true}}};
    Request.Textures = {At};
    Request.Fields = {"normalized", "addressMode"};
    Facts = parseUnit(Request);
  }

  /// Fails the test if there is none.
  template <typename Fact> Fact here(std::vector<Fact> UnitFacts::*Kind) const {
    const auto Found =
        llvm::find_if(Facts.*Kind, [&](const Fact &F) { return F.At == At; });
    EXPECT_NE(Found, (Facts.*Kind).end());
    return Found == (Facts.*Kind).end() ? Fact{} : *Found;
  }

  Spot At;
  UnitFacts Facts;
};

Resolution resolution(const std::string &Code) {
  return Parsed(Code).here(&UnitFacts::Names).How;
}
Access access(const std::string &Body) {
  return Parsed("void byValue(int), byReference(int &), byPointer(int *); void "
                "f(textureReference &r) { " +
                Body + "; }")
      .here(&UnitFacts::Fields)
      .How;
}
LaunchFact launch(const std::string &Before, const std::string &Launch) {
  return Parsed("__global__ void k(int);" + Before +
                "void f(cudaStream_t *s, int i) { ^k" + Launch + "; }")
      .here(&UnitFacts::Launches);
}
TextureFact texture(const std::string &Code) {
  return Parsed(Code).Facts.Textures.at(0);
}

// clang-format off

TEST(Parse, SaysHowACallResolved) {
  EXPECT_EQ(resolution("void g(int); void f() { ^g(1); }"), Resolution::Exact);
  EXPECT_EQ(resolution("void g(int); void f() { ^g(1.5); }"), Resolution::Converting);
  EXPECT_EQ(resolution("struct S { virtual void g(); }; void f(S &s) { s.^g(); }"), Resolution::Indirect);
  EXPECT_EQ(resolution("void g(int); void f() { ^g(unknown()); }"), Resolution::Unresolved);
  EXPECT_EQ(resolution("void g(int); template <class T> void f(T x) { ^g(x); }"), Resolution::Unresolved);
}

TEST(Parse, SaysWhatMayBeWritten) {
  EXPECT_EQ(access("byValue(r.^normalized)"), Access::Read);
  EXPECT_EQ(access("const int &x = r.^normalized"), Access::Read);
  EXPECT_EQ(access("cudaAnything(r.^normalized)"), Access::Read);
  EXPECT_EQ(access("r.^addressMode[1] = cudaAddressModeWrap"), Access::Write);
  EXPECT_EQ(access("byReference(r.^normalized)"), Access::Lent);
  EXPECT_EQ(access("byPointer(&r.^normalized)"), Access::Lent);
  EXPECT_EQ(access("unknown(r.^normalized)"), Access::Lent);
  EXPECT_EQ(access("int &x = r.^normalized"), Access::Aliased);
  EXPECT_EQ(access("auto *x = r.^addressMode"), Access::Aliased);
}

TEST(Parse, SeesWhatALaunchEvaluates) {
  EXPECT_EQ(launch("struct S { operator int(); };", "<<<1, 1>>>(S())").Callees, std::vector<std::string>{"operator"});
  EXPECT_EQ(launch("int a(); int b(int = a());", "<<<1, 1>>>(b())").Callees, (std::vector<std::string>{"a", "b"}));
  EXPECT_EQ(launch("int (*g)();", "<<<1, 1>>>(g())").How, Resolution::Indirect);
  EXPECT_TRUE(launch("", "<<<1, 1, 0, s[i]>>>(0)").StreamIsPure);
  EXPECT_FALSE(launch("\n#define NEXT s[i++]\n", "<<<1, 1, 0, NEXT>>>(0)").StreamIsPure);
}

TEST(Parse, ExpandsMacrosInDeclarations) {
  EXPECT_TRUE(texture("#define G extern\nG texture<float> ^t;").IsExtern);
  EXPECT_TRUE(texture("extern \"C\" texture<float> ^t;").IsExtern);
  EXPECT_FALSE(texture("extern \"C\" { texture<float> ^t; }").IsExtern);
  EXPECT_EQ(texture("#define OPEN namespace n {\nOPEN texture<float> ^t; }").Namespace, "n::");
}

TEST(Parse, KeepsCudasKeywordsThatAProjectDefinesAway) {
  EXPECT_EQ(Parsed("#define __global__\n__global__ void ^k() {}").Facts.Functions.at(0).Runs, Side::Kernel);
}

TEST(Parse, FindsAWrongCountOfUnknownArguments) {
  const std::string Start = "void g(int, int); template <class T> void f(T x) { ^g(";
  EXPECT_EQ(Parsed(Start + "x, x); }").Facts.Problems.size(), 0U);
  EXPECT_EQ(Parsed(Start + "x); }").Facts.Problems.size(), 1U);
}

TEST(ParseCache, TellsRequestsApart) {
  ParseCache Cache;
  Cache.start();
  const ParseRequest Good{{{0, "/main.cu", "#ifdef BAD\nint a = b;\n#endif\nvoid f() { c; }\n", false}}};
  ParseRequest Defined = Good, WithBodies = Good, Changed = Good;
  Defined.Options.Macros.push_back({"BAD", true});
  WithBodies.Files[0].WithBodies = true;
  Changed.Files[0].Changed = "int d = e;\n";
  for (int Turn = 0; Turn < 2; ++Turn) {
    EXPECT_TRUE(Cache.parse(Good).Problems.empty());
    EXPECT_EQ(Cache.parse(Defined).Problems.at(0).UnknownName, "b");
    EXPECT_EQ(Cache.parse(WithBodies).Problems.at(0).UnknownName, "c");
    EXPECT_EQ(Cache.parse(Changed).Problems.at(0).UnknownName, "e");
  }
}

// clang-format on

} // namespace
} // namespace texmigrate
