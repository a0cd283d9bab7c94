#include "Plan/Linkage.h"
#include "Support/Limits.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace texmigrate {
namespace {

class MergeSearch {
public:
  MergeSearch(Sources &All, const Texture &Of, std::vector<FileId> Within,
              LinkageFixes &Result)
      : All(All), Of(Of), Within(std::move(Within)), Result(Result) {}

  void run(ArrayRef<Place> Mentions) {
    for (const Place At : Mentions)
      unitsReaching(At, 0);
  }

  static SmallVector<FileId> cudaUnits(Sources &All, FileId File) {
    return llvm::filter_to_vector(All.Files.unitsOf(File), [&](FileId F) {
      return All.Files[F].Kind == FileKind::Cuda;
    });
  }

private:
  /// Empty for a free function.
  static StringRef classOf(const Lexed &Code, TokenId Name) {
    if (Code.scopeOf(Name).Is == Scope::Class)
      return Code.text(Code.scopeOf(Name).Name);
    if (Code.is(Code.prev(Name), "~"))
      return Code.text(Name);
    return Code.text(Code.qualifierOf(Name));
  }

  /// Up to two of the units whose own code leads to a token. Copies of a
  /// function only meet if there are two.
  std::set<FileId> unitsReaching(Place At, unsigned Depth) {
    const SmallVector<FileId> Units = cudaUnits(All, At.File);
    if (Units.size() < 2)
      return {Units.begin(), Units.end()};
    const Lexed &Code = All[At.File];
    const Scope *Function = Code.enclosing(At.Token, Scope::Function);
    const Directive *Macro = Code.macroAround(At.Token);
    const Place User{At.File, Macro      ? Macro->Argument
                              : Function ? Function->Name
                                         : 0};
    const auto [Known, IsNew] = Reached.try_emplace(User);
    if (!User || !IsNew || Depth > limits::Nesting)
      return Known->second;

    const StringRef Class = Macro ? "" : classOf(Code, User.Token);
    std::set<FileId> Result;
    for (const Place Use : All.occurrences(
             Within,
             Code.is(User.Token, "operator") ? Class : All.text(User))) {
      const Lexed &Other = All[Use.File];
      const bool CanMean =
          Class.empty() ? !Other.isAny(Other.prev(Use.Token), {".", "->"})
                        : All.mayMention(Use.File, Class);
      if (CanMean && !Other.followsType(Use.Token) &&
          (Macro || sees(Use.File, At.File)))
        Result.merge(unitsReaching(Use, Depth + 1));
    }
    if (Result.size() > 2)
      Result.erase(std::next(Result.begin(), 2), Result.end());
    if (!Macro && Result.size() > 1)
      consider(At.File, *Function);
    return Known->second = Result;
  }

  bool sees(FileId User, FileId Defining) {
    return llvm::binary_search(All.Files.closure(User), Defining) ||
           llvm::any_of(All.Files.includers(User), [&](FileId From) {
             return llvm::is_contained(All.Files.includers(Defining), From) &&
                    All.Files[User].Interesting;
           });
  }

  void consider(FileId File, const Scope &Function) {
    const Lexed &Code = All[File];
    const Place Name{File, Function.Name};
    const bool IsMethod = !classOf(Code, Function.Name).empty();
    const bool IsMerged = Code.scopeOf(Function.Name).Is == Scope::Class ||
                          Code.headHas(Function, {"inline", "template",
                                                  "__inline__", "__inline"});
    // Without -rdc device functions are not linked, and with it they are nearly
    // always inlined.
    if (!IsMerged || Code.inUnnamedNamespace(Function.Name) ||
        (!IsMethod && Code.headHas(Function, {"static"})) ||
        Code.headHas(Function, {"__device__", "__forceinline__"}))
      return;

    const std::vector<Place> Namesakes =
        All.occurrences(Within, All.text(Name));
    const bool IsOnlyDeclaration = llvm::none_of(Namesakes, [&](Place At) {
      return At != Name && All[At.File].followsType(At.Token) &&
             !All[At.File].enclosing(At.Token, Scope::Function) &&
             (!definitionAt(All[At.File], At.Token) ||
              All[At.File].is(All[At.File].next(At.Token), "<"));
    });
    const bool HasOwnState = llvm::any_of(
        llvm::seq(Function.Open, std::max(Function.Open, Function.Close)),
        [&](TokenId T) {
          return Code.is(T, "static") &&
                 !Code.isAny(Code.next(T),
                             {"const", "constexpr", "__shared__"});
        });
    if (const TokenId Head = staticPosition(Code, Function);
        Head && !IsMethod && IsOnlyDeclaration && !HasOwnState &&
        All.Files[File].Editable) {
      Result.MakeStatic.insert({File, Head});
      return;
    }
    if (Result.Reported.insert(Name).second)
      Result.Unfixable.push_back(All.diagnose(
          Name, code::MergedInline, Severity::Warning,
          "each unit has its own '" + Of.Name +
              "', but the linker keeps one copy of '" + All.text(Name) +
              "', which uses it; put it in an unnamed namespace"));
  }

  /// 0 for an explicit specialization, which cannot be static.
  static TokenId staticPosition(const Lexed &Code, const Scope &Function) {
    TokenId First = 0;
    for (TokenId T = Function.Head; T && T < Function.Name; T = Code.next(T)) {
      if (Code.isAny(T, {"extern", "friend"}) ||
          (Code.is(T, "template") && Code.is(Code.next(Code.next(T)), ">")))
        return 0;
      if (Code.is(T, "template"))
        First = Code.next(T = Code.closingAngle(Code.next(T)));
      else if (!First && Code.isAny(T, {"inline", "__inline__", "__inline"}))
        First = T;
    }
    return First;
  }

  Sources &All;
  const Texture &Of;
  const std::vector<FileId> Within;
  LinkageFixes &Result;
  std::map<Place, std::set<FileId>> Reached;
};

} // namespace

void findMergedFunctions(Sources &All, const Survey &Found, const Texture &Of,
                         ArrayRef<Place> Mentions, LinkageFixes &Result) {
  const Declaration &First = Found.first(Of);
  const bool IsShared = llvm::any_of(Of.Declarations, [&](unsigned I) {
    return Found.Declarations[I].IsExtern;
  });
  if (First.Lives <= Storage::ThreadLocal && !IsShared &&
      MergeSearch::cudaUnits(All, First.File).size() > 1)
    MergeSearch(All, Of, filesSeeing(All, Found, Of), Result).run(Mentions);
}

UnitCopies planUnitCopies(Sources &All, const Survey &Found, const Texture &Of,
                          ArrayRef<Place> Mentions) {
  std::map<FileId, unsigned> Externs;
  std::vector<FileId> Defining, Binding;
  for (const unsigned Index : Of.Declarations) {
    const Declaration &Next = Found.Declarations[Index];
    const Lexed &Code = All[Next.File];
    if (Next.Lives != Storage::Global || Next.InMacro || Next.IsArray ||
        Next.Initializer || Next.Separator ||
        !Code.is(Code.next(Next.Last), ";") ||
        Next.Name.First != Next.Name.Last ||
        Code.enclosing(Next.Head, Scope::Linkage) ||
        Next.IsExtern !=
            (Code.is(Next.Head, "extern") && Code.isName(Code.next(Next.Head))))
      return {};
    for (const FileId Main : All.Files.unitsOf(Next.File)) {
      if (All.Files.project().flagsFor(All.Files[Main].Path).Relocatable ||
          (Next.IsExtern && ++Externs[Main] > 1))
        return {};
      if (!Next.IsExtern)
        Defining.push_back(Main);
    }
  }
  for (const Place At : Mentions)
    if (!isInDeviceCode(All[At.File], At.Token) &&
        classifyUse(All[At.File], At.Token).Is != Use::Fetch)
      llvm::append_range(Binding, All.Files.unitsOf(At.File));
  sortUnique(Binding);
  if (Externs.empty() || Defining.size() != 1 || Binding.size() != 1)
    return {};
  return {true, Externs.contains(Defining.front())};
}

} // namespace texmigrate
