// The outcome for one cluster of textures. Each form has to be earned, and what
// earns none is left.

#ifndef TEXMIGRATE_PLAN_FORMS_H
#define TEXMIGRATE_PLAN_FORMS_H

#include "Plan/GlobalForm.h"
#include "Plan/PlainForm.h"
#include <variant>

namespace texmigrate {

/// Launches pass the handle. Also for a texture that no kernel reads.
struct ParameterForm {
  Threading Threads;
  Sharing Shares = Sharing::Own;
};

/// The handle travels inside the object that holds it.
struct MemberForm {};

/// Plain CUDA, without the shim.
struct PlainForm {
  Threading Threads;
  PlainBinding Binding;
  bool IsGlobal;
};

/// Left whole, and reported.
struct Left {
  Reason Because;
  /// What it would have had to be, if the reason is only against that.
  enum Demand { AnyForm, Parameter, ThreadLocal, WithoutShim } Failed = AnyForm;
};

using Outcome =
    std::variant<ParameterForm, GlobalForm, MemberForm, PlainForm, Left>;

template <typename Answer> struct Decision {
  Answer Value; ///< What stands if no more is parsed.
  std::vector<Wish> Wishes;
};

/// `Setback` is why an earlier parameter form failed its check, if one has.
/// Unless `MayWish`, a doubt about the parameter form counts against it.
Decision<Outcome> chooseForm(const PlanInputs &Given, const Cluster &Of,
                             const Reason *Setback, bool MayWish);

} // namespace texmigrate

#endif
