#include "Scan/Suppressions.h"
#include "Support/Edit.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

constexpr llvm::StringLiteral Mark = "texmigrate:";

static bool isInComment(const Lexed &Code, size_t Offset) {
  const char *At = Code.Source.data() + Offset;
  const auto Comment = llvm::partition_point(
      Code.Comments, [&](StringRef Text) { return Text.end() <= At; });
  return Comment != Code.Comments.end() && Comment->begin() <= At;
}

/// Whether a quote is open after `Line`, and is closed in `Rest`.
static bool isInQuotes(StringRef Line, StringRef Rest) {
  char Open = 0;
  for (size_t I = 0; I < Line.size(); ++I)
    if (Line[I] == '\\')
      ++I;
    else if (Line[I] == Open)
      Open = 0;
    else if (!Open && (Line[I] == '"' || Line[I] == '\''))
      Open = Line[I];
  return Open && Rest.contains(Open);
}

// How far the mark at `At` can reach; nothing if it is only text. A string of
// many lines may hold a kernel, whose own comments are the only way to silence
// one of its lines. They reach no further than the string.

static std::optional<size_t> reachInCode(const Lexed &Code, size_t At) {
  if (isInComment(Code, At))
    return Code.Source.size();
  const TokenId Around = Code.tokenAt(At);
  if (Code.text(Around).split('"').first.ends_with("R") &&
      Code.text(Around).contains('\n'))
    return Code.end(Around);
  return std::nullopt;
}

static std::optional<size_t> reachInScript(StringRef Text, size_t At) {
  if (isInQuotes(Text.slice(lineStart(Text, At), At),
                 Text.slice(At, nextLineStart(Text, At))))
    return std::nullopt;
  for (const StringRef Quotes : {R"(""")", "'''"})
    if (Text.take_front(At).count(Quotes) % 2)
      return std::min(Text.find(Quotes, At), Text.size());
  return Text.size();
}

Suppressions::Stretches Suppressions::findStretches(FileId File) {
  const StringRef Text = All.Files.text(File);
  const bool IsCode =
      isCFamily(All.Files[File].Kind) && !All.Files[File].IsTemplate;
  std::vector<std::pair<size_t, size_t>> Silenced;
  std::map<size_t, size_t> OffSince; // By reach.
  for (size_t At = Text.find(Mark); At != StringRef::npos;
       At = Text.find(Mark, At + 1)) {
    const StringRef Before = Text.take_front(At).rtrim(" \t");
    if (llvm::none_of(
            std::array{"//", "/*", "/**", "#", "%", "--"},
            [&](StringRef Opener) { return Before.ends_with(Opener); }))
      continue;
    const std::optional<size_t> Reach =
        IsCode ? reachInCode(All[File], At) : reachInScript(Text, At);
    if (!Reach)
      continue;
    const StringRef Verb =
        Text.substr(At + Mark.size()).ltrim(" \t").take_while([](char C) {
          return llvm::isAlpha(C) || C == '-';
        });
    const size_t Start = lineStart(Text, At),
                 End = std::min(nextLineStart(Text, At), *Reach);
    if (Verb == "ignore")
      Silenced.emplace_back(Start, End);
    else if (Verb == "ignore-next-line")
      Silenced.emplace_back(End, std::min(nextLineStart(Text, End), *Reach));
    else if (Verb == "off")
      OffSince.try_emplace(*Reach, Start);
    else if (Verb == "on" && OffSince.contains(*Reach))
      Silenced.emplace_back(OffSince.extract(*Reach).mapped(), End);
  }
  for (const auto &[Reach, Start] : OffSince)
    Silenced.emplace_back(Start, Reach);

  llvm::sort(Silenced);
  Stretches Result;
  for (const auto &[Start, End] : Silenced)
    if (Result.empty() || Result.rbegin()->second < Start)
      Result.emplace(Start, End);
    else
      Result.rbegin()->second = std::max(Result.rbegin()->second, End);
  return Result;
}

bool Suppressions::isSuppressed(FileId File, size_t Offset) {
  const auto [Known, IsNew] = ByFile.try_emplace(File);
  if (IsNew)
    Known->second = findStretches(File);
  const auto After = Known->second.upper_bound(Offset);
  return After != Known->second.begin() && Offset < std::prev(After)->second;
}

void applySuppressions(Sources &All, std::vector<Diagnostic> &Diagnostics) {
  Suppressions Comments(All);
  llvm::erase_if(Diagnostics, [&](const Diagnostic &Next) {
    const std::optional<FileId> File = All.Files.find(Next.Path);
    return File && Comments.isSuppressed(*File, Next.Offset);
  });
}

} // namespace texmigrate
