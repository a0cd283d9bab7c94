// Reads the errors of nvcc, the host compiler, ptxas and the linker.

#ifndef TEXMIGRATE_VERIFY_ERRORS_H
#define TEXMIGRATE_VERIFY_ERRORS_H

#include "Verify/Verify.h"

namespace texmigrate {

class ErrorReader {
public:
  ErrorReader(const Sources &All, ArrayRef<Blocker> Blockers)
      : All(All), Blockers(Blockers) {}

  /// Errors that follow from another are only counted. One without a place is
  /// put at `Fallback`.
  std::vector<CompilerError> read(StringRef Output, StringRef Fallback);

private:
  std::optional<Diagnostic> parse(StringRef Line, StringRef Fallback);
  std::string findFile(StringRef Spelled) const;
  void classify(CompilerError &Error) const;
  const Blocker *blockerBehind(const Diagnostic &Problem) const;
  bool lacksKernel(StringRef Message) const;
  bool isGenerated(StringRef Header) const;

  const Sources &All;
  ArrayRef<Blocker> Blockers;
  std::vector<std::string> Directories; ///< That make says it has entered.
  std::map<std::string, std::string> Texts;
};

/// By kind, then place, and without repeats.
void sortErrors(std::vector<CompilerError> &Errors);

} // namespace texmigrate

#endif
