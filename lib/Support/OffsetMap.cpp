#include "Support/OffsetMap.h"

namespace texmigrate {

OffsetMap::OffsetMap(ArrayRef<Edit> Edits) {
  for (const Edit &Next : Edits) {
    const unsigned Start =
        Before.empty() ? Next.Offset
                       : After.back().End + (Next.Offset - Before.back().End);
    Before.push_back({Next.Offset, Next.Offset + Next.Length});
    After.push_back({Start, Start + unsigned(Next.Text.size())});
  }
}

OffsetMap::Moved OffsetMap::move(unsigned Offset, ArrayRef<Stretch> From,
                                 ArrayRef<Stretch> To) {
  const size_t Passed =
      llvm::partition_point(
          From, [&](Stretch Next) { return Next.Start <= Offset; }) -
      From.begin();
  if (!Passed)
    return {Offset, true};
  if (Offset < From[Passed - 1].End)
    return {To[Passed - 1].Start, false};
  return {To[Passed - 1].End + (Offset - From[Passed - 1].End), true};
}

} // namespace texmigrate
