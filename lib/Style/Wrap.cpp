#include "Style/Wrap.h"
#include "llvm/ADT/DenseMap.h"

namespace texmigrate {

constexpr std::array<unsigned, 3> UsualLimits = {80, 100, 120};
/// A limit holds in spite of one longer line among this many.
constexpr unsigned LinesPerException = 40;
/// What a list needs beside its bracket for going on there: a handle's width.
constexpr unsigned RoomForItem = 36;

/// Such a line can grow past the limit in a conversion, so it says nothing
/// about the limit.
static bool isAboutTextures(StringRef Line) {
  return llvm::any_of(std::array{"texshim", "texture<", "surface<", "cudaBind",
                                 "Reference", "tex1D", "tex2D", "tex3D",
                                 "texCube", "surf1D", "surf2D", "surf3D",
                                 "surfCube"},
                      [&](StringRef Word) { return Line.contains(Word); });
}

static StringRef textBefore(StringRef Text, unsigned Offset) {
  return Text.slice(lineStart(Text, Offset), Offset);
}

static bool followsComma(const Lexed &Code, TokenId T) {
  return Code.is(T - 1, ",") && Code.is(Code[T - 1].Bracket, "(") &&
         Code[T].Directive == Code[T - 1].Directive && Code.isCode(T - 1);
}

/// The widths of the lines of code, without the comments at their ends.
static std::vector<unsigned> codeWidths(const Lexed &Code, unsigned TabWidth) {
  const LineTable Lines(Code.Source);
  std::vector<unsigned> Widths;
  for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size())) {
    const unsigned Line = Lines.lineOf(Code.end(T));
    if (T + 1 < Code.Tokens.size() &&
        Code[T + 1].Offset < Lines.startOf(Line + 1))
      continue;
    const StringRef Text = Code.Source.slice(Lines.startOf(Line), Code.end(T));
    if (!Code[T].Directive && !isAboutTextures(Text))
      Widths.push_back(widthOf(Text, TabWidth));
  }
  return Widths;
}

static bool keepTo(ArrayRef<unsigned> Widths, unsigned Limit) {
  return size_t(llvm::count_if(Widths, [&](unsigned W) {
           return W > Limit;
         })) <= Widths.size() / LinesPerException;
}

bool keepsTo(const Lexed &Code, unsigned Limit, unsigned TabWidth) {
  return keepTo(codeWidths(Code, TabWidth), Limit);
}

Habits habitsOf(const Lexed &Code) {
  Habits Way;
  const StringRef Text = Code.Source;
  Way.Step = Text.count("\n\t") > Text.count("\n  ") ? "\t" : "    ";
  int AlignedLead = 0;
  bool BreaksEarly = false;
  for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size())) {
    if (!followsComma(Code, T) || Code[T].Directive ||
        !Text.slice(Code.end(T - 1), Code[T].Offset).contains('\n'))
      continue;
    auto ColumnOf = [&](TokenId At) {
      return widthOf(textBefore(Text, Code[At].Offset), Way.TabWidth);
    };
    BreaksEarly |= ColumnOf(T - 1) < UsualLimits.front();
    const TokenId Open = Code[T - 1].Bracket;
    if (ColumnOf(Open) + RoomForItem < UsualLimits.front())
      AlignedLead += ColumnOf(T) > ColumnOf(Open) ? 1 : -1;
  }
  Way.Aligns = AlignedLead >= 0;
  const std::vector<unsigned> Widths = codeWidths(Code, Way.TabWidth);
  // Short lines alone may be chance.
  for (const unsigned Limit :
       ArrayRef(UsualLimits).take_back(BreaksEarly ? UsualLimits.size() : 1))
    if (keepTo(Widths, Limit)) {
      Way.Limit = Limit;
      break;
    }
  return Way;
}

namespace {

/// Fills one line from the left, and starts another when the next piece would
/// not fit.
class LineWrapper {
public:
  LineWrapper(const Draft &File, unsigned Line, const Habits &Way)
      : File(File), Code(File.Code), Line(Line), Way(Way),
        Start(File.Lines.startOf(Line)) {}

  void run(std::vector<Edit> &Layout) {
    TokenId Last = 0;
    const std::vector<TokenId> Places = placesToBreak(Last);
    if (const TokenId First = Code.tokenAt(Start);
        Places.empty() && File.isNew(Code[First].Offset))
      breakBeforeName(First, indentAt(Code.Source, Code[First].Offset), Layout);
    for (const auto &[Index, T] : llvm::enumerate(Places)) {
      const unsigned PieceEnd =
          Code.end(Index + 1 < Places.size() ? Places[Index + 1] - 1 : Last);
      const bool GoesOn =
          Code.macroAround(T) &&
          (Index + 1 < Places.size() || File.line(Line).ends_with("\\"));
      if (columnOf(PieceEnd) + (GoesOn ? 2 : 0) <= Way.Limit)
        continue;
      std::string Wanted = indentFor(Code[T - 1].Bracket);
      if (widthOf(Wanted, Way.TabWidth) < columnOf(Code[T].Offset))
        breakBefore(T, std::move(Wanted), Layout);
      if (Start == Code[T].Offset)
        breakBeforeName(T, Indent, Layout);
    }
    if (Start != File.Lines.startOf(Line))
      pullUpNextLine(Last, Layout);
  }

private:
  /// The author's items that were pushed off the line join the next one, if
  /// that has been edited anyway and has room.
  void pullUpNextLine(TokenId Comma, std::vector<Edit> &Layout) const {
    const TokenId First = Code.tokenAt(Start), Next = Comma + 1;
    if (Next >= Code.Tokens.size() || !followsComma(Code, Next) ||
        Code[Next].Directive || Code[Next].Bracket != Code[First].Bracket ||
        File.isNew(Code[Comma].Offset) || File.lineOf(Next) != Line + 1 ||
        !File.isEdited(Line + 1) || !File.gapBefore(Next).trim().empty())
      return;
    if (columnOf(Code.end(Comma)) + 1 +
            widthOf(File.line(Line + 1).ltrim(), Way.TabWidth) <=
        Way.Limit)
      Layout.push_back(
          {Code.end(Comma), unsigned(File.gapBefore(Next).size()), " "});
  }

  void breakBefore(TokenId T, std::string Wanted, std::vector<Edit> &Layout) {
    Layout.push_back(
        {Code.end(T - 1), unsigned(File.gapBefore(T).size()),
         backslashBefore(T) + lineEndAt(Code.Source, Start).str() + Wanted});
    rememberBrackets(T);
    Indent = std::move(Wanted);
    Start = Code[T].Offset;
  }

  /// What continues a macro at a break, in the column of the line above.
  std::string backslashBefore(TokenId T) const {
    if (!Code.macroAround(T))
      return "";
    const unsigned Used = columnOf(Code.end(T - 1)),
                   Column =
                       widthOf(File.line(Line - 1).drop_back(), Way.TabWidth);
    return std::string(Column > Used ? Column - Used : 1, ' ') + '\\';
  }

  /// As clang-format does with a parameter that is too wide for its column.
  void breakBeforeName(TokenId First, StringRef Outer,
                       std::vector<Edit> &Layout) {
    const TokenId Name = First + 1;
    if (Way.IsStrict && Name + 1 < Code.Tokens.size() &&
        Code.is(Code[First].Bracket, "(") && Code.isName(First) &&
        Code.isName(Name) && File.gapBefore(Name) == " " &&
        Code.isAny(Name + 1, {",", ")"}) &&
        columnOf(Code.end(Name + 1)) > Way.Limit)
      breakBefore(Name, Outer.str() + Way.Step, Layout);
  }

  /// Before an added item, and anywhere under a strict limit or in a list of
  /// the shim's, whose names are longer than the old ones. The rest of a line
  /// stays as its author broke it. So does a list on one line that was too long
  /// already.
  std::vector<TokenId> placesToBreak(TokenId &Last) const {
    const bool WasTooLong =
        widthOf(File.oldLine(Line).split("//").first.rtrim(), Way.TabWidth) >
        Way.Limit;
    const bool BreaksAnywhere =
        Way.IsStrict || File.line(Line).contains("texshim::");
    std::vector<TokenId> Places;
    for (TokenId T = Code.tokenAt(Start);
         T && T < Code.Tokens.size() && File.lineOf(T) == Line; Last = T++) {
      if (!Last || !followsComma(Code, T) || !File.gapBefore(T).trim().empty())
        continue;
      // A macro of one line stays so.
      if (Code[T].Directive &&
          File.lineOf(Code.directiveOf(T).Tokens.First) == Line)
        continue;
      const TokenId Open = Code[T - 1].Bracket;
      const bool IsAdded = File.isNew(Code.end(T - 1));
      if (WasTooLong ? IsAdded && continuation(Open)
                     : IsAdded || BreaksAnywhere)
        if (llvm::is_contained(itemStarts(Open), T) &&
            (continuation(Open) || (comesFirst(Open) && endsLine(Open))))
          Places.push_back(T);
    }
    return Places;
  }

  /// Whether no other statement, and no other edited call, precedes a list on
  /// its line. On a crowded line, a break would not help the reader.
  bool comesFirst(TokenId Open) const {
    for (TokenId T = Open - 1; T && File.lineOf(T) == Line; --T) {
      const TokenId Partner = Code[T].Bracket;
      if (Code.isAny(T, {";", "{"}) ||
          (Code.is(T, ")") && Partner &&
           llvm::any_of(llvm::seq(Partner - 1, T), [&](TokenId Inner) {
             return File.isNew(Code[Inner].Offset);
           })))
        return false;
    }
    return true;
  }

  bool endsLine(TokenId Open) const {
    TokenId T = Code.closing(Open);
    while (T < Code.Tokens.size() &&
           Code.isAny(T, {")", ";", ",", "{", "const"}))
      ++T;
    return T == Code.Tokens.size() || File.lineOf(T) > Line;
  }

  /// Unlike the tokens after commas, these leave out template arguments.
  const std::vector<TokenId> &itemStarts(TokenId Open) const {
    const auto [Known, IsNew] = ItemStarts.try_emplace(Open);
    if (IsNew && Code.closing(Open))
      for (const TokenRange Item : Code.items(Open, Code.closing(Open), true))
        Known->second.push_back(Item.First);
    return Known->second;
  }

  /// The last item that starts a line, if the list has been broken before.
  TokenId continuation(TokenId Open) const {
    for (const TokenId T : llvm::reverse(itemStarts(Open)))
      if (T && File.startsLine(T))
        return T;
    return 0;
  }

  unsigned columnOf(unsigned Offset) const {
    return widthOf(Indent + Code.Source.slice(Start, Offset).str(),
                   Way.TabWidth);
  }

  /// Settles the lists that open before a break at `T`, while their columns
  /// are known.
  void rememberBrackets(TokenId T) {
    for (TokenId Open = Code[T - 1].Bracket; Open; Open = Code[Open].Bracket)
      Indents.try_emplace(Open, indentFor(Open));
  }

  std::string indentFor(TokenId Open) const {
    if (const auto Known = Indents.find(Open); Known != Indents.end())
      return Known->second;
    if (const TokenId Item = continuation(Open))
      return indentAt(Code.Source, Code[Item].Offset).str();
    const unsigned First = Code[Open + 1].Offset;
    const std::string Outer = indentAt(Code.Source, Code[Open].Offset).str();
    const unsigned Column =
        First >= Start ? columnOf(First)
                       : widthOf(textBefore(Code.Source, First), Way.TabWidth);
    if (!Way.Aligns || Column + RoomForItem > Way.Limit)
      return (First >= Start && !Indent.empty() ? Indent : Outer) + Way.Step;
    return Outer + std::string(Column - widthOf(Outer, Way.TabWidth), ' ');
  }

  const Draft &File;
  const Lexed &Code;
  const unsigned Line;
  const Habits &Way;
  // The line that is being filled: its new indentation, and its old text.
  std::string Indent;
  unsigned Start;
  std::map<TokenId, std::string> Indents;
  mutable std::map<TokenId, std::vector<TokenId>> ItemStarts;
};

} // namespace

std::vector<Edit> wrapLines(const Draft &File, ArrayRef<unsigned> Lines,
                            const Habits &Way) {
  // Nobody reads a longer line, and its cost would be quadratic.
  constexpr size_t MostBytes = 4096;
  std::vector<Edit> Layout;
  for (const unsigned Line : Lines)
    if (const StringRef Text = File.line(Line);
        Way.Limit && Text.size() <= MostBytes &&
        widthOf(Text, Way.TabWidth) > Way.Limit)
      LineWrapper(File, Line, Way).run(Layout);
  return Layout;
}

std::vector<Edit> realignBackslashes(const Draft &File, unsigned TabWidth) {
  std::vector<Edit> Layout;
  for (const unsigned Line : File.editedLines()) {
    StringRef Old = File.oldLine(Line), New = File.line(Line);
    if (!Old.ends_with("  \\") || !New.ends_with("  \\"))
      continue;
    const StringRef Body = New.drop_back().rtrim(' ');
    const unsigned End = File.Lines.startOf(Line) + Body.size(),
                   Blanks = New.size() - 1 - Body.size(),
                   Column = widthOf(Old.drop_back(), TabWidth),
                   Used = widthOf(Body, TabWidth);
    // In a string, the blanks are part of the text.
    const TokenId Next = File.Code.tokenAt(End);
    if (Next && File.Code.end(Next - 1) == End)
      Layout.push_back(
          {End, Blanks, std::string(Column > Used ? Column - Used : 1, ' ')});
  }
  return Layout;
}

} // namespace texmigrate
