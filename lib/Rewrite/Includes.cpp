// Decides where the shim is included.
//
// It has to come before its first use and outside any namespace, also one that
// an including file has opened. It must not reach a build that has no CUDA.

#include "Rewrite/Includes.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

StringRef shimHeader(ShimPart Part) {
  return Part == ShimPart::Runtime  ? "texshim.h"
         : Part == ShimPart::Driver ? "driver.h"
                                    : "driver.cpp";
}

namespace {

class IncludePlacer {
public:
  IncludePlacer(Editor &Edits, ShimPart Part, ShimSpelling Spell)
      : Edits(Edits), All(Edits.All), Part(Part), Spell(Spell) {}

  void run(const std::set<Place> &Needs) {
    std::vector<FileId> Pending;
    for (const Place At : Needs)
      if (Uses[At.File].insert(At.Token).second && Uses[At.File].size() == 1)
        Pending.push_back(At.File);
    for (const FileId File : Pending)
      addToIncluders(File);
    for (const auto &[File, Tokens] : Uses)
      place(File, Tokens);
  }

private:
  static bool isAtFileScope(const Lexed &Code, TokenId T) {
    if (const Directive *Macro = Code.macroAround(T))
      T = Macro->Tokens.First;
    return !Code[T].Scope;
  }

  /// A file that is included inside braces relies on its includer.
  void addToIncluders(FileId File) {
    if (!Climbed.insert(File).second)
      return;
    for (const Place Directive : All.inclusionsOf(File)) {
      if (!isAtFileScope(All[Directive.File], Directive.Token) &&
          All.Files[Directive.File].Editable)
        Uses[Directive.File].insert(Directive.Token);
      addToIncluders(Directive.File);
    }
  }

  /// The innermost branch around `Branch` that starts at file scope.
  static unsigned atFileScope(const Lexed &Code, unsigned Branch) {
    while (Branch &&
           Code[Code.Directives[Code.Branches[Branch].Directive].Tokens.First]
               .Scope)
      Branch = Code.Branches[Branch].Parent;
    return Branch;
  }

  void place(FileId File, const std::set<TokenId> &Tokens) {
    const Lexed &Code = All[File];
    std::vector<std::pair<TokenId, Conjunction>> Present;
    for (const Directive &Next : Code.Directives)
      if (includedName(Code, Next)
              .ends_with(("texshim/" + shimHeader(Part)).str()))
        Present.emplace_back(Next.Argument,
                             conditionsOf(Code, Code[Next.Argument].Branch));

    // In CUDA code one include serves all branches. Elsewhere it stays behind
    // the tests that guard its users.
    const bool IsCuda = All.Files[File].Kind <= FileKind::CudaHeader &&
                        llvm::all_of(All.Files.unitsOf(File), [&](FileId Main) {
                          return All.Files[Main].Kind <= FileKind::CudaHeader;
                        });
    unsigned Common = Code[*Tokens.begin()].Branch;
    for (const TokenId T : Tokens)
      while (!Code.isWithinBranch(Code[T].Branch, Common))
        Common = Code.Branches[Common].Parent;
    const bool ServesAll =
        IsCuda || llvm::any_of(Tokens, [&](TokenId T) {
          return Code[T].Branch == Common && !Code.macroAround(T);
        });
    for (const TokenId T : Tokens) {
      const Conjunction Known = conditionsOf(Code, Code[T].Branch);
      if (llvm::any_of(Present, [&](const auto &Other) {
            return Other.first < T && implies(Known, Other.second);
          }))
        continue;
      const unsigned Wanted = ServesAll ? Common : Code[T].Branch,
                     Branch = atFileScope(Code, Wanted);
      const Conjunction Outer = conditionsOf(Code, Branch);
      Conjunction Holds = Outer, Guard;
      if (!IsCuda)
        for (const Literal &Test : conditionsOf(Code, Wanted))
          if (!Outer.contains(Test) && !isDefinedInFile(Code, Test))
            Guard.insert(Test);
      Holds.insert(Guard.begin(), Guard.end());
      if (!IsCuda && Code.macroAround(T) && !includesCuda(Code) &&
          !Outer.contains({"defined(__CUDACC__)", true}) &&
          llvm::all_of(
              Tokens, [&](TokenId Other) { return Code.macroAround(Other); }) &&
          All.Files[File].Kind == FileKind::Header)
        Guard.emplace("defined(__CUDACC__)", true);
      insert(File, positionIn(Code, Branch, T), Guard);
      Present.emplace_back(0, std::move(Holds));
    }
  }

  static bool isDefinedInFile(const Lexed &Code, const Literal &Test) {
    return llvm::any_of(Code.Directives, [&](const Directive &Next) {
      return Next.Keyword == "define" &&
             StringRef(Test.first).contains(Code.text(Next.Argument));
    });
  }

  static bool includesCuda(const Lexed &Code) {
    return llvm::any_of(Code.Directives, [&](const Directive &Next) {
      return includedName(Code, Next).starts_with("cuda");
    });
  }

  /// After the file's opening comment.
  static unsigned topOf(const Lexed &Code) {
    const StringRef Text = Code.Source;
    unsigned Top = lineStart(Text, 0);
    for (const StringRef Comment : Code.Comments) {
      const unsigned Start = Comment.begin() - Text.begin(),
                     After = nextLineStart(Text, Start + Comment.size());
      if (lineStart(Text, Start) > Top || After > Code[1].Offset ||
          Text.slice(Start + Comment.size(), After).contains("/*"))
        break;
      Top = After;
    }
    return Top;
  }

  /// After the includes that open the branch, or else at its start.
  static unsigned positionIn(const Lexed &Code, unsigned Branch,
                             TokenId FirstUse) {
    unsigned Anchor = Code.Branches[Branch].Directive +
                      unsigned(Code.Branches[Branch].IsIncludeGuard);
    for (unsigned Index = Anchor + 1; Index < Code.Directives.size(); ++Index) {
      const Directive &Next = Code.Directives[Index];
      const TokenId Before = Next.Tokens.First - 1;
      if (Next.Tokens.Last >= FirstUse ||
          (Before && !Code[Before].Directive && Code[Before].Branch == Branch))
        break;
      const bool IsOnce =
          Next.Keyword == "pragma" && Code.is(Next.Argument, "once");
      if (Code[Next.Tokens.First].Branch == Branch &&
          !Code[Next.Tokens.First].Scope &&
          (IsOnce || Next.Keyword == "include"))
        Anchor = Index;
    }
    if (!Anchor)
      return topOf(Code);
    // A comment that starts on the directive's line may run on.
    unsigned End = Code.end(Code.Directives[Anchor].Tokens.Last);
    for (auto Comment = llvm::partition_point(Code.Comments,
                                              [&](StringRef C) {
                                                return C.begin() <
                                                       Code.Source.begin() +
                                                           End;
                                              });
         Comment != Code.Comments.end() &&
         Comment->begin() <
             Code.Source.begin() + nextLineStart(Code.Source, End);
         ++Comment)
      End = Comment->end() - Code.Source.begin();
    return nextLineStart(Code.Source, End);
  }

  void insert(FileId File, unsigned Offset, const Conjunction &Guard) {
    const StringRef Text = All[File].Source;
    const std::string End =
        lineEndAt(Text, Offset - (Offset > lineStart(Text, 0))).str();
    std::string Lines = "#include " + Spell(File, Part) + End;
    if (!Guard.empty()) {
      SmallVector<std::string> Tests;
      for (const auto &[Test, Holds] : Guard)
        Tests.push_back(
            (Holds ? "" : "!") +
            (llvm::any_of(
                 Test,
                 [](char C) { return StringRef("<>=&|+-*/?").contains(C); })
                 ? "(" + Test + ")"
                 : Test));
      Lines = "#if " + llvm::join(Tests, " && ") + End + Lines + "#endif" + End;
    }
    // In a block of its own, because tools that apply edits sort the blocks of
    // includes that they touch.
    auto IsInclude = [&](size_t At) {
      StringRef Line = Text.substr(lineStart(Text, At)).ltrim(" \t");
      return Line.consume_front("#") &&
             Line.ltrim(" \t").starts_with("include");
    };
    if (Offset > lineStart(Text, 0) && IsInclude(Offset - End.size()))
      Lines.insert(0, End);
    if (IsInclude(Offset))
      Lines += End;
    Edits.insertFirst(File, Offset, Lines);
  }

  Editor &Edits;
  Sources &All;
  const ShimPart Part;
  const ShimSpelling Spell;
  std::map<FileId, std::set<TokenId>> Uses;
  std::set<FileId> Climbed;
};

} // namespace

void addShimIncludes(Editor &Edits, const ShimNeeds &Needs,
                     ShimSpelling Spell) {
  for (const auto &[Part, Places] : Needs)
    IncludePlacer(Edits, Part, Spell).run(Places);
}

} // namespace texmigrate
