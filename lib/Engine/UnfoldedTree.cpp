#include "Engine/UnfoldedTree.h"
#include "Scan/Uses.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

Error UnfoldedTree::open() {
  Project Input = Work.project();
  for (const FileChange &Next : llvm::make_second_range(Text.Changes))
    Input.Unsaved[Next.Path] = Next.after();
  return Workspace::open(std::move(Input)).moveInto(Shown);
}

SmallVector<Place> UnfoldedTree::originsOf(StringRef Path,
                                           unsigned Offset) const {
  const std::optional<FileId> File = All.Files.find(Path);
  if (!File || !isCFamily(All.Files[*File].Kind))
    return {};
  if (const auto [Arm, Found] = Text.pieceAt(*File, Offset); Arm)
    return Arm->Of->placesOf(*Found, *File);
  return {{*File, All[*File].tokenAt(Text.back(*File, Offset).Offset)}};
}

SmallVector<Place> UnfoldedTree::originsOf(Place At) const {
  const Sources &From = Shown->sources();
  return originsOf(From.Files[At.File].Path, From.offset(At));
}

SmallVector<const Texture *>
UnfoldedTree::instancesOf(const Texture &Of) const {
  auto ComesFromIt = [&](const Declaration &Instance) {
    const SmallVector<Place> Origins = originsOf(Instance.place());
    return llvm::any_of(Work.survey().declarationsOf(Of),
                        [&](const Declaration &D) {
                          return llvm::is_contained(Origins, D.place());
                        });
  };
  const bool IsInMacro = Work.survey().first(Of).InMacro;
  SmallVector<const Texture *> Result;
  for (const Texture &Next : Shown->survey().Textures)
    if ((IsInMacro || Next.Name == Of.Name) &&
        llvm::any_of(Shown->survey().declarationsOf(Next), ComesFromIt))
      Result.push_back(&Next);
  return Result;
}

void UnfoldedTree::chooseTypedHandles(PlanOptions &Options) const {
  const Sources &From = Shown->sources();
  const Survey &Seen = Shown->survey();
  struct Readers {
    std::set<std::string> Names, Types;
  };
  std::map<Place, Readers> ByFetch;
  for (const auto &[Index, Next] : llvm::enumerate(Seen.Textures)) {
    const Declaration &First = Seen.first(Next);
    const SmallVector<Place> Declared = originsOf(First.place());
    for (const Place At : Shown->textures().mentionsOf(Index)) {
      const Use Read = classifyUse(From[At.File], At.Token);
      const SmallVector<Place> Fetch = Read.Is == Use::Fetch
                                           ? originsOf({At.File, Read.Callee})
                                           : SmallVector<Place>();
      // The macro that declares the texture has the words for its type.
      if (Fetch.size() < 2 || Declared.empty() ||
          Fetch.back() == Declared.back())
        continue;
      if (const Scope *Around =
              From[At.File].enclosing(At.Token, Scope::Function);
          Around && originsOf({At.File, Around->Open}).size() > 1)
        Options.TypedByName.insert(Next.Name);
      ByFetch[Fetch.front()].Names.insert(Next.Name);
      ByFetch[Fetch.front()].Types.insert(
          From[First.File].spell(Seen.Types[First.Type].Whole));
    }
  }
  for (Readers &Next : llvm::make_second_range(ByFetch))
    if (Next.Types.size() > 1)
      Options.Typed.merge(Next.Names);
}

/// Changes the line in each "file:line" of a message.
static void renumber(std::string &Message, StringRef File,
                     function_ref<unsigned(unsigned)> NewLine) {
  const std::string Start = File.str() + ":";
  for (size_t At = 0; (At = Message.find(Start, At)) != std::string::npos;) {
    const bool IsWholePath = !At || StringRef(" (\n").contains(Message[At - 1]);
    At += Start.size();
    const StringRef Digits =
        StringRef(Message).substr(At).take_while(llvm::isDigit);
    if (unsigned Line = 0; IsWholePath && !Digits.getAsInteger(10, Line))
      Message.replace(At, Digits.size(), std::to_string(NewLine(Line)));
  }
}

void UnfoldedTree::moveReportsBack(Conversion &Done) const {
  std::vector<FileChange> Changes;
  llvm::append_range(Changes, llvm::make_second_range(Text.Changes));
  moveDiagnostics(Done.Diagnostics, Changes, /*Forward=*/false);
  for (const auto &[File, Change] : Text.Changes) {
    const std::string Name = All.describe(File);
    const LineTable Lines(Change.after());
    auto RealLine = [&, File = File](unsigned Line) {
      return All.lines(File).lineOf(
                 Text.back(File, Lines.startOf(Line - 1)).Offset) +
             1;
    };
    for (Diagnostic &Next : Done.Diagnostics)
      renumber(Next.Message, Name, RealLine);
    for (TextureReport &Next : Done.Textures) {
      renumber(Next.Where, Name, RealLine);
      renumber(Next.Reason, Name, RealLine);
    }
    renumber(Done.Dump, Name, RealLine);
    for (BlockerReport &Next : Done.Blockers)
      if (Next.File == Name)
        Next.Line = RealLine(Next.Line);
  }
  sortDiagnostics(Done.Diagnostics);
  if (Done.PutsOff)
    Done.PutsOff = [PutsOff = std::move(Done.PutsOff),
                    Changes](const Diagnostic &Finding) {
      std::vector<Diagnostic> Moved = {Finding};
      moveDiagnostics(Moved, Changes, /*Forward=*/true);
      return PutsOff(Moved.front());
    };
}

} // namespace texmigrate
