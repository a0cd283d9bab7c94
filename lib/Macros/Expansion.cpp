#include "Macros/Expansion.h"
#include "clang/Basic/CharInfo.h"

namespace texmigrate {

/// Ends runaway macros, long before they could take noticeable time.
constexpr size_t MostSteps = 20000;
constexpr unsigned DeepestArgument = 32;

namespace {

struct Pending : Piece {
  /// The macros that it came out of, which it cannot start again.
  SmallVector<StringRef, 4> Hidden = {};
  bool WasScanned = false;
};
using Run = std::vector<Pending>;

class Expander {
public:
  Expander(const Lexed &Code, MacroLookup Find) : Code(Code), Find(Find) {}

  std::optional<Expansion> run(TokenId Name) {
    Result.Use = {Name, Name};
    Result.Frames.push_back({{0, &Code}});
    const Run Done = scan({written(0, Name)}, 0);
    if (HasFailed)
      return std::nullopt;
    Result.Pieces.assign(Done.begin(), Done.end());
    return std::move(Result);
  }

private:
  Pending written(unsigned In, TokenId T) const {
    const Lexed &Home = *Result.Frames[In].Of.Code;
    return {{Home.text(T).str(),
             Home.isName(T),
             Home.end(T - 1) != Home[T].Offset,
             false,
             false,
             {{In, {T, T}}}}};
  }

  /// Lengthens the use by the brackets that follow it. `Rest` is reversed.
  void takeArguments(Run &Rest) {
    const TokenId Open = Code.next(Result.Use.Last);
    if (!Code.is(Open, "("))
      return;
    unsigned Depth = 0;
    for (TokenId T = Result.Use.Last + 1; !HasFailed; ++T) {
      HasFailed = T == Code.Tokens.size() || T > Open + MostSteps ||
                  Code[T].Directive != Code[Open].Directive;
      if (HasFailed)
        return;
      Rest.push_back(written(0, T));
      Depth += Code.is(T, "(") - Code.is(T, ")");
      if (!Depth) {
        Result.Use.Last = T;
        break;
      }
    }
    std::reverse(Rest.begin(), Rest.end());
  }

  /// Takes them from the reversed `Rest`, and leaves the closing bracket.
  std::vector<Run> splitArguments(const Directive &Macro, Run &Rest) {
    const bool IsVariadic =
        !Macro.Parameters.empty() && Macro.Parameters.back() == "__VA_ARGS__";
    std::vector<Run> Arguments(1);
    Rest.pop_back();
    for (unsigned Depth = 0;
         !Rest.empty() && (Depth || Rest.back().Text != ")"); Rest.pop_back()) {
      const StringRef Text = Rest.back().Text;
      Depth += (Text == "(") - (Text == ")");
      if (Text == "," && !Depth &&
          !(IsVariadic && Arguments.size() == Macro.Parameters.size()))
        Arguments.emplace_back();
      else
        Arguments.back().push_back(std::move(Rest.back()));
    }
    if (IsVariadic && Arguments.size() + 1 == Macro.Parameters.size())
      Arguments.emplace_back();
    if (Macro.Parameters.empty() && Arguments.back().empty())
      Arguments.pop_back();
    HasFailed |= Rest.empty() || Arguments.size() != Macro.Parameters.size();
    return Arguments;
  }

  static std::string spellRun(const Run &Tokens) {
    return spell(std::vector<Piece>(Tokens.begin(), Tokens.end()));
  }

  static std::string quote(StringRef Text) {
    std::string Quoted = "\"";
    for (const char C : Text) {
      if (C == '"' || C == '\\')
        Quoted += '\\';
      Quoted += C;
    }
    return Quoted + '"';
  }

  /// What the body's token `T` stands for.
  Run operandAt(unsigned In, TokenId T, ArrayRef<Run> Arguments,
                unsigned Depth) {
    const Lexed &Home = *Result.Frames[In].Of.Code;
    const ArrayRef<StringRef> Parameters = Home.directiveOf(T).Parameters;
    const auto *Parameter = llvm::find(Parameters, Home.text(T));
    HasFailed |= Home.is(T, "__VA_OPT__");
    if (Parameter == Parameters.end())
      return {written(In, T)};
    Run Value = Arguments[Parameter - Parameters.begin()];
    if (Home.is(Home.prev(T), "#")) {
      Pending Quoted = written(In, T - 1);
      Quoted.Text = quote(spellRun(Value));
      Quoted.IsQuoted = true;
      Quoted.Origins.front().Tokens.Last = T;
      return {Quoted};
    }
    if (!Home.is(Home.prev(T), "##") && !Home.is(Home.next(T), "##"))
      Value = scan(std::move(Value), Depth + 1);
    for (Pending &Next : Value)
      Next.Origins.push_back({In, {T, T}});
    if (!Value.empty())
      Value.front().FollowsSpace = written(In, T).FollowsSpace;
    return Value;
  }

  /// `Chain` is the whole of `a ## b ## c` so far.
  void paste(Run &Left, Run Right, Origin Chain) {
    if (!Left.empty() && !Right.empty()) {
      Pending &Joined = Left.back();
      for (const Pending *Operand : {&Joined, &Right.front()})
        if (Operand->WasScanned && Operand->IsName)
          Result.PassedOver.insert(Operand->Text);
      HasFailed |= !llvm::all_of(Joined.Text + Right.front().Text, [](char C) {
        return clang::isAsciiIdentifierContinue(C) || C == '.';
      });
      Joined = {{Joined.Text + Right.front().Text,
                 Joined.IsName,
                 Joined.FollowsSpace,
                 true,
                 false,
                 {Chain}}};
      Right.erase(Right.begin());
    }
    llvm::append_range(Left, Right);
    for (Pending &Next : Left)
      Next.Origins.back() = Chain;
  }

  Run substitute(unsigned In, ArrayRef<Run> Arguments, unsigned Depth) {
    const Definition Of = Result.Frames[In].Of;
    const Lexed &Home = *Of.Code;
    Run Body;
    for (TokenId T = Of.macro().Body; T && !HasFailed; T = Home.next(T)) {
      // `, ##__VA_ARGS__` pastes nothing, and drops the comma of an empty list.
      if (Home.is(T, ",") && Home.is(Home.next(T), "##")) {
        HasFailed |= !Home.is(Home.next(Home.next(T)), "__VA_ARGS__");
        if (!HasFailed && !Arguments.back().empty())
          Body.push_back(written(In, T));
        T = Home.next(T);
        continue;
      }
      if (Home.is(T, "#") && Of.macro().FunctionLike)
        continue;
      Run Value = operandAt(In, T, Arguments, Depth);
      for (const TokenId First = T; Home.is(Home.next(T), "##");) {
        T = Home.next(Home.next(T));
        HasFailed |= !T;
        if (T)
          paste(Value, operandAt(In, T, Arguments, Depth), {In, {First, T}});
      }
      llvm::append_range(Body, Value);
    }
    return Body;
  }

  /// Replaces the use of `Of` by `Name` with its body, in the reversed `Rest`.
  void enter(Definition Of, const Pending &Name, Run &Rest, unsigned Depth) {
    std::vector<Run> Arguments;
    Pending Last = Name;
    if (Of.macro().FunctionLike) {
      Arguments = splitArguments(Of.macro(), Rest);
      if (HasFailed)
        return;
      Last = std::move(Rest.back());
      Rest.pop_back();
    }
    const unsigned In = Result.Frames.size();
    Result.Frames.push_back({Of, Last.Origins.front().Frame});
    for (const Run &Next : Arguments)
      Result.Frames.back().Arguments.push_back(spellRun(Next));

    SmallVector<Origin, 4> Uses;
    for (const Origin &From : Name.Origins)
      for (const Origin &To : Last.Origins)
        if (From.Frame == To.Frame &&
            (From == To || From.Tokens.Last < To.Tokens.First))
          Uses.push_back({From.Frame, {From.Tokens.First, To.Tokens.Last}});
    SmallVector<StringRef, 4> Hidden = {Of.Code->text(Of.Name)};
    llvm::copy_if(Name.Hidden, std::back_inserter(Hidden), [&](StringRef M) {
      return llvm::is_contained(Last.Hidden, M);
    });
    Run Body = substitute(In, Arguments, Depth);
    for (Pending &Next : Body) {
      llvm::append_range(Next.Origins, Uses);
      llvm::append_range(Next.Hidden, Hidden);
    }
    if (!Body.empty())
      Body.front().FollowsSpace = Name.FollowsSpace;
    Steps += Body.size();
    llvm::append_range(Rest, llvm::reverse(Body));
  }

  /// `Depth` is 0 unless these are an argument.
  Run scan(Run Rest, unsigned Depth) {
    Run Done;
    std::reverse(Rest.begin(), Rest.end());
    while (!Rest.empty() && !HasFailed) {
      HasFailed = ++Steps > MostSteps || Depth > DeepestArgument;
      Pending Next = std::move(Rest.back());
      Rest.pop_back();
      const bool MayStart =
          Next.IsName && !llvm::is_contained(Next.Hidden, Next.Text);
      const Definition Of = MayStart ? Find(Next.Text) : Definition();
      const bool TakesList = Of && Of.macro().FunctionLike;
      if (TakesList && Rest.empty() && !Depth)
        takeArguments(Rest);
      if (Of && (!TakesList || (!Rest.empty() && Rest.back().Text == "("))) {
        enter(Of, Next, Rest, Depth);
      } else {
        Next.WasScanned |= MayStart && !Of;
        Done.push_back(std::move(Next));
      }
    }
    return Done;
  }

  const Lexed &Code;
  const MacroLookup Find;
  Expansion Result;
  size_t Steps = 0;
  bool HasFailed = false;
};

} // namespace

std::optional<Expansion> expand(const Lexed &Code, TokenId Name,
                                MacroLookup Find) {
  return Expander(Code, Find).run(Name);
}

SmallVector<Place> Expansion::placesOf(const Piece &Of, FileId File) const {
  SmallVector<Place> Result;
  for (const Origin &From : Of.Origins)
    for (const TokenId T : {From.Tokens.First, From.Tokens.Last})
      Result.push_back({From.Frame ? Frames[From.Frame].Of.File : File, T});
  return Result;
}

/// Whether two tokens could be read as one.
static bool mayJoin(const Piece &Left, const Piece &Right) {
  auto IsWord = [](char C) {
    return clang::isAsciiIdentifierContinue(C) || C == '"' || C == '\'';
  };
  auto IsOperator = [](char C) {
    return StringRef("+-*/%&|^<>=!:.#").contains(C);
  };
  const Origin &From = Left.Origins.front(), &To = Right.Origins.front();
  const bool WereNeighbours =
      From.Frame == To.Frame && From.Tokens.Last + 1 == To.Tokens.First;
  const char End = Left.Text.back(), Start = Right.Text.front();
  return (IsWord(End) && IsWord(Start)) ||
         (IsOperator(End) && IsOperator(Start) && !WereNeighbours);
}

std::string spell(ArrayRef<Piece> Pieces, std::vector<unsigned> *Offsets) {
  std::string Text;
  for (const auto &[Index, Next] : llvm::enumerate(Pieces)) {
    if (Index && (Next.FollowsSpace || mayJoin(Pieces[Index - 1], Next)))
      Text += ' ';
    if (Offsets)
      Offsets->push_back(Text.size());
    Text += Next.Text;
  }
  return Text;
}

} // namespace texmigrate
