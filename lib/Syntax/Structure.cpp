// Links tokens, and finds the branches and scopes that they are in.

#include "Support/Limits.h"
#include "Syntax/Lexed.h"

namespace texmigrate {

class StructureBuilder {
public:
  explicit StructureBuilder(Lexed &Code) : Code(Code) {}

  void run() {
    unsigned Index = 1; // Of the next directive.
    for (TokenId T = 1; T < Code.Tokens.size() && !Code.TooDeep; ++T) {
      if (Index < Code.Directives.size() &&
          Code.Directives[Index].Tokens.First == T) {
        addDirective(Index);
        T = Code.Directives[Index++].Tokens.Last;
      } else {
        add(T, /*InDirective=*/0);
      }
    }
  }

private:
  /// Where the builder stands. Each arm of a conditional starts from the same
  /// position.
  struct Position {
    unsigned Scope = 0, Depth = 0;
    TokenId Bracket = 0;
    SmallVector<TokenId, 1>
        Last; ///< Several after an #endif: the end of each arm.
  };
  struct Conditional {
    Position Before;
    std::optional<Position> After;
    SmallVector<TokenId, 1> Ends;
    bool HasElse = false;
  };

  void add(TokenId T, unsigned InDirective) {
    // Most tokens simply follow the one before.
    if (At.Last.size() == 1 && At.Last.front() + 1 == T) {
      Code.Tokens.setNext(T - 1, T);
    } else {
      for (const TokenId Before : At.Last)
        if (!Code.next(Before))
          Code.Tokens.setNext(Before, T);
      At.Last.resize(1);
    }
    Code.Tokens.setPrev(T, std::exchange(At.Last.front(), T));
    Code.Tokens.place(T, At.Bracket, At.Scope, CurrentBranch, InDirective);
    const Token Added = Code[T];
    if (Added.Is != Token::Punctuation || Added.Length != 1)
      return;
    const char C = Code.Source[Added.Offset];
    if (C == '(' || C == '[') {
      At.Bracket = T;
      ++At.Depth;
    } else if ((C == ')' || C == ']') && At.Bracket) {
      At.Bracket = Code[At.Bracket].Bracket;
      --At.Depth;
    } else if (C == '{') {
      open(classify(T));
    } else if (C == '}' && Code.Scopes[At.Scope].Is > Scope::Macro) {
      Scope &Closed = Code.Scopes[At.Scope];
      Closed.Close = T;
      At.Scope = Closed.Parent;
      At.Bracket = Code[Closed.Open].Bracket;
      --At.Depth;
    }
    Code.TooDeep |= At.Depth > limits::Nesting;
  }

  void open(Scope Added) {
    Added.Parent = At.Scope;
    At.Scope = Code.Scopes.size();
    At.Bracket = 0;
    ++At.Depth;
    Code.Scopes.push_back(Added);
  }

  bool isLambda(TokenId Head, TokenId Brace) const {
    for (TokenId T = Code.prev(Brace);
         T >= Head && T && !Code.isAny(T, {",", "="}); T = Code.prev(T)) {
      if (!Code.isAny(T, {")", "]"}))
        continue;
      const bool IsSquare = Code.is(T, "]");
      T = Code[T].Bracket;
      const TokenId Before = Code.prev(T);
      if (IsSquare && !Code.is(Code.next(T), "[") &&
          (Code.is(Before, "return") ||
           !(Code.isName(Before) || Code.isAny(Before, {")", "]", ">"}))))
        return true;
    }
    return false;
  }

  Scope classify(TokenId Brace) const {
    Scope Result{Scope::Block, 0, Code.statementStart(Brace), 0, Brace};
    const TokenId Before = Code.prev(Brace);
    auto As = [&](Scope::Kind Kind, TokenId Name = 0) {
      Result.Is = Kind;
      Result.Name = Name;
      return Result;
    };
    if (Code.isAny(Before, {"=", ",", "(", "return"}))
      return As(Scope::Initializer);
    if (Code[Before].Is == Token::String)
      return As(Scope::Linkage);
    if (isLambda(Result.Head, Brace))
      return As(Scope::Lambda);

    TokenId Function = 0, Class = 0;
    bool InInitializers = false;
    for (TokenId T = Result.Head; T && T < Brace && !InInitializers;
         T = Code.next(T)) {
      if (Code.is(T, "namespace"))
        return As(Scope::Namespace,
                  Code.isName(Code.next(T)) ? Code.next(T) : 0);
      if (Code.is(T, "<") && !Code.is(Code.prev(T), "operator")) {
        T = std::max(T, Code.closingAngle(T));
      } else if (Code.isAny(T, {"class", "struct", "union", "enum"})) {
        Class = T;
        Function = 0;
      } else if (Code.is(T, ":")) {
        InInitializers = true;
      } else if (Code.is(T, "operator")) {
        return As(Scope::Function, T);
      } else if (Code.is(T, "(")) {
        const TokenId Callee = Code.calleeOf(T);
        if (!Code.isAny(Callee, {"noexcept", "throw", "decltype", "alignas",
                                 "__align__", "__attribute__", "__declspec",
                                 "__launch_bounds__"}) &&
            !(Class && Callee == Code.next(Class)))
          Function = Callee ? Callee : T;
        T = std::max(T, std::min(Code.closing(T), Brace));
      } else if (Class && Code.isName(T) &&
                 !Code.isAny(
                     T, {"final", "alignas", "__align__", "__attribute__"})) {
        Class = T;
      }
    }
    const Scope &Outer = Code.Scopes[At.Scope];
    if (!Function)
      return Class ? As(Scope::Class, Class) : Result;
    if (InInitializers && (Code.isName(Before) || Code.is(Before, ">")))
      return As(Scope::Initializer);
    const bool IsStatement =
        Code.isAny(Function, {"if", "for", "while", "switch", "catch"});
    return !IsStatement && (Outer.holdsGlobals() || Outer.Is == Scope::Class)
               ? As(Scope::Function, Function)
               : Result;
  }

  void addDirective(unsigned Index) {
    Directive &Added = Code.Directives[Index];
    const StringRef Keyword = Added.Keyword;
    const bool Opens = Keyword.starts_with("if"),
               Continues = Keyword.starts_with("el") && !Open.empty();
    const bool Closes = Keyword == "endif" && !Open.empty();
    const unsigned EarlierArm = Continues ? CurrentBranch : 0;
    if (Continues || Closes)
      endArm();
    if (Keyword == "define")
      readDefinition(Added);

    const Position Outside = std::exchange(At, {At.Scope});
    for (TokenId T = Added.Tokens.First; T <= Added.Tokens.Last; ++T) {
      if (T == Added.Body) {
        At = {};
        open({Scope::Macro, 0, 0, 0, T - 1});
      }
      if (Added.Body && T >= Added.Body)
        add(T, Index);
      else
        addPlain(T, Index);
    }
    At = Outside;

    if (Opens)
      Open.push_back({At});
    if (Opens || Continues) {
      Open.back().HasElse |= Keyword == "else";
      Code.Branches.push_back(
          {CurrentBranch, EarlierArm, Index, Opens && isIncludeGuard(Index)});
      CurrentBranch = Code.Branches.size() - 1;
    } else if (Closes) {
      const Conditional Ended = Open.pop_back_val();
      At = Ended.After.value_or(Ended.Before);
      llvm::append_range(At.Last, Ended.Ends);
      if (!Ended.HasElse)
        llvm::append_range(At.Last, Ended.Before.Last);
      llvm::erase_if(At.Last, [&, First = true](TokenId T) mutable {
        return !std::exchange(First, false) && Code.next(T);
      });
      At.Last.erase(llvm::unique(At.Last), At.Last.end());
      At.Last.truncate(std::min<size_t>(At.Last.size(), 64));
    }
    Code.TooDeep |= Open.size() > limits::Nesting;
  }

  void addPlain(TokenId T, unsigned InDirective) {
    const Directive &Of = Code.Directives[InDirective];
    if (T != Of.Tokens.First)
      Code.Tokens.setPrev(T, T - 1);
    if (T != Of.Tokens.Last && T + 1 != Of.Body)
      Code.Tokens.setNext(T, T + 1);
    Code.Tokens.place(T, /*Bracket=*/0, At.Scope, CurrentBranch, InDirective);
  }

  /// Arms may each open the same brace. What follows them continues from the
  /// first that is not `#if 0`.
  void endArm() {
    Conditional &Current = Open.back();
    const Directive &Opening =
        Code.Directives[Code.Branches[CurrentBranch].Directive];
    const bool IsDead = Code.is(Opening.Argument, "0") &&
                        Opening.Argument == Opening.Tokens.Last;
    if (!Current.After && !IsDead)
      Current.After = At;
    llvm::append_range(Current.Ends, At.Last);
    if (IsDead)
      for (const TokenId T : Current.Before.Last)
        Code.Tokens.setNext(T, 0);
    At = Current.Before;
    CurrentBranch = Code.Branches[CurrentBranch].Parent;
  }

  void readDefinition(Directive &Macro) const {
    if (!Macro.Argument)
      return;
    TokenId T = Macro.Argument + 1;
    const TokenId Last = Macro.Tokens.Last;
    Macro.FunctionLike = T <= Last && Code.is(T, "(") &&
                         Code[T].Offset == Code.end(Macro.Argument);
    if (Macro.FunctionLike) {
      for (; T <= Last && !Code.is(T, ")"); ++T)
        if (Code.isName(T) || Code.is(T, "..."))
          Macro.Parameters.push_back(Code.isName(T) ? Code.text(T)
                                                    : "__VA_ARGS__");
      ++T;
    }
    Macro.Body = T <= Last ? T : 0;
  }

  bool isIncludeGuard(unsigned Index) const {
    if (Index + 1 == Code.Directives.size())
      return false;
    const Directive &Test = Code.Directives[Index],
                    &Then = Code.Directives[Index + 1];
    const TokenId Name = Test.Tokens.Last - Code.is(Test.Tokens.Last, ")");
    const bool IsNegative =
        Test.Keyword == "ifndef" ||
        (Code.is(Test.Argument, "!") && Name <= Test.Argument + 3);
    return IsNegative && Then.Keyword == "define" &&
           Then.Tokens.First == Test.Tokens.Last + 1 &&
           Code.text(Then.Argument) == Code.text(Name) &&
           (Then.Argument == Then.Tokens.Last ||
            Code.is(Then.Tokens.Last, "1"));
  }

  Lexed &Code;
  Position At;
  SmallVector<Conditional> Open;
  unsigned CurrentBranch = 0;
};

void Lexed::buildStructure() { StructureBuilder(*this).run(); }

} // namespace texmigrate
