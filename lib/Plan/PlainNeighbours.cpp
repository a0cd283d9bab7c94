#include "Plan/PlainNeighbours.h"
#include "Plan/HelperSites.h"

namespace texmigrate {

/// Up to this many textures in a file, each reads best written out in place.
constexpr unsigned MostWrittenOut = 3;

static bool takesHelper(const Outcome &Takes) {
  const auto *Plain = std::get_if<PlainForm>(&Takes);
  return Plain ? std::holds_alternative<HelperBinding>(Plain->Binding.Kept)
               : std::holds_alternative<GlobalForm>(Takes);
}

void preferHelperAmongNeighbours(const PlanInputs &Given,
                                 ArrayRef<Cluster> Clusters,
                                 llvm::MutableArrayRef<Outcome> Forms) {
  std::map<FileId, unsigned> Declared;
  for (const Declaration &Next : Given.Found.Declarations)
    ++Declared[Next.File];
  std::set<FileId> WithHelper;
  for (const auto &[Of, Takes] : llvm::zip_equal(Clusters, Forms))
    if (takesHelper(Takes) || Declared[Of.first().File] > MostWrittenOut)
      WithHelper.insert(Of.first().File);

  for (const auto &[Of, Takes] : llvm::zip_equal(Clusters, Forms)) {
    auto *Plain = std::get_if<PlainForm>(&Takes);
    if (!Plain || Plain->IsGlobal || takesHelper(Takes) ||
        !WithHelper.contains(Of.first().File))
      continue;
    const Group &Joined =
        Given.Grouped.Groups[Given.Grouped.Uses[Of.Textures.front()].Group];
    const std::variant<HelperBinding, Reason> Planned =
        planHelperBinding(Given, Of, Plain->Threads);
    if (const auto *Helper = std::get_if<HelperBinding>(&Planned);
        Helper && llvm::none_of(Joined.Sites, [&](unsigned Index) {
          const Site &Next = Given.Found.Sites[Index];
          return Plain->Binding.Sites.contains(Next.At) &&
                 checkHelperSite(Given, Next);
        }))
      Plain->Binding = {*Helper};
  }
}

} // namespace texmigrate
