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
  bool VersionsEdits = false, CreatesFiles = false, DeletesFiles = false,
       AppliesEdits = false;
  bool TakesActions = false, ResolvesEdits = false, PrefersActions = false,
       ShowsDisabled = false;
  bool VersionsDiagnostics = false, WatchesFiles = false;
  /// A command of the client's own that is told which files a fix has touched.
  std::string SaveCommand;
};

ClientAbilities readAbilities(const json::Value &InitializeParams);

/// The member at a path of keys, or null.
const json::Value &member(const json::Value &Object,
                          std::initializer_list<StringRef> Keys);

/// Empty for anything but a file's URI.
std::string spelledPathOf(const json::Value &Uri);

/// The real path. A buffer without a name gets one at which there is no file.
std::string pathOf(const json::Value &Uri);

/// Nothing for a malformed range. One past the end of a line or of the text
/// stops there.
std::optional<std::pair<size_t, size_t>> offsetsOf(StringRef Text,
                                                   const json::Value &Range);

/// Turns offsets into positions. It goes on from the last one, so that many in
/// order on a long line take linear time.
class Positions {
public:
  explicit Positions(StringRef Text) : Text(Text), Lines(Text) {}

  lsp::Range range(size_t Begin, size_t End);

private:
  lsp::Position at(size_t Offset);

  StringRef Text;
  LineTable Lines;
  size_t LastOffset = 0;
  lsp::Position Last{-1, 0};
};

json::Value toProtocol(const Diagnostic &Of, Positions &Within);

} // namespace texmigrate

#endif
