#include "Scan/PrintedCode.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

/// How far a declaration is followed. XSLT spends 50 bytes on each hole.
constexpr size_t Reach = 600;

bool looksLikeCuda(StringRef Text) {
  return llvm::any_of(std::array{"__global__", "__device__", "cudaReadMode",
                                 "cudaTextureType", "cudaSurfaceType",
                                 "cudaBind", "tex1D", "tex2D", "tex3D",
                                 "SourceModule", "nvrtc"},
                      [&](StringRef Clue) { return Text.contains(Clue); });
}

/// The length of the template's hole at the start of `Text`, or 0.
static size_t holeLength(StringRef Text) {
  static constexpr std::pair<StringRef, StringRef> Brackets[] = {
      {"<xsl:", ">"}, {"</xsl:", ">"}, {"<%=", "%>"}, {"<% ", "%>"},
      {"<?", "?>"},   {"<#", "#>"},    {"{{", "}}"},  {"${", "}"},
      {"#{", "}"},    {"{", "}"},      {"$(", ")"},   {"%(", ")"},
      {"@", "@"}};
  for (const auto &[Open, Close] : Brackets)
    if (Text.starts_with(Open))
      if (const size_t End = Text.find(Close, Open.size());
          End != StringRef::npos)
        return End + Close.size();
  return size_t(Text.starts_with("%") || Text.starts_with("$"));
}

/// The statement at the start of `Text` on one line, with `$` for each hole.
static std::string asPrinted(StringRef Text) {
  std::string Result;
  while (!Text.empty() && !Result.ends_with(';')) {
    const char C = Text.front();
    size_t Length = 1;
    if (Text.starts_with("&lt;") || Text.starts_with("&gt;")) {
      Result += Text[1] == 'l' ? '<' : '>';
      Length = 4;
    } else if (C == '"' || C == '\'') {
      // The literal ends here, and the next one goes on with the statement.
      const StringRef Gap = Text.drop_front().split(C).first;
      Result += Gap.trim(" \t\r\n\\+<").empty() ? "" : "$";
      Length = Gap.size() + 2;
    } else if (C == '\\') {
      Result += ' ';
      Length = 2;
    } else if (const size_t Hole = holeLength(Text)) {
      Result += '$';
      Length = Hole;
    } else {
      Result += llvm::isSpace(C) ? ' ' : C;
    }
    Text = Text.substr(Length);
  }
  return Result;
}

/// Whether the words before a type are those of code, and not of a sentence.
static bool mayPrecedeType(StringRef Before) {
  Before = Before.rtrim(" \t");
  const StringRef Word = Before.substr(
      Before.rtrim("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_")
          .size());
  Before = Before.drop_back(Word.size());
  if (Word.empty())
    return Before.empty() || !StringRef(":.`").contains(Before.back());
  // A letter may belong to an escape or a hole, as in \n and %(storage)s.
  const bool FollowsMark =
      !Before.empty() && StringRef("\\%)$").contains(Before.back());
  const StringRef Own = Word.drop_front(size_t(FollowsMark));
  return Own.empty() || Before.ends_with("$") || Own.starts_with("__") ||
         (Own.size() > 1 && Own.upper() == Own) ||
         isOneOf(Own, {"static", "extern", "const", "typedef"});
}

/// At the start of a line of the text, or as the body of its macro.
static bool startsLineOrMacro(StringRef Before) {
  static const llvm::Regex Pattern(
      "(\n|\\\\n|# *define +[A-Za-z_0-9]+)[ \t]*$");
  return Pattern.match(Before.take_back(100));
}

bool printsDeclaration(StringRef Text, size_t Offset, bool IsCode) {
  static const llvm::Regex Pattern(
      "^[a-z]+ *<[^;<>&|]+(<[^;<>]*>[^;<>]*)?>"
      "([ &]*[A-Za-z_$][A-Za-z_0-9$]*[ $]*[;,()=[])?");
  const StringRef Before = Text.take_front(Offset).take_back(Reach);
  const std::string Statement = asPrinted(Text.substr(Offset, Reach));
  SmallVector<StringRef> Match;
  if (!Pattern.match(Statement, &Match))
    return false;
  if (IsCode && startsLineOrMacro(Before))
    return true;
  const bool HasDeclarator = !Match[2].empty();
  return HasDeclarator && mayPrecedeType(Before) &&
         (IsCode || (Match[0].contains('$') && Match[0].ends_with(";")));
}

} // namespace texmigrate
