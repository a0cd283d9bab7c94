// Text to tokens and directives, by Clang's raw lexer.

#include "clang/Lex/Lexer.h"
#include "Syntax/Lexed.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/LangOptions.h"
#include "llvm/Support/JSON.h"

namespace texmigrate {

static clang::LangOptions languageOptions() {
  clang::LangOptions Options;
  Options.CPlusPlus = Options.CPlusPlus11 = Options.CPlusPlus14 =
      Options.CPlusPlus17 = true;
  Options.LineComment = Options.RawStringLiterals = Options.CUDA =
      Options.DollarIdents = true;
  return Options;
}

/// In Shift-JIS a character's second byte can be a backslash. At the end of a
/// comment it would hide the next line, which its author's compiler does not.
static std::string withoutFalseSplices(StringRef Source) {
  std::string Copy;
  for (size_t At = Source.find('\\', 1); At != StringRef::npos;
       At = Source.find('\\', At + 1)) {
    const StringRef Rest = Source.substr(At + 1);
    if (static_cast<unsigned char>(Source[At - 1]) < 0x81 ||
        !(Rest.starts_with("\n") || Rest.starts_with("\r")))
      continue;
    if (Copy.empty() && llvm::json::isUTF8(Source))
      break;
    if (Copy.empty())
      Copy = Source;
    Copy[At] = ' ';
  }
  return Copy;
}

std::optional<std::string> joinSplitWords(StringRef Text) {
  auto LengthOfSplice = [&](size_t At) -> size_t {
    return Text.substr(At).starts_with("\\\r\n") ? 3
           : Text.substr(At).starts_with("\\\n") ? 2
                                                 : 0;
  };
  bool SplitsWord = false;
  for (size_t At = Text.find('\\', 1); At != StringRef::npos && !SplitsWord;
       At = Text.find('\\', At + 1)) {
    const size_t After = At + LengthOfSplice(At);
    SplitsWord = clang::isAsciiIdentifierContinue(Text[At - 1]) &&
                 After < Text.size() &&
                 clang::isAsciiIdentifierContinue(Text[After]);
  }
  if (!SplitsWord)
    return std::nullopt;
  std::string Joined;
  for (size_t At = 0; At < Text.size();) {
    if (const size_t Length = LengthOfSplice(At))
      At += Length;
    else
      Joined += Text[At++];
  }
  return Joined;
}

static Token::Kind kindOf(const clang::Token &Raw) {
  if (Raw.is(clang::tok::raw_identifier))
    return Token::Identifier;
  if (clang::tok::isStringLiteral(Raw.getKind()))
    return Token::String;
  return Raw.isLiteral() ? Token::Number : Token::Punctuation;
}

void Lexed::tokenize() {
  static const clang::LangOptions Options = languageOptions();
  const std::string Mended = withoutFalseSplices(Source);
  const StringRef Text = Mended.empty() ? Source : Mended;
  clang::Lexer Lexer(clang::SourceLocation(), Options, Text.begin(),
                     Text.begin(), Text.end());
  Lexer.SetCommentRetentionState(true);
  Tokens.reserve(Text.size() / 3);
  bool InDirective = false, AtLineStart = false;
  for (clang::Token Raw;
       Lexer.LexFromRawLexer(Raw), Raw.isNot(clang::tok::eof);) {
    const unsigned End = Lexer.getBufferLocation() - Text.begin();
    unsigned Offset = End - Raw.getLength();
    AtLineStart |= Raw.isAtStartOfLine();
    if (Raw.is(clang::tok::comment)) {
      Comments.push_back(Source.slice(Offset, End));
      continue;
    }
    // A token at the start of a continued line begins with the continuation.
    while (Raw.needsCleaning() && Offset + 1 < End &&
           StringRef("\\\r\n \t").contains(Text[Offset]))
      ++Offset;
    const TokenId Id = Tokens.size();
    if (std::exchange(AtLineStart, false)) {
      InDirective = Raw.is(clang::tok::hash);
      if (InDirective)
        Directives.push_back({"", {Id, Id}});
    }
    Tokens.add(kindOf(Raw), Offset, End - Offset);
    if (Raw.needsCleaning() && isName(Id))
      if (std::optional<std::string> Joined = joinSplitWords(text(Id))) {
        Spliced[Id] = std::move(*Joined);
        Tokens.markSpliced(Id);
      }
    if (!InDirective)
      continue;
    Directive &Current = Directives.back();
    Current.Tokens.Last = Id;
    if (Id == Current.Tokens.First + 1)
      Current.Keyword = text(Id);
    else if (Id == Current.Tokens.First + 2)
      Current.Argument = Id;
  }
}

Lexed::Lexed(StringRef Source) : Source(Source) {
  tokenize();
  buildStructure();
  if (TooDeep) {
    Tokens = TokenList(Source);
    Directives.resize(1);
    Branches.resize(1);
    Scopes.resize(1);
  }
  // A copy has no room to spare.
  Tokens = TokenList(Tokens);
  Directives.shrink_to_fit();
  Scopes.shrink_to_fit();
  Comments.shrink_to_fit();
}

} // namespace texmigrate
