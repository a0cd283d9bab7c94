// How converted code spells its textures: with the shim's names, or with those
// of the helper that `--runtime=none` writes.

#ifndef TEXMIGRATE_SCAN_CONVERTEDCODE_H
#define TEXMIGRATE_SCAN_CONVERTEDCODE_H

#include "Scan/Survey.h"

namespace texmigrate {

inline bool isPlainHandle(const Lexed &Code, TokenId Type) {
  return Code.isAny(Type, {"cudaTextureObject_t", "cudaSurfaceObject_t"});
}

/// Whether it is a copy of the helper.
bool isHelperHeader(const Sources &All, FileId File);
/// The same, or a header of the shim.
bool isRuntimeHeader(const Sources &All, FileId File);
/// As filesSeeing, without those headers, whose own words may be its name.
std::vector<FileId> ownFilesSeeing(const Sources &All, const Survey &Found,
                                   const Texture &Of);

/// The names of converted types that no `texshim::` marks: the helper's, and
/// the shim's where a `using` in one of `WithUsing` has made them visible.
std::vector<Place> findUnmarkedTypes(const Sources &All,
                                     ArrayRef<FileId> WithUsing);

bool takesHelper(const Sources &All, const Survey &Found, const TypeUse &Type);
inline bool takesHelper(const Sources &All, const Survey &Found,
                        const Texture &Of) {
  return takesHelper(All, Found, Found.Types[Found.first(Of).Type]);
}

/// The type with the `texshim::Owned<>` around it, if it is thread_local.
TokenRange withOwner(const Lexed &Code, TokenRange Type);

/// The name of the macro in `Macro(name, ...)` after the declaration, or 0.
TokenId registrationOf(const Sources &All, const Declaration &Declared,
                       StringRef Macro);

/// Whether `Callee` sends a global's changed fields to its kernels.
bool isUpdate(const Lexed &Code, TokenId Callee);

/// The removed function for which the helper has the member in `x.member(...)`.
/// Empty if the tokens are no such call.
StringRef functionForMember(const Lexed &Code, TokenId Member);

} // namespace texmigrate

#endif
