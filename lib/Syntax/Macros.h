// What a macro may stand for, taking its definitions in all branches together.

#ifndef TEXMIGRATE_SYNTAX_MACROS_H
#define TEXMIGRATE_SYNTAX_MACROS_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// The tokens that `Name` may expand to, through other macros too; nothing if
/// no file in `Within` defines it.
std::optional<std::set<StringRef>>
tokensOfMacro(const Sources &All, ArrayRef<FileId> Within, StringRef Name);

/// Whether `Name` is one of `Words`, or a macro that may expand to one.
bool mayStandFor(const Sources &All, ArrayRef<FileId> Within, StringRef Name,
                 std::initializer_list<StringRef> Words);

/// The same for any name between the start of a statement and the token `End`.
bool headMayHave(const Sources &All, ArrayRef<FileId> Within, Place End,
                 std::initializer_list<StringRef> Words);

/// The tokens in plain code through which `Tokens` are compiled: themselves, or
/// each use of their macros.
std::vector<Place> plainUsesOf(const Sources &All, ArrayRef<FileId> Within,
                               ArrayRef<Place> Tokens);

bool isFunctionLikeMacro(const Sources &All, ArrayRef<FileId> Within,
                         StringRef Name);

} // namespace texmigrate

#endif
