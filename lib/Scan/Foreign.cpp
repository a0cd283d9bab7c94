#include "Scan/Foreign.h"
#include "Scan/PrintedCode.h"
#include "Scan/Python.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

constexpr llvm::StringLiteral InText =
    "a kernel in a string or template declares a texture reference, which CUDA "
    "12 removed; use an object";

/// Calls `Visit` with each removed name in `Part`, and its offset in `Text`.
static void
forEachName(StringRef Text, StringRef Part,
            function_ref<void(const Api &, StringRef, size_t)> Visit) {
  forEachWord(Part, [&](StringRef Word) {
    if (Word.data() != Part.data() && Word.data()[-1] == '\\')
      Word = Word.drop_front();
    if (const Api *Name = findApi(Word))
      Visit(*Name, Word, Word.data() - Text.data());
  });
}

/// Calls `Visit` with the last group of each match.
static void forEachMatch(const llvm::Regex &Pattern, StringRef Text,
                         function_ref<void(StringRef)> Visit) {
  SmallVector<StringRef> Match;
  for (StringRef Rest = Text; Pattern.match(Rest, &Match);
       Rest = Text.substr(Match[0].end() - Text.begin()))
    Visit(Match.back());
}

/// PTX can still declare references, and the driver still binds them.
static void addDeclaredInPtx(StringRef Text, llvm::StringSet<> &Names) {
  static const llvm::Regex Declaration(
      "\\.global[ \t]+\\.(texref|surfref)[ \t]+([A-Za-z_0-9]+)");
  if (Text.contains(".texref") || Text.contains(".surfref"))
    forEachMatch(Declaration, Text, [&](StringRef N) { Names.insert(N); });
}

static void report(const Sources &All, FileId File, size_t Offset,
                   size_t Length, StringRef Code, const Twine &Message,
                   Survey &Found) {
  const bool Guarded =
      All.Files[File].Kind != FileKind::Script && !All.Files[File].IsTemplate &&
      Found.Guards->isOnlyForOldCuda({File, All[File].tokenAt(Offset)});
  Found.Foreign.push_back(
      All.diagnose(File, Offset, Length, Code,
                   Guarded ? Severity::Note : Severity::Error, Message));
}

static void addLookup(const Sources &All, StringRef Name, Survey &Found) {
  const Diagnostic &Last = Found.Foreign.back();
  Found.Lookups.push_back({Name.str(), Last.Code,
                           relativePath(Last.Path, All.Files.project().Top) +
                               ":" + std::to_string(Last.Line)});
}

static std::string codeOf(const Sources &All, FileId File) {
  const StringRef Text = All.Files.text(File);
  return isPython(All.Files[File].Path) ? PythonCode(Text).withoutProse()
                                        : Text.str();
}

/// The comments of most languages, be they the script's or its kernel's.
static bool isInCommentLine(StringRef Text, size_t Offset) {
  const StringRef Near = Text.take_front(Offset).take_back(300),
                  Line = Near.substr(lineStart(Near, Near.size())).ltrim();
  return llvm::any_of(std::array{"# ", "## ", "//", "% ", "-- ", "* ", "<!--"},
                      [&](StringRef Mark) { return Line.starts_with(Mark); });
}

std::vector<ScriptLookup> findLookups(const Sources &All, FileId File) {
  static const llvm::Regex Literal(
      "^\\([^()'\"+%]*\\\\?['\"]([A-Za-z_0-9]+)\\\\?['\"] *\\)");
  const std::string Code = codeOf(All, File);
  const StringRef Text = Code;
  llvm::StringSet<> InPtx;
  addDeclaredInPtx(Text, InPtx);
  std::vector<ScriptLookup> Result;
  forEachName(Text, Text, [&](const Api &Name, StringRef Word, size_t Offset) {
    const StringRef Before = Text.take_front(Offset),
                    After = Text.substr(Offset + Word.size(), 300).ltrim(' ');
    const bool IsMethod = Name.Kind == ApiKind::ForeignLookup;
    const bool IsUsed =
        After.starts_with("(") || (IsMethod && Before.ends_with("."));
    if ((!IsMethod && !Word.starts_with("cuModule")) || !IsUsed ||
        Before.ends_with("def ") ||
        (!isPython(All.Files[File].Path) && isInCommentLine(Text, Offset)))
      return;
    SmallVector<StringRef> Match;
    const StringRef Sought = Literal.match(After, &Match) ? Match[1] : "";
    if (!InPtx.contains(Sought))
      Result.push_back({unsigned(Offset), unsigned(Word.size()), Sought.str()});
  });
  return Result;
}

static void surveyLookups(const Sources &All, FileId File, Survey &Found) {
  const SourceFile &Source = All.Files[File];
  const StringRef Text = All.Files.text(File);
  const bool IsConverted =
      isPython(Source.Path) && PythonCode(Text).imports("texshim");

  for (const ScriptLookup &Next : findLookups(All, File)) {
    // Far from the paths, a computed name says too little about any texture.
    if (Next.Name.empty() && !Source.Selected)
      continue;
    if (IsConverted) {
      Found.BoundByScripts.insert(Next.Name);
      continue;
    }
    report(All, File, Next.Offset, Next.Length, code::ForeignHost,
           "'" + Text.substr(Next.Offset, Next.Length) +
               "' looks up a texture reference, which no CUDA 12 kernel can "
               "declare; use an object",
           Found);
    addLookup(All, Next.Name, Found);
  }
}

/// Reports each declaration. The calls that go with them would only repeat
/// that, so they count only in a file that has none, and then only once.
static void surveyPrintedCode(const Sources &All, FileId File, Survey &Found) {
  const std::string Code = codeOf(All, File);
  const StringRef Text = Code;
  const bool IsCode =
      looksLikeCuda(Text) || isForTemplateEngine(All.Files[File].Path);
  const size_t Known = Found.Foreign.size();
  StringRef FirstCall;
  forEachName(Text, Text, [&](const Api &Name, StringRef Word, size_t Offset) {
    if (isInCommentLine(Text, Offset))
      return;
    if (Name.Kind == ApiKind::Template &&
        printsDeclaration(Text, Offset, IsCode))
      report(All, File, Offset, Word.size(), code::EmbeddedKernel, InText,
             Found);
    if (Name.Kind == ApiKind::Call && FirstCall.empty() &&
        Text.substr(Offset + Word.size()).ltrim(' ').starts_with("("))
      FirstCall = Word;
  });
  if (Found.Foreign.size() == Known && !FirstCall.empty())
    report(All, File, FirstCall.data() - Text.data(), FirstCall.size(),
           code::EmbeddedKernel,
           "text in this file calls '" + FirstCall + "', which CUDA 12 removed",
           Found);
}

/// A file such as `kernel.cu.v2` is a backup, unless it has a template's marks.
static bool isBackup(const SourceFile &Source, StringRef Text) {
  static const llvm::Regex Mark(
      "\\{\\{ "
      "*[A-Za-z_][^,;{}]*\\}\\}|\\{%|\\$[{(A-Za-z]|<%|@[A-Za-z_]+@|%\\([a-z]");
  const auto [Stem, Extension] = StringRef(Source.Path).rsplit('.');
  return Source.Kind == FileKind::Script && isCuda(kindOfFile(Stem)) &&
         kindOfFile(("file." + Extension).str()) == FileKind::Other &&
         !Mark.match(Text);
}

void surveyForeignFile(const Sources &All, FileId File, Survey &Found) {
  const SourceFile &Source = All.Files[File];
  const StringRef Text = All.Files.text(File);
  if (Source.Ignored || isShimHeader(Source.Path) || isBackup(Source, Text))
    return;
  if (!isUtf16(Text)) {
    surveyPrintedCode(All, File, Found);
    surveyLookups(All, File, Found);
  } else if (Text.starts_with("\xFF\xFE") || Text.starts_with("\xFE\xFF") ||
             Text.count('\0') * 3 > Text.size()) {
    Found.Foreign.push_back({code::Utf16, Severity::Error,
                             "this file is in UTF-16 and seems to use texture "
                             "references; save it as UTF-8",
                             Source.Path});
  }
}

namespace {

class StringSurveyor {
public:
  StringSurveyor(const Sources &All, Survey &Found) : All(All), Found(Found) {}

  void run(ArrayRef<FileId> Files) {
    std::set<FileId> Near(Files.begin(), Files.end());
    for (const Site &Next : Found.Sites)
      if (Next.is(ApiKind::DriverCall) && Hosts.insert(Next.At.File).second)
        for (const FileId File : All.companions(Next.At.File))
          Near.insert(File);
    for (const FileId File : Near)
      All.Files.peek(File, [&](StringRef T) { addDeclaredInPtx(T, InPtx); });
    for (const FileId File : Files)
      surveyFile(File);
    if (!InPtx.empty())
      surveyPtxHosts();
  }

private:
  void surveyFile(FileId File) {
    const Lexed &Code = All[File];
    std::vector<size_t> Types;
    bool IsCuda = false;
    for (TokenId T = 1; T < Code.Tokens.size(); ++T) {
      if (Code[T].Is != Token::String)
        continue;
      if (Code.is(Code.prev(T), "(") &&
          Code.isAny(Code.prev(Code.prev(T)),
                     {"asm", "__asm__", "volatile", "__volatile__"}))
        surveyAssembly(File, Code.prev(T));
      IsCuda = IsCuda || looksLikeCuda(Code.text(T));
      if (Code.text(T).contains('<'))
        forEachName(Code.Source, Code.text(T),
                    [&](const Api &Name, StringRef, size_t Offset) {
                      if (Name.Kind == ApiKind::Template)
                        Types.push_back(Offset);
                    });
    }
    for (const size_t Offset : Types) {
      if (!printsDeclaration(Code.Source, Offset, IsCuda))
        continue;
      report(All, File, Offset, StringRef("texture").size(),
             code::EmbeddedKernel, InText, Found);
      Found.LoadsReferences |= Found.Foreign.back().Level != Severity::Note &&
                               isNearDriverHost(File);
    }
  }

  bool isNearDriverHost(FileId File) const {
    return llvm::any_of(Hosts, [&](FileId Host) {
      return Host == File || llvm::binary_search(All.companions(Host), File);
    });
  }

  /// An instruction such as `tex.2d.v4.f32.f32 {...}, [name, {...}]` names a
  /// reference; `[%1, ...]` takes an object.
  void surveyAssembly(FileId File, TokenId Open) {
    static const llvm::Regex Instruction(
        "(tex|tld4|txq|suld|sust|sured|suq)\\.[^[;]*"
        "\\[([ \t\r\n\"#]|\\\\\r?\n)*([A-Za-z_][A-Za-z_0-9]*)");
    const Lexed &Code = All[File];
    const StringRef Text =
        Code.text({Open, std::max(Open, Code.closing(Open))});
    auto AddName = [&](StringRef Name) {
      const size_t Offset = Name.data() - Code.Source.data();
      if (Code[Code.tokenAt(Offset)].Is != Token::String)
        return surveyComputedName(File, Offset, Name.size());
      if ((Text.contains(".reg") || InPtx.contains(Name)) && !isTexture(Name))
        return;
      report(All, File, Offset, Name.size(), code::InlinePtx,
             "inline PTX names texture reference '" + Name +
                 "'; pass a texture object as an \"l\" operand instead",
             Found);
      addLookup(All, Name, Found);
      // PTX knows a texture in a namespace by its mangled name.
      if (const std::string Plain = llvm::demangle(Name); Plain != Name)
        addLookup(All, StringRef(Plain).substr(Plain.rfind(':') + 1), Found);
    };
    forEachMatch(Instruction, Text, AddName);
    // This gives the reference's handle.
    static const llvm::Regex Move(
        "(mov)\\.[bu]64[^,;]*,([ \t])*([A-Za-z_][A-Za-z_0-9]*)");
    forEachMatch(Move, Text, [&](StringRef Name) {
      if (isTexture(Name))
        AddName(Name);
    });
  }

  /// A macro could spell the name of any texture in the unit.
  void surveyComputedName(FileId File, size_t Offset, size_t Length) {
    bool IsReported = false;
    for (const Texture &Next : Found.Textures) {
      const FileId Home = Found.first(Next).File;
      if (Home != File && !llvm::binary_search(All.companions(File), Home))
        continue;
      if (!std::exchange(IsReported, true))
        report(All, File, Offset, Length, code::InlinePtx,
               "a macro may name a texture reference in this inline PTX; pass "
               "a texture object as an \"l\" operand instead",
               Found);
      addLookup(All, Next.Name, Found);
    }
  }

  bool isTexture(StringRef Name) const {
    return llvm::any_of(Found.Textures,
                        [&](const Texture &T) { return T.Name == Name; });
  }

  /// Hosts that only bind what their own PTX declares need no change.
  void surveyPtxHosts() {
    std::vector<Place> OfPtx;
    bool HasOthers = false, HasComputed = false;
    for (const Site &Next : Found.Sites) {
      const Lexed &Code = All[Next.At.File];
      if (!Next.is(ApiKind::DriverCall) ||
          !All.text(Next.At).starts_with("cuModule"))
        continue;
      const TokenId Last = Code.prev(Code.closing(Code.next(Next.At.Token)));
      const StringRef Name = Code.text(Last).trim('"');
      if (Code[Last].Is != Token::String)
        HasComputed = true;
      else if (!InPtx.contains(Name))
        HasOthers = true;
      else
        OfPtx.push_back(Next.At);
      HasOthers |= isTexture(Name);
    }
    if (OfPtx.empty() || HasOthers || HasComputed) {
      Found.LoadsReferences |= !OfPtx.empty() || HasComputed;
      return;
    }
    llvm::erase_if(Found.Sites,
                   [](const Site &S) { return S.is(ApiKind::DriverCall); });
    Found.HasDriverCalls = false;
    for (const Place At : OfPtx)
      Found.Foreign.push_back(
          All.diagnose(At, code::ForeignHost, Severity::Note,
                       "this finds a reference that PTX declares, which still "
                       "works with CUDA 13; both stay as they are"));
  }

  const Sources &All;
  Survey &Found;
  std::set<FileId> Hosts; ///< The files with calls of the driver API.
  llvm::StringSet<> InPtx;
};

} // namespace

void surveyStrings(const Sources &All, ArrayRef<FileId> Files, Survey &Found) {
  StringSurveyor(All, Found).run(Files);
  // Holes can hide both the fetches and the lookup of a script's own texture.
  for (const Texture &Next : Found.Textures)
    if (const auto [Host, Rest] =
            StringRef(All.Files[Found.first(Next).File].Path)
                .rsplit(StringMark);
        !Rest.empty() && isPython(Host))
      Found.BoundByScripts.insert(Next.Name);
}

} // namespace texmigrate
