#include "Output/Summary.h"
#include "Output/Formats.h"
#include "Support/Paths.h"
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
  return Of.Takes == Form::Member ? "member of its object" : "not converted";
}

static void printBlockers(raw_ostream &OS, ArrayRef<BlockerCount> Blockers,
                          bool Fixed) {
  if (!Blockers.empty())
    OS << "Other CUDA 13 blockers:\n";
  for (const BlockerCount &Next : Blockers) {
    OS << "  " << Next.Topic << ": ";
    if (Next.Fixable)
      OS << Next.Fixable << (Fixed ? " fixed" : " that --fix-blockers fixes")
         << (Next.Others ? ", " : "");
    if (Next.Others)
      OS << Next.Others << " to fix by hand, from "
         << printable(Next.FirstOther) << ": " << Next.Advice;
    OS << '\n';
  }
}

void printSummary(raw_ostream &OS, const Conversion &Done,
                  BlockerHandling Blockers) {
  size_t WhereWidth = 0, NameWidth = 0;
  for (const TextureReport &Next : Done.Textures) {
    WhereWidth = std::min<size_t>(std::max(WhereWidth, Next.Where.size()), 48);
    NameWidth = std::min<size_t>(std::max(NameWidth, Next.Name.size()), 24);
  }
  for (const TextureReport &Next : Done.Textures)
    OS << "  " << llvm::left_justify(printable(Next.Where), WhereWidth) << "  "
       << llvm::left_justify(printable(Next.Name), NameWidth) << "  "
       << printable(describeForm(Next)) << '\n';
  printBlockers(OS, Done.Blockers, Blockers == BlockerHandling::Fix);
  for (const std::string &Next : Done.Advice)
    OS << "note: " << printable(Next) << '\n';

  const size_t Converted =
      llvm::count_if(Done.Textures, [](const TextureReport &T) {
        return T.Takes != Form::Refused;
      });
  const size_t Files = llvm::count_if(Done.Changes, [&](const FileChange &C) {
    return !isWithin(C.Path, Done.ShimFolder);
  });
  const size_t Problems =
      llvm::count_if(Done.Diagnostics, [](const Diagnostic &D) {
        return D.Level != Severity::Note;
      });
  if (Done.Changes.empty() && !Problems)
    OS << "Nothing to convert";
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
