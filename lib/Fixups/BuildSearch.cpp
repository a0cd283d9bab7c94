#include "Fixups/BuildSearch.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace path = llvm::sys::path;

std::vector<FileId> filesIncludingCccl(const Sources &All) {
  std::vector<FileId> Result;
  for (const StringRef Word : {"thrust", "cub", "cuda", "cooperative_groups"})
    llvm::append_range(Result, All.filesMentioning(Word));
  sortUnique(Result);
  llvm::erase_if(Result, [&](FileId File) {
    return llvm::none_of(All.Files.includes(File), [&](const Include &Next) {
      const StringRef Name = Next.Name;
      // A project's own folder cuda/ is told apart by its files' extensions.
      const bool IsCccl = Name.starts_with("thrust/") ||
                          Name.starts_with("cub/") ||
                          Name.starts_with("cooperative_groups") ||
                          (Name.starts_with("cuda/") && !Name.contains('.'));
      return IsCccl && Next.Targets.empty();
    });
  });
  return Result;
}

std::vector<FileId> unitsIncludingCccl(const Sources &All) {
  std::vector<FileId> Units;
  for (const FileId User : filesIncludingCccl(All))
    llvm::append_range(Units, All.Files.unitsOf(User));
  sortUnique(Units);
  return Units;
}

/// CMake writes these again from the files that are read here.
static bool isWrittenByCMake(StringRef Path, StringRef Text) {
  return Path.contains("/CMakeFiles/") ||
         Text.starts_with("# CMAKE generated file");
}

/// A small file without an extension, whose first line names a shell.
static bool isShellScript(const Tree &Project, FileId File) {
  constexpr uint64_t MaxBytes = 64 << 10;
  const StringRef Path = Project[File].Path;
  uint64_t Bytes = 0;
  bool NamesShell = false;
  if (!path::has_extension(Path) && !llvm::sys::fs::file_size(Path, Bytes) &&
      Bytes < MaxBytes)
    Project.peek(File, [&](StringRef Text) {
      NamesShell = Text.starts_with("#!") &&
                   Text.split('\n').first.contains("sh") &&
                   Text.contains_insensitive("nvcc");
    });
  return NamesShell;
}

BuildSearch::BuildSearch(const Sources &All) : All(All) {
  Tree &Project = All.Files;
  std::vector<bool> IsRead(Project.size());
  auto Read = [&](FileId File, BuildKind Kind) {
    IsRead[File] = true;
    if (!isWrittenByCMake(Project[File].Path, Project.text(File)))
      Files.emplace_back(File, Project[File].Path, Kind, Project.text(File));
  };
  for (const FileId File : llvm::seq(Project.size())) {
    // By its extension, make.inc could be a header.
    const bool MayBeMakefile = Project[File].Path.ends_with(".inc") &&
                               buildKindOf(Project[File].Path) &&
                               All.inclusionsOf(File).empty();
    if (isCFamily(Project[File].Kind) && !MayBeMakefile)
      continue;
    if (const std::optional<BuildKind> Kind = buildKindOf(Project[File].Path))
      Read(File, *Kind);
    else if (isShellScript(Project, File))
      Read(File, BuildKind::Shell);
  }

  // What a makefile includes is one too, whatever its name.
  llvm::StringSet<> Included;
  for (size_t Done = 0; Done < Files.size();) {
    for (; Done < Files.size(); ++Done)
      for (const Statement &Next : Files[Done].Statements)
        if (Files[Done].Kind == BuildKind::Make &&
            isOneOf(Next.command(), {"include", "sinclude"}))
          for (const StringRef Name :
               llvm::drop_begin(llvm::split(Next.Text, ' ')))
            Included.insert(path::filename(Name));
    for (const FileId File : llvm::seq<FileId>(IsRead.size()))
      if (!IsRead[File] &&
          Included.contains(path::filename(Project[File].Path)))
        Read(File, BuildKind::Make);
  }
}

void BuildSearch::forEachStatement(
    StringRef Containing,
    function_ref<void(const BuildFile &, const Statement &)> Visit) {
  for (const BuildFile &File : Files)
    if (All.Files[File.Id].Editable && File.Source.contains(Containing))
      for (const Statement &Next : File.Statements)
        if (Next.Text.contains(Containing) && !Next.IsOnlyForOldCuda &&
            !Next.isInert())
          Visit(File, Next);
}

/// A file that stands above sources builds those. One in a folder such as
/// cmake/ serves the nearest folder that has any, and an include serves all.
static StringRef governedFolder(const Tree &Project, const BuildFile &File) {
  const StringRef Name = path::filename(File.Path);
  if (File.Kind != BuildKind::VisualStudio && Name != "CMakeLists.txt" &&
      Name != "setup.py" && !Name.starts_with_insensitive("makefile"))
    return "/";
  StringRef Folder;
  for (const FileId Source : llvm::seq(Project.size())) {
    const FileKind Kind = Project[Source].Kind;
    if (!isCFamily(Kind) || isHeader(Kind))
      continue;
    const StringRef Shared = commonDirectory(File.Path, Project[Source].Path);
    if (Shared.size() > Folder.size())
      Folder = Shared;
  }
  return Folder;
}

bool BuildSearch::governsCccl(const BuildFile &File, Compiler Of) {
  if (!CcclUnits)
    CcclUnits = unitsIncludingCccl(All);
  if (CcclUnits->empty())
    return false;
  const StringRef Folder = governedFolder(All.Files, File);
  return llvm::any_of(*CcclUnits, [&](FileId Main) {
    const SourceFile &Unit = All.Files[Main];
    return Unit.Kind == (Of == Host ? FileKind::Cxx : FileKind::Cuda) &&
           isWithin(Unit.Path, Folder);
  });
}

bool BuildSearch::governsKernels(const BuildFile &File) const {
  const StringRef Folder = governedFolder(All.Files, File);
  return llvm::any_of(llvm::seq(All.Files.size()), [&](FileId Source) {
    return All.Files[Source].Kind == FileKind::Cuda &&
           isWithin(All.Files[Source].Path, Folder);
  });
}

Blocker &BuildSearch::report(const BuildFile &File, const Statement &In,
                             StringRef Subject, StringRef Topic,
                             const Twine &Advice) {
  return Found.emplace_back(Blocker{Topic,
                                    {Subject.str()},
                                    Advice.str(),
                                    File.Id,
                                    In.offsetOf(Subject),
                                    unsigned(Subject.size())});
}

} // namespace texmigrate
