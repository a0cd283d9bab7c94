#include "Style/Tidy.h"

namespace texmigrate {

/// The tokens that start a line, by the `(` or `<` before them.
static std::map<TokenId, std::vector<TokenId>>
findBrokenLists(const Draft &File) {
  const Lexed &Code = File.Code;
  std::map<TokenId, std::vector<TokenId>> Lists;
  for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size())) {
    if (const TokenId Open = Code[T].Bracket;
        Code.is(Open, "(") && File.startsLine(T) && !File.startsLine(Open + 1))
      Lists[Open].push_back(T);
    if (const TokenId Close = Code.is(T, "<") && File.isEdited(File.lineOf(T))
                                  ? Code.closingAngle(T)
                                  : 0;
        Close && !File.startsLine(T + 1))
      for (const TokenRange Item : Code.items(T, Close, true))
        if (Item && File.startsLine(Item.First))
          Lists[T].push_back(Item.First);
  }
  return Lists;
}

std::vector<Edit> realignLists(const Draft &File, const Habits &Way) {
  const Lexed &Code = File.Code;
  auto ColumnIn = [&](StringRef Text, unsigned Offset) {
    return int(
        widthOf(Text.slice(lineStart(Text, Offset), Offset), Way.TabWidth));
  };
  std::map<unsigned, int> Shifts; // By line.
  std::vector<Edit> Layout;
  for (auto &[Open, Starts] : findBrokenLists(File)) {
    const OffsetMap::Moved Old = File.Moves.back(Code[Open].Offset);
    const auto Outer = Shifts.find(File.lineOf(Open));
    if (!Old.IsKept ||
        (Outer == Shifts.end() && !File.isEdited(File.lineOf(Open))))
      continue;
    const int Was = ColumnIn(File.Before, File.Before.find_first_not_of(
                                              " \t", Old.Offset + 1)),
              Shift = ColumnIn(File.Text, Code[Open + 1].Offset) - Was +
                      (Outer == Shifts.end() ? 0 : Outer->second);
    std::erase_if(Starts, [&](TokenId T) {
      return indentAt(File.Text, Code[T].Offset).end() !=
                 File.Text.data() + Code[T].Offset ||
             ColumnIn(File.Text, Code[T].Offset) != Was;
    });
    const bool CanMove = llvm::all_of(Starts, [&](TokenId T) {
      const StringRef Indent = indentAt(File.Text, Code[T].Offset);
      const unsigned Width =
          widthOf(File.line(File.lineOf(T)).rtrim(" \\"), Way.TabWidth);
      return Shift < 0 ? int(Indent.size() - Indent.rtrim(' ').size()) >= -Shift
                       : !Way.Limit || Width > Way.Limit ||
                             Width + Shift <= Way.Limit;
    });
    if (!Shift || !CanMove)
      continue;
    for (const TokenId T : Starts) {
      const unsigned Removed = std::max(-Shift, 0);
      Layout.push_back({Code[T].Offset - Removed, Removed,
                        std::string(std::max(Shift, 0), ' ')});
      Shifts[File.lineOf(T)] = Shift;
    }
  }
  return Layout;
}

std::vector<Edit> closeGaps(const Draft &File) {
  auto IsOldBlank = [&](unsigned Line) {
    return File.line(Line).trim().empty() &&
           !File.isNew(File.Lines.startOf(Line));
  };
  auto OldStart = [&](unsigned Line) {
    return File.Moves.back(File.Lines.startOf(Line)).Offset;
  };
  std::vector<Edit> Layout;
  for (unsigned Line = 1; Line < File.Lines.lineOf(File.Text.size()); ++Line)
    if (IsOldBlank(Line - 1) && IsOldBlank(Line) &&
        nextLineStart(File.Before, OldStart(Line - 1)) != OldStart(Line)) {
      const unsigned Start = File.Lines.startOf(Line),
                     End = File.Lines.startOf(Line + 1);
      Layout.push_back({Start, End - Start, ""});
    }
  return Layout;
}

} // namespace texmigrate
