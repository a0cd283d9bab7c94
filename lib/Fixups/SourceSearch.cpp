#include "Fixups/SourceSearch.h"
#include "Fixups/BuildSearch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace texmigrate {

std::vector<FileId> SourceSearch::filesWith(StringRef Word) const {
  std::vector<FileId> Result = All.filesMentioning(Word);
  // The index errs now and then, and reading a file is cheaper than lexing it.
  llvm::erase_if(Result, [&](FileId File) {
    const SourceFile &Source = All.Files[File];
    bool Holds = false;
    if (Source.Editable && isCFamily(Source.Kind) && !isShimHeader(Source.Path))
      All.Files.peek(File,
                     [&](StringRef Text) { Holds = Text.contains(Word); });
    return !Holds;
  });
  return Result;
}

/// As CUDA 13.0 defines them.
static std::optional<int64_t> versionMacro(StringRef Name) {
  return llvm::StringSwitch<std::optional<int64_t>>(Name)
      .Cases({"CUDART_VERSION", "CUDA_VERSION", "__CUDART_API_VERSION"}, 13000)
      .Cases({"__CUDACC_VER_MAJOR__", "__CUDA_API_VER_MAJOR__", "NPP_VER_MAJOR",
              "NPP_VERSION_MAJOR"},
             13)
      .Cases({"__CUDACC_VER_MINOR__", "__CUDA_API_VER_MINOR__"}, 0)
      .Cases({"CUFFT_VER_MAJOR", "CUSPARSE_VER_MAJOR"}, 12)
      .Case("CUFFT_VERSION", 12000)
      .Case("CUSPARSE_VERSION", 12603)
      .Cases({"THRUST_VERSION", "CUB_VERSION"}, 300001)
      .Cases(
          {"THRUST_MAJOR_VERSION", "CUB_MAJOR_VERSION", "CCCL_MAJOR_VERSION"},
          3)
      .Default(std::nullopt);
}

bool SourceSearch::isLive(Place At) {
  const Lexed &Code = All[At.File];
  return !isSkipped(Code, Code[At.Token].Branch, versionMacro) &&
         !Guards.isOnlyForOldCuda(At);
}

std::vector<Place> SourceSearch::mentions(StringRef Name,
                                          ArrayRef<FileId> Within) {
  std::vector<Place> Result = All.occurrences(Within, Name);
  llvm::erase_if(Result, [&](Place At) {
    const Lexed &Code = All[At.File];
    return (Code[At.Token].Directive && !Code.macroAround(At.Token)) ||
           Code.isMacroParameter(At.Token) ||
           Code.isAny(Code.prev(At.Token), {"#", "##"}) ||
           Code.is(Code.next(At.Token), "##") || !isLive(At);
  });
  return Result;
}

std::vector<Place> SourceSearch::uses(StringRef Name, ArrayRef<FileId> Within) {
  std::vector<Place> Result = mentions(Name, Within);
  llvm::erase_if(Result, [&](Place At) {
    return All[At.File].isMemberOrQualified(At.Token) || isOwnName(At);
  });
  return Result;
}

static bool isInNamespace(const Lexed &Code, TokenId T, StringRef Name) {
  return llvm::is_contained(llvm::split(Code.namespaceOf(T), "::"), Name);
}

std::vector<Place> SourceSearch::usesInLibrary(StringRef Library,
                                               StringRef Name,
                                               ArrayRef<FileId> Within) {
  auto IsOpened = [&](Place Use) {
    const Lexed &Code = All[Use.File];
    return isInNamespace(Code, Use.Token, Library) ||
           llvm::any_of(All.occurrences(Use.File, Library), [&](TokenId T) {
             return T < Use.Token && Code.is(Code.prev(T), "namespace") &&
                    Code.is(Code.next(T), ";");
           });
  };
  auto IsCarried = [&](Place Use) {
    return llvm::any_of(declarationsOf(Use.File, All.text(Use)), [&](Place At) {
      return isInNamespace(All[At.File], At.Token, Library);
    });
  };
  std::vector<Place> Result;
  // Names such as `Sum` are common, so most files that have one are not lexed.
  for (const FileId File : Within) {
    const SourceFile &Source = All.Files[File];
    if (!Source.Editable || !isCFamily(Source.Kind) ||
        !All.mayMention(File, Library))
      continue;
    for (const TokenId T : All.occurrences(File, Name)) {
      const Lexed &Code = All[File];
      const Place Use{File, T};
      const TokenId Qualifier = Code.qualifierOf(T);
      const bool NamesLibrary =
          Qualifier
              ? Code.is(Qualifier, Library) && !Code.qualifierOf(Qualifier) &&
                    !IsCarried(Use)
              : !Code.isAny(Code.prev(T), {".", "->", "::"}) && IsOpened(Use) &&
                    declarationsOf(File, All.text(Use)).empty();
      if (NamesLibrary && (!Code[T].Directive || Code.macroAround(T)) &&
          isLive(Use))
        Result.push_back(Use);
    }
  }
  return Result;
}

static bool isMacroName(const Lexed &Code, TokenId T) {
  const Directive &Around = Code.Directives[Code[T].Directive];
  return Around.Keyword == "define" && Around.Argument == T;
}

static bool isDeclaration(const Lexed &Code, TokenId T) {
  if (Code[T].Directive && !Code.macroAround(T))
    return isMacroName(Code, T);
  if (Code.isAny(Code.prev(T), {"struct", "class"}))
    return Code.isAny(Code.next(T), {"{", ":", ";", "<"});
  if (Code.isAny(Code.prev(T), {"{", ","}))
    return Code.scopeOf(T).Is == Scope::Class && !Code[T].Bracket &&
           Code.headHas(Code.scopeOf(T), {"enum"});
  // These start a use of a type, and so do the words in `const Name &x`.
  if (Code.isAny(Code.prev(Code.qualifiedStart(T)),
                 {"public", "protected", "private", "virtual", "typename",
                  "typedef", "const", "static"}))
    return false;
  return Code.followsType(T) && !Code.isName(Code.next(T));
}

bool isOnlyForOldGpus(const Lexed &Code, TokenId T) {
  return llvm::all_of(std::array{750, 900, 1200}, [&](int64_t Architecture) {
    return isSkipped(Code, Code[T].Branch, [&](StringRef Name) {
      return Name == "__CUDA_ARCH__" ? std::optional(Architecture)
                                     : std::nullopt;
    });
  });
}

/// Projects define CUDA's names for editors, for old GPUs and for host
/// compilers. nvcc 13 sees none of those.
static bool isStandIn(const Sources &All, Place Declaration, FileId User) {
  const Lexed &Code = All[Declaration.File];
  const Conjunction Known = conditionsOf(Code, Code[Declaration.Token].Branch);
  return Known.contains({"defined(__INTELLISENSE__)", true}) ||
         Known.contains({"defined(__CDT_PARSER__)", true}) ||
         isOnlyForOldGpus(Code, Declaration.Token) ||
         (Known.contains({"defined(__CUDACC__)", false}) &&
          llvm::all_of(All.Files.unitsOf(User), [&](FileId Main) {
            return All.Files[Main].Kind == FileKind::Cuda;
          }));
}

ArrayRef<Place> SourceSearch::declarationsOf(FileId From, StringRef Name) {
  const auto [Known, IsNew] = Declarations.try_emplace({From, Name});
  if (IsNew)
    for (const Place At : All.occurrences(All.companions(From), Name))
      if (isDeclaration(All[At.File], At.Token) && isLive(At) &&
          !isStandIn(All, At, From))
        Known->second.push_back(At);
  return Known->second;
}

bool SourceSearch::isOwnName(Place Use) {
  const Lexed &Code = All[Use.File];
  const Scope *Function = Code.enclosing(Use.Token, Scope::Function);
  const bool IsInFreeFunction = Function &&
                                !Code.enclosing(Use.Token, Scope::Class) &&
                                !Code.qualifierOf(Function->Name);
  if (isDeclaration(Code, Use.Token))
    return true;
  const bool IsGlobal = Code.is(Code.prev(Use.Token), "::");
  return llvm::any_of(declarationsOf(Use.File, All.text(Use)), [&](Place At) {
    const Lexed &Other = All[At.File];
    const Scope &Around = Other.scopeOf(At.Token);
    if (Other[At.Token].Directive)
      return true;
    if (IsGlobal)
      return Around.holdsGlobals() && Other.namespaceOf(At.Token).empty();
    if (Other[At.Token].Bracket || Other.enclosing(At.Token, Scope::Function))
      return Function && At.File == Use.File &&
             TokenRange{Function->Head, Use.Token}.contains(At.Token);
    return Around.holdsGlobals() || Other.headHas(Around, {"enum"}) ||
           !IsInFreeFunction;
  });
}

bool SourceSearch::isMacro(FileId From, StringRef Name) const {
  return !All.macrosNamed(All.companions(From), Name).empty();
}

bool SourceSearch::isInCudaUnit(FileId File) const {
  const ArrayRef<FileId> Units = All.Files.unitsOf(File);
  return llvm::any_of(Units, [&](FileId Main) {
    const SourceFile &Unit = All.Files[Main];
    return Unit.Kind == FileKind::Cuda || Unit.Kind == FileKind::CudaHeader ||
           All.mayMention(Main, "__device__") ||
           All.mayMention(Main, "__global__");
  });
}

ArrayRef<FileId> SourceSearch::ccclUnits() {
  return CcclUnits ? *CcclUnits : CcclUnits.emplace(unitsIncludingCccl(All));
}

std::set<StringRef> SourceSearch::outsideHeaders(ArrayRef<FileId> Files) const {
  std::set<StringRef> Names;
  for (const FileId File : Files)
    for (const Include &Next : All.Files.includes(File))
      if (Next.Targets.empty())
        Names.insert(Next.Name);
  return Names;
}

bool SourceSearch::mayBeDeviceCode(Place At) const {
  const Lexed &Code = All[At.File];
  const Scope *Function = Code.enclosing(At.Token, Scope::Function);
  if (!isInCudaUnit(At.File))
    return false;
  if (!Function || Code.macroAround(At.Token))
    return true;
  if (const Scope *Lambda = Code.enclosing(At.Token, Scope::Lambda);
      Lambda && Code.headHas(*Lambda, {"__device__"}))
    return true;
  for (TokenId T = Function->Head; T && T <= Function->Name; T = Code.next(T))
    if (Code.isAny(T, {"__device__", "__global__"}) ||
        (Code.isName(T) && isMacro(At.File, Code.text(T))))
      return true;
  return false;
}

static unsigned firstArm(const Lexed &Code, unsigned Branch) {
  while (const unsigned Earlier = Code.Branches[Branch].EarlierArm)
    Branch = Earlier;
  return Branch;
}

bool SourceSearch::otherArmMentions(Place At, StringRef Word) const {
  const Lexed &Code = All[At.File];
  for (unsigned Mine = Code[At.Token].Branch; Mine;
       Mine = Code.Branches[Mine].Parent)
    for (const TokenId T : All.occurrences(At.File, Word))
      for (unsigned Theirs = Code[T].Branch; Theirs;
           Theirs = Code.Branches[Theirs].Parent)
        if (Theirs != Mine && firstArm(Code, Theirs) == firstArm(Code, Mine))
          return true;
  return false;
}

Blocker &SourceSearch::report(Place At, StringRef Topic, const Twine &Advice) {
  const StringRef Name = All.text(At);
  return Found.emplace_back(Blocker{Topic,
                                    {Name.str()},
                                    Advice.str(),
                                    At.File,
                                    All.offset(At),
                                    unsigned(Name.size())});
}

Edit replacing(const Lexed &Code, TokenRange Tokens, const Twine &Text) {
  return {Code[Tokens.First].Offset, unsigned(Code.text(Tokens).size()),
          Text.str()};
}

std::string withLineEnds(StringRef Lines, StringRef Text, size_t Offset) {
  return llvm::join(llvm::split(Lines, '\n'), lineEndAt(Text, Offset));
}

Edit insertingLines(StringRef Text, unsigned Offset, const Twine &Lines) {
  const unsigned Start = lineStart(Text, Offset);
  if (Text.slice(Start, Offset).trim(" \t").empty())
    return {Start, 0, withLineEnds(Lines.str(), Text, Offset)};
  return {Offset, 0, withLineEnds(("\n" + Lines).str(), Text, Offset)};
}

} // namespace texmigrate
