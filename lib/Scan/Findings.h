// A survey as diagnostics: what `check` reports.

#ifndef TEXMIGRATE_SCAN_FINDINGS_H
#define TEXMIGRATE_SCAN_FINDINGS_H

#include "Scan/Survey.h"

namespace texmigrate {

/// The findings in selected files that no comment suppresses, in order.
std::vector<Diagnostic> listFindings(Sources &All, const Survey &Found);

/// Adds a finding for each line that uses a macro which holds one.
void addMacroUses(const Sources &All, const Survey &Found,
                  std::vector<Diagnostic> &Findings);

} // namespace texmigrate

#endif
