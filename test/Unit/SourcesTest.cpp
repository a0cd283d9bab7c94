#include "Convert.h"
#include "Scan/Findings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <random>

namespace texmigrate {
namespace {

std::vector<std::string> wordsOf(StringRef Text) {
  std::vector<std::string> Words;
  forEachWord(Text, [&](StringRef Word) { Words.push_back(Word.str()); });
  return Words;
}

TEST(Tokens, CloseAMacrosStatementsButNoBracketOfAnotherBlock) {
  const Lexed Code("{ TIME(a; b); f(; } g)");
  EXPECT_EQ(Code.closing(3), 7U);
  EXPECT_EQ(Code.closing(10), 0U);
}

TEST(Tokens, AreNonePastTheEnd) {
  const Lexed Code("f();");
  EXPECT_EQ(Code.text(Code.Tokens.size() + 100000), "");
  EXPECT_EQ(Code.next(Code.Tokens.size()), 0U);
}

TEST(Words, AreFoundAcrossBlocks) {
  const StringRef Letters = "azAZ09_", Others = " @[`{/:\xC3\xFF";
  std::minstd_rand Random(1);
  for (size_t Size = 0; Size < 400; ++Size) {
    std::string Text;
    for (const size_t Gap = 1 + Random() % 90; Text.size() < Size;) {
      const StringRef From = Random() % Gap ? Letters : Others;
      Text += From[Random() % From.size()];
    }
    SmallVector<StringRef> Expected;
    llvm::SplitString(Text, Expected, Others);
    ASSERT_EQ(wordsOf(Text),
              std::vector<std::string>(Expected.begin(), Expected.end()))
        << Text;
    const WordSet Set(Text);
    for (const StringRef Word : Expected)
      ASSERT_TRUE(Set.mayHold(WordSet::hashesOf(Word))) << Text;
  }
}

TEST(Words, OfOtherTextsAreRarelyTakenForPresent) {
  auto Name = [](int Number) {
    return "a_long_name_" + std::to_string(Number) + "_with_an_ending";
  };
  std::string Text;
  for (int Number = 0; Number < 1000; ++Number)
    Text += Name(Number) + " ";
  const WordSet Set(Text);
  EXPECT_LT(llvm::count_if(llvm::seq(1000, 2000),
                           [&](int Number) {
                             return Set.mayHold(
                                 WordSet::hashesOf(Name(Number)));
                           }),
            20);
}

TEST(Sources, GiveTheSameAnswersWhenNoTokensAreKept) {
  const Scratch Files("#include \"type.h\"\n#include \"kernel.h\"\n$R\n"
                      "//--- type.h\n#if A\ntypedef texture<float> Table;\n"
                      "#endif\nTable t;\n//--- kernel.h\n$K\n");
  const std::unique_ptr<Workspace> Work = Files.open();
  auto Report = [&](size_t TokenBytes) {
    Sources All(Work->sources().Files, TokenBytes);
    std::vector<std::string> Lines;
    for (const Diagnostic &Next : listFindings(All, surveyTree(All)))
      Lines.push_back(Next.Path + std::to_string(Next.Offset) + Next.Message);
    return Lines;
  };
  EXPECT_EQ(Report(0).size(), 4U);
  EXPECT_EQ(Report(0), Report(1 << 20));
}

TEST(Sources, FindANameBeforeAndAfterTheyIndexItsFile) {
  std::string Text;
  for (int Number = 0; Number < 100; ++Number)
    Text += llvm::formatv("int n{0} = n{0}; // n{0}\n", Number).str();
  const Scratch Files(Text);
  const std::unique_ptr<Workspace> Work = Files.open();
  const Sources &All = Work->sources();
  const FileId Main = All.Files.find(Files.Folder + "/main.cu").value_or(0);
  std::vector<ArrayRef<TokenId>> Found;
  for (const int Number : llvm::seq(100))
    Found.push_back(All.occurrences(Main, "n" + std::to_string(Number)));
  for (const TokenId Number : llvm::seq(100U))
    EXPECT_EQ(Found[Number].vec(),
              (std::vector{5 * Number + 2, 5 * Number + 4}));
}

} // namespace
} // namespace texmigrate
