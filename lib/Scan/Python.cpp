#include "Scan/Python.h"
#include "Support/Edit.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static bool isWordCharacter(char C) { return llvm::isAlnum(C) || C == '_'; }
static bool isQuote(char C) { return C == '"' || C == '\''; }
static bool isLineEnd(char C) { return C == '\n' || C == '\r'; }

/// `Text` starts at the opening quote. An unclosed string ends with its line.
static size_t stringLength(StringRef Text) {
  const bool IsTriple = Text.take_front(3).count(Text.front()) == 3;
  const StringRef Quotes = Text.take_front(IsTriple ? 3 : 1);
  for (size_t At = Quotes.size(); At < Text.size(); ++At) {
    if (Text[At] == '\\')
      At += Text.substr(At + 1).starts_with("\r\n") ? 2 : 1;
    else if (Text.substr(At).starts_with(Quotes))
      return At + Quotes.size();
    else if (!IsTriple && isLineEnd(Text[At]))
      return At;
  }
  return Text.size();
}

static std::pair<PythonCode::Token::Kind, size_t> readToken(StringRef Text) {
  using Token = PythonCode::Token;
  const StringRef Word = Text.take_while(isWordCharacter),
                  After = Text.substr(Word.size());
  if (!After.empty() && isQuote(After.front()) && Word.size() <= 2 &&
      Word.find_first_not_of("rRbBuUfF") == StringRef::npos)
    return {Token::String, Word.size() + stringLength(After)};
  if (Word.empty())
    return {Token::Punctuation, 1};
  return {Token::Word, Word.size()};
}

PythonCode::PythonCode(StringRef Source) : Source(Source) {
  unsigned Depth = 0;
  bool StartsLine = true;
  for (size_t At = lineStart(Source, 0); At < Source.size();) {
    const char C = Source[At];
    if (C == '#') {
      At = Source.find_if(isLineEnd, At);
    } else if (C == '\\') {
      At = nextLineStart(Source, At);
    } else if (llvm::isSpace(C)) {
      StartsLine |= isLineEnd(C) && !Depth;
      ++At;
    } else {
      const auto [Is, Length] = readToken(Source.substr(At));
      Tokens.push_back({Is, Source.substr(At, Length), unsigned(At),
                        std::exchange(StartsLine, false), Depth > 0});
      Depth += unsigned(StringRef("([{").contains(C));
      Depth -= unsigned(Depth && StringRef(")]}").contains(C));
      At += Length;
    }
  }
}

size_t PythonCode::nextLine(size_t Index) const {
  ++Index;
  while (!(*this)[Index].StartsLine)
    ++Index;
  return Index;
}

bool PythonCode::isIndented(size_t Index) const {
  return lineStart(Source, Tokens[Index].Offset) != Tokens[Index].Offset;
}

bool PythonCode::isDocstring(size_t Index) const {
  return (*this)[Index].Is == Token::String && Tokens[Index].StartsLine &&
         (*this)[Index + 1].StartsLine;
}

bool PythonCode::hasWord(StringRef Word) const {
  return llvm::any_of(Tokens, [&](const Token &T) { return T.Text == Word; });
}

bool PythonCode::imports(StringRef Name, size_t Limit) const {
  for (size_t Line = 0; Line < std::min(size(), Limit); Line = nextLine(Line)) {
    if (!isOneOf(text(Line), {"import", "from"}))
      continue;
    for (const size_t T : llvm::seq(Line + 1, nextLine(Line)))
      if (text(T) == Name && isOneOf(text(T - 1), {"import", ",", "("}) &&
          text(T + 1) != "as" && !isIndented(Line))
        return true;
  }
  return false;
}

std::string PythonCode::withoutProse() const {
  std::string Result = Source.str();
  std::ranges::replace_if(Result, [](char C) { return !isLineEnd(C); }, ' ');
  for (const auto &[Index, Next] : llvm::enumerate(Tokens))
    if (!isDocstring(Index))
      llvm::copy(Next.Text, Result.begin() + Next.Offset);
  return Result;
}

} // namespace texmigrate
