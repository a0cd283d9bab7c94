// clang-format lays out a statement as a whole, and half of that layout would
// be worse than none. So its changes are taken or declined by paragraph: the
// lines that a statement, or a wish to join them, ties together.

#include "Style/ClangFormat.h"

namespace texmigrate {
namespace {

using clang::tooling::Range;

// clang-format's time grows faster than these.
constexpr size_t MostBytes = size_t(1) << 20, MostParagraphBytes = 8192,
                 MostRanges = 16;

bool hasLineEnd(StringRef Text) {
  return Text.find_first_of("\r\n") != StringRef::npos;
}

class Formatter {
public:
  Formatter(const Draft &File, const llvm::DenseSet<StringRef> &Macros)
      : File(File), Code(File.Code), Macros(Macros),
        Continues(File.Lines.lineOf(File.Text.size()) + 2) {}

  Formatted run(const FormatStyle &Style) {
    tieStatements();
    llvm::BitVector Declines(Continues.size());
    const std::vector<Range> Ranges = editedRanges(Declines);
    std::vector<Edit> Wished;
    // Without a range, it would take the whole file.
    if (!Ranges.empty())
      for (const auto &Next : clang::format::reformat(Style, File.Text, Ranges))
        if (std::optional<Edit> Wish =
                narrow({Next.getOffset(), Next.getLength(),
                        Next.getReplacementText().str()}))
          Wished.push_back(std::move(*Wish));
    for (const Edit &Wish : Wished) {
      Continues.set(firstLine(Wish) + 1, lastLine(Wish) + 1);
      // Without a limit, the breaks are the author's to choose.
      if (!isAllowed(Wish) ||
          (!Style.ColumnLimit &&
           (firstLine(Wish) != lastLine(Wish) || hasLineEnd(Wish.Text))))
        Declines.set(firstLine(Wish));
    }
    for (unsigned First = 0, End; First + 1 < Continues.size(); First = End) {
      End = paragraphEnd(First);
      if (Declines.find_first_in(First, End) >= 0)
        Declines.set(First, End);
    }
    Formatted Result;
    for (Edit &Wish : Wished)
      if (!Declines[firstLine(Wish)])
        Result.Layout.push_back(std::move(Wish));
    for (const unsigned Line : File.editedLines())
      if (Declines[Line] ||
          Code.macroAround(Code.tokenAt(File.Lines.startOf(Line))))
        Result.Declined.push_back(Line);
    return Result;
  }

private:
  unsigned firstLine(const Edit &Wish) const {
    return File.Lines.lineOf(Wish.Offset);
  }
  unsigned lastLine(const Edit &Wish) const {
    return File.Lines.lineOf(Wish.Offset + Wish.Length);
  }
  unsigned paragraphEnd(unsigned First) const {
    return Continues.find_next_unset(First);
  }

  void tieStatements() {
    for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size())) {
      const TokenId Previous = Code.prev(T);
      if (Previous && Previous < T && !Code[T].Directive &&
          (Code[T].Bracket || !Code.isAny(Previous, {";", "{", "}"})))
        Continues.set(File.lineOf(Previous) + 1, File.lineOf(T) + 1);
    }
  }

  std::vector<Range> editedRanges(llvm::BitVector &Declines) const {
    std::vector<Range> Ranges;
    unsigned LastEdited = 0, LastTooLong = 0;
    for (unsigned First = 0, End; First + 1 < Continues.size(); First = End) {
      End = paragraphEnd(First);
      if (File.Text.size() > MostBytes ||
          File.Lines.startOf(End) - File.Lines.startOf(First) >
              MostParagraphBytes) {
        Declines.set(First);
        LastTooLong = First;
        continue;
      }
      for (const unsigned Line : llvm::seq(First, End)) {
        if (!File.isEdited(Line))
          continue;
        const unsigned Start = File.Lines.startOf(Line),
                       Stop = Start + File.line(Line).size();
        // What it wishes for the lines between is declined anyway.
        if (Ranges.size() >= MostRanges && LastTooLong < LastEdited)
          Ranges.back() = {Ranges.back().getOffset(),
                           Stop - Ranges.back().getOffset()};
        else
          Ranges.emplace_back(Start, Stop - Start);
        LastEdited = Line;
      }
    }
    return Ranges;
  }

  /// Leaves out what the rest of the layout does not depend on: blank lines,
  /// line ends, and the places of directives and of comments beside the code.
  std::optional<Edit> narrow(Edit Wish) const {
    const StringRef Old = Code.Source.substr(Wish.Offset, Wish.Length),
                    Rest = Code.Source.substr(Wish.Offset + Wish.Length);
    const TokenId Next = Code.tokenAt(Wish.Offset + Wish.Length);
    if (!Next || Rest.starts_with("//") ||
        (Rest.starts_with("/*") && hasLineEnd(Old)) ||
        (Code[Next].Directive && (hasLineEnd(Old) || !Rest.starts_with("/*"))))
      return std::nullopt;
    if (!hasLineEnd(Wish.Text))
      return Wish;
    Wish.Text.erase(0, Wish.Text.find_last_of("\r\n") + 1);
    if (!hasLineEnd(Old)) {
      Wish.Text.insert(0, lineEndAt(Code.Source, Wish.Offset));
      return Wish;
    }
    const unsigned Kept = Old.find_last_of("\r\n") + 1;
    if (Old.substr(Kept) == Wish.Text)
      return std::nullopt;
    return Edit{Wish.Offset + Kept, Wish.Length - Kept, std::move(Wish.Text)};
  }

  bool isAllowed(const Edit &Wish) const {
    const unsigned End = Wish.Offset + Wish.Length;
    const TokenId Next = Code.tokenAt(End);
    if (!Code.Source.slice(Wish.Offset, End).trim().empty() ||
        !StringRef(Wish.Text).trim().empty() ||
        Code.end(Next - 1) > Wish.Offset ||
        !llvm::all_of(llvm::seq_inclusive(firstLine(Wish), lastLine(Wish)),
                      [&](unsigned Line) { return File.isEdited(Line); }))
      return false;
    // A file that indents against its style keeps its depths, and its tabs.
    if (Wish.Offset == lineStart(Code.Source, Wish.Offset) &&
        (!Continues[firstLine(Wish)] ||
         (Code.Source[Wish.Offset] == '\t' && !File.isNew(Wish.Offset) &&
          !StringRef(Wish.Text).contains('\t'))))
      return false;
    const bool IsWholeGap =
        Wish.Offset == Code.end(Next - 1) && End == Code[Next].Offset;
    if (!IsWholeGap || Wish.Text.empty() == !Wish.Length)
      return true;
    return !mayBeStringized(Next) && (!Wish.Text.empty() || stayApart(Next));
  }

  /// A macro can make a string of its arguments, in which a blank counts. One
  /// that has an edit in them gets another string anyway.
  bool mayBeStringized(TokenId T) const {
    for (TokenId Open = Code[T].Bracket; Open; Open = Code[Open].Bracket) {
      const TokenId Close = Code.closing(Open);
      if (Close && Macros.contains(Code.text(Code.prev(Open))) &&
          llvm::none_of(llvm::seq(Open, Close), [&](TokenId Inner) {
            return File.isNew(Code[Inner].Offset);
          }))
        return true;
    }
    return false;
  }

  /// Whether `T` and the token before it are still two without a blank.
  bool stayApart(TokenId T) const {
    const std::string Joined = (Code.text(T - 1) + Code.text(T)).str();
    return Lexed(Joined).text(1) == Code.text(T - 1);
  }

  const Draft &File;
  const Lexed &Code;
  const llvm::DenseSet<StringRef> &Macros;
  /// For each line, whether it is in the paragraph of the one above.
  llvm::BitVector Continues;
};

} // namespace

Formatted formatEditedLines(const Draft &File, const FormatStyle &Style,
                            const llvm::DenseSet<StringRef> &Macros) {
  return Formatter(File, Macros).run(Style);
}

bool wouldSortInclude(const FormatStyle &Style, StringRef Path, StringRef Text,
                      unsigned Offset) {
  return !clang::format::sortIncludes(Style, Text, Range(Offset, 1), Path)
              .empty();
}

} // namespace texmigrate
