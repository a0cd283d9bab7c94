#include "Convert.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <fstream>

namespace texmigrate {

Scratch::Scratch(std::string Text) {
  for (const auto &[Short, Long] :
       {std::pair<std::string, std::string>(
            "$R", "void run(float *p) { $B; k<<<1, 1>>>(p); }\n"),
        {"$K", "__global__ void k(float *p) { *p = $F; }\n"},
        {"$T", "texture<float> t;\n"},
        {"$F", "tex1Dfetch(t, 0)"},
        {"$B", "cudaBindTexture(0, t, p)"}})
    for (size_t At; (At = Text.find(Short)) != std::string::npos;)
      Text.replace(At, Short.size(), Long);
  llvm::SmallString<64> Made;
  EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("texmigrate-test", Made));
  Folder = realPath(Made);
  EXPECT_FALSE(llvm::sys::fs::create_directory(Folder + "/.git"));
  const std::string Named = "main.cu\n" + Text;
  for (const StringRef File : llvm::split(Named, "//--- "))
    std::ofstream(joinPath(Folder, File.split('\n').first))
        << File.split('\n').second.str() << '\n';
}

Scratch::~Scratch() { EXPECT_FALSE(llvm::sys::fs::remove_directories(Folder)); }

std::unique_ptr<Workspace> Scratch::open() const {
  return llvm::cantFail(
      Workspace::open(llvm::cantFail(openProject({{Folder}}))));
}

Converted convert(const std::string &Text,
                  const std::function<void(ConvertOptions &)> &Adjust) {
  const Scratch Files(Text);
  const std::unique_ptr<Workspace> Work = Files.open();
  ConvertOptions Options{{Work->project().Settings}};
  if (Adjust)
    Adjust(Options);
  TextureConversion Done = Work->textures().convert(Options);
  Converted Result{Form::Refused};
  if (!Done.Textures.empty())
    Result = {Done.Textures.front().Takes, Done.Textures.front().Cause};
  Result.Refusals = Done.Refusals;
  Done.addIncludes([](FileId, ShimPart) { return "<shim>"; });
  for (const FileChange &Change : llvm::cantFail(Done.Edits.finish()))
    Result.Text += Change.after();
  return Result;
}

} // namespace texmigrate
