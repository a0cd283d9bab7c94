#include "Plan/Units.h"
#include "Support/Limits.h"
#include "Support/Parallel.h"

namespace texmigrate {

/// A fragment is a file that is included in the middle of a function.
constexpr unsigned MostNestedFragments = 3;

Unit::Unit(Sources &All, const Survey &Found, FileId Main)
    : Main(Main), Files(All.Files.closure(Main)), All(All), Found(Found) {
  // Bodies matter where textures are used, and in the files that include those.
  std::vector<FileId> Pending = {Main};
  llvm::copy_if(Files, std::back_inserter(Pending),
                [&](FileId File) { return All.Files[File].Interesting; });
  while (!Pending.empty()) {
    const FileId File = Pending.back();
    Pending.pop_back();
    if (contains(File) && WithBodies.insert(File).second)
      llvm::append_range(Pending, All.Files.includers(File));
  }
}

void Unit::add(UnitFacts Facts) {
  const UnitFacts &Added = Parses.emplace_back(std::move(Facts));
  for (const FunctionFact &Fact : Added.Functions) {
    ByName[Fact.Name].push_back({&Fact, &Added});
    ByNameSpot.emplace(Fact.NameAt, Function{&Fact, &Added});
    if (Fact.Body != Spot())
      Bodies.push_back({{&Fact, &Added}, 0});
  }
  llvm::stable_sort(Bodies, [](const Body &A, const Body &B) {
    return A.Of->Body < B.Of->Body;
  });
  for (size_t I = 0; I < Bodies.size(); ++I) {
    const bool SameFile =
        I && Bodies[I - 1].Of->Body.File == Bodies[I].Of->Body.File;
    Bodies[I].Reach =
        std::max(Bodies[I].Of->BodyEnd, SameFile ? Bodies[I - 1].Reach : 0);
  }
}

ArrayRef<Unit::Function> Unit::functionsNamed(StringRef Name) const {
  const auto Found = ByName.find(Name);
  return Found == ByName.end() ? ArrayRef<Function>() : Found->second;
}

SmallVector<Unit::Function, 1> Unit::functionsDeclaredAt(Place Name) const {
  return llvm::to_vector<1>(llvm::make_second_range(
      llvm::make_range(ByNameSpot.equal_range(spot(Name)))));
}

SmallVector<const NameFact *, 1> Unit::meaningsOf(Place Name) const {
  SmallVector<const NameFact *, 1> Result;
  const Spot At = spot(Name);
  for (const UnitFacts &Parse : Parses)
    for (auto Fact = llvm::partition_point(
             Parse.Names, [&](const NameFact &F) { return F.At < At; });
         Fact != Parse.Names.end() && Fact->At == At; ++Fact)
      Result.push_back(&*Fact);
  return Result;
}

ArrayRef<Place> Unit::inclusionsOf(FileId File) const {
  const auto [Known, IsNew] = Inclusions.try_emplace(File);
  if (IsNew && File != Main)
    Known->second = All.inclusionsOf(File, Files);
  return Known->second;
}

SmallVector<Unit::Function, 1> Unit::functionsAround(Place At,
                                                     unsigned Depth) const {
  const Spot Here = spot(At);
  SmallVector<Function, 1> Result;
  for (auto Next = llvm::partition_point(
           Bodies, [&](const Body &B) { return B.Of->Body <= Here; });
       Next != Bodies.begin();) {
    const Function Candidate = (--Next)->Of;
    if (Candidate->Body.File != Here.File || Next->Reach < Here.Offset ||
        (!Result.empty() && Result.front()->Body != Candidate->Body))
      break;
    if (Here.Offset <= Candidate->BodyEnd)
      Result.push_back(Candidate);
  }
  if (Result.empty() && Depth < MostNestedFragments &&
      !All[At.File].enclosing(At.Token, Scope::Function))
    for (const Place Directive : inclusionsOf(At.File))
      llvm::append_range(Result, functionsAround(Directive, Depth + 1));
  return Result;
}

bool Unit::isInMacroNamedCode(Place At, unsigned Depth) const {
  const Lexed &Code = All[At.File];
  if (const Scope *Function = Code.enclosing(At.Token, Scope::Function))
    return !Code.isName(Function->Name) && isInDeviceCode(Code, At.Token);
  return Depth < MostNestedFragments &&
         llvm::any_of(
             inclusionsOf(At.File),
             [&](Place Directive) {
               return isInMacroNamedCode(Directive, Depth + 1);
             });
}

std::vector<Place> Unit::expansionsOf(Place At) const {
  std::vector<Place> Result, Pending = {At};
  std::set<StringRef> Seen;
  while (!Pending.empty()) {
    const Place Next = Pending.back();
    Pending.pop_back();
    const Lexed &Code = All[Next.File];
    if (!Code[Next.Token].Directive)
      Result.push_back(Next);
    else if (const Directive *Macro = Code.macroAround(Next.Token);
             Macro && Seen.insert(Code.text(Macro->Argument)).second)
      llvm::append_range(Pending,
                         All.occurrences(Files, Code.text(Macro->Argument)));
  }
  return Result;
}

std::vector<Conjunction> Unit::conditionsAt(Place At) const {
  constexpr size_t MostWays = 32;
  const auto [Known, IsNew] = FileConditions.try_emplace(At.File);
  if (IsNew) {
    std::vector<Conjunction> Ways;
    for (const Place Directive : inclusionsOf(At.File))
      llvm::append_range(Ways, conditionsAt(Directive));
    sortUnique(Ways);
    if (At.File == Main || (!Ways.empty() && Ways.front().empty()))
      Ways.assign(1, {});
    // Too many to compare: all that is known is that the file is included.
    if (Ways.size() > MostWays ||
        (Ways.empty() && inclusionsOf(At.File).empty()))
      Ways.assign(1, {{All.Files[At.File].Path, true}});
    Known->second = std::move(Ways);
  }
  std::vector<Conjunction> Result = Known->second;
  const Conjunction Local =
      conditionsOf(All[At.File], All[At.File][At.Token].Branch);
  for (Conjunction &Way : Result)
    Way.insert(Local.begin(), Local.end());
  return Result;
}

const Pastes &Unit::pastes() {
  if (!Pasted)
    Pasted = &All.pastes(Files);
  return *Pasted;
}

/// Chooses, in each conditional on the way to `At`, the arm that leads there.
/// False on a clash.
bool Unit::chooseArms(Place At, Arms &Chosen, unsigned Depth) const {
  const Lexed &Code = All[At.File];
  for (unsigned Arm = Code[At.Token].Branch; Arm;
       Arm = Code.Branches[Arm].Parent) {
    unsigned First = Arm;
    while (Code.Branches[First].EarlierArm)
      First = Code.Branches[First].EarlierArm;
    if (!Code.Branches[Arm].IsIncludeGuard &&
        Chosen.try_emplace({At.File, First}, Arm).first->second != Arm)
      return false;
  }
  const ArrayRef<Place> From = inclusionsOf(At.File);
  if (From.empty() || Depth > limits::IncludeDepth ||
      conditionsAt({At.File, 0}) == std::vector<Conjunction>(1))
    return true;
  return chooseArms(From.front(), Chosen, Depth + 1);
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

ParseRequest Unit::nextRequest() {
  Arms Chosen;
  for (const Place At : std::exchange(Wishes, {})) {
    // One that clashes with the others is wished for again in the next round.
    Arms With = Chosen;
    if (!chooseArms(At, With, 0) && !Chosen.empty())
      continue;
    Chosen = std::move(With);
    Tried.insert(At);
    WithBodies.insert(At.File);
  }

  ParseRequest Request;
  Request.Options = All.Files.project().flagsFor(All.Files[Main].Path);
  for (const Declaration &Next : Found.Declarations)
    if (contains(Next.File))
      Request.Textures.insert(spot(Next.place()));
  llvm::DenseMap<FileId, size_t> IndexOf;
  for (const FileId File : llvm::concat<const FileId>(ArrayRef(Main), Files))
    if (IndexOf.try_emplace(File, Request.Files.size()).second)
      Request.Files.push_back({File, All.Files[File].Path, All.Files.text(File),
                               WithBodies.contains(File)});
  for (const ParseRequest::File &File : Request.Files)
    for (const Include &Directive : All.Files.includes(File.Id)) {
      if (Directive.Angled && Directive.Targets.empty())
        Request.Libraries.insert(Directive.Name);
      // A copy of Thrust or CUB in the tree is no more needed than the
      // toolkit's.
      for (const FileId Target : All.Files.targetsFor(Directive, Main))
        if (!isSystemHeader(Directive.Name) || WithBodies.contains(Target) ||
            !Directive.Angled)
          Request.Includes.emplace_back(Directive.Name, IndexOf[Target]);
    }
  for (const auto &[Conditional, Wanted] : Chosen) {
    const Lexed &Code = All[Conditional.first];
    std::string &Text = Request.Files[IndexOf[Conditional.first]].Forced;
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

void Units::parse(std::vector<FileId> Wanted, const Progress &Report) {
  sortUnique(Wanted);
  std::vector<Unit *> Pending;
  for (const FileId Main : Wanted)
    if (Unit &Next = (*this)[Main]; Next.needsParse())
      Pending.push_back(&Next);
  std::mutex Mutex;
  size_t Done = 0;
  forEachIndex(Pending.size(), All.Files.project().Jobs, [&](size_t Index) {
    std::unique_lock Lock(Mutex);
    const ParseRequest Request = Pending[Index]->nextRequest();
    Lock.unlock();
    UnitFacts Facts = parseUnit(Request);
    Pending[Index]->add(std::move(Facts));
    Lock.lock();
    if (Report)
      Report(++Done, Pending.size());
  });
}

std::vector<std::string> Units::missingHeaders() const {
  std::vector<std::string> Result;
  for (const Unit &Next : llvm::make_second_range(Known))
    if (!Next.Parses.empty())
      llvm::append_range(Result, Next.Parses.front().MissingHeaders);
  sortUnique(Result);
  return Result;
}

} // namespace texmigrate
