// Reasons against the parameter form that lie beyond the calls themselves.

#ifndef TEXMIGRATE_PLAN_HAZARDS_H
#define TEXMIGRATE_PLAN_HAZARDS_H

#include "Plan/Threading.h"

namespace texmigrate {

/// A function whose signature would change.
struct ChangedFunction {
  StringRef Name;
  bool IsKernel = false, IsInternal = true, IsMethod = false;
  std::set<FileId> DeclaredIn;
  std::set<FileId> Callers, PrototypeUsers, ExternTemplateUsers; ///< Units.
};

/// Why code beyond `Covered`, the sorted files that were examined, may depend
/// on the signature; empty if none does.
std::string findOutsideDependence(Sources &All, const ChangedFunction &Function,
                                  ArrayRef<FileId> Covered);

/// False for a library's header, such as "Eigen/Dense", and for one that a unit
/// without any texture includes too.
bool missingHeaderMayUseTextures(Sources &All, StringRef Header);

/// Whether CUDA's libraries have a device function of this name. Their headers
/// are not parsed.
bool isLibraryFunction(StringRef Name);

/// Whether the kernel named at `At` is an argument of a function that is
/// indifferent to its parameters, such as a query of its attributes.
bool isOnlyInspected(Sources &All, const Unit &In, Place At,
                     unsigned Depth = 0);

/// Finds calls among a launch's arguments that may rebind the texture. The
/// order in which arguments are evaluated is unspecified, so the handle could
/// be the old one.
class RebindSearch {
public:
  RebindSearch(Sources &All, const Cluster &Of, const Unit &In)
      : All(All), Of(Of), In(In) {}
  bool mayRebind(FileId File, const CallSyntax &Launch);
  /// Through a constructor that converts an argument to a parameter's type.
  bool mayRebindByConversion(StringRef Kernel);

private:
  bool anyTouches(std::vector<StringRef> &Callees);
  bool callsObject(FileId File, const CallSyntax &Launch);
  bool operatorsTouch(bool OfCalls, std::vector<StringRef> &Callees);
  bool touches(FileId File, TokenRange Tokens, std::vector<StringRef> &Callees);
  bool definitionsTouch(StringRef Name, std::vector<StringRef> &Callees);

  Sources &All;
  const Cluster &Of;
  const Unit &In;
  std::set<StringRef> Visited;
};

} // namespace texmigrate

#endif
