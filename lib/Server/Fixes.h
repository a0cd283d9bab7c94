// Code actions: how they are offered, resolved and carried out. All of it runs
// on the planner's thread.

#ifndef TEXMIGRATE_SERVER_FIXES_H
#define TEXMIGRATE_SERVER_FIXES_H

#include "Server/Edits.h"
#include "Server/Features.h"

namespace texmigrate {

/// Applies a fix, for a client that takes commands but no code actions.
constexpr llvm::StringLiteral ApplyCommand = "texmigrate.apply";
/// Follows an edit, for a client that cannot create the shim's files.
constexpr llvm::StringLiteral CreateCommand = "texmigrate.createFiles";

/// A request about a range in a document, with all that it may read.
struct Query {
  Documents Open;
  Folders Roots;
  std::string Path;
  json::Value Range;
  size_t Begin, End;
};

class Fixes {
public:
  explicit Fixes(const ClientAbilities &Client) : Client(Client) {}

  /// A fix without an edit carries what finds it again: its title, and the
  /// `uri`, `version` and `range` that it was offered for.
  json::Array list(Workspace &Work, const Query &Asked);

  /// The `edit` of a fix, and the `command` that has to follow it, if any.
  Expected<json::Object> resolve(Workspace &Work, const Query &Asked,
                                 const json::Value &Title);

  /// Writes files that an earlier edit has left to the server.
  Error createFiles(const json::Array &Paths);

private:
  Expected<json::Object> editOf(const Action &Fix, const Query &Asked);

  const ClientAbilities &Client;
  std::map<std::string, FileChange, std::less<>> Promised;
};

} // namespace texmigrate

#endif
