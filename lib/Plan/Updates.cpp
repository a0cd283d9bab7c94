#include "Plan/Updates.h"
#include "Plan/Effects.h"
#include "Scan/ConvertedCode.h"
#include "Syntax/Macros.h"

namespace texmigrate {

TokenRange operandEndingAt(const Lexed &Code, TokenId Last) {
  for (TokenId T = Last; T; T = Code.prev(Code.prev(T))) {
    while (Code.isAny(T, {")", "]"})) {
      const TokenId Open = Code[T].Bracket, Callee = Code.calleeOf(Open);
      const bool IsPostfix =
          Code.is(T, "]") ||
          (Callee &&
           !Code.isAny(Callee, {"if", "for", "while", "else", "return"}));
      if (!IsPostfix)
        return {Open, Last};
      T = Callee ? Callee : Code.prev(Open);
    }
    T = Code.qualifiedStart(T);
    if (!Code.isAny(Code.prev(T), {".", "->", "##"}))
      return {T, Last};
  }
  return {};
}

std::string objectIn(const Lexed &Code, TokenRange R) {
  while (R.First < R.Last) {
    if (Code.isAny(R.First, {"&", "*"}))
      R.First = Code.next(R.First);
    else if (Code.is(R.First, "(") && Code.closing(R.First) == R.Last)
      R = {Code.next(R.First), Code.prev(R.Last)};
    else
      break;
  }
  return Code.spell(R);
}

/// The `;` or `}` that ends the statement; 0 if a macro ends first.
static TokenId endOfStatement(const Lexed &Code, TokenId T) {
  for (; T && !Code.is(T, ";"); T = Code.next(T)) {
    if (Code.is(T, "{") && Code.scopeOf(Code.next(T)).Is == Scope::Block)
      return Code.closing(T);
    if (Code.isAny(T, {"(", "[", "{"}))
      T = Code.closing(T);
  }
  return T;
}

/// The token behind what is assigned to `Target`, which is evaluated first.
static TokenId endOfAssignment(const Lexed &Code, TokenId Target) {
  TokenId T = Code.next(Target);
  if (!Code.is(T, "="))
    return T;
  for (; T && !Code.isAny(T, {";", ",", ")", "}"}); T = Code.next(T))
    if (Code.isAny(T, {"(", "[", "{"}))
      T = Code.closing(T);
  return T;
}

/// The member in `object.bind(...)`, where that starts at `Start`.
static TokenId helperMemberAfter(const Lexed &Code, TokenId Start) {
  for (TokenId T = Start;
       Code.isName(T) || Code.isAny(T, {"::", ".", "->", "##", "(", "["});
       T = Code.next(Code.isAny(T, {"(", "["}) ? Code.closing(T) : T))
    if (functionForMember(Code, T).starts_with("cudaBind"))
      return T;
  return 0;
}

/// The arguments of a bind or update of `Object` that starts at `T`.
static std::optional<CallSyntax> publicationAt(const Lexed &Code, TokenId T,
                                               StringRef Object) {
  if (const TokenId Member = helperMemberAfter(Code, T))
    return !Code.isMemberOrQualified(T) &&
                   objectIn(Code, {T, Code.prev(Code.prev(Member))}) == Object
               ? callAfter(Code, Member)
               : std::nullopt;
  // Parentheses keep a macro of the same name from expanding.
  const bool IsShielded = Code.is(T, "(") && Code.is(Code.next(T), "texshim");
  for (T = IsShielded ? Code.next(T) : T; Code.isAny(T, {"texshim", "::"});)
    T = Code.next(T);
  const StringRef Name = Code.text(T);
  if (!isUpdate(Code, T) &&
      (Code.is(Code.qualifierOf(T), "texshim")
           ? !Name.starts_with("bind")
           : !findApi(Name) || !Name.starts_with("cudaBind")))
    return std::nullopt;
  const TokenId Open = Code.next(Code.next(T));
  const std::optional<CallSyntax> Call =
      IsShielded ? CallSyntax{0, 0, Open, Code.closing(Open)}
                 : callAfter(Code, T);
  return Call && llvm::any_of(Code.items(Call->Open, Call->Close, true),
                              [&](TokenRange Argument) {
                                return objectIn(Code, Argument) == Object;
                              })
             ? Call
             : std::nullopt;
}

/// The same behind any calls that check its result, as in `CHECK(bind(...))`.
static std::optional<CallSyntax>
checkedPublicationAt(const Sources &All, Place At, StringRef Object) {
  const Lexed &Code = All[At.File];
  if (std::optional<CallSyntax> Call = publicationAt(Code, At.Token, Object))
    return Call;
  const std::optional<CallSyntax> Check =
      Code.isName(At.Token) ? callAfter(Code, At.Token) : std::nullopt;
  const std::optional<CallSyntax> Call =
      Check && !Check->ConfigOpen
          ? checkedPublicationAt(All, {At.File, Code.next(Check->Open)}, Object)
          : std::nullopt;
  return Call && !launchesIn(All, At.File, Call->Close, Check->Close)
             ? Call
             : std::nullopt;
}

/// In `images[i].filterMode = ...`, the same words may later mean another
/// texture.
static bool changesObject(const Lexed &Code, TokenId T, StringRef Object) {
  bool IsPart = false;
  if (Code.isName(T) && Code.isAssigned({T, T}))
    forEachWord(Object, [&](StringRef Word) { IsPart |= Code.is(T, Word); });
  return IsPart;
}

/// The last token of `while (...)`, `else` or a macro that stands as they do,
/// if one begins at `Head`. `Inner` is known to begin an operand or a block.
static TokenId endOfHead(const Sources &All, Place Head, TokenId Inner) {
  const Lexed &Code = All[Head.File];
  const TokenId T = Head.Token;
  if (Code.isAny(T, {"else", "do"}))
    return T;
  if (T >= Inner || !Code.isName(T) || Code.isAny(T, {"return", "throw"}))
    return 0;
  const TokenId End =
      Code.is(Code.next(T), "(") ? Code.closing(Code.next(T)) : T;
  const TokenId Body = Code.next(End);
  const bool IsHead =
      Code.isAny(T, {"if", "for", "while"}) || Body == Inner ||
      ((Code.isName(Body) || Code.is(Body, "{")) &&
       (End != T || mayStandFor(All, All.companions(Head.File), Code.text(T),
                                {"if", "else", "for", "while", "do"})));
  return IsHead ? End : 0;
}

/// The start of the statement around `T`, with all that governs it without
/// braces. An `else` belongs to the statement before it.
static TokenId startWithHeads(const Lexed &Code, TokenId T) {
  auto Continues = [&](TokenId Start) {
    return Code.isAny(Start, {"else", "catch"}) ||
           (Code.is(Start, "while") &&
            Code.is(Code.next(Code.closing(Code.next(Start))), ";"));
  };
  T = Code.wholeStatementStart(T);
  while (Continues(T) && Code.isAny(Code.prev(T), {";", "}"})) {
    const TokenId End = Code.prev(T),
                  Earlier = Code.wholeStatementStart(
                      Code.is(End, "}") ? Code.scopeOf(End).Open : End);
    if (!Earlier || Earlier >= T)
      break;
    T = Earlier;
  }
  return T;
}

/// Whether `Body`, a write or a block, may be in a loop without braces of its
/// own whose next round launches first, or means another texture by `Object`.
static bool mayMissNextRound(const Sources &All, FileId File, TokenRange Body,
                             StringRef Object) {
  const Lexed &Code = All[File];
  for (TokenId T = startWithHeads(Code, Body.First); T && T < Body.First;
       T = Code.next(Code.isAny(T, {"(", "[", "{"}) ? Code.closing(T) : T)) {
    if (Code.isAny(T, {"for", "while", "do"})) {
      if (Object.find_first_of("[(") != StringRef::npos ||
          launchesIn(All, File, T, Body.First) ||
          llvm::any_of(llvm::seq(T, Body.Last), [&](TokenId Part) {
            return changesObject(Code, Part, Object);
          }))
        return true;
    } else if (!Code.isAny(
                   T, {"if", "constexpr", "else", "switch", "try", "catch"}) &&
               endOfHead(All, {File, T}, Body.First)) {
      return true;
    }
  }
  return false;
}

bool isPublishedInTime(const Sources &All, FileId File, TokenRange Write,
                       StringRef Object) {
  const Lexed &Code = All[File];
  const Scope *Function = Code.enclosing(Write.First, Scope::Lambda);
  Function = Function ? Function : Code.enclosing(Write.First, Scope::Function);
  if (const std::optional<Update> Placed =
          placeUpdate(All, File, Write, Object);
      Placed && Placed->Goes == Update::OwnStatement &&
      isUpdate(Code, Code.calleeOf(
                         publicationAt(Code, Code.next(Placed->Last), Object)
                             .value_or(CallSyntax())
                             .Open)))
    return true;
  const bool MustShareStatement = mayMissNextRound(All, File, Write, Object);
  for (TokenId T = endOfAssignment(Code, Write.Last);
       T && (!Function || T < Function->Close); T = Code.next(T)) {
    if (const std::optional<CallSyntax> Call =
            checkedPublicationAt(All, {File, T}, Object);
        Call &&
        alwaysFollows(All, File, Write.First,
                      Code.calleeOf(Call->Open) ? Code.calleeOf(Call->Open)
                                                : Call->Open))
      return !followsInclude(Code, T) &&
             (isUpdate(Code, Code.calleeOf(Call->Open)) ||
              !launchesIn(All, File, Call->Open + 1, Call->Close));
    if (llvm::is_contained(samplerFields(), Code.text(T)) &&
        Code.isAny(Code.prev(T), {".", "->"})) {
      const TokenRange Other = operandEndingAt(Code, Code.prev(Code.prev(T)));
      const TokenId End =
          Code.is(Code.next(T), "[") ? Code.closing(Code.next(T)) : T;
      if (Code.isAssigned({Other.First, End}) &&
          objectIn(Code, Other) == Object &&
          alwaysFollows(All, File, Write.First, T) &&
          !launchesIn(All, File, End,
                      std::max(End, endOfAssignment(Code, End))))
        return true;
    }
    // Leaving a block destroys its variables, and a loop starts over.
    const bool LeavesBlock =
        Code.is(T, "}") && Code.scopeOf(T).Open < Write.First;
    if (mayReachKernel(All, {File, T}) || changesObject(Code, T, Object) ||
        (MustShareStatement && Code.isAny(T, {";", "{"})) ||
        (LeavesBlock &&
         mayMissNextRound(All, File, {Code.scopeOf(T).Open, T}, Object)) ||
        (LeavesBlock && launchesIn(All, File, Code.scopeOf(T).Open, T)))
      return false;
  }
  return false;
}

/// Whether the rest of the write's own statement may launch.
static bool launchesLater(const Sources &All, FileId File, TokenRange Write,
                          TokenId Last) {
  const Lexed &Code = All[File];
  TokenId T = Write.Last;
  for (TokenId Open = Code[Write.First].Bracket; Open;
       Open = Code[Open].Bracket)
    T = Code.closing(Open);
  // A macro's argument may go on after the write, even with more statements.
  TokenId Rest = endOfAssignment(Code, Write.Last);
  if (!Code.isAssigned(Write))
    while (Rest && Rest < T && !Code.is(Rest, ";"))
      Rest = Code.next(Rest);
  if (Rest && Rest < T && launchesIn(All, File, Rest, T))
    return true;
  // What is assigned has been evaluated before.
  T = T == Write.Last ? endOfAssignment(Code, T) : T;
  while (T && T < Last && !Code.isAny(T, {",", "&&", "||", "and", "or", "?"}))
    T = Code.isAny(T, {"(", "[", "{"}) ? Code.closing(T) : Code.next(T);
  return T && T < Last && launchesIn(All, File, T, Last);
}

/// Whether the file is only included between the statements of functions.
static bool holdsStatements(const Sources &All, FileId File) {
  const std::vector<Place> Inclusions = All.inclusionsOf(File);
  return !Inclusions.empty() && llvm::all_of(Inclusions, [&](Place At) {
    const Lexed &Code = All[At.File];
    TokenId Before = At.Token;
    while (Code[Before].Directive)
      Before = Code.directiveOf(Before).Tokens.First - 1;
    const Scope::Kind Around = Code.scopeOf(At.Token).Is;
    return (Around == Scope::Function || Around == Scope::Block) &&
           !Code[Before].Bracket && Code.isAny(Before, {";", "{", "}"});
  });
}

/// Whether the value of the macro, which an update would replace, may be used.
static bool mayUseValue(const Sources &All, Place Macro, unsigned Depth = 0) {
  return llvm::any_of(
      All.occurrences(All.companions(Macro.File), All.text(Macro)),
      [&](Place Use) {
        const Lexed &Code = All[Use.File];
        if (!Code.isCode(Use.Token) || Code.definesMacro(Use.Token))
          return false;
        const TokenId Before = Code.prev(Use.Token),
                      After = Code.next(Code.is(Code.next(Use.Token), "(")
                                            ? Code.closing(Code.next(Use.Token))
                                            : Use.Token);
        if (Before &&
            !Code.isAny(Before, {";", "{", "}", ")", ":", ",", "else", "do"}))
          return true;
        if (const Directive *Outer = Code.macroAround(Use.Token);
            Outer && !After)
          return Depth > 8 ||
                 mayUseValue(All, {Use.File, Outer->Argument}, Depth + 1);
        return !Code.is(After, ";") &&
               (Code[Use.Token].Bracket || !Code.is(After, ","));
      });
}

std::optional<Update> placeUpdate(const Sources &All, FileId File,
                                  TokenRange Write, StringRef Object) {
  const Lexed &Code = All[File];
  TokenId Start = Code.wholeStatementStart(Write.First);
  for (TokenId T = Start; T && T < Write.First; T = Code.next(T))
    if (Code.is(T, ":") && (Code.is(Start, "case") || Code.prev(T) == Start))
      Start = Code.next(T);
  bool IsBody = false;
  // Step into the body of `if (...) statement`, unless the write is in the
  // parentheses.
  TokenId Head = endOfHead(All, {File, Start}, Write.First);
  for (; Head && Head < Write.First;
       Head = endOfHead(All, {File, Start}, Write.First)) {
    Start = Code.next(Head);
    IsBody = true;
  }
  const TokenId End = endOfStatement(Code, Start);
  const Directive *Macro = Code.macroAround(Start);
  if (!End && (!Macro || mayUseValue(All, {File, Macro->Argument})))
    return std::nullopt;
  const TokenId Last = End ? End : Macro->Tokens.Last;
  const bool IsCompound = Head || Code.isAny(Start, {"if", "switch"});
  const bool JoinsByComma =
      IsBody || !End || Code.scopeOf(Start).Is == Scope::Macro;
  const bool MayLaunchFirst =
      IsCompound
          ? launchesIn(All, File, Write.Last, Last) ||
                followsInclude(Code, Last) || Code.is(Code.next(Last), "else")
          : llvm::any_of(llvm::seq(Start, Last), [&](TokenId T) {
              return Code.isAny(T, {"<<<", "return"});
            });
  if (MayLaunchFirst || launchesLater(All, File, Write, Last) ||
      llvm::any_of(llvm::seq(Write.Last + 1, std::max(Write.Last + 1, Last)),
                   [&](TokenId T) { return changesObject(Code, T, Object); }) ||
      (IsCompound && JoinsByComma) || !All.Files[File].Editable ||
      Code[Start].Branch != Code[Last].Branch ||
      !(Code.enclosing(Start, Scope::Function) || Macro ||
        Code.enclosing(Start, Scope::Lambda) ||
        (End && holdsStatements(All, File))))
    return std::nullopt;
  return Update{{File, Start},
                JoinsByComma && End ? Code.prev(End) : Last,
                JoinsByComma ? Update::AfterComma : Update::OwnStatement,
                Object.str()};
}

Update updateBeforeLaunch(const Sources &All, Place Kernel, TokenId Close,
                          StringRef Object) {
  return {{Kernel.File, All[Kernel.File].qualifiedStart(Kernel.Token)},
          Close,
          Update::BeforeLaunch,
          Object.str()};
}

TokenId launchAfterUpdate(const Lexed &Code, TokenId Object) {
  const TokenId Open = Code[Object].Bracket, Before = Code.prev(Open);
  TokenId T = Code.next(Code.closing(Open));
  if (!isUpdate(Code, Code.is(Before, ")") ? Code.prev(Before) : Before) ||
      !Code.is(T, ","))
    return 0;
  while (T && !Code.isAny(T, {";", "{", "}"}) && !Code.opensLaunch(T))
    T = Code.next(T);
  return Code.opensLaunch(T) ? nameBefore(Code, T) : 0;
}

} // namespace texmigrate
