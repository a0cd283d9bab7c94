#include "Plan/Linkage.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace texmigrate {
namespace {

class MergeSearch {
public:
  MergeSearch(Sources &All, const Texture &Of, std::vector<FileId> Within, LinkageFixes &Result)
      : All(All), Of(Of), Within(std::move(Within)), Result(Result) {}

  void run(std::vector<Place> Pending) {
    while (!Pending.empty()) {
      const Place At = Pending.back();
      Pending.pop_back();
      if (cudaUnits(All, At.File).size() < 2)
        continue;
      const Lexed &Code = All[At.File];
      const Scope *Function = Code.enclosing(At.Token, Scope::Function);
      const Directive *Macro = Code.macroAround(At.Token);
      const Place User{At.File, Function ? Function->Name : Macro ? Macro->Argument : 0};
      if (!User || !Visited.insert(User).second)
        continue;
      if (Function)
        consider(At.File, *Function);
      if (!Code.is(User.Token, "operator"))
        for (const Place Use : All.occurrences(Within, All.text(User)))
          if (!All[Use.File].followsType(Use.Token) && All[Use.File].isAny(All[Use.File].prev(Use.Token), {".", "->"}) <= isMethod(User))
            Pending.push_back(Use);
    }
  }

  static SmallVector<FileId> cudaUnits(Sources &All, FileId File) {
    return llvm::filter_to_vector(All.Files.unitsOf(File), [&](FileId F) { return All.Files[F].Kind == FileKind::Cuda; });
  }

private:
  bool isMethod(Place Name) {
    const Lexed &Code = All[Name.File];
    return Code.scopeOf(Name.Token).Is == Scope::Class || Code.isMemberOrQualified(Name.Token);
  }

  void consider(FileId File, const Scope &Function) {
    const Lexed &Code = All[File];
    const Place Name{File, Function.Name};
    const bool IsMethod = isMethod(Name);
    const bool IsMerged = Code.scopeOf(Function.Name).Is == Scope::Class ||
                          Code.headHas(Function, {"inline", "template", "__inline__", "__inline"});
    // Without -rdc device functions are not linked, and with it they are nearly always inlined.
    if (!IsMerged || Code.inUnnamedNamespace(Function.Name) || (!IsMethod && Code.headHas(Function, {"static"})) ||
        Code.headHas(Function, {"__device__", "__forceinline__"}))
      return;

    const std::vector<Place> Namesakes = All.occurrences(Within, All.text(Name));
    const bool IsOnlyDeclaration = llvm::none_of(Namesakes, [&](Place At) {
      return At != Name && All[At.File].followsType(At.Token) && !All[At.File].enclosing(At.Token, Scope::Function) &&
             (!definitionAt(All[At.File], At.Token) || All[At.File].is(All[At.File].next(At.Token), "<"));
    });
    const bool HasOwnState = llvm::any_of(llvm::seq(Function.Open, std::max(Function.Open, Function.Close)), [&](TokenId T) {
      return Code.is(T, "static") && !Code.isAny(Code.next(T), {"const", "constexpr", "__shared__"});
    });
    if (const TokenId Head = staticPosition(Code, Function);
        Head && !IsMethod && IsOnlyDeclaration && !HasOwnState && All.Files[File].Editable) {
      Result.MakeStatic.insert({File, Head});
      return;
    }
    // Copies only meet if two units use the function.
    std::set<FileId> Users;
    for (const Place At : Namesakes)
      if (At.File != File && !All[At.File].followsType(At.Token))
        for (const FileId Main : cudaUnits(All, At.File))
          Users.insert(Main);
    if (Users.size() > 1)
      Result.Unfixable.push_back(All.diagnose(Name, code::MergedInline, Severity::Warning,
                                              "each unit has its own '" + Of.Name + "', but the linker keeps one copy of '" +
                                                  All.text(Name) + "', which uses it; put it in an unnamed namespace"));
  }

  /// 0 for an explicit specialization, which cannot be static.
  static TokenId staticPosition(const Lexed &Code, const Scope &Function) {
    TokenId First = 0;
    for (TokenId T = Function.Head; T && T < Function.Name; T = Code.next(T)) {
      if (Code.isAny(T, {"extern", "friend"}) || (Code.is(T, "template") && Code.is(Code.next(Code.next(T)), ">")))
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
  std::set<Place> Visited;
};

} // namespace

void findMergedFunctions(Sources &All, const Survey &Found, const Texture &Of, ArrayRef<Place> Mentions, LinkageFixes &Result) {
  const Declaration &First = Found.first(Of);
  const bool IsShared = llvm::any_of(Of.Declarations, [&](unsigned I) { return Found.Declarations[I].IsExtern; });
  if (First.Lives <= Storage::ThreadLocal && !IsShared && MergeSearch::cudaUnits(All, First.File).size() > 1)
    MergeSearch(All, Of, filesSeeing(All, Found, Of), Result).run(Mentions.vec());
}

} // namespace texmigrate
