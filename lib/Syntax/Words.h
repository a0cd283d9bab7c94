// Words in raw text: runs of identifier characters, in comments and strings
// too. They tell which files are worth lexing.

#ifndef TEXMIGRATE_SYNTAX_WORDS_H
#define TEXMIGRATE_SYNTAX_WORDS_H

#include "Support/LLVM.h"

namespace texmigrate {

void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit);

/// Far faster than StringRef::contains if the part's first character is rare.
inline bool holdsRare(std::string_view Text, std::string_view Part) {
  return Text.find(Part) != std::string_view::npos;
}

/// The words of a text, as a Bloom filter.
class WordSet {
public:
  explicit WordSet(StringRef Text);

  /// A name can hold other characters than words do, such as `$` or letters
  /// beyond ASCII, and so be several words.
  using Hashes = SmallVector<uint64_t, 1>;
  static Hashes hashesOf(StringRef Name);

  bool mayHold(const Hashes &Name) const {
    // Not all_of, whose unrolling costs more than the one test.
    for (const uint64_t Hash : Name)
      if ((Blocks[blockOf(Hash)] & bitsOf(Hash)) != bitsOf(Hash))
        return false;
    return true;
  }

  bool HasPastes, HasLaunches, HasMangledNames = false;

private:
  size_t blockOf(uint64_t Hash) const {
    return (Hash >> 32) * Blocks.size() >> 32;
  }
  static uint64_t bitsOf(uint64_t Hash) {
    auto Bit = [&](unsigned Part) { return 1ULL << (Hash >> 6 * Part & 63); };
    return Bit(0) | Bit(1) | Bit(2) | Bit(3);
  }

  std::vector<uint64_t> Blocks;
};

} // namespace texmigrate

#endif
