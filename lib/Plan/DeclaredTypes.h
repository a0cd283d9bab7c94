// Where raw tokens declare a name, and which of them give its type. `Main` is
// the unit whose macros and declarations count.

#ifndef TEXMIGRATE_PLAN_DECLAREDTYPES_H
#define TEXMIGRATE_PLAN_DECLAREDTYPES_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// Without the body of a function, a class or a loop.
TokenRange statementAround(const Lexed &Code, TokenId T);

bool hasWord(const Lexed &Code, TokenRange Tokens, StringRef Word);

/// Whether the name follows its type, and so is no type's name itself.
bool isDeclarator(const Lexed &Code, TokenId Name);

/// False only where the name is surely just used.
bool mayBeDeclaredAt(const Lexed &Code, TokenId Name);

/// False in template arguments, after a constructor's colon and in a
/// namespace's head. What a qualified name declares is declared in its class
/// too.
bool isNewNameOf(const Lexed &Code, TokenRange Statement, TokenId Name);

/// The names that `template <...>` declares, if that is what begins at `Head`.
SmallVector<StringRef> parametersOf(const Lexed &Code, TokenId Head);

bool isInMacroCall(const Sources &All, FileId Main, Place At);

/// In a declaration, the last of the tokens from `At` on that say nothing of
/// the type: parameters, a body, a bound or a value. Otherwise `At` itself.
TokenId passOverUntyped(const Sources &All, FileId Main, Place At);

/// Calls `Visit` with each use of the macro around `At`, and with what gives
/// the tokens of a parameter there.
void forEachMacroUse(
    const Sources &All, FileId Main, Place At,
    function_ref<void(FileId, function_ref<TokenRange(TokenId)>)> Visit);

/// The `(` of the parameters of the operator whose keyword is `Keyword`.
TokenId listOfOperator(const Lexed &Code, TokenId Keyword);

} // namespace texmigrate

#endif
