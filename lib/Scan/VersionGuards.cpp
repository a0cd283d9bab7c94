#include "Scan/VersionGuards.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace texmigrate {

using Value = VersionGuards::Value;
using Lookup = function_ref<std::optional<Value>(TokenId Name)>;

constexpr std::array NewVersions = {12000, 12010, 12090, 13000, 99000};

/// The tokens from `First` to the end of their directive, with the known macros
/// put in.
static std::string expand(const Lexed &Code, TokenId First, Lookup ValueOf) {
  std::string Result;
  for (TokenId T = First; T; T = Code.next(T)) {
    const bool AsksIfDefined = Code.is(T, "defined"),
               HasBrackets = AsksIfDefined && Code.is(Code.next(T), "(");
    if (AsksIfDefined)
      T = Code.next(HasBrackets ? Code.next(T) : T);
    const std::optional<Value> Known =
        Code.isName(T) ? ValueOf(T) : std::nullopt;
    if (AsksIfDefined)
      Result += !Known ? "unknown" : Known->IsDefined ? "1" : "0";
    else
      Result += Known ? Known->Text : Code.text(T).str();
    Result += ' ';
    if (HasBrackets)
      T = Code.next(T);
  }
  return Result;
}

static std::optional<bool> holds(const Lexed &Code, const Directive &Test,
                                 Lookup ValueOf) {
  if (Test.Keyword == "else")
    return true;
  if (Test.Keyword.ends_with("def")) {
    const std::optional<Value> Known = ValueOf(Test.Argument);
    if (!Known)
      return std::nullopt;
    return Known->IsDefined != Test.Keyword.ends_with("ndef");
  }
  const std::string Text =
      "#if " + expand(Code, Test.Argument, ValueOf) + "\n#else\n#endif\n";
  const Lexed Expanded(Text);
  for (const unsigned Arm : {1, 2})
    if (Expanded.Branches.size() == 3 && isDead(Expanded, Arm))
      return Arm == 2;
  return std::nullopt;
}

static bool setsMacro(StringRef Keyword) {
  return Keyword == "define" || Keyword == "undef";
}

static bool isTest(StringRef Keyword) {
  return Keyword.starts_with("if") || Keyword.starts_with("elif");
}

bool VersionGuards::dependsOnVersion(StringRef Text) const {
  bool Found = false;
  forEachWord(Text, [&](StringRef Word) {
    Found = Found || ToolkitMacros::valueOf(Word, 0) ||
            VersionMacros.contains(Word);
  });
  return Found;
}

// Lexing every file that tests the version would double the time of `check`, so
// these two go by lines. They only choose what is looked at more closely.

/// Calls `Visit` with each line that is no conditional, and whether it stands
/// under one for which `IsOfVersion` holds.
static void forEachGuardedLine(
    StringRef Text, function_ref<bool(StringRef)> IsOfVersion,
    function_ref<void(StringRef Keyword, StringRef Rest, bool)> Visit) {
  SmallVector<bool> IsDependent = {false}; // For each open conditional.
  forEachDirectiveLine(Text, [&](size_t, StringRef Keyword, StringRef Rest) {
    if (Keyword.starts_with("if"))
      IsDependent.push_back(IsDependent.back());
    if (isTest(Keyword))
      IsDependent.back() =
          IsDependent.back() || IsOfVersion(restOfDirective(Rest));
    else if (Keyword == "endif" && IsDependent.size() > 1)
      IsDependent.pop_back();
    else
      Visit(Keyword, Rest, IsDependent.back());
  });
}

void VersionGuards::findVersionMacros() {
  for (; Searched < All.Files.size(); ++Searched) {
    if (!All.Files[Searched].TestsVersion)
      continue;
    auto Depends = [&](StringRef Line) { return dependsOnVersion(Line); };
    auto Visit = [&](StringRef Keyword, StringRef Rest, bool IsDependent) {
      if (!setsMacro(Keyword))
        return;
      const StringRef Name = Rest.take_until(llvm::isSpace);
      if (!Name.contains('(') &&
          (IsDependent || Depends(restOfDirective(Rest.substr(Name.size())))))
        VersionMacros[Name].push_back(Searched);
    };
    All.Files.peek(Searched, [&](StringRef Text) {
      forEachGuardedLine(Text, Depends, Visit);
    });
  }
}

bool VersionGuards::mayTestVersion(FileId File) {
  findVersionMacros();
  const auto [Known, IsNew] = Testers.try_emplace(File);
  bool &Found = Known->second;
  if (IsNew && (All.Files[File].TestsVersion || !VersionMacros.empty()))
    All.Files.peek(File, [&](StringRef Text) {
      forEachGuardedLine(
          Text, [&](StringRef Line) { return dependsOnVersion(Line); },
          [&](StringRef Keyword, StringRef, bool IsDependent) {
            Found |= IsDependent && Keyword == "include";
          });
    });
  return Found;
}

std::optional<Value> VersionGuards::valueOfOwnMacro(Place Name, Build With) {
  const StringRef Word = All.text(Name);
  const auto Origins = VersionMacros.find(Word);
  if (Origins == VersionMacros.end() || isSetByFlag(All, Name))
    return std::nullopt;
  const ArrayRef<FileId> Within = All.companions(Name.File);
  if (llvm::none_of(Origins->second, [&](FileId File) {
        return llvm::binary_search(Within, File) &&
               !All.occurrences(File, Word).empty();
      }))
    return std::nullopt;

  // The last #define or #undef counts, which is only known within one file.
  Place Last;
  bool IsCertain = false, IsOwn = false;
  for (const Place At : All.occurrences(Within, Word)) {
    const Lexed &Code = All[At.File];
    const Directive &Line = Code.Directives[Code[At.Token].Directive];
    if (!setsMacro(Line.Keyword) || Line.Argument != At.Token)
      continue;
    IsOwn |= Line.Keyword == "define";
    if (At.File == Name.File && At.Token > Name.Token)
      continue;
    const std::optional<bool> Compiled =
        isCompiled(At.File, Code[At.Token].Branch, With);
    if (Compiled == false)
      continue;
    if (Last && Last.File != At.File)
      return std::nullopt;
    Last = At;
    IsCertain = Compiled && !Line.FunctionLike;
  }
  // A macro that the code never defines is a switch for the build to set.
  if (!Last)
    return IsOwn ? std::optional(Value{false}) : std::nullopt;
  if (!IsCertain ||
      (Last.File != Name.File && !Toolkit.isIncludedBefore(Last.File, Name)))
    return std::nullopt;
  const Lexed &Home = All[Last.File];
  const Directive &Setting = Home.Directives[Home[Last.Token].Directive];
  if (Setting.Keyword == "undef")
    return Value{false};
  const std::string Body = expand(Home, Setting.Body, [&](TokenId T) {
    return valueOf({Last.File, T}, With);
  });
  // Macros that each use the one before twice would double without end.
  return Value{true, Body.size() < 1000 ? Body : "unknown"};
}

std::optional<Value> VersionGuards::valueOf(Place Name, Build With) {
  if (!With.HasAllMacros && Toolkit.mayBeMissing(Name))
    return Value{false};
  if (const auto Number = ToolkitMacros::valueOf(All.text(Name), With.Version))
    return Value{true, std::to_string(*Number)};
  // The entry starts as unknown, which also ends a cycle of macros.
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  const auto [Known, IsNew] = Values.try_emplace({Name, With});
  if (IsNew && Depth < 50)
    Known->second = valueOfOwnMacro(Name, With);
  return Known->second;
}

std::optional<bool> VersionGuards::isCompiled(FileId File, unsigned Branch,
                                              Build With) {
  const Lexed &Code = All[File];
  std::optional<bool> Result = true;
  forEachTest(Code, Branch, [&](const Directive &Test, bool Needed) {
    if (Result == false)
      return;
    const std::optional<bool> Holds =
        holds(Code, Test, [&](TokenId T) { return valueOf({File, T}, With); });
    if (Holds != Needed)
      Result = Holds ? std::optional(false) : std::nullopt;
  });
  return Result;
}

bool VersionGuards::isGuarded(FileId File, unsigned Branch) {
  const auto [Known, IsNew] = Branches.try_emplace({File, Branch});
  if (!IsNew || !Branch)
    return Known->second;
  findVersionMacros();
  const Lexed &Code = All[File];
  bool TestsVersion = false;
  forEachTest(Code, Branch, [&](const Directive &Test, bool) {
    TestsVersion = TestsVersion || dependsOnVersion(Code.text(Test.Tokens));
  });
  auto Skips = [&](bool HasAllMacros) {
    return llvm::all_of(NewVersions, [&](int Version) {
      return isCompiled(File, Branch, {Version, HasAllMacros}) == false;
    });
  };
  return Known->second = TestsVersion && Skips(true) && Skips(false) &&
                         !isDead(Code, Branch);
}

bool VersionGuards::isOnlyForOldCuda(Place At) {
  if (At && isGuarded(At.File, All[At.File][At.Token].Branch))
    return true;
  // The entry starts as false, which also ends a cycle of includes.
  const auto [Known, IsNew] = WholeFiles.try_emplace(At.File);
  if (!IsNew)
    return Known->second;
  const ArrayRef<FileId> Includers = All.Files.includers(At.File);
  // One includer at a time: the first nearly always spares reading the others.
  bool IsIncluded = false;
  auto IsOld = [&](Place Directive) {
    IsIncluded = true;
    return isOnlyForOldCuda(Directive);
  };
  auto Guards = [&](FileId From) {
    return mayTestVersion(From)
               ? llvm::all_of(All.inclusionsOf(At.File, From), IsOld)
               : isHeader(All.Files[From].Kind) && IsOld({From, 0});
  };
  return Known->second = llvm::all_of(Includers, Guards) && IsIncluded;
}

} // namespace texmigrate
