// Loading a Tree: the directory walk, and the one pass over each file's text.

#include "Project/Tree.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

namespace texmigrate {
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

void forEachDirectiveLine(
    StringRef Text, function_ref<void(size_t, StringRef, StringRef)> Visit) {
  auto IsBlank = [](char C) { return C == ' ' || C == '\t'; };
  for (size_t Hash = Text.find('#'); Hash != StringRef::npos;
       Hash = Text.find('#', Hash + 1)) {
    size_t Start = Hash;
    while (Start && IsBlank(Text[Start - 1]))
      --Start;
    // 0xBF ends a byte order mark.
    if (Start && Text[Start - 1] != '\n' && Text[Start - 1] != '\r' &&
        Text[Start - 1] != '\xBF')
      continue;
    const StringRef Rest = Text.substr(Hash + 1).drop_while(IsBlank);
    const StringRef Keyword = Rest.take_while(llvm::isAlpha);
    Visit(Hash, Keyword, Rest.substr(Keyword.size()).drop_while(IsBlank));
  }
}

void Tree::scan(SourceFile &File, StringRef Text) const {
  File.Read = true;
  File.Interesting = IsInteresting(Text);
  if (File.Interesting)
    File.Text = Text.str();
  if (!isCFamily(File.Kind))
    return;
  forEachDirectiveLine(
      Text, [&](size_t Offset, StringRef Keyword, StringRef Rest) {
        // `#define NAME "file.h"` is taken as an include, since `#include NAME`
        // may follow anywhere.
        const bool IsMacro = Keyword == "define";
        if (IsMacro)
          Rest = Rest.drop_until(llvm::isSpace).ltrim(" \t");
        if ((!IsMacro && Keyword != "include") || Rest.empty() ||
            (Rest.front() != '"' && Rest.front() != '<'))
          return;
        const StringRef Name = Rest.drop_front().take_until(
            [](char C) { return C == '"' || C == '>' || C == '\n'; });
        if (!Name.empty() && (!IsMacro || isCFamily(kindOfFile(Name))))
          File.Includes.push_back(
              {Name.str(), unsigned(Offset), Rest.front() == '<'});
      });
}

Error Tree::read(SourceFile &File) const {
  if (const auto Open = Input->Unsaved.find(File.Path);
      Open != Input->Unsaved.end()) {
    scan(File, Open->second);
    return Error::success();
  }
  // Not readFile(): a fresh buffer and a status call for each file would double
  // the time of `check`.
  Expected<fs::file_t> Handle = fs::openNativeFileForRead(File.Path);
  if (!Handle)
    return fileError("read", File.Path,
                     llvm::errorToErrorCode(Handle.takeError()));
  const llvm::scope_exit Close([&] { std::ignore = fs::closeFile(*Handle); });
  thread_local SmallVector<char, 0> Buffer;
  Buffer.resize_for_overwrite(std::max<size_t>(Buffer.size(), 1 << 18));
  for (size_t Size = 0;; Buffer.resize_for_overwrite(2 * Size)) {
    Expected<size_t> Count = fs::readNativeFile(
        *Handle, llvm::MutableArrayRef(Buffer).drop_front(Size));
    if (!Count)
      return fileError("read", File.Path,
                       llvm::errorToErrorCode(Count.takeError()));
    Size += *Count;
    if (Size > limits::SourceBytes)
      return makeError("'" + File.Path + "' is larger than the limit of " +
                       Twine(limits::SourceBytes >> 20) + " MiB; exclude it");
    if (Size < Buffer.size()) {
      scan(File, StringRef(Buffer.data(), Size));
      return Error::success();
    }
  }
}

class Walk {
public:
  explicit Walk(Tree &Result)
      : Result(Result), Input(Result.project()),
        Pool(llvm::hardware_concurrency(Input.Jobs)) {}

  Error run() {
    for (const std::string &Path : Input.Paths) {
      const bool IsDirectory = fs::is_directory(Path);
      if (Input.Excludes->covers(Path, IsDirectory))
        continue;
      if (IsDirectory)
        visitLater(Path, Input.ignoresAbove(Path), Reach::Selected);
      else if (!fs::is_regular_file(Path) && !Input.Unsaved.contains(Path))
        return makeError("'" + Path + "' is neither a file nor a folder");
      else
        visitFiles({makeFile(Path, true)});
    }
    const std::string &Around = Input.Root.empty() ? Input.Top : Input.Root;
    if (Input.Converting && !Input.selects(Around))
      visitLater(Around, Input.ignoresAbove(Around),
                 Input.Root.empty() ? Reach::Neighbours : Reach::Context);
    Pool.wait();
    if (!Failures.empty())
      return makeError(*llvm::min_element(Failures));

    // A file can be met twice, through a symlink or overlapping paths.
    std::vector<SourceFile *> Sorted;
    for (std::vector<SourceFile> &Batch : Found)
      llvm::append_range(Sorted, llvm::make_pointer_range(Batch));
    llvm::sort(Sorted, [](const SourceFile *A, const SourceFile *B) {
      return std::tie(A->Path, B->Editable, B->Selected) <
             std::tie(B->Path, A->Editable, A->Selected);
    });
    for (SourceFile *File : Sorted)
      if (!Result.size() || Result.Files.back().Path != File->Path)
        Result.add(std::move(*File));
    return Result.adoptIncludedFiles();
  }

private:
  enum class Reach { Selected, Context, Neighbours };
  using Rules = std::shared_ptr<const IgnoreRules>;

  SourceFile makeFile(std::string Path, bool Selected) const {
    SourceFile File;
    File.Kind = kindOfFile(Path);
    File.Path = std::move(Path);
    File.Selected = File.Editable = Selected;
    return File;
  }

  void visitLater(const std::string &Directory, const Rules &Ignored,
                  Reach How) {
    Pool.async([=, this] { visit(Directory, Ignored, How); });
  }

  void visit(const std::string &Directory, Rules Ignored, Reach How) {
    std::vector<std::pair<std::string, fs::file_type>> Entries;
    std::error_code Cause;
    for (fs::directory_iterator
             Entry(Directory, Cause, /*follow_symlinks=*/false),
         End;
         !Cause && Entry != End; Entry.increment(Cause)) {
      Entries.emplace_back(Entry->path(), Entry->type());
      if (StringRef(Entry->path()).ends_with("/.gitignore"))
        Ignored = withRules(Ignored, Directory);
    }
    if (Cause && How == Reach::Selected)
      fail(fileError("read", Directory, Cause));

    std::vector<SourceFile> Files;
    for (auto &[Path, Type] : Entries) {
      const bool IsDirectory = Type == fs::file_type::directory_file;
      if (Ignored->matches(Path, IsDirectory) ||
          (How != Reach::Selected && Input.selects(Path)))
        continue;

      const bool Selected =
          How == Reach::Selected && !Input.Excludes->matches(Path, IsDirectory);
      if (IsDirectory) {
        if (How != Reach::Neighbours &&
            !isOneOf(path::filename(Path), {".git", ".hg", ".svn"}) &&
            (Selected || How == Reach::Context))
          visitLater(Path, Ignored, How);
      } else if (Type == fs::file_type::regular_file) {
        Files.push_back(makeFile(std::move(Path), Selected));
      } else if (Type == fs::file_type::symlink_file &&
                 fs::is_regular_file(Path)) {
        SourceFile &File = Files.emplace_back(makeFile(Path, Selected));
        File.Path = realPath(Path);
        File.Editable = Selected && Input.selects(File.Path) &&
                        !Input.Excludes->covers(File.Path, false);
      }
      if (Files.size() == 256)
        Pool.async([this, Batch = std::exchange(Files, {})]() mutable {
          visitFiles(std::move(Batch));
        });
    }
    visitFiles(std::move(Files));
  }

  void visitFiles(std::vector<SourceFile> Files) {
    for (SourceFile &File : Files) {
      if (File.Kind >= FileKind::Build)
        continue;
      if (Error Failure = Result.read(File); Failure && File.Selected)
        fail(std::move(Failure));
      else
        llvm::consumeError(std::move(Failure));
    }
    const std::scoped_lock Lock(Mutex);
    Found.push_back(std::move(Files));
  }

  void fail(Error Failure) {
    const std::scoped_lock Lock(Mutex);
    Failures.push_back(toString(std::move(Failure)));
  }

  Tree &Result;
  const Project &Input;
  std::mutex Mutex;
  std::vector<std::vector<SourceFile>> Found;
  std::vector<std::string> Failures;
  llvm::DefaultThreadPool Pool;
};

/// A file is source code, whatever its extension, if source code includes it.
Error Tree::adoptIncludedFiles() {
  std::vector<FileId> Pending;
  auto Adopt = [&](FileId Id) -> Error {
    SourceFile &File = Files[Id];
    File.Kind = FileKind::Header;
    Pending.push_back(Id);
    Error Failure = read(File);
    if (File.Selected)
      return Failure;
    llvm::consumeError(std::move(Failure));
    return Error::success();
  };
  for (FileId Id = 0; Id < size(); ++Id)
    Pending.push_back(Id);
  llvm::StringSet<> Seen;
  while (!Pending.empty()) {
    const SourceFile &From = Files[Pending.back()];
    Pending.pop_back();
    for (const Include &Directive : From.Includes) {
      const StringRef Name =
          path::filename(Directive.Name, path::Style::windows);
      if (Name.ends_with(".h") || Name.ends_with(".hpp") ||
          (Directive.Angled && isSystemHeader(Directive.Name)) ||
          !Seen.insert(Name).second)
        continue;
      for (const FileId Id : ByName.lookup(Name.lower()))
        if (Files[Id].Kind == FileKind::Other)
          if (Error Failure = Adopt(Id))
            return Failure;
    }
  }
  return Error::success();
}

Expected<Tree> Tree::load(const Project &Input, Filter IsInteresting) {
  Tree Result(Input, IsInteresting);
  if (Error Failure = Walk(Result).run())
    return Failure;
  return Result;
}

} // namespace texmigrate
