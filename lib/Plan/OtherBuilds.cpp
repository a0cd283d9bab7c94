#include "Plan/OtherBuilds.h"
#include "Plan/Libraries.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace path = llvm::sys::path;

bool mayBeBuiltForCpu(const Sources &All, FileId Main) {
  const Lexed &Code = All[Main];
  if (llvm::any_of(llvm::seq<TokenId>(Code.Tokens.size()), [&](TokenId T) {
        return !Code[T].Branch && !Code[T].Directive && Code.opensLaunch(T);
      }))
    return false;
  const ArrayRef<FileId> Files = All.Files.closure(Main);
  auto MayVanish = [&](Place Keyword) {
    const Lexed &Home = All[Keyword.File];
    const Directive *Macro = Home.macroAround(Keyword.Token);
    return Home.definesMacro(Keyword.Token) ||
           (Macro &&
            All.macrosNamed(Files, Home.text(Macro->Argument)).size() > 1);
  };
  return llvm::any_of(All.occurrences(Files, "__global__"), MayVanish) ||
         llvm::any_of(All.occurrences(Files, "__device__"), MayVanish);
}

bool impliesDeclaration(const UnitView &Unit, const Cluster &Of, Place At,
                        std::vector<Conjunction> Otherwise) {
  for (const Declaration *Next : Of.Declarations)
    if (Unit.contains(Next->File))
      llvm::append_range(Otherwise, Unit.conditionsAt(Next->place()));
  return llvm::all_of(Unit.conditionsAt(At), [&](const Conjunction &Way) {
    return implies(Way, Otherwise);
  });
}

namespace {

class OtherBuilds {
public:
  OtherBuilds(const Sources &All, const Cluster &Of, Verdict &Result)
      : All(All), Of(Of), Result(Result) {
    for (const FileId Main : Of.Units)
      llvm::append_range(Covered, All.Files.closure(Main));
    sortUnique(Covered);
  }

  void checkList(Place Open, Threading::List &List) {
    const Lexed &Code = All[Open.File];
    const TokenId Close = Code.closing(Open.Token),
                  First = Code.next(Open.Token);
    if (!List.AtFront && (Code.next(First) == Close ||
                          Code.closing(Code.next(First)) == Code.prev(Close)))
      for (const Place At : definitionsOf({Open.File, First}))
        if (const TokenId Body = All[At.File].directiveOf(At.Token).Body;
            !Body || All[At.File].is(Body, "void"))
          Result.reject(Why::ListMadeByMacro, List.Function, List.Key);
    if (List.isDeclaration())
      checkDeclaration(List, {First, Close});
    else if (List.Is == Threading::List::Launch)
      checkLaunch(List);
    else if (isLibraryName(List.Key) &&
             !Code.isMemberOrQualified(List.Function.Token) &&
             variesByBranch({"float", "double"}))
      Result.reject(Why::LibraryMayOverload, List.Function, List.Key);
  }

  /// A header that a flag includes, or that another include path selects.
  void checkUnseenHeaders(StringRef Name, bool IsKernel) {
    for (const FileId File : All.filesMentioning(Name)) {
      if (!isHeader(All.Files[File].Kind) ||
          llvm::binary_search(Covered, File) ||
          !All.Files.includers(File).empty())
        continue;
      const Lexed &Code = All[File];
      const bool HasTwin = llvm::any_of(Covered, [&](FileId Other) {
        return path::filename(All.Files[Other].Path) ==
               path::filename(All.Files[File].Path);
      });
      for (const TokenId T : All.occurrences(File, Name))
        if (const Directive *Macro = Code.macroAround(T);
            HasTwin ||
            (IsKernel && Macro &&
             !All.occurrences(Covered, Code.text(Macro->Argument)).empty() &&
             All.macrosNamed(Covered, Code.text(Macro->Argument)).empty()))
          Result.reject(Why::UsedWithoutTexture, {File, T}, Name);
    }
  }

  /// Another unit may already define what the function would become.
  void checkLinkedTwins(Place Function) {
    const StringRef Name = All.text(Function);
    const std::optional<Signature> Own = signatureAt(All, Function);
    if (!Own || !isExternal(Function))
      return;
    for (const FileId File : All.filesMentioning(Name)) {
      if (!isCFamily(All.Files[File].Kind) ||
          llvm::binary_search(Covered, File))
        continue;
      for (const Signature &Other : signaturesNamed(All, File, Name))
        if (Other.Body && isExternal(Other.Name) && mayBecome(*Own, Other) &&
            !llvm::all_of(All.Files.unitsOf(File), [&](FileId Main) {
              return isOfAnotherProgram(Main);
            }))
          Result.reject(Why::UsedWithoutTexture, Other.Name, Name);
    }
  }

private:
  bool isExternal(Place Function) const {
    return !alwaysHas(Function, {"static"}) &&
           !All[Function.File].inUnnamedNamespace(Function.Token);
  }

  /// Whether `Other` differs only by parameters that may be handles.
  bool mayBecome(const Signature &Own, const Signature &Other) const {
    const Lexed &Code = All[Other.Name.File];
    const size_t Handles = llvm::count_if(Other.Parameters, [&](TokenRange P) {
      return llvm::any_of(llvm::seq_inclusive(P.First, P.Last), [&](TokenId T) {
        return Code.isAny(
            T, {"cudaTextureObject_t", "cudaSurfaceObject_t", "long"});
      });
    });
    const size_t Count = Own.Parameters.size();
    return Other.Parameters.size() > Count &&
           Other.Parameters.size() <= Count + Handles &&
           !alwaysHas(Other.Name, {"inline", "template"}) &&
           !isConvertedCopy(Other);
  }

  /// With an earlier run's handle, it had the same list before that run.
  bool isConvertedCopy(const Signature &Other) const {
    const Lexed &Code = All[Other.Name.File];
    return llvm::any_of(Other.Parameters, [&](TokenRange P) {
      return llvm::any_of(
          All.occurrences(All.companions(Other.Name.File), Code.text(P.Last)),
          [&](Place At) {
            const Lexed &Home = All[At.File];
            return Home.is(Home.next(At.Token), ".") &&
                   Home.is(Home.next(Home.next(At.Token)), "object");
          });
    });
  }

  /// The functions, such as `main`, that no second unit of a program can have.
  std::set<std::string> strongDefinitionsIn(FileId Main) const {
    const Lexed &Code = All[Main];
    std::set<std::string> Heads;
    for (const Scope &Body : Code.Scopes) {
      const Place Name{Main, Body.Name};
      if (Body.Is != Scope::Function || Code[Body.Name].Branch ||
          Code[Body.Name].Scope ||
          headMayHave(All, All.Files.closure(Main), Name,
                      {"static", "inline", "__inline__", "__forceinline__",
                       "constexpr", "template", "__device__"}))
        continue;
      Heads.insert(Code.is(Body.Name, "main")
                       ? "main"
                       : Code.spell({Body.Name, Body.Open}));
    }
    return Heads;
  }

  bool isOfAnotherProgram(FileId Other) const {
    const std::set<std::string> Theirs = strongDefinitionsIn(Other);
    return llvm::all_of(Of.Units, [&](FileId Main) {
      return llvm::any_of(strongDefinitionsIn(Main), [&](const auto &Head) {
        return Theirs.contains(Head);
      });
    });
  }

  std::vector<Place> definitionsOf(Place Macro) const {
    return All[Macro.File].isName(Macro.Token)
               ? All.macrosNamed(Covered, All.text(Macro))
               : std::vector<Place>();
  }

  /// Whether one of `Words` stands before the name, in no macro or #if.
  bool alwaysHas(Place Name, std::initializer_list<StringRef> Words) const {
    const Lexed &Code = All[Name.File];
    for (TokenId T = Code.statementStart(Name.Token); T && T < Name.Token;
         T = Code.next(T))
      if (Code.isAny(T, Words) && Code[T].Branch == Code[Name.Token].Branch)
        return true;
    return false;
  }

  /// Whether a macro or typedef with one of `Words` has another definition too.
  bool variesByBranch(std::initializer_list<StringRef> Words) const {
    auto Varies = [&](Place At) {
      const Lexed &Code = All[At.File];
      if (const Directive *Macro = Code.macroAround(At.Token))
        return (Macro->Body == At.Token || Code.is(At.Token, "namespace")) &&
               All.macrosNamed(Covered, Code.text(Macro->Argument)).size() > 1;
      return Code.isAny(Code.prev(At.Token), {"typedef", "="}) &&
             !conditionsOf(Code, Code[At.Token].Branch).empty() &&
             !Code.is(Code.next(At.Token), "(");
    };
    return llvm::any_of(Words, [&](StringRef Word) {
      return llvm::any_of(All.occurrences(Covered, Word), Varies);
    });
  }

  void checkDeclaration(const Threading::List &List, TokenRange Parameters) {
    const Place Name = List.Function;
    const Lexed &Code = All[Name.File];
    if (Code.scopeOf(Name.Token).Is == Scope::Class &&
        llvm::any_of(All.occurrences(Covered, All.text(Name)), [&](Place At) {
          return headMayHave(All, Covered, At, {"virtual"}) &&
                 !alwaysHas(At, {"virtual"});
        }))
      Result.reject(Why::Virtual, Name, List.Key);
    if (headMayHave(All, Covered, Name, {"__host__"}))
      Result.reject(Why::AlsoOnHost, Name, List.Key);
    for (TokenId T = Parameters.First; !List.AtFront && T < Parameters.Last;
         ++T)
      if (Code.isName(T) && mayStandFor(All, Covered, Code.text(T), {"="}))
        Result.reject(Why::ListMadeByMacro, Name, List.Key);
    for (const FileId Main : All.Files.unitsOf(Name.File))
      if (mayLackCuda(Main, Name) &&
          !impliesDeclaration(All.unit(Main), Of, Name,
                              {{{"defined(__CUDACC__)", true}},
                               {{"defined(__NVCC__)", true}},
                               {{"__CUDACC__", true}}}))
        Result.reject(Why::SharedWithOtherPlatform, Name);
  }

  /// A host unit that meets `__device__` as it stands has CUDA's headers.
  bool mayLackCuda(FileId Main, Place Function) const {
    if (isCuda(All.Files[Main].Kind) || llvm::binary_search(Of.Units, Main))
      return mayBeBuiltForCpu(All, Main);
    return !alwaysHas(Function, {"__global__", "__device__"}) ||
           !All.macrosNamed(All.Files.closure(Main), "__device__").empty();
  }

  void checkLaunch(Threading::List &List) {
    const Place Kernel = List.Function;
    const Lexed &Code = All[Kernel.File];
    if (const Scope *Around = Code.enclosing(Kernel.Token, Scope::Function);
        Around && headMayHave(All, Covered, {Kernel.File, Around->Name},
                              {"__global__", "__device__"}))
      Result.reject(Why::LaunchedFromDevice, Kernel, List.Key);
    if (StringRef(List.Variable).starts_with("::") &&
        variesByBranch({"namespace"}))
      Result.reject(Why::SeveralNamespaces, Kernel);
    forEachWord(std::string(List.Stream), [&](StringRef Word) {
      if (All.macrosNamed(Covered, Word).size() > 1 || hasTypeByBranch(Word))
        List.Stream.clear();
    });
  }

  /// Then an operator on it may be built in here, and the project's elsewhere.
  bool hasTypeByBranch(StringRef Name) const {
    std::map<std::pair<FileId, unsigned>, StringRef> TypeInScope;
    return llvm::any_of(All.occurrences(Covered, Name), [&](Place At) {
      const Lexed &Code = All[At.File];
      const StringRef Type = Code.text(Code.prev(At.Token));
      return Code.isCode(At.Token) && Code.followsType(At.Token) &&
             !Code[At.Token].Bracket &&
             TypeInScope.try_emplace({At.File, Code[At.Token].Scope}, Type)
                     .first->second != Type;
    });
  }

  const Sources &All;
  const Cluster &Of;
  Verdict &Result;
  std::vector<FileId> Covered;
};

} // namespace

void fitToOtherBuilds(const Sources &All, const Cluster &Of, Threading &Threads,
                      Verdict &Result) {
  OtherBuilds Others(All, Of, Result);
  std::set<StringRef> Kernels;
  for (auto &[Open, List] : Threads.Lists) {
    Others.checkList(Open, List);
    if (List.Is == Threading::List::Launch && Kernels.insert(List.Key).second)
      Others.checkUnseenHeaders(List.Key, /*IsKernel=*/true);
    if (List.isDeclaration() && !Threads.IsTyped)
      Others.checkLinkedTwins(List.Function);
  }
  if (!Threads.Lists.empty())
    Others.checkUnseenHeaders(Of.Name, /*IsKernel=*/false);
}

} // namespace texmigrate
