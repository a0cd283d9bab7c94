#include "Project/Tree.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>

namespace texmigrate {
namespace {

/// A repository in a temporary folder.
class TreeTest : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<64> Path;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("tree", Path));
    Root = realPath(Path);
    write(".git/HEAD");
  }
  void TearDown() override { std::filesystem::remove_all(Root); }

  void write(StringRef Name, const std::string &Text = "") {
    const std::filesystem::path Path = joinPath(Root, Name);
    std::filesystem::create_directories(Path.parent_path());
    std::ofstream(Path) << Text;
  }

  void link(StringRef Name, const std::string &Target) {
    std::filesystem::create_symlink(Target, joinPath(Root, Name));
  }

  void load(StringRef Path = ".", std::vector<std::string> Flags = {}) {
    Input = llvm::cantFail(
        openProject({{joinPath(Root, Path)}, {}, std::move(Flags)}));
    Files = llvm::cantFail(Tree::load(
        Input, [](StringRef Text) { return Text.contains("texture<"); }));
  }

  FileId id(StringRef Name) {
    return Files->find(joinPath(Root, Name)).value();
  }
  const SourceFile &file(StringRef Name) { return (*Files)[id(Name)]; }

  std::string names(ArrayRef<FileId> Ids) {
    std::vector<std::string> Names;
    for (const FileId Id : Ids)
      if (isCFamily((*Files)[Id].Kind))
        Names.push_back(relativePath((*Files)[Id].Path, Root));
    return llvm::join(Names, " ");
  }
  std::string all() { return names(llvm::to_vector(llvm::seq(Files->size()))); }
  std::string units(StringRef Name) { return names(Files->unitsOf(id(Name))); }
  std::string closure(StringRef Name) {
    return names(Files->closure(id(Name)));
  }

  std::string Root;
  Project Input;
  std::optional<Tree> Files;
};

TEST_F(TreeTest, IsTheSameWhicheverPathIsNamed) {
  write(".gitignore", "gen/\n*.gen.cuh");
  write(".texmigrate.yaml", "exclude: [tools/]");
  write("src/k.cuh");
  write("src/k.gen.cuh");
  write("tools/main.cu", "#include \"../src/k.cuh\"");
  write("gen/model.cpp", "#include \"model.h\"");
  write("gen/model.h", "#include \"k.cuh\"");
  write("gen/launch.cu", "__global__ void k();");
  write("gen/unrelated.cpp", "#include \"unrelated.h\"");
  write("gen/unrelated.h");
  write("gen/k.cudafe1.cpp", "__global__ void k();");
  for (const StringRef Path : {".", "src", "src/k.cuh", "tools"}) {
    load(Path);
    EXPECT_EQ(all(), "gen/launch.cu gen/model.cpp gen/model.h src/k.cuh "
                     "src/k.gen.cuh tools/main.cu");
    EXPECT_EQ(units("src/k.cuh"), "gen/model.cpp tools/main.cu");
    EXPECT_TRUE(file("gen/model.h").Ignored && file("src/k.gen.cuh").Ignored);
    EXPECT_FALSE(file("gen/model.h").Selected ||
                 file("tools/main.cu").Ignored ||
                 file("tools/main.cu").Editable);
  }
}

TEST_F(TreeTest, AnIgnoredIncluderLeavesAFileItsOwnUnit) {
  write(".gitignore", "build/");
  write("a.cu", "#include \"build/list.h\"");
  write("build/list.h", "#include \"../part.inl\"");
  write("part.inl");
  write("build/unity.cu", "#include \"../a.cu\"");
  load();
  EXPECT_EQ(units("a.cu"), "a.cu build/unity.cu");
  EXPECT_EQ(units("part.inl"), "a.cu build/unity.cu");
}

TEST_F(TreeTest, AStaleCopyCapturesNoInclude) {
  write(".gitignore", "build/");
  write("app/main.cu", "#include <k.cuh>\n#include <config.h>");
  write("lib/k.cuh", "texture<float> table;\nint now;");
  write("lib/config.h", "#define LIBRARY");
  write("app/build/k.cuh", "texture<float> table;\nint then;");
  write("app/build/config.h", "#define APPLICATION");
  load();
  EXPECT_EQ(closure("app/main.cu"), "app/main.cu lib/config.h lib/k.cuh");
  load(".", {"-I" + Root + "/app/build"});
  EXPECT_EQ(closure("app/main.cu"), "app/build/config.h app/main.cu lib/k.cuh");
}

TEST_F(TreeTest, ATemplateIsAUnitThatCannotBeEdited) {
  write("main.cu.in", "#include \"k.cuh\"");
  write("k.cuh");
  load();
  EXPECT_EQ(units("k.cuh"), "k.cuh main.cu.in");
  EXPECT_EQ(file("main.cu.in").Kind, FileKind::Cuda);
  EXPECT_TRUE(file("main.cu.in").IsTemplate && !file("main.cu.in").Editable);
}

TEST_F(TreeTest, AComputedIncludeCoversWhatItMayMean) {
  write("a/main.cu", "#include HEADER(MODEL)");
  write("a/fixed.cu", "#define NAME \"used.cuh\"\n#include NAME");
  write("a/prose.cu", "/*\n# include the models\n*/");
  write("a/linear.cuh");
  write("a/models/cubic.inc");
  write("a/used.cuh");
  write("b/other.cuh");
  load();
  EXPECT_EQ(closure("a/main.cu"), "a/linear.cuh a/main.cu a/models/cubic.inc");
  EXPECT_EQ(closure("a/fixed.cu"), "a/fixed.cu a/used.cuh");
  EXPECT_EQ(units("a/linear.cuh"), "a/main.cu");
  load(".", {"-DMODEL=used"});
  EXPECT_EQ(units("a/used.cuh"), "a/fixed.cu a/main.cu");
}

TEST_F(TreeTest, KnowsTheOtherPathsOfAFile) {
  write("common/k.cuh");
  write("app/main.cu", "#include \"renamed.cuh\"");
  link("app/renamed.cuh", "../common/k.cuh");
  link("app/shared", "../common");
  link("app/up", "..");
  load();
  EXPECT_EQ(
      file("common/k.cuh").Aliases,
      (std::vector{Root + "/app/renamed.cuh", Root + "/app/shared/k.cuh"}));
  EXPECT_EQ(units("common/k.cuh"), "app/main.cu");
  load("app");
  EXPECT_TRUE(file("common/k.cuh").Selected && !file("common/k.cuh").Editable);
}

} // namespace
} // namespace texmigrate
