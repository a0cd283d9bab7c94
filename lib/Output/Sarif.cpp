// SARIF 2.1.0.

#include "Output/Formats.h"
#include "Support/Json.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
using llvm::json::Array;
using llvm::json::Object;

static std::string asUri(StringRef Path) {
  std::string Result = Path.starts_with("/") ? "file://" : "";
  for (const char C : Path)
    Result += llvm::isAlnum(C) || StringRef("/-._~").contains(C)
                  ? std::string(1, C)
                  : "%" + llvm::toHex(StringRef(&C, 1));
  return Result;
}

/// In a message, brackets make a link and braces a placeholder.
static std::string asMessage(StringRef Text) {
  std::string Result;
  for (const char C : asUtf8(Text))
    Result += C == '[' || C == ']'
                  ? std::string{'\\', C}
                  : std::string(C == '{' || C == '}' ? 2 : 1, C);
  return Result;
}

static Object locationOf(const Diagnostic &Next, StringRef Directory) {
  const StringRef Line = Next.SourceLine;
  const size_t Start = Next.Column - 1;
  const unsigned Column = utf16Length(Line.take_front(Start)) +
                          (Start - std::min(Start, Line.size())) + 1;
  const std::string Path = displayPath(Next.Path, Directory);
  Object Artifact{{"uri", asUri(Path)}};
  if (!StringRef(Path).starts_with("/"))
    Artifact["uriBaseId"] = "%SRCROOT%";
  return Object{
      {"physicalLocation",
       Object{{"artifactLocation", std::move(Artifact)},
              {"region",
               Object{{"startLine", Next.Line},
                      {"startColumn", Column},
                      {"endColumn", Column + utf16Length(Line.substr(
                                                 Start, Next.Length))}}}}}};
}

void printSarif(raw_ostream &OS, ArrayRef<Diagnostic> Diagnostics,
                StringRef Directory) {
  const std::vector<StringRef> Codes = allCodes();
  Array Rules, Results;
  for (const StringRef Code : Codes) {
    const StringRef Page = explanation(Code);
    const StringRef Summary = Page.split("\n\n").second.split("\n\n").first;
    Rules.push_back(Object{
        {"id", Code},
        {"shortDescription",
         Object{{"text", llvm::join(llvm::split(Summary, '\n'), " ")}}},
        {"help", Object{{"text", "Run: texmigrate explain " + Code.str()},
                        {"markdown", Page}}}});
  }
  for (const auto &[Next, Fingerprint] :
       llvm::zip(Diagnostics, fingerprints(Diagnostics, Directory)))
    Results.push_back(Object{
        {"ruleId", Next.Code},
        {"ruleIndex", llvm::find(Codes, Next.Code) - Codes.begin()},
        {"level", severityName(Next.Level)},
        {"message", Object{{"text", asMessage(Next.Message)}}},
        {"locations", Array{locationOf(Next, Directory)}},
        {"partialFingerprints", Object{{"texmigrate/v1", Fingerprint}}}});
  Object Run{{"tool", Object{{"driver", Object{{"name", "texmigrate"},
                                               {"version", TEXMIGRATE_VERSION},
                                               {"rules", std::move(Rules)}}}}},
             {"columnKind", "utf16CodeUnits"},
             {"results", std::move(Results)}};
  llvm::json::OStream(OS, 2).value(
      Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
             {"version", "2.1.0"},
             {"runs", Array{std::move(Run)}}});
  OS << '\n';
}

} // namespace texmigrate
