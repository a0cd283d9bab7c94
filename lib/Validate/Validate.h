// The check before writing, which is the net under every rule of the planner.
//
// Each parse that the plan was made from is repeated on the edited text. There
// must be no new error, every name must mean what it did, and no call of a
// removed function may be hidden in a macro. Clang sees none of the system's
// headers, so both parses have errors; only one on a line that had none is new.

#ifndef TEXMIGRATE_VALIDATE_VALIDATE_H
#define TEXMIGRATE_VALIDATE_VALIDATE_H

#include "Parse/Parse.h"
#include "Plan/Plan.h"
#include "Support/Edit.h"

namespace texmigrate {

/// In the text as it was before the edits.
struct Failure {
  FileId Main;
  Place At;   ///< The token as it is written, if it is written anywhere.
  Place Site; ///< Where it is compiled.
  std::string Text;
  bool IsLeftover = false; ///< It is no failure for a texture that is left.
  bool ChangesMeaning =
      false; ///< It compiles, but a name means something else.
};

/// The first parses that are missing before every changed file can be checked.
std::vector<Wish> wishesForChanges(const PlanInputs &Given,
                                   ArrayRef<FileChange> Changes);

std::vector<Failure> validate(const PlanInputs &Given,
                              ArrayRef<FileChange> Changes,
                              const Progress &Report);

/// What has to take the next outcome.
struct Setbacks {
  std::map<unsigned, Reason> Clusters; ///< These cannot be parameters.
  std::map<unsigned, Reason> Groups;   ///< These cannot be converted.
};

/// Blames the parameter forms that a failure's statement names, or else its
/// groups. If it names none, all in its unit.
Setbacks assignBlame(const PlanInputs &Given, const Selection &Chosen,
                     const Plan &Decided, ArrayRef<Failure> Failures);

} // namespace texmigrate

#endif
