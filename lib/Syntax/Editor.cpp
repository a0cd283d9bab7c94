#include "Syntax/Editor.h"

namespace texmigrate {

void Editor::replace(FileId File, unsigned Offset, unsigned End,
                     const Twine &Text) {
  Edits[File].push_back({Offset, End - Offset, Text.str()});
}

void Editor::replace(FileId File, TokenRange Tokens, const Twine &Text) {
  replace(File, All[File][Tokens.First].Offset, All[File].end(Tokens.Last),
          Text);
  for (TokenId T = Tokens.First; T <= Tokens.Last; ++T)
    Gone.insert({File, T});
}

void Editor::insertFirst(FileId File, unsigned Offset, const Twine &Text) {
  Edits[File].insert(Edits[File].begin(), {Offset, 0, Text.str()});
}

void Editor::insertBefore(Place At, const Twine &Text) {
  replace(At.File, All.offset(At), All.offset(At), Text);
}

void Editor::insertAfter(Place At, const Twine &Text) {
  const unsigned End = All[At.File].end(At.Token);
  replace(At.File, End, End, Text);
}

static unsigned skipBlanks(StringRef Text, unsigned Offset) {
  return std::min(Text.find_first_not_of(" \t", Offset), Text.size());
}

void Editor::removeWord(Place At) {
  const Lexed &Code = All[At.File];
  replace(At.File, All.offset(At), skipBlanks(Code.Source, Code.end(At.Token)),
          "");
  Gone.insert(At);
}

void Editor::remove(FileId File, TokenRange Tokens) {
  const Lexed &Code = All[File];
  const StringRef Text = Code.Source;
  for (TokenId First = Tokens.First, Last = First; Last <= Tokens.Last;
       ++Last) {
    Gone.insert({File, Last});
    if (Last < Tokens.Last && Text.slice(Code.end(Last), Code[Last + 1].Offset)
                                  .trim(" \t\r\n\\")
                                  .empty())
      continue;
    unsigned Start = Code[First].Offset, End = Code.end(Last);
    if (startsLine({File, First})) {
      End = skipBlanks(Text, End);
      if (Text.slice(End, nextLineStart(Text, End)).trim().empty() &&
          !Code.macroAround(First)) {
        Start = lineStart(Text, Start);
        End = nextLineStart(Text, End);
      }
    }
    replace(File, Start, End, "");
    First = Last + 1;
  }
}

bool Editor::isGone(Place At) const { return Gone.contains(At); }

bool Editor::startsLine(Place At) const {
  const StringRef Text = All[At.File].Source;
  return skipBlanks(Text, lineStart(Text, All.offset(At))) == All.offset(At);
}

std::optional<unsigned> Editor::endOfLineAfter(Place At) const {
  const Lexed &Code = All[At.File];
  const unsigned From = Code.end(At.Token);
  const unsigned End =
      std::min(Code.Source.find_first_of("\r\n", From), Code.Source.size());
  const StringRef Rest = Code.Source.slice(From, End).trim();
  const bool OnlyComments =
      At.Token + 1 == Code.Tokens.size() || Code[At.Token + 1].Offset > End;
  if (Code[At.Token].Directive || !OnlyComments || Rest.ends_with("\\") ||
      (!Rest.empty() && !Rest.starts_with("//") && !Rest.ends_with("*/")))
    return std::nullopt;
  return End;
}

std::string Editor::newLineLike(Place At) const {
  const StringRef Text = All[At.File].Source;
  return (lineEndAt(Text, All.offset(At)) + indentAt(Text, All.offset(At)))
      .str();
}

void Editor::addStatementBefore(Place First, const Twine &Statement) {
  insertBefore(First,
               Statement + (startsLine(First) ? newLineLike(First) : " "));
}

void Editor::addStatementAfter(Place First, TokenId Semicolon,
                               const Twine &Statement) {
  if (const std::optional<unsigned> End =
          endOfLineAfter({First.File, Semicolon}))
    replace(First.File, *End, *End, newLineLike(First) + Statement);
  else
    insertAfter({First.File, Semicolon}, " " + Statement);
}

std::vector<FileId> Editor::files() const {
  const auto Keys = llvm::make_first_range(Edits);
  return {Keys.begin(), Keys.end()};
}

Expected<std::vector<FileChange>> Editor::finish() {
  std::vector<FileChange> Result;
  for (auto &[File, Collected] : Edits) {
    const SourceFile &Source = All.Files[File];
    Expected<std::vector<Edit>> Sorted = normalize(std::move(Collected));
    if (!Sorted || !Source.Editable)
      return makeError(
          "cannot convert '" + Source.Path + "': " +
          (Sorted ? "it is ignored, excluded or outside the given paths"
                  : toString(Sorted.takeError())));
    Result.push_back(
        {Source.Path, All.Files.text(File).str(), std::move(*Sorted)});
  }
  return Result;
}

} // namespace texmigrate
