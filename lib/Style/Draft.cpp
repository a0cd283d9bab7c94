#include "Style/Draft.h"
#include "clang/Tooling/Core/Replacement.h"
#include "llvm/ADT/DenseSet.h"

namespace texmigrate {

static StringRef lineFrom(StringRef Text, size_t Start) {
  return Text.slice(Start, Text.find_first_of("\r\n", Start));
}

Draft::Draft(const FileChange &Change)
    : Before(Change.Before ? StringRef(*Change.Before) : ""),
      Text(Change.after()), Code(Text), Lines(Text), Moves(Change.Edits),
      Edited(Lines.lineOf(Text.size()) + 1) {
  llvm::DenseSet<StringRef> OldLines = {""};
  for (size_t At = lineStart(Before, 0); At < Before.size();
       At = nextLineStart(Before, At))
    OldLines.insert(lineFrom(Before, At));
  for (const unsigned Line : llvm::seq(Edited.size()))
    Edited[Line] = !OldLines.contains(line(Line));
}

StringRef Draft::line(unsigned Line) const {
  return lineFrom(Text, Lines.startOf(Line));
}

StringRef Draft::oldLine(unsigned Line) const {
  return lineFrom(Before,
                  lineStart(Before, Moves.back(Lines.startOf(Line)).Offset));
}

bool Draft::keepsMeaning(ArrayRef<Edit> Layout) const {
  const std::string LaidOut = FileChange{"", Text, Layout.vec()}.after();
  const Lexed Result(LaidOut);
  return Result.Comments == Code.Comments &&
         Result.Tokens.size() == Code.Tokens.size() &&
         llvm::all_of(llvm::seq<TokenId>(Code.Tokens.size()), [&](TokenId T) {
           return Result.text(T) == Code.text(T) &&
                  Result[T].Directive == Code[T].Directive;
         });
}

static clang::tooling::Replacements asReplacements(ArrayRef<Edit> Edits) {
  clang::tooling::Replacements Result;
  for (const Edit &Next : Edits)
    llvm::cantFail(Result.add({"", Next.Offset, Next.Length, Next.Text}));
  return Result;
}

void addLayout(FileChange &Change, ArrayRef<Edit> Layout) {
  std::vector<Edit> Merged;
  for (const clang::tooling::Replacement &Next :
       asReplacements(Change.Edits).merge(asReplacements(Layout)))
    Merged.push_back(
        {Next.getOffset(), Next.getLength(), Next.getReplacementText().str()});
  Change.Edits = llvm::cantFail(normalize(std::move(Merged)));
}

unsigned widthOf(StringRef Text, unsigned TabWidth) {
  unsigned Width = 0;
  for (const unsigned char Byte : Text)
    if (Byte == '\t')
      Width += TabWidth - (Width % TabWidth);
    else if ((Byte & 0xC0) != 0x80) // Not the rest of a UTF-8 character.
      ++Width;
  return Width;
}

} // namespace texmigrate
