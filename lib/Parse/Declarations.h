// Questions about one declaration.

#ifndef TEXMIGRATE_PARSE_DECLARATIONS_H
#define TEXMIGRATE_PARSE_DECLARATIONS_H

#include "Parse/Session.h"

namespace clang {
class Decl;
class FunctionDecl;
class NamedDecl;
class QualType;
class VarDecl;
} // namespace clang

namespace texmigrate {

/// Empty for what has no name, except that `operator()` counts as one.
StringRef nameOf(const clang::NamedDecl &D);
std::string familyOf(const clang::FunctionDecl &F);
/// Such as "::space::name"; empty unless it is declared in a namespace.
std::string globalNameOf(const clang::NamedDecl &D);
Side sideOf(const clang::FunctionDecl &F);

/// The prelude turns `__device__` and its kin into these marks.
bool hasMark(const clang::Decl &D, StringRef Mark);
/// Whether a type is a class that the prelude has marked, or an array of them.
bool isMarkedClass(clang::QualType Type, StringRef Mark);

/// Without its order and its locals.
FunctionFact describeFunction(const clang::FunctionDecl &F, const Session &Run);
TextureFact describeTexture(const clang::VarDecl &V, const Session &Run);

/// Nothing if the size is not known.
std::optional<size_t> sizeOf(const clang::VarDecl &V);
/// Of those of a kernel's parameters whose sizes are known, with padding.
size_t parameterBytesOf(const clang::FunctionDecl &Kernel);

} // namespace texmigrate

#endif
