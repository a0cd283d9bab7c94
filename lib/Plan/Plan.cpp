#include "Plan/Plan.h"
#include "Plan/Hazards.h"
#include "Plan/Refusals.h"
#include "llvm/ADT/IntEqClasses.h"

namespace texmigrate {
namespace {

/// A chain of functions that each sit in another inactive branch takes a round
/// for each link.
constexpr unsigned MostRounds = 8;

class Planner {
public:
  Planner(Sources &All, const Survey &Found, const Grouping &Grouped,
          Units &Parsed, const PlanOptions &Options)
      : All(All), Found(Found), Grouped(Grouped), Parsed(Parsed),
        Options(Options), Settings(Options.Settings),
        Refused(Grouped.Groups.size()), Wanted(Grouped.Groups.size()) {
    Result.Textures.resize(Found.Textures.size());
    for (const auto &[Index, Next] : llvm::enumerate(Grouped.Groups))
      for (const unsigned Member : Next.Textures)
        Result.Textures[Member].Group = Index;
  }

  Plan run() {
    for (const auto &[Index, Next] : llvm::enumerate(Grouped.Groups)) {
      Wanted[Index] = isWanted(Next);
      for (Diagnostic &Refusal :
           Wanted[Index] ? findRefusals(All, Found, Grouped, Next, Settings)
                         : std::vector<Diagnostic>())
        refuse(Index, std::move(Refusal));
    }
    std::vector<Cluster> Clusters = makeClusters();
    chooseForms(Clusters);
    // Textures that share code are converted together, even from different
    // groups.
    for (bool Spread = true; std::exchange(Spread, false);)
      for (const Cluster &Next : Clusters)
        for (const unsigned Member : Next.Textures)
          if (Result.Textures[Member].Threads &&
              !isConverted(Result.Textures[Member].Group))
            Spread |= holdBack(Next);
    for (const unsigned Index : llvm::seq(Grouped.Groups.size()))
      finish(Index);
    llvm::sort(Result.Sites);
    Result.MakeStatic = std::move(Linkage.MakeStatic);
    llvm::append_range(Result.Diagnostics, Linkage.Unfixable);
    Result.MissingHeaders = Parsed.missingHeaders();
    return std::move(Result);
  }

private:
  bool isConverted(unsigned Group) const {
    return Wanted[Group] && !Refused[Group];
  }

  void refuse(unsigned Group, Diagnostic Why) {
    Refused.set(Group);
    Result.Diagnostics.push_back(std::move(Why));
  }

  void refuse(const Cluster &Of, StringRef Code, const Twine &Why) {
    for (const unsigned Member : Of.Textures)
      refuse(Result.Textures[Member].Group,
             All.diagnose(Found.first(Found.Textures[Member]).place(), Code,
                          Severity::Error, "'" + Of.Name + "' " + Why));
  }

  bool holdBack(const Cluster &Of) {
    bool Changed = false;
    for (const unsigned Member : Of.Textures)
      if (const unsigned Group = Result.Textures[Member].Group;
          isConverted(Group)) {
        refuse(Group, All.diagnose(Found.first(Found.Textures[Member]).place(),
                                   code::Unsupported, Severity::Error,
                                   "'" + Of.Name +
                                       "' shares code with a texture of the "
                                       "same name that is left as it is"));
        Changed = true;
      }
    return Changed;
  }

  bool isWanted(const Group &Of) {
    const Project &Input = All.Files.project();
    bool IsLive = false, IsOurs = false, IsChosen = !Options.Selects;
    for (const unsigned Index : Of.Sites) {
      const Site &Next = Found.Sites[Index];
      const SourceFile &File = All.Files[Next.At.File];
      IsLive |= !Next.OnlyForOldCuda;
      IsChosen = IsChosen || Options.Selects(Next.At);
      // A header that selected code includes stops that code from building too.
      IsOurs = IsOurs || File.Selected ||
               (!Input.Excludes->covers(File.Path, false) &&
                llvm::any_of(All.Files.unitsOf(Next.At.File), [&](FileId Main) {
                  return All.Files[Main].Selected;
                }));
    }
    for (const unsigned Member : Of.Textures)
      IsChosen =
          IsChosen ||
          llvm::any_of(Grouped.Uses[Member].Mentions, Options.Selects) ||
          llvm::any_of(Found.Textures[Member].Declarations, [&](unsigned I) {
            return Options.Selects(Found.Declarations[I].place());
          });
    return IsLive && IsOurs && IsChosen;
  }

  std::vector<Cluster> makeClusters() {
    llvm::IntEqClasses Same(Found.Textures.size());
    std::map<std::pair<StringRef, Place>, unsigned> Users;
    for (const auto &[Index, Next] : llvm::enumerate(Found.Textures))
      for (const Place At : Grouped.Uses[Index].Mentions)
        Same.join(Users.try_emplace({Next.Name, At}, Index).first->second,
                  Index);
    Same.compress();
    std::vector<Cluster> Clusters(Same.getNumClasses());
    for (const auto &[Index, Next] : llvm::enumerate(Found.Textures)) {
      Cluster &Into = Clusters[Same[Index]];
      Into.Name = Into.AsOne.Name = Next.Name;
      Into.Textures.push_back(Index);
      Into.Escapes |= Grouped.Uses[Index].Escapes;
      llvm::append_range(Into.AsOne.Declarations, Next.Declarations);
      for (const unsigned Declared : Next.Declarations)
        Into.Declarations.push_back(&Found.Declarations[Declared]);
    }
    llvm::erase_if(Clusters, [&](const Cluster &Next) {
      if (llvm::none_of(Next.Textures, [&](unsigned T) {
            return isConverted(Result.Textures[T].Group);
          }))
        return true;
      for (const unsigned Member :
           Options.Selects ? Next.Textures : std::vector<unsigned>())
        Wanted.set(Result.Textures[Member].Group);
      return false;
    });
    return Clusters;
  }

  /// A .cpp file only counts if it has device code or names the texture; many
  /// just include a header.
  void findUnits(Cluster &Of) {
    std::vector<FileId> Plain, Covered;
    for (const Declaration *Next : Of.Declarations)
      for (const FileId Main : All.Files.unitsOf(Next->File))
        (All.Files[Main].Kind <= FileKind::CudaHeader ? Of.Units : Plain)
            .push_back(Main);
    sortUnique(Of.Units);
    sortUnique(Plain);
    for (const FileId Main : Plain.empty() ? std::vector<FileId>() : Of.Units)
      llvm::append_range(Covered, All.Files.closure(Main));
    sortUnique(Covered);
    for (const FileId Main : Plain)
      if (llvm::any_of(All.Files.closure(Main), [&](FileId File) {
            return !llvm::binary_search(Covered, File) &&
                   (All.hasLaunches(File) ||
                    !All.occurrences(File, Of.Name).empty());
          }))
        Of.Units.push_back(Main);
    llvm::sort(Of.Units);
  }

  /// Why the parameter form is out of the question; empty if it is worth a
  /// parse.
  StringRef whyGlobal(const Cluster &Of) const {
    const Declaration &First = *Of.Declarations.front();
    auto AnyTexture = [&](auto Test) {
      return llvm::any_of(Of.Textures,
                          [&](unsigned T) { return Test(Grouped.Uses[T]); });
    };
    if (llvm::any_of(Of.Declarations, [](const Declaration *D) {
          return D->Lives == Storage::StaticMember;
        }))
      return "it is a static member";
    if (llvm::any_of(Of.Declarations,
                     [](const Declaration *D) { return D->InMacro; }))
      return "a macro declares it";
    if (llvm::any_of(Of.Declarations,
                     [](const Declaration *D) { return D->IsArray; }))
      return "it is an array";
    if (First.Lives == Storage::ThreadLocal)
      return "";
    if (AnyTexture([](const TextureUses &U) {
          return U.InModule && U.NamedByDriverHost;
        }))
      return "a driver API host finds it by name";
    if (AnyTexture([&](const TextureUses &U) {
          return !U.Used.Bound &&
                 ((U.Used.Read && !U.HasRuntimeHost) || Found.hasDriverCalls());
        }))
      return "nothing here binds it, so another host may";
    if (Found.hasDriverCalls() &&
        AnyTexture([](const TextureUses &U) { return U.InModule; }))
      return "a driver API host may find it by name";
    if (Settings.strategyFor(Of.Name) == Strategy::Global &&
        Settings.Uses == Runtime::Shim)
      return "the global form was asked for";
    return "";
  }

  /// No kernel can read it, so there is nothing to thread and no need to parse.
  bool isNeverRead(const Cluster &Of) {
    // Without the shim, the plan needs to know each use on the host too.
    auto IsSetUp = [&](Place At) {
      const Use::Kind Is = classifyUse(All[At.File], At.Token).Is;
      return Settings.Uses == Runtime::Shim &&
             (Is == Use::Call ||
              (Is == Use::Field && !isInDeviceCode(All[At.File], At.Token)));
    };
    auto IsComplete = [&](FileId File) {
      return llvm::all_of(All.Files.includes(File), [&](const Include &I) {
        return I.Angled || !I.Targets.empty() || isSystemHeader(I.Name) ||
               !missingHeaderMayUseTextures(All, I.Name);
      });
    };
    return llvm::all_of(Of.Textures,
                        [&](unsigned T) {
                          return llvm::all_of(Grouped.Uses[T].Mentions,
                                              IsSetUp);
                        }) &&
           llvm::none_of(Of.Declarations,
                         [](const Declaration *D) { return D->IsExtern; }) &&
           llvm::all_of(Of.Units, [&](FileId Main) {
             return llvm::all_of(All.Files.closure(Main), IsComplete);
           });
  }

  void chooseForms(std::vector<Cluster> &Clusters) {
    std::vector<Cluster *> Pending;
    for (Cluster &Next : Clusters) {
      if (Next.Declarations.front()->Lives == Storage::Member &&
          Settings.Uses == Runtime::Shim) {
        for (const unsigned Member : Next.Textures)
          Result.Textures[Member].Takes = Form::Member;
      } else if (const StringRef Why =
                     Next.Declarations.front()->Lives == Storage::Member
                         ? "it is a member"
                         : whyGlobal(Next);
                 !Why.empty()) {
        decide(Next, {std::nullopt, Why.str()});
      } else {
        findUnits(Next);
        if (llvm::any_of(Next.Units, [&](FileId Main) {
              return Parsed[Main].pastes().canMake(Next.Name);
            }))
          decide(Next, {std::nullopt, "a macro may paste its name together"});
        else if (isNeverRead(Next))
          decide(Next, {Threading{Next.Name}});
        else
          Pending.push_back(&Next);
      }
    }
    for (unsigned Round = 1; !Pending.empty(); ++Round) {
      // One unit often shows that a texture in a widely used header has to be
      // global.
      auto UnitsOf = [&](const Cluster &Of) {
        return ArrayRef(Of.Units).take_front(
            Round == 1 && Of.Units.size() > 2 ? 1 : Of.Units.size());
      };
      std::vector<FileId> Wanted;
      for (const Cluster *Next : Pending)
        llvm::append_range(Wanted, UnitsOf(*Next));
      Parsed.parse(std::move(Wanted), Options.Report);
      llvm::erase_if(Pending, [&](const Cluster *Next) {
        Cluster Tried = *Next;
        Tried.Units = UnitsOf(*Next).vec();
        Tried.IsSample = Tried.Units != Next->Units;
        ThreadingResult Attempt = threadTexture(All, Found, Parsed, Tried);
        if ((Attempt.WantsParse && Round < MostRounds) ||
            (Attempt.Proved && Tried.IsSample))
          return false;
        decide(*Next, std::move(Attempt));
        return true;
      });
    }
  }

  void decide(const Cluster &Of, ThreadingResult Attempt) {
    const Strategy Asked = Settings.strategyFor(Of.Name);
    TexturePlan Chosen{Attempt.Proved ? Form::Parameter : Form::Global,
                       Attempt.Reason};
    if (Settings.Uses == Runtime::None) {
      Expected<PlainBinding> Plain =
          Attempt.Proved ? planPlainBinding(All, Found, Of, *Attempt.Proved)
                         : makeError(Attempt.Reason);
      if (!Plain)
        return refuse(Of, code::NeedsShim,
                      "needs the shim, because " + toString(Plain.takeError()));
      Chosen.Plain = std::move(*Plain);
      if (Asked == Strategy::Global)
        Chosen = {Form::Global, "the global form was asked for", nullptr,
                  std::move(Chosen.Plain)};
    } else if (!Attempt.Proved &&
               Of.Declarations.front()->Lives == Storage::ThreadLocal) {
      return refuse(Of, code::NoParameterForm,
                    "is thread_local, so it has to be a parameter, but " +
                        Attempt.Reason);
    } else if (!Attempt.Proved && Asked == Strategy::Parameter) {
      return refuse(Of, code::NoParameterForm,
                    "cannot be a parameter, because " + Attempt.Reason);
    }
    if (Attempt.Proved)
      Chosen.Threads = std::make_shared<Threading>(std::move(*Attempt.Proved));
    for (const unsigned Member : Of.Textures) {
      Chosen.Group = Result.Textures[Member].Group;
      Result.Textures[Member] = Chosen;
    }
  }

  /// Without the shim, the only sites that can go are those of a texture's own
  /// binding.
  void requirePlainSites(unsigned Index) {
    const Group &Of = Grouped.Groups[Index];
    for (const unsigned Member : Of.Sites) {
      const Site &Next = Found.Sites[Member];
      if ((!Next.Name || Next.Name->Kind != ApiKind::Header) &&
          llvm::none_of(Of.Textures, [&](unsigned T) {
            const std::optional<PlainBinding> &Plain = Result.Textures[T].Plain;
            return Plain &&
                   (Found.Types[Found.first(Found.Textures[T]).Type].At ==
                        Next.At ||
                    Next.At == Place{Plain->File, Plain->Bind} ||
                    Next.At == Place{Plain->File, Plain->Unbind});
          }))
        return refuse(
            Index,
            All.diagnose(Next.At, code::NeedsShim, Severity::Error,
                         "code that handles any texture needs the shim"));
    }
  }

  void finish(unsigned Index) {
    const Group &Of = Grouped.Groups[Index];
    if (isConverted(Index) && Settings.Uses == Runtime::None)
      requirePlainSites(Index);
    for (const unsigned Member : Of.Textures) {
      TexturePlan &Chosen = Result.Textures[Member];
      if (!isConverted(Index))
        Chosen = {Wanted[Index] ? Form::Refused : Form::Skipped, "", nullptr,
                  std::nullopt, Index};
      else if (Grouped.Uses[Member].Used.Bound)
        findMergedFunctions(All, Found, Found.Textures[Member],
                            Grouped.Uses[Member].Mentions, Linkage);
    }
    for (const unsigned Member : Of.Textures)
      if (TexturePlan &Chosen = Result.Textures[Member];
          Chosen.Takes == Form::Global)
        Chosen.Copies = planUnitCopies(All, Found, Found.Textures[Member],
                                       Grouped.Uses[Member].Mentions);
    if (!isConverted(Index))
      return;
    llvm::append_range(Result.Sites, Of.Sites);
    llvm::append_range(Result.Diagnostics, findWarnings(All, Found, Of));
  }

  Sources &All;
  const Survey &Found;
  const Grouping &Grouped;
  Units &Parsed;
  const PlanOptions &Options;
  const Config &Settings;
  llvm::BitVector Refused, Wanted; ///< For each group.
  LinkageFixes Linkage;
  Plan Result;
};

} // namespace

Plan makePlan(Sources &All, const Survey &Found, const Grouping &Grouped,
              Units &Parsed, const PlanOptions &Options) {
  return Planner(All, Found, Grouped, Parsed, Options).run();
}

} // namespace texmigrate
