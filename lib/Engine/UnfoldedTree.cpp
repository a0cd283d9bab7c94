#include "Engine/UnfoldedTree.h"
#include "Macros/Copies.h"
#include "Scan/Uses.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

bool isHidden(Workspace &In, const Texture &Of) {
  const std::vector<FileId> Within = filesSeeing(In.sources(), In.survey(), Of);
  return In.survey().first(Of).InMacro ||
         In.sources().pastes(Within).canMake(Of.Name) ||
         !usesPicking(In.sources(), Within, Of.Name).empty();
}

ConvertOptions withDeclaredNames(Workspace &Work, ConvertOptions Options) {
  if (!Options.Only.empty() || !Options.Settings.Textures.empty())
    for (const auto &[Made, Declared] :
         namesMadeByMacros(Work.sources(), Work.survey())) {
      if (llvm::is_contained(Options.Only, Made))
        Options.Only.push_back(Declared);
      if (const auto Own = Options.Settings.Textures.find(Made);
          Own != Options.Settings.Textures.end()) {
        Options.Settings.Textures.try_emplace(Declared, Own->second);
        Options.Settings.TextureLines.erase(Made);
      }
    }
  return Options;
}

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
  for (const Texture &Next : llvm::concat<const Texture>(
           Shown->survey().Textures, Shown->survey().ConvertedTextures))
    if ((IsInMacro || Next.Name == Of.Name) &&
        llvm::any_of(Shown->survey().declarationsOf(Next), ComesFromIt))
      Result.push_back(&Next);
  return Result;
}

/// True if no argument of a macro goes into the type, or only the element's,
/// which a plain read returns and the fetch's own macro is given.
bool UnfoldedTree::canSpellType(const Declaration &Of, Place Fetch) const {
  const Lexed &Code = Shown->sources()[Of.File];
  const TypeUse &Type = Shown->survey().Types[Of.Type];
  const Directive *Reader = All[Fetch.File].macroAround(Fetch.Token);
  bool IsElement = Type.Aliases.empty(), IsGiven = false;
  for (const TokenId T : llvm::seq_inclusive(Type.At.Token, Type.Whole.Last)) {
    IsElement &= !Code.is(T, ",");
    SmallVector<Place> Parameters = originsOf({Of.File, T});
    llvm::erase_if(Parameters, [&](Place At) {
      return !All[At.File].isMacroParameter(At.Token);
    });
    auto IsReaders = [&](Place At) {
      return Reader && At.File == Fetch.File &&
             Reader->Tokens.contains(At.Token);
    };
    if (!Parameters.empty() && (!IsElement || T == Type.At.Token ||
                                llvm::none_of(Parameters, IsReaders)))
      return false;
    IsGiven |= !Parameters.empty();
    if (IsGiven && !IsElement && Code.isName(T) &&
        !Code.text(T).starts_with("cudaTextureType") &&
        !Code.is(T, "cudaReadModeElementType"))
      return false;
  }
  return true;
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
      if (Fetch.size() < 2 || Declared.empty())
        continue;
      const bool CanSpell = canSpellType(First, Fetch.front());
      if (!CanSpell)
        Options.Typed.insert(Next.Name);
      if (const Scope *Around =
              From[At.File].enclosing(At.Token, Scope::Function);
          Around && originsOf({At.File, Around->Open}).size() > 1)
        Options.TypedByName.insert(Next.Name);
      // The macro that declares the texture has the words for its type.
      if (Fetch.back() == Declared.back())
        continue;
      ByFetch[Fetch.front()].Names.insert(Next.Name);
      ByFetch[Fetch.front()].Types.insert(
          From[First.File].spell(Seen.Types[First.Type].Whole));
    }
  }
  for (Readers &Next : llvm::make_second_range(ByFetch))
    if (Next.Types.size() > 1)
      Options.Typed.merge(Next.Names);
}

ConvertOptions UnfoldedTree::optionsFor(const ConvertOptions &Options,
                                        const std::list<Goal> &Goals) const {
  ConvertOptions Result = Options;
  for (const Goal &Next : Goals)
    for (const Texture *Instance : instancesOf(Next.Of)) {
      if (llvm::is_contained(Options.Only, Next.Of.Name))
        Result.Only.push_back(Instance->Name);
      if (const auto Own = Options.Settings.Textures.find(Next.Of.Name);
          Own != Options.Settings.Textures.end() &&
          Instance->Name != Next.Of.Name) {
        Result.Settings.Textures.try_emplace(Instance->Name, Own->second);
        Result.Settings.TextureLines.erase(Next.Of.Name);
      }
    }
  if (Options.Selects)
    Result.Selects = [this, Selects = Options.Selects](Place At) {
      return llvm::any_of(originsOf(At), Selects);
    };
  chooseTypedHandles(Result);
  return Result;
}

std::set<FileId> findBrokenUnits(Workspace &Work, const std::set<FileId> &Units,
                                 const Conversion &Done,
                                 const ConvertOptions &Options) {
  const Sources &All = Work.sources();
  std::vector<FileChange> Changes;
  llvm::copy_if(
      Done.Changes, std::back_inserter(Changes), [&](const FileChange &Next) {
        const std::optional<FileId> File = All.Files.find(Next.Path);
        return File && !Done.isPartOfShim(Next) &&
               isCFamily(All.Files[*File].Kind) &&
               llvm::any_of(All.Files.unitsOf(*File),
                            [&](FileId Main) { return Units.contains(Main); });
      });
  std::set<FileId> Broken;
  for (const Failure &Failed : Work.textures().check(Options, Changes))
    if (!Failed.IsLeftover && !Failed.ChangesMeaning)
      Broken.insert(Failed.Main);
  return Broken;
}

std::set<Place>
UnfoldedTree::findBrokenUses(const Conversion &Done,
                             const ConvertOptions &Options) const {
  std::set<FileId> Units;
  for (const Place At : Uses)
    llvm::set_union(Units, All.Files.unitsOf(At.File));
  std::set<Place> Broken;
  for (const FileId Main : findBrokenUnits(Work, Units, Done, Options))
    for (const Place At : Uses)
      if (All.unit(Main).contains(At.File))
        Broken.insert(At);
  return Broken;
}

std::set<Place> UnfoldedTree::fold(std::vector<FileChange> &Changes) const {
  std::set<std::string> Names;
  for (const Texture &Next : llvm::concat<const Texture>(
           Shown->survey().Textures, Shown->survey().ConvertedTextures))
    Names.insert(Next.Name);
  return Text.fold(Changes, Names);
}

std::pair<std::set<Place>, StringRef>
UnfoldedTree::fold(Conversion &Done, const ConvertOptions &Options) const {
  if (std::set<Place> Failed = fold(Done.Changes); !Failed.empty())
    return {std::move(Failed), "their uses need different edits"};
  moveReportsBack(Done);
  return {Options.Checks ? findBrokenUses(Done, Options) : std::set<Place>(),
          "the edited macros do not parse"};
}

void UnfoldedTree::moveDiagnosticsBack(
    std::vector<Diagnostic> &Diagnostics) const {
  for (const FileChange &Change : llvm::make_second_range(Text.Changes))
    moveDiagnostics(Diagnostics, Change, /*Forward=*/false);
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
  moveDiagnosticsBack(Done.Diagnostics);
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
