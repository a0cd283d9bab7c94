// Reads the errors of nvcc's front end, the host compiler and ptxas.

#include "Fixups/Blockers.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "Verify/Verify.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

static void classify(CompilerError &Error) {
  Diagnostic &Problem = Error.Problem;
  const std::string Message = Problem.Message;
  const StringRef Text = Message;
  auto Mentions = [](StringRef Within, function_ref<bool(StringRef)> Test) {
    bool Found = false;
    forEachWord(Within, [&](StringRef Word) { Found |= Test(Word); });
    return Found;
  };
  auto IsAboutTextures = [](StringRef Word) {
    return findApi(Word) || Word == "texshim" || Word == "TEXSHIM_REGISTER";
  };
  auto Set = [&](CompilerError::Kind Kind, StringRef Code, StringRef Advice) {
    Error.Is = Kind;
    Problem.Code = Code;
    Problem.Message += ("; " + Advice).str();
  };
  for (const Blocker &Known : otherBlockers()) {
    const StringRef Name = Known.Name.contains("::")
                               ? Known.Name.split("::").second
                               : Known.Name.split('.').first;
    if (Known.Is != Blocker::Architecture &&
        Mentions(Text, [&](StringRef Word) {
          return Word == Name || Word == (Name + "_v4").str();
        }))
      return Set(CompilerError::Blocker, code::OtherBlocker, Known.Advice);
  }
  if (Text.contains("requires at least C++") || Text.contains("dialect"))
    return Set(CompilerError::Blocker, code::OtherBlocker,
               "build with -std=c++17");
  if (Text.contains("without '.sync'"))
    return Set(CompilerError::Blocker, code::OtherBlocker,
               "use the .sync form of the instruction, with a mask");
  if (Mentions(Text, IsAboutTextures) ||
      StringRef(Problem.Path).contains("/texshim/"))
    return Set(CompilerError::Texture, code::TextureError,
               "run `texmigrate rewrite`");
  if (Text.contains("No such file") ||
      Text.contains("cannot open source file") ||
      Text.contains("file not found"))
    return Set(CompilerError::MissingHeader, code::MissingHeader,
               "name its folder with -- -I DIR");
  if (mayMentionApi(Problem.SourceLine) &&
      !StringRef(Problem.SourceLine).contains("Object"))
    return Set(CompilerError::Texture, code::TextureError,
               "see `texmigrate check`");
  Error.Is = CompilerError::Other;
  Problem.Code = code::CompileError;
}

std::vector<CompilerError> readCompilerErrors(StringRef Output,
                                              StringRef Unit) {
  static const llvm::Regex FrontEnd(
      "^(.+)\\(([0-9]+)\\)(): (catastrophic )?error[^:]*: (.*)$"),
      Host("^(.+):([0-9]+):([0-9]+): (fatal )?error: (.*)$"),
      Placeless("(error|fatal) *: (.*)$");
  std::vector<CompilerError> Result;
  std::map<std::string, std::string> Texts;
  for (StringRef Line : llvm::split(Output, '\n')) {
    Line = Line.rtrim().take_front(2000);
    SmallVector<StringRef> Match;
    Diagnostic Problem{"", Severity::Error, "", Unit.str()};
    if (Line.starts_with(" ") ||
        (!Line.contains("error") && !Line.contains("fatal")))
      continue;
    if (FrontEnd.match(Line, &Match) || Host.match(Line, &Match)) {
      Problem.Path = realPath(Match[1]);
      const auto [Text, IsNew] = Texts.try_emplace(Problem.Path);
      if (IsNew)
        Text->second = llvm::expectedToOptional(
                           readFile(Problem.Path, limits::SourceBytes))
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
    } else if (Line.contains("warning") || !Placeless.match(Line, &Match)) {
      continue;
    }
    Problem.Message = Match.back();
    classify(Result.emplace_back(
        CompilerError{CompilerError::Other, std::move(Problem)}));
  }
  return Result;
}

} // namespace texmigrate
