#include "Scan/Suppressions.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// The suppressed lines, from 1, as inclusive ranges.
static std::vector<std::pair<unsigned, unsigned>>
suppressedLines(StringRef Text) {
  constexpr llvm::StringLiteral Mark = "texmigrate:";
  std::vector<std::pair<unsigned, unsigned>> Result;
  std::optional<LineTable> Lines;
  unsigned OffSince = 0;
  for (size_t At = Text.find(Mark); At != StringRef::npos;
       At = Text.find(Mark, At + 1)) {
    const StringRef Before = Text.take_front(At).rtrim(" \t");
    if (llvm::none_of(
            std::array{"//", "/*", "#", "%", "--"},
            [&](StringRef Opener) { return Before.ends_with(Opener); }))
      continue;
    const StringRef Verb =
        Text.substr(At + Mark.size()).ltrim(' ').take_while([](char C) {
          return llvm::isAlpha(C) || C == '-';
        });
    const unsigned Line = (Lines ? *Lines : Lines.emplace(Text)).lineOf(At) + 1;
    if (Verb == "ignore")
      Result.emplace_back(Line, Line);
    else if (Verb == "ignore-next-line")
      Result.emplace_back(Line + 1, Line + 1);
    else if (Verb == "off" && !OffSince)
      OffSince = Line;
    else if (Verb == "on" && OffSince)
      Result.emplace_back(std::exchange(OffSince, 0), Line);
  }
  if (OffSince)
    Result.emplace_back(OffSince, ~0U);
  return Result;
}

void applySuppressions(Sources &All, std::vector<Diagnostic> &Diagnostics) {
  llvm::StringMap<std::vector<std::pair<unsigned, unsigned>>> ByPath;
  llvm::erase_if(Diagnostics, [&](const Diagnostic &Next) {
    const auto [Known, IsNew] = ByPath.try_emplace(Next.Path);
    if (const std::optional<FileId> File =
            IsNew ? All.Files.find(Next.Path) : std::nullopt)
      Known->second = suppressedLines(All.Files.text(*File));
    return llvm::any_of(Known->second, [&](auto Range) {
      return Range.first <= Next.Line && Next.Line <= Range.second;
    });
  });
}

} // namespace texmigrate
