// Questions about one expression: what it calls, and what it may change.

#ifndef TEXMIGRATE_PARSE_EXPRESSIONS_H
#define TEXMIGRATE_PARSE_EXPRESSIONS_H

#include "Parse/Facts.h"

namespace clang {
class CallExpr;
class CUDAKernelCallExpr;
class DeclRefExpr;
class Expr;
class SourceLocation;
class Stmt;
} // namespace clang

namespace texmigrate {

/// Of the name itself, behind any qualifier.
clang::SourceLocation nameLocationOf(const clang::Expr &Callee);

/// The variable, if the expression only names it, or takes or follows its
/// address.
const clang::DeclRefExpr *variableIn(const clang::Expr &E);

Resolution resolutionOf(const clang::CallExpr &Call);

/// For a call that waits only for its template arguments, as `get<N>(i)` does:
/// whether its one candidate has just the types of its arguments.
bool fitsOnlyCandidate(const clang::CallExpr &Call);

/// `Path` leads from a statement down to the expression in question.
Access accessOf(ArrayRef<const clang::Stmt *> Path);

/// Whether evaluating it changes nothing. A call counts only if the function
/// just returns such an expression.
bool isPure(const clang::Expr &E);

/// Without its spots.
LaunchFact describeLaunch(const clang::CUDAKernelCallExpr &Launch);

/// Whether it is certain that no candidate takes this many arguments. Clang
/// does not check that while an argument's type is unknown.
bool hasWrongArity(const clang::CallExpr &Call);

} // namespace texmigrate

#endif
