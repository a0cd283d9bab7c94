// Loading a Tree: the parallel walk over its folders.

#include "Project/Relevance.h"
#include "Support/Parallel.h"
#include "Support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

namespace texmigrate {
namespace fs = llvm::sys::fs;

/// What CMake and `nvcc --keep` leave behind repeats the project's own code.
static bool isCompilerOutput(StringRef Name) {
  return Name == "CMakeFiles" || Name.contains(".cudafe1.") ||
         Name.ends_with(".fatbin.c") || Name.ends_with(".reg.c");
}

class Walk {
public:
  explicit Walk(Tree &Result)
      : Result(Result), Input(Result.project()),
        Pool(llvm::hardware_concurrency(Input.Jobs)) {}

  Error run() {
    for (const std::string &Path : Input.Paths)
      visitNamed(Path);
    if (Input.Converting)
      visitContext();
    Pool.wait();
    followFolderLinks();
    if (!Failures.empty())
      return makeError(*llvm::min_element(Failures));

    std::vector<SourceFile *> Files = mergeFiles();
    Relevance Judge(Result, Files);
    if (Error Failure = Judge.readIncludedFiles())
      return Failure;
    Judge.dropStrayFiles();
    forEachIndex(Files.size(), Input.Jobs,
                 [&](size_t Index) { readIfGenerator(*Files[Index]); });
    addAliases(Files);
    for (SourceFile *File : Files)
      Result.add(std::move(*File));
    Result.Walked = Result.size();
    return Error::success();
  }

private:
  /// What holds for an entry, and for everything in it.
  struct Standing {
    bool InPaths = false, Excluded = false, Ignored = false;
    bool Linked = false; ///< It lies outside the paths, behind a symlink.

    bool isSelected() const { return InPaths && !Excluded && !Ignored; }
  };

  struct FolderLink {
    std::string Path, Target;
    Standing How;
  };

  SourceFile makeFile(std::string Path, Standing How) const {
    SourceFile File;
    File.Kind = kindOfFile(Path);
    File.IsTemplate = isCFamily(File.Kind) && isTemplate(Path);
    if (File.Kind == FileKind::Other)
      if (const auto Entry = Input.Database.find(Path);
          Entry != Input.Database.end() && Entry->second.ForceCuda)
        File.Kind = FileKind::Cuda;
    File.Path = std::move(Path);
    File.Selected = How.isSelected();
    File.Editable = File.Selected && !How.Linked && !File.IsTemplate;
    File.Untracked = How.Ignored;
    File.Ignored = How.Ignored && !How.Excluded;
    return File;
  }

  /// Text that is named is taken for CUDA, unless its name says otherwise.
  SourceFile makeNamedFile(const std::string &Path, Standing How) const {
    SourceFile File = makeFile(Path, How);
    if (File.Kind == FileKind::Other && mayBeSource(Path))
      if (const auto Text = llvm::expectedToOptional(Input.read(Path));
          Text && !StringRef(*Text).contains('\0'))
        File.Kind = FileKind::CudaHeader;
    return File;
  }

  /// A path that is named counts even if git ignores it.
  void visitNamed(const std::string &Path) {
    const bool IsDirectory = fs::is_directory(Path);
    const Standing How{true, Input.Excludes->covers(Path, IsDirectory)};
    if (How.Excluded)
      skip(Path, IsDirectory, Skipped::Excluded);
    if (How.Excluded && !Input.Converting)
      return;
    if (!IsDirectory) {
      if (fs::is_regular_file(Path) || Input.Unsaved.contains(Path))
        visitFiles({makeNamedFile(Path, How)});
      else
        fail(makeError("'" + Path + "' is neither a file nor a folder"));
      return;
    }
    Expected<GitView> Git = Input.ignores(Path, true)
                                ? GitView()
                                : Input.Git.descend(Input.extent(), Path);
    if (Git)
      visitLater(Path, *Git, How);
    else
      fail(Git.takeError());
  }

  void visitContext() {
    if (!Input.namesFile(Input.extent()))
      visitLater(Input.extent(), Input.Git, {});
    for (const std::string &Directory : Input.Context)
      visitLater(Directory, {}, {});
    // A buffer that was never saved is in no folder's listing.
    for (const std::string &Path : llvm::make_first_range(Input.Unsaved))
      if (!fs::exists(Path))
        visitFiles({makeFile(
            Path, {Input.selects(Path), Input.Excludes->covers(Path, false)})});
  }

  void visitLater(const std::string &Directory, const GitView &Git,
                  Standing How) {
    Pool.async([=, this] { visit(Directory, Git, How); });
  }

  void visit(const std::string &Directory, GitView Git, Standing How) {
    std::vector<std::pair<std::string, fs::file_type>> Entries;
    bool IsRepository = false, HasRules = false;
    std::error_code Cause;
    for (fs::directory_iterator
             Entry(Directory, Cause, /*follow_symlinks=*/false),
         End;
         !Cause && Entry != End; Entry.increment(Cause)) {
      const StringRef Name = StringRef(Entry->path()).rsplit('/').second;
      IsRepository |= Name == ".git";
      HasRules |= Name == ".gitignore";
      if (!isOneOf(Name, {".git", ".hg", ".svn"}) &&
          !(How.Ignored && isCompilerOutput(Name)))
        Entries.emplace_back(Entry->path(), Entry->type());
    }
    if (Cause && How.isSelected() && How.Linked)
      skip(Directory, true, Skipped::Unreadable);
    else if (Cause && How.isSelected())
      fail(fileError("read", Directory, Cause));
    // The rules of a repository end where another begins.
    if (IsRepository && !How.Ignored && Directory != Input.extent())
      if (Error Failure = GitView::open(Directory).moveInto(Git))
        fail(std::move(Failure));
    if (HasRules && !How.Ignored)
      Git.readIgnoreFile(Directory);

    std::vector<SourceFile> Files;
    for (auto &[Path, Type] : Entries) {
      if (!Input.namesFile(Path) && Path != Input.extent())
        visitEntry(std::move(Path), Type, Git, How, Files);
      if (Files.size() == 256)
        Pool.async([this, Batch = std::exchange(Files, {})]() mutable {
          visitFiles(std::move(Batch));
        });
    }
    visitFiles(std::move(Files));
  }

  void visitEntry(std::string Path, fs::file_type Type, const GitView &Git,
                  Standing Around, std::vector<SourceFile> &Files) {
    const bool IsDirectory = Type == fs::file_type::directory_file;
    Standing How = Around;
    How.Ignored = How.Ignored || Git.ignores(Path, IsDirectory);
    How.Excluded = How.Excluded || Input.Excludes->matches(Path, IsDirectory);
    if (Around.isSelected() && !How.isSelected())
      skip(Path, IsDirectory,
           How.Excluded ? Skipped::Excluded : Skipped::Ignored);
    if (!How.isSelected() && !Input.Converting)
      return;
    if (IsDirectory) {
      visitLater(Path, Git.enter(Path), How);
    } else if (Type == fs::file_type::symlink_file) {
      visitLink(Path, How, Files);
    } else if (Type == fs::file_type::regular_file) {
      SourceFile File = makeFile(std::move(Path), How);
      File.Stray = Around.Ignored;
      if (!File.Stray || isCFamily(File.Kind))
        Files.push_back(std::move(File));
    }
  }

  void visitLink(const std::string &Path, Standing How,
                 std::vector<SourceFile> &Files) {
    const std::string Target = realPath(Path);
    const bool IsDirectory = fs::is_directory(Path);
    How.Linked = !Input.selects(Target);
    if (Input.Excludes->covers(Target, IsDirectory)) {
      How.Linked = true;
      How.Excluded |= IsDirectory;
    }
    if (IsDirectory) {
      const std::scoped_lock Lock(Mutex);
      Links.push_back({Path, Target, How});
    } else if (!fs::is_regular_file(Path)) {
      if (How.isSelected())
        skip(Path, false, Skipped::BrokenLink);
    } else if (!How.Ignored || isWithin(Target, Input.extent())) {
      SourceFile &File = Files.emplace_back(makeFile(Path, How));
      File.Aliases = {std::exchange(File.Path, Target)};
    }
  }

  /// Walks the folders that only a symlink leads to, each once. The links are
  /// taken in order, so that the result does not depend on the threads.
  void followFolderLinks() {
    std::vector<std::string> Selected, Context;
    if (Input.Converting)
      Context.push_back(Input.extent());
    for (size_t Done = 0; Done < Links.size(); Pool.wait()) {
      std::vector<FolderLink> Round(Links.begin() + ptrdiff_t(Done),
                                    Links.end());
      Done = Links.size();
      llvm::sort(Round, [](const FolderLink &A, const FolderLink &B) {
        return std::tie(A.Target, A.Path) < std::tie(B.Target, B.Path);
      });
      for (const FolderLink &Link : Round) {
        std::vector<std::string> &Seen =
            Link.How.isSelected() ? Selected : Context;
        if (Link.How.Ignored || !Link.How.Linked ||
            llvm::any_of(Seen, [&](StringRef Directory) {
              return isWithin(Link.Target, Directory);
            }))
          continue;
        if (!isWithin(Link.Path, Link.Target) &&
            !isWithin(Input.Top, Link.Target))
          visitLater(Seen.emplace_back(Link.Target), {}, Link.How);
        else if (Link.How.isSelected())
          skip(Link.Path, true, Skipped::Loop);
      }
    }
  }

  void visitFiles(std::vector<SourceFile> Files) {
    for (SourceFile &File : Files) {
      if (File.Kind >= FileKind::Build || (File.Stray && isHeader(File.Kind)))
        continue;
      if (Error Failure = Result.read(File); Failure && File.Selected)
        fail(std::move(Failure));
      else
        llvm::consumeError(std::move(Failure));
    }
    const std::scoped_lock Lock(Mutex);
    Found.push_back(std::move(Files));
  }

  static bool hasShebang(StringRef Path) {
    const auto Start =
        llvm::MemoryBuffer::getFileSlice(Path, 2, 0, /*IsVolatile=*/true);
    return Start && (*Start)->getBuffer() == "#!";
  }

  /// Scripts and templates whose names do not show it. Any ending after .cu may
  /// be a template's, unless the file is included or a compiler wrote it.
  void readIfGenerator(SourceFile &File) const {
    const auto [Stem, Extension] =
        llvm::sys::path::filename(File.Path).rsplit('.');
    const bool MayBeTemplate =
        File.Kind == FileKind::Other &&
        (Stem.ends_with(".cu") || Stem.ends_with(".cuh")) &&
        mayBeSource(File.Path) &&
        !isOneOf(Extension, {"o", "obj", "d", "cubin", "fatbin"});
    if (File.Untracked || !(MayBeTemplate || File.Kind == FileKind::Build ||
                            (File.Kind == FileKind::Other &&
                             Extension.empty() && hasShebang(File.Path))))
      return;
    bool IsInteresting = false;
    llvm::consumeError(Result.withText(File, [&](StringRef Text) {
      IsInteresting = (File.Kind != FileKind::Build ||
                       Text.contains_insensitive("file(WRITE")) &&
                      Result.IsInteresting(Text);
    }));
    if (!IsInteresting)
      return;
    File.Kind = FileKind::Script;
    llvm::consumeError(Result.read(File));
  }

  /// Sorts the files by path. One can be met again through a symlink, and has
  /// the best standing that any of its paths gives it.
  std::vector<SourceFile *> mergeFiles() {
    std::vector<SourceFile *> Sorted, Merged;
    for (std::vector<SourceFile> &Batch : Found)
      llvm::append_range(Sorted, llvm::make_pointer_range(Batch));
    llvm::sort(Sorted, [](const SourceFile *A, const SourceFile *B) {
      if (const int Order = A->Path.compare(B->Path))
        return Order < 0;
      return std::tie(B->Read, A->Kind, A->Aliases) <
             std::tie(A->Read, B->Kind, B->Aliases);
    });
    for (SourceFile *File : Sorted) {
      if (Merged.empty() || Merged.back()->Path != File->Path) {
        Merged.push_back(File);
        continue;
      }
      SourceFile &Kept = *Merged.back();
      Kept.Selected |= File->Selected;
      Kept.IsTemplate |= File->IsTemplate;
      Kept.Editable = (Kept.Editable || File->Editable) && !Kept.IsTemplate;
      Kept.Untracked &= File->Untracked;
      Kept.Ignored &= File->Ignored;
      Kept.Stray &= File->Stray;
      llvm::append_range(Kept.Aliases, File->Aliases);
    }
    return Merged;
  }

  void addAliases(ArrayRef<SourceFile *> Sorted) const {
    for (const FolderLink &Link : Links) {
      // A link to a folder above it gives every file endless paths.
      if (isWithin(Link.Path, Link.Target))
        continue;
      const std::string Prefix = Link.Target + "/";
      for (const auto *File = llvm::partition_point(
               Sorted, [&](const SourceFile *F) { return F->Path < Prefix; });
           File != Sorted.end() && (*File)->Path.starts_with(Prefix); ++File)
        (*File)->Aliases.push_back(Link.Path +
                                   (*File)->Path.substr(Link.Target.size()));
    }
    for (SourceFile *File : Sorted)
      sortUnique(File->Aliases);
  }

  void skip(const std::string &Path, bool IsDirectory, Skipped::Reason Why) {
    const std::scoped_lock Lock(Mutex);
    Result.NotWalked.push_back({IsDirectory ? Path + "/" : Path, Why});
  }

  void fail(Error Failure) {
    const std::scoped_lock Lock(Mutex);
    Failures.push_back(toString(std::move(Failure)));
  }

  Tree &Result;
  const Project &Input;
  std::mutex Mutex;
  std::vector<std::vector<SourceFile>> Found;
  std::vector<FolderLink> Links;
  std::vector<std::string> Failures;
  llvm::DefaultThreadPool Pool;
};

Expected<Tree> Tree::load(const Project &Input, Filter IsInteresting) {
  Tree Result(Input, IsInteresting);
  if (Error Failure = Walk(Result).run())
    return Failure;
  return Result;
}

} // namespace texmigrate
