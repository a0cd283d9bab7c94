#include "Fixups/BuildGuards.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VersionTuple.h"

namespace texmigrate {

using Truth = std::optional<bool>;

static bool namesToolkit(StringRef Text) {
  return Text.contains_insensitive("cuda") || Text.contains_insensitive("nvcc");
}

/// A term such as `NOT CUDA_VERSION VERSION_LESS 11.0`, under CUDA 13.0.
static Truth evaluateTerm(ArrayRef<StringRef> Words) {
  if (!Words.empty() && Words.front() == "NOT") {
    const Truth Inner = evaluateTerm(Words.drop_front());
    return Inner ? Truth(!*Inner) : std::nullopt;
  }
  llvm::VersionTuple Limit;
  if (Words.size() != 3 || !namesToolkit(Words[0]) ||
      !Words[0].contains_insensitive("version") ||
      Words[0].contains_insensitive("minor") || Limit.tryParse(Words[2]))
    return std::nullopt;
  // Projects also write version 11.0 as 110 or 11000.
  const unsigned Major = Limit.getMajor();
  const llvm::VersionTuple Ours(Major >= 1000 ? 13000 : Major >= 40 ? 130 : 13);
  StringRef Operator = Words[1];
  Operator.consume_front("VERSION_");
  return llvm::StringSwitch<Truth>(Operator)
      .Case("LESS", Ours < Limit)
      .Case("LESS_EQUAL", Ours <= Limit)
      .Case("GREATER", Ours > Limit)
      .Case("GREATER_EQUAL", Ours >= Limit)
      .Case("EQUAL", Ours == Limit)
      .Default(std::nullopt);
}

/// CMake gives AND and OR one precedence, from left to right.
static Truth evaluate(ArrayRef<StringRef> Words) {
  if (llvm::any_of(Words, [](StringRef Word) { return Word.contains('('); }))
    return std::nullopt;
  auto IsOperator = [](StringRef Word) { return isOneOf(Word, {"AND", "OR"}); };
  auto TakeTerm = [&] {
    const ArrayRef<StringRef> Term = Words.take_until(IsOperator);
    Words = Words.drop_front(Term.size());
    return evaluateTerm(Term);
  };
  Truth Result = TakeTerm();
  while (!Words.empty()) {
    const bool Deciding = Words.consume_front() == "OR";
    const Truth Next = TakeTerm();
    if (Result == Deciding || Next == Deciding)
      Result = Deciding;
    else if (!Next)
      Result.reset();
  }
  return Result;
}

static void markCMake(std::vector<Statement> &Statements) {
  struct Conditional {
    bool IsSkipped = false, WasTaken = false;
  };
  SmallVector<Conditional> Open;
  for (Statement &Next : Statements) {
    const std::string Command = Next.command();
    if (Command == "if")
      Open.emplace_back();
    if (Open.empty())
      continue;
    if (isOneOf(Command, {"if", "elseif", "else"})) {
      const Truth Holds = Command == "else" ? true : evaluate(Next.arguments());
      Open.back().IsSkipped = Open.back().WasTaken || Holds == false;
      Open.back().WasTaken |= Holds == true;
    } else if (Command == "endif") {
      Open.pop_back();
    }
    Next.IsOnlyForOldCuda = llvm::any_of(
        Open, [](const Conditional &Around) { return Around.IsSkipped; });
  }
}

static bool testsForVersion13(const Statement &Test) {
  static const llvm::Regex Pattern(
      "(cuda|nvcc).*(ver|major).*(-lt|-ge|-eq|[<>=,(])[ \"']*130*([^0-9]|$)",
      llvm::Regex::IgnoreCase);
  return Test.Text.contains("13") && Pattern.match(Test.Text.take_front(300)) &&
         (StringRef(Test.command()).contains("if") ||
          Test.Text.contains("-lt") || Test.Text.contains("-ge "));
}

void markOldCudaOnly(BuildKind Kind, std::vector<Statement> &Statements) {
  if (Kind == BuildKind::CMake)
    return markCMake(Statements);
  if (llvm::any_of(Statements, testsForVersion13))
    for (Statement &Next : Statements)
      Next.IsOnlyForOldCuda = true;
}

} // namespace texmigrate
