// Code that a test of CUDA's version keeps from CUDA 12 and later. It breaks no
// build, so `check` only notes it and `rewrite` leaves it.
//
// A test may go through the project's own macros. It guards nothing where the
// header that gives the version is missing, because the version is then 0.

#ifndef TEXMIGRATE_SCAN_VERSIONGUARDS_H
#define TEXMIGRATE_SCAN_VERSIONGUARDS_H

#include "Scan/ToolkitMacros.h"

namespace texmigrate {

class VersionGuards {
public:
  explicit VersionGuards(const Sources &All) : All(All), Toolkit(All) {}

  /// Also true in a file that is only included under such a test.
  bool isOnlyForOldCuda(Place At);

  /// What a macro stands for at some place, if that is known.
  struct Value {
    bool IsDefined;
    std::string Text = "0";
  };

private:
  /// One way to compile the code.
  struct Build {
    int Version; ///< As in CUDART_VERSION.
    /// The toolkit's macros are defined even where nothing shows that.
    bool HasAllMacros;

    auto operator<=>(const Build &) const = default;
  };

  bool isGuarded(FileId File, unsigned Branch);
  std::optional<bool> isCompiled(FileId File, unsigned Branch, Build With);
  std::optional<Value> valueOf(Place Name, Build With);
  std::optional<Value> valueOfOwnMacro(Place Name, Build With);
  void findVersionMacros();
  bool mayTestVersion(FileId File);
  bool dependsOnVersion(StringRef Text) const;

  const Sources &All;
  ToolkitMacros Toolkit;
  std::map<FileId, bool> WholeFiles, Testers;
  std::map<std::pair<FileId, unsigned>, bool> Branches;
  std::map<std::pair<Place, Build>, std::optional<Value>> Values;
  /// The project's macros that depend on the version, with the files that make
  /// them so.
  llvm::StringMap<SmallVector<FileId, 1>> VersionMacros;
  FileId Searched = 0;
  unsigned Depth = 0;
};

} // namespace texmigrate

#endif
