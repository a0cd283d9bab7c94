#include "Output/Summary.h"
#include "Output/Formats.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace texmigrate {

std::string countOf(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string describeForm(const TextureReport &Of) {
  const std::string Shim = Of.WithoutShim ? " without the shim" : "";
  if (Of.Takes == Form::Parameter)
    return "parameter" + Shim;
  if (Of.Takes == Form::Global)
    return "global" + Shim + ", because " + Of.Reason;
  if (Of.Takes == Form::Member)
    return "member of its object";
  return "not converted" + (Of.Reason.empty() ? "" : ", because " + Of.Reason);
}

static void printBlockerCounts(raw_ostream &OS, const Conversion &Done) {
  struct Count {
    unsigned Fixable = 0, Others = 0;
    const BlockerReport *FirstOther = nullptr;
  };
  llvm::MapVector<StringRef, Count> ByTopic;
  for (const BlockerReport &Next : Done.Blockers) {
    Count &Of = ByTopic[Next.Found.Topic];
    if (Next.Found.isFixable())
      ++Of.Fixable;
    else if (!Of.Others++)
      Of.FirstOther = &Next;
  }
  if (!ByTopic.empty())
    OS << "Other CUDA 13 blockers:\n";
  for (const auto &[Topic, Of] : ByTopic) {
    OS << "  " << Topic << ": ";
    if (Of.Fixable)
      OS << Of.Fixable
         << (Done.FixesBlockers ? " fixed" : " that --fix-blockers fixes")
         << (Of.Others ? ", " : "");
    if (Of.Others)
      OS << Of.Others << " to fix by hand, from "
         << printable(Of.FirstOther->File) << ':' << Of.FirstOther->Line << ": "
         << printable(Of.FirstOther->Found.Advice);
    OS << '\n';
  }
}

/// A line for each changed build file, and what the fixes cost.
static void printFixes(raw_ostream &OS, const Conversion &Done) {
  constexpr size_t MostFiles = 20;
  std::map<StringRef, std::string> ByFile;
  llvm::SetVector<StringRef> Caveats;
  for (const BlockerReport &Next : Done.Blockers) {
    if (!Next.Found.Caveat.empty())
      Caveats.insert(Next.Found.Caveat);
    if (!Next.IsInBuildFile || !Next.Found.isFixable())
      continue;
    std::string &Line = ByFile[Next.File];
    Line += (Line.empty() ? "" : "; ") + Next.Found.title();
  }
  if (!ByFile.empty())
    OS << "Fixed in build files:\n";
  for (const auto &[Index, Entry] : llvm::enumerate(ByFile))
    if (Index < MostFiles)
      OS << "  " << printable(Entry.first) << ": " << printable(Entry.second)
         << '\n';
  if (ByFile.size() > MostFiles)
    OS << "  and " << countOf(ByFile.size() - MostFiles, "more file") << '\n';
  for (const StringRef Caveat : Caveats)
    OS << "note: " << Caveat << '\n';
}

void printSummary(raw_ostream &OS, const Conversion &Done) {
  size_t WhereWidth = 0, NameWidth = 0;
  for (const TextureReport &Next : Done.Textures) {
    WhereWidth = std::min<size_t>(std::max(WhereWidth, Next.Where.size()), 48);
    NameWidth = std::min<size_t>(std::max(NameWidth, Next.Name.size()), 24);
  }
  for (const TextureReport &Next : Done.Textures)
    OS << "  " << llvm::left_justify(printable(Next.Where), WhereWidth) << "  "
       << llvm::left_justify(printable(Next.Name), NameWidth) << "  "
       << printable(describeForm(Next)) << '\n';
  printBlockerCounts(OS, Done);
  if (Done.FixesBlockers)
    printFixes(OS, Done);
  for (const std::string &Next : Done.Advice)
    OS << "note: " << printable(Next) << '\n';
  for (const std::string &Next : Done.Warnings)
    OS << "warning: " << printable(Next) << '\n';

  const size_t Converted =
      llvm::count_if(Done.Textures, [](const TextureReport &T) {
        return T.Takes != Form::Refused;
      });
  const size_t Files = llvm::count_if(
      Done.Changes, [&](const FileChange &C) { return !Done.isPartOfShim(C); });
  const size_t Problems =
      llvm::count_if(Done.Diagnostics, [](const Diagnostic &D) {
        return D.Level != Severity::Note;
      });
  if (Done.Changes.empty() && !Problems)
    OS << "Nothing to convert";
  else if (Done.Textures.empty() && Done.FixesBlockers && Files)
    OS << "Changed " << countOf(Files, "file");
  else
    OS << "Converted " << Converted << " of "
       << countOf(Done.Textures.size(), "texture") << " in "
       << countOf(Files, "file");
  if (Problems)
    OS << "; " << countOf(Problems, "place")
       << " left for you (see `texmigrate explain CODE`)";
  OS << ".\n";
}

} // namespace texmigrate
