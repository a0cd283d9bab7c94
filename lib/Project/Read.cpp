// The one pass over each file's text.

#include "Project/Tree.h"
#include "Support/Limits.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

namespace texmigrate {
namespace fs = llvm::sys::fs;

static bool isBlank(char C) { return C == ' ' || C == '\t' || C == '\f'; }

/// Skips what a compiler allows between the words of a directive.
static StringRef skipGap(StringRef Text) {
  constexpr size_t LongestComment = 1000;
  for (;;) {
    while (!Text.empty() && isBlank(Text.front()))
      Text = Text.drop_front();
    if (Text.consume_front("\\\n") || Text.consume_front("\\\r\n"))
      continue;
    const size_t End = Text.starts_with("/*")
                           ? Text.take_front(LongestComment).find("*/", 2)
                           : StringRef::npos;
    if (End == StringRef::npos)
      return Text;
    Text = Text.drop_front(End + 2);
  }
}

void forEachDirectiveLine(
    StringRef Text, function_ref<void(size_t, StringRef, StringRef)> Visit) {
  for (size_t Hash = Text.find('#'); Hash != StringRef::npos;
       Hash = Text.find('#', Hash + 1)) {
    size_t Start = Hash;
    while (Start && isBlank(Text[Start - 1]))
      --Start;
    // 0xBF ends a byte order mark.
    if (Start && Text[Start - 1] != '\n' && Text[Start - 1] != '\r' &&
        Text[Start - 1] != '\xBF' && !Text.take_front(Start).ends_with("*/"))
      continue;
    const StringRef Rest = skipGap(Text.substr(Hash + 1));
    const StringRef Keyword = Rest.take_while(llvm::isAlpha);
    Visit(Hash, Keyword, skipGap(Rest.substr(Keyword.size())));
  }
}

/// `#define NAME "file.h"` is taken as an include, since `#include NAME` may
/// follow anywhere.
static std::optional<Include> readInclude(unsigned Offset, StringRef Keyword,
                                          StringRef Rest) {
  StringRef Macro;
  if (Keyword == "define") {
    Macro = Rest.take_until(llvm::isSpace);
    Rest = skipGap(Rest.drop_front(Macro.size()));
  } else if (Keyword != "include") {
    return std::nullopt;
  }
  if (Rest.starts_with("\"") || Rest.starts_with("<")) {
    const StringRef Name = Rest.drop_front().take_until(
        [](char C) { return C == '"' || C == '>' || C == '\n'; });
    if (Name.empty())
      return std::nullopt;
    return Include{Name.str(), Offset, Rest[0] == '<', false, {}, Macro.str()};
  }
  if (Keyword != "include" || Rest.starts_with("_next"))
    return std::nullopt;
  // Prose in a comment can start with these letters too.
  const StringRef Line =
      Rest.take_until([](char C) { return C == '\n' || C == '\r'; });
  const StringRef Operand = Line.split("//").first.split("/*").first.rtrim();
  const StringRef After =
      Operand.drop_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
  if (After.size() == Operand.size() ||
      (!After.empty() && !After.ltrim().starts_with("(")))
    return std::nullopt;
  return Include{Operand.str(), Offset, false, true};
}

static bool mentionsCuda(StringRef Text) {
  return llvm::any_of(
      std::array{"__global__", "__device__", "<<<", "cudaLaunch", "cuModule"},
      [&](StringRef Clue) { return Text.contains(Clue); });
}

StringRef restOfDirective(StringRef Rest) {
  // A file whose lines end in CR would be searched to its end each time.
  Rest = Rest.take_front(1000);
  size_t End = Rest.find('\n');
  while (End != StringRef::npos &&
         Rest.take_front(End).rtrim('\r').ends_with("\\"))
    End = Rest.find('\n', End + 1);
  return Rest.take_front(End);
}

static bool namesVersion(StringRef Line) {
  for (size_t At = Line.find('V'); At != StringRef::npos;
       At = Line.find('V', At + 1))
    if (Line.substr(At).starts_with("VER") &&
        Line.take_front(At).take_back(13).contains("CUDA"))
      return true;
  return false;
}

void Tree::scan(SourceFile &File, StringRef Text) const {
  File.Read = true;
  File.Interesting = IsInteresting(Text);
  if (File.Interesting && !File.Untracked)
    File.Text = Text.str();
  if (File.Stray && !isHeader(File.Kind))
    File.Stray = !File.Interesting && !mentionsCuda(Text);
  if (!isCFamily(File.Kind))
    return;
  // One search of the text is faster than one of each directive.
  const bool HasVersion = namesVersion(Text);
  forEachDirectiveLine(
      Text, [&](size_t Offset, StringRef Keyword, StringRef Rest) {
        if (auto Directive = readInclude(Offset, Keyword, Rest))
          File.Includes.push_back(std::move(*Directive));
        else if (HasVersion && !File.TestsVersion)
          File.TestsVersion = namesVersion(restOfDirective(Rest));
      });
  // Most strings in macros name no source file, unless this file includes them.
  llvm::StringSet<> Included;
  for (const Include &Directive : File.Includes)
    if (Directive.Computed)
      Included.insert(Directive.Name);
  llvm::erase_if(File.Includes, [&](const Include &Directive) {
    return !Directive.Macro.empty() && !Included.contains(Directive.Macro) &&
           !isCFamily(kindOfFile(Directive.Name));
  });
}

Error Tree::withText(const SourceFile &File,
                     function_ref<void(StringRef)> Visit) const {
  if (const auto Open = Input->Unsaved.find(File.Path);
      Open != Input->Unsaved.end()) {
    Visit(Open->second);
    return Error::success();
  }
  // Not readFile(): a fresh buffer and a status call for each file would double
  // the time of `check`.
  Expected<fs::file_t> Handle = fs::openNativeFileForRead(File.Path);
  if (!Handle)
    return fileError("read", File.Path,
                     llvm::errorToErrorCode(Handle.takeError()));
  // LLVM's closeFile() makes three system calls.
  const llvm::scope_exit Close([&] { close(*Handle); });
  // Taken out while it is in use, since `Visit` may read another file.
  thread_local SmallVector<char, 0> Spare;
  SmallVector<char, 0> Buffer = std::move(Spare);
  const llvm::scope_exit PutBack([&] { Spare = std::move(Buffer); });
  Buffer.resize_for_overwrite(std::max<size_t>(Buffer.size(), 1 << 18));
  for (size_t Size = 0;; Buffer.resize_for_overwrite(2 * Size)) {
    Expected<size_t> Count = fs::readNativeFile(
        *Handle, llvm::MutableArrayRef(Buffer).drop_front(Size));
    if (!Count)
      return fileError("read", File.Path,
                       llvm::errorToErrorCode(Count.takeError()));
    Size += *Count;
    // Programs' input data is also named like templates.
    if (Size > limits::SourceBytes && StringRef(File.Path).ends_with(".in") &&
        !File.IsTemplate)
      return Error::success();
    if (Size > limits::SourceBytes)
      return makeError("'" + File.Path + "' is larger than the limit of " +
                       Twine(limits::SourceBytes >> 20) + " MiB; exclude it");
    if (Size < Buffer.size()) {
      Visit(StringRef(Buffer.data(), Size));
      return Error::success();
    }
  }
}

Error Tree::read(SourceFile &File) const {
  return withText(File, [&](StringRef Text) { scan(File, Text); });
}

} // namespace texmigrate
