// Where converted code includes the shim.

#ifndef TEXMIGRATE_REWRITE_INCLUDES_H
#define TEXMIGRATE_REWRITE_INCLUDES_H

#include "Plan/Units.h"
#include "Scan/Survey.h"
#include "Syntax/Editor.h"

namespace texmigrate {

enum class ShimPart {
  Runtime,
  Driver,
  DriverForC,
  Nvrtc,
  Python,
  PyCudaHelpers,
  Helper ///< Stands in for all the others in output without the shim.
};

/// The file that users include or compile.
StringRef shimHeader(ShimPart Part);
/// The same with the shim's folder, if it is in one.
std::string shimPath(ShimPart Part);

/// The places that name something of the shim, by the header that they need.
using ShimNeeds = std::map<ShimPart, std::set<Place>>;

/// How a file names one of the shim's headers, with the quotes or brackets.
using ShimSpelling = function_ref<std::string(FileId, ShimPart)>;

/// What raw tokens do not show about the places where an include might go.
struct IncludeContext {
  const Platforms *Others;
  /// The includes that stand inside braces, or leave some open, once macros are
  /// expanded.
  std::set<Spot> Nested, Opening;
  /// The texture types, be they converted in this run or not.
  std::set<Place> Types;
};

IncludeContext includeContextOf(const Survey &Found, const Units &Parsed);

void addShimIncludes(Editor &Edits, const ShimNeeds &Needs,
                     const IncludeContext &Around, ShimSpelling Spell);

} // namespace texmigrate

#endif
