#include "Verify/Errors.h"
#include "Fixups/BuildFile.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {
using llvm::sys::path::filename;

static bool anyWord(StringRef Text, function_ref<bool(StringRef)> Test) {
  bool Found = false;
  forEachWord(Text, [&](StringRef Word) { Found |= Test(Word); });
  return Found;
}

/// The first group that matched, or nothing.
static StringRef captured(const llvm::Regex &Pattern, StringRef Text) {
  SmallVector<StringRef> Match;
  if (Pattern.match(Text, &Match))
    for (const StringRef Group : llvm::drop_begin(Match))
      if (!Group.empty())
        return Group;
  return "";
}

/// The header that a message says is missing, or nothing.
static StringRef missingHeader(StringRef Message) {
  static const llvm::Regex Pattern(
      "^([^ ]+): No such file|cannot open source file \"([^\"]+)\"|'([^']+)' "
      "file not found");
  return captured(Pattern, Message);
}

/// It has a template, or a build file says how to make it.
bool ErrorReader::isGenerated(StringRef Header) const {
  const StringRef Name = filename(Header);
  return llvm::any_of(llvm::seq(All.Files.size()), [&](FileId File) {
    const StringRef Path = All.Files[File].Path;
    if (filename(Path).starts_with(Name.str() + "."))
      return true;
    const std::optional<BuildKind> Kind = buildKindOf(Path);
    if (!Kind || !All.Files.text(File).contains(Name))
      return false;
    return llvm::any_of(
        BuildFile(File, Path, *Kind, All.Files.text(File)).Statements,
        [&](const Statement &Next) {
          const std::string Command = Next.command();
          return Next.Text.contains(Name) &&
                 (isOneOf(Command,
                          {"configure_file", "add_custom_command", "file"}) ||
                  StringRef(Command).contains("_config_") ||
                  Next.Text.contains(Name.str() + ":"));
        });
  });
}

/// One whose name the message has, best in the same file; or else one that
/// stands on the same line.
const Blocker *ErrorReader::blockerBehind(const Diagnostic &Problem) const {
  const StringRef Message = Problem.Message;
  const Blocker *Named = nullptr, *OnLine = nullptr;
  for (const Blocker &Next : Blockers) {
    const bool IsInFile = All.Files[Next.File].Path == Problem.Path;
    const StringRef Subject = Next.Subjects.front();
    // Headers map a name to its newest version, such as cuCtxCreate_v4.
    const bool IsNamed =
        Subject.contains('.')
            ? Message.contains(Subject)
            : anyWord(Message, [&](StringRef Word) {
                return Word == Subject || Word.rsplit("_v").first == Subject;
              });
    if (IsNamed && isCFamily(All.Files[Next.File].Kind) && (IsInFile || !Named))
      Named = &Next;
    if (IsInFile && diagnoseBlocker(All, Next).Line == Problem.Line)
      OnLine = &Next;
  }
  if (Named || anyWord(Message, findApi))
    return Named;
  return OnLine;
}

/// For what a build's flags cause, which no line of source explains.
static StringRef adviceForFlags(StringRef Message) {
  if (Message.contains("requires at least C++") || Message.contains("dialect"))
    return "build with -std=c++17";
  if (Message.contains("without '.sync'"))
    return "use the .sync form of the instruction, with a mask";
  if (Message.contains("Unsupported gpu architecture") ||
      Message.contains("is not defined for option 'gpu-"))
    return "build for 7.5 or later";
  if (Message.contains("-lnvToolsExt"))
    return "include <nvtx3/nvToolsExt.h>, and link with -ldl in its place";
  if (Message.contains("reference to `__cxa_guard") ||
      Message.contains("reference to `__gxx_personality"))
    return "kernels need the C++ library now; link with -lstdc++";
  const StringRef Header = missingHeader(Message);
  if (Header.starts_with("thrust/") || Header.starts_with("cub/") ||
      Header.starts_with("cuda/std/"))
    return "if the host compiler reads it, add the toolkit's include/cccl to "
           "the include folders";
  return "";
}

/// nvcc 13 keeps a kernel template's instances in their unit, and all kernels
/// in their shared library.
bool ErrorReader::lacksKernel(StringRef Message) const {
  const StringRef Signature = Message.split("undefined reference to `").second;
  const StringRef Qualified = Signature.take_until(
                      [](char C) { return C == '<' || C == '('; }),
                  Name = Qualified.substr(Qualified.find_last_of(" :") + 1);
  return !Name.empty() && Qualified != Signature &&
         llvm::any_of(
             All.occurrences(All.filesMentioning(Name), Name), [&](Place At) {
               const Scope *Definition = definitionAt(All[At.File], At.Token);
               return Definition &&
                      All[At.File].headHas(*Definition, {"__global__"});
             });
}

void ErrorReader::classify(CompilerError &Error) const {
  Diagnostic &Problem = Error.Problem;
  const StringRef Text = Problem.Message, Line = Problem.SourceLine;
  auto Set = [&](CompilerError::Kind Kind, StringRef Code, StringRef Advice) {
    Error.Is = Kind;
    Problem.Code = Code;
    Problem.Message += ("; " + Advice).str();
  };
  if (const Blocker *Cause = blockerBehind(Problem))
    return Set(CompilerError::Blocker, code::OtherBlocker,
               Cause->isFixable() ? "run `texmigrate rewrite --fix-blockers`"
                                  : StringRef(Cause->Advice));
  if (const StringRef Advice = adviceForFlags(Text); !Advice.empty())
    return Set(CompilerError::Blocker, code::OtherBlocker, Advice);
  if (lacksKernel(Text))
    return Set(CompilerError::Blocker, code::OtherBlocker,
               "if another unit or library defines this kernel, give nvcc 13 "
               "-static-global-template-stub=false and "
               "-device-entity-has-hidden-visibility=false");
  if (anyWord(Text,
              [](StringRef Word) {
                return findApi(Word) || Word == "texshim" ||
                       Word.starts_with("TEXSHIM_");
              }) ||
      StringRef(Problem.Path).contains("/texshim/"))
    return Set(CompilerError::Texture, code::TextureError,
               "run `texmigrate rewrite`");
  if (const StringRef Header = missingHeader(Text); !Header.empty())
    return Set(
        CompilerError::MissingHeader, code::MissingHeader,
        isGenerated(Header)
            ? "the build generates it: configure first, then -p BUILD_DIR"
            : "name its folder with -- -I DIR");
  if (mayMentionApi(Line) && !Line.contains("Object"))
    return Set(CompilerError::Texture, code::TextureError,
               "see `texmigrate check`");
  Problem.Code = code::CompileError;
}

/// A build prints paths from folders of its own, and does not always say which.
std::string ErrorReader::findFile(StringRef Spelled) const {
  for (const std::string &Directory : llvm::reverse(Directories))
    if (llvm::sys::fs::exists(joinPath(Directory, Spelled)))
      return realPath(joinPath(Directory, Spelled));
  if (!llvm::sys::fs::exists(Spelled)) {
    StringRef Tail = Spelled;
    while (Tail.consume_front("../") || Tail.consume_front("./")) {
    }
    const std::string Ending = "/" + Tail.str();
    for (const FileId File : llvm::seq(All.Files.size()))
      if (StringRef(All.Files[File].Path).ends_with(Ending))
        return All.Files[File].Path;
  }
  return realPath(Spelled);
}

std::optional<Diagnostic> ErrorReader::parse(StringRef Line,
                                             StringRef Fallback) {
  static const llvm::Regex FrontEnd(
      "^(.+)\\(([0-9]+)\\)(): (catastrophic )?error[^:]*: (.*)$"),
      Host("^([^:]+):([0-9]+):?([0-9]*): (fatal )?error: (.*)$"),
      Linker("(undefined reference to .*|multiple definition of .*|cannot find "
             "-l.*)$"),
      Placeless("(error|fatal) *: (.*)$");
  if (Line.starts_with(" ") || Line.starts_with("collect2:") ||
      Line.contains("aborted due to errors") ||
      llvm::none_of(std::array{"error", "fatal", "reference to",
                               "definition of", "cannot find"},
                    [&](StringRef Word) { return Line.contains(Word); }))
    return std::nullopt;
  SmallVector<StringRef> Match;
  Diagnostic Problem{"", Severity::Error, "", Fallback.str()};
  if (FrontEnd.match(Line, &Match) || Host.match(Line, &Match)) {
    Problem.Path = findFile(Match[1]);
    const auto [Text, IsNew] = Texts.try_emplace(Problem.Path);
    if (IsNew)
      Text->second =
          llvm::expectedToOptional(readFile(Problem.Path, limits::SourceBytes))
              .value_or("");
    unsigned Number = 1, Column = 1;
    llvm::to_integer(Match[2], Number);
    const LineTable Lines(Text->second);
    const size_t Start = Lines.startOf(Number - 1);
    if (!llvm::to_integer(Match[3], Column) || !Column)
      Column = indentAt(Text->second, Start).size() + 1;
    Problem.locate(Text->second, Lines, Start, 0);
    Problem.Line = Number;
    Problem.Column = Column;
  } else if (Line.contains("warning") ||
             (!Linker.match(Line, &Match) && !Placeless.match(Line, &Match))) {
    return std::nullopt;
  }
  Problem.Message = Match.back();
  return Problem;
}

/// The name that a message says is not declared, or nothing.
static StringRef undeclaredName(StringRef Message) {
  static const llvm::Regex Pattern(
      "^identifier \"([^\"]+)\" is undefined|^[^A-Za-z_]+([A-Za-z_0-9]+)[^ ]* "
      "(was not declared|does not name a type|undeclared)");
  return captured(Pattern, Message);
}

/// Whether `Next` would go away with `Cause`, an earlier error of its unit.
static bool followsFrom(const CompilerError &Next, const CompilerError &Cause,
                        StringRef Project) {
  const Diagnostic &Later = Next.Problem, &Earlier = Cause.Problem;
  const bool IsPlaced = !Later.SourceLine.empty();
  if (IsPlaced && Later.Path == Earlier.Path && Later.Line == Earlier.Line &&
      (Next.Is == Cause.Is || Next.Is == CompilerError::Other))
    return true;
  // After a wrong standard, the library's own headers make no sense.
  if (StringRef(Earlier.Message).ends_with("-std=c++17") &&
      !isWithin(Later.Path, Project))
    return true;
  const StringRef Name = undeclaredName(Later.Message);
  if (Next.Is != CompilerError::Blocker && !Name.empty() &&
      anyWord(Earlier.SourceLine, [&](StringRef Word) { return Word == Name; }))
    return true;
  // Every use of a texture fails once its declaration has.
  const StringRef Declared =
      StringRef(Earlier.SourceLine)
          .rsplit('>')
          .second.ltrim()
          .take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
  return Cause.Is == CompilerError::Texture &&
         Next.Is != CompilerError::Blocker &&
         anyWord(Later.SourceLine,
                 [&](StringRef Word) { return Word == Declared; });
}

std::vector<CompilerError> ErrorReader::read(StringRef Output,
                                             StringRef Fallback) {
  // Build tools pass on a compiler's colours.
  static const llvm::Regex Colour("\x1B\\[[0-9;]*[mK]");
  std::vector<CompilerError> Result;
  size_t UnitStart = 0;
  for (const StringRef Whole : llvm::split(Output, '\n')) {
    std::string Plain = Whole.rtrim().take_front(2000).str();
    while (Plain.find('\x1B') != std::string::npos && Colour.match(Plain))
      Plain = Colour.sub("", Plain);
    const StringRef Line = Plain;
    if (const StringRef Entered = Line.split("Entering directory ").second;
        !Entered.empty())
      Directories.push_back(Entered.trim("`'\"").str());
    if (Line.contains("detected in the compilation of") ||
        Line.contains(": *** ") || Line.starts_with("FAILED: "))
      UnitStart = Result.size();
    std::optional<Diagnostic> Problem = parse(Line, Fallback);
    if (!Problem)
      continue;
    CompilerError Next{CompilerError::Other, std::move(*Problem)};
    classify(Next);
    const auto Cause = std::find_if(
        Result.begin() + UnitStart, Result.end(),
        [&](const CompilerError &Earlier) {
          return followsFrom(Next, Earlier, All.Files.project().extent());
        });
    if (Cause == Result.end())
      Result.push_back(std::move(Next));
    else
      ++Cause->FollowOns;
  }
  return Result;
}

void sortErrors(std::vector<CompilerError> &Errors) {
  auto Key = [](const CompilerError &E) {
    return std::tie(E.Is, E.Problem.Path, E.Problem.Line, E.Problem.Message);
  };
  // Of repeats from several units, the one that caused most stays.
  llvm::sort(Errors, [&](const CompilerError &A, const CompilerError &B) {
    return std::pair(Key(A), B.FollowOns) < std::pair(Key(B), A.FollowOns);
  });
  Errors.erase(
      llvm::unique(Errors,
                   [&](const CompilerError &A, const CompilerError &B) {
                     return Key(A) == Key(B);
                   }),
      Errors.end());
}

} // namespace texmigrate
