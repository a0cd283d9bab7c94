#include "Output/Write.h"
#include "Output/Diff.h"
#include "Support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include <gtest/gtest.h>

namespace texmigrate {
namespace {
namespace fs = llvm::sys::fs;

FileChange creation(const std::string &Path) {
  return {Path, std::nullopt, {{0, 0, "text\n"}}};
}

FileChange removal(const std::string &Path) {
  return {Path, "text\n", {{0, 5, ""}}, /*Removes=*/true};
}

TEST(Write, RemovesAFileAndTheFoldersThatItEmpties) {
  llvm::SmallString<64> Made;
  ASSERT_FALSE(fs::createUniqueDirectory("write", Made));
  const std::string Root = realPath(Made), Gone = Root + "/a/b/gone.h",
                    Kept = Root + "/kept.h";
  ASSERT_EQ(toString(writeChanges({creation(Gone), creation(Kept)})), "");

  // All or none: the second change expects no file.
  EXPECT_NE(toString(writeChanges({removal(Gone), creation(Kept)})), "");
  EXPECT_TRUE(fs::exists(Gone));

  EXPECT_EQ(toString(writeChanges(removal(Gone))), "");
  EXPECT_FALSE(fs::exists(Root + "/a"));
  EXPECT_TRUE(fs::exists(Kept));
  EXPECT_FALSE(fs::remove_directories(Root));
}

TEST(Write, ShowsARemovalInADiff) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  printDiff(OS, removal(realPath("gone.h")), realPath("."));
  EXPECT_EQ(Text, "--- a/gone.h\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-text\n");
}

} // namespace
} // namespace texmigrate
