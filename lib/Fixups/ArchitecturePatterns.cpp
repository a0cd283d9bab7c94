// Builds that ask nvcc for its architectures with a pattern of two digits. From
// CUDA 12.8 on it lists sm_100 and sm_120, and they get sm_10 and sm_12.

#include "Fixups/Rules.h"

namespace texmigrate {

void findArchitecturePatterns(BuildSearch &Search) {
  // Autoconf needs its brackets doubled.
  for (const StringRef Digit : {"[0-9]", "[[0-9]]"}) {
    for (const StringRef Prefix : {"sm_", "compute_"}) {
      const std::string Pattern = (Prefix + Digit + Digit).str();
      Search.forEachStatement(Pattern, [&](const BuildFile &File,
                                           const Statement &In) {
        const StringRef Match =
            In.Text.substr(In.Text.find(Pattern), Pattern.size());
        const StringRef After = In.Text.substr(Match.end() - In.Text.begin());
        if (!In.Text.contains_insensitive("nvcc") ||
            !In.Text.contains("grep") ||
            (!After.empty() && !StringRef("\"' ").contains(After[0])))
          return;
        Search
            .report(File, In, Match, "pattern that cuts sm_100 short",
                    "let it match a third digit")
            .Fix = {{In.offsetOf(After), 0, (Digit + "*").str()}};
      });
    }
  }
}

} // namespace texmigrate
