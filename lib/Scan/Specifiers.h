// The words around a declaration's type and name: storage, qualifiers and
// attributes, also where a macro stands for them.

#ifndef TEXMIGRATE_SCAN_SPECIFIERS_H
#define TEXMIGRATE_SCAN_SPECIFIERS_H

#include "Syntax/Sources.h"

namespace texmigrate {

struct Specifiers {
  /// `static`, `extern`, `extern "C"`, or a macro that may give one of them.
  TokenRange StorageWords;
  bool IsExtern = false; ///< In at least one configuration.
  bool IsStatic = false; ///< In every configuration.
  /// A macro or an #if decides on the storage, so it may differ between units.
  bool StorageVaries = false;
  bool IsTypedef = false, IsThreadLocal = false, IsOnDevice = false;
  bool IsOfFunction = false;
  /// A macro holds a word that a conversion would have to remove.
  bool HidesQualifier = false;
};

class SpecifierReader {
public:
  SpecifierReader(const Sources &All, Place Type)
      : All(All), Type(Type), Code(All[Type.File]) {}

  /// Returns the first of the specifiers that lead up to `T`, or `T`.
  TokenId readBefore(TokenId T);
  /// Returns the first token from `T` on that is no specifier.
  TokenId readFrom(TokenId T);
  /// Returns the last of the attributes that follow `T`, or `T`.
  TokenId skipAttributesAfter(TokenId T) const;

  Specifiers Found;

private:
  bool readKeyword(TokenId T);
  bool readMacro(TokenId T);
  void addStorage(TokenRange Words, bool Varies);
  TokenId endOfAttribute(TokenId First) const;

  const Sources &All;
  const Place Type;
  const Lexed &Code;
};

} // namespace texmigrate

#endif
