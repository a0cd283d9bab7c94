#include "Scan/VersionGuards.h"

namespace texmigrate {

/// `Version` is as in CUDART_VERSION.
static std::optional<int64_t> versionMacro(StringRef Name, int Version) {
  if (isOneOf(Name, {"CUDART_VERSION", "CUDA_VERSION", "__CUDART_API_VERSION"}))
    return Version;
  if (isOneOf(Name, {"__CUDACC_VER_MAJOR__", "__CUDA_API_VER_MAJOR__"}))
    return Version / 1000;
  if (isOneOf(Name, {"__CUDACC_VER_MINOR__", "__CUDA_API_VER_MINOR__"}))
    return Version % 1000 / 10;
  return std::nullopt;
}

bool isOnlyForOldCuda(const Lexed &Code, unsigned Branch) {
  auto Skips = [&](int Version) {
    return isSkipped(Code, Branch, [&](StringRef Name) {
      return versionMacro(Name, Version);
    });
  };
  return llvm::all_of(std::array{12000, 12010, 12090, 13000, 99000}, Skips) &&
         !isDead(Code, Branch);
}

bool VersionGuards::isOnlyForOldCuda(Place At) {
  const Lexed &Code = All[At.File];
  if (texmigrate::isOnlyForOldCuda(Code, Code[At.Token].Branch))
    return true;
  // The entry starts as false, which also ends a cycle of includes.
  const auto [Known, IsNew] = WholeFiles.try_emplace(At.File);
  if (!IsNew)
    return Known->second;
  const ArrayRef<FileId> Includers = All.Files.includers(At.File);
  auto TestsVersion = [&](FileId From) {
    bool Found = false;
    All.Files.peek(From, [&](StringRef Text) {
      Found = Text.contains("CUDA_VERSION") ||
              Text.contains("CUDART_VERSION") || Text.contains("_VER_MAJOR__");
    });
    return Found;
  };
  if (Includers.empty() || !llvm::all_of(Includers, TestsVersion))
    return false;
  const std::vector<Place> Inclusions = All.inclusionsOf(At.File);
  return Known->second =
             !Inclusions.empty() && llvm::all_of(Inclusions, [&](Place From) {
               return isOnlyForOldCuda(From);
             });
}

} // namespace texmigrate
