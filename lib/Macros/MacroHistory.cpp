#include "Macros/MacroHistory.h"
#include "llvm/ADT/SetOperations.h"

namespace texmigrate {

constexpr unsigned DeepestInclude = 48, DeepestMacro = 16;
constexpr size_t MostDirectives = 1000000;

using State = MacroHistory::State;
using Taken = MacroHistory::Taken;

bool flagsMayDefine(const Sources &All, FileId File, StringRef Macro) {
  return llvm::any_of(All.Files.unitsOf(File), [&](FileId Main) {
    return llvm::any_of(
        All.Files.project().flagsFor(All.Files[Main].Path).Macros,
        [&](const Flags::Macro &Given) {
          return StringRef(Given.Text).split('=').first == Macro;
        });
  });
}

unsigned MacroHistory::Visit::momentAt(const Lexed &Code,
                                       unsigned Offset) const {
  const auto *After = llvm::partition_point(
      ArrayRef(Code.Directives).drop_front(), [&](const Directive &Next) {
        return Code[Next.Tokens.First].Offset < Offset;
      });
  return Moments[After - Code.Directives.data() - 1];
}

State MacroHistory::stateAt(StringRef Macro, unsigned Moment) const {
  const auto Known = Changes.find(Macro);
  if (Known == Changes.end())
    return {};
  const auto After = llvm::partition_point(
      Known->second, [&](const auto &Next) { return Next.first <= Moment; });
  return After == Known->second.begin() ? State() : std::prev(After)->second;
}

/// The name in the #define of an include guard, or 0. `#ifndef FAST`, `#define
/// FAST 1` has that shape too, but a build may decide it.
static TokenId guardOf(const Lexed &Code, unsigned Arm) {
  const unsigned Test = Code.Branches[Arm].Directive;
  if (!Code.Branches[Arm].IsIncludeGuard)
    return 0;
  const Directive &Macro = Code.Directives[Test + 1];
  const bool EnclosesFile =
      Test == 1 &&
      Code.isWithinBranch(Code[Code.Tokens.size() - 1].Branch, Arm);
  return !Macro.Body || EnclosesFile ? Macro.Argument : 0;
}

class MacroHistory::Walk {
public:
  Walk(const Sources &All, FileId Main, SwitchTest IsSwitch)
      : All(All), Main(Main), IsSwitch(IsSwitch) {}

  bool run() {
    enter({Main, 0, {}}, 0);
    return !HasFailed;
  }

  MacroHistory Result;
  /// The untouched macros that were tested, as switches and otherwise.
  std::set<StringRef> Switches, Open;

private:
  struct Conditional {
    bool IsReached;
    unsigned FirstArm;
    bool IsSettled = false; ///< One of the arms so far is sure to be taken.
    Taken Current = Taken::Never;
    size_t LogSize = 0;
    /// What each arm that may be taken has changed.
    std::vector<std::map<StringRef, State>> Outcomes = {};
  };

  State now(StringRef Macro) const { return Result.stateAt(Macro, Moment); }

  void set(StringRef Macro, State Value) {
    Log.emplace_back(Macro, now(Macro));
    Result.Changes[Macro].emplace_back(++Moment, Value);
  }

  State::Kind tested(FileId File, StringRef Macro) {
    const State::Kind Is = now(Macro).Is;
    if (Is != State::Untouched)
      return Is;
    const bool IsOff = IsSwitch(File, Macro);
    (IsOff ? Switches : Open).insert(Macro);
    return IsOff ? State::Undefined : State::Uncertain;
  }

  /// Appends the tokens from `T` on, with values in place of macros. False if
  /// that cannot be done.
  bool substitute(FileId File, const Lexed &Code, TokenId T, unsigned Depth,
                  std::string &Text) {
    for (; T; T = Code.next(T)) {
      Text += ' ';
      if (!Code.isName(T)) {
        Text += Code.text(T);
        continue;
      }
      const bool AsksIfDefined = Code.is(T, "defined"),
                 HasBrackets = Code.is(Code.next(T), "(");
      const TokenId Name = AsksIfDefined ? T + 1 + HasBrackets : T;
      if (!Code.next(Name - 1) && AsksIfDefined)
        return false;
      T = Name + (AsksIfDefined && HasBrackets && Code.next(Name));
      const State::Kind Is = tested(File, Code.text(Name));
      if (Is != State::Defined || AsksIfDefined) {
        Text += Is == State::Uncertain ? "unknown"
                : Is == State::Defined ? "1"
                                       : "0";
        continue;
      }
      const Place At = now(Code.text(Name)).Name;
      const Directive &Macro = All[At.File].directiveOf(At.Token);
      if (Macro.FunctionLike || Depth == DeepestMacro ||
          ++Steps > MostDirectives ||
          !substitute(File, All[At.File], Macro.Body, Depth + 1, Text))
        return false;
    }
    return true;
  }

  std::optional<bool> evaluate(FileId File, unsigned Arm) {
    const Lexed &Code = All[File];
    const Directive &Test = Code.Directives[Code.Branches[Arm].Directive];
    if (Test.Keyword == "else")
      return true;
    if (const TokenId Guard = guardOf(Code, Arm);
        Guard && now(Code.text(Guard)).Is == State::Untouched)
      return true;
    if (Test.Keyword.ends_with("def")) {
      const State::Kind Is = tested(File, Code.text(Test.Argument));
      if (Is == State::Uncertain)
        return std::nullopt;
      return (Is == State::Defined) != Test.Keyword.ends_with("ndef");
    }
    std::string Text = "#if";
    if (!substitute(File, Code, Test.Argument, 0, Text))
      return std::nullopt;
    Text += "\n#else\n#endif\n";
    const Lexed Constant(Text);
    if (Constant.Branches.size() != 3 ||
        isDead(Constant, 1) == isDead(Constant, 2))
      return std::nullopt;
    return isDead(Constant, 2);
  }

  /// `Holds` is called only if the earlier arms leave this one a chance.
  void beginArm(Conditional &In, function_ref<std::optional<bool>()> Holds) {
    const std::optional<bool> Value =
        In.IsReached && !In.IsSettled ? Holds() : false;
    In.IsSettled |= Value == true;
    In.Current = Value == false                 ? Taken::Never
                 : Value && In.Outcomes.empty() ? Taken::Always
                                                : Taken::Maybe;
    In.LogSize = Log.size();
  }

  void endArm(Conditional &In) {
    if (In.Current != Taken::Maybe)
      return;
    std::map<StringRef, State> &Outcome = In.Outcomes.emplace_back();
    for (const auto &[Macro, Before] : ArrayRef(Log).drop_front(In.LogSize))
      if (Outcome.try_emplace(Macro, now(Macro)).second)
        Result.Changes[Macro].emplace_back(++Moment, Before);
    Log.resize(In.LogSize);
  }

  void join(Conditional &In) {
    if (!In.IsSettled)
      In.Outcomes.emplace_back();
    std::map<StringRef, State> Joined;
    for (const auto &Outcome : In.Outcomes)
      Joined.insert(Outcome.begin(), Outcome.end());
    for (const auto &[Macro, Value] : Joined) {
      auto Agrees = [&, Macro = Macro, Value = Value](const auto &Outcome) {
        const auto Own = Outcome.find(Macro);
        return (Own == Outcome.end() ? now(Macro) : Own->second) == Value;
      };
      set(Macro,
          llvm::all_of(In.Outcomes, Agrees) ? Value : State{State::Uncertain});
    }
  }

  /// A file's path serves as the macro that `#pragma once` defines.
  void include(unsigned From, const Include &Directive, Place Spelled,
               unsigned Depth) {
    const SmallVector<FileId, 1> Targets =
        All.Files.targetsFor(Directive, Main);
    Conditional Choice{true, 0};
    for (const FileId File : Targets) {
      const State::Kind Once = now(All.Files[File].Path).Is;
      const bool IsSure = Targets.size() == 1 && !Directive.Computed &&
                          Once != State::Uncertain;
      if (Once == State::Defined)
        continue;
      beginArm(Choice,
               [&] { return IsSure ? std::optional(true) : std::nullopt; });
      enter({File, From, IsSure ? Spelled : Place()}, Depth + 1);
      endArm(Choice);
    }
    join(Choice);
  }

  void obey(unsigned In, const Directive &Next, unsigned Depth) {
    const FileId File = Result.Visits[In].File;
    const Lexed &Code = All[File];
    const StringRef Name = Code.text(Next.Argument);
    if (Next.Keyword == "define") {
      set(Name, {State::Defined, {File, Next.Argument}, In});
    } else if (Next.Keyword == "undef") {
      set(Name, {State::Undefined});
    } else if (Next.Keyword == "pragma" && Name == "once") {
      set(All.Files[File].Path, {State::Defined});
    } else if (Next.Keyword == "pragma" && Name == "pop_macro") {
      set(Code.text(Code.next(Code.next(Next.Argument))).trim('"'),
          {State::Uncertain});
    } else if (Next.Keyword.starts_with("include")) {
      const ArrayRef<Include> Includes = All.Files.includes(File);
      const unsigned Offset = Code[Next.Tokens.First].Offset;
      // At offset 0, those that flags force come first.
      const auto *After = llvm::partition_point(
          Includes, [&](const Include &I) { return I.Offset <= Offset; });
      if (After != Includes.begin() && After[-1].Offset == Offset)
        include(In, After[-1], {File, Next.Argument}, Depth);
    }
  }

  void enter(Visit Added, unsigned Depth) {
    const FileId File = Added.File;
    const Lexed &Code = All[File];
    const unsigned In = Result.Visits.size();
    Steps += Code.Directives.size();
    HasFailed |= Depth > DeepestInclude || Steps > MostDirectives;
    if (HasFailed)
      return;
    Added.Arms.resize(Code.Branches.size());
    Added.Arms.front() = Taken::Always;
    Result.Visits.push_back(std::move(Added));
    if (!In)
      for (const Include &Forced : All.Files.includes(File))
        if (llvm::is_contained(All.Files.project()
                                   .flagsFor(All.Files[File].Path)
                                   .ForcedIncludes,
                               Forced.Name))
          include(In, Forced, {}, Depth);

    SmallVector<Conditional, 2> Around;
    unsigned Arm = 1; // The next one.
    for (const auto &[Index, Next] : llvm::enumerate(Code.Directives)) {
      const bool IsLive =
          Around.empty() || Around.back().Current != Taken::Never;
      if (Arm < Code.Branches.size() && Code.Branches[Arm].Directive == Index) {
        if (Code.Branches[Arm].EarlierArm)
          endArm(Around.back());
        else
          Around.push_back({IsLive, Arm});
        beginArm(Around.back(), [&] { return evaluate(File, Arm); });
        Result.Visits[In].Arms[Arm++] = Around.back().Current;
      } else if (Next.Keyword == "endif" && !Around.empty()) {
        Conditional Ended = Around.pop_back_val();
        endArm(Ended);
        join(Ended);
        // Taken or not, a guard is defined from here on.
        if (const TokenId Guard = guardOf(Code, Ended.FirstArm);
            Guard && Ended.Current == Taken::Maybe)
          set(Code.text(Guard), {State::Defined, {File, Guard}, In});
      } else if (IsLive) {
        obey(In, Next, Depth);
      }
      Result.Visits[In].Moments.push_back(Moment);
    }
  }

  const Sources &All;
  const FileId Main;
  const SwitchTest IsSwitch;
  /// Each change with the state before it, so that an arm can be taken back.
  std::vector<std::pair<StringRef, State>> Log;
  unsigned Moment = 0;
  size_t Steps = 0;
  bool HasFailed = false;
};

std::optional<MacroHistory> MacroHistory::of(const Sources &All, FileId Main,
                                             SwitchTest IsSwitch) {
  // A macro that any file leaves to the build is a switch in none.
  for (std::set<StringRef> Open;;) {
    auto IsStillSwitch = [&](FileId File, StringRef Macro) {
      return !Open.contains(Macro) && IsSwitch(File, Macro);
    };
    Walk Attempt(All, Main, IsStillSwitch);
    if (!Attempt.run())
      return std::nullopt;
    if (llvm::set_intersection(Attempt.Switches, Attempt.Open).empty())
      return std::move(Attempt.Result);
    Open.merge(Attempt.Open);
  }
}

} // namespace texmigrate
