#include "Project/Relevance.h"
#include "Support/Parallel.h"

namespace texmigrate {

namespace {
/// Files by a name, which each can be taken out under once.
class Waiting {
public:
  void add(StringRef Path, SourceFile *File) {
    ByName[nameKey(Path)].push_back(File);
  }

  bool empty() const { return ByName.empty(); }
  bool holds(StringRef Path) const { return ByName.contains(nameKey(Path)); }

  void take(StringRef Path, std::vector<SourceFile *> &Into) {
    if (const auto Named = ByName.find(nameKey(Path)); Named != ByName.end()) {
      llvm::append_range(Into, Named->second);
      ByName.erase(Named);
    }
  }

private:
  llvm::StringMap<SmallVector<SourceFile *, 1>> ByName;
};
} // namespace

static bool mayNameOwnFile(const Include &Directive) {
  return !Directive.Computed &&
         !(Directive.Angled && isSystemHeader(Directive.Name));
}

Error Relevance::readIncludedFiles() {
  Waiting Unread;
  std::vector<SourceFile *> Wave;
  for (SourceFile *File : Files)
    if (File->Read)
      Wave.push_back(File);
    else if (File->Kind == FileKind::Other || File->Stray)
      Unread.add(File->Path, File);
  while (!Wave.empty() && !Unread.empty()) {
    std::vector<SourceFile *> Next;
    for (const SourceFile *From : Wave)
      for (const Include &Directive : From->Includes)
        if (Unread.holds(Directive.Name) && mayNameOwnFile(Directive))
          Unread.take(Directive.Name, Next);
    std::vector<std::string> Failures(Next.size());
    forEachIndex(Next.size(), Reader.project().Jobs, [&](size_t I) {
      if (Next[I]->Kind == FileKind::Other)
        Next[I]->Kind = FileKind::Header;
      Failures[I] = toString(Reader.read(*Next[I]));
    });
    for (const auto &[File, Failure] : llvm::zip(Next, Failures))
      if (File->Selected && !Failure.empty())
        return makeError(Failure);
    Wave = std::move(Next);
  }
  return Error::success();
}

void Relevance::dropStrayFiles() {
  Waiting Includers, Included;
  for (SourceFile *File : Files) {
    if (!File->Stray || !File->Read)
      continue;
    Included.add(File->Path, File);
    for (const Include &Directive : File->Includes)
      if (mayNameOwnFile(Directive))
        Includers.add(Directive.Name, File);
  }
  auto Spread = [&](auto IsStart, auto AddNeighbours) {
    std::vector<SourceFile *> Pending;
    llvm::copy_if(Files, std::back_inserter(Pending), IsStart);
    while (!Pending.empty()) {
      SourceFile &File = *Pending.back();
      Pending.pop_back();
      File.Stray = false;
      AddNeighbours(File, Pending);
    }
  };
  if (!Included.empty()) {
    Spread([](const SourceFile *File) { return !File->Untracked; },
           [&](const SourceFile &File, std::vector<SourceFile *> &Pending) {
             Includers.take(File.Path, Pending);
           });
    Spread([](const SourceFile *File) { return !File->Stray; },
           [&](const SourceFile &File, std::vector<SourceFile *> &Pending) {
             for (const Include &Directive : File.Includes)
               if (mayNameOwnFile(Directive))
                 Included.take(Directive.Name, Pending);
           });
  }
  llvm::erase_if(Files, [](const SourceFile *File) { return File->Stray; });
}

} // namespace texmigrate
