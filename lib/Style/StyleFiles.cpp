#include "Style/StyleFiles.h"
#include "Support/Json.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace format = clang::format;
using llvm::sys::path::parent_path;

/// Empty at the top of a repository: what lies above is not the project's, and
/// differs between its clones.
static StringRef outerFolder(StringRef Folder) {
  return llvm::sys::fs::exists(Folder + "/.git") ? "" : parent_path(Folder);
}

static void keepFirstError(const llvm::SMDiagnostic &Problem, void *Context) {
  std::string &Message = *static_cast<std::string *>(Context);
  if (Message.empty() && Problem.getKind() == llvm::SourceMgr::DK_Error)
    Message =
        (Problem.getMessage() + " in line " + Twine(Problem.getLineNo())).str();
}

/// Unknown options are passed over, as the project may use a later release.
static Error parseInto(FormatStyle &Style, StringRef Text) {
  std::string Problem;
  const std::error_code Failure = format::parseConfiguration(
      llvm::MemoryBufferRef(Text, ""), &Style, /*AllowUnknownOptions=*/true,
      keepFirstError, &Problem);
  if (!Failure)
    return Error::success();
  if (Failure == format::ParseError::Unsuitable)
    return makeError("it has no section for C++");
  return makeError(Problem.empty() ? Failure.message() : Problem);
}

/// clang-format writes as many blanks as it is told to.
static bool hasHugeIndent(const FormatStyle &Style) {
  return std::max<int64_t>(
             {Style.IndentWidth, Style.ContinuationIndentWidth, Style.TabWidth,
              Style.ConstructorInitializerIndentWidth,
              Style.SpacesBeforeTrailingComments, Style.AccessModifierOffset,
              Style.BracedInitializerIndentWidth, Style.PPIndentWidth}) > 100;
}

static void restrictToBlanks(FormatStyle &Style) {
  Style.BreakStringLiterals = Style.FixNamespaceComments = Style.InsertBraces =
      Style.InsertNewlineAtEOF = Style.RemoveBracesLLVM =
          Style.RemoveSemicolon = false;
  Style.EnumTrailingComma = FormatStyle::ETC_Leave;
  Style.InsertTrailingCommas = FormatStyle::TCS_None;
  Style.IntegerLiteralSeparator = {};
  Style.NumericLiteralCase = {};
  Style.QualifierAlignment = FormatStyle::QAS_Leave;
  Style.RawStringFormats.clear();
  Style.ReflowComments = FormatStyle::RCS_Never;
  Style.RemoveParentheses = FormatStyle::RPS_Leave;
  Style.SeparateDefinitionBlocks = FormatStyle::SDS_Leave;
  Style.SortUsingDeclarations = FormatStyle::SUD_Never;
}

Expected<FormatStyle> StyleFiles::read(StringRef Path) {
  std::string Text;
  if (Error Failure = readFile(Path, limits::SettingsBytes).moveInto(Text))
    return Failure;
  if (Error Failure = checkNesting(Text))
    return Failure;
  FormatStyle Style = format::getLLVMStyle();
  if (Error Failure = parseInto(Style, Text))
    return Failure;
  if (Style.InheritsParentConfig) {
    Style = styleIn(outerFolder(parent_path(Path)))
                .value_or(format::getLLVMStyle());
    if (Error Failure = parseInto(Style, Text))
      return Failure;
  }
  if (hasHugeIndent(Style))
    return makeError("it indents by more than 100 columns");
  restrictToBlanks(Style);
  return Style;
}

std::optional<FormatStyle> StyleFiles::findStyle(StringRef Folder) {
  if (Folder.empty())
    return std::nullopt;
  for (const StringRef Name : {".clang-format", "_clang-format"}) {
    const std::string Path = joinPath(Folder, Name);
    if (!llvm::sys::fs::exists(Path))
      continue;
    Expected<FormatStyle> Style = read(Path);
    if (Style)
      return std::move(*Style);
    Warnings.push_back("edited lines do not follow " +
                       relativePath(Path, Input.Top) + ": " +
                       toString(Style.takeError()));
    return std::nullopt;
  }
  return styleIn(outerFolder(Folder));
}

const std::optional<FormatStyle> &StyleFiles::styleIn(StringRef Folder) {
  const auto Known = ByFolder.find(Folder);
  return Known != ByFolder.end()
             ? Known->second
             : ByFolder.emplace(Folder, findStyle(Folder)).first->second;
}

/// As in a shell, where only `**` crosses folders.
static bool matches(StringRef Pattern, StringRef Path) {
  const std::optional<llvm::GlobPattern> Glob =
      llvm::expectedToOptional(llvm::GlobPattern::create(Pattern));
  return Glob &&
         (Pattern.contains("**") || Pattern.count('/') == Path.count('/')) &&
         Glob->match(Path);
}

bool StyleFiles::isIgnored(StringRef Path) {
  for (StringRef Folder = parent_path(Path); !Folder.empty();
       Folder = outerFolder(Folder)) {
    const std::string List = joinPath(Folder, ".clang-format-ignore");
    if (!llvm::sys::fs::exists(List))
      continue;
    Expected<std::string> Text = readFile(List, limits::SettingsBytes);
    if (!Text) {
      Warnings.push_back(toString(Text.takeError()));
      return true;
    }
    const std::string Name = relativePath(Path, Folder);
    return llvm::any_of(llvm::split(*Text, '\n'), [&](StringRef Pattern) {
      Pattern = Pattern.trim();
      if (Pattern.empty() || Pattern.starts_with("#"))
        return false;
      const bool IsNegated = Pattern.consume_front("!");
      Pattern = Pattern.ltrim();
      return IsNegated !=
             matches(Pattern, Pattern.starts_with("/") ? Path : Name);
    });
  }
  return false;
}

const FormatStyle *StyleFiles::styleFor(StringRef Path) {
  const std::optional<FormatStyle> &Style = styleIn(parent_path(Path));
  return Style && !Style->DisableFormat && !isIgnored(Path) ? &*Style : nullptr;
}

} // namespace texmigrate
