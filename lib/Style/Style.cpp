#include "Style/Style.h"
#include "Style/ClangFormat.h"
#include "Style/Tidy.h"
#include "Support/Parallel.h"

namespace texmigrate {

static bool isIncludeAt(StringRef Text, size_t Offset) {
  StringRef Line = Text.substr(lineStart(Text, Offset)).ltrim(" \t");
  return Line.consume_front("#") && Line.ltrim(" \t").starts_with("include");
}

/// `IsAtRisk` gets the offset of each new include of the shim.
static void
setShimIncludeApart(FileChange &Change,
                    function_ref<bool(StringRef, unsigned)> IsAtRisk) {
  const std::string After = Change.after();
  const StringRef Text = After;
  const OffsetMap Moves(Change.Edits);
  std::vector<Edit> Layout;
  for (size_t At = 0; (At = Text.find("texshim/", At)) != StringRef::npos;) {
    const unsigned Start = lineStart(Text, At);
    const std::string End = lineEndAt(Text, At).str();
    At = nextLineStart(Text, At);
    if (Moves.back(Start).IsKept || !isIncludeAt(Text, Start) ||
        !IsAtRisk(Text, Start))
      continue;
    if (Start > lineStart(Text, 0) &&
        isIncludeAt(Text, Start - lineEndAt(Text, Start - 1).size()))
      Layout.push_back({Start, 0, End});
    if (isIncludeAt(Text, At))
      Layout.push_back({unsigned(At), 0, End});
  }
  if (!Layout.empty())
    addLayout(Change, llvm::cantFail(normalize(std::move(Layout))));
}

FileChange withShimIncludeApart(FileChange Change) {
  setShimIncludeApart(Change, [](StringRef, unsigned) { return true; });
  return Change;
}

namespace {

/// What a thread needs for one file, since `Sources` serves only one.
struct Job {
  FileChange *Change;
  const Lexed *Before;
  const FormatStyle *Style;
  llvm::DenseSet<StringRef> Macros = {};
};

} // namespace

static std::vector<Edit> layoutOf(const Draft &File, const Job &Given,
                                  const Habits &Way) {
  Formatted Result;
  if (Given.Style)
    Result = formatEditedLines(File, *Given.Style, Given.Macros);
  else
    llvm::append_range(Result.Declined, File.editedLines());
  llvm::append_range(Result.Layout, wrapLines(File, Result.Declined, Way));
  llvm::append_range(Result.Layout, realignBackslashes(File, Way.TabWidth));
  return std::move(Result.Layout);
}

static void addPass(FileChange &Change,
                    function_ref<std::vector<Edit>(const Draft &)> Pass) {
  const Draft File(Change);
  // clang-format has a lexer of its own, so nothing is taken on trust.
  if (const std::optional<std::vector<Edit>> Layout =
          llvm::expectedToOptional(normalize(Pass(File)));
      Layout && !Layout->empty() && File.keepsMeaning(*Layout))
    addLayout(Change, *Layout);
}

static void layOut(const Job &Given) {
  FileChange &Change = *Given.Change;
  const Habits Own = habitsOf(*Given.Before);
  Habits Way = Own;
  if (const FormatStyle *Style = Given.Style) {
    Way.Limit = Style->ColumnLimit;
    Way.TabWidth = std::max(Style->TabWidth, 1U);
    Way.IsStrict = keepsTo(*Given.Before, Way.Limit, Way.TabWidth);
  }
  addPass(Change, [&](const Draft &File) {
    std::vector<Edit> Layout = realignLists(File, Way);
    llvm::append_range(Layout, closeGaps(File));
    return Layout;
  });
  addPass(Change,
          [&](const Draft &File) { return layoutOf(File, Given, Way); });
  // A style without a limit leaves that to the file.
  if (Given.Style && !Way.Limit)
    addPass(Change, [&](const Draft &File) {
      return wrapLines(File, llvm::to_vector(File.editedLines()), Own);
    });
  if (Given.Style)
    setShimIncludeApart(Change, [&](StringRef Text, unsigned Offset) {
      return wouldSortInclude(*Given.Style, Change.Path, Text, Offset);
    });
}

std::vector<std::string> applyStyle(const Sources &All,
                                    ArrayRef<FileChange *> Changes) {
  StyleFiles Styles(All.Files.project());
  std::vector<Job> Jobs;
  for (FileChange &Change : llvm::make_pointee_range(Changes)) {
    const std::optional<FileId> File = All.Files.find(Change.Path);
    if (!File || !Change.Before || !isCFamily(All.Files[*File].Kind))
      continue;
    Job &Added = Jobs.emplace_back(
        Job{&Change, &All[*File], Styles.styleFor(Change.Path)});
    if (Added.Style)
      for (const FileId Other : All.companions(*File))
        Added.Macros.insert_range(All.macrosIn(Other));
  }
  forEachIndex(Jobs.size(), All.Files.project().Jobs,
               [&](size_t Index) { layOut(Jobs[Index]); });
  sortUnique(Styles.Warnings);
  return std::move(Styles.Warnings);
}

} // namespace texmigrate
