// The part of the search for a rebind that no name leads to: operators, and
// what an alias may construct.

#include "Plan/DeclaredTypes.h"
#include "Plan/RebindTypes.h"
#include "Plan/Rebinds.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// Whether the word `operator` may declare the one that `Symbol` stands for, as
/// in a lead.
static bool mayDeclareOperator(const Lexed &Code, TokenId Keyword,
                               StringRef Symbol) {
  const TokenId Name = Code.next(Keyword);
  // A macro's parameter with operands after it is a symbol.
  if (Code.isMacroParameter(Name) && Code.is(Name + 1, "(") &&
      !Code.isAny(Name + 2, {")", "void"}))
    return !isOneOf(
        Symbol, {"", ";", "{", "}", ")", "]", "?", ":", "::", ".", ",", "->"});
  return Symbol.empty()
             ? Code.isName(Name) && !Code.isAny(Name, {"new", "delete"})
             : Code.is(Name, Symbol);
}

/// Which operator a symbol means is not known, so any of the host's may be. The
/// classes of the operands rule out none where one is virtual or binds.
void RebindSearch::findOperators(const Lead &Next) {
  std::vector<Place> Declared =
      All.occurrences(All.Files.closure(Next.Main), "operator");
  llvm::erase_if(Declared, [&](Place At) {
    // What a method returns comes into play with its class.
    const Scope &Around = All[At.File].scopeOf(At.Token);
    return !mayDeclareOperator(All[At.File], At.Token, Next.Name) ||
           (Around.Is == Scope::Class ? runsOnDevice(Next.Main, At)
                                      : !Around.holdsGlobals());
  });
  const bool IsForAnyClass =
      !Declared.empty() &&
      (backwards().hasOperator(Next.Name) ||
       llvm::any_of(Declared, [&](Place At) {
         return headMayHave(All, All.Files.closure(Next.Main), At, {"virtual"});
       }));
  for (const Place At : Declared)
    Candidates.insert({Next.Main, At, IsForAnyClass});
}

/// One without a body here has it in some unit that names an operand's type.
bool RebindSearch::operatorTouches(FileId Main, Place Keyword) {
  const Lexed &Home = All[Keyword.File];
  const Operands &Needed = Given.Parsed[Main].operandsAt(Keyword);
  InPlay.addResultOf(Main, Keyword, !Needed.MayBeAny);
  if (runsOnDevice(Main, Keyword))
    return false;
  if (const Scope *Body = definitionAt(Home, Keyword.Token))
    return touches(Main, Keyword.File,
                   {listOfOperator(Home, Keyword.Token), Body->Close},
                   Known::Nothing);
  auto TouchesFor = [&](StringRef Type, FileId File) {
    if (!isCFamily(All.Files[File].Kind) || !All.mayMention(File, "operator") ||
        llvm::binary_search(All.Files.closure(Main), File))
      return false;
    const Lexed &Code = All[File];
    return llvm::any_of(All.occurrences(File, "operator"), [&](TokenId T) {
      const Scope *Body = definitionAt(Code, T);
      return Body && Code.is(T + 1, Home.text(Keyword.Token + 1)) &&
             Code.headHas(*Body, {Type}) &&
             operatorTouches(All.Files.unitsOf(File).front(), {File, T});
    });
  };
  return llvm::any_of(Needed.OneOf, [&](StringRef Type) {
    return llvm::any_of(All.filesMentioning(Type),
                        [&](FileId File) { return TouchesFor(Type, File); });
  });
}

/// Searches the candidates that the code may use by now.
bool RebindSearch::candidatesTouch() {
  for (const Candidate &Next : std::exchange(Candidates, {})) {
    const auto [File, Name] = Next.At;
    const Lexed &Code = All[File];
    const TokenRange Aliased = typeAliasedAt(Code, Name);
    if (!Next.IsForAnyClass &&
        !(Aliased
              ? InPlay.mayUseAlias(Next.At)
              : InPlay.mayHave(Next.Main,
                               Given.Parsed[Next.Main].operandsAt(Next.At)))) {
      Candidates.insert(Next);
    } else if (Aliased) {
      // An alias may be constructed as its class is.
      for (const TokenId T : llvm::seq_inclusive(Aliased.First, Aliased.Last))
        if (Code.isName(T))
          follow({Lead::Constructor, Code.text(T), Next.Main});
    } else if (operatorTouches(Next.Main, Next.At)) {
      return true;
    }
  }
  return false;
}

} // namespace texmigrate
