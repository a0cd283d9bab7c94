#include "Engine/NetChange.h"
#include "Style/Draft.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace texmigrate {

static std::string tokensOf(const std::string &Text) {
  const Lexed Code(Text);
  std::string Result;
  for (const TokenId T : llvm::seq(Code.Tokens.size()))
    Result += Code.text(T);
  return Code.TooDeep ? Text : Result;
}

/// Drops the edits that only put back what they took out, in another layout or
/// at the other side of a comma or comment.
static void dropIdleEdits(FileChange &Change) {
  constexpr size_t MostInARun = 8, WidestGap = 400;
  const StringRef Text = Change.Before ? StringRef(*Change.Before) : "";
  auto IdleRunAt = [&](ArrayRef<Edit> Edits) -> size_t {
    std::string New;
    unsigned End = Edits.front().Offset;
    for (const auto &[Index, Next] :
         llvm::enumerate(Edits.take_front(MostInARun))) {
      if (Next.Offset > End + WidestGap)
        break;
      New += Text.slice(End, Next.Offset).str() + Next.Text;
      End = Next.Offset + Next.Length;
      if (tokensOf(New) ==
          tokensOf(Text.slice(Edits.front().Offset, End).str()))
        return Index + 1;
    }
    return 0;
  };
  std::vector<Edit> Kept;
  for (ArrayRef<Edit> Rest = Change.Edits; !Rest.empty();) {
    const size_t Idle = IdleRunAt(Rest);
    if (!Idle)
      Kept.push_back(Rest.front());
    Rest = Rest.drop_front(std::max<size_t>(Idle, 1));
  }
  Change.Edits = std::move(Kept);
}

bool isTouched(ArrayRef<Edit> Edits, unsigned Start, unsigned End) {
  const auto *Next = llvm::partition_point(
      Edits, [&](const Edit &E) { return E.Offset + E.Length <= Start; });
  return Next != Edits.end() && Next->Offset < End;
}

/// Where a name that was undone stands afterwards. Edits that touch are
/// joined, so the name may be only a part of one.
static Edit undoneName(const FileChange &Undo, const Edit &Name) {
  const Edit &Joined = *std::prev(llvm::partition_point(
      Undo.Edits, [&](const Edit &E) { return E.Offset <= Name.Offset; }));
  const unsigned Start = OffsetMap(Undo.Edits).forward(Name.Offset).Offset +
                         Joined.Text.find(Name.Text);
  return {Start, unsigned(Name.Text.size()),
          Undo.Before.value_or("").substr(Name.Offset, Name.Length)};
}

Expected<FileChange> netChange(FileChange Undo, ArrayRef<Edit> Names,
                               ArrayRef<Edit> Redo) {
  std::vector<Edit> Later = Redo.vec();
  for (const Edit &Name : Names)
    if (Edit Back = undoneName(Undo, Name);
        !isTouched(Redo, Back.Offset, Back.Offset + Back.Length))
      Later.push_back(std::move(Back));
  if (Error Failure = normalize(std::move(Later)).moveInto(Later))
    return Failure;
  addLayout(Undo, Later);
  dropIdleEdits(Undo);
  return Undo;
}

std::optional<unsigned> lineOfLostComment(const FileChange &Change,
                                          ArrayRef<StringRef> Handles) {
  const std::string Before = Change.Before.value_or(""), After = Change.after();
  const Lexed Old(Before), New(After);
  std::multiset<StringRef> Kept(New.Comments.begin(), New.Comments.end());
  for (const StringRef Comment : Old.Comments) {
    const unsigned Offset = Comment.begin() - Before.data();
    StringRef Word = Comment;
    const bool IsName = Word.consume_front("/*") && Word.consume_back("*/") &&
                        llvm::is_contained(Handles, Word);
    if (const auto Same = Kept.find(Comment); Same != Kept.end())
      Kept.erase(Same);
    else if (!IsName)
      return LineTable(Before).lineOf(Offset) + 1;
  }
  return std::nullopt;
}

std::optional<unsigned> lineOfRepeatedHandle(const FileChange &Change,
                                             StringRef Handle) {
  const std::string Before = Change.Before.value_or(""), After = Change.after(),
                    Taken = Handle.str() + ".object(";
  const Lexed Old(Before);
  const OffsetMap Moves(Change.Edits);
  auto CountIn = [&](StringRef List) {
    return llvm::count_if(llvm::seq(List.size()), [&](size_t At) {
      return List.substr(At).starts_with(Taken) &&
             (!At || !clang::isAsciiIdentifierContinue(List[At - 1]));
    });
  };
  for (const TokenId T : llvm::seq<TokenId>(Old.Tokens.size())) {
    const TokenId Open = Old[T].Bracket;
    if (!Old.is(T, Handle) || !Old.is(Old.prev(Open), ">>>") ||
        !Old.Source.substr(Old[T].Offset).starts_with(Taken))
      continue;
    const unsigned Start = Old[Open].Offset, End = Old.end(Old.closing(Open));
    if (CountIn(StringRef(After).slice(Moves.forward(Start).Offset,
                                       Moves.forward(End - 1).Offset)) >
        CountIn(Old.Source.slice(Start, End)))
      return LineTable(Before).lineOf(Start) + 1;
  }
  return std::nullopt;
}

} // namespace texmigrate
