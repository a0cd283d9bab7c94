// What every part of the planner works from, and how it answers.
//
// A rule can accept, reject with a reason, or doubt. A doubt asks for another
// parse. If that cannot settle it, it counts as a rejection, and never as
// "nothing found".

#ifndef TEXMIGRATE_PLAN_VERDICT_H
#define TEXMIGRATE_PLAN_VERDICT_H

#include "Plan/Groups.h"
#include "Plan/Units.h"

namespace texmigrate {

struct PlanInputs {
  const Sources &All;
  const Survey &Found;
  const Grouping &Grouped;
  const Units &Parsed;
  const Config &Settings;
  const std::set<Why> &Waived; ///< Reasons that are not to count.
};

struct Reason {
  Why Is;
  Place At = {};
  std::string Subject = {}, Detail = {}; ///< {0} and {1} of its text.

  /// Without the place.
  std::string text() const;
};

class Verdict {
public:
  explicit Verdict(const PlanInputs &Given)
      : All(Given.All), Waived(Given.Waived) {}

  /// The first reason stands. One under `#if 0` does not count.
  void reject(Why Is, Place At = {}, StringRef Subject = "",
              StringRef Detail = "");
  /// For a token that no fact explains.
  void doubt(const Unit &In, Why Is, Place At, StringRef Subject = "");
  /// Asks for a parse, and returns whether there has been one already.
  bool hasSeen(const Unit &In, Place At = {});

  bool isRejected() const { return Rejection.has_value(); }
  /// Neither rejected nor waiting for a parse.
  bool isAccepted() const { return !Rejection && Wishes.empty(); }

  /// What stands if no more is parsed.
  std::optional<Reason> reason() const { return Rejection ? Rejection : Doubt; }
  /// None once it is rejected, since no parse would change that.
  std::vector<Wish> wishes() const {
    return Rejection ? std::vector<Wish>() : Wishes;
  }

private:
  const Sources &All;
  const std::set<Why> &Waived;
  std::optional<Reason> Rejection, Doubt;
  std::vector<Wish> Wishes;
};

} // namespace texmigrate

#endif
