#include "Plan/PlainForm.h"

namespace texmigrate {

PlainBinding planPlainBinding(const PlanInputs &Given, const Cluster &Of,
                              const Threading &Proved, Verdict &Result) {
  auto Reject = [&](const Reason &Because) {
    // A reason under `#if 0` would not count, yet there is no plan to go on
    // with.
    const bool IsDead = Because.At && Given.All.isDead(Because.At);
    Result.reject(Because.Is, IsDead ? Place() : Because.At, Because.Subject);
    return PlainBinding();
  };
  if (const std::optional<Reason> Because =
          checkWaits(Given, Of, /*EachBindWaits=*/false))
    return Reject(*Because);
  if (const std::optional<BlockBinding> Block =
          planBlockBinding(Given, Of, Proved))
    return {*Block,
            {Given.Found.Types[Of.first().Type].At,
             {Block->File, Block->Bind},
             {Block->File, Block->Unbind}}};
  if (Given.Settings.strategyFor(Of.Name) == Strategy::Global)
    return Reject({Why::GlobalAskedFor});
  const std::variant<HelperBinding, Reason> Planned =
      planHelperBinding(Given, Of, Proved);
  if (const auto *Because = std::get_if<Reason>(&Planned))
    return Reject(*Because);
  return {std::get<HelperBinding>(Planned)};
}

} // namespace texmigrate
