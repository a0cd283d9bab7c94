#include "Engine/Textures.h"
#include "Rewrite/Rewrite.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static void addAdvice(const Survey &Found, const Plan &Decided,
                      TextureConversion &Result) {
  if (!Decided.MissingHeaders.empty()) {
    const ArrayRef<std::string> Shown =
        ArrayRef(Decided.MissingHeaders).take_front(5);
    const size_t More = Decided.MissingHeaders.size() - Shown.size();
    const bool Mattered =
        llvm::any_of(Decided.Textures, [](const TexturePlan &T) {
          return T.Takes != Form::Parameter;
        });
    Result.Advice.push_back(
        "not found: " + llvm::join(Shown, ", ") +
        (More ? " and " + std::to_string(More) + " more" : "") +
        (Mattered ? "; with their folders (-- -I DIR) more textures may become "
                    "parameters"
                  : "; the conversion did not need them"));
  }
  for (const auto &[Chosen, Next] : llvm::zip(Decided.Textures, Found.Textures))
    if (Chosen.isConverted() &&
        Found.first(Next).Lives == Storage::StaticMember) {
      Result.Advice.emplace_back(
          "textures that are static members need C++14 or later");
      break;
    }
}

TextureConversion TextureConverter::convert(const PlanOptions &Options) {
  const Plan Decided = makePlan(All, Found, Grouped, Parsed, Options);
  TextureConversion Result{Editor(All)};
  Result.Diagnostics = Decided.Diagnostics;
  for (const auto &[Chosen, Next] : llvm::zip(Decided.Textures, Found.Textures))
    if (Chosen.Takes != Form::Skipped)
      Result.Textures.push_back(
          {Next.Name, All.describe(Found.first(Next).place()), Chosen.Takes,
           Chosen.Reason, Chosen.Plain.has_value()});
  addAdvice(Found, Decided, Result);
  Rewrite Job{All, Found, Grouped, Decided, Options.Settings, Result.Edits};
  rewriteTextures(Job);
  Result.Needs = std::move(Job.Needs);
  return Result;
}

} // namespace texmigrate
