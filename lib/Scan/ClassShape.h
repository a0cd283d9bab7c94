// The members of a class, as far as raw tokens show them.

#ifndef TEXMIGRATE_SCAN_CLASSSHAPE_H
#define TEXMIGRATE_SCAN_CLASSSHAPE_H

#include "Syntax/UnitView.h"

namespace texmigrate {

struct ClassShape {
  struct Field {
    TokenRange Specifiers, Declarator; ///< Without an initializer.
    TokenId Name = 0, Semicolon = 0;
    bool HasInitializer = false, IsPublic = false;
  };

  FileId File = 0;
  const Scope *Body = nullptr;
  std::vector<TokenRange> Bases; ///< Without access specifiers.
  std::vector<Field> Fields;     ///< Those that each object has.
  std::vector<TokenId> Constructors;
  std::set<StringRef> StaticMethods;
  TokenId FirstPublicMethod = 0; ///< Where its declaration starts.
  /// Otherwise a macro, an #if or a rare syntax may hide fields or
  /// constructors.
  bool IsUnderstood = true;
};

/// The class whose definition has its name at `Name`, if there is one.
const Scope *classDefinedAt(const Lexed &Code, TokenId Name);

/// `Within` are the files whose macros count.
ClassShape shapeOf(const Sources &All, ArrayRef<FileId> Within, FileId File,
                   const Scope &Body);

/// With specializations, and namesakes in any namespace or branch.
std::vector<ClassShape> classesNamed(const UnitView &Unit, StringRef Name);

/// Whether a constructor is declared or defined at `Name`.
bool isConstructor(const Lexed &Code, TokenId Name);

/// What follows the colon in the definition of the constructor at `Name`.
SmallVector<TokenRange, 4> initializersOf(const Lexed &Code, TokenId Name);

/// The body of the constructor among whose initializers `T` stands, if any.
const Scope *constructorInitializing(const Lexed &Code, TokenId T);

/// Whether names at `T` are looked up in the class, also in the definition of a
/// method outside it.
bool isInClass(const Lexed &Code, TokenId T, StringRef Class);

/// The `[` of a lambda, or 0.
TokenId capturesOf(const Lexed &Code, const Scope &Lambda);

} // namespace texmigrate

#endif
