// Evaluates a launch's arguments before the launch, where they may rebind a
// texture. The reference was read after all of them, but a handle is one more
// argument.
//
// The order stays that of nvcc with GCC or MSVC on x86-64: first the
// configuration, then the arguments, each from right to left.

#ifndef TEXMIGRATE_PLAN_SEQUENCING_H
#define TEXMIGRATE_PLAN_SEQUENCING_H

#include "Scan/Signatures.h"
#include "Syntax/UnitView.h"

namespace texmigrate {

/// The parts of a launch that become local variables.
struct LaunchSequence {
  struct Local {
    TokenId First, Last;
    std::string Type;
    std::string Name; ///< As it would be if no other had it.
    bool IsConfiguration;

    bool operator==(const Local &) const = default;
  };
  TokenId Semicolon = 0;
  std::vector<Local> Locals;

  bool operator==(const LaunchSequence &) const = default;
};

/// Nothing if that might change what the launch does, or would not help.
/// `Start` is its first token. `MayRebind` judges the arguments that stay, with
/// their conversions and the kernels' default arguments.
std::optional<LaunchSequence>
sequenceLaunch(const UnitView &Unit, Place Start, const CallSyntax &Launch,
               ArrayRef<Signature> Kernels,
               function_ref<bool(ArrayRef<TokenRange>)> MayRebind);

} // namespace texmigrate

#endif
