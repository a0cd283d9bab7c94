#ifndef TEXMIGRATE_PARSE_WALKAST_H
#define TEXMIGRATE_PARSE_WALKAST_H

#include "Parse/Facts.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace texmigrate {

/// What was noted while a unit was read.
struct ParseLog {
  const ParseRequest &Request;
  /// By the address of their text, which identifies a file under any name.
  llvm::DenseMap<const char *, const ParseRequest::File *> Files =
      llvm::DenseMap<const char *, const ParseRequest::File *>();
  using Named = std::pair<clang::SourceLocation, std::string>;
  std::vector<Named> MissingHeaders, UnknownMacros;

  const ParseRequest::File *fileAt(const clang::SourceManager &SM,
                                   clang::SourceLocation FileLoc) const;
};

UnitFacts collectFacts(clang::ASTContext &Context, const ParseLog &Log);

} // namespace texmigrate

#endif
