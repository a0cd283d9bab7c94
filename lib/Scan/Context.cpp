#include "Scan/Context.h"
#include "Scan/Foreign.h"
#include "Support/Paths.h"
#include "Syntax/Macros.h"

namespace texmigrate {

bool isForeignText(const Sources &All, FileId File) {
  return All.Files[File].Kind == FileKind::Script ||
         All.Files[File].IsTemplate || isUtf16(All.Files.text(File));
}

/// The shim names CUDA's references only to work beside them.
static bool isOwnCode(const Sources &All, FileId File) {
  return !isForeignText(All, File) &&
         !StringRef(All.Files[File].Path).ends_with("/texshim/texshim.h");
}

static std::vector<FileId> interestingFiles(const Sources &All, bool Selected) {
  std::vector<FileId> Result;
  llvm::copy_if(llvm::seq(All.Files.size()), std::back_inserter(Result),
                [&](FileId File) {
                  return All.Files[File].Interesting &&
                         All.Files[File].Selected == Selected &&
                         isOwnCode(All, File);
                });
  return Result;
}

std::vector<FileId> relevantFiles(const Sources &All) {
  Tree &Files = All.Files;
  std::vector<FileId> Result = interestingFiles(All, true);
  const bool HasContext = !interestingFiles(All, false).empty();
  for (const FileId Seed : llvm::seq(Files.size())) {
    const SourceFile &File = Files[Seed];
    const bool IsSeed = Files.project().Converting
                            ? File.Interesting || isCuda(File.Kind)
                            : Files.project().namesFile(File.Path);
    if (!File.Selected || !isCFamily(File.Kind) || !IsSeed)
      continue;
    for (const FileId Other : HasContext &&File.Interesting
                                  ? All.companions(Seed)
                                  : Files.closure(Seed))
      if (Files[Other].Interesting && !Files[Other].Selected &&
          isOwnCode(All, Other))
        Result.push_back(Other);
  }
  sortUnique(Result);
  return Result;
}

std::vector<FileId> filesWithOtherHalves(const Sources &All,
                                         const Survey &Found,
                                         ArrayRef<FileId> Surveyed) {
  std::vector<FileId> Others = interestingFiles(All, false), Result;
  llvm::erase_if(
      Others, [&](FileId File) { return llvm::binary_search(Surveyed, File); });
  if (Others.empty())
    return {};
  for (const Texture &Next : Found.Textures) {
    const Declaration &First = Found.first(Next);
    if (First.IsStatic || First.isMember())
      continue;
    std::vector<FileId> Externs, Definitions;
    for (const Place At : All.occurrences(Others, Next.Name)) {
      const Lexed &Code = All[At.File];
      auto Has = [&](StringRef Word) {
        return headMayHave(All, All.companions(At.File), At, {Word});
      };
      if (Code.scopeOf(At.Token).holdsGlobals() && !Code[At.Token].Bracket &&
          Has("texture") != Has("surface") && !Has("static"))
        (Has("extern") ? Externs : Definitions).push_back(At.File);
    }
    if (llvm::all_of(Next.Declarations, [&](unsigned I) {
          return !Found.Declarations[I].mayDefine();
        }))
      llvm::append_range(Result, Definitions);
    // In a tree of many programs, or with a stale copy, a nearer definition is
    // the one that is meant.
    for (const FileId User : Externs) {
      auto Nearness = [&](FileId File) {
        return commonDirectory(All.Files[User].Path, All.Files[File].Path)
            .size();
      };
      if (llvm::none_of(Definitions, [&](FileId Other) {
            return Nearness(Other) > Nearness(First.File);
          }))
        Result.push_back(User);
    }
  }
  sortUnique(Result);
  return Result;
}

} // namespace texmigrate
