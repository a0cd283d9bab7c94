#include "Plan/Requests.h"
#include "Support/Limits.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// Chooses, in each conditional on the way to `At`, the arm that leads there.
/// False on a clash.
static bool chooseArms(const UnitView &Unit, Place At, Configuration &Setup,
                       unsigned Depth = 0) {
  const Lexed &Code = Unit.All[At.File];
  for (unsigned Arm = Code[At.Token].Branch; Arm;
       Arm = Code.Branches[Arm].Parent) {
    unsigned First = Arm;
    while (Code.Branches[First].EarlierArm)
      First = Code.Branches[First].EarlierArm;
    if (!Code.Branches[Arm].IsIncludeGuard &&
        Setup.Arms.try_emplace({At.File, First}, Arm).first->second != Arm)
      return false;
  }
  const ArrayRef<Place> From = Unit.inclusionsOf(At.File);
  if (From.empty() || Depth > limits::IncludeDepth ||
      Unit.conditionsAt({At.File, 0}) == std::vector<Conjunction>(1))
    return true;
  return chooseArms(Unit, From.front(), Setup, Depth + 1);
}

/// Overwrites a condition with 0 or 1, and moves no other byte.
static void force(const Lexed &Code, const Directive &Test, bool Holds,
                  std::string &Text) {
  const std::string Forced =
      std::string(Test.Keyword.starts_with("if") ? "if " : "elif ") +
      (Holds ? "1" : "0");
  const size_t Start = Code[Test.Tokens.First + 1].Offset,
               Size = Code.end(Test.Tokens.Last) - Start;
  if (Test.Keyword != "else" && Size >= Forced.size())
    Text.replace(Start, Size, Forced + std::string(Size - Forced.size(), ' '));
}

/// Bodies matter where legacy code is, and in the files that include a
/// texture's declaration. Others are parsed once a token in them is wished for.
static std::set<FileId> filesWithTextureCode(const Survey &Found,
                                             const UnitView &Unit) {
  Tree &Files = Unit.All.Files;
  std::vector<FileId> Pending = {Unit.Main};
  for (const Declaration &Next : Found.Declarations)
    if (Unit.contains(Next.File))
      Pending.push_back(Next.File);
  std::set<FileId> Result;
  while (!Pending.empty()) {
    const FileId File = Pending.back();
    Pending.pop_back();
    if (Unit.contains(File) && Result.insert(File).second)
      llvm::append_range(Pending, Files.includers(File));
  }
  for (const FileId File : Unit.Files)
    if (Files[File].Interesting)
      Result.insert(File);
  return Result;
}

Configuration configure(const Survey &Found, Unit &In, ArrayRef<Place> Wishes) {
  Configuration Setup{{},
                      In.Parses.empty() ? filesWithTextureCode(Found, In.View)
                                        : In.Parses.back().Setup.WithBodies};
  for (const Place At : Wishes) {
    if (!At)
      continue;
    // One that clashes with the others is wished for again in the next round.
    Configuration With{Setup.Arms};
    if (!chooseArms(In.View, At, With) && !Setup.Arms.empty())
      continue;
    Setup.Arms = std::move(With.Arms);
    Setup.WithBodies.insert(At.File);
    In.Tried.insert(At);
  }
  return Setup;
}

/// nvcc takes `<< <grid, block >> >` as a launch, and Clang does not. No byte
/// moves.
static void joinLaunchBrackets(const Lexed &Code, std::string &Text) {
  for (TokenId T = 1; T < Code.Tokens.size(); ++T) {
    const std::optional<CallSyntax> Launch =
        Code.is(T, "<<") ? callAfter(Code, nameBefore(Code, T)) : std::nullopt;
    if (!Launch || !Launch->ConfigOpen)
      continue;
    for (const auto &[Brackets, Joined] :
         {std::pair(TokenRange{T, Launch->ConfigOpen}, "<<<"),
          {TokenRange{Launch->ConfigClose, Code.prev(Launch->Open)}, ">>>"}}) {
      const size_t Size = Code.text(Brackets).size();
      if (Text.empty())
        Text = Code.Source;
      if (!Code.text(Brackets).contains('\n'))
        Text.replace(Code[Brackets.First].Offset, Size,
                     Joined + std::string(Size - 3, ' '));
    }
  }
}

static void addIncludes(const UnitView &Unit,
                        const llvm::DenseMap<FileId, size_t> &IndexOf,
                        ParseRequest &Request) {
  Tree &Files = Unit.All.Files;
  for (const FileId File : Unit.Files)
    for (const Include &Directive : Files.includes(File))
      for (const FileId Target : Files.targetsFor(Directive, Unit.Main)) {
        const size_t Index = IndexOf.at(Target);
        const StringRef Path = Files[Target].Path;
        // The macro may spell any ending of the path.
        for (size_t Slash = 0;
             Directive.Computed &&
             (Slash = Path.find('/', Slash)) != StringRef::npos;)
          Request.Includes.emplace_back(Path.substr(++Slash), Index);
        // A copy of Thrust or CUB in the tree is no more needed than the
        // toolkit's.
        if (!Directive.Computed &&
            (!isSystemHeader(Directive.Name) ||
             Request.Files[Index].WithBodies || !Directive.Angled))
          Request.Includes.emplace_back(Directive.Name, Index);
      }
}

/// The macros without which the unit declares no texture, and which only its
/// build can define. A parse without them would explain nothing.
static std::set<std::string> macrosEnablingTextures(const Survey &Found,
                                                    const UnitView &Unit,
                                                    const Flags &Options) {
  std::optional<Conjunction> Common;
  for (const Declaration &Next : Found.Declarations)
    if (Unit.contains(Next.File))
      for (const Conjunction &Way : Unit.conditionsAt(Next.place()))
        Common = Common ? llvm::set_intersection(*Common, Way) : Way;
  std::set<std::string> Result;
  for (const auto &[Test, Holds] : Common.value_or(Conjunction())) {
    StringRef Name = Test;
    auto IsNamed = [&](const Flags::Macro &Given) {
      return StringRef(Given.Text).split('=').first == Name;
    };
    if (Holds && Name.consume_front("defined(") && Name.consume_back(")") &&
        llvm::isAlpha(Name.front()) && !Name.contains(')') &&
        llvm::none_of(Options.Macros, IsNamed) &&
        Unit.All.macrosNamed(Unit.Files, Name).empty())
      Result.emplace(Name);
  }
  return Result;
}

ParseRequest makeRequest(const Survey &Found, const UnitView &Unit,
                         const Configuration &Setup) {
  const Sources &All = Unit.All;
  ParseRequest Request;
  Request.Options = All.Files.project().flagsFor(All.Files[Unit.Main].Path);
  std::set<std::string> Assumed = Found.Others->macrosSelectingCuda(Unit.Main);
  Assumed.merge(macrosEnablingTextures(Found, Unit, Request.Options));
  // Most units can do without that part of the prelude.
  if (!Found.ConvertedTextures.empty() &&
      llvm::any_of(Found.Sites, [&](const Site &Next) {
        return Next.MayBeOwn && Unit.contains(Next.At.File);
      }))
    Assumed.insert("__HAS_OWN_BINDS");
  for (const std::string &Macro : Assumed)
    Request.Options.Macros.insert(Request.Options.Macros.begin(),
                                  {Macro, true});
  Request.Fields.insert_range(samplerFields());
  Request.RemovedFunctions.insert_range(removedFunctions());
  for (const Declaration &Next : Found.Declarations)
    if (Unit.contains(Next.File))
      Request.Textures.insert({Next.File, All.offset(Next.place())});

  llvm::DenseMap<FileId, size_t> IndexOf;
  for (const FileId File :
       llvm::concat<const FileId>(ArrayRef(Unit.Main), Unit.Files)) {
    if (!IndexOf.try_emplace(File, Request.Files.size()).second)
      continue;
    ParseRequest::File &Added = Request.Files.emplace_back(
        File, All.Files[File].Path, All.Files.text(File),
        Setup.WithBodies.contains(File));
    if (Added.WithBodies && Added.Text.contains("<< <"))
      joinLaunchBrackets(All[File], Added.Changed);
  }
  addIncludes(Unit, IndexOf, Request);

  for (const auto &[Conditional, Wanted] : Setup.Arms) {
    const Lexed &Code = All[Conditional.first];
    std::string &Text = Request.Files[IndexOf.at(Conditional.first)].Changed;
    if (Text.empty())
      Text = Code.Source;
    for (unsigned Arm = Wanted; Arm; Arm = Code.Branches[Arm].EarlierArm)
      force(Code, Code.Directives[Code.Branches[Arm].Directive], Arm == Wanted,
            Text);
    // Other files are likely to test the same macro.
    if (const Directive &Test =
            Code.Directives[Code.Branches[Wanted].Directive];
        Test.Keyword == "ifdef")
      Request.Options.Macros.push_back({Code.text(Test.Argument).str(), true});
  }
  return Request;
}

} // namespace texmigrate
