// The findings that a team has accepted for now. An entry names its line by
// its text, so it survives lines that move, are indented anew or gain a
// comment, and a file that is renamed.

#ifndef TEXMIGRATE_OUTPUT_BASELINE_H
#define TEXMIGRATE_OUTPUT_BASELINE_H

#include "Support/Diagnostic.h"
#include <map>

namespace texmigrate {

struct BaselineEntry {
  std::string File; ///< From the baseline's folder.
  std::string Code, Text;

  auto operator<=>(const BaselineEntry &) const = default;
};

/// How often each entry occurs.
using Baseline = std::map<BaselineEntry, unsigned>;

Baseline makeBaseline(ArrayRef<Diagnostic> Diagnostics, StringRef Directory);
std::string formatBaseline(const Baseline &Entries);
Expected<Baseline> parseBaseline(StringRef Text);

/// Takes the accepted findings out of `Diagnostics`, and returns the entries
/// that matched none.
Baseline subtractBaseline(std::vector<Diagnostic> &Diagnostics,
                          Baseline Accepted, StringRef Directory);

} // namespace texmigrate

#endif
