#include "Support/Diagnostic.h"
#include "Support/Embedded.h"

namespace texmigrate {

constexpr llvm::StringLiteral PageFolder = "docs/diagnostics/";

StringRef severityName(Severity Level) {
  return Level == Severity::Error     ? "error"
         : Level == Severity::Warning ? "warning"
                                      : "note";
}

void Diagnostic::locate(StringRef Text, const LineTable &Lines, size_t At,
                        size_t Bytes) {
  Offset = At;
  const unsigned Index = Lines.lineOf(Offset);
  const size_t Start = std::min<size_t>(Lines.startOf(Index), Offset);
  const StringRef Whole =
      Text.slice(Start, Lines.startOf(Index + 1)).rtrim("\r\n");
  Line = Index + 1;
  Column = Offset - Start + 1;
  Length = Whole.substr(Column - 1, Bytes).size();
  // Generated code can have megabytes, and thousands of findings, on one line.
  SourceLine = Whole.take_front(4096);
}

void sortDiagnostics(std::vector<Diagnostic> &Diagnostics) {
  auto Key = [](const Diagnostic &D) {
    return std::tie(D.Path, D.Line, D.Column, D.Code, D.Message);
  };
  llvm::sort(Diagnostics, [&](const Diagnostic &A, const Diagnostic &B) {
    return Key(A) < Key(B);
  });
  Diagnostics.erase(llvm::unique(Diagnostics,
                                 [&](const Diagnostic &A, const Diagnostic &B) {
                                   return Key(A) == Key(B);
                                 }),
                    Diagnostics.end());
}

bool anyNeedsAttention(ArrayRef<Diagnostic> Diagnostics) {
  return llvm::any_of(Diagnostics, [](const Diagnostic &D) {
    return D.Level != Severity::Note;
  });
}

StringRef explanation(StringRef Code) {
  return embeddedText((PageFolder + Code + ".md").str());
}

std::vector<StringRef> allCodes() {
  std::vector<StringRef> Codes;
  for (const EmbeddedFile &File : embeddedFiles())
    if (StringRef Name = File.Path;
        Name.consume_front(PageFolder) && Name.consume_back(".md"))
      Codes.push_back(Name);
  return Codes;
}

} // namespace texmigrate
