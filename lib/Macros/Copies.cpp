#include "Macros/Copies.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

using State = MacroHistory::State;
using Taken = MacroHistory::Taken;

/// With a number, this goes before the extension.
constexpr llvm::StringLiteral CopyMark = ".texmigrate-copy-";
/// There follow a macro, its rank among a file's definitions of it, and that
/// file's path.
constexpr llvm::StringLiteral NoteStart = "\n// in force: ";

bool isCopy(StringRef Path) { return Path.contains(CopyMark); }

std::string withoutCopies(StringRef Text) {
  std::string Result;
  while (!Text.empty()) {
    const auto [Before, After] = Text.split(CopyMark);
    Result += Before;
    Text = After.drop_while(llvm::isDigit);
  }
  return Result;
}

Place definitionInCopy(const Sources &All, FileId File, StringRef Macro) {
  if (!isCopy(All.Files[File].Path))
    return {};
  const StringRef Note = All.Files.text(File)
                             .rsplit((NoteStart + Macro + " ").str())
                             .second.split('\n')
                             .first;
  const auto [Digits, Path] = Note.split(' ');
  const std::optional<FileId> Home = All.Files.find(Path);
  size_t Rank = 0;
  if (!Home || Digits.getAsInteger(10, Rank))
    return {};
  const std::vector<Place> Definitions = All.macrosNamed(*Home, Macro);
  return Rank < Definitions.size() ? Definitions[Rank] : Place();
}

StringRef namePickedBy(const Sources &All, FileId File, StringRef Macro) {
  const Place At = definitionInCopy(All, File, Macro);
  if (!At || All.macrosNamed(All.companions(At.File), Macro).size() < 2)
    return "";
  const Directive &Defined = All[At.File].directiveOf(At.Token);
  return Defined.Body == Defined.Tokens.Last ? All[At.File].text(Defined.Body)
                                             : "";
}

std::vector<Place> usesPicking(const Sources &All, ArrayRef<FileId> Within,
                               StringRef Name) {
  std::vector<Place> Result;
  if (llvm::none_of(Within,
                    [&](FileId File) { return isCopy(All.Files[File].Path); }))
    return Result;
  for (const Place At : All.occurrences(Within, Name))
    if (const Directive *Macro = All[At.File].macroAround(At.Token))
      for (const Place Use : plainUsesOf(All, Within, At))
        if (namePickedBy(All, Use.File, All[At.File].text(Macro->Argument)) ==
            Name)
          Result.push_back(Use);
  return Result;
}

/// The arms of a conditional, with the directive that ends each.
using Arms = SmallVector<std::pair<unsigned, unsigned>, 2>;

static std::vector<Arms> conditionalsOf(const Lexed &Code) {
  std::vector<Arms> Result, Open;
  unsigned Arm = 1;
  for (const auto &[Index, Next] : llvm::enumerate(Code.Directives)) {
    if (Arm < Code.Branches.size() && Code.Branches[Arm].Directive == Index) {
      if (Code.Branches[Arm].EarlierArm)
        Open.back().back().second = Index;
      else
        Open.emplace_back();
      Open.back().emplace_back(Arm++, 0);
    } else if (Next.Keyword == "endif" && !Open.empty()) {
      Open.back().back().second = Index;
      Result.push_back(std::move(Open.back()));
      Open.pop_back();
    }
  }
  return Result;
}

/// Arms within a function or a list stay, so that each copy needs the same
/// handles. So does one that no inclusion takes, since it is converted too.
void Copies::addBlanks(Shown &Copy,
                       const std::vector<bool> &IsEverTaken) const {
  const Lexed &Code = All[Copy.Of];
  std::vector<bool> IsBlank(Code.Tokens.size() + 1);
  std::vector<bool> IsInList(Code.Tokens.size() + 1);
  for (const TokenId T :
       llvm::reverse(llvm::seq<TokenId>(1, Code.Tokens.size())))
    IsInList[T] =
        Code[T].Directive ? bool(IsInList[T + 1]) : Code[T].Bracket != 0;
  auto Blank = [&](TokenId First, TokenId Past) {
    std::fill(IsBlank.begin() + First, IsBlank.begin() + Past, true);
  };
  for (const Arms &Next : conditionalsOf(Code)) {
    const Branch &First = Code.Branches[Next.front().first];
    const TokenId Start = Code.Directives[First.Directive].Tokens.First;
    if (Copy.Visit->Arms[First.Parent] == Taken::Never ||
        !Code.scopeOf(Start).holdsGlobals() || IsInList[Start])
      continue;
    bool IsDecided = true;
    for (const auto [Arm, End] : Next) {
      const TokenId From = Code.Directives[Code.Branches[Arm].Directive]
                               .Tokens.Last +
                           1,
                    Past = Code.Directives[End].Tokens.First;
      const bool Goes = Copy.Visit->Arms[Arm] == Taken::Never &&
                        (IsEverTaken[Arm] ||
                         llvm::all_of(llvm::seq(From, Past), [&](TokenId T) {
                           return Code.directiveOf(T).Keyword == "error";
                         }));
      if (Goes)
        Blank(From, Past);
      IsDecided &= Goes || Copy.Visit->Arms[Arm] == Taken::Always;
    }
    if (!IsDecided)
      continue;
    for (const auto [Arm, End] : Next)
      for (const unsigned Index : {Code.Branches[Arm].Directive, End})
        Blank(Code.Directives[Index].Tokens.First,
              Code.Directives[Index].Tokens.Last + 1);
  }
  // Comments stay, since one may keep texmigrate from the lines after it.
  for (TokenId T = 1; T < Code.Tokens.size(); ++T) {
    if (!IsBlank[T])
      continue;
    if (!IsBlank[T - 1])
      Copy.Change.Edits.push_back({Code[T].Offset});
    Edit &Run = Copy.Change.Edits.back();
    Run.Text += Code.Source.slice(Run.Offset + Run.Length, Code[T].Offset);
    for (const char C : Code.text({T, T}))
      Run.Text += llvm::isSpace(C) ? C : ' ';
    Run.Length = Run.Text.size();
  }
}

/// Those that have one definition all through the copy's code, or none where it
/// does not use them.
void Copies::findMacros(Shown &Copy) const {
  const Lexed &Code = All[Copy.Of];
  std::map<unsigned, std::set<StringRef>> UsedByMoment;
  unsigned Passed = 0; // The last directive.
  for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size())) {
    Passed = std::max(Passed, Code[T].Directive);
    // Arms within a function stay, whether or not this inclusion takes them.
    if (!Code[T].Directive && Code.isName(T) &&
        (Copy.Visit->Arms[Code[T].Branch] != Taken::Never ||
         (!Code.scopeOf(T).holdsGlobals() &&
          Copy.Visit->Arms[Code[Code.scopeOf(T).Open].Branch] != Taken::Never)))
      UsedByMoment[Copy.Visit->Moments[Passed]].insert(Code.text(T));
  }
  for (auto &[Moment, Used] : UsedByMoment)
    for (std::vector<StringRef> Pending(Used.begin(), Used.end());
         !Pending.empty();) {
      const StringRef Name = Pending.back();
      Pending.pop_back();
      const State Now = Copy.History->stateAt(Name, Moment);
      auto Add = [&](StringRef Inner) {
        if (Used.insert(Inner).second)
          Pending.push_back(Inner);
      };
      if (Now.Is == State::Uncertain)
        llvm::for_each(tokensOfMacro(All, All.companions(Copy.Of), Name)
                           .value_or(std::set<StringRef>()),
                       Add);
      if (Now.Is != State::Defined)
        continue;
      Copy.Macros.try_emplace(Name, Now);
      const Lexed &Home = All[Now.Name.File];
      for (TokenId T = Home.directiveOf(Now.Name.Token).Body; T;
           T = Home.next(T))
        if (Home.isName(T) && !Home.isMacroParameter(T))
          Add(Home.text(T));
    }
  std::erase_if(Copy.Macros, [&](const auto &Macro) {
    return llvm::any_of(UsedByMoment, [&](const auto &Stretch) {
      const State Now = Copy.History->stateAt(Macro.first, Stretch.first);
      return Now != Macro.second &&
             (Now.Is == State::Defined || Stretch.second.contains(Macro.first));
    });
  });
}

static bool isBlankIn(const FileChange &Change, unsigned Offset) {
  const auto Run = llvm::partition_point(Change.Edits, [&](const Edit &Next) {
    return Next.Offset + Next.Length <= Offset;
  });
  return Run != Change.Edits.end() && Run->Offset <= Offset;
}

Copies::Copies(const Fragments &Of) : All(Of.All) {
  std::set<FileId> Units;
  for (const FileId File : Of.Files)
    llvm::set_union(Units, All.Files.unitsOf(File));
  std::map<const MacroHistory::Visit *, size_t> Indexes;
  std::map<FileId, std::vector<bool>> IsEverTaken;
  auto Show = [&](const MacroHistory &History, const MacroHistory::Visit &In) {
    if (!Indexes.try_emplace(&In, Files.size()).second)
      return;
    std::string Path = All.Files[In.File].Path;
    if (Of.Files.contains(In.File))
      Path.insert(Path.size() - llvm::sys::path::extension(Path).size(),
                  (CopyMark + Twine(Files.size())).str());
    Files.push_back(
        {In.File, {Path, All.Files.text(In.File).str()}, &History, &In});
    IsEverTaken[In.File].resize(In.Arms.size());
    for (const auto &[Arm, Is] : llvm::enumerate(In.Arms))
      if (Is != Taken::Never)
        IsEverTaken[In.File][Arm] = true;
  };
  for (const FileId Main : Units)
    for (const MacroHistory &History = Of.history(Main);
         const MacroHistory::Visit &Next : History.Visits)
      if (Of.Files.contains(Next.File)) {
        Show(History, History.Visits[Next.Parent]);
        Show(History, Next);
      }

  auto AllCopies = llvm::make_filter_range(
      Files, [](const Shown &Next) { return isCopy(Next.Change.Path); });
  for (Shown &Copy : AllCopies) {
    addBlanks(Copy, IsEverTaken[Copy.Of]);
    findMacros(Copy);
  }
  std::vector<std::vector<Edit>> Added(Files.size());
  for (const Shown &Copy : AllCopies) {
    std::string Note;
    for (const auto &[Name, Macro] : Copy.Macros) {
      const auto Known = Indexes.find(&Copy.History->Visits[Macro.Visit]);
      const Shown *Home =
          Known == Indexes.end() ? nullptr : &Files[Known->second];
      const size_t Rank = llvm::count_if(
          All.macrosNamed(Macro.Name.File, Name),
          [&, End = Macro.Name](Place At) {
            return At < End &&
                   !(Home && isBlankIn(Home->Change, All.offset(At)));
          });
      Note += (NoteStart + Name + " " + Twine(Rank) + " " +
               (Home ? Home->Change.Path : All.Files[Macro.Name.File].Path))
                  .str();
    }
    Added[Indexes[Copy.Visit]].push_back(
        {unsigned(Copy.Change.Before->size()), 0, "\n" + Note + "\n"});
    const Place At = Copy.Visit->Spelled;
    const Lexed &From = All[At.File];
    Added[Indexes[&Copy.History->Visits[Copy.Visit->Parent]]].push_back(
        {All.offset(At),
         From.end(From.directiveOf(At.Token).Tokens.Last) - All.offset(At),
         '"' + Copy.Change.Path + '"'});
  }
  for (const auto &[Next, Edits] : llvm::zip(Files, Added)) {
    llvm::append_range(Next.Change.Edits, Edits);
    llvm::sort(Next.Change.Edits, [](const Edit &A, const Edit &B) {
      return A.Offset < B.Offset;
    });
  }
}

} // namespace texmigrate
