#include "Server/Protocol.h"
#include "Output/Formats.h"
#include "Support/Json.h"
#include "Support/Paths.h"
#include "llvm/Support/ConvertUTF.h"

namespace texmigrate {

const json::Value &member(const json::Value &Object,
                          std::initializer_list<StringRef> Keys) {
  static const json::Value Null = nullptr;
  const json::Value *Found = &Object;
  for (const StringRef Key : Keys)
    if (!Found->getAsObject() || !(Found = Found->getAsObject()->get(Key)))
      return Null;
  return *Found;
}

ClientAbilities readAbilities(const json::Value &InitializeParams) {
  auto Lists = [](const json::Value &List, StringRef Item) {
    return List.getAsArray() &&
           llvm::is_contained(*List.getAsArray(), json::Value(Item));
  };
  const json::Value &Edits =
      member(InitializeParams, {"capabilities", "workspace", "workspaceEdit"});
  const bool CreatesFiles =
      Lists(member(Edits, {"resourceOperations"}), "create");
  return {CreatesFiles || member(Edits, {"documentChanges"}) == true,
          CreatesFiles,
          Lists(member(InitializeParams,
                       {"capabilities", "textDocument", "codeAction",
                        "resolveSupport", "properties"}),
                "edit")};
}

std::string pathOf(const json::Value &Uri) {
  const StringRef Text = Uri.getAsString().value_or("");
  const auto Parsed =
      Text.starts_with("file:")
          ? llvm::expectedToOptional(lsp::URIForFile::fromURI(Text))
          : std::nullopt;
  return Parsed ? realPath(Parsed->file()) : "";
}

static std::optional<size_t> offsetOf(StringRef Text, const LineTable &Lines,
                                      const json::Value &Position) {
  const std::optional<uint64_t> Line = member(Position, {"line"}).getAsUINT64(),
                                Units = member(Position, {"character"})
                                            .getAsUINT64();
  if (!Line || !Units)
    return std::nullopt;
  size_t Offset = Lines.startOf(std::min<uint64_t>(*Line, ~0U));
  for (uint64_t Passed = 0; Passed < *Units && Offset < Text.size() &&
                            Text[Offset] != '\n' && Text[Offset] != '\r';) {
    const StringRef Character =
        Text.substr(Offset, llvm::getNumBytesForUTF8(Text[Offset]));
    Passed += utf16Length(Character);
    Offset += Character.size();
  }
  return Offset;
}

std::optional<std::pair<size_t, size_t>> offsetsOf(StringRef Text,
                                                   const json::Value &Range) {
  const LineTable Lines(Text);
  const std::optional<size_t> Begin = offsetOf(Text, Lines,
                                               member(Range, {"start"})),
                              End =
                                  offsetOf(Text, Lines, member(Range, {"end"}));
  return Begin && End && *Begin <= *End ? std::optional(std::pair(*Begin, *End))
                                        : std::nullopt;
}

json::Value rangeOf(StringRef Text, const LineTable &Lines, size_t Begin,
                    size_t End) {
  auto Position = [&](size_t Offset) {
    const unsigned Line = Lines.lineOf(Offset);
    return lsp::Position(
        int(Line), int(utf16Length(Text.slice(Lines.startOf(Line), Offset))));
  };
  return lsp::Range(Position(Begin), Position(End));
}

json::Value toProtocol(const Diagnostic &Of, StringRef Text,
                       const LineTable &Lines) {
  return json::Object{
      {"range", rangeOf(Text, Lines, Of.Offset, Of.Offset + Of.Length)},
      {"severity", Of.Level == Severity::Error     ? 1
                   : Of.Level == Severity::Warning ? 2
                                                   : 3},
      {"code", Of.Code},
      {"source", "texmigrate"},
      {"message", asUtf8(Of.Message)}};
}

static json::Array textEdits(const FileChange &Change) {
  const StringRef Text = Change.Before ? StringRef(*Change.Before) : "";
  const LineTable Lines(Text);
  json::Array Result;
  for (const Edit &Next : Change.Edits) {
    // A file that an earlier action created is empty on disk, and may be full
    // in a buffer that we were not told of.
    const bool MayBePending = Change.Before && Text.empty();
    Result.push_back(json::Object{
        {"range",
         MayBePending
             ? lsp::Range({0, 0}, {int(StringRef(Next.Text).count('\n')), 0})
             : rangeOf(Text, Lines, Next.Offset, Next.Offset + Next.Length)},
        {"newText", asUtf8(Next.Text)}});
  }
  return Result;
}

json::Value workspaceEdit(ArrayRef<FileChange> Changes, const Documents &Open,
                          const ClientAbilities &Client) {
  json::Array Versioned;
  json::Object Plain;
  for (const FileChange &Change : Changes) {
    const auto Known = Open.find(Change.Path);
    const std::string Uri =
        Known != Open.end()
            ? Known->second.Uri
            : llvm::cantFail(lsp::URIForFile::fromFile(Change.Path))
                  .uri()
                  .str();
    if (!Client.VersionsEdits) {
      Plain[Uri] = textEdits(Change);
      continue;
    }
    if (!Change.Before && Client.CreatesFiles)
      Versioned.push_back(json::Object{{"kind", "create"}, {"uri", Uri}});
    Versioned.push_back(json::Object{
        {"textDocument",
         json::Object{{"uri", Uri},
                      {"version", Known != Open.end()
                                      ? json::Value(Known->second.Version)
                                      : nullptr}}},
        {"edits", textEdits(Change)}});
  }
  return Client.VersionsEdits
             ? json::Object{{"documentChanges", std::move(Versioned)}}
             : json::Object{{"changes", std::move(Plain)}};
}

} // namespace texmigrate
