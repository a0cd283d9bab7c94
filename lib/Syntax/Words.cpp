#include "Syntax/Words.h"
#include "Syntax/Lexed.h"
#include "llvm/Support/Endian.h"

namespace texmigrate {
using llvm::support::endian::read64le;

constexpr size_t BlockSize = 64;

/// A bit for each byte of a block that can be part of a word. Written without
/// branches, so that the compiler tests many bytes at once.
static uint64_t wordBytesAt(const char *Block) {
  uint8_t IsInWord[BlockSize];
  for (size_t I = 0; I < BlockSize; ++I) {
    const uint8_t C = Block[I];
    IsInWord[I] = int(uint8_t((C | 32) - 'a') < 26) |
                  int(uint8_t(C - '0') < 10) | int(C == '_');
  }
  // The product has the lowest bit of each of eight bytes in its top byte.
  uint64_t Bits = 0;
  for (size_t I = 0; I < BlockSize; I += 8)
    Bits |= (read64le(IsInWord + I) * 0x0102040810204080 >> 56) << I;
  return Bits;
}

template <typename Visitor>
static void visitWords(StringRef Text, const Visitor &Visit) {
  uint64_t IsOpen = 0; // Whether the last block ended in a word.
  size_t Start = 0;
  for (size_t At = 0; At <= Text.size(); At += BlockSize) {
    uint64_t Bits = 0;
    if (const StringRef Rest = Text.substr(At); Rest.size() >= BlockSize) {
      Bits = wordBytesAt(Rest.begin());
    } else {
      char Padded[BlockSize] = {};
      llvm::copy(Rest, Padded);
      Bits = wordBytesAt(Padded);
    }
    const uint64_t Before = Bits << 1 | IsOpen;
    uint64_t Starts = Bits & ~Before;
    for (uint64_t Ends = Before & ~Bits; Ends; Ends &= Ends - 1) {
      if (!std::exchange(IsOpen, 0)) {
        Start = At + llvm::countr_zero(Starts);
        Starts &= Starts - 1;
      }
      Visit(
          StringRef(Text.data() + Start, At + llvm::countr_zero(Ends) - Start));
    }
    if (Starts)
      Start = At + llvm::countr_zero(Starts);
    IsOpen = Bits >> 63;
  }
}

void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit) {
  visitWords(Text, Visit);
}

/// LLVM's hashes branch on a word's length, and take three times as long.
/// Bytes may be read up to `Limit`.
static uint64_t hashOf(StringRef Word, const char *Limit) {
  auto Mix = [](uint64_t Value) {
    Value *= 0x9E3779B97F4A7C15;
    return Value ^ Value >> 32;
  };
  uint64_t Hash = 0;
  for (; Word.size() > 8; Word = Word.drop_front(8))
    Hash = Mix(Hash ^ read64le(Word.data()));
  uint64_t Rest = 0;
  if (Limit - Word.data() >= 8)
    Rest = read64le(Word.data()) & ~0ULL >> (64 - 8 * Word.size());
  else
    for (const char C : llvm::reverse(Word))
      Rest = Rest << 8 | C;
  return Mix(Mix(Hash ^ Rest));
}

WordSet::Hashes WordSet::hashesOf(StringRef Name) {
  Hashes Result;
  forEachWord(Name, [&](StringRef Word) {
    Result.push_back(hashOf(Word, Name.end()));
  });
  return Result;
}

WordSet::WordSet(StringRef Text)
    : HasPastes(holdsRare(Text, "##")),
      HasLaunches(holdsRare(Text, "<<<") || holdsRare(Text, "<< <")),
      Blocks(Text.size() / 96 + 16) {
  const std::optional<std::string> Joined = joinSplitWords(Text);
  if (Joined)
    Text = *Joined;
  visitWords(Text, [&](StringRef Word) {
    const uint64_t Hash = hashOf(Word, Text.end());
    Blocks[blockOf(Hash)] |= bitsOf(Hash);
    if (Word.front() == '_')
      HasMangledNames |= Word.starts_with("_Z");
  });
}

} // namespace texmigrate
