#include "Syntax/Conditions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

namespace texmigrate {
namespace {

/// Evaluates a condition as far as its constants and the known macros decide
/// it.
class Evaluator {
public:
  using Value = std::optional<int64_t>;

  Evaluator(const Lexed &Code, const Directive &Test, KnownMacros Known)
      : Code(Code), Test(Test), At(Test.Argument), Known(Known) {}

  Value run() {
    if (Test.Keyword == "else")
      return 1;
    if (Test.Keyword.ends_with("def"))
      return Known(Code.text(At)) ? Value(!Test.Keyword.ends_with("ndef"))
                                  : std::nullopt;
    const Value Result = binary(1, 0);
    return At ? std::nullopt : Result;
  }

private:
  StringRef take() { return Code.text(std::exchange(At, Code.next(At))); }

  Value operand(unsigned Depth) {
    const StringRef Text = take();
    if (Depth > 100)
      return std::nullopt;
    if (Text == "!") {
      const Value Inner = operand(Depth + 1);
      return Inner ? Value(!*Inner) : std::nullopt;
    }
    if (Text == "(") {
      const Value Inner = binary(1, Depth + 1);
      return take() == ")" ? Inner : std::nullopt;
    }
    if (Text == "defined")
      return operand(Depth + 1) ? Value(1) : std::nullopt;
    if (int32_t Number; !Text.rtrim("uUlL").getAsInteger(0, Number))
      return Number;
    if (Code.is(At, "("))
      while (At && take() != ")") {
      }
    return Known(Text);
  }

  static int precedence(StringRef Operator) {
    return llvm::StringSwitch<int>(Operator)
        .Case("||", 1)
        .Case("&&", 2)
        .Cases({"==", "!="}, 3)
        .Cases({"<", ">", "<=", ">="}, 4)
        .Cases({"+", "-"}, 5)
        .Cases({"*", "/"}, 6)
        .Default(0);
  }

  static Value apply(StringRef Operator, Value Left, Value Right) {
    if (Operator == "&&" && (Left == 0 || Right == 0))
      return 0;
    if (Operator == "||" && (Left.value_or(0) || Right.value_or(0)))
      return 1;
    if (!Left || !Right || !llvm::isInt<32>(*Left) ||
        !llvm::isInt<32>(*Right) || (Operator == "/" && !*Right))
      return std::nullopt;
    const int64_t A = *Left, B = *Right;
    return llvm::StringSwitch<int64_t>(Operator)
        .Case("&&", 1)
        .Case("==", A == B)
        .Case("!=", A != B)
        .Case("<", A < B)
        .Case(">", A > B)
        .Case("<=", A <= B)
        .Case(">=", A >= B)
        .Case("+", A + B)
        .Case("-", A - B)
        .Case("*", A * B)
        .Case("/", B ? A / B : 0)
        .Default(0);
  }

  Value binary(int Lowest, unsigned Depth) {
    Value Left = operand(Depth);
    while (precedence(Code.text(At)) >= Lowest) {
      const StringRef Operator = take();
      Left = apply(Operator, Left, binary(precedence(Operator) + 1, Depth));
    }
    return Left;
  }

  const Lexed &Code;
  const Directive &Test;
  TokenId At;
  KnownMacros Known;
};

} // namespace

void forEachTest(const Lexed &Code, unsigned Index,
                 function_ref<void(const Directive &, bool)> Visit) {
  for (; Index; Index = Code.Branches[Index].Parent)
    for (unsigned Arm = Index; Arm && !Code.Branches[Arm].IsIncludeGuard;
         Arm = Code.Branches[Arm].EarlierArm)
      Visit(Code.Directives[Code.Branches[Arm].Directive], Arm == Index);
}

bool isSkipped(const Lexed &Code, unsigned Branch, KnownMacros Known) {
  bool Skipped = false;
  forEachTest(Code, Branch, [&](const Directive &Test, bool Needed) {
    const Evaluator::Value Result = Evaluator(Code, Test, Known).run();
    Skipped |= Result && (*Result != 0) != Needed;
  });
  return Skipped;
}

bool isDead(const Lexed &Code, unsigned Branch) {
  return isSkipped(Code, Branch, [](StringRef) { return std::nullopt; });
}

static void addLiterals(const Lexed &Code, TokenRange R, bool Holds,
                        Conjunction &Result, unsigned Nesting = 0) {
  // A true `a && b`, and a false `a || b`, say something about each side.
  SmallVector<TokenId> Splits;
  bool Mixed = false, Enclosed = Code.is(R.First, "("), Simple = true;
  int Depth = 0;
  for (TokenId T = R.First; T <= R.Last; ++T) {
    Depth += int(Code.is(T, "(")) - int(Code.is(T, ")"));
    Enclosed &= Depth > 0 || T == R.Last;
    if (Depth > 0 || Code[T].Is != Token::Punctuation ||
        Code.isAny(T, {")", "!"}))
      continue;
    Simple = false;
    Mixed |= Code.is(T, "?") || (Holds && Code.is(T, "||"));
    if (Code.is(T, Holds ? "&&" : "||"))
      Splits.push_back(T);
  }
  if (Nesting < 20 && R.First < R.Last) {
    if (Enclosed)
      return addLiterals(Code, {R.First + 1, R.Last - 1}, Holds, Result,
                         Nesting + 1);
    if (Simple && Code.is(R.First, "!"))
      return addLiterals(Code, {R.First + 1, R.Last}, !Holds, Result,
                         Nesting + 1);
    if (!Splits.empty() && !Mixed) {
      Splits.push_back(R.Last + 1);
      for (const TokenId Split : Splits)
        addLiterals(Code, {std::exchange(R.First, Split + 1), Split - 1}, Holds,
                    Result, Nesting + 1);
      return;
    }
  }
  std::string Text;
  for (TokenId T = R.First; T <= R.Last; ++T)
    Text += Code.is(T - 1, "defined") && Code.isName(T)
                ? ("(" + Code.text(T) + ")").str()
                : Code.text(T).str();
  if (Text != (Holds ? "1" : "0"))
    Result.emplace(std::move(Text), Holds);
}

Conjunction conditionsOf(const Lexed &Code, unsigned Branch) {
  Conjunction Result;
  forEachTest(Code, Branch, [&](const Directive &Test, bool Holds) {
    if (Test.Keyword.ends_with("def"))
      Result.emplace(("defined(" + Code.text(Test.Argument) + ")").str(),
                     Holds != Test.Keyword.ends_with("ndef"));
    else if (Test.Keyword != "else" && Test.Argument)
      addLiterals(Code, {Test.Argument, Test.Tokens.Last}, Holds, Result);
  });
  return Result;
}

std::string spellCondition(const Conjunction &Tests) {
  SmallVector<std::string> Parts;
  for (const auto &[Test, Holds] : Tests)
    Parts.push_back((Holds ? "" : "!") +
                    (Test.find_first_of("<>=&|+-*/?") == std::string::npos
                         ? Test
                         : "(" + Test + ")"));
  return llvm::join(Parts, " && ");
}

static bool impliesWithin(const Conjunction &Known,
                          ArrayRef<Conjunction> Alternatives,
                          unsigned &Budget) {
  const std::string *Undecided = nullptr;
  for (const Conjunction &Alternative : Alternatives) {
    if (llvm::any_of(Alternative, [&](const Literal &L) {
          return Known.contains({L.first, !L.second});
        }))
      continue;
    const auto Open = llvm::find_if(
        Alternative, [&](const Literal &L) { return !Known.contains(L); });
    if (Open == Alternative.end())
      return true;
    Undecided = &Open->first;
  }
  return Undecided && llvm::all_of(std::array{true, false}, [&](bool Holds) {
           Conjunction Assumed = Known;
           Assumed.emplace(*Undecided, Holds);
           return Budget && --Budget &&
                  impliesWithin(Assumed, Alternatives, Budget);
         });
}

bool implies(const Conjunction &Known, ArrayRef<Conjunction> Alternatives) {
  unsigned Budget = 1000;
  return impliesWithin(Known, Alternatives, Budget);
}

} // namespace texmigrate
