#include "Validate/Validate.h"
#include "Plan/Requests.h"
#include "Support/OffsetMap.h"
#include "llvm/ADT/StringSet.h"

namespace texmigrate {

namespace {

struct ChangedFile {
  ArrayRef<Edit> Edits;
  OffsetMap Offsets;
};
using ChangedFiles = std::map<FileId, ChangedFile>;

/// The facts of one configuration of a unit, before and after the edits.
class Comparison {
public:
  Comparison(const Unit &In, const ChangedFiles &Changed,
             const UnitFacts &Before, const UnitFacts &After,
             std::vector<Failure> &Failures)
      : In(In), All(In.View.All), Changed(Changed), Before(Before),
        After(After), Failures(Failures) {}

  void run() {
    compareProblems();
    compareNames();
    for (const Problem &Next : After.PastedCalls)
      fail(Next.At, Next.Site, Next.Text, /*IsLeftover=*/true);
  }

private:
  /// If `IfKept`, nothing for a token that an edit wrote.
  Spot original(Spot At, bool IfKept = false) const {
    const auto Known = Changed.find(At.File);
    if (Known == Changed.end())
      return At;
    const OffsetMap::Moved Old = Known->second.Offsets.back(At.Offset);
    return IfKept && !Old.IsKept ? Spot() : Spot{At.File, Old.Offset};
  }

  void fail(Spot At, Spot Site, const Twine &Text, bool IsLeftover = false) {
    Failures.push_back({In.View.Main, In.place(original(At)),
                        In.place(original(Site)), Text.str(), IsLeftover});
  }

  std::pair<FileId, unsigned> lineOf(Spot At) const {
    return {At.File, All.lines(At.File).lineOf(At.Offset)};
  }

  void compareProblems() {
    std::set<std::pair<FileId, unsigned>> Lines;
    llvm::StringSet<> Unknown;
    for (const Problem &Next : Before.Problems) {
      if (Next.Site)
        Lines.insert(lineOf(Next.Site));
      if (!Next.UnknownName.empty())
        Unknown.insert(Next.UnknownName);
    }
    for (const Problem &Next : After.Problems)
      // Output without the shim names parts of the toolkit that the prelude
      // lacks.
      if (Next.Site && !Unknown.contains(Next.UnknownName) &&
          !StringRef(Next.UnknownName).starts_with("cuda") &&
          Lines.insert(lineOf(original(Next.Site))).second)
        fail(Next.At, Next.Site, Next.Text);
  }

  static bool isCertain(const NameFact &Fact) {
    return Fact.Is == NameFact::Other ||
           ((Fact.Is == NameFact::Function || Fact.Is == NameFact::Library) &&
            Fact.How != Resolution::Unresolved);
  }

  void compareNames() {
    for (const NameFact &Now : After.Names) {
      const Spot At = original(Now.At, true), Site = original(Now.Site, true),
                 Target = original(Now.Target);
      if (!At || !(isCertain(Now) || Now.Is == NameFact::Texture))
        continue;
      // A token in a template means one thing for each instantiation.
      bool WasCertain = false, MeantTheSame = false;
      const auto First =
          llvm::partition_point(Before.Names, [&](const NameFact &F) {
            return std::pair(F.At, F.Site) < std::pair(At, Site);
          });
      for (auto Then = First;
           Then != Before.Names.end() && Then->At == At && Then->Site == Site;
           ++Then) {
        WasCertain |= isCertain(*Then);
        MeantTheSame |= Then->Target == Target || Then->Is == NameFact::Texture;
      }
      if (WasCertain && !MeantTheSame) {
        fail(Now.At, Now.Site,
             "'" + All.text(In.place(At)) + "' means something else");
        Failures.back().ChangesMeaning = true;
      }
    }
  }

  const Unit &In;
  const Sources &All;
  const ChangedFiles &Changed;
  const UnitFacts &Before, &After;
  std::vector<Failure> &Failures;
};

} // namespace

static ParseRequest editedRequest(const Survey &Found, const Unit &In,
                                  const Configuration &Setup,
                                  const ChangedFiles &Changed) {
  ParseRequest Request = makeRequest(Found, In.View, Setup);
  Request.DescribesProblems = true;
  // Forcing a branch moves no byte, so the edits still fit.
  for (ParseRequest::File &File : Request.Files)
    if (const auto Known = Changed.find(File.Id); Known != Changed.end())
      File.Changed =
          FileChange{"", File.text().str(), Known->second.Edits.vec()}.after();
  for (const Spot At : std::exchange(Request.Textures, {})) {
    const auto Known = Changed.find(At.File);
    if (const OffsetMap::Moved New =
            Known == Changed.end() ? OffsetMap::Moved{At.Offset, true}
                                   : Known->second.Offsets.forward(At.Offset);
        New.IsKept)
      Request.Textures.insert({At.File, New.Offset});
  }
  return Request;
}

std::vector<Wish> wishesForChanges(const PlanInputs &Given,
                                   ArrayRef<FileChange> Changes) {
  std::vector<Wish> Wishes;
  for (const FileChange &Change : Changes) {
    const FileId File = *Given.All.Files.find(Change.Path);
    if (llvm::all_of(Given.All.Files.unitsOf(File), [&](FileId Main) {
          return Given.Parsed[Main].Parses.empty();
        }))
      Wishes.push_back({Given.Parsed.oneFor(File).View.Main});
  }
  return Wishes;
}

std::vector<Failure> validate(const PlanInputs &Given,
                              ArrayRef<FileChange> Changes,
                              const Progress &Report) {
  ChangedFiles Changed;
  for (const FileChange &Change : Changes)
    Changed.emplace(*Given.All.Files.find(Change.Path),
                    ChangedFile{Change.Edits, OffsetMap(Change.Edits)});
  std::vector<std::pair<const Unit *, const Parse *>> Repeats;
  for (const Unit *In : Given.Parsed.parsed()) {
    if (llvm::none_of(In->View.Files,
                      [&](FileId File) { return Changed.contains(File); }))
      continue;
    // Of two parses that take the same branches, the later has all the bodies
    // of the earlier.
    std::set<decltype(Configuration::Arms)> Taken;
    for (const Parse &Next : llvm::reverse(In->Parses))
      if (!Next.Facts.Failure && Taken.insert(Next.Setup.Arms).second)
        Repeats.emplace_back(In, &Next);
  }
  // The longest go first, so that no thread is left with one at the end.
  llvm::stable_sort(Repeats, [](const auto &A, const auto &B) {
    return A.second->Facts.Names.size() > B.second->Facts.Names.size();
  });
  std::vector<std::vector<Failure>> Failures(Repeats.size());
  parseUnits(
      Repeats.size(), Given.All.Files.project(), Report,
      [&](size_t Index) {
        return editedRequest(Given.Found, *Repeats[Index].first,
                             Repeats[Index].second->Setup, Changed);
      },
      [&](size_t Index, const UnitFacts &After) {
        Comparison(*Repeats[Index].first, Changed, Repeats[Index].second->Facts,
                   After, Failures[Index])
            .run();
      });
  std::vector<Failure> Result;
  for (std::vector<Failure> &OfOne : Failures)
    llvm::append_range(Result, OfOne);
  return Result;
}

} // namespace texmigrate
