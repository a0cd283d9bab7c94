#include "Fixups/BuildFile.h"
#include "Fixups/BuildGuards.h"
#include "Support/Edit.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

static bool isNameCharacter(char C) {
  return clang::isAsciiIdentifierContinue(C);
}

std::optional<BuildKind> buildKindOf(StringRef Path) {
  const std::string Lower = llvm::sys::path::filename(Path).lower();
  StringRef Name = Lower;
  Name.consume_back(".in");
  const StringRef Extension = Name.rsplit('.').second;
  if (Name == "cmakelists.txt" || Extension == "cmake")
    return BuildKind::CMake;
  if (isOneOf(Name, {"configure", "configure.ac"}) ||
      Name.starts_with("dockerfile") ||
      isOneOf(Extension, {"m4", "sh", "bash"}))
    return BuildKind::Shell;
  if (isOneOf(Extension, {"bat", "cmd"}))
    return BuildKind::Batch;
  if (isOneOf(Name, {"sconstruct", "sconscript", "meson.build", "setup.py",
                     "build.py", "cmakepresets.json"}))
    return BuildKind::Python;
  if (isOneOf(Extension, {"vcxproj", "props"}))
    return BuildKind::VisualStudio;
  if (isOneOf(Extension, {"mk", "mak", "am", "pro", "pri"}) ||
      ((Name.starts_with("makefile") || Name.starts_with("make.") ||
        Name.starts_with("makevars") || Name == "gnumakefile") &&
       !isOneOf(Extension, {"md", "txt", "rst", "html", "log", "py", "m", "c",
                            "cpp", "h", "cu", "orig", "bak"})))
    return BuildKind::Make;
  return std::nullopt;
}

/// The end of a comment that starts at `At`, or `At` itself.
static size_t endOfComment(StringRef Text, size_t At, BuildKind Kind) {
  const StringRef Rest = Text.substr(At);
  const bool StartsWord = !At || llvm::isSpace(Text[At - 1]);
  auto Until = [&](StringRef Closer, size_t Skipped) {
    const size_t End = Text.find(Closer, At + Skipped);
    return End == StringRef::npos ? Text.size() : End + Closer.size();
  };
  bool IsLineComment = false;
  switch (Kind) {
  case BuildKind::VisualStudio:
    return Rest.starts_with("<!--") ? Until("-->", 4) : At;
  case BuildKind::Batch:
    IsLineComment = StartsWord && (Rest.starts_with_insensitive("rem ") ||
                                   Rest.starts_with("::"));
    break;
  case BuildKind::Shell:
    IsLineComment = StartsWord && (Rest[0] == '#' || Rest.starts_with("dnl "));
    break;
  case BuildKind::Python:
    IsLineComment = Rest[0] == '#';
    break;
  case BuildKind::CMake:
    if (Rest.starts_with("#[["))
      return Until("]]", 3);
    [[fallthrough]];
  case BuildKind::Make:
    IsLineComment = Rest[0] == '#';
    break;
  }
  return IsLineComment ? std::min(Text.find_first_of("\r\n", At), Text.size())
                       : At;
}

BuildFile::BuildFile(FileId Id, StringRef Path, BuildKind Kind,
                     StringRef Source)
    : Id(Id), Path(Path), Kind(Kind), Source(Source), Code(Source) {
  const bool Nests = Kind == BuildKind::CMake || Kind == BuildKind::Python;
  const StringRef Quotes = Kind == BuildKind::CMake          ? "\""
                           : Kind == BuildKind::VisualStudio ? ""
                                                             : "\"'";
  size_t Start = lineStart(Source, 0);
  auto EndStatement = [&](size_t End) {
    const StringRef Text = StringRef(Code).slice(Start, End).trim();
    if (!Text.empty())
      Statements.push_back({Text, unsigned(Text.begin() - Code.data())});
    Start = End;
  };
  char Quote = 0;
  unsigned Depth = 0;
  for (size_t At = Start; At < Source.size(); ++At) {
    const char C = Source[At];
    const StringRef Three = Source.substr(At, 3);
    if (Kind == BuildKind::Python && !Quote &&
        isOneOf(Three, {R"(""")", "'''"})) {
      const size_t End =
          std::min(Source.find(Three, At + 3), Source.size() - 3) + 3;
      // A string that is a whole statement is documentation.
      if (isOneOf(StringRef(Code).slice(Start, At).trim(), {"", "r", "u"}))
        std::fill(Code.begin() + At, Code.begin() + End, ' ');
      At = End - 1;
    } else if (const size_t End = Quote ? At : endOfComment(Source, At, Kind);
               End > At) {
      std::fill(Code.begin() + At, Code.begin() + End, ' ');
      At = End - 1;
    } else if (C == '\\' && Kind != BuildKind::Batch &&
               Kind != BuildKind::VisualStudio) {
      At += Source.substr(At + 1).starts_with("\r\n") ? 2 : 1;
    } else if (C == '\n' || C == '\r') {
      // Only CMake's strings run on. Elsewhere the quote was an apostrophe.
      if (Kind != BuildKind::CMake)
        Quote = 0;
      if (!Depth && !Quote)
        EndStatement(At);
    } else if (Quote ? C == Quote : Quotes.contains(C)) {
      Quote = Quote ? 0 : C;
    } else if (Nests && !Quote) {
      const bool IsPython = Kind == BuildKind::Python;
      Depth += C == '(' || (IsPython && (C == '[' || C == '{'));
      Depth -= Depth && (C == ')' || (IsPython && (C == ']' || C == '}')));
    }
  }
  EndStatement(Source.size());
  markOldCudaOnly(Kind, Statements);
}

std::string Statement::command() const {
  return Text.ltrim("@-").take_while(isNameCharacter).lower();
}

SmallVector<StringRef> Statement::arguments() const {
  SmallVector<StringRef> Result;
  StringRef Rest = Text.split('(').second.rsplit(')').first;
  while (!(Rest = Rest.ltrim()).empty()) {
    StringRef Argument;
    if (Rest.consume_front("\"")) {
      std::tie(Argument, Rest) = Rest.split('"');
    } else {
      Argument = Rest.take_until(llvm::isSpace);
      Rest = Rest.drop_front(Argument.size());
    }
    Result.push_back(Argument);
  }
  return Result;
}

bool Statement::isInert() const {
  const std::string Command = command();
  // As in `test -f k.o || nvcc k.cu`.
  if (isOneOf(Command, {"test", "echo", "printf", "case"}))
    for (const StringRef Link : {"&& ", "|| ", ") "})
      for (const StringRef Next : llvm::drop_begin(llvm::split(Text, Link)))
        if (Next.ltrim().split(' ').first.contains_insensitive("nvcc"))
          return false;
  if (isOneOf(Command, {"if", "elif", "test"}))
    return !Text.contains("; then ") && !Text.contains("&&");
  return isOneOf(Command,
                 {"ifeq", "ifneq", "else", "elseif", "case", "message", "print",
                  "printf", "ac_help_string", "as_help_string", "option"}) ||
         StringRef(Command).starts_with("ac_msg_") ||
         (Command == "echo" && !Text.contains('>') && !Text.contains(';')) ||
         Text.starts_with("$(info") || Text.starts_with("$(warning") ||
         Text.starts_with("$(error");
}

std::pair<StringRef, StringRef> takeVariable(StringRef Text) {
  StringRef Closer;
  if (Text.consume_front("@"))
    Closer = "@";
  else if (!Text.consume_front("$"))
    return {};
  else if (Text.consume_front("("))
    Closer = ")";
  else if (Text.consume_front("{"))
    Closer = "}";
  const StringRef Name = Text.take_while(isNameCharacter);
  Text = Text.drop_front(Name.size());
  if (Name.empty() || !Text.consume_front(Closer))
    return {};
  return {Name, Text};
}

SmallVector<StringRef> variablesIn(const Statement &In) {
  SmallVector<StringRef> Names;
  for (size_t At = In.Text.find_first_of("$@"); At != StringRef::npos;
       At = In.Text.find_first_of("$@", At + 1))
    if (const StringRef Name = takeVariable(In.Text.substr(At)).first;
        !Name.empty())
      Names.push_back(Name);
  return Names;
}

StringRef assignedVariable(const Statement &Assignment) {
  const std::string Command = Assignment.command();
  StringRef Rest = Assignment.Text;
  if (isOneOf(Command, {"set", "list"}) &&
      Rest.substr(Command.size()).ltrim().starts_with("(")) {
    const SmallVector<StringRef> Arguments = Assignment.arguments();
    const size_t Index = Command == "list";
    return Index < Arguments.size() ? Arguments[Index] : "";
  }
  if (isOneOf(Command, {"export", "override"}))
    Rest = Rest.substr(Command.size()).ltrim();
  const StringRef Name = Rest.take_while(isNameCharacter);
  return Rest.substr(Name.size()).ltrim(" \t:+?").starts_with("=") ? Name : "";
}

} // namespace texmigrate
