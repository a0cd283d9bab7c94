// Shuffles and votes without a mask, which no GPU that CUDA 13 supports has.
// Only the author knows which threads take part, so there is no fix.

#include "Fixups/Rules.h"

namespace texmigrate {

constexpr llvm::StringLiteral Topic = "shuffle or vote without _sync";

/// Under a test such as `__CUDA_ARCH__ < 700`.
static bool isOnlyForOldGpus(const Lexed &Code, TokenId T) {
  return llvm::all_of(std::array{750, 900, 1200}, [&](int64_t Architecture) {
    return isSkipped(Code, Code[T].Branch, [&](StringRef Name) {
      return Name == "__CUDA_ARCH__" ? std::optional(Architecture)
                                     : std::nullopt;
    });
  });
}

/// The instruction without `.sync` that a string of PTX holds, if any.
static StringRef oldInstruction(StringRef Text) {
  for (const StringRef Instruction :
       {"shfl.up", "shfl.down", "shfl.bfly", "shfl.idx", "vote.all", "vote.any",
        "vote.uni", "vote.ballot"})
    if (Text.contains(Instruction))
      return Instruction;
  return "";
}

/// Whether the same conditional also has the instruction with `.sync`.
static bool hasNewInstruction(const SourceSearch &Search, Place At) {
  const Lexed &Code = Search.All[At.File];
  return Code[At.Token].Branch &&
         llvm::any_of(Code.Tokens, [&](const Token &T) {
           const StringRef Text = Code.Source.substr(T.Offset, T.Length);
           return T.Is == Token::String && Text.contains(".sync.") &&
                  Search.otherArmMentions(At, Text);
         });
}

static void findInlinePtx(SourceSearch &Search) {
  std::vector<FileId> Files = Search.filesWith("shfl");
  llvm::append_range(Files, Search.filesWith("vote"));
  sortUnique(Files);
  for (const FileId File : Files) {
    if (oldInstruction(Search.All.Files.text(File)).empty())
      continue;
    const Lexed &Code = Search.All[File];
    for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size())) {
      const StringRef Old =
          Code[T].Is == Token::String ? oldInstruction(Code.text(T)) : "";
      if (Old.empty() ||
          !Code.isAny(
              Code.calleeOf(Code[T].Bracket),
              {"asm", "__asm", "__asm__", "volatile", "__volatile__"}) ||
          !Search.isLive({File, T}) || isOnlyForOldGpus(Code, T) ||
          hasNewInstruction(Search, {File, T}))
        continue;
      const auto [Name, Mode] = Old.split('.');
      Search
          .report({File, T}, Topic,
                  "write " + Name + ".sync." + Mode +
                      ", with the mask of the threads that take part as its "
                      "last operand")
          .Subjects = {Old.str()};
    }
  }
}

void findWarpFunctions(SourceSearch &Search) {
  for (const StringRef Name : {"__shfl", "__shfl_up", "__shfl_down",
                               "__shfl_xor", "__any", "__all", "__ballot"}) {
    const std::string New = Name.str() + "_sync";
    for (const Place At : Search.uses(Name)) {
      const Lexed &Code = Search.All[At.File];
      if (Code.is(Code.next(At.Token), "(") &&
          !isOnlyForOldGpus(Code, At.Token) &&
          !Search.otherArmMentions(At, New))
        Search.report(
            At, Topic,
            "call " + New +
                ", with the mask of the threads that take part first");
    }
  }
  findInlinePtx(Search);
}

} // namespace texmigrate
