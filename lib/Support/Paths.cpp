#include "Support/Paths.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

std::string joinPath(StringRef Directory, StringRef Path) {
  llvm::SmallString<256> Result(path::is_absolute(Path) ? "" : Directory);
  path::append(Result, Path);
  // Every include is resolved through here, and few paths need cleaning.
  if (Result.starts_with(".") || Result.ends_with("/") ||
      Result.str().contains("/.") || Result.str().contains("//"))
    path::remove_dots(Result, /*remove_dot_dot=*/true);
  return std::string(Result);
}

std::string realPath(StringRef Path) {
  llvm::SmallString<256> Result;
  if (!fs::real_path(Path.empty() ? "." : Path, Result))
    return std::string(Result);
  const StringRef Parent = path::parent_path(Path);
  return Parent == Path ? Path.str()
                        : joinPath(realPath(Parent), path::filename(Path));
}

bool isWithin(StringRef Path, StringRef Directory) {
  return Path.consume_front(Directory) &&
         (Path.empty() || Path.front() == '/' || Directory.ends_with("/"));
}

StringRef commonDirectory(StringRef A, StringRef B) {
  if (isWithin(B, A))
    return A;
  const size_t Same = std::ranges::mismatch(A, B).in1 - A.begin();
  if (Same == B.size() && isWithin(A, B))
    return A.take_front(Same);
  const size_t Slash = A.take_front(Same).rfind('/');
  return Slash == StringRef::npos ? ""
                                  : A.take_front(std::max<size_t>(Slash, 1));
}

std::string relativePath(StringRef Path, StringRef Directory) {
  std::string Result;
  for (; !Directory.empty() && !isWithin(Path, Directory);
       Directory = path::parent_path(Directory))
    Result += "../";
  Result += Path.drop_front(Directory.size()).ltrim('/');
  return Result.empty() ? "." : Result;
}

Expected<std::string> readFile(StringRef Path, size_t MaxBytes) {
  fs::file_status Status;
  if (const std::error_code Cause = fs::status(Path, Status))
    return fileError("read", Path, Cause);
  if (!fs::is_regular_file(Status))
    return makeError("'" + Path + "' is not a regular file");
  if (Status.getSize() > MaxBytes)
    return makeError("'" + Path + "' is larger than the limit of " +
                     Twine(MaxBytes >> 20) + " MiB");
  auto Buffer =
      llvm::MemoryBuffer::getFile(Path, false, false, /*IsVolatile=*/true);
  if (!Buffer)
    return fileError("read", Path, Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

} // namespace texmigrate
