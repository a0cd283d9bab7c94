// Where converted code includes the shim.

#ifndef TEXMIGRATE_REWRITE_INCLUDES_H
#define TEXMIGRATE_REWRITE_INCLUDES_H

#include "Syntax/Editor.h"

namespace texmigrate {

enum class ShimPart { Runtime, Driver, DriverForC };

/// The file that users include or compile.
StringRef shimHeader(ShimPart Part);

/// The places that name something of the shim, by the header that they need.
using ShimNeeds = std::map<ShimPart, std::set<Place>>;

/// How a file names one of the shim's headers, with the quotes or brackets.
using ShimSpelling = function_ref<std::string(FileId, ShimPart)>;

void addShimIncludes(Editor &Edits, const ShimNeeds &Needs, ShimSpelling Spell);

} // namespace texmigrate

#endif
