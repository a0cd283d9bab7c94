// Moves text, with the edits that it has got: a declaration up to where all
// launches see it, and a launch's arguments into variables.

#include "Rewrite/Emitter.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// Removes the bytes and returns them as edited. An insertion at either end
/// belongs to the text around them, unless `TakesEnds`.
static std::string cut(Editor &Edits, FileId File, unsigned Start, unsigned End,
                       bool TakesEnds) {
  std::vector<std::pair<FileId, Edit>> Kept;
  FileChange Inner{"", Edits.All[File].Source.slice(Start, End).str()};
  for (const FileId Edited : Edits.files())
    for (const Edit &Next : Edits.of(Edited)) {
      const bool IsAtEnd =
          !Next.Length && (Next.Offset == Start || Next.Offset == End);
      if (Edited == File && Next.Offset >= Start &&
          Next.Offset + Next.Length <= End && (TakesEnds || !IsAtEnd))
        Inner.Edits.push_back({Next.Offset - Start, Next.Length, Next.Text});
      else
        Kept.emplace_back(Edited, Next);
    }
  Expected<std::vector<Edit>> Sorted = normalize(std::move(Inner.Edits));
  // Edits that overlap stay where they are, and the editor reports them.
  if (llvm::errorToBool(Sorted.takeError()))
    return "";
  Inner.Edits = std::move(*Sorted);
  Edits.clear();
  for (const auto &[Edited, Next] : Kept)
    Edits.replace(Edited, Next.Offset, Next.Offset + Next.Length, Next.Text);
  Edits.replace(File, Start, End, "");
  return Inner.after();
}

/// The start of the lines of `//` comments right above the line at `Start`.
static unsigned startOfComments(const Lexed &Code, TokenId First,
                                unsigned Start) {
  while (Start > lineStart(Code.Source, 0)) {
    const unsigned Above = lineStart(
        Code.Source, Start - lineEndAt(Code.Source, Start - 1).size());
    if (Above < Code.end(First - 1) ||
        !Code.Source.slice(Above, Start).ltrim(" \t").starts_with("//"))
      break;
    Start = Above;
  }
  return Start;
}

namespace {

class DeclarationMover {
public:
  DeclarationMover(Emitter &Out, FileId File)
      : Out(Out), File(File), Code(Out.All[File]) {}

  /// Takes a declaration out, with its comments, and returns its lines.
  std::string take(TokenId Head, TokenId Target) {
    TokenId Semicolon = Head;
    while (!Code.is(Semicolon, ";"))
      ++Semicolon;
    for (const TokenId T : llvm::seq_inclusive(Head, Semicolon))
      Moved.insert(T);
    Out.needShim({File, Target});
    for (std::set<Place> &Needs : llvm::make_second_range(Out.Needs))
      Needs.erase(Needs.lower_bound({File, Head}),
                  Needs.upper_bound({File, Semicolon}));

    const StringRef Text = Code.Source;
    const std::string Newline = lineEndAt(Text, Code[Head].Offset).str();
    const std::optional<unsigned> End =
        Out.Edits.endOfLineAfter({File, Semicolon});
    if (!End || !Out.Edits.startsLine({File, Head}))
      return cut(Out.Edits, File, Code[Head].Offset, Code.end(Semicolon),
                 /*TakesEnds=*/true) +
             Newline;
    const unsigned Next = nextLineStart(Text, *End);
    unsigned Start = lineStart(Text, Code[Head].Offset);
    // A comment above several variables may be about all of them.
    if (const StringRef Below =
            Text.slice(Next, nextLineStart(Text, Next)).trim();
        Below.empty() || Below.starts_with("#") || Below.starts_with("//") ||
        Below.starts_with("/*") || startsDefinition(Semicolon + 1))
      Start = startOfBlockComment(Head, startOfComments(Code, Head, Start));
    Out.Edits.replace(File, *End, Next, "");
    return cut(Out.Edits, File, Start, *End, /*TakesEnds=*/true) + Newline;
  }

  void put(TokenId Target, const std::string &Lines) {
    const unsigned Offset = Code[Target].Offset;
    if (!Out.Edits.startsLine({File, Target}))
      return Out.Edits.insertFirst(File, Offset,
                                   lineEndAt(Code.Source, Offset) + Lines);
    unsigned Start = lineStart(Code.Source, Offset);
    if (Code[Target].Directive) {
      removeIfEmpty(Target);
      return Out.Edits.insertFirst(File, Start, Lines);
    }
    Start = startOfComments(Code, Target, Start);
    Out.Edits.insertFirst(File, Start, Lines + lineEndAt(Code.Source, Offset));
  }

private:
  /// Of a function or a class.
  bool startsDefinition(TokenId T) const {
    return llvm::any_of(Code.Scopes, [&](const Scope &Next) {
      return Next.Head == T &&
             (Next.Is == Scope::Function || Next.Is == Scope::Class);
    });
  }

  /// The start of a `/*` comment that has the lines right above `Start` to
  /// itself, or else `Start`.
  unsigned startOfBlockComment(TokenId First, unsigned Start) const {
    const StringRef Gap = Code.Source.slice(Code.end(First - 1), Start);
    const size_t Open = Gap.find("/*");
    if (Open == StringRef::npos || Gap.take_front(Open).contains("//"))
      return Start;
    const unsigned Offset = Code.end(First - 1) + Open,
                   Line = lineStart(Code.Source, Offset);
    const StringRef After = Gap.substr(Open + 2).split("*/").second;
    return Code.Source.slice(Line, Offset).trim().empty() &&
                   After.trim().empty() && After.count('\n') == 1
               ? Line
               : Start;
  }

  void removeIfEmpty(TokenId If) {
    const TokenRange Opening = Code.directiveOf(If).Tokens;
    TokenId After = Opening.Last + 1;
    while (Moved.contains(After))
      ++After;
    const Directive &Closing = Code.directiveOf(After);
    if (Closing.Keyword != "endif")
      return;
    // A comment that starts on either line may run on.
    for (const TokenId Last : {Opening.Last, Closing.Tokens.Last})
      if (const StringRef Rest = Code.Source.slice(
              Code.end(Last), nextLineStart(Code.Source, Code.end(Last)));
          Rest.count("/*") > Rest.count("*/"))
        return;
    for (const TokenRange Line : {Opening, Closing.Tokens})
      Out.Edits.replace(File, lineStart(Code.Source, Code[Line.First].Offset),
                        nextLineStart(Code.Source, Code.end(Line.Last)), "");
  }

  Emitter &Out;
  const FileId File;
  const Lexed &Code;
  std::set<TokenId> Moved;
};

} // namespace

void moveDeclarations(Emitter &Out) {
  std::map<Place, std::vector<TokenId>> ByTarget;
  for (const auto &[Head, Target] : Out.MovedDeclarations)
    ByTarget[{Head.File, Target}].push_back(Head.Token);
  for (const auto &[Target, Heads] : ByTarget) {
    DeclarationMover Mover(Out, Target.File);
    std::string Lines;
    for (const TokenId Head : Heads)
      Lines += Mover.take(Head, Target.Token);
    Mover.put(Target.Token, Lines);
  }
}

static bool isSwitchBody(const Lexed &Code, const Scope &Block) {
  return Code.is(Code.calleeOf(Code[Code.prev(Block.Open)].Bracket), "switch");
}

/// Whether a jump may lead into the block, past the start of its variables.
static bool mayBeJumpedInto(const Sources &All, FileId File,
                            const Scope &Block) {
  const Lexed &Code = All[File];
  auto MayBe = [&](TokenId T, std::initializer_list<StringRef> Words) {
    return Code.isName(T) &&
           mayStandFor(All, All.companions(File), Code.text(T), Words);
  };
  for (TokenId T = Block.Open + 1; T < Block.Close; ++T) {
    if (const Scope &Inner = Code.scopeOf(T);
        Inner.Open > Block.Open && isSwitchBody(Code, Inner))
      T = std::max(T, Inner.Close);
    else if (MayBe(T, {"case", "default"}))
      return true;
  }
  const Scope &Function = *Code.enclosing(Block.Open + 1, Scope::Function);
  return isSwitchBody(Code, Block) ||
         llvm::any_of(llvm::seq(Function.Open, Function.Close),
                      [&](TokenId T) { return MayBe(T, {"goto"}); });
}

/// A jump must not pass a variable's initialization, and a pragma may be about
/// the next statement.
static bool needsBraces(const Sources &All, Place Start) {
  const Lexed &Code = All[Start.File];
  return !Code.isAny(Code.prev(Start.Token), {";", "{", "}"}) ||
         Code.directiveOf(Start.Token - 1).Keyword == "pragma" ||
         mayBeJumpedInto(All, Start.File, Code.scopeOf(Start.Token));
}

/// Whether the variables of one launch are in scope at the other.
static bool shareScope(const Sources &All, Place One, Place Other) {
  const auto [Earlier, Later] = std::minmax(One, Other);
  return One == Other ||
         (One.File == Other.File &&
          Later.Token < All[One.File].scopeOf(Earlier.Token).Close &&
          !needsBraces(All, Earlier));
}

/// Whether a variable of this name might hide or meet something.
static bool isTaken(const Emitter &Out, Place Launch, StringRef Name) {
  const Scope &Function =
      *Out.All[Launch.File].enclosing(Launch.Token, Scope::Function);
  auto IsInFunction = [&](Place At) {
    return At.File == Launch.File && Function.Head <= At.Token &&
           At.Token <= Function.Close;
  };
  return llvm::any_of(
             Out.All.occurrences(Out.All.companions(Launch.File), Name),
             [&](Place At) {
               const Lexed &Code = Out.All[At.File];
               return IsInFunction(At) || (Code[At.Token].Directive &&
                                           !Code.isMacroParameter(At.Token));
             }) ||
         llvm::any_of(Out.Found.Declarations,
                      [&](const Declaration &Next) {
                        return Next.Identifier == Name;
                      }) ||
         llvm::any_of(Out.Sequences, [&](const auto &Other) {
           return shareScope(Out.All, Launch, Other.first) &&
                  llvm::any_of(Other.second.Locals,
                               [&](const LaunchSequence::Local &Next) {
                                 return Next.Name == Name;
                               });
         });
}

void addSequence(Emitter &Out, Place Start, const LaunchSequence &Sequence) {
  LaunchSequence &Merged = Out.Sequences[Start];
  Merged.Semicolon = Sequence.Semicolon;
  for (LaunchSequence::Local Added : Sequence.Locals) {
    if (llvm::any_of(Merged.Locals, [&](const LaunchSequence::Local &Known) {
          return Known.First == Added.First;
        }))
      continue;
    const std::string Stem = Added.Name;
    for (unsigned Number = 1; isTaken(Out, Start, Added.Name); ++Number)
      Added.Name = Stem + "Arg" + (Number > 1 ? std::to_string(Number) : "");
    Merged.Locals.push_back(std::move(Added));
  }
}

/// Whether an edit removes the bytes on both sides of `Offset`.
static bool isEdited(const Editor &Edits, FileId File, unsigned Offset) {
  return llvm::any_of(Edits.of(File), [&](const Edit &Next) {
    return Next.Offset < Offset && Offset < Next.Offset + Next.Length;
  });
}

/// One level of indentation, as the function around `T` has it.
static std::string indentStep(const Lexed &Code, TokenId T) {
  const Scope &Function = *Code.enclosing(T, Scope::Function);
  StringRef Step = indentAt(Code.Source, Code[Code.next(Function.Open)].Offset);
  Step.consume_front(indentAt(Code.Source, Code[Function.Close].Offset));
  return Step.empty() ? "  " : Step.str();
}

/// Returns what has to stand between the statements in them.
static std::string addBraces(Editor &Edits, Place Start, TokenId Semicolon) {
  const FileId File = Start.File;
  const Lexed &Code = Edits.All[File];
  const TokenId Before = Start.Token - 1;
  const std::optional<unsigned> End = Edits.endOfLineAfter({File, Semicolon});
  if (!End || !Edits.startsLine(Start)) {
    Edits.insertFirst(File, Code[Start.Token].Offset, "{ ");
    Edits.insertAfter({File, Semicolon}, " }");
    return " ";
  }
  std::string Newline = Edits.newLineLike(Start);
  if (Code.isAny(Before, {")", "else", "do"}) && !Code[Before].Directive) {
    const TokenId Head = Code.is(Before, ")") ? Code[Before].Bracket : Before;
    Edits.insertAfter({File, Before}, " {");
    Edits.replace(File, *End, *End, Edits.newLineLike({File, Head}) + "}");
    return Newline;
  }
  const std::string Step = indentStep(Code, Start.Token);
  Edits.insertFirst(File, Code[Start.Token].Offset, "{" + Newline + Step);
  for (const TokenId T : llvm::seq(Start.Token + 1, Semicolon))
    if (Edits.startsLine({File, T}) && !isEdited(Edits, File, Code[T].Offset))
      Edits.insertFirst(File, Code[T].Offset, Step);
  Edits.replace(File, *End, *End, Newline + "}");
  return Newline + Step;
}

void sequenceLaunches(Emitter &Out) {
  for (auto &[Start, Sequence] : Out.Sequences) {
    const Lexed &Code = Out.All[Start.File];
    llvm::sort(Sequence.Locals, [](const auto &A, const auto &B) {
      return std::pair(A.IsConfiguration, A.First) >
             std::pair(B.IsConfiguration, B.First);
    });
    std::vector<std::string> Declarations;
    for (const LaunchSequence::Local &Next : Sequence.Locals) {
      const unsigned First = Code[Next.First].Offset;
      const bool StarTouchesName = StringRef(Next.Type).ends_with(" *");
      Declarations.push_back(
          Next.Type + (StarTouchesName ? "" : " ") + Next.Name + " = " +
          cut(Out.Edits, Start.File, First, Code.end(Next.Last),
              /*TakesEnds=*/false) +
          ";");
      Out.Edits.replace(Start.File, First, First, Next.Name);
    }
    const std::string Separator =
        needsBraces(Out.All, Start)
            ? addBraces(Out.Edits, Start, Sequence.Semicolon)
        : Out.Edits.startsLine(Start) ? Out.Edits.newLineLike(Start)
                                      : " ";
    Out.Edits.insertBefore(Start,
                           llvm::join(Declarations, Separator) + Separator);
  }
}

} // namespace texmigrate
