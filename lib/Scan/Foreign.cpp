#include "Scan/Foreign.h"
#include "Support/Paths.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

/// Whether the word `texture` or `surface` at the start of `Text` begins a
/// declaration.
static bool startsDeclaration(StringRef Text) {
  static const llvm::Regex Pattern(
      "^[a-z]+ *<[^;<>]+> *[A-Za-z_$%{][^ ;,(]*[ \t]*([;,([]|\"|$)");
  return Pattern.match(Text.take_front(300).take_until(
      [](char C) { return C == '\n' || C == '\r'; }));
}

static bool looksLikeCuda(StringRef Text) {
  return llvm::any_of(std::array{"__global__", "__device__", "cudaReadMode",
                                 "cudaTextureType", "tex1D", "tex2D", "tex3D",
                                 "SourceModule", "nvrtc"},
                      [&](StringRef Clue) { return Text.contains(Clue); });
}

/// Calls `Visit` with each removed name in `Text`, and the text from there on.
static void
forEachName(StringRef Text,
            function_ref<void(const Api &, StringRef, StringRef)> Visit) {
  forEachWord(Text, [&](StringRef Word) {
    if (Word.data() != Text.data() && Word.data()[-1] == '\\')
      Word = Word.drop_front();
    if (const Api *Name = findApi(Word))
      Visit(*Name, Word, Text.substr(Word.data() - Text.data()));
  });
}

static void report(const Sources &All, FileId File, StringRef Word,
                   StringRef Code, const Twine &Message, Survey &Found) {
  const size_t Offset = Word.data() - All.Files.text(File).data();
  const bool Guarded =
      All.Files[File].Kind != FileKind::Script && !All.Files[File].IsTemplate &&
      Found.Guards->isOnlyForOldCuda({File, All[File].tokenAt(Offset)});
  Found.Foreign.push_back(
      All.diagnose(File, Offset, Word.size(), Code,
                   Guarded ? Severity::Note : Severity::Error, Message));
}

static void addLookup(const Sources &All, StringRef Name, Survey &Found) {
  const Diagnostic &Last = Found.Foreign.back();
  Found.Lookups.push_back({Name.str(), Last.Code,
                           relativePath(Last.Path, All.Files.project().Top) +
                               ":" + std::to_string(Last.Line)});
}

constexpr llvm::StringLiteral InText =
    "a kernel in a string or template declares a texture reference, which CUDA "
    "12 "
    "removed; take a cudaTextureObject_t as a parameter instead";

void surveyForeignFile(const Sources &All, FileId File, Survey &Found) {
  const StringRef Text = All.Files.text(File);
  if (isUtf16(Text)) {
    if (Text.take_front(2) == "\xFF\xFE" || Text.take_front(2) == "\xFE\xFF" ||
        Text.count('\0') * 3 > Text.size())
      Found.Foreign.push_back({code::Utf16, Severity::Error,
                               "this file is in UTF-16 and seems to use "
                               "texture references; save it as UTF-8",
                               All.Files[File].Path});
    return;
  }
  const bool IsCuda = looksLikeCuda(Text);
  forEachName(Text, [&](const Api &Name, StringRef Word, StringRef Rest) {
    const size_t Offset = Word.data() - Text.data();
    const StringRef Before =
        Text.slice(Offset - std::min<size_t>(Offset, 300), Offset)
            .rsplit('\n')
            .second.ltrim();
    if (llvm::any_of(std::array{"# ", "//", "% ", "-- ", "* "},
                     [&](StringRef Mark) { return Before.starts_with(Mark); }))
      return;
    StringRef After = Rest.drop_front(Word.size()).ltrim(" ");
    if (Name.Kind == ApiKind::Template && IsCuda && !Before.ends_with("::") &&
        startsDeclaration(Rest)) {
      report(All, File, Word, code::EmbeddedKernel, InText, Found);
    } else if (Name.Kind == ApiKind::Call && After.starts_with("(")) {
      report(All, File, Word, code::EmbeddedKernel,
             "text in this file calls '" + Word + "', which CUDA 12 removed",
             Found);
    } else if ((Name.Kind == ApiKind::ForeignLookup ||
                Word.starts_with("cuModule")) &&
               After.consume_front("(") && !Before.ends_with("def ")) {
      report(All, File, Word, code::ForeignHost,
             "'" + Word +
                 "' looks up a texture reference, which no CUDA 12 kernel can "
                 "declare; create a texture "
                 "object and pass it to the kernel",
             Found);
      SmallVector<StringRef> Match;
      static const llvm::Regex Literal(
          "^[^()'\"]*\\\\?['\"]([A-Za-z_0-9]+)\\\\?['\"] *\\)");
      addLookup(All,
                Literal.match(After.take_front(300), &Match) ? Match[1] : "",
                Found);
    }
  });
}

/// An instruction such as `tex.2d.v4.f32.f32 {...}, [name, {...}]` names a
/// reference; `[%1, ...]` takes an object.
static void surveyPtx(const Sources &All, FileId File, TokenId Open,
                      Survey &Found) {
  const Lexed &Code = All[File];
  const StringRef Text = Code.text({Open, std::max(Open, Code.closing(Open))});
  static const llvm::Regex Instruction("(tex|tld4|txq|suld|sust|sured|suq)\\.[^"
                                       "[;]*\\[ *([A-Za-z_][A-Za-z_0-9]*)");
  SmallVector<StringRef> Match;
  for (StringRef Rest = Text; Instruction.match(Rest, &Match);
       Rest = Text.substr(Match[0].end() - Text.begin())) {
    const StringRef Name = Match[2];
    if (Text.contains(".reg") &&
        llvm::none_of(Found.Textures,
                      [&](const Texture &T) { return T.Name == Name; }))
      continue;
    report(All, File, Name, code::InlinePtx,
           "inline PTX names texture reference '" + Name +
               "'; pass a texture object as an \"l\" operand instead",
           Found);
    addLookup(All, Name, Found);
  }
}

void surveyStrings(const Sources &All, FileId File, Survey &Found) {
  const Lexed &Code = All[File];
  std::vector<StringRef> Declared;
  bool IsCuda = false;
  for (TokenId T = 1; T < Code.Tokens.size(); ++T) {
    if (Code[T].Is != Token::String)
      continue;
    if (Code.is(Code.prev(T), "(") &&
        Code.isAny(Code.prev(Code.prev(T)),
                   {"asm", "__asm__", "volatile", "__volatile__"}))
      surveyPtx(All, File, Code.prev(T), Found);
    if (!mayMentionApi(Code.text(T)) && !Code.text(T).contains("__"))
      continue;
    IsCuda |= looksLikeCuda(Code.text(T));
    forEachName(Code.text(T),
                [&](const Api &Name, StringRef Word, StringRef Rest) {
                  if (Name.Kind == ApiKind::Template &&
                      startsDeclaration(Rest) && Rest.contains(';'))
                    Declared.push_back(Word);
                });
  }
  if (IsCuda)
    for (const StringRef Word : Declared)
      report(All, File, Word, code::EmbeddedKernel, InText, Found);
}

} // namespace texmigrate
