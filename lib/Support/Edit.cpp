#include "Support/Edit.h"

namespace texmigrate {

static size_t byteOrderMarkSize(StringRef Text) {
  return Text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

std::string FileChange::after() const {
  const StringRef Text = Before ? StringRef(*Before) : "";
  std::string Result;
  size_t Copied = 0;
  for (const Edit &Next : Edits) {
    Result += Text.slice(Copied, Next.Offset);
    Result += Next.Text;
    Copied = Next.Offset + Next.Length;
  }
  return Result += Text.substr(Copied);
}

Expected<std::vector<Edit>> normalize(std::vector<Edit> Edits) {
  llvm::stable_sort(Edits, [](const Edit &A, const Edit &B) {
    return std::pair(A.Offset, A.Length) < std::pair(B.Offset, B.Length);
  });
  std::vector<Edit> Result;
  auto SamePlace = Edits.begin();
  for (auto Next = Edits.begin(); Next != Edits.end(); ++Next) {
    if (SamePlace->Offset != Next->Offset)
      SamePlace = Next;
    if (std::find(SamePlace, Next, *Next) != Next)
      continue;
    const unsigned End =
        Result.empty() ? 0 : Result.back().Offset + Result.back().Length;
    if (Next->Offset < End)
      return makeError("two edits overlap at byte " + Twine(Next->Offset));
    if (Result.empty() || Next->Offset > End) {
      Result.push_back(*Next);
    } else {
      Result.back().Length += Next->Length;
      Result.back().Text += Next->Text;
    }
  }
  return Result;
}

StringRef lineEndAt(StringRef Text, size_t Offset) {
  size_t End = Text.find_first_of("\r\n", Offset);
  if (End == StringRef::npos)
    End = Text.find_last_of("\r\n");
  if (End == StringRef::npos)
    return "\n";
  if (Text.substr(End).starts_with("\r\n") ||
      Text.take_front(End + 1).ends_with("\r\n"))
    return "\r\n";
  return Text.substr(End, 1);
}

size_t lineStart(StringRef Text, size_t Offset) {
  const size_t End = Text.take_front(Offset).find_last_of("\r\n");
  return End == StringRef::npos ? byteOrderMarkSize(Text) : End + 1;
}

size_t nextLineStart(StringRef Text, size_t Offset) {
  const size_t End = Text.find_first_of("\r\n", Offset);
  return End == StringRef::npos
             ? Text.size()
             : End + (Text.substr(End).starts_with("\r\n") ? 2 : 1);
}

StringRef indentAt(StringRef Text, size_t Offset) {
  return Text.substr(lineStart(Text, Offset)).take_while([](char C) {
    return C == ' ' || C == '\t';
  });
}

LineTable::LineTable(StringRef Text)
    : Starts{unsigned(byteOrderMarkSize(Text))}, Size(Text.size()) {
  for (size_t I = 0; I < Text.size(); ++I)
    if (Text[I] == '\n' ||
        (Text[I] == '\r' && (I + 1 == Text.size() || Text[I + 1] != '\n')))
      Starts.push_back(I + 1);
}

unsigned LineTable::lineOf(size_t Offset) const {
  return std::upper_bound(Starts.begin() + 1, Starts.end(), Offset) -
         Starts.begin() - 1;
}

size_t LineTable::startOf(unsigned Line) const {
  return Line < Starts.size() ? Starts[Line] : Size;
}

} // namespace texmigrate
