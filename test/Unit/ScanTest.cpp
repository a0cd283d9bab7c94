#include "Scan/LegacyApi.h"
#include "Syntax/Conditions.h"
#include <gtest/gtest.h>

namespace texmigrate {
namespace {

/// The branch of the token `here`.
template <typename Ask> auto atHere(const std::string &Text, Ask Question) {
  const Lexed Code(Text);
  return Question(Code, Code[Code.tokenAt(Text.find("here"))].Branch);
}

Conjunction literalsOf(const std::string &Directives) {
  return atHere(Directives + "\nhere\n#endif\n", conditionsOf);
}

TEST(Conditions, HaveOneSpelling) {
  EXPECT_EQ(literalsOf("#ifndef A\n#else"), literalsOf("#if (defined A)"));
  EXPECT_EQ(literalsOf("#if !defined(A) && B > 1"),
            (Conjunction{{"defined(A)", false}, {"B>1", true}}));
  EXPECT_EQ(literalsOf("#if A && B || C"), (Conjunction{{"A&&B||C", true}}));
  EXPECT_EQ(literalsOf("#ifndef GUARD\n#define GUARD"), Conjunction());
}

TEST(Conditions, ImplyOnlyWhatFollows) {
  const Conjunction A{{"A", true}}, NotA{{"A", false}},
      Both{{"A", true}, {"B", true}};
  EXPECT_TRUE(implies(Both, A));
  EXPECT_TRUE(implies({}, {A, NotA}));
  EXPECT_FALSE(implies(A, Both));
  EXPECT_FALSE(implies({}, {Both, NotA}));
}

TEST(Lexed, FindsTheFunctionAroundAToken) {
  for (const std::string Text :
       {"__global__ void __launch_bounds__(1) f(int) { here; }",
        "template <class T> struct X f<T>(T) noexcept { here; }",
        "MACRO(x)\nstruct f { f() : a{1}, b(2) { here; } };",
        "#if A\nvoid f() {\n#else\nvoid f(int) {\n#endif\nif (x) { here; } "
        "}"}) {
    const Lexed Code(Text);
    const Scope *Function =
        Code.enclosing(Code.tokenAt(Text.find("here")), Scope::Function);
    ASSERT_TRUE(Function) << Text;
    EXPECT_EQ(Code.text(Function->Name), "f") << Text;
  }
}

TEST(Prefilter, FindsANameAtEveryOffset) {
  for (const char *Name :
       {"texture <float", "surface/**/<void", "cudaUnbindTexture", "tex1Dfetch",
        "tex3D", "texCubemapLod", "surf2Dwrite", "cuTexRefSetFlags",
        "get_texref", "surface_functions.h", "texshim::Texture"})
    for (size_t Offset = 0; Offset < 140; ++Offset)
      for (const size_t After : {0, 1, 100})
        ASSERT_TRUE(mayMentionApi(std::string(Offset, ' ') + Name +
                                  std::string(After, ' ')))
            << Name << Offset;
  EXPECT_FALSE(mayMentionApi(
      "cudaTextureObject_t context = texture; my_tex2D(surfaces);"));
}

} // namespace
} // namespace texmigrate
