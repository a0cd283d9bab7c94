// The decisions of a conversion, made once for the whole program: a form for
// each texture, with its reason, and which sites are converted.
//
// The global form changes no signature, and needs only the survey. The
// parameter form is taken where Threading.h can prove it. So whatever goes
// wrong in a parse costs elegance, and never correctness.

#ifndef TEXMIGRATE_PLAN_PLAN_H
#define TEXMIGRATE_PLAN_PLAN_H

#include "Plan/Groups.h"
#include "Plan/Linkage.h"
#include "Plan/PlainForm.h"

namespace texmigrate {

enum class Form {
  Parameter,
  Global,
  Member,  ///< It travels inside the object that holds it.
  Refused, ///< Left whole, with a diagnostic.
  Skipped, ///< Left whole: not selected, or only for old CUDA.
};

struct TexturePlan {
  Form Takes = Form::Skipped;
  std::string Reason; ///< Why it is not a parameter.
  std::shared_ptr<const Threading> Threads;
  std::optional<PlainBinding> Plain;
  unsigned Group = 0;
  UnitCopies Copies = {};

  bool isConverted() const { return Takes < Form::Refused; }
};

struct Plan {
  std::vector<TexturePlan> Textures; ///< As in the survey.
  std::vector<unsigned> Sites;       ///< Those to convert.
  std::set<Place> MakeStatic;
  std::vector<Diagnostic> Diagnostics;
  std::vector<std::string> MissingHeaders;
};

struct PlanOptions {
  Config Settings;
  /// Limits the plan to the groups that have a site or a mention for which this
  /// is true.
  std::function<bool(Place)> Selects;
  Progress Report;
  bool Dump = false;
};

/// `Parsed` keeps the parses, so that a second plan for the same text is quick.
Plan makePlan(Sources &All, const Survey &Found, const Grouping &Grouped,
              Units &Parsed, const PlanOptions &Options);

} // namespace texmigrate

#endif
