#include "Plan/GlobalForm.h"
#include "Plan/Waits.h"

namespace texmigrate {

std::vector<FileId> unitsWithConstants(const Sources &All, const Cluster &Of) {
  std::vector<FileId> Units;
  llvm::copy_if(Of.Units, std::back_inserter(Units), [&](FileId Main) {
    return isCuda(All.Files[Main].Kind) &&
           !All.occurrences(All.Files.closure(Main), "__constant__").empty();
  });
  return distinctUnits(All, Units, {"__constant__"});
}

Why reasonOfStaticMember(const Cluster &Of) {
  return llvm::all_of(Of.Declarations,
                      [](const Declaration *D) { return D->isMember(); })
             ? Why::StaticMember
             : Why::NamesakeOfStaticMember;
}

/// It moves into the registration. That is a macro, which takes no #if among
/// its arguments, and it leaves an `extern` declaration without a definition.
static bool canMoveInitializer(const Lexed &Code, const Declaration &Of) {
  return !Of.Initializer ||
         (!Of.IsExtern &&
          llvm::all_of(llvm::seq(Of.Initializer.First, Of.Initializer.Last),
                       [&](TokenId T) { return Code.next(T) == T + 1; }));
}

GlobalForm planGlobal(const PlanInputs &Given, const Cluster &Of,
                      Reason Because, Verdict &Result) {
  GlobalForm Form{std::move(Because), shareGlobal(Given, Of, Result),
                  Given.Settings.Memory};
  for (const Declaration *Next : Of.Declarations)
    if (Form.Shares == Sharing::Copies && !Next->IsExtern &&
        followsExtern(Given.All, Of, *Next))
      Form.Dropped.insert(Next);
  for (const Declaration *Next : Of.Declarations)
    if (!canMoveInitializer(Given.All[Next->File], *Next))
      Result.reject(Why::OddInitializer, Next->place());
  rejectWritesInTemplates(Given.All, Of, Result);
  if (Form.Memory == GlobalMemory::Constant)
    for (const FileId Main : unitsWithConstants(Given.All, Of))
      Result.hasSeen(Given.Parsed[Main]);

  if (llvm::none_of(Of.Textures, [&](unsigned T) {
        const Usage &Used = Given.Grouped.Uses[T].Used;
        return Used.Bound && Used.Read;
      }))
    return Form;
  Form.Updates = planUpdatesOfGlobal(
      Given, Of, Form.Shares, Form.Because.Is == Why::GlobalAskedFor, Result);
  if (Given.Settings.strategyFor(Of.Name) != Strategy::Global &&
      (!Form.Updates.empty() || mayBeRebound(Given.All, Of)))
    if (const std::optional<LongWait> Wait = findLongWait(Given.All, Of))
      Result.reject(Why::WaitsBehindOtherWork, Wait->At, Wait->What);
  return Form;
}

} // namespace texmigrate
