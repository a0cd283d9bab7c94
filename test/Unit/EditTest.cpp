#include "Engine/Engine.h"
#include "Output/Diff.h"
#include "llvm/ADT/StringExtras.h"
#include <gtest/gtest.h>
#include <random>

namespace texmigrate {
namespace {

TEST(Edit, DropsRepeatsAndKeepsTheOrderOfInsertions) {
  EXPECT_EQ(llvm::cantFail(normalize(
                {{4, 1, "c"}, {4, 0, "a"}, {4, 0, "b"}, {4, 0, "a"}})),
            (std::vector<Edit>{{4, 1, "abc"}}));
}

TEST(Edit, RefusesOverlaps) {
  EXPECT_EQ(toString(normalize({{0, 3, "a"}, {2, 2, "b"}}).takeError()),
            "two edits overlap at byte 2");
}

/// Applies a diff of one file, and checks the numbers in its hunks on the way.
std::string patch(StringRef Old, StringRef Diff) {
  SmallVector<StringRef> OldLines;
  Old.split(OldLines, '\n');
  std::string New;
  size_t Line = 0;
  char Last = 0;
  auto Copy = [&] {
    New += OldLines[Line].str() + (Line + 1 < OldLines.size() ? "\n" : "");
    ++Line;
  };
  for (StringRef Text :
       llvm::drop_begin(llvm::split(Diff.drop_back(), '\n'), 2)) {
    if (size_t First = 0, Count = 0; Text.consume_front("@@ -")) {
      EXPECT_FALSE(Text.consumeInteger(10, First) || !Text.consume_front(",") ||
                   Text.consumeInteger(10, Count));
      while (Line + size_t(Count > 0) < First)
        Copy();
    } else if (Text.front() == '+') {
      New += Text.drop_front().str() + "\n";
    } else if (Text.front() != '\\') {
      EXPECT_EQ(Text.drop_front(), OldLines[Line]);
      Text.front() == ' ' ? Copy() : void(++Line);
    } else if (Last == '+') {
      New.pop_back();
    }
    Last = Text.front();
  }
  while (Line < OldLines.size())
    Copy();
  return New;
}

TEST(Diff, GivesTheSameTextAsItsEdits) {
  std::mt19937 Random(
      1); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  auto RandomText = [&](size_t Longest) {
    std::string Text(Random() % Longest, ' ');
    for (char &C : Text)
      C = "ab\r\n\n"[Random() % 5];
    return Text;
  };
  for (int Round = 0; Round < 20000; ++Round) {
    FileChange Change{"/f", RandomText(60)};
    for (unsigned Offset = Random() % 20; Offset <= Change.Before->size();
         Offset += Change.Edits.back().Length + 1 + (Random() % 30))
      Change.Edits.push_back(
          {Offset,
           unsigned(Random() %
                    std::min<size_t>(6, Change.Before->size() - Offset + 1)),
           RandomText(5)});
    std::string Diff;
    llvm::raw_string_ostream OS(Diff);
    printDiff(OS, Change, "/");
    ASSERT_EQ(patch(*Change.Before, Diff), Change.after()) << Diff;
  }
}

TEST(Diagnostics, FollowTheirTextThroughEdits) {
  const FileChange Change{
      "/f", "one\ntwo three\n", {{0, 0, "zero\n"}, {4, 3, "2"}}};
  std::vector<Diagnostic> List(1, {code::Call, Severity::Error, "", "/f", 8});
  moveDiagnostics(List, Change, /*Forward=*/true);
  EXPECT_EQ(std::pair(List[0].Line, List[0].Column), std::pair(3U, 3U));
  moveDiagnostics(List, Change, /*Forward=*/false);
  EXPECT_EQ(std::pair(List[0].Line, List[0].Column), std::pair(2U, 5U));
}

} // namespace
} // namespace texmigrate
