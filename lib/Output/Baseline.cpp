#include "Output/Baseline.h"
#include "Output/Formats.h"
#include "Support/Json.h"
#include "Support/Paths.h"

namespace texmigrate {

constexpr int FormatVersion = 1;

static BaselineEntry entryOf(const Diagnostic &Next, StringRef Directory) {
  return {asUtf8(relativePath(Next.Path, Directory)), Next.Code.str(),
          condensedLine(Next)};
}

Baseline makeBaseline(ArrayRef<Diagnostic> Diagnostics, StringRef Directory) {
  Baseline Result;
  for (const Diagnostic &Next : Diagnostics)
    if (Next.Level != Severity::Note)
      ++Result[entryOf(Next, Directory)];
  return Result;
}

std::string formatBaseline(const Baseline &Entries) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  llvm::json::OStream Json(OS, 2);
  Json.object([&] {
    Json.attribute("version", FormatVersion);
    Json.attributeArray("findings", [&] {
      for (const auto &[Entry, Count] : Entries)
        Json.value(llvm::json::Object{{"file", Entry.File},
                                      {"code", Entry.Code},
                                      {"text", Entry.Text},
                                      {"count", Count}});
    });
  });
  return Text + "\n";
}

Expected<Baseline> parseBaseline(StringRef Text) {
  Expected<llvm::json::Value> Json = parseJson(Text);
  if (!Json)
    return Json.takeError();
  llvm::json::Path::Root Root("the baseline");
  llvm::json::ObjectMapper Top(*Json, Root);
  int Version = 0;
  if (!Top || !Top.map("version", Version))
    return Root.getError();
  if (Version != FormatVersion)
    return makeError("version " + Twine(Version) +
                     " is unknown; this texmigrate reads version " +
                     Twine(FormatVersion));
  const llvm::json::Array *Findings = Json->getAsObject()->getArray("findings");
  if (!Findings)
    return makeError("it has no list of findings");
  Baseline Result;
  for (const auto &[Index, Finding] : llvm::enumerate(*Findings)) {
    BaselineEntry Entry;
    int Count = 0;
    llvm::json::ObjectMapper Fields(Finding, Root);
    if (!Fields || !Fields.map("file", Entry.File) ||
        !Fields.map("code", Entry.Code) || !Fields.map("text", Entry.Text) ||
        !Fields.map("count", Count) || Count < 1)
      return makeError("finding " + Twine(Index + 1) +
                       " needs a file, a code, a text and a count");
    Result[Entry] += Count;
  }
  return Result;
}

Baseline subtractBaseline(std::vector<Diagnostic> &Diagnostics,
                          Baseline Accepted, StringRef Directory) {
  llvm::erase_if(Diagnostics, [&](const Diagnostic &Next) {
    const auto Entry = Next.Level == Severity::Note
                           ? Accepted.end()
                           : Accepted.find(entryOf(Next, Directory));
    if (Entry == Accepted.end())
      return false;
    if (--Entry->second == 0)
      Accepted.erase(Entry);
    return true;
  });
  return Accepted;
}

} // namespace texmigrate
