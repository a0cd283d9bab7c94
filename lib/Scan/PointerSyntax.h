// How a pointer to a kernel is declared and tested, in raw tokens.

#ifndef TEXMIGRATE_SCAN_POINTERSYNTAX_H
#define TEXMIGRATE_SCAN_POINTERSYNTAX_H

#include "Syntax/Lexed.h"

namespace texmigrate {

/// How a name is declared.
struct Declarator {
  TokenId List = 0; ///< The `(` of the kernel's parameters, if it spells them.
  TokenId Type = 0; ///< Otherwise its type's last token.
  TokenId Last = 0;
  unsigned Rank = 0; ///< The dimensions of a table.
  bool IsType = false;
};

/// Nothing unless `Name` is the first name that a declaration declares.
std::optional<Declarator> declaratorAt(const Lexed &Code, TokenId Name);

/// The name in the declarator, or the left side of the assignment, that ends at
/// `Last`.
TokenId nameEndingAt(const Lexed &Code, TokenId Last);

/// The function whose body or parameters hold `T`, if any.
const Scope *functionWith(const Lexed &Code, TokenId T);

/// Whether the local variable or parameter at `Declared` is in scope at `Use`,
/// in every configuration.
bool isInScope(const Lexed &Code, TokenId Declared, TokenId Use);

bool isNullPointer(const Lexed &Code, TokenId T);

/// Whether the code only asks if the pointer is null.
bool isOnlyTested(const Lexed &Code, TokenRange Pointer);

/// `T` itself, if it is in no bracket.
TokenId outermostBracket(const Lexed &Code, TokenId T);

/// The first of `Texts` from `T` on that is in no bracket which opens there.
TokenId findAtLevel(const Lexed &Code, TokenId T,
                    std::initializer_list<StringRef> Texts);

/// The last token of the subscripts after `T`, and their number.
std::pair<TokenId, unsigned> subscriptsAfter(const Lexed &Code, TokenId T);

} // namespace texmigrate

#endif
