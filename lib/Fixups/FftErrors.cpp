// Error codes that cuFFT 12, in CUDA 13, no longer has. Most uses are labels in
// a switch that turns a code into its name.

#include "Fixups/Rules.h"

namespace texmigrate {

/// Whether control cannot run on past the statement that ends at `Last`.
static bool leavesSwitch(const Lexed &Code, TokenId Last) {
  if (Code.is(Last, "}") && Code.is(Code.prev(Code.scopeOf(Last).Open), ":"))
    return leavesSwitch(Code, Code.prev(Last));
  if (!Code.is(Last, ";"))
    return false;
  TokenId Start = Code.statementStart(Last);
  while (Code.isAny(Start, {"case", "default"})) {
    while (Start && !Code.is(Start, ":"))
      Start = Code.next(Start);
    Start = Code.next(Start);
  }
  return Code.isAny(Start, {"return", "break", "throw"});
}

/// The last token of what only this label reaches: its statements, unless
/// control falls into or out of them.
static TokenId lastOfCase(const Lexed &Code, TokenId Case, TokenId Colon) {
  const Scope &Switch = Code.scopeOf(Case);
  if (Code.prev(Case) != Switch.Open && !leavesSwitch(Code, Code.prev(Case)))
    return Colon;
  TokenId Last = Colon;
  for (TokenId T = Colon + 1; T < Switch.Close; Last = T++) {
    if (Code.isAny(T, {"case", "default"}) && &Code.scopeOf(T) == &Switch)
      break;
    if (Code[T].Directive) {
      if (leavesSwitch(Code, Last))
        break;
      return Colon;
    }
    // Another label may be the target of a jump.
    if (Code.isAny(T, {"case", "default"}))
      return Colon;
  }
  return leavesSwitch(Code, Last) ? Last : Colon;
}

static std::vector<Edit> guard(const Lexed &Code, TokenId First, TokenId Last) {
  const StringRef Text = Code.Source;
  unsigned End = Code.end(Last);
  // A comment at the end of the line stays on it.
  const StringRef Rest =
      Text.slice(End, nextLineStart(Text, End)).rtrim("\r\n");
  if (Rest.trim().empty() || Rest.trim().starts_with("//"))
    End += Rest.size();
  const bool EndsLine = Text.substr(End).find_first_of("\r\n") == 0;
  return {
      insertingLines(Text, Code[First].Offset, "#if CUFFT_VERSION < 12000\n"),
      {End, 0, withLineEnds(EndsLine ? "\n#endif" : "\n#endif\n", Text, End)}};
}

/// As with `#define NAME(code) case code: return #code`.
static bool isWholeCase(const SourceSearch &Search, Place Macro) {
  const Sources &All = Search.All;
  return llvm::all_of(
      All.macrosNamed(All.companions(Macro.File), All.text(Macro)),
      [&](Place At) {
        const Lexed &Code = All[At.File];
        const Directive &Definition = Code.Directives[Code[At.Token].Directive];
        return Code.is(Definition.Body, "case") &&
               llvm::any_of(
                   llvm::seq_inclusive(Definition.Body, Definition.Tokens.Last),
                   [&](TokenId T) {
                     return Code.isAny(T, {"return", "break"});
                   });
      });
}

void findFftErrors(SourceSearch &Search) {
  static constexpr std::pair<StringRef, StringRef> Table[] = {
      {"CUFFT_INCOMPLETE_PARAMETER_LIST", "0xA"},
      {"CUFFT_PARSE_ERROR", "0xC"},
      {"CUFFT_LICENSE_ERROR", "0xF"}};
  std::map<Place, StringRef> Values;
  for (const auto &[Name, Value] : Table)
    for (const Place At : Search.uses(Name))
      Values[At] = Value;
  for (const auto &[At, Value] : Values) {
    const Lexed &Code = Search.All[At.File];
    const TokenId Before = Code.prev(At.Token), After = Code.next(At.Token);
    Blocker &Found =
        Search.report(At, "removed cuFFT error",
                      "put this use under #if CUFFT_VERSION < 12000");
    const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket);
    const bool IsWholeArgument = Callee && Code.isAny(Before, {"(", ","}) &&
                                 Code.isAny(After, {")", ","});
    if (Code.is(Before, "case") && Code.is(After, ":") &&
        !Code.macroAround(At.Token)) {
      Found.Fix = guard(Code, Before, lastOfCase(Code, Before, After));
    } else if (!IsWholeArgument ||
               !Search.isMacro(At.File, Code.text(Callee))) {
      Found.Fix = {replacing(Code, At.Token,
                             "(cufftResult)" + Value + " /* " +
                                 Code.text(At.Token) + " */")};
    } else if (!Code.macroAround(At.Token) &&
               Code.isAny(Code.prev(Callee), {"{", ";", ")"}) &&
               Code.headHas(Code.scopeOf(Callee), {"switch"}) &&
               isWholeCase(Search, {At.File, Callee})) {
      const TokenId Close = Code.closing(Code[At.Token].Bracket);
      Found.Fix = guard(Code, Callee, Close + Code.is(Close + 1, ";"));
    }
  }
}

} // namespace texmigrate
