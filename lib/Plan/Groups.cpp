#include "Plan/Groups.h"
#include "Scan/ClassShape.h"
#include "Scan/Signatures.h"
#include "llvm/ADT/IntEqClasses.h"

namespace texmigrate {
namespace {

/// False where a static member's name is its definition, or plainly something
/// else's: a function's, or one that no lookup in its class could find.
bool mayUseStaticMember(const Lexed &Code, TokenId Name, StringRef Class) {
  if (memberDefinitionAt(Code, Name) || Code.isAny(Code.next(Name), {"(", "<"}))
    return false;
  if (Code.isMemberOrQualified(Name) || Code[Name].Directive ||
      isInClass(Code, Name, Class))
    return true;
  const Scope *Function = Code.enclosing(Name, Scope::Function);
  for (const Scope *Around = Code.enclosing(Name, Scope::Class); Around;
       Around = Code.enclosing(Around->Open, Scope::Class))
    if (Code.headHas(*Around, {":"}))
      return true;
  return Function ? Code.qualifierOf(Function->Name) ||
                        Code.is(Function->Name - 1, "~")
                  : !declaresVariable(Code, Name);
}

class Grouper {
public:
  Grouper(const Sources &All, const Survey &Found)
      : All(All), Found(Found),
        Same(Found.Sites.size() + Found.Textures.size()),
        IsShared(Found.Sites.size(), true) {
    for (const auto &[Index, Next] : llvm::enumerate(Found.Sites)) {
      SiteAt[Next.At] = Index;
      if (Next.is(ApiKind::Call))
        RuntimeHosts.insert(Next.At.File);
      if (Next.is(ApiKind::DriverCall))
        DriverHosts.push_back(Next.At.File);
    }
    sortUnique(DriverHosts);
  }

  Grouping run() {
    joinAliases();
    for (const auto &[Index, Next] : llvm::enumerate(Found.Textures))
      Result.Uses.push_back(joinUses(Found.Sites.size() + Index, Next));
    joinShared();
    Same.compress();
    Result.Groups.resize(Same.getNumClasses());
    for (const unsigned Index : llvm::seq(Found.Sites.size()))
      Result.Groups[Same[Index]].Sites.push_back(Index);
    for (const unsigned Index : llvm::seq(Found.Textures.size())) {
      Result.Uses[Index].Group = Same[Found.Sites.size() + Index];
      Result.Groups[Result.Uses[Index].Group].Textures.push_back(Index);
    }
    Result.IsShared = std::move(IsShared);
    return std::move(Result);
  }

private:
  /// Ties a site to the one thing that it belongs to.
  void own(unsigned Owner, Place At) {
    if (const auto Known = SiteAt.find(At); Known != SiteAt.end()) {
      Same.join(Owner, Known->second);
      IsShared.reset(Known->second);
    }
  }

  void joinAliases() {
    for (const TypeUse &Use : Found.Types)
      if (!Use.Converted)
        for (const unsigned Index : Use.Aliases)
          own(SiteAt.at(Use.At), Found.Types[Found.Aliases[Index].Type].At);
  }

  /// In `a = b`, `swap(a, b)` or `first ? &a : &b`, the types have to match.
  void joinOperands(unsigned Node, Place At) {
    const Lexed &Code = All[At.File];
    if (Code.scopeOf(At.Token).holdsGlobals() ||
        isInDeviceCode(Code, At.Token) ||
        Code.isAny(Code.next(At.Token), {".", "->", "("}) ||
        Code.followsType(At.Token))
      return;
    const Place Expression{At.File, Code.statementStart(At.Token)};
    Same.join(InExpression.try_emplace(Expression, Node).first->second, Node);
  }

  TextureUses joinUses(unsigned Node, const Texture &Of) {
    TextureUses Uses;
    for (const unsigned Index : Of.Declarations)
      own(Node, Found.Types[Found.Declarations[Index].Type].At);
    const std::vector<FileId> Within = filesSeeing(All, Found, Of);
    Uses.Mentions = mentionsOf(All, Found, Of, Within);
    Uses.Used = usageOf(All, Found, Of);
    const Declaration &First = Found.first(Of);
    const Lexed &Home = All[First.File];
    for (const Place At : Uses.Mentions) {
      const Use Seen = classifyUse(All[At.File], At.Token);
      Uses.Escapes |=
          Seen.Is == Use::Escape &&
          (First.Lives != Storage::StaticMember ||
           mayUseStaticMember(All[At.File], At.Token,
                              Home.text(Home.scopeOf(First.Name.First).Name)));
      if (Seen.Is == Use::Escape)
        joinOperands(Node, At);
      if (const TokenRange Definition =
              memberDefinitionAt(All[At.File], At.Token))
        for (const TokenId T : llvm::seq(Definition.First, At.Token))
          own(Node, {At.File, T});
      // A call that may go through the project's own function or macro hands
      // the texture on.
      if (Seen.Is == Use::Call) {
        const auto Known = SiteAt.find({At.File, Seen.Callee});
        Uses.Escapes |=
            Known == SiteAt.end() || Found.Sites[Known->second].MayBeOwn;
        own(Node, {At.File, Seen.Callee});
      }
    }
    Uses.MayBePasted = All.pastes(Within).canMake(Of.Name);
    Uses.Escapes |= First.InMacro || Uses.MayBePasted;
    Uses.NamedByDriverHost =
        !DriverHosts.empty() &&
        llvm::any_of(All.filesMentioning(Of.Name), [&](FileId File) {
          return isCFamily(All.Files[File].Kind) &&
                 !All.occurrences(File, "\"" + Of.Name + "\"").empty() &&
                 (llvm::binary_search(DriverHosts, File) ||
                  !llvm::binary_search(Within, File));
        });
    Uses.HasRuntimeHost = llvm::any_of(Within, [&](FileId File) {
      return All.hasLaunches(File) || RuntimeHosts.contains(File);
    });
    Uses.InModule = !Uses.Used.Bound || !Uses.HasRuntimeHost;
    return Uses;
  }

  /// Which wrapper a texture escapes to is not known, so it is tied to all that
  /// it can see.
  void joinShared() {
    std::map<FileId, unsigned> InUnit;
    std::optional<unsigned> Untyped, Driver;
    bool LooksUpByAddress = false;
    for (const unsigned Index : IsShared.set_bits()) {
      const Site &Next = Found.Sites[Index];
      const ApiKind Kind = Next.Name ? Next.Name->Kind : ApiKind::Template;
      if (Kind == ApiKind::DriverCall)
        Same.join(Driver ? *Driver : Driver.emplace(Index), Index);
      if (Kind == ApiKind::DriverCall || Kind == ApiKind::Header)
        continue;
      // Untyped pointers cross between units that share no header.
      if (Kind == ApiKind::Struct)
        Same.join(Untyped ? *Untyped : Untyped.emplace(Index), Index);
      LooksUpByAddress |= All.text(Next.At).starts_with("cudaGet") &&
                          All.text(Next.At).ends_with("Reference");
      for (const FileId Main : All.Files.unitsOf(Next.At.File))
        Same.join(InUnit.try_emplace(Main, Index).first->second, Index);
    }
    for (const auto &[Index, Uses] : llvm::enumerate(Result.Uses)) {
      const unsigned Node = Found.Sites.size() + Index;
      if (Driver && Uses.InModule)
        Same.join(*Driver, Node);
      if (!Uses.Escapes)
        continue;
      if (Untyped && LooksUpByAddress)
        Same.join(*Untyped, Node);
      for (const unsigned Declared : Found.Textures[Index].Declarations)
        for (const FileId Main :
             All.Files.unitsOf(Found.Declarations[Declared].File))
          if (const auto Known = InUnit.find(Main); Known != InUnit.end())
            Same.join(Known->second, Node);
    }
  }

  const Sources &All;
  const Survey &Found;
  llvm::IntEqClasses Same; ///< Sites, then textures.
  llvm::BitVector IsShared;
  std::map<Place, unsigned> SiteAt;
  std::map<Place, unsigned> InExpression; ///< A texture, by the first token.
  std::vector<FileId> DriverHosts;
  std::set<FileId> RuntimeHosts;
  Grouping Result;
};

} // namespace

Grouping groupSites(const Sources &All, const Survey &Found) {
  return Grouper(All, Found).run();
}

} // namespace texmigrate
