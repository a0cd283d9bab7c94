#include "Macros/Fragments.h"
#include "Macros/Reach.h"
#include "Scan/MergedFunctions.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// Past these, the code is generated rather than written.
constexpr size_t MostCopies = 64, MostCopiedTokens = 200000;

static size_t countIncludes(const Sources &All, FileId From, FileId File) {
  return llvm::count_if(All.Files.includes(From), [&](const Include &Next) {
    return llvm::is_contained(Next.Targets, File);
  });
}

static bool isIncludedRepeatedly(const Sources &All, FileId File) {
  if (countIncludes(All, File, File))
    return true;
  for (std::set<FileId> Seen; Seen.insert(File).second;) {
    const ArrayRef<FileId> Includers = All.Files.includers(File);
    if (Includers.size() != 1)
      return !Includers.empty();
    if (countIncludes(All, Includers.front(), File) > 1)
      return true;
    File = Includers.front();
  }
  return true;
}

/// The use of a macro at `T`, if it may give a function's head, or name a
/// kernel that is launched.
static TokenRange namingUse(const Lexed &Code, TokenId T, bool TakesList) {
  const std::optional<CallSyntax> First = callAfter(Code, T);
  const TokenId Last = TakesList && First ? First->Close : T;
  const std::optional<CallSyntax> Call = callAfter(Code, Last);
  return (Call && Call->ConfigOpen) ||
                 (!Code.enclosing(T, Scope::Function) && !Code[T].Bracket)
             ? TokenRange{T, Last}
             : TokenRange();
}

static bool isEverUndefined(const Sources &All, FileId File, StringRef Macro) {
  return llvm::any_of(
      All.occurrences(All.companions(File), Macro), [&](Place At) {
        return All[At.File].directiveOf(At.Token).Keyword == "undef";
      });
}

/// Such a file can differ only between units.
static bool isIncludedOnceInUnit(const Sources &All, FileId File) {
  const Lexed &Code = All[File];
  if (Code.Directives.size() < 3)
    return false;
  const Directive &First = Code.Directives[1];
  if (First.Keyword == "pragma")
    return Code.is(First.Argument, "once");
  return First.Tokens.First == 1 && Code.Branches.size() > 1 &&
         Code.Branches[1].IsIncludeGuard &&
         llvm::all_of(llvm::drop_begin(Code.Branches, 2),
                      [](const Branch &Arm) { return Arm.Parent; }) &&
         Code.Directives.back().Keyword == "endif" &&
         Code.Directives.back().Tokens.Last + 1 == Code.Tokens.size() &&
         !isEverUndefined(All, File, Code.text(Code.Directives[2].Argument));
}

/// Whether the code that includes the fragment may decide if `At` is compiled.
static bool mayBeChosen(const Sources &All, FileId Fragment, Place At) {
  const Lexed &Code = All[At.File];
  const bool IsOnce = isIncludedOnceInUnit(All, Fragment);
  const ArrayRef<FileId> Choosers =
      IsOnce ? All.Files.unitsOf(Fragment) : All.Files.includers(Fragment);
  bool Result = false;
  forEachTest(Code, Code[At.Token].Branch, [&](const Directive &Test, bool) {
    for (TokenId T = Test.Argument; T && !Result; T = Code.next(T))
      Result = Code.isName(T) &&
               (!All.macrosNamed(Choosers, Code.text(T)).empty() ||
                (!IsOnce && isEverUndefined(All, Fragment, Code.text(T))));
  });
  return Result;
}

/// Otherwise only the build chooses among the definitions.
static bool mayVary(const Sources &All, FileId Fragment,
                    ArrayRef<Place> Definitions) {
  if (Definitions.size() < 2)
    return false;
  const bool AreSeveralInForce =
      isIncludedOnceInUnit(All, Fragment)
          ? llvm::any_of(Definitions,
                         [&](Place At) {
                           return llvm::is_contained(
                               All.Files.unitsOf(Fragment), At.File);
                         })
          : Definitions.front().File != Definitions.back().File ||
                isEverUndefined(All, Fragment, All.text(Definitions.front()));
  return AreSeveralInForce || llvm::any_of(Definitions, [&](Place At) {
           return mayBeChosen(All, Fragment, At);
         });
}

static std::set<StringRef> namingMacrosIn(const Sources &All, FileId File) {
  const Lexed &Code = All[File];
  const ArrayRef<FileId> Within = All.companions(File);
  std::map<StringRef, std::vector<Place>> Known;
  auto DefinitionsOf = [&](StringRef Name) -> ArrayRef<Place> {
    const auto [Entry, IsNew] = Known.try_emplace(Name);
    if (IsNew)
      Entry->second = All.macrosNamed(Within, Name);
    return Entry->second;
  };
  std::set<StringRef> Written, Result;
  for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size())) {
    if (Code[T].Directive || !Code.isName(T) ||
        !(callAfter(Code, T) || Code.is(Code.next(T), "{")) ||
        DefinitionsOf(Code.text(T)).empty())
      continue;
    const Place Macro = DefinitionsOf(Code.text(T)).front();
    const TokenRange Use = namingUse(
        Code, T, All[Macro.File].directiveOf(Macro.Token).FunctionLike);
    for (TokenId Part = Use.First; Part && Part <= Use.Last; ++Part)
      if (Code.isName(Part))
        Written.insert(Code.text(Part));
  }
  for (const StringRef Name : Written)
    if (std::optional<std::set<StringRef>> Reached =
            tokensOfMacro(All, Within, Name)) {
      Result.insert(Name);
      Result.merge(*Reached);
    }
  std::erase_if(Result, [&](StringRef Name) {
    return !mayVary(All, File, DefinitionsOf(Name));
  });
  return Result;
}

/// The end of the function's name, if an #if parts that from its body; else 0.
static TokenId splitHeadOf(const Lexed &Code, const Scope &Body) {
  const TokenId Name =
      Code.is(Body.Name, "(") ? Code.prev(Body.Name) : Body.Name;
  return Body.Is == Scope::Function &&
                 Code[Name].Branch != Code[Body.Open].Branch
             ? Name
             : 0;
}

/// Where one file includes it twice, macros may bring all of that.
static bool mayHaveCudaCode(const Sources &All, FileId File) {
  return llvm::any_of(All.Files.includers(File),
                      [&](FileId From) {
                        return isCuda(All.Files[From].Kind) &&
                               countIncludes(All, From, File) > 1;
                      }) ||
         All.Files[File].Interesting || All.hasLaunches(File) ||
         All.mayMention(File, "__global__") ||
         All.mayMention(File, "__device__");
}

bool Fragments::mayBeFragment(FileId File) {
  const auto [Entry, IsNew] = Naming.try_emplace(File);
  if (IsNew && All.Files[File].Editable && mayHaveCudaCode(All, File) &&
      isIncludedRepeatedly(All, File) &&
      All.Files.unitsOf(File).size() <= MostCopies)
    if (std::set<StringRef> Macros = namingMacrosIn(All, File);
        !Macros.empty() ||
        llvm::any_of(All[File].Scopes, [&](const Scope &Body) {
          const TokenId Name = splitHeadOf(All[File], Body);
          return Name && (mayBeChosen(All, File, {File, Name}) ||
                          mayBeChosen(All, File, {File, Body.Open}));
        }))
      Entry->second = std::move(Macros);
  return Entry->second.has_value();
}

static bool lacksOwnHeader(const Sources &All, FileId File) {
  return llvm::any_of(All.companions(File), [&](FileId From) {
    return llvm::any_of(All.Files.includes(From), [](const Include &Next) {
      return Next.Targets.empty() && !isSystemHeader(Next.Name) &&
             !isShimHeader(Next.Name);
    });
  });
}

/// A switch is a macro by which the code that includes a fragment chooses among
/// its arms: the code defines it, and no build is seen to.
bool Fragments::isSwitch(FileId File, StringRef Macro) {
  if (!mayBeFragment(File))
    return false;
  const auto [Entry, IsNew] = Switches.try_emplace({File, Macro});
  if (!IsNew)
    return Entry->second;
  const std::vector<Place> Definitions =
      All.macrosNamed(All.companions(File), Macro);
  // In a fragment, `#ifndef JOIN` around `#define JOIN(a, b)` is there for the
  // second inclusion, unless a header that was not found may come first.
  auto IsDefault = [&](Place At) {
    const Lexed &Home = All[At.File];
    return conditionsOf(Home, Home[At.Token].Branch)
               .contains({("defined(" + Macro + ")").str(), false}) &&
           (At.File != File || !Home.directiveOf(At.Token).FunctionLike ||
            lacksOwnHeader(All, File));
  };
  auto BuildMayGive = [&](FileId Other) {
    bool IsNamed = false;
    if (All.Files[Other].Kind == FileKind::Build ||
        All.Files[Other].Kind == FileKind::Script)
      All.Files.peek(Other, [&](StringRef Text) {
        if (Text.contains(Macro))
          forEachWord(Text, [&](StringRef Word) {
            IsNamed |=
                Word == Macro || (Word.consume_front("D") && Word == Macro);
          });
      });
    return IsNamed;
  };
  return Entry->second =
             !Definitions.empty() && !Macro.starts_with("_") &&
             llvm::none_of(Definitions, IsDefault) &&
             !flagsMayDefine(All, File, Macro) &&
             llvm::none_of(llvm::seq(All.Files.size()), BuildMayGive);
}

/// False unless each of the file's units has a history.
bool Fragments::walk(FileId File) {
  return llvm::all_of(All.Files.unitsOf(File), [&](FileId Main) {
    const auto [Entry, IsNew] = Histories.try_emplace(Main);
    if (IsNew)
      Entry->second =
          MacroHistory::of(All, Main, [&](FileId Testing, StringRef Macro) {
            return isSwitch(Testing, Macro);
          });
    return Entry->second.has_value();
  });
}

/// Whether two inclusions differ in a name or a head.
bool Fragments::varies(FileId File) const {
  const Lexed &Code = All[File];
  std::set<std::vector<Place>> Kinds;
  for (const FileId Main : All.Files.unitsOf(File))
    for (const MacroHistory::Visit &Next : history(Main).Visits) {
      // An include guard leaves nothing of a second inclusion.
      if (Next.File != File ||
          (Next.Arms.size() > 1 && Code.Branches[1].IsIncludeGuard &&
           Next.Arms[1] == MacroHistory::Taken::Never &&
           Code[Code.Tokens.size() - 1].Branch == 1))
        continue;
      std::vector<Place> Kind;
      for (const StringRef Macro : *Naming.at(File))
        for (const unsigned Moment : Next.Moments)
          Kind.push_back(history(Main).stateAt(Macro, Moment).Name);
      for (const Scope &Body : Code.Scopes)
        if (const TokenId Name = splitHeadOf(Code, Body))
          for (const TokenId T : {Name, Body.Open})
            if (Next.Arms[Code[T].Branch] != MacroHistory::Taken::Never)
              Kind.push_back({File, T});
      Kinds.insert(std::move(Kind));
    }
  return Kinds.size() > 1;
}

/// Whether a build decides what a device function is called. Its head could
/// then not be expanded.
bool Fragments::hasUncertainName(FileId File) const {
  const Lexed &Code = All[File];
  for (const Scope &Body : Code.Scopes) {
    if (Body.Is != Scope::Function ||
        !Code.headHas(Body, {"__global__", "__device__"}))
      continue;
    const TokenId Name = Code.is(Body.Name, "(")
                             ? Code.calleeOf(Code[Code.prev(Body.Name)].Bracket)
                             : Body.Name;
    for (TokenId T = Name; T && T <= Body.Name; ++T)
      for (const FileId Main : Naming.at(File)->contains(Code.text(T))
                                   ? All.Files.unitsOf(File)
                                   : ArrayRef<FileId>())
        for (const MacroHistory::Visit &Next : history(Main).Visits)
          if (Next.File == File &&
              Next.Arms[Code[T].Branch] != MacroHistory::Taken::Never &&
              history(Main)
                      .stateAt(Code.text(T),
                               Next.momentAt(Code, Code[T].Offset))
                      .Is == MacroHistory::State::Uncertain)
            return true;
  }
  return false;
}

/// Copies would hide that several units define one function.
bool Fragments::mayBeMergedByLinker(FileId File) const {
  const Lexed &Code = All[File];
  auto IsMerged = [&](const Scope &Body) {
    auto Has = [&](std::initializer_list<StringRef> Words) {
      return headMayHave(All, All.companions(File), {File, Body.Open}, Words);
    };
    return Body.Is == Scope::Function && !Code.headHas(Body, {"__device__"}) &&
           (Code.Scopes[Body.Parent].Is == Scope::Class ||
            (Has({"inline", "__inline__", "__inline", "template"}) &&
             !Code.headHas(Body, {"static"})));
  };
  return All.Files.unitsOf(File).size() > 1 &&
         (llvm::any_of(Code.Scopes, IsMerged) ||
          llvm::any_of(Found.Textures, [&](const Texture &Next) {
            return Found.first(Next).File == File &&
                   !findMergedFunctions(All, Found, Next).empty();
          }));
}

/// False if one of them cannot be copied.
bool Fragments::addWithIncluders(FileId File, std::set<FileId> &Result) {
  if (!Result.insert(File).second)
    return true;
  if (!All.Files[File].Editable || !walk(File) ||
      llvm::is_contained(All.Files.unitsOf(File), File) ||
      mayBeMergedByLinker(File))
    return false;
  std::map<FileId, size_t> VisitsByFile;
  std::set<FileId> Includers;
  for (const FileId Main : All.Files.unitsOf(File))
    for (const MacroHistory::Visit &Next : history(Main).Visits) {
      ++VisitsByFile[Next.File];
      if (Next.File == File && !Next.Spelled)
        return false;
      if (Next.File == File)
        Includers.insert(Next.Spelled.File);
    }
  // An #include can lead to only one copy.
  return VisitsByFile[File] <= MostCopies &&
         VisitsByFile[File] * All[File].Tokens.size() <= MostCopiedTokens &&
         llvm::all_of(Includers, [&](FileId From) {
           return VisitsByFile[From] == 1 || addWithIncluders(From, Result);
         });
}

/// A file includes itself to count through hundreds of variants, and a computed
/// include cannot be led to a copy.
static bool hasOddIncludes(const Sources &All, FileId File) {
  return countIncludes(All, File, File) ||
         llvm::any_of(All.Files.includers(File), [&](FileId From) {
           return llvm::any_of(All.Files.includes(From),
                               [&](const Include &Next) {
                                 return !Next.Macro.empty() &&
                                        llvm::is_contained(Next.Targets, File);
                               });
         });
}

bool Fragments::addThoseSeeing(const Texture &Of) {
  if (!mayReachFile(All, Found, Of,
                    [&](FileId File) { return mayBeFragment(File); }))
    return false;
  const std::vector<FileId> Within = filesSeeing(All, Found, Of);
  // These would fail later, after much work.
  if (llvm::any_of(Within, [&](FileId File) {
        return mayHaveCudaCode(All, File) && hasOddIncludes(All, File) &&
               mayBeFragment(File);
      }))
    return false;
  std::set<FileId> Added;
  for (const FileId File : Within)
    if (mayBeFragment(File) &&
        (!walk(File) || (varies(File) && (hasUncertainName(File) ||
                                          !addWithIncluders(File, Added)))))
      return false;
  Files.insert(Added.begin(), Added.end());
  return !Added.empty();
}

} // namespace texmigrate
