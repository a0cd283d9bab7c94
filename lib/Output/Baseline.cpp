#include "Output/Baseline.h"
#include "Output/Formats.h"
#include "Project/FileKind.h"
#include "Support/Json.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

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

static BaselineEntry withoutComments(BaselineEntry Entry) {
  const bool IsScript = kindOfFile(Entry.File) == FileKind::Script;
  std::string Code;
  bool InString = false;
  for (StringRef Rest = Entry.Text; !Rest.empty();) {
    if (!InString && (Rest.starts_with("//") ||
                      (IsScript && !Code.empty() && Rest.starts_with("#"))))
      break;
    if (!InString && Rest.consume_front("/*")) {
      Rest = Rest.split("*/").second;
      continue;
    }
    InString ^= Rest.front() == '"';
    const size_t Length = InString && Rest.front() == '\\' ? 2 : 1;
    Code += Rest.take_front(Length);
    Rest = Rest.substr(Length);
  }
  Entry.Text = std::move(Code);
  return Entry;
}

Baseline subtractBaseline(std::vector<Diagnostic> &Diagnostics,
                          Baseline Accepted, StringRef Directory) {
  // An entry whose file is gone is filed under no name. It stands for the same
  // line in any file that the baseline does not know.
  llvm::StringSet<> Present;
  std::multimap<BaselineEntry, Baseline::iterator> Open;
  for (auto Entry = Accepted.begin(); Entry != Accepted.end(); ++Entry) {
    BaselineEntry Key = withoutComments(Entry->first);
    if (Present.contains(Key.File) ||
        llvm::sys::fs::exists(joinPath(Directory, Key.File)))
      Present.insert(Key.File);
    else
      Key.File.clear();
    Open.emplace(std::move(Key), Entry);
  }
  llvm::erase_if(Diagnostics, [&](const Diagnostic &Next) {
    if (Next.Level == Severity::Note)
      return false;
    BaselineEntry Key = withoutComments(entryOf(Next, Directory));
    if (!Present.contains(Key.File))
      Key.File.clear();
    const auto Match = Open.find(Key);
    if (Match == Open.end())
      return false;
    if (--Match->second->second == 0) {
      Accepted.erase(Match->second);
      Open.erase(Match);
    }
    return true;
  });
  return Accepted;
}

} // namespace texmigrate
