// What code may do to a sampler field, as far as the tokens around it tell.

#ifndef TEXMIGRATE_PLAN_FIELDACCESS_H
#define TEXMIGRATE_PLAN_FIELDACCESS_H

#include "Parse/Facts.h"
#include "Syntax/Sources.h"

namespace texmigrate {

/// For any lvalue.
Access accessByShape(const Lexed &Code, TokenRange R);

/// Whether the field is an argument of a library's function that takes it by
/// value or as a constant. Clang cannot tell, since it sees no library.
bool isReadByLibrary(const Sources &All, FileId File, TokenRange Field);

/// As the second argument in `fill(t.addressMode, t.addressMode + 2, mode)`.
bool isOffsetArgument(const Lexed &Code, TokenRange Field);

/// A call around the token that may launch after a write, or keep an address.
TokenId keeperOf(const Sources &All, Place At);

/// Whether a read by its shape is one whatever the types around it are. In
/// `Flag flag = field;` and `return field;`, a reference may be made.
bool isSurelyRead(const Lexed &Code, TokenRange Field);

/// Whether the name can only be that of a `cudaTextureDesc` or the like.
bool isDeclaredAsDescriptor(const Sources &All, Place Name);

/// As in `texture.kind##Mode`, also where a macro does the pasting.
bool precedesPastedMember(const Sources &All, Place Object);

/// Whether tokens show that evaluating it twice does no harm, whatever the
/// macros in it stand for.
bool isRepeatable(const Sources &All, FileId File, TokenRange Object);

} // namespace texmigrate

#endif
