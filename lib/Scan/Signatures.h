// The functions of one name, as far as raw tokens show them.

#ifndef TEXMIGRATE_SCAN_SIGNATURES_H
#define TEXMIGRATE_SCAN_SIGNATURES_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// One declaration of a function.
struct Signature {
  Place Name;
  TokenId Open;
  SmallVector<TokenRange, 4> Parameters;
  size_t Fewest, Most; ///< The arguments that it takes.
  const Scope *Body;   ///< Null for a prototype.
  bool IsMethod;

  bool takes(size_t Arguments) const {
    return Fewest <= Arguments && Arguments <= Most;
  }
};

/// Nothing unless a function is declared at `Name`, which for a call operator
/// is the word `operator`.
std::optional<Signature> signatureAt(const Sources &All, Place Name);

std::vector<Signature> signaturesNamed(const Sources &All,
                                       ArrayRef<FileId> Within, StringRef Name);

/// The name of the function whose parameters or arguments `Open` opens, or 0.
TokenId ownerOfList(const Lexed &Code, TokenId Open);

/// Whether a variable, member or parameter is declared at `Name`.
bool declaresVariable(const Lexed &Code, TokenId Name);

/// The same for a variable, a function or a type.
inline bool isDeclaration(const Lexed &Code, TokenId Name) {
  return declaresVariable(Code, Name) || Code.followsType(Name);
}

} // namespace texmigrate

#endif
