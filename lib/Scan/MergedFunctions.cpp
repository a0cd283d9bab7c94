#include "Scan/MergedFunctions.h"
#include "Scan/ConvertedCode.h"
#include "Support/Limits.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace texmigrate {

static SmallVector<FileId> cudaUnitsOf(const Sources &All, FileId File) {
  return llvm::filter_to_vector(All.Files.unitsOf(File), [&](FileId Main) {
    return All.Files[Main].Kind == FileKind::Cuda;
  });
}

/// Empty for a free function.
static StringRef classOf(const Lexed &Code, TokenId Name) {
  if (Code.scopeOf(Name).Is == Scope::Class)
    return Code.text(Code.scopeOf(Name).Name);
  if (Code.is(Code.prev(Name), "~"))
    return Code.text(Name);
  return Code.text(Code.qualifierOf(Name));
}

static bool isMergedByLinker(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  auto Has = [&](std::initializer_list<StringRef> Words) {
    return headMayHave(All, All.companions(Name.File), Name, Words);
  };
  // Without -rdc device functions are not linked, and with it they are nearly
  // always inlined.
  return (Code.scopeOf(Name.Token).Is == Scope::Class ||
          Has({"inline", "template", "__inline__", "__inline"})) &&
         !Code.inUnnamedNamespace(Name.Token) &&
         !(classOf(Code, Name.Token).empty() && Has({"static"})) &&
         !Has({"__device__", "__forceinline__"});
}

namespace {

/// Follows uses of a texture up through their callers, to the units whose own
/// code leads to them.
class CallerSearch {
public:
  CallerSearch(const Sources &All, ArrayRef<FileId> Within)
      : All(All), Within(Within) {}

  void addUse(Place At) { Units.merge(unitsReaching(At, 0)); }

  std::set<FileId> Units;
  std::set<Place>
      Merged; ///< Functions on the way whose copies from two units meet.

private:
  std::set<FileId> unitsReaching(Place At, unsigned Depth) {
    const SmallVector<FileId> Compiling = cudaUnitsOf(All, At.File);
    const Lexed &Code = All[At.File];
    const Scope *Function = Code.enclosing(At.Token, Scope::Function);
    const Directive *Macro = Code.macroAround(At.Token);
    if (Compiling.size() < 2 || (!Macro && !Function))
      return {Compiling.begin(), Compiling.end()};
    const Place User{At.File, Macro ? Macro->Argument : Function->Name};
    const auto [Known, IsNew] = Reached.try_emplace(User);
    if (!IsNew || Depth > limits::Nesting)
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
      if (CanMean && Other.isCode(Use.Token) && !Other.followsType(Use.Token) &&
          (Macro || sees(Use.File, At.File)))
        Result.merge(unitsReaching(Use, Depth + 1));
    }
    if (!Macro && Result.size() > 1 && isMergedByLinker(All, User))
      Merged.insert(User);
    return Known->second = Result;
  }

  bool sees(FileId User, FileId Defining) const {
    return llvm::binary_search(All.Files.closure(User), Defining) ||
           llvm::any_of(All.Files.includers(User), [&](FileId From) {
             return llvm::is_contained(All.Files.includers(Defining), From) &&
                    All.Files[User].Interesting;
           });
  }

  const Sources &All;
  const ArrayRef<FileId> Within;
  std::map<Place, std::set<FileId>> Reached;
};

} // namespace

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

/// 0 if `static` would not compile, or would give each unit its own state.
static TokenId whereStaticGoes(const Sources &All, ArrayRef<FileId> Within,
                               Place Name) {
  const Lexed &Code = All[Name.File];
  const Scope *Function = definitionAt(Code, Name.Token);
  if (!Function || !classOf(Code, Name.Token).empty() ||
      !All.Files[Name.File].Editable)
    return 0;
  for (const Place At : All.occurrences(Within, All.text(Name))) {
    const Lexed &Other = All[At.File];
    if (At != Name && Other.followsType(At.Token) &&
        !Other.enclosing(At.Token, Scope::Function) &&
        (!definitionAt(Other, At.Token) || Other.is(Other.next(At.Token), "<")))
      return 0;
  }
  for (TokenId T = Function->Open; T < Function->Close; ++T)
    if (Code.is(T, "static") &&
        !Code.isAny(Code.next(T), {"const", "constexpr", "__shared__"}))
      return 0;
  return staticPosition(Code, *Function);
}

std::vector<MergedFunction> findMergedFunctions(const Sources &All,
                                                const Survey &Found,
                                                const Texture &Of) {
  const Declaration &First = Found.first(Of);
  if (First.isMember() || Found.mayBeExtern(Of) ||
      cudaUnitsOf(All, First.File).size() < 2)
    return {};
  const std::vector<FileId> Within = ownFilesSeeing(All, Found, Of);
  CallerSearch Binds(All, Within), Reads(All, Within);
  for (const Place At : mentionsOf(All, Found, Of, Within)) {
    const Lexed &Code = All[At.File];
    const bool IsRead = classifyUse(Code, At.Token).Is == Use::Fetch ||
                        isInDeviceCode(Code, At.Token) ||
                        Code.is(Code.next(Code.next(At.Token)), "object");
    // Converted code also names it in registrations and parameter lists.
    const bool IsParameter = Code[At.Token].Bracket &&
                             !Code.enclosing(At.Token, Scope::Function) &&
                             !Code.macroAround(At.Token);
    if (!IsParameter || !Found.isConverted(First))
      (IsRead ? Reads : Binds).addUse(At);
  }
  if (Binds.Units.empty() || Reads.Units.empty())
    return {};
  // Otherwise the program may count on the merging, to bind in one unit what
  // another reads.
  const bool EachUnitStandsAlone = Binds.Units == Reads.Units;
  std::set<Place> Names = Binds.Merged;
  Names.insert(Reads.Merged.begin(), Reads.Merged.end());
  std::vector<MergedFunction> Result;
  for (const Place Name : Names) {
    const TokenId Head =
        EachUnitStandsAlone ? whereStaticGoes(All, Within, Name) : 0;
    // One that both binds and reads stays with one unit's texture, whichever
    // that is.
    if (Head || !EachUnitStandsAlone || !Binds.Merged.contains(Name) ||
        !Reads.Merged.contains(Name))
      Result.push_back({Name, Head});
  }
  return Result;
}

} // namespace texmigrate
