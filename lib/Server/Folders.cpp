#include "Server/Folders.h"
#include "Project/Git.h"
#include "Support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
using llvm::sys::path::parent_path;

void Folders::add(StringRef Spelled) {
  if (!Spelled.empty() && !llvm::is_contained(Spellings, Spelled))
    Spellings.push_back(Spelled.str());
}

void Folders::remove(StringRef Spelled) { llvm::erase(Spellings, Spelled); }

Reach Folders::reachOf(StringRef Path) const {
  const std::string Repository = findRepository(parent_path(Path));
  const auto Roots = llvm::to_vector(llvm::map_range(Spellings, realPath));
  Reach Result{Repository};
  for (const std::string &Root : Roots)
    if (isWithin(Path, Root) && Root.size() > Result.Folder.size())
      Result.Folder = Root;
  if (Result.Folder.empty()) {
    StringRef Folder = parent_path(Path);
    while (!llvm::sys::fs::exists(Folder) && Folder.size() > 1)
      Folder = parent_path(Folder);
    Result.Folder = Folder;
  }
  // A folder above the project that is in no repository only collects projects.
  for (const std::string &Root : Roots)
    if (!isWithin(Root, Result.Folder) &&
        (!isWithin(Result.Folder, Root) || !findRepository(Root).empty()))
      Result.Context.push_back(Root);
  return Result;
}

std::string Folders::spell(StringRef Path, StringRef Neighbour) const {
  std::vector<StringRef> Ways(Spellings.begin(), Spellings.end());
  for (StringRef Above = parent_path(Neighbour); !Above.empty();
       Above = parent_path(Above))
    Ways.push_back(Above);
  for (const StringRef Way : Ways)
    if (const std::string Real = realPath(Way); isWithin(Path, Real))
      return joinPath(Way, relativePath(Path, Real));
  return Path.str();
}

} // namespace texmigrate
