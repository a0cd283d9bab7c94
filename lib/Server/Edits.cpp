#include "Server/Edits.h"
#include "Support/Json.h"

namespace texmigrate {

Error checkPositions(ArrayRef<FileChange> Changes, const Documents &Open) {
  for (const FileChange &Change : Changes) {
    const StringRef Text = Change.Before ? StringRef(*Change.Before) : "";
    // The protocol counts characters, and an editor guesses the encoding.
    if (!Open.contains(Change.Path) &&
        (!json::isUTF8(Text) || Text.contains('\0')))
      return makeError("'" + Change.Path +
                       "' is not in UTF-8; open it first, or use `texmigrate "
                       "rewrite`");
    // Some editors end a line at a CR that stands alone, and others do not.
    if (Text.count('\r') != Text.count("\r\n") &&
        (Text.contains('\n') || !Open.contains(Change.Path)))
      return makeError("'" + Change.Path +
                       "' has a CR without an LF; use `texmigrate rewrite`");
  }
  return Error::success();
}

/// An edit takes 16 KiB as JSON objects, so neighbours are joined where a
/// generated file has thousands.
static std::vector<Edit> fewEdits(StringRef Text, ArrayRef<Edit> Edits) {
  constexpr size_t MostEdits = 500;
  std::vector<Edit> Result;
  for (const auto &[Index, Next] : llvm::enumerate(Edits)) {
    if (Index % (Edits.size() / MostEdits + 1) == 0) {
      Result.push_back(Next);
      continue;
    }
    Edit &Last = Result.back();
    Last.Text += Text.slice(Last.Offset + Last.Length, Next.Offset);
    Last.Text += Next.Text;
    Last.Length = Next.Offset + Next.Length - Last.Offset;
  }
  return Result;
}

static json::Array textEdits(const FileChange &Change) {
  const StringRef Text = Change.Before ? StringRef(*Change.Before) : "";
  Positions Within(Text);
  json::Array Result;
  for (const Edit &Next : fewEdits(Text, Change.Edits)) {
    // A file that an earlier action created is empty on disk, and may be full
    // in a buffer that we were not told of.
    const bool MayBePending = Change.Before && Text.empty();
    Result.push_back(json::Object{
        {"range",
         MayBePending
             ? lsp::Range({0, 0}, {int(StringRef(Next.Text).count('\n')), 0})
             : Within.range(Next.Offset, Next.Offset + Next.Length)},
        {"newText", asUtf8(Next.Text)}});
  }
  return Result;
}

ClientEdit toClientEdit(ArrayRef<FileChange> Changes, const Documents &Open,
                        const ClientAbilities &Client,
                        function_ref<std::string(StringRef)> Spell) {
  ClientEdit Result;
  json::Array Versioned;
  json::Object Plain;
  for (const FileChange &Change : Changes) {
    const auto Known = Open.find(Change.Path);
    const bool IsOpen = Known != Open.end();
    const std::string Uri =
        IsOpen ? Known->second.Uri
               : llvm::cantFail(lsp::URIForFile::fromFile(Spell(Change.Path)))
                     .uri()
                     .str();
    // A file that is only no longer needed can stay.
    if (Change.Removes) {
      if (Client.DeletesFiles)
        Versioned.push_back(json::Object{{"kind", "delete"}, {"uri", Uri}});
      continue;
    }
    if (!Change.Before && !Client.CreatesFiles) {
      Result.ForServer.push_back(Change);
      continue;
    }
    (Change.Before ? Result.Changed : Result.Created).push_back(Uri);
    if (!Client.VersionsEdits) {
      Plain[Uri] = textEdits(Change);
      continue;
    }
    if (!Change.Before)
      Versioned.push_back(json::Object{{"kind", "create"}, {"uri", Uri}});
    Versioned.push_back(json::Object{
        {"textDocument",
         json::Object{{"uri", Uri},
                      {"version",
                       IsOpen ? json::Value(Known->second.Version) : nullptr}}},
        {"edits", textEdits(Change)}});
  }
  Result.Edit = Client.VersionsEdits
                    ? json::Object{{"documentChanges", std::move(Versioned)}}
                    : json::Object{{"changes", std::move(Plain)}};
  return Result;
}

} // namespace texmigrate
