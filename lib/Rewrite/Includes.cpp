// Decides where the shim is included.
//
// It has to come before its first use and outside any namespace, also one that
// an including file has opened. It must not reach a build that has no CUDA.

#include "Rewrite/Includes.h"
#include "Plan/HelperText.h"
#include "Plan/OtherBuilds.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

StringRef shimHeader(ShimPart Part) {
  static constexpr StringRef Names[] = {
      "texshim.h",   "driver.h", "driver.cpp", "nvrtc.h",
      "__init__.py", "pycuda.h", HelperFile};
  return Names[size_t(Part)];
}

std::string shimPath(ShimPart Part) {
  return (Part == ShimPart::Helper ? "" : "texshim/") + shimHeader(Part).str();
}

namespace {

class IncludePlacer {
public:
  IncludePlacer(Editor &Edits, const IncludeContext &Around, ShimPart Part,
                ShimSpelling Spell)
      : Edits(Edits), All(Edits.All), Around(Around), Part(Part), Spell(Spell) {
  }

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
  bool isNested(Place Include) const {
    // In another configuration, a macro before it may open a namespace.
    const Lexed &Code = All[Include.File];
    TokenId Before = Include.Token;
    while (Code[Before].Directive)
      Before = Code.directiveOf(Before).Tokens.First - 1;
    Before =
        Code.is(Before, ")") ? Code.calleeOf(Code[Before].Bracket) : Before;
    return Code[Include.Token].Scope ||
           (Code.isName(Before) &&
            mayStandFor(All, All.companions(Include.File), Code.text(Before),
                        {"namespace"})) ||
           Around.Nested.contains({Include.File, All.offset(Include)});
  }

  /// The tests that keep an include from the other platforms that compile `At`.
  Conjunction platformGuard(Place At) const {
    Conjunction Guard;
    for (const Conjunction &Other : Around.Others->sharedUnder(At))
      Guard.insert(Other.size() == 1
                       ? Literal(Other.begin()->first, !Other.begin()->second)
                       : Literal(spellCondition(Other), false));
    return Guard;
  }

  /// A file that is included inside braces relies on its includer.
  void addToIncluders(FileId File) {
    if (!Climbed.insert(File).second)
      return;
    for (const Place Directive : All.inclusionsOf(File)) {
      if (isNested(Directive) && All.Files[Directive.File].Editable)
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
      if (includedName(Code, Next).ends_with(shimPath(Part)))
        Present.emplace_back(Next.Argument,
                             conditionsOf(Code, Code[Next.Argument].Branch));

    // In CUDA code one include serves all branches. Elsewhere it stays behind
    // the tests that guard its users.
    const bool HasOtherPlatform = Around.Others->mayShare(File);
    const bool IsCuda =
        !HasOtherPlatform && isCuda(All.Files[File].Kind) &&
        llvm::all_of(All.Files.unitsOf(File), [&](FileId Main) {
          return isCuda(All.Files[Main].Kind) && !mayBeBuiltForCpu(All, Main);
        });
    unsigned Common = Code[*Tokens.begin()].Branch;
    auto Cover = [&](TokenId T) {
      while (!Code.isWithinBranch(Code[T].Branch, Common))
        Common = Code.Branches[Common].Parent;
    };
    llvm::for_each(Tokens, Cover);
    // It also serves the textures of later steps.
    if (IsCuda)
      for (const Place At :
           llvm::make_range(Around.Types.lower_bound({File}),
                            Around.Types.lower_bound({File + 1})))
        if (!Code[At.Token].Directive && !All.isDead(At))
          Cover(At.Token);
    const bool ServesAll = IsCuda || llvm::any_of(Tokens, [&](TokenId T) {
                             return !HasOtherPlatform &&
                                    Code[T].Branch == Common &&
                                    !Code.macroAround(T);
                           });
    for (const TokenId T : Tokens) {
      Conjunction Known = conditionsOf(Code, Code[T].Branch),
                  Guard = platformGuard({File, T});
      Known.insert(Guard.begin(), Guard.end());
      auto IsPresent = [&] {
        return llvm::any_of(Present, [&](const auto &Other) {
          return Other.first < T && implies(Known, Other.second);
        });
      };
      if (IsPresent())
        continue;
      const unsigned Wanted = ServesAll ? Common : Code[T].Branch,
                     Branch = atFileScope(Code, Wanted);
      const Conjunction Outer = conditionsOf(Code, Branch);
      Conjunction Holds = Outer;
      // A platform may be chosen anywhere above.
      const bool GoesLate = !Guard.empty();
      if (!IsCuda)
        for (const Literal &Test : conditionsOf(Code, Wanted))
          if (!Outer.contains(Test) && !isDefinedInFile(Code, Test))
            Guard.insert(Test);
      Holds.insert(Guard.begin(), Guard.end());
      if (!IsCuda && Code.macroAround(T) && !includesCuda(Code) &&
          !Outer.contains({"defined(__CUDACC__)", true}) &&
          llvm::all_of(
              Tokens, [&](TokenId Other) { return Code.macroAround(Other); }) &&
          All.Files[File].Kind == FileKind::Header &&
          !isUsedByHostUnit({File, Code.macroAround(T)->Argument}))
        Guard.emplace("defined(__CUDACC__)", true);
      // An earlier run may have put it behind the same tests.
      Known.insert(Guard.begin(), Guard.end());
      if (!IsPresent()) {
        insert(File, positionIn(File, Branch, T, GoesLate), Guard);
        // An earlier run's include may have come to stand too late.
        for (const TokenId Later : llvm::make_first_range(Present))
          if (Later > T && Guard.empty() && Code[Later].Branch == Branch)
            Edits.remove(File, Code.directiveOf(Later).Tokens);
      }
      Present.emplace_back(0, std::move(Holds));
    }
  }

  bool isUsedByHostUnit(Place Macro) const {
    return llvm::any_of(All.Files.unitsOf(Macro.File), [&](FileId Main) {
      return All.Files[Main].Kind == FileKind::Cxx &&
             !All.occurrences(Main, All.text(Macro)).empty();
    });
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

  /// Where a file lists the project's headers before the system's, the last of
  /// those in the run of includes that ends at `Anchor`.
  unsigned lastOfProject(FileId File, unsigned Anchor) const {
    const Lexed &Code = All[File];
    for (unsigned Index = Anchor;
         Index && Code.Directives[Index].Keyword == "include"; --Index) {
      const Directive &Next = Code.Directives[Index];
      // The file's own header stands alone.
      if (Code.text(Next.Argument).starts_with('"'))
        return llvm::sys::path::stem(includedName(Code, Next)) ==
                       llvm::sys::path::stem(All.Files[File].Path)
                   ? Anchor
                   : Index;
      if (!Code.text(Next.Argument).starts_with('<') ||
          !Code[Next.Tokens.First - 1].Directive ||
          isNested({File, Code.Directives[Index - 1].Tokens.First}))
        break;
    }
    return Anchor;
  }

  /// After the includes that open the branch, or else at its start.
  unsigned positionIn(FileId File, unsigned Branch, TokenId FirstUse,
                      bool GoesLate) const {
    const Lexed &Code = All[File];
    unsigned Anchor = Code.Branches[Branch].Directive +
                      unsigned(Code.Branches[Branch].IsIncludeGuard);
    // Macros before the file's own include of CUDA may configure it.
    TokenId OwnCuda = 0;
    for (const Directive &Next : Code.Directives)
      if (includedName(Code, Next).starts_with("cuda_runtime") && !OwnCuda &&
          !isCuda(All.Files[File].Kind) && Next.Tokens.Last < FirstUse)
        OwnCuda = Next.Tokens.Last;
    for (unsigned Index = Anchor + 1; Index < Code.Directives.size(); ++Index) {
      const Directive &Next = Code.Directives[Index];
      const TokenId Before = Next.Tokens.First - 1;
      if (Next.Tokens.Last >= FirstUse ||
          Around.Opening.contains({File, Code[Next.Tokens.First].Offset}) ||
          (!GoesLate && Before > OwnCuda && !Code[Before].Directive &&
           Code[Before].Branch == Branch))
        break;
      const bool IsOnce =
          Next.Keyword == "pragma" && Code.is(Next.Argument, "once");
      if (Code[Next.Tokens.First].Branch == Branch &&
          !isNested({File, Next.Tokens.First}) &&
          (IsOnce || Next.Keyword == "include" ||
           (GoesLate && isOneOf(Next.Keyword, {"define", "endif"}))))
        Anchor = Index;
    }
    if (!Anchor)
      return topOf(Code);
    if (!GoesLate && isCuda(All.Files[File].Kind) &&
        Spell(File, Part).starts_with('"'))
      Anchor = lastOfProject(File, Anchor);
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
    if (!Guard.empty())
      Lines = "#if " + spellCondition(Guard) + End + Lines + "#endif" + End;
    Edits.insertFirst(File, Offset, Lines);
  }

  Editor &Edits;
  const Sources &All;
  const IncludeContext &Around;
  const ShimPart Part;
  const ShimSpelling Spell;
  std::map<FileId, std::set<TokenId>> Uses;
  std::set<FileId> Climbed;
};

} // namespace

IncludeContext includeContextOf(const Survey &Found, const Units &Parsed) {
  IncludeContext Result{Found.Others.get()};
  for (const TypeUse &Next : Found.Types)
    if (!Next.OnlyForOldCuda)
      Result.Types.insert(Next.At);
  for (const Unit *In : Parsed.parsed())
    for (const Parse &Next : In->Parses) {
      Result.Nested.insert(Next.Facts.NestedIncludes.begin(),
                           Next.Facts.NestedIncludes.end());
      Result.Opening.insert(Next.Facts.OpeningIncludes.begin(),
                            Next.Facts.OpeningIncludes.end());
    }
  return Result;
}

void addShimIncludes(Editor &Edits, const ShimNeeds &Needs,
                     const IncludeContext &Around, ShimSpelling Spell) {
  for (const auto &[Part, Places] : Needs)
    IncludePlacer(Edits, Around, Part, Spell).run(Places);
}

} // namespace texmigrate
