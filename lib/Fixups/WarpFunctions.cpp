// Shuffles and votes without a mask, which no GPU that CUDA 13 supports has.
// As a rule only the author knows which threads take part. The one exception is
// a vote straight after a barrier in a kernel's own body. Each thread that has
// not exited runs that vote, and a mask may name threads that have exited.

#include "Fixups/Rules.h"
#include "Syntax/Macros.h"

namespace texmigrate {

constexpr llvm::StringLiteral Topic = "shuffle or vote without _sync";

static std::string adviceFor(const Twine &Successor) {
  return ("call " + Successor +
          ", with the mask of the threads that take part first")
      .str();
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
         llvm::any_of(llvm::seq(Code.Tokens.size()), [&](TokenId T) {
           const StringRef Text = Code.text(T);
           return Code[T].Is == Token::String && Text.contains(".sync.") &&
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

/// Whether a macro that the tokens name may expand to one of `Words`.
static bool macrosHave(const Sources &All, FileId File, TokenRange Tokens,
                       std::initializer_list<StringRef> Words) {
  const Lexed &Code = All[File];
  return llvm::any_of(
      llvm::seq_inclusive(Tokens.First, Tokens.Last), [&](TokenId T) {
        return Code.isName(T) && !Code[T].Directive && !Code.isAny(T, Words) &&
               mayStandFor(All, All.companions(File), Code.text(T), Words);
      });
}

/// The same, or the tokens themselves have one.
static bool has(const Sources &All, FileId File, TokenRange Tokens,
                std::initializer_list<StringRef> Words) {
  const Lexed &Code = All[File];
  return llvm::any_of(llvm::seq_inclusive(Tokens.First, Tokens.Last),
                      [&](TokenId T) {
                        return !Code[T].Directive && Code.isAny(T, Words);
                      }) ||
         macrosHave(All, File, Tokens, Words);
}

/// The last __syncthreads() before `At` that all of a block's threads share.
/// Older GPUs let part of a warp pass one in a branch or in a called function.
static TokenId barrierBefore(const Sources &All, Place At) {
  const Lexed &Code = All[At.File];
  const Scope &Body = Code.scopeOf(At.Token);
  if (Body.Is != Scope::Function || !Body.Close ||
      !Code.headHas(Body, {"__global__"}) ||
      has(All, At.File, {Body.Open, Body.Close}, {"goto"}))
    return 0;
  TokenId Barrier = 0;
  for (const TokenId T : All.occurrences(At.File, "__syncthreads"))
    if (T < At.Token && &Code.scopeOf(T) == &Body &&
        Code.isAny(Code.prev(T), {";", "{", "}"}) &&
        Code.isWithinBranch(Code[At.Token].Branch, Code[T].Branch))
      Barrier = T;
  return Barrier;
}

/// Whether each thread that passes that barrier goes on to run `At`.
static bool isRunByAllThreads(const SourceSearch &Search, Place At) {
  const Sources &All = Search.All;
  const Lexed &Code = All[At.File];
  const TokenId Barrier = barrierBefore(All, At);
  // A header that was not found may define any name as a jump.
  if (!Barrier || !llvm::all_of(Search.outsideHeaders(All.companions(At.File)),
                                isSystemHeader))
    return false;
  TokenId Outermost = At.Token;
  while (Code[Outermost].Bracket)
    Outermost = Code[Outermost].Bracket;
  TokenId Start = Code.statementStart(Outermost);
  if (Code.is(Start, "if") && Code.next(Start) == Outermost)
    Start = Outermost;
  // A macro may repeat its argument, so what follows in that counts too.
  TokenId End = At.Token;
  while (End && Outermost != At.Token &&
         !(Code.isAny(End, {")", "]"}) && Code[End].Bracket == Outermost))
    End = Code.next(End);
  const std::initializer_list<StringRef> Branches = {"if",    "else", "for",
                                                     "while", "do",   "switch"};
  return End && !has(All, At.File, {Barrier, End}, {"return", "asm"}) &&
         !macrosHave(All, At.File, {Barrier, End}, Branches) &&
         !has(All, At.File, {Start, At.Token}, Branches) &&
         !has(All, At.File, {Start, At.Token}, {"?", "&&", "||", "and", "or"});
}

/// `any`, `all` and `ballot` forward to the votes. Vector libraries have the
/// first two as well, but not for the result of a comparison.
static void findVoteWrappers(SourceSearch &Search) {
  for (const StringRef Name : {"any", "all", "ballot"})
    for (const FileId File : Search.All.filesMentioning(Name)) {
      if (!Search.All.Files[File].Editable ||
          !Search.All.mayMention(File, "threadIdx"))
        continue;
      for (const Place At : Search.uses(Name, File)) {
        const Lexed &Code = Search.All[File];
        const TokenId Open = Code.next(At.Token);
        if (!Code.is(Open, "(") || Code.macroAround(At.Token) ||
            !Search.mayBeDeviceCode(At) || isOnlyForOldGpus(Code, At.Token))
          continue;
        const auto Arguments = Code.items(Open, Code.closing(Open));
        if (Arguments.size() != 1 || !Arguments[0])
          continue;
        const bool Compares = llvm::any_of(
            llvm::seq_inclusive(Arguments[0].First, Arguments[0].Last),
            [&](TokenId T) {
              return Code[T].Bracket == Open &&
                     Code.isAny(T, {"<", ">", "<=", ">=", "==", "!="});
            });
        if (Compares || Name == "ballot")
          Search.report(At, Topic, adviceFor("__" + Name + "_sync"));
      }
    }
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
      Blocker &Found = Search.report(At, Topic, adviceFor(New));
      if (Name.starts_with("__shfl") || !isRunByAllThreads(Search, At))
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
  findVoteWrappers(Search);
  findInlinePtx(Search);
}

} // namespace texmigrate
