// Shuffles and votes without a mask, which no GPU that CUDA 13 supports has.
// As a rule only the author knows which threads take part. The one exception is
// a vote straight after a barrier, which every thread of the block has reached.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringSet.h"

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

/// Whether one of `Words` is among the tokens, or in a macro that they name.
static bool expandsTo(const Sources &All, FileId Unit, Place First,
                      TokenId Last, std::initializer_list<StringRef> Words,
                      llvm::StringSet<> &Seen) {
  const Lexed &Code = All[First.File];
  for (TokenId T = First.Token; T && T <= Last; ++T) {
    if (Code[T].Directive && !Code.macroAround(T))
      continue;
    if (Code.isAny(T, Words))
      return true;
    if (!Code.isName(T) || !Seen.insert(Code.text(T)).second)
      continue;
    for (const Place Name :
         All.macrosNamed(All.companions(Unit), Code.text(T))) {
      const Lexed &Other = All[Name.File];
      const Directive &Macro = Other.Directives[Other[Name.Token].Directive];
      if (expandsTo(All, Unit, {Name.File, Macro.Body}, Macro.Tokens.Last,
                    Words, Seen))
        return true;
    }
  }
  return false;
}

/// Whether each thread that passes a __syncthreads() goes on to run `At`.
static bool followsBarrier(const Sources &All, Place At) {
  const Lexed &Code = All[At.File];
  TokenId Barrier = 0, Outermost = At.Token;
  for (const TokenId T : All.occurrences(At.File, "__syncthreads"))
    if (T < At.Token && Code[T].Scope == Code[At.Token].Scope &&
        Code.isAny(Code.prev(T), {";", "{", "}"}) &&
        Code.isWithinBranch(Code[At.Token].Branch, Code[T].Branch))
      Barrier = T;
  while (Code[Outermost].Bracket)
    Outermost = Code[Outermost].Bracket;
  TokenId Start = Code.statementStart(Outermost);
  if (Code.is(Start, "if") && Code.next(Start) == Outermost)
    Start = Outermost;
  auto Has = [&](TokenId First, TokenId Last,
                 std::initializer_list<StringRef> Words) {
    llvm::StringSet<> Seen;
    return expandsTo(All, At.File, {At.File, First}, Last, Words, Seen);
  };
  // A macro may repeat its argument, so what follows in that counts too.
  TokenId End = At.Token;
  while (End && Outermost != At.Token &&
         !(Code.isAny(End, {")", "]"}) && Code[End].Bracket == Outermost))
    End = Code.next(End);
  return Barrier && End && !Code.macroAround(At.Token) &&
         !Has(Barrier, End,
              {"return", "break", "continue", "goto", "case", "default",
               "asm"}) &&
         !Has(Start, At.Token,
              {"if", "else", "for", "while", "do", "switch", "?", "&&", "||",
               "and", "or"});
}

void findWarpFunctions(SourceSearch &Search) {
  for (const StringRef Name : {"__shfl", "__shfl_up", "__shfl_down",
                               "__shfl_xor", "__any", "__all", "__ballot"}) {
    const std::string New = Name.str() + "_sync";
    for (const Place At : Search.uses(Name)) {
      const Lexed &Code = Search.All[At.File];
      const TokenId Open = Code.next(At.Token);
      if (!Code.is(Open, "(") || isOnlyForOldGpus(Code, At.Token) ||
          Search.otherArmMentions(At, New))
        continue;
      Blocker &Found = Search.report(
          At, Topic,
          "call " + New +
              ", with the mask of the threads that take part first");
      if (Name.starts_with("__shfl") || !followsBarrier(Search.All, At))
        continue;
      Found.Caveat =
          "code with a vote that had no mask predates Volta; check "
          "that it exchanges shared memory within a warp only across "
          "__syncwarp()";
      const bool IsSpaced = Code.Source.substr(Code.end(Open)).starts_with(" ");
      Found.Fix = {
          replacing(Code, At.Token, New),
          replacing(Code, Open, IsSpaced ? "( 0xffffffff," : "(0xffffffff, ")};
    }
  }
  findInlinePtx(Search);
}

} // namespace texmigrate
