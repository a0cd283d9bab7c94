#include "Strings/Kernels.h"
#include "Scan/Foreign.h"
#include "Scan/Python.h"
#include "Scan/Suppressions.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {
namespace {

/// Adjacent literals, and what the code around them tells.
struct Candidate {
  std::vector<Piece> Pieces;
  Formatting Style;
  bool IsPreamble = false; ///< PyCUDA puts it in front of a kernel of its own.
  bool HasFixedRoom = false;
};

} // namespace

static bool isFormattedAt(const PythonCode &Code, size_t After,
                          Formatting &Style) {
  const bool Percent = Code.text(After) == "%",
             Braces = Code.text(After) == "." &&
                      Code.text(After + 1).starts_with("format");
  Style.Percent |= Percent;
  Style.Braces |= Braces;
  return Percent || Braces;
}

static Candidate pythonStringAt(const PythonCode &Code, size_t Index) {
  auto Continues = [&](size_t T) {
    return Code[T].Is == PythonCode::Token::String && !Code[T].StartsLine &&
           Code[T - 1].Is == PythonCode::Token::String;
  };
  size_t First = Index, After = Index + 1;
  while (Continues(First))
    --First;
  while (Continues(After))
    ++After;
  Candidate Result;
  for (const size_t T : llvm::seq(First, After))
    Result.Pieces.push_back({Code.text(T), true, Code[T].InBrackets});
  while (Code.text(First - 1) == "(" && Code.text(After) == ")" &&
         Code[First - 2].Is != PythonCode::Token::Word) {
    --First;
    ++After;
  }
  // A string that is assigned to a name is formatted wherever that name is.
  if (!isFormattedAt(Code, After, Result.Style) && Code.text(First - 1) == "=")
    for (const size_t T : llvm::seq(Code.size()))
      if (Code.text(T) == Code.text(First - 2))
        isFormattedAt(Code, T + 1, Result.Style);
  Result.IsPreamble =
      Code.text(First - 1) == "=" && Code.text(First - 2) == "preamble";
  return Result;
}

/// Whether `]` ends the size of an array that may not hold the longer text.
static bool mayBeTooSmall(const Lexed &Code, TokenId Close, size_t Length) {
  size_t Size = 0;
  return Code.is(Close, "]") && !Code.is(Code.prev(Close), "[") &&
         (Code.text(Code.prev(Close)).getAsInteger(0, Size) ||
          Size < 2 * Length + 512);
}

/// Whether the text that starts at `Use` is written into such an array.
static bool isCopiedIntoSmallArray(const Sources &All, Place Use,
                                   size_t Length) {
  const Lexed &Code = All[Use.File];
  const TokenId Open = Code[Use.Token].Bracket;
  return Code.isAny(Code.calleeOf(Open), {"sprintf", "snprintf", "strcpy",
                                          "strncpy", "strcat", "strncat"}) &&
         llvm::any_of(
             All.occurrences(Use.File, Code.text(Code.next(Open))),
             [&](TokenId T) {
               return Code.followsType(T) && Code.is(Code.next(T), "[") &&
                      mayBeTooSmall(Code, Code.closing(Code.next(T)), Length);
             });
}

static bool hasFixedRoom(const Sources &All, FileId File, TokenRange Literals) {
  const Lexed &Code = All[File];
  const size_t Length = Code.text(Literals).size();
  TokenId Name = Code.prev(Code.prev(Literals.First));
  if (!Code.is(Code.prev(Literals.First), "="))
    return isCopiedIntoSmallArray(All, {File, Literals.First}, Length);
  if (mayBeTooSmall(Code, Name, Length))
    return true;
  Name = Code.is(Name, "]") ? Code.prev(Code[Name].Bracket) : Name;
  return llvm::any_of(All.occurrences(File, Code.text(Name)), [&](TokenId T) {
    return isCopiedIntoSmallArray(All, {File, T}, Length);
  });
}

static Candidate cxxStringAt(const Sources &All, FileId File, TokenId First) {
  const Lexed &Code = All[File];
  auto Adjoins = [&](TokenId T) {
    return Code[T].Is == Token::String && Code[T - 1].Is == Token::String &&
           Code.prev(T) == T - 1;
  };
  while (Adjoins(First))
    --First;
  Candidate Result;
  TokenId T = First;
  do
    Result.Pieces.push_back({Code.text(T), false, !Code[T].Directive});
  while (++T < Code.Tokens.size() && Adjoins(T));
  Result.HasFixedRoom = hasFixedRoom(All, File, {First, T - 1});
  return Result;
}

static bool hasHostCode(StringRef Text) {
  return llvm::any_of(std::array{"<<<", "cudaBind", " main("},
                      [&](StringRef Clue) { return Text.contains(Clue); });
}

/// After `"float w[" + size`, a piece goes on with a bracket, an operator or a
/// number's suffix.
static bool startsDeclaration(const Lexed &Code) {
  return Code.Tokens.size() < 3 || Code[1].Directive ||
         (Code.isName(1) && Code.text(1).size() > 2 &&
          !Code.isAny(2, {";", ",", ")", "]"}));
}

/// Whether it starts and ends between two declarations.
static bool isSelfContained(const Lexed &Code) {
  int Depth = 0;
  TokenId Last = 0;
  for (TokenId T = 1; T < Code.Tokens.size() && Depth >= 0; ++T) {
    if (Code[T].Directive)
      continue;
    Depth += int(Code.is(T, "{")) - int(Code.is(T, "}"));
    Last = T;
  }
  return !Depth && startsDeclaration(Code) &&
         (Code.isAny(Last, {";", "}", ")"}) || !Last);
}

/// Whether it names a reference's type for more than to declare a variable. A
/// function or a macro like that may serve the textures of other strings.
static bool sharesReferenceType(const Lexed &Code) {
  return llvm::any_of(
      llvm::seq<TokenId>(1, Code.Tokens.size()), [&](TokenId T) {
        return Code.isAny(T, {"texture", "surface"}) &&
               Code.is(Code.next(T), "<") &&
               (Code[T].Bracket || Code[T].Directive ||
                Code.isAny(Code.statementStart(T), {"typedef", "using"}));
      });
}

/// Those that are left can repeat or drop any text, the new include too.
static bool hasTemplateStatements(StringRef Text) {
  static const llvm::Regex Statement(
      "\\{%-? *(for|if|el|end|macro|block|include|extends|raw|call|set)|"
      "(^|\n)[ \t]*% *(for|if|while) |<%def ");
  return Statement.match(Text);
}

std::vector<Place> findNvrtcCalls(const Sources &All) {
  std::vector<Place> Result;
  for (const FileId File : All.filesMentioning("nvrtcCreateProgram")) {
    const SourceFile &Source = All.Files[File];
    if (!Source.Editable || !isCFamily(Source.Kind) ||
        Source.Kind == FileKind::C || isShimHeader(Source.Path))
      continue;
    const Lexed &Code = All[File];
    for (const TokenId T : All.occurrences(File, "nvrtcCreateProgram"))
      if (Code.is(Code.next(T), "(") && Code.isCode(T) &&
          !Code.isMemberOrQualified(T) && !Code.followsType(T))
        Result.push_back({File, T});
  }
  return Result;
}

Diagnostic noteLeftKernel(const Sources &All, FileId Host, unsigned Offset,
                          Error Because) {
  return All.diagnose(Host, Offset, 0, code::EmbeddedKernel, Severity::Note,
                      "this string is left as it is, because " +
                          toString(std::move(Because)));
}

namespace {

class KernelFinder {
public:
  KernelFinder(Sources &All, const Survey &Found, FileId Host)
      : All(All), Found(Found), Host(Host), Text(All.Files.text(Host)) {
    if (isPython(All.Files[Host].Path))
      Python.emplace(Text);
  }

  /// `Declarations` are the sorted offsets of the host's findings.
  void run(ArrayRef<unsigned> Declarations, std::vector<StringKernel> &Kernels,
           std::vector<Diagnostic> &Notes) {
    std::vector<StringKernel> Accepted;
    while (!Declarations.empty()) {
      const Candidate Next = stringAround(Declarations.front());
      const size_t End = Next.Pieces.empty()
                             ? Declarations.front()
                             : Next.Pieces.back().Spelling.end() - Text.begin();
      const ArrayRef<unsigned> Own = Declarations.take_while(
          [&](unsigned Offset) { return Offset <= End; });
      Declarations = Declarations.drop_front(Own.size());
      if (Expected<StringValue> Value = accept(Next, Own))
        Accepted.push_back(
            {Host,
             llvm::formatv("{0}{1}{2:d9}.cu", All.Files[Host].Path, StringMark,
                           Own.front()),
             std::move(*Value), Own.vec()});
      else
        Notes.push_back(
            noteLeftKernel(All, Host, Own.front(), Value.takeError()));
    }
    for (StringKernel &Next : Accepted) {
      if (HasSharedPart)
        Notes.push_back(noteLeftKernel(
            All, Host, Next.Declarations.front(),
            makeError("it may be joined to a string that is left, and that "
                      "takes references")));
      else
        Kernels.push_back(std::move(Next));
    }
  }

private:
  /// It has no pieces if the offset is in no string.
  Candidate stringAround(unsigned Offset) const {
    if (Python) {
      const size_t Index =
          *llvm::partition_point(llvm::seq(Python->size() + 1), [&](size_t T) {
            return T < Python->size() && (*Python)[T].end() <= Offset;
          });
      return (*Python)[Index].Is == PythonCode::Token::String
                 ? pythonStringAt(*Python, Index)
                 : Candidate();
    }
    return cxxStringAt(All, Host, All[Host].tokenAt(Offset));
  }

  bool isForPyCuda() const {
    if (llvm::any_of(std::array{"cupy", "nvrtc", "pynvrtc"},
                     [&](StringRef Name) { return Python->hasWord(Name); }))
      return false;
    // A script that runs nvcc itself would not find the shim.
    if ((Python->hasWord("subprocess") || Python->hasWord("system")) &&
        !Python->hasWord("SourceModule"))
      return false;
    return Python->hasWord("pycuda") || !Found.BoundByScripts.empty() ||
           llvm::any_of(Found.Lookups, [&](const Survey::Lookup &Next) {
             return StringRef(Next.Where).contains(".py:");
           });
  }

  /// Whether the script compiles what it joins, and no piece ends in a word
  /// that would belong to the next one's declaration.
  bool compilesItsParts() const {
    static const llvm::Regex Unfinished(
        "(static|extern|typedef|const|__|namespace[^\n]*)( |\\\\n)*['\"]+$");
    return Python && Python->hasWord("SourceModule") &&
           llvm::none_of(llvm::seq(Python->size()), [&](size_t T) {
             const StringRef Literal = Python->text(T);
             return (*Python)[T].Is == PythonCode::Token::String &&
                    !Python->isDocstring(T) && !Literal.contains("__main__") &&
                    (hasHostCode(Literal) ||
                     Unfinished.match(Literal.take_back(100)));
           });
  }

  /// A part that only declares textures means the same wherever it ends up.
  bool canStandAlone(const std::string &Value, bool IsPreamble) {
    const Lexed Code(Value);
    const bool IsWhole = IsPreamble || StringRef(Value).contains("__global__");
    const bool IsShared = !IsWhole && sharesReferenceType(Code);
    HasSharedPart |= IsShared;
    return !IsShared && isSelfContained(Code) && !hasHostCode(Value) &&
           (IsWhole || compilesItsParts());
  }

  /// Whether the script replaces text that the conversion takes away or adds.
  bool replacesTextureWords() const {
    const StringRef Added =
        "#include <texshim/texshim.h> __device__ __constant__ "
        "texshim::Texture< texshim::Surface< TEXSHIM_REGISTER(";
    return Python && llvm::any_of(llvm::seq(Python->size()), [&](size_t T) {
             const StringRef Sought =
                 Python->text(T + 2)
                     .drop_until([](char C) { return C == '"' || C == '\''; })
                     .trim("\"'");
             return isOneOf(Python->text(T), {"replace", "sub"}) &&
                    (*Python)[T + 2].Is == PythonCode::Token::String &&
                    (Sought.contains("texture") || Sought.contains("surface") ||
                     (Sought.size() > 2 && Added.contains(Sought)));
           });
  }

  Error checkHost() const {
    if (Python)
      return isForPyCuda() ? Error::success()
                           : makeError("it is not plainly compiled by PyCUDA");
    if (findNvrtcCalls(All).empty() &&
        All.filesMentioning("texshimNvrtcCreateProgram").empty())
      return makeError("no C++ code here hands it to NVRTC");
    if (!Found.HasDriverCalls)
      return makeError("the host that binds it is not here");
    return Error::success();
  }

  Expected<StringValue> accept(Candidate Next,
                               ArrayRef<unsigned> Declarations) {
    Suppressions Comments(All);
    if (llvm::any_of(Declarations, [&](unsigned Offset) {
          return Comments.isSuppressed(Host, Offset);
        }))
      return makeError("a comment keeps texmigrate from it");
    if (Error Failure = checkHost())
      return Failure;
    if (Next.HasFixedRoom)
      return makeError(
          "it grows, and may no longer fit the array that holds it");
    if (replacesTextureWords())
      return makeError("the script replaces words that the conversion changes");
    // Only some formats show in the text itself; printf's is one.
    static const llvm::Regex Hole("%\\([A-Za-z_0-9]+\\)[sdif]|%s");
    for (const Piece &Part : Next.Pieces)
      Next.Style.Percent |= Hole.match(Part.Spelling);
    Next.Style.Jinja =
        Python && (Python->hasWord("jinja2") || Python->hasWord("render"));
    Expected<StringValue> Value =
        StringValue::read(Text, std::move(Next.Pieces), Next.Style);
    if (!Value)
      return Value;
    if (hasTemplateStatements(Value->text()))
      return makeError("it has a template's statement other than a loop or a "
                       "condition on a line of its own");
    if (!canStandAlone(Value->text(), Next.IsPreamble))
      return makeError("it is not the whole source of a kernel's module");
    return Value;
  }

  Sources &All;
  const Survey &Found;
  const FileId Host;
  const StringRef Text;
  std::optional<PythonCode> Python;
  bool HasSharedPart = false;
};

} // namespace

std::vector<StringKernel> findKernels(Sources &All, const Survey &Found,
                                      std::vector<Diagnostic> &Notes) {
  std::map<FileId, std::vector<unsigned>> ByHost;
  for (const Diagnostic &Next : Found.Foreign)
    if (const std::optional<FileId> File = All.Files.find(Next.Path);
        File && Next.Code == code::EmbeddedKernel &&
        Next.Level != Severity::Note && All.Files[*File].Editable &&
        (isPython(Next.Path) || isCFamily(All.Files[*File].Kind)))
      ByHost[*File].push_back(Next.Offset);
  std::vector<StringKernel> Result;
  for (const auto &[Host, Declarations] : ByHost)
    KernelFinder(All, Found, Host).run(Declarations, Result, Notes);
  return Result;
}

} // namespace texmigrate
