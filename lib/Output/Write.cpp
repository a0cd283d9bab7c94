#include "Output/Write.h"
#include "Project/FileKind.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <filesystem>
#include <sys/xattr.h>
#include <unistd.h>

namespace texmigrate {
namespace fs = llvm::sys::fs;
using llvm::sys::path::parent_path;

/// Calls a function of <sys/xattr.h> that fills a buffer.
static std::optional<std::string>
readAttribute(function_ref<ssize_t(char *, size_t)> Read) {
  std::string Result(std::max<ssize_t>(Read(nullptr, 0), 0), '\0');
  if (Read(Result.data(), Result.size()) != ssize_t(Result.size()))
    return std::nullopt;
  return Result;
}

/// Access control lists are among them.
static Error copyExtendedAttributes(const std::string &From, int To) {
  const std::string Names = readAttribute([&](char *Buffer, size_t Size) {
                              return listxattr(From.c_str(), Buffer, Size);
                            }).value_or("");
  for (const StringRef Name : llvm::split(Names, '\0')) {
    const std::string Key = Name.str();
    const auto Old = readAttribute([&](char *Buffer, size_t Size) {
      return getxattr(From.c_str(), Key.c_str(), Buffer, Size);
    });
    // The system sets some itself, such as a security label, and may not let
    // us.
    const auto New = readAttribute([&](char *Buffer, size_t Size) {
      return fgetxattr(To, Key.c_str(), Buffer, Size);
    });
    if (Old && Old != New &&
        fsetxattr(To, Key.c_str(), Old->data(), Old->size(), 0) != 0)
      return fileError("keep the attribute " + Name + " of", From,
                       llvm::errnoAsErrorCode());
  }
  return Error::success();
}

/// Only the file's name is a pattern: a folder's may hold `%` too.
static std::string temporaryBeside(StringRef Path) {
  llvm::SmallString<32> Name;
  fs::createUniquePath(".texmigrate-%%%%%%%%%%", Name, /*MakeAbsolute=*/false);
  return joinPath(parent_path(Path), Name);
}

namespace {

/// Holds back the signals that would end the process, until the files are in
/// order again.
class HeldSignals {
public:
  HeldSignals() {
    sigset_t Held;
    sigemptyset(&Held);
    for (const int Signal : Ending)
      sigaddset(&Held, Signal);
    pthread_sigmask(SIG_BLOCK, &Held, &Before);
    // A write past the file size limit then fails as on a full disk.
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  }
  HeldSignals(const HeldSignals &) = delete;
  HeldSignals &operator=(const HeldSignals &) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &Before, nullptr); }

  static bool anyArrived() {
    sigset_t Pending;
    sigpending(&Pending);
    return llvm::any_of(
        Ending, [&](int Signal) { return sigismember(&Pending, Signal) == 1; });
  }

private:
  static constexpr std::array Ending = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  sigset_t Before{};
};

class Transaction {
public:
  Transaction() = default;
  Transaction(const Transaction &) = delete;
  Transaction &operator=(const Transaction &) = delete;

  ~Transaction() {
    for (const std::string &Path : llvm::reverse(ToRemove))
      std::ignore = fs::remove(Path);
  }

  Error run(ArrayRef<FileChange> Changes) {
    // The new text of each file, or the place where a removed one waits.
    std::vector<std::string> Staged;
    for (const FileChange &Change : Changes) {
      Staged.push_back(temporaryBeside(Change.Path));
      if (Error Failure = checkWritable(Change))
        return Failure;
      if (!Change.Removes)
        if (Error Failure = stage(Change.Path, Change.after(), Staged.back()))
          return Failure;
    }
    for (const FileChange &Change : Changes)
      if (Error Failure = checkUnchanged(Change))
        return Failure;
    if (HeldSignals::anyArrived())
      return makeError("interrupted");
    for (const auto &[Done, Change] : llvm::enumerate(Changes))
      if (const std::error_code Cause =
              Change.Removes ? fs::rename(Change.Path, Staged[Done])
                             : fs::rename(Staged[Done], Change.Path))
        return llvm::joinErrors(fileError("replace", Change.Path, Cause),
                                undo(Changes.take_front(Done), Staged));
    ToRemove.clear();
    // Removing a folder fails unless it is empty.
    for (const auto &[Change, Path] : llvm::zip(Changes, Staged))
      for (StringRef Next = Path;
           Change.Removes && !fs::remove(Next, /*IgnoreNonExisting=*/false);)
        Next = parent_path(Next);
    return Error::success();
  }

private:
  static Error checkWritable(const FileChange &Change) {
    fs::file_status Old;
    if (fs::status(Change.Path, Old))
      return Error::success();
    if (!(Old.permissions() & fs::all_write) || !fs::can_write(Change.Path))
      return makeError("'" + Change.Path + "' is read-only");
    if (Old.getLinkCount() > 1 && !Change.Removes)
      return makeError("'" + Change.Path +
                       "' has other hard links, which would keep the old text; "
                       "replace it with a copy, or use --out");
    return Error::success();
  }

  static Error checkUnchanged(const FileChange &Change) {
    const std::optional<std::string> Now = llvm::expectedToOptional(
        readFile(Change.Path, 16 * limits::SourceBytes));
    if (Now != Change.Before ||
        (!Now && (fs::exists(Change.Path) || fs::is_symlink_file(Change.Path))))
      return makeError("'" + Change.Path + "' has changed since it was read");
    return Error::success();
  }

  Error makeDirectory(StringRef Path) {
    if (fs::is_directory(Path))
      return Error::success();
    if (Error Failure = makeDirectory(parent_path(Path)))
      return Failure;
    if (const std::error_code Cause =
            fs::create_directory(Path, /*IgnoreExisting=*/false, fs::all_all))
      return fileError("create", Path, Cause);
    ToRemove.push_back(Path.str());
    return Error::success();
  }

  Error stage(const std::string &Path, StringRef Text,
              const std::string &Staged) {
    fs::file_status Old;
    const bool Exists = !fs::status(Path, Old);
    if (Error Failure = makeDirectory(parent_path(Path)))
      return Failure;
    int Handle = -1;
    std::error_code Cause = fs::openFileForWrite(
        Staged, Handle, fs::CD_CreateNew, fs::OF_None, Exists ? 0600 : 0666);
    if (Cause)
      return fileError("write", Path, Cause);
    ToRemove.push_back(Staged);
    llvm::raw_fd_ostream Out(Handle, /*shouldClose=*/true, /*unbuffered=*/true);
    Out << Text;
    Error Attributes =
        Exists ? copyExtendedAttributes(Path, Handle) : Error::success();
    if (Exists) {
      std::ignore =
          fs::changeFileOwnership(Handle, Old.getUser(), Old.getGroup());
      Cause = fs::setPermissions(Handle, Old.permissions());
    }
    if (!Cause && Exists && fsync(Handle) != 0)
      Cause = llvm::errnoAsErrorCode();
    Out.close();
    if (Out.has_error())
      Cause = Out.error();
    Out.clear_error();
    return llvm::joinErrors(std::move(Attributes),
                            Cause ? fileError("write", Path, Cause)
                                  : Error::success());
  }

  Error restore(const FileChange &Change, const std::string &Staged) {
    if (!Change.Before) {
      ToRemove.push_back(Change.Path);
      return Error::success();
    }
    if (!Change.Removes)
      if (Error Failure = stage(Change.Path, *Change.Before, Staged))
        return Failure;
    const std::error_code Cause = fs::rename(Staged, Change.Path);
    return Cause ? fileError("restore", Change.Path, Cause) : Error::success();
  }

  Error undo(ArrayRef<FileChange> Done, ArrayRef<std::string> Staged) {
    Error Result = Error::success();
    for (const auto &[Change, Path] : llvm::zip(Done, Staged))
      Result = llvm::joinErrors(std::move(Result), restore(Change, Path));
    return Result;
  }

  const HeldSignals Held;
  std::vector<std::string> ToRemove; ///< Unless all goes well.
};

} // namespace

Error writeChanges(ArrayRef<FileChange> Changes) {
  return Transaction().run(Changes);
}

/// The keys that open our formats. They are not parsed, so that a baseline with
/// a merge conflict can still be written anew.
static bool isSameFormat(StringRef Old, StringRef New) {
  const StringRef Start = Old.ltrim("\xEF\xBB\xBF \t\r\n");
  if (New.starts_with("{"))
    return Start.starts_with("{") && Old.contains("\"findings\"");
  return Start.starts_with("---") && Old.contains("\nMainSourceFile:");
}

Expected<FileChange> replaceFile(StringRef Path, std::string Text) {
  FileChange Result{realPath(Path)};
  if (fs::exists(Result.Path))
    if (Error Failure = readFile(Result.Path, 16 * limits::SourceBytes)
                            .moveInto(Result.Before))
      return Failure;
  const bool IsInput = kindOfFile(Result.Path) != FileKind::Other ||
                       llvm::sys::path::filename(Path) == ConfigFileName;
  if (IsInput && !Result.Before)
    return makeError("'" + Path +
                     "' would be taken for a part of the project; name a .json "
                     "or .yaml file of its own");
  if (Result.Before && (IsInput || !(Result.Before->empty() ||
                                     isSameFormat(*Result.Before, Text))))
    return makeError("'" + Path +
                     "' exists and holds something else; name a new file");
  Result.Edits.push_back({0,
                          unsigned(Result.Before ? Result.Before->size() : 0),
                          std::move(Text)});
  return Result;
}

static Error copyTree(const std::filesystem::path &From,
                      const std::filesystem::path &To, StringRef Skipped) {
  namespace files = std::filesystem;
  std::error_code Cause;
  const files::file_status Status = files::symlink_status(From, Cause);
  if (From == Skipped.str() || From.filename() == ".git" ||
      files::is_other(Status))
    return Error::success();
  files::create_directories(files::is_directory(Status) ? To : To.parent_path(),
                            Cause);
  if (!Cause && !files::is_directory(Status))
    files::copy(From, To,
                files::copy_options::copy_symlinks |
                    files::copy_options::skip_existing,
                Cause);
  else if (!Cause)
    for (files::directory_iterator Entry(From, Cause), End;
         !Cause && Entry != End; Entry.increment(Cause))
      if (Error Failure =
              copyTree(Entry->path(), To / Entry->path().filename(), Skipped))
        return Failure;
  return Cause ? fileError("copy", From.string(), Cause) : Error::success();
}

Error writeCopy(const Project &Input, std::vector<FileChange> Changes,
                StringRef Directory) {
  const std::string Target = realPath(Directory);
  std::error_code Cause;
  const bool Existed = fs::exists(Target);
  if (Existed &&
      (!fs::is_directory(Target) || !std::filesystem::is_empty(Target, Cause)))
    return makeError("'" + Directory + "' exists and is not an empty folder");
  auto InCopy = [&](StringRef Path) {
    return joinPath(Target, relativePath(Path, Input.Top));
  };
  llvm::scope_exit Undo([&] {
    std::filesystem::remove_all(Target, Cause);
    if (Existed)
      std::filesystem::create_directory(Target, Cause);
  });
  for (const std::string &Path : Input.Paths)
    if (Error Failure = copyTree(Path, InCopy(Path), Target))
      return Failure;
  llvm::erase_if(Changes, [&](const FileChange &Change) {
    return Change.Removes && !Input.selects(Change.Path);
  });
  for (FileChange &Change : Changes) {
    if (!isWithin(Change.Path, Input.Top))
      return makeError(
          "the shim's place, '" + Change.Path +
          "', is outside the copy; choose another with --shim-dir");
    Change.Path = InCopy(Change.Path);
    std::filesystem::permissions(Change.Path,
                                 std::filesystem::perms::owner_write,
                                 std::filesystem::perm_options::add, Cause);
    if (!fs::exists(Change.Path))
      Change = {Change.Path, std::nullopt, {{0, 0, Change.after()}}};
  }
  if (Error Failure = writeChanges(Changes))
    return Failure;
  Undo.release();
  return Error::success();
}

} // namespace texmigrate
