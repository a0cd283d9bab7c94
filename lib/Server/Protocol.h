// The protocol's view of text: URIs, and positions in UTF-16 code units.

#ifndef TEXMIGRATE_SERVER_PROTOCOL_H
#define TEXMIGRATE_SERVER_PROTOCOL_H

#include "Support/Diagnostic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LSP/Protocol.h"
#include <map>

namespace texmigrate {
namespace json = llvm::json;
namespace lsp = llvm::lsp;

struct Document {
  std::string Uri; ///< As the client spells it.
  int64_t Version = 0;
  std::string Text;
};

/// By real path.
using Documents = std::map<std::string, Document, std::less<>>;

struct ClientAbilities {
  bool VersionsEdits = false, CreatesFiles = false, ResolvesEdits = false;
};

ClientAbilities readAbilities(const json::Value &InitializeParams);

/// The member at a path of keys, or null.
const json::Value &member(const json::Value &Object,
                          std::initializer_list<StringRef> Keys);

/// Empty for anything but a file's URI.
std::string pathOf(const json::Value &Uri);

/// Nothing for a malformed range. One past the end of a line or of the text
/// stops there.
std::optional<std::pair<size_t, size_t>> offsetsOf(StringRef Text,
                                                   const json::Value &Range);

json::Value rangeOf(StringRef Text, const LineTable &Lines, size_t Begin,
                    size_t End);

json::Value toProtocol(const Diagnostic &Of, StringRef Text,
                       const LineTable &Lines);

/// One edit over all files, so that it is one step to undo. It names the
/// version of each open document, and a client refuses it if that has moved on.
json::Value workspaceEdit(ArrayRef<FileChange> Changes, const Documents &Open,
                          const ClientAbilities &Client);

} // namespace texmigrate

#endif
