#include "Plan/Verdict.h"
#include "llvm/Support/FormatVariadic.h"

namespace texmigrate {

std::string Reason::text() const {
  return llvm::formatv(/*Validate=*/false, textOf(Is).Text.str().c_str(),
                       Subject, Detail);
}

void Verdict::reject(Why Is, Place At, StringRef Subject, StringRef Detail) {
  if (!Rejection && !Waived.contains(Is) && !(At && All.isDead(At)))
    Rejection = Reason{Is, At, Subject.str(), Detail.str()};
}

void Verdict::doubt(const Unit &In, Why Is, Place At, StringRef Subject) {
  if (hasSeen(In, At))
    reject(Is, At, Subject);
  else if (!Doubt)
    Doubt = Reason{Is, At, Subject.str()};
}

bool Verdict::hasSeen(const Unit &In, Place At) {
  const bool IsHopeless =
      (At && All.isDead(At)) ||
      (!In.Parses.empty() && In.Parses.front().Facts.Failure);
  if (IsHopeless || (At ? In.Tried.contains(At) : !In.Parses.empty()))
    return true;
  // Most tokens are explained by the plain parse, which the unit needs anyway.
  Wishes.push_back({In.View.Main, In.Parses.empty() ? Place() : At});
  return false;
}

} // namespace texmigrate
