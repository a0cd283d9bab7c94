// What the rules for Thrust's and CUB's names share.

#ifndef TEXMIGRATE_FIXUPS_LIBRARYNAMES_H
#define TEXMIGRATE_FIXUPS_LIBRARYNAMES_H

#include "Fixups/Helpers.h"

namespace texmigrate {

constexpr llvm::StringLiteral LibraryTopic = "removed Thrust or CUB name";

/// Replaces the name with its qualifiers.
Edit replacingName(const Lexed &Code, TokenId Name, const Twine &New);

/// A using-declaration needs a qualified name, and its users the old one.
bool isImported(const Lexed &Code, TokenId Name);

/// Reports each use of `Library::Name`, with `Successor` as its fix.
void useHelper(SourceSearch &Search, StringRef Library, StringRef Name,
               const Twine &Advice, const Helper &Successor);

} // namespace texmigrate

#endif
