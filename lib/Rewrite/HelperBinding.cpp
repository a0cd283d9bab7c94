// The texture becomes the helper's type, and its binds become member calls.

#include "Plan/HelperText.h"
#include "Rewrite/PlainForm.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// `cudaBindTexture(0, &name, data, &format)` becomes `name.bind(0, data,
/// format)`.
static void rewriteCall(Emitter &Out, Place Callee) {
  const Lexed &Code = Out.All[Callee.File];
  const StringRef Function = Code.text(Callee.Token);
  const TokenRange Operand = operandOf(Code, Callee.Token, *findApi(Function));
  const TokenId Open = Code[Operand.Last].Bracket,
                After = Code.next(Operand.Last);
  const TokenId Name = Operand.First + unsigned(Code.is(Operand.First, "&"));
  Out.Edits.replace(
      Callee.File, {Code.qualifiedStart(Callee.Token), Code.prev(Open)},
      Code.spell({Name, Operand.Last}) + "." + helperMemberFor(Function));
  // Blanks go with the comma, but a comment or a directive stays.
  unsigned End = Code.end(Operand.Last);
  if (Code.is(After, ",")) {
    const unsigned Next = Code[After + 1].Offset;
    End = Code.Source.slice(Code.end(After), Next).trim().empty() &&
                  Code.next(After) == After + 1
              ? Next
              : Code.end(After);
  }
  Out.Edits.replace(Callee.File, Code[Operand.First].Offset, End, "");
  if (const TokenRange Format = formatPointerOf(Code, Callee.Token))
    Out.Edits.replace({Callee.File, Format.First}, "");
}

void emitBinding(Emitter &Out, const Cluster &Of, const PlainForm &Form,
                 const HelperBinding &Binding) {
  // The helper waits for the whole device, so a launch need not name its
  // stream.
  ParameterForm AsParameter{Form.Threads, Binding.Shares};
  for (Threading::List &Next :
       llvm::make_second_range(AsParameter.Threads.Lists))
    Next.Stream.clear();
  emit(Out, Of, AsParameter);
  // A declaration, a typedef or a macro can serve several textures.
  for (const Place At : Binding.Types)
    if (!Out.Edits.isGone(At))
      Out.Edits.replace(At, HelperTemplate);
  for (const Place At : Binding.Normalized)
    if (!Out.Edits.isGone(At))
      Out.Edits.replace(At, "normalizedCoords");
  for (const Place At : Binding.Calls)
    if (!Out.Edits.isGone(At))
      rewriteCall(Out, At);
}

/// The innermost branch that starts at file scope and holds all of `Uses`.
static unsigned branchAround(const Lexed &Code, const std::set<TokenId> &Uses) {
  auto Serves = [&](unsigned Branch) {
    return !Code[Code.Directives[Code.Branches[Branch].Directive].Tokens.First]
                .Scope &&
           llvm::all_of(Uses, [&](TokenId T) {
             return Code.isWithinBranch(Code[T].Branch, Branch);
           });
  };
  unsigned Branch = Code[*Uses.begin()].Branch;
  while (Branch && !Serves(Branch))
    Branch = Code.Branches[Branch].Parent;
  return Branch;
}

/// The last token of the last include before `FirstUse`, or else of what opens
/// the branch. 0 for the top of the file.
static TokenId anchorIn(const Lexed &Code, unsigned Branch, TokenId FirstUse) {
  const unsigned Opening = Code.Branches[Branch].Directive +
                           unsigned(Code.Branches[Branch].IsIncludeGuard);
  TokenId Anchor = Code.Directives[Opening].Tokens.Last;
  for (const Directive &Next : llvm::drop_begin(Code.Directives, Opening + 1)) {
    const Token &Start = Code[Next.Tokens.First];
    const bool IsOnce =
        Next.Keyword == "pragma" && Code.is(Next.Argument, "once");
    if (Next.Tokens.Last < FirstUse && Start.Branch == Branch && !Start.Scope &&
        (IsOnce || Next.Keyword == "include"))
      Anchor = Next.Tokens.Last;
  }
  return Anchor;
}

/// The helper, kept apart from what the project may have set up before it. The
/// standard headers would fail on these macros or undefine them, and must not
/// be packed.
static std::string shieldedHelper(const Sources &All, FileId File) {
  constexpr llvm::StringLiteral StandardNames =
      "abs calloc check count data fclose fflush first fopen fprintf fread "
      "free fwrite lock malloc max memcpy memset "
      "min perror printf puts ratio realloc remove rename second snprintf "
      "sprintf swap time type value vfprintf "
      "vprintf vsnprintf vsprintf";
  const ArrayRef<FileId> Around = All.companions(File);
  std::string Before, After;
  for (const StringRef Name : llvm::split(StandardNames, ' '))
    if (!All.macrosNamed(Around, Name).empty()) {
      Before +=
          ("#pragma push_macro(\"" + Name + "\")\n#undef " + Name + "\n").str();
      After += ("#pragma pop_macro(\"" + Name + "\")\n").str();
    }
  if (llvm::any_of(All.occurrences(Around, "pack"), [&](Place At) {
        return All[At.File].directiveOf(At.Token).Keyword == "pragma";
      })) {
    Before += "#pragma pack(push)\n#pragma pack()\n";
    After += "#pragma pack(pop)\n";
  }
  return Before + helperText().str() + After;
}

void emitHelper(Emitter &Out, FileId File, const std::set<TokenId> &Uses) {
  const Lexed &Code = Out.All[File];
  const unsigned Branch = branchAround(Code, Uses);
  // An earlier run may have written it. Its guard is a branch of its own.
  if (llvm::any_of(Out.All.macrosNamed(File, HelperGuard), [&](Place At) {
        return At.Token < *Uses.begin() &&
               Code.isWithinBranch(Branch,
                                   Code.Branches[Code[At.Token].Branch].Parent);
      }))
    return;
  const TokenId Anchor = anchorIn(Code, Branch, *Uses.begin());
  unsigned Offset = Anchor ? Code.end(Anchor) : Code[1].Offset;
  const StringRef LineEnd = lineEndAt(Code.Source, Offset);
  const std::string Helper = shieldedHelper(Out.All, File);
  const std::string Text = llvm::join(llvm::split(Helper, '\n'), LineEnd);
  if (!Anchor)
    return Out.Edits.insertFirst(File, Offset, Text + LineEnd);
  const unsigned NextLine = nextLineStart(Code.Source, Offset);
  // A block comment may run on past the line.
  if (!Code.Source.slice(Offset, NextLine).contains("/*"))
    Offset = NextLine;
  Out.Edits.insertFirst(File, Offset, LineEnd + Text);
}

} // namespace texmigrate
