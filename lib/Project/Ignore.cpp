#include "Project/Ignore.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

void IgnoreRules::add(StringRef Directory, StringRef Text) {
  Directory = Storage.emplace_back(Directory);
  Text = Storage.emplace_back(Text);
  Text.consume_front("\xEF\xBB\xBF");
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.rtrim(" \r");
    if (Line.empty() || Line.front() == '#')
      continue;
    Rule Next{Directory};
    Next.Negated = Line.consume_front("!");
    Next.DirectoryOnly = Line.consume_back("/");
    Next.Anchored = Line.contains('/');
    bool Valid = true;
    for (const StringRef Segment : llvm::split(Line, '/')) {
      if (Segment.empty() || Segment == ".")
        continue;
      Next.Segments.push_back(
          Segment == "**"
              ? std::nullopt
              : llvm::expectedToOptional(llvm::GlobPattern::create(Segment)));
      Valid &= Segment == "**" || Next.Segments.back();
    }
    if (Valid && !Next.Segments.empty())
      Rules.push_back(std::move(Next));
  }
}

/// The usual wildcard match over path segments: only the last `**` is retried,
/// so it takes no exponential time.
static bool matchSegments(ArrayRef<std::optional<llvm::GlobPattern>> Pattern,
                          StringRef Path) {
  std::optional<std::pair<size_t, StringRef>> Retry;
  size_t At = 0;
  while (!Path.empty()) {
    const auto [Segment, Rest] = Path.split('/');
    if (At < Pattern.size() && !Pattern[At]) {
      if (++At == Pattern.size())
        return true;
      Retry = {At, Rest};
    } else if (At < Pattern.size() && Pattern[At]->match(Segment)) {
      ++At;
      Path = Rest;
    } else if (Retry) {
      std::tie(At, Path) = *Retry;
      Retry->second = Path.split('/').second;
    } else {
      return false;
    }
  }
  return At == Pattern.size();
}

bool IgnoreRules::matches(StringRef Path, bool IsDirectory) const {
  const StringRef Name = Path.rsplit('/').second;
  for (const Rule &Next : llvm::reverse(Rules))
    if ((IsDirectory || !Next.DirectoryOnly) &&
        matchSegments(Next.Segments,
                      Next.Anchored
                          ? Path.substr(Next.Directory.size()).ltrim('/')
                          : Name) &&
        Path != Next.Directory && isWithin(Path, Next.Directory))
      return !Next.Negated;
  return Outer && Outer->matches(Path, IsDirectory);
}

bool IgnoreRules::covers(StringRef Path, bool IsDirectory) const {
  const StringRef Parent = llvm::sys::path::parent_path(Path);
  return matches(Path, IsDirectory) ||
         (!Parent.empty() && covers(Parent, true));
}

} // namespace texmigrate
