// The names that CUDA removed. These tables drive the scan, the rewrite and
// `verify`.

#ifndef TEXMIGRATE_SCAN_LEGACYAPI_H
#define TEXMIGRATE_SCAN_LEGACYAPI_H

#include "Support/LLVM.h"

namespace texmigrate {

enum class ApiKind {
  Template,
  Struct,
  Call,
  DriverCall,
  Header,
  TextureFetch,
  SurfaceAccess,
  ForeignLookup
};

struct Api {
  ApiKind Kind;
  std::string Replacement; ///< Empty if the name stays.
  unsigned Operand = 0;    ///< Which argument is the texture.
  unsigned Arguments = 0;  ///< The fewest that it takes.

  bool isFetch() const {
    return Kind == ApiKind::TextureFetch || Kind == ApiKind::SurfaceAccess;
  }
};

/// A header is looked up without its `.h`.
const Api *findApi(StringRef Name);

/// The names of the removed functions.
std::vector<StringRef> removedFunctions();

/// The members of `textureReference` that a launch read. That is all but
/// `channelDesc`, which only a bind did.
ArrayRef<StringRef> samplerFields();

inline bool isFieldName(StringRef Name) {
  return Name == "channelDesc" || llvm::is_contained(samplerFields(), Name);
}

/// False only if `Text` has no use of texture references of its own. It runs
/// on every byte of a tree, and saves lexing nearly all files.
bool mayMentionApi(StringRef Text);

} // namespace texmigrate

#endif
