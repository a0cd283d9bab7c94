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
  const json::Value &Given = member(InitializeParams, {"capabilities"}),
                    &Edits = member(Given, {"workspace", "workspaceEdit"}),
                    &Actions = member(Given, {"textDocument", "codeAction"});
  ClientAbilities Can;
  Can.CreatesFiles = Lists(member(Edits, {"resourceOperations"}), "create");
  Can.DeletesFiles = Lists(member(Edits, {"resourceOperations"}), "delete");
  Can.VersionsEdits = Can.CreatesFiles || Can.DeletesFiles ||
                      member(Edits, {"documentChanges"}) == true;
  Can.AppliesEdits = member(Given, {"workspace", "applyEdit"}) == true;
  Can.ResolvesEdits =
      Lists(member(Actions, {"resolveSupport", "properties"}), "edit");
  Can.TakesActions = Can.ResolvesEdits ||
                     member(Actions, {"codeActionLiteralSupport"}) != nullptr;
  Can.PrefersActions = member(Actions, {"isPreferredSupport"}) == true;
  Can.ShowsDisabled =
      Can.TakesActions && member(Actions, {"disabledSupport"}) == true;
  Can.VersionsDiagnostics = member(Given, {"textDocument", "publishDiagnostics",
                                           "versionSupport"}) == true;
  Can.WatchesFiles = member(Given, {"workspace", "didChangeWatchedFiles",
                                    "dynamicRegistration"}) == true;
  Can.SaveCommand =
      member(InitializeParams, {"initializationOptions", "saveCommand"})
          .getAsString()
          .value_or("");
  return Can;
}

std::string spelledPathOf(const json::Value &Uri) {
  const StringRef Text = Uri.getAsString().value_or("");
  const auto Parsed =
      Text.starts_with("file:")
          ? llvm::expectedToOptional(lsp::URIForFile::fromURI(Text))
          : std::nullopt;
  return Parsed ? Parsed->file().str() : "";
}

std::string pathOf(const json::Value &Uri) {
  if (StringRef Name = Uri.getAsString().value_or("");
      Name.consume_front("untitled:"))
    return joinPath("/dev/null", Name.ltrim('/')) + ".cu";
  const std::string Spelled = spelledPathOf(Uri);
  return Spelled.empty() ? "" : realPath(Spelled);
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

lsp::Position Positions::at(size_t Offset) {
  const int Line = int(Lines.lineOf(Offset));
  if (Line != Last.line) {
    Last = {Line, 0};
    LastOffset = Lines.startOf(Line);
  }
  // Only a byte order mark lies before the start of its line.
  Offset = std::max(Offset, Lines.startOf(Line));
  Last.character += int(utf16Length(Text.slice(LastOffset, Offset))) -
                    int(utf16Length(Text.slice(Offset, LastOffset)));
  LastOffset = Offset;
  return Last;
}

lsp::Range Positions::range(size_t Begin, size_t End) {
  const lsp::Position Start = at(Begin);
  return {Start, at(End)};
}

json::Value toProtocol(const Diagnostic &Of, Positions &Within) {
  return json::Object{{"range", Within.range(Of.Offset, Of.Offset + Of.Length)},
                      {"severity", Of.Level == Severity::Error     ? 1
                                   : Of.Level == Severity::Warning ? 2
                                                                   : 3},
                      {"code", Of.Code},
                      {"source", "texmigrate"},
                      {"message", asUtf8(Of.Message)}};
}

} // namespace texmigrate
