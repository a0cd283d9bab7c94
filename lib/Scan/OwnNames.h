// The project's own classes, functions and macros that have a name of the
// removed API.

#ifndef TEXMIGRATE_SCAN_OWNNAMES_H
#define TEXMIGRATE_SCAN_OWNNAMES_H

#include "Scan/LegacyApi.h"
#include "Scan/Platforms.h"

namespace texmigrate {

enum class Owner {
  Cuda,
  CudaInSomeBuilds, ///< In others a macro has the name.
  Project,
  Either, ///< An overload or a macro is in scope too. Only a parse can tell.
};

class OwnNames {
public:
  explicit OwnNames(const Sources &All) : All(All) {}

  /// Returns whether the token declares the name, and so is no use of it. A
  /// prototype or forward declaration only repeats CUDA's, and hides nothing.
  bool addDeclaration(Place At, const Api &Name);

  /// Tells `Known` which definitions belong to another platform. Call it once,
  /// after the last addDeclaration.
  void markPlatforms(Platforms &Known);

  Owner ownerOf(Place Use) const;

private:
  bool isInScope(Place Own, Place Use) const;
  bool isAlwaysDefined(Place Macro, Place Use) const;

  const Sources &All;
  std::map<StringRef, std::vector<Place>> Definitions;
  bool HasOwnRuntime = false;
};

} // namespace texmigrate

#endif
