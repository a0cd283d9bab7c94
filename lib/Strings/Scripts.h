// The one edit that a PyCUDA script needs: an import of the shim, which then
// changes PyCUDA itself.

#ifndef TEXMIGRATE_STRINGS_SCRIPTS_H
#define TEXMIGRATE_STRINGS_SCRIPTS_H

#include "Scan/Foreign.h"

namespace texmigrate {

struct Script {
  FileId File;
  std::vector<ScriptLookup> Lookups;
  bool ImportsShim;
  /// It compiles source that it does not hold, so perhaps a converted file.
  bool CompilesFiles;
};

/// The editable Python files that look textures up, compile kernels or hold one
/// that uses references.
std::vector<Script> findScripts(Sources &All, const Survey &Found);

/// The outermost Python package around a file. A copy of the shim must lie in
/// it to be installed with it.
std::optional<std::string> packageOf(StringRef Path, StringRef Within);

/// `Folder` is the shim's, or empty if that is installed.
Edit importShim(const Sources &All, FileId File, StringRef Folder);

} // namespace texmigrate

#endif
