// A line that another platform compiles too stands twice afterwards: as it was
// under that platform's condition, and converted under #else.

#include "Rewrite/Emitter.h"

namespace texmigrate {

namespace {

/// Whole lines.
struct Block {
  unsigned Start, End;
  std::vector<Conjunction> Others;
};

} // namespace

/// A directive can go neither into a macro, nor into a macro's arguments, nor
/// into a comment.
static Block linesAround(const Lexed &Code, const Edit &Change,
                         TokenId Anchor) {
  TokenRange Kept{Anchor, Anchor};
  while (Code[Kept.First].Bracket)
    Kept.First = Code[Kept.First].Bracket;
  Kept.Last =
      Code.isAny(Kept.First, {"(", "["}) ? Code.closing(Kept.First) : Anchor;
  if (Code[Anchor].Directive)
    Kept = Code.directiveOf(Anchor).Tokens;
  else if (!Kept.Last ||
           llvm::any_of(llvm::seq(Kept.First, Kept.Last),
                        [&](TokenId T) { return Code[T].Directive; }))
    Kept = {Anchor, Anchor};
  const StringRef Text = Code.Source;
  Block Result{
      unsigned(
          lineStart(Text, std::min(Change.Offset, Code[Kept.First].Offset))),
      unsigned(nextLineStart(
          Text, std::max(Change.Offset + Change.Length - bool(Change.Length),
                         Code.end(Kept.Last))))};
  for (const StringRef Comment : Code.Comments) {
    const unsigned Start = Comment.begin() - Text.begin(),
                   End = Start + Comment.size();
    if (Start < Result.Start && End > Result.Start)
      Result.Start = lineStart(Text, Start);
    if (Start < Result.End && End > Result.End)
      Result.End = nextLineStart(Text, End);
  }
  return Result;
}

static std::vector<Block> sharedBlocks(const Emitter &Out, FileId File) {
  const Lexed &Code = Out.All[File];
  std::vector<Block> Blocks;
  for (const Edit &Change : Out.Edits.of(File)) {
    // An insertion at the end of a line belongs to the token before it.
    TokenId Anchor = Code.tokenAt(Change.Offset);
    if (!Anchor ||
        Code[Anchor].Offset >= nextLineStart(Code.Source, Change.Offset))
      Anchor = (Anchor ? Anchor : Code.Tokens.size()) - 1;
    if (std::vector<Conjunction> Others =
            Out.Found.Others->sharedUnder({File, Anchor});
        !Others.empty())
      Blocks.emplace_back(linesAround(Code, Change, Anchor)).Others =
          std::move(Others);
  }
  llvm::sort(Blocks,
             [](const Block &A, const Block &B) { return A.Start < B.Start; });
  std::vector<Block> Joined;
  for (Block &Next : Blocks) {
    Block *Last = Joined.empty() ? nullptr : &Joined.back();
    const bool Continues = Last && Last->Others == Next.Others &&
                           Code[Code.tokenAt(Last->End)].Offset >= Next.Start;
    if (!Continues && !(Last && Next.Start < Last->End)) {
      Joined.push_back(std::move(Next));
      continue;
    }
    Last->End = std::max(Last->End, Next.End);
    llvm::append_range(Last->Others, Next.Others);
    sortUnique(Last->Others);
  }
  return Joined;
}

void keepForOtherPlatforms(Emitter &Out) {
  for (const FileId File : Out.Edits.files()) {
    const StringRef Text = Out.All[File].Source;
    for (const Block &Next : sharedBlocks(Out, File)) {
      const std::string LineEnd = lineEndAt(Text, Next.Start).str();
      const StringRef Lines = Text.slice(Next.Start, Next.End);
      const std::string Missing = Lines.ends_with(LineEnd) ? "" : LineEnd;
      std::string Opening;
      for (const Conjunction &Test : Next.Others)
        Opening += (Opening.empty() ? "#if " : "#elif ") +
                   spellCondition(Test) + LineEnd + Lines.str() + Missing;
      Out.Edits.insertFirst(File, Next.Start, Opening + "#else" + LineEnd);
      Out.Edits.replace(File, Next.End, Next.End, Missing + "#endif" + LineEnd);
    }
  }
}

} // namespace texmigrate
