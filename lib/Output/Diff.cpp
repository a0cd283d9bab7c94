#include "Output/Diff.h"
#include "Output/Formats.h"
#include "Project/Git.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace texmigrate {

using Lines = std::vector<StringRef>;

/// With their ends. To a diff only LF ends a line.
static Lines splitLines(StringRef Text) {
  Lines Result;
  while (!Text.empty()) {
    Result.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size() - 1) + 1));
    Text = Text.drop_front(Result.back().size());
  }
  return Result;
}

static void printName(raw_ostream &OS, StringRef Mark,
                      const std::string &Name) {
  OS << Mark;
  if (llvm::none_of(Name, [](unsigned char C) {
        return C < ' ' || C == '"' || C == '\\' || C == 0x7F;
      })) {
    OS << Name << (StringRef(Name).contains(' ') ? "\t\n" : "\n");
    return;
  }
  OS << '"';
  OS.write_escaped(Name);
  OS << "\"\n";
}

static void printLines(raw_ostream &OS, char Mark, ArrayRef<StringRef> Text) {
  for (const StringRef Line : Text)
    OS << Mark << Line
       << (Line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
}

namespace {
/// Old lines from `First` up to `End`, and the text that replaces them.
struct Block {
  size_t First, End;
  std::string Text;
};
} // namespace

static std::vector<Block> blocksOf(const FileChange &Change, StringRef Old,
                                   const Lines &OldLines) {
  auto LineOf = [&](size_t Offset) {
    return size_t(llvm::partition_point(
                      OldLines,
                      [&](StringRef L) {
                        return size_t(L.end() - Old.begin()) <= Offset &&
                               L.ends_with("\n");
                      }) -
                  OldLines.begin());
  };
  auto StartOf = [&](size_t Line) {
    return Line < OldLines.size() ? OldLines[Line].begin() - Old.begin()
                                  : Old.size();
  };
  std::vector<Block> Result;
  for (const Edit *Next = Change.Edits.data(),
                  *Last = Next + Change.Edits.size();
       Next != Last;) {
    Block Added{LineOf(Next->Offset), 0, ""};
    size_t Copied = StartOf(Added.First);
    do {
      Added.Text += Old.slice(Copied, Next->Offset).str() + Next->Text;
      Copied = Next->Offset + Next->Length;
      const bool EndsLine = Copied == StartOf(LineOf(Copied)) &&
                            (Added.Text.empty() || Added.Text.back() == '\n');
      Added.End = std::min(LineOf(Copied) + size_t(!EndsLine), OldLines.size());
    } while (++Next != Last && LineOf(Next->Offset) <= Added.End);
    Added.Text += Old.slice(Copied, StartOf(Added.End));

    // Lines that an insertion or removal leaves as they were are context.
    Lines New = splitLines(Added.Text);
    ArrayRef<StringRef> Differing = New;
    for (; Added.First < Added.End && !Differing.empty() &&
           Differing.front() == OldLines[Added.First];
         ++Added.First)
      Differing = Differing.drop_front();
    for (; Added.First < Added.End && !Differing.empty() &&
           Differing.back() == OldLines[Added.End - 1];
         --Added.End)
      Differing = Differing.drop_back();
    Added.Text = llvm::join(Differing, "");
    Result.push_back(std::move(Added));
  }
  return Result;
}

static void printHunks(raw_ostream &OS, const FileChange &Change) {
  constexpr size_t Context = 3;
  const StringRef Old = Change.Before ? StringRef(*Change.Before) : "";
  const Lines OldLines = splitLines(Old);
  const std::vector<Block> Blocks = blocksOf(Change, Old, OldLines);
  auto Between = [&](size_t From, size_t To) {
    return ArrayRef(OldLines).slice(From, To - From);
  };
  size_t Growth = 0; // Modulo 2^64.
  for (auto Next = Blocks.begin(); Next != Blocks.end();) {
    const size_t First = Next->First - std::min(Next->First, Context),
                 NewFirst = First + Growth;
    std::string Body;
    llvm::raw_string_ostream Hunk(Body);
    size_t Printed = First;
    do {
      const Lines New = splitLines(Next->Text);
      printLines(Hunk, ' ', Between(Printed, Next->First));
      printLines(Hunk, '-', Between(Next->First, Next->End));
      printLines(Hunk, '+', New);
      Growth += New.size() - (Next->End - Next->First);
      Printed = Next->End;
    } while (++Next != Blocks.end() && Next->First <= Printed + (2 * Context));
    const size_t End = std::min(Printed + Context, OldLines.size());
    printLines(Hunk, ' ', Between(Printed, End));
    const size_t OldCount = End - First, NewCount = End + Growth - NewFirst;
    OS << "@@ -" << First + size_t(OldCount > 0) << ',' << OldCount << " +"
       << NewFirst + size_t(NewCount > 0) << ',' << NewCount << " @@\n"
       << Body;
  }
}

static std::string baseOf(ArrayRef<FileChange> Changes, StringRef Directory,
                          StringRef Here) {
  for (const FileChange &Change : Changes)
    Directory = commonDirectory(Directory, Change.Path);
  const std::string Repository = findRepository(Here);
  return Directory != Here && !Repository.empty() &&
                 isWithin(Directory, Repository)
             ? Repository
             : Directory.str();
}

void printDiff(raw_ostream &OS, ArrayRef<FileChange> Changes,
               StringRef Directory) {
  const std::string Here = realPath("."),
                    Base = baseOf(Changes, Directory, Here);
  if (Base != Directory && !Changes.empty())
    OS << "Apply in " << printable(relativePath(Base, Here)) << "\n";
  // With a `diff --git` line, git would take the paths from the repository's
  // top.
  for (const FileChange &Change : Changes) {
    // Without that line, a diff cannot speak of an empty file.
    if (Change.Removes && Change.Before == "")
      continue;
    const std::string Name = relativePath(Change.Path, Base);
    printName(OS, "--- ", Change.Before ? "a/" + Name : "/dev/null");
    printName(OS, "+++ ", Change.Removes ? "/dev/null" : "b/" + Name);
    printHunks(OS, Change);
  }
}

} // namespace texmigrate
