// The state of one parse, which the watchers and the walk over the AST share.

#ifndef TEXMIGRATE_PARSE_SESSION_H
#define TEXMIGRATE_PARSE_SESSION_H

#include "Parse/Parse.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/DenseMap.h"
#include <memory>

namespace clang {
class ASTContext;
class DiagnosticConsumer;
class Preprocessor;
} // namespace clang

namespace texmigrate {

struct Session {
  explicit Session(const ParseRequest &Request) : Request(Request) {}

  const ParseRequest &Request;
  UnitFacts Facts;
  const clang::SourceManager *SM = nullptr;
  /// By the address of their text, which identifies a file under any name.
  llvm::DenseMap<const char *, const ParseRequest::File *> Files;

  using Named = std::pair<clang::SourceLocation, std::string>;
  std::vector<Named> MissingHeaders, UndeclaredNames;
  std::vector<Spot> Binds; ///< The sites of the removed functions' calls.

  /// Null in the prelude.
  const ParseRequest::File *fileAt(clang::SourceLocation Where) const;
  /// Where the token is written.
  Spot spotOf(clang::SourceLocation Where) const;
  /// Where it is compiled: at its outermost macro use.
  Spot siteOf(clang::SourceLocation Where) const;

  void addProblem(clang::SourceLocation Where, const Twine &Text);

  /// Clang has no way to stop a parse, so this leaves it as a crash would.
  [[noreturn]] void abandon(Why Cause);
  /// A signal handler cannot run on a stack that has overflowed.
  void checkStack();
};

/// Notes what only the preprocessor sees.
void watchPreprocessor(clang::Preprocessor &PP, Session &Run);
std::unique_ptr<clang::DiagnosticConsumer> makeErrorWatcher(Session &Run);
/// Completes `Run.Facts`.
void walkAST(clang::ASTContext &Context, Session &Run);

} // namespace texmigrate

#endif
