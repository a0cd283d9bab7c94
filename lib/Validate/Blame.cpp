// From the failures of a check to the textures that caused them.

#include "Syntax/Macros.h"
#include "Validate/Validate.h"

namespace texmigrate {

namespace {

/// Null unless launches pass the handle, be it with the shim or without.
const Threading *threadingOf(const Outcome &Takes) {
  if (const auto *Parameter = std::get_if<ParameterForm>(&Takes))
    return &Parameter->Threads;
  const auto *Plain = std::get_if<PlainForm>(&Takes);
  return Plain && !Plain->IsGlobal ? &Plain->Threads : nullptr;
}

/// The tokens of the statements in which a failure lies.
struct Scene {
  std::set<StringRef> Words; ///< Also those that its macros hold.
  std::set<Place> Tokens;

  void add(const UnitView &Unit, Place At) {
    if (!At)
      return;
    const Lexed &Code = Unit.All[At.File];
    for (TokenId T = Code.wholeStatementStart(At.Token);
         T && (T < At.Token || !Code.isAny(T, {";", "{"})); T = Code.next(T)) {
      Tokens.insert({At.File, T});
      if (Code.isName(T) && Words.insert(Code.text(T)).second)
        Words.merge(tokensOfMacro(Unit.All, Unit.Files, Code.text(T))
                        .value_or(std::set<StringRef>()));
    }
  }
};

class Blamer {
public:
  Blamer(const PlanInputs &Given, const Selection &Chosen, const Plan &Decided)
      : Given(Given), Chosen(Chosen), Decided(Decided) {}

  void blame(const Failure &Failed) {
    const UnitView &Unit = Given.All.unit(Failed.Main);
    Scene Around;
    Around.add(Unit, Failed.At);
    Around.add(Unit, Failed.Site);
    std::vector<unsigned> Present, Named;
    bool NamesLeftTexture = false;
    for (const auto &[Index, Of] : llvm::enumerate(Chosen.Clusters)) {
      if (llvm::none_of(Of.Declarations, [&](const Declaration *D) {
            return Unit.contains(D->File);
          }))
        continue;
      if (std::holds_alternative<Left>(Decided.Forms[Index])) {
        NamesLeftTexture |= Around.Words.contains(Of.Name);
        continue;
      }
      Present.push_back(Index);
      if (isNamed(Index, Around))
        Named.push_back(Index);
    }
    if (Failed.IsLeftover && Named.empty() && NamesLeftTexture)
      return;
    const bool HasSites = Named.empty() && blameSites(Failed, [&](Place At) {
                            return Around.Tokens.contains(At);
                          });
    if (!HasSites && !blameClusters(Failed, Named.empty() ? Present : Named))
      blameSites(Failed, [&](Place At) { return Unit.contains(At.File); });
  }

  Setbacks Result;

private:
  bool isNamed(unsigned Index, const Scene &Around) const {
    const Threading *Threads = threadingOf(Decided.Forms[Index]);
    return Around.Words.contains(Chosen.Clusters[Index].Name) ||
           (Threads && llvm::any_of(llvm::make_second_range(Threads->Lists),
                                    [&](const Threading::List &L) {
                                      return Around.Words.contains(L.Key);
                                    }));
  }

  bool blameClusters(const Failure &Failed, ArrayRef<unsigned> Suspects) {
    auto IsParameter = [&](unsigned Index) {
      return threadingOf(Decided.Forms[Index]) != nullptr;
    };
    const bool HasParameters = llvm::any_of(Suspects, IsParameter);
    for (const unsigned Index : Suspects) {
      if (IsParameter(Index))
        Result.Clusters.emplace(
            Index, Reason{Why::ParametersFailCheck, Failed.Site, Failed.Text});
      else if (!HasParameters)
        for (const unsigned Member : Chosen.Clusters[Index].Textures)
          Result.Groups.emplace(
              Given.Grouped.Uses[Member].Group,
              Reason{Why::FailsCheck, Failed.Site, Failed.Text});
    }
    return !Suspects.empty();
  }

  bool blameSites(const Failure &Failed, function_ref<bool(Place)> IsSuspect) {
    bool Found = false;
    for (const unsigned Index : Chosen.Wanted.set_bits())
      for (const unsigned Site : Given.Grouped.Groups[Index].Sites)
        if (IsSuspect(Given.Found.Sites[Site].At) &&
            llvm::binary_search(Decided.Sites, Site)) {
          Result.Groups.emplace(
              Index, Reason{Why::FailsCheck, Failed.Site, Failed.Text});
          Found = true;
        }
    return Found;
  }

  const PlanInputs &Given;
  const Selection &Chosen;
  const Plan &Decided;
};

} // namespace

Setbacks assignBlame(const PlanInputs &Given, const Selection &Chosen,
                     const Plan &Decided, ArrayRef<Failure> Failures) {
  Blamer Judge(Given, Chosen, Decided);
  for (const Failure &Next : Failures)
    Judge.blame(Next);
  // A group's failure may only follow from a parameter's, so it gets another
  // chance.
  if (!Judge.Result.Clusters.empty())
    Judge.Result.Groups.clear();
  return std::move(Judge.Result);
}

} // namespace texmigrate
