// What host code may do to a texture's kernels and fields, judged by its
// tokens.
//
// Nearly any statement can launch, through a constructor, an operator or a
// macro. So only shapes that are known to be harmless count as harmless.

#ifndef TEXMIGRATE_PLAN_EFFECTS_H
#define TEXMIGRATE_PLAN_EFFECTS_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// Whether the token may launch a kernel, jump, or begin a statement that does.
bool mayReachKernel(const Sources &All, Place At);

/// An included file may hold any statement.
bool followsInclude(const Lexed &Code, TokenId T);

/// The same as mayReachKernel for any token from `First` to just before `End`.
bool launchesIn(const Sources &All, FileId File, TokenId First, TokenId End);

/// Whether `Later` runs whenever `Earlier` has, if nothing jumps in between.
bool alwaysFollows(const Sources &All, FileId File, TokenId Earlier,
                   TokenId Later);

/// Whether a call is done with its arguments when it returns, and launches
/// nothing meanwhile.
bool onlyBorrows(const Sources &All, Place Callee);

/// Whether the result of a call that only borrows may still lead to an
/// argument.
bool mayReturnAlias(const Sources &All, Place Callee);

/// Whether a call may overwrite a whole reference that it is given, without
/// naming its type.
bool mayOverwrite(const Sources &All, Place Callee);

/// Whether the name is a macro's that may stand for more than a value.
bool macroMayRunCode(const Sources &All, Place Name);

} // namespace texmigrate

#endif
