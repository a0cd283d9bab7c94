#include "Fixups/Helpers.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

std::string byVersion(const Twine &Test, const Twine &New, const Twine &Old) {
  return ("#if " + Test + "\n" + New + "\n#else\n" + Old + "\n#endif\n").str();
}

/// The first token of what holds `Use` at file scope.
static TokenId outermostStart(const Lexed &Code, TokenId Use) {
  TokenId Start = Use;
  if (const Directive *Macro = Code.macroAround(Use))
    Start = Macro->Tokens.First;
  while (Code[Start].Scope)
    Start = Code.scopeOf(Start).Open;
  if (!Code[Start].Directive)
    Start = Code.wholeStatementStart(Start);
  // A declaration can start in a branch that has ended before the use.
  for (unsigned Branch = Code[Start].Branch;
       !Code.isWithinBranch(Code[Use].Branch, Branch);
       Branch = Code.Branches[Branch].Parent) {
    while (const unsigned Earlier = Code.Branches[Branch].EarlierArm)
      Branch = Earlier;
    Start = Code.Directives[Code.Branches[Branch].Directive].Tokens.First;
  }
  return Start;
}

/// The comments directly above a declaration belong to it.
static unsigned beforeComments(const Lexed &Code, TokenId Start) {
  const StringRef Text = Code.Source;
  unsigned Offset = Code[Start].Offset;
  for (const StringRef Comment : llvm::reverse(Code.Comments)) {
    const unsigned From = Comment.begin() - Text.begin();
    if (From > Offset)
      continue;
    const StringRef Gap = Text.slice(From + Comment.size(), Offset);
    if (!Gap.trim().empty() || Gap.count('\n') > 1 ||
        !Text.slice(lineStart(Text, From), From).trim().empty())
      break;
    Offset = From;
  }
  return Offset;
}

/// Whether a condition may have another value at `From` than at `To`.
static bool changesBetween(const Lexed &Code, TokenId From, TokenId To,
                           const Conjunction &Tests) {
  return llvm::any_of(Code.Directives, [&](const Directive &Next) {
    return isOneOf(Next.Keyword, {"define", "undef"}) &&
           TokenRange{From, To}.contains(Next.Argument) &&
           llvm::any_of(Tests, [&](const Literal &Test) {
             return StringRef(Test.first).contains(Code.text(Next.Argument));
           });
  });
}

/// The line after the last include above `Start` that is compiled whenever that
/// is, or 0.
static unsigned afterIncludes(const Lexed &Code, TokenId Start) {
  for (const Directive &Line : llvm::reverse(Code.Directives))
    if (Line.Keyword == "include" && Line.Tokens.Last < Start &&
        !Code[Line.Tokens.First].Scope &&
        Code[Line.Tokens.First].Branch == Code[Start].Branch) {
      const unsigned End = Code.end(Line.Tokens.Last),
                     Next = nextLineStart(Code.Source, End);
      return Code.Source.slice(End, Next).contains("/*") ? 0 : Next;
    }
  return 0;
}

std::string HelperPlacer::guardMacro() const {
  return StringRef(llvm::convertToSnakeFromCamelCase(What.Name)).upper() +
         "_DEFINED";
}

std::string HelperPlacer::textUnder(const Conjunction &Tests) const {
  std::string Text = "#include <" + What.Header + ">\n";
  // Several files of one unit may define it.
  if (!What.Name.empty())
    Text = "#ifndef " + guardMacro() + "\n#define " + guardMacro() + "\n" +
           Text + "/* " + HelperMark.str() + " " + What.Purpose + " */\n" +
           What.Definition + "#endif\n";
  SmallVector<std::string> Spelled;
  for (const auto &[Test, Holds] : Tests) {
    const bool IsSimple = Test.find_first_of("<>=&|+-*/?") == std::string::npos;
    Spelled.push_back((Holds ? "" : "!") +
                      (IsSimple ? Test : "(" + Test + ")"));
  }
  if (!Spelled.empty())
    Text = "#if " + llvm::join(Spelled, " && ") + "\n" + Text + "#endif\n";
  return Text;
}

std::vector<HelperPlacer::Placed> &HelperPlacer::placedIn(FileId File) {
  const auto [Known, IsNew] = ByFile.try_emplace(File);
  if (!IsNew)
    return Known->second;
  const Lexed &Code = Search.All[File];
  const std::string Guard = guardMacro();
  for (const Directive &Next : Code.Directives)
    if (What.Name.empty() ? includedName(Code, Next) == What.Header
                          : Code.is(Next.Argument, Guard))
      Known->second.push_back({Code[Next.Argument].Offset,
                               conditionsOf(Code, Code[Next.Argument].Branch)});
  return Known->second;
}

bool HelperPlacer::canDefineFor(Place Use) const {
  Sources &All = Search.All;
  if (llvm::any_of(All.inclusionsOf(Use.File),
                   [&](Place At) { return All[At.File][At.Token].Scope; }))
    return false;
  if (!All[Use.File].macroAround(Use.Token))
    return true;
  // A build without CUDA may see the macro, and never expand it.
  return llvm::any_of(All.Files.includes(Use.File),
                      [](const Include &Next) {
                        return StringRef(Next.Name).starts_with("cuda");
                      }) ||
         llvm::all_of(All.Files.unitsOf(Use.File), [&](FileId Main) {
           return All.Files[Main].Kind == FileKind::Cuda ||
                  All.Files[Main].Kind == FileKind::CudaHeader;
         });
}

std::vector<Edit> HelperPlacer::complete(Place Use, std::vector<Edit> Fix) {
  const Lexed &Code = Search.All[Use.File];
  const Conjunction Known = conditionsOf(Code, Code[Use.Token].Branch);
  std::vector<Placed> &Present = placedIn(Use.File);
  auto Serving = llvm::find_if(Present, [&](const Placed &Earlier) {
    return Earlier.Offset <= Code[Use.Token].Offset &&
           implies(Known, Earlier.Under);
  });
  if (Serving == Present.end()) {
    const TokenId Start = outermostStart(Code, Use.Token);
    Conjunction Inner = Known;
    for (const Literal &Test : conditionsOf(Code, Code[Start].Branch))
      Inner.erase(Test);
    if (Code[Start].Scope || !canDefineFor(Use) ||
        changesBetween(Code, Start, Use.Token, Inner))
      return {};
    const unsigned WithIncludes =
        What.Name.empty() && Inner.empty() ? afterIncludes(Code, Start) : 0;
    const Edit Insertion =
        WithIncludes
            ? insertingLines(Code.Source, WithIncludes, textUnder(Inner))
            : insertingLines(Code.Source, beforeComments(Code, Start),
                             textUnder(Inner) + "\n");
    Serving = Present.insert(Serving, {Insertion.Offset, Known, Insertion});
  }
  // Every fix carries it, since any other may be silenced. Repeats are dropped.
  if (Serving->Insertion)
    Fix.insert(Fix.begin(), *Serving->Insertion);
  return Fix;
}

} // namespace texmigrate
