#include "Strings/StringValue.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

constexpr llvm::StringLiteral HolePrefix = "texmigrateHole";

namespace {

/// A literal's spelling, taken apart.
struct Quoting {
  StringRef Opening, Body, Closing;
  bool IsRaw, IsMultiline, IsInterpolated;

  explicit Quoting(const Piece &Of) {
    // C++ allows a suffix.
    const StringRef Text =
        Of.IsPython ? Of.Spelling
                    : Of.Spelling.take_front(Of.Spelling.rfind('"') + 1);
    const StringRef Prefix = Text.take_while(llvm::isAlnum),
                    Quoted = Text.substr(Prefix.size());
    IsRaw = Prefix.contains_insensitive('r');
    IsInterpolated = Prefix.contains_insensitive('f');
    size_t Marks = 1;
    if (Of.IsPython && Quoted.take_front(3).count(Quoted.front()) == 3)
      Marks = 3;
    else if (!Of.IsPython && IsRaw)
      Marks = Quoted.find('(') + 1;
    IsMultiline = Marks > 1;
    Opening = Text.take_front(Prefix.size() + Marks);
    Closing = Text.take_back(Marks);
    Body = Text.slice(Opening.size(), Text.size() - Closing.size());
  }
};

struct Escape {
  size_t Length;
  std::string Value;
};

} // namespace

/// `Text` starts with a backslash.
static std::optional<Escape> readEscape(StringRef Text, bool IsPython) {
  const StringRef Rest = Text.drop_front(), Letters = "ntrabfv\\'\"",
                  Values = "\n\t\r\a\b\f\v\\'\"";
  if (Rest.empty())
    return std::nullopt;
  if (Rest.front() == '\n' || Rest.front() == '\r')
    return Escape{nextLineStart(Text, 0), ""};
  if (const size_t Known = Letters.find(Rest.front()); Known != StringRef::npos)
    return Escape{2, {Values[Known]}};
  const bool IsHex = Rest.front() == 'x';
  const StringRef Digits = IsHex
                               ? Rest.substr(1, IsPython ? 2 : StringRef::npos)
                                     .take_while(llvm::isHexDigit)
                               : Rest.take_front(3).take_while(llvm::isDigit);
  if (unsigned char Value = 0; !Digits.empty())
    return Digits.getAsInteger(IsHex ? 16 : 8, Value) || !Value
               ? std::nullopt
               : std::optional(
                     Escape{1 + size_t(IsHex) + Digits.size(), {char(Value)}});
  // Python keeps any other backslash. Unicode escapes only occur in comments
  // and strings, where their value does not matter.
  return Escape{1, Rest.front() == '?' && !IsPython ? "" : "\\"};
}

Error StringValue::decode(unsigned Index) {
  const Quoting Parts(Pieces[Index]);
  for (StringRef Rest = Parts.Body; !Rest.empty();) {
    std::optional<Escape> Next = Escape{1, {Rest.front()}};
    if (Rest.front() == '\r')
      Next = {nextLineStart(Rest, 0), "\n"};
    else if (Rest.front() == '\\' && !Parts.IsRaw)
      Next = readEscape(Rest, Pieces[Index].IsPython);
    if (!Next)
      return makeError("an escape in it is not understood");
    const unsigned Begin = Rest.data() - Source.data();
    Text += Next->Value;
    Origins.resize(Text.size(), {Begin, Begin + unsigned(Next->Length), Index});
    Rest = Rest.substr(Next->Length);
  }
  return Error::success();
}

/// The hole at the start of `Text`, or nothing.
static StringRef holeAt(StringRef Text, Formatting Style) {
  static const llvm::Regex Percent(
      "^%(\\([^()]*\\))?[-+#0]*[0-9*]*(\\.[0-9*]+)?[hlz]*[a-zA-Z]"),
      Braces("^\\{([^{}]|\\{[^{}]*\\})*\\}"),
      Jinja("^\\{\\{[^-{};][^{};]*\\}\\}"),
      Dollar("^\\$(\\{[^{}]*\\}|[A-Za-z_][A-Za-z_0-9]*)");
  const llvm::Regex *Pattern = Text.front() == '$'                    ? &Dollar
                               : Text.front() == '%' && Style.Percent ? &Percent
                               : Text.front() == '{' && Style.Braces  ? &Braces
                               : Text.front() == '{' && Style.Jinja   ? &Jinja
                                                                      : nullptr;
  SmallVector<StringRef> Match;
  return Pattern && Pattern->match(Text.take_front(300), &Match) ? Match[0]
                                                                 : "";
}

/// A call in a hole may give another value each time.
static bool mayRepeat(StringRef Hole) {
  return Hole.starts_with("%")
             ? Hole.starts_with("%(")
             : !Hole.contains('(') && !Hole.starts_with("{}") &&
                   !Hole.starts_with("{:") && !Hole.starts_with("{!");
}

static bool isAloneOnLine(StringRef Text, size_t Begin, size_t End) {
  const StringRef Before = Text.take_front(Begin).rtrim(" \t"),
                  After = Text.substr(End).ltrim(" \t");
  return (Before.empty() || Before.back() == '\n') &&
         (After.empty() || After.front() == '\n');
}

/// The statement of Jinja or Mako that fills the line at `At`, and the
/// directive that stands for it. `{%-` is none: it would join its line to a new
/// include.
static std::pair<StringRef, StringRef> statementAt(StringRef Text, size_t At) {
  static const llvm::Regex Statement(
      "^\\{% *(if|for|elif|else|endif|endfor|set [^=\n]*=)[^\n{}]*%\\}|"
      "^% *((if|for|elif|else)[^\n]*:|endif|endfor)");
  SmallVector<StringRef> Match;
  if (!StringRef("{%").contains(Text[At]) ||
      !Statement.match(Text.substr(At, 300), &Match) ||
      !isAloneOnLine(Text, At, At + Match[0].size()))
    return {};
  const StringRef Keyword = Match[0].ltrim("{% ").take_while(llvm::isAlpha);
  return {Match[0], llvm::StringSwitch<StringRef>(Keyword)
                        .Cases({"if", "for"}, "#if ")
                        .Case("elif", "#elif ")
                        .Case("else", "#else // ")
                        .Cases({"endif", "endfor"}, "#endif // ")
                        .Default("// ")};
}

std::string StringValue::nameFor(Hole Found) {
  const auto Known = llvm::find_if(Holes, [&](const Hole &Other) {
    return Other.MayRepeat && Other.Spelling == Found.Spelling;
  });
  const size_t Index = Known - Holes.begin();
  if (Index == Holes.size())
    Holes.push_back(std::move(Found));
  return (HolePrefix + Twine(Index) + "_").str();
}

Error StringValue::markHoles(Formatting Style) {
  const std::string Value = std::exchange(Text, {});
  const std::vector<Origin> Plain = std::exchange(Origins, {});
  for (size_t At = 0; At < Value.size();) {
    const StringRef Rest = StringRef(Value).substr(At);
    Formatting Here = Style;
    Here.Braces |= Quoting(Pieces[Plain[At].Piece]).IsInterpolated;
    const bool IsDoubled =
        (Here.Percent && Rest.starts_with("%%")) ||
        (Here.Braces && (Rest.starts_with("{{") || Rest.starts_with("}}")));
    const auto [Statement, Directive] = statementAt(Value, At);
    const StringRef Found = IsDoubled            ? ""
                            : !Statement.empty() ? Statement
                                                 : holeAt(Rest, Here);
    const size_t Length = std::max(Found.size(), 1 + size_t(IsDoubled));
    const Origin &First = Plain[At], &Last = Plain[At + Length - 1];
    if (First.Piece != Last.Piece)
      return makeError("a hole spans two of its literals");
    if (Found.empty())
      Text += Rest.front();
    else if (!Statement.empty())
      Text += Directive.str() + nameFor({Statement.str(), /*MayRepeat=*/false});
    else if (isAloneOnLine(Value, At, At + Length))
      Text += ' ';
    else
      Text += nameFor(
          {Source.slice(First.Begin, Last.End).str(), mayRepeat(Found)});
    Origins.resize(Text.size(),
                   {First.Begin, Last.End, First.Piece, !Found.empty()});
    At += Length;
  }
  return Error::success();
}

Expected<StringValue> StringValue::read(StringRef Source,
                                        std::vector<Piece> Pieces,
                                        Formatting Style) {
  StringValue Result;
  Result.Source = Source;
  Result.Pieces = std::move(Pieces);
  for (const unsigned Index : llvm::seq(Result.Pieces.size()))
    if (Error Failure = Result.decode(Index))
      return Failure;
  if (Error Failure = Result.markHoles(Style))
    return Failure;
  return Result;
}

bool StringValue::hasHole(StringRef Text) { return Text.contains(HolePrefix); }

unsigned StringValue::offsetInFile(unsigned Offset) const {
  return Offset < Origins.size() ? Origins[Offset].Begin : Origins.back().End;
}

std::string StringValue::withHoles(StringRef Message) const {
  std::string Result;
  for (; hasHole(Message); Message.consume_front("_")) {
    const auto [Before, After] = Message.split(HolePrefix);
    Result += Before;
    Message = After;
    if (size_t Index = 0;
        !Message.consumeInteger(10, Index) && Index < Holes.size())
      Result += Holes[Index].Spelling;
  }
  return Result + Message.str();
}

Expected<std::string> StringValue::encode(StringRef Added,
                                          const Piece &In) const {
  const Quoting Parts(In);
  // These would need an escape, for the literal or for what formats it.
  if (Added.find_first_of("\"'\\%${}") != StringRef::npos ||
      (Added.contains('\n') && Parts.IsRaw && !Parts.IsMultiline))
    return makeError("the string cannot hold the new text as it is");
  for (const auto &[Index, Next] : llvm::enumerate(Holes))
    if (!Next.MayRepeat &&
        Added.contains((HolePrefix + Twine(Index) + "_").str()))
      return makeError("the hole '" + Next.Spelling +
                       "' would have to be filled in twice");

  const size_t Offset = In.Spelling.data() - Source.data();
  const StringRef Indent = indentAt(Source, Offset);
  std::string Break = lineEndAt(Source, Offset).str();
  if (!Parts.IsMultiline)
    Break = In.MaySplit && lineStart(Source, Offset) + Indent.size() == Offset
                ? ("\\n" + Parts.Closing + Break + Indent + Parts.Opening).str()
                : "\\n";
  return llvm::join(llvm::split(withHoles(Added), '\n'), Break);
}

/// Indents a new include like the code. At the very start it also begins a
/// line, since the string may be appended to one that does not end its own.
static Edit withTidyInclude(Edit Next, StringRef Text) {
  const size_t At = Next.Text.find("#include");
  if (At == std::string::npos)
    return Next;
  Next.Text.insert(At, indentAt(Text, Text.find_first_not_of(" \t\n")));
  if (Next.Offset)
    return Next;
  if (!Next.Length && Text.front() == '\n' && Next.Text.back() == '\n')
    Next.Text.pop_back();
  Next.Text.insert(0, "\n");
  return Next;
}

Expected<std::vector<Edit>>
StringValue::editsInFile(ArrayRef<Edit> Edits) const {
  std::vector<Edit> Result;
  for (const Edit &Planned : Edits) {
    const Edit Next = withTidyInclude(Planned, Text);
    const ArrayRef<Origin> Replaced =
        ArrayRef(Origins).slice(Next.Offset, Next.Length);
    const unsigned Index =
        Origins[std::min<size_t>(Next.Offset, Origins.size() - 1)].Piece;
    if (llvm::any_of(Replaced, [](const Origin &O) { return O.IsHole; }))
      return makeError("a hole stands where its text must change");
    if (!Replaced.empty() && Replaced.back().Piece != Index)
      return makeError("a word that must change spans two of its literals");
    Expected<std::string> Spelled = encode(Next.Text, Pieces[Index]);
    if (!Spelled)
      return Spelled.takeError();
    const unsigned Begin = offsetInFile(Next.Offset);
    Result.push_back({Begin, Replaced.empty() ? 0 : Replaced.back().End - Begin,
                      std::move(*Spelled)});
  }
  return Result;
}

} // namespace texmigrate
