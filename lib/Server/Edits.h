// A conversion's changes, in a form that this client can apply.

#ifndef TEXMIGRATE_SERVER_EDITS_H
#define TEXMIGRATE_SERVER_EDITS_H

#include "Server/Protocol.h"

namespace texmigrate {

/// Fails if an editor could place an edit elsewhere than it was meant.
Error checkPositions(ArrayRef<FileChange> Changes, const Documents &Open);

struct ClientEdit {
  /// One edit over all files, so that it is one step to undo. It names the
  /// version of each open document, and a client refuses it if that has moved
  /// on.
  json::Value Edit = nullptr;
  json::Array Created, Changed; ///< The URIs in `Edit`.
  /// New files that the client cannot create, and the server has to.
  std::vector<FileChange> ForServer;
};

/// `Spell` gives the client's name for the path of a file that is not open.
ClientEdit toClientEdit(ArrayRef<FileChange> Changes, const Documents &Open,
                        const ClientAbilities &Client,
                        function_ref<std::string(StringRef)> Spell);

} // namespace texmigrate

#endif
