// Code that depends on a function's signature without calling it in a unit that
// sees the texture.

#ifndef TEXMIGRATE_PLAN_CALLERS_H
#define TEXMIGRATE_PLAN_CALLERS_H

#include "Plan/Verdict.h"

namespace texmigrate {

/// A function whose signature would change, with all its overloads.
struct ChangedFunction {
  StringRef Name; ///< For a call operator, that of its class.
  bool IsKernel = false, IsInternal = true, IsMethod = false, IsFunctor = false;
  bool IsExternC = false;
  std::set<FileId> DeclaredIn;
  std::set<FileId> Callers, PrototypeUsers, ExternTemplateUsers; ///< Units.
};

/// Searches the rest of the tree. `Covered` are the sorted files that were
/// examined.
void rejectOutsideUsers(const Sources &All, const ChangedFunction &Function,
                        ArrayRef<FileId> Covered, Verdict &Result);

} // namespace texmigrate

#endif
