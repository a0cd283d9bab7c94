#include "Output/Formats.h"
#include "Support/Json.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Unicode.h"

namespace texmigrate {

/// Takes one character off the front. It is false if that is a byte which is
/// not UTF-8.
static std::pair<StringRef, bool> takeCharacter(StringRef &Text) {
  const unsigned Size =
      llvm::getUTF8SequenceSize(Text.bytes_begin(), Text.bytes_end());
  const StringRef Character = Text.take_front(std::max(Size, 1U));
  Text = Text.drop_front(Character.size());
  return {Character, Size > 0};
}

std::string printable(StringRef Text) {
  if (llvm::all_of(Text, llvm::isPrint))
    return Text.str();
  std::string Result;
  while (!Text.empty()) {
    const auto [Character, IsValid] = takeCharacter(Text);
    if (IsValid && llvm::sys::unicode::columnWidthUTF8(Character) >= 0 &&
        !Character.starts_with("\xE2\x80\xAE"))
      Result += Character;
    else
      for (const char Byte : Character)
        Result += "\\x" + llvm::toHex(StringRef(&Byte, 1));
  }
  return Result;
}

unsigned utf16Length(StringRef Text) {
  unsigned Length = 0;
  while (!Text.empty())
    Length += takeCharacter(Text).first.size() == 4 ? 2 : 1;
  return Length;
}

std::string displayPath(StringRef Path, StringRef Directory) {
  return isWithin(Path, Directory) ? relativePath(Path, Directory) : Path.str();
}

std::string condensedLine(const Diagnostic &Of) {
  std::string Result = Of.SourceLine;
  llvm::erase_if(Result, llvm::isSpace);
  return asUtf8(Result);
}

std::vector<std::string> fingerprints(ArrayRef<Diagnostic> Diagnostics,
                                      StringRef Directory) {
  llvm::StringMap<unsigned> Seen;
  std::vector<std::string> Result;
  for (const Diagnostic &Next : Diagnostics) {
    std::string Key = llvm::join_items('\0', displayPath(Next.Path, Directory),
                                       Next.Code, condensedLine(Next));
    Key += '\0' + std::to_string(Seen[Key]++);
    Result.emplace_back(
        llvm::MD5::hash(llvm::arrayRefFromStringRef(Key)).digest());
  }
  return Result;
}

static std::string withTabsAsSpaces(StringRef Text) {
  return printable(llvm::join(llvm::split(Text, '\t'), "    "));
}

static void printExcerpt(raw_ostream &OS, const Diagnostic &Next) {
  constexpr size_t Margin = 120;
  const StringRef Line = Next.SourceLine;
  const size_t Start = Next.Column - 1;
  if (Start >= Line.size())
    return;
  const std::string Before =
      (Start > Margin ? "..." : "") +
      withTabsAsSpaces(Line.slice(Start - std::min(Start, Margin), Start));
  const std::string Marked = withTabsAsSpaces(
      Line.substr(Start, std::min<size_t>(Next.Length, Margin)));
  const StringRef After =
      Line.substr(Start + std::min<size_t>(Next.Length, Margin));
  OS << llvm::format_decimal(Next.Line, 5) << " | " << Before << Marked
     << withTabsAsSpaces(After.take_front(Margin))
     << (After.size() > Margin ? "...\n" : "\n") << "      | ";
  OS.indent(std::max(llvm::sys::unicode::columnWidthUTF8(Before), 0))
      .changeColor(raw_ostream::GREEN, /*Bold=*/true);
  OS << '^'
     << std::string(
            std::max(llvm::sys::unicode::columnWidthUTF8(Marked), 1) - 1, '~');
  OS.resetColor() << '\n';
}

static void printText(raw_ostream &OS, const Diagnostic &Next, StringRef Path) {
  // A CI log would take a line that starts with `::` as a command.
  OS.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true)
      << (Path.ltrim().starts_with("::") ? "./" : "") << printable(Path) << ':'
      << Next.Line << ':' << Next.Column << ": ";
  OS.changeColor(Next.Level == Severity::Error     ? raw_ostream::RED
                 : Next.Level == Severity::Warning ? raw_ostream::MAGENTA
                                                   : raw_ostream::CYAN,
                 /*Bold=*/true);
  OS << severityName(Next.Level) << ": ";
  OS.resetColor() << printable(Next.Message) << " [" << Next.Code << "]\n";
  printExcerpt(OS, Next);
}

static std::string escapeForGitHub(StringRef Text, StringRef Special) {
  std::string Result;
  while (!Text.empty()) {
    const StringRef Character = takeCharacter(Text).first;
    Result += Character.size() == 1 && Special.contains(Character)
                  ? "%" + llvm::toHex(Character)
                  : printable(Character);
  }
  return Result;
}

static void printAnnotation(raw_ostream &OS, const Diagnostic &Next,
                            StringRef Path) {
  OS << "::"
     << (Next.Level == Severity::Note ? "notice" : severityName(Next.Level))
     << " file=" << escapeForGitHub(Path, "%\r\n:,") << ",line=" << Next.Line
     << ",col=" << Next.Column << ",endColumn=" << Next.Column + Next.Length
     << ",title=" << Next.Code << "::" << escapeForGitHub(Next.Message, "%\r\n")
     << '\n';
}

static llvm::json::Value asJson(const Diagnostic &Next, StringRef Path,
                                StringRef Fingerprint) {
  return llvm::json::Object{{"code", Next.Code},
                            {"severity", severityName(Next.Level)},
                            {"message", asUtf8(Next.Message)},
                            {"file", asUtf8(Path)},
                            {"line", Next.Line},
                            {"column", Next.Column},
                            {"length", Next.Length},
                            {"source", asUtf8(Next.SourceLine)},
                            {"fingerprint", Fingerprint}};
}

static llvm::json::Value asCodeQuality(const Diagnostic &Next, StringRef Path,
                                       StringRef Fingerprint) {
  using llvm::json::Object;
  return Object{{"check_name", Next.Code},
                {"description", asUtf8(Next.Message)},
                {"fingerprint", Fingerprint},
                {"severity", Next.Level == Severity::Error     ? "major"
                             : Next.Level == Severity::Warning ? "minor"
                                                               : "info"},
                {"location", Object{{"path", asUtf8(Path)},
                                    {"lines", Object{{"begin", Next.Line}}}}}};
}

void printDiagnostics(raw_ostream &OS, ArrayRef<Diagnostic> Diagnostics,
                      Format As, StringRef Directory) {
  if (As == Format::Sarif)
    return printSarif(OS, Diagnostics, Directory);
  if (As == Format::Text || As == Format::GitHub) {
    for (const Diagnostic &Next : Diagnostics)
      (As == Format::Text ? printText : printAnnotation)(
          OS, Next, displayPath(Next.Path, Directory));
    return;
  }
  llvm::json::OStream Json(OS, 2);
  auto List = [&] {
    for (const auto &[Next, Fingerprint] :
         llvm::zip(Diagnostics, fingerprints(Diagnostics, Directory)))
      Json.value((As == Format::Json ? asJson : asCodeQuality)(
          Next, displayPath(Next.Path, Directory), Fingerprint));
  };
  if (As == Format::GitLab)
    Json.array(List);
  else
    Json.object([&] {
      Json.attribute("version", 1);
      Json.attributeArray("findings", List);
    });
  OS << '\n';
}

} // namespace texmigrate
