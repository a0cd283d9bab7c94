#include "Scan/Findings.h"
#include "Scan/ConvertedCode.h"
#include "Scan/MergedFunctions.h"
#include "Scan/Suppressions.h"
#include "Scan/Uses.h"

namespace texmigrate {
namespace {

/// Decides whether a fetch reads a reference, an object or a converted texture.
class FetchJudge {
public:
  FetchJudge(Sources &All, const Survey &Found) : All(All), Found(Found) {
    for (const Declaration &Next : Found.Declarations)
      TypesOfName[All.text(Next.place())].emplace(Next.place(), Next.Type);
    for (const TypedName &Next : Found.TypedNames)
      TypesOfName[All.text(Next.At)].emplace(Next.At, Next.Type);
    for (const TypeUse &Type : Found.Types) {
      UsesShim |= Type.Converted;
      if (!Type.Converted && !Type.OnlyForOldCuda)
        LegacyFiles.insert(Type.At.File);
    }
  }

  /// Nothing if the fetch is fine.
  std::optional<Severity> judge(Place At) {
    const Lexed &Code = All[At.File];
    const Api &Name = *findApi(Code.text(At.Token));
    const TokenRange Operand = operandOf(Code, At.Token, Name);
    if (!Operand || Code.is(Operand.First, "&"))
      return std::nullopt;
    TokenId Last = Operand.Last;
    while (Code.isAny(Last, {")", "]"}) && Code[Last].Bracket > Operand.First)
      Last = Code.prev(Code[Last].Bracket);
    const Severity Level =
        Found.Guards->isOnlyForOldCuda(At) ? Severity::Note : Severity::Error;
    if (const std::optional<const TypeUse *> Type = typeOf({At.File, Last})) {
      if (!*Type || (*Type)->Converted)
        return std::nullopt;
      return (*Type)->OnlyForOldCuda ? Severity::Note : Level;
    }
    // An object's fetch has to name the texel type, or take a pointer for the
    // result.
    if (Name.Kind == ApiKind::SurfaceAccess ||
        Code.is(Code.next(At.Token), "<"))
      return std::nullopt;
    const CallSyntax Call = callAfter(Code, At.Token).value_or(CallSyntax());
    const size_t Count = Code.items(Call.Open, Call.Close).size();
    if ((Count > Name.Arguments && !Code.is(At.Token, "tex2Dgather")) ||
        isOverloadedByHelper(At))
      return std::nullopt;
    if (seesLegacyType(At.File) ||
        (!UsesShim && Found.Types.empty() && Count == Name.Arguments &&
         !Code.macroAround(At.Token) && isCuda(All.Files[At.File].Kind) &&
         !All.mayMention(At.File, "cudaTextureObject_t")))
      return Level;
    return std::nullopt;
  }

private:
  /// Null for a texture object, and nothing for a name that was not seen
  /// declared.
  std::optional<const TypeUse *> typeOf(Place Name) {
    const Lexed &Code = All[Name.File];
    const auto Known = TypesOfName.find(Code.text(Name.Token));
    if (Known == TypesOfName.end() || Code.isMacroParameter(Name.Token))
      return std::nullopt;
    const std::map<Place, unsigned> &Declared = Known->second;
    const auto After = Declared.lower_bound(Name);
    const TokenId Nearest =
        After != Declared.begin() && std::prev(After)->first.File == Name.File
            ? std::prev(After)->first.Token
            : 0;
    const Scope *Function = Code.enclosing(Name.Token, Scope::Function);
    const std::set<TokenId> &Objects = objectsNamed(Name);
    if (const auto Object = Objects.lower_bound(
            std::max(Nearest, Function ? Function->Head : 0));
        Object != Objects.end() && *Object < Name.Token)
      return nullptr;
    if (Nearest)
      return &Found.Types[std::prev(After)->second];
    for (const auto &[At, Type] : Declared)
      if (llvm::binary_search(All.companions(Name.File), At.File))
        return &Found.Types[Type];
    return std::nullopt;
  }

  /// Where the file declares a texture object of this name.
  const std::set<TokenId> &objectsNamed(Place Name) {
    const Lexed &Code = All[Name.File];
    const auto [Known, IsNew] =
        ObjectsByName.try_emplace({Name.File, Code.text(Name.Token)});
    if (IsNew)
      for (const TokenId T : All.occurrences(Name.File, Code.text(Name.Token)))
        if (isPlainHandle(Code, Code.prev(T)))
          Known->second.insert(T);
    return Known->second;
  }

  /// Output without the shim brings a header with fetches for its own types.
  /// One that the conversion has just made is not in the tree yet.
  bool isOverloadedByHelper(Place Fetch) const {
    const ArrayRef<FileId> Around = All.companions(Fetch.File);
    const std::vector<Place> Helper = All.occurrences(Around, "BoundCudaSlot");
    return Helper.empty()
               ? !All.occurrences(Around, "BoundCudaTexture").empty()
               : !All.occurrences(Helper.front().File, All.text(Fetch)).empty();
  }

  bool seesLegacyType(FileId File) {
    return !LegacyFiles.empty() &&
           (LegacyFiles.contains(File) ||
            llvm::any_of(All.companions(File),
                         [&](FileId F) { return LegacyFiles.contains(F); }));
  }

  Sources &All;
  const Survey &Found;
  llvm::StringMap<std::map<Place, unsigned>> TypesOfName;
  std::map<std::pair<FileId, StringRef>, std::set<TokenId>> ObjectsByName;
  std::set<FileId> LegacyFiles;
  bool UsesShim = false;
};

} // namespace

static Severity levelOf(bool OnlyForOldCuda) {
  return OnlyForOldCuda ? Severity::Note : Severity::Error;
}

static Diagnostic describeSite(Sources &All, const Site &Next) {
  const Lexed &Code = All[Next.At.File];
  const std::string Quoted = ("'" + Code.text(Next.At.Token) + "'").str();
  auto Say = [&](StringRef Id, const Twine &Message) {
    return All.diagnose(Next.At, Id, levelOf(Next.OnlyForOldCuda), Message);
  };
  if (!Next.Name)
    return Say(code::Type, Quoted + " stands for a reference type, which CUDA "
                                    "12 removed; use an object");
  if (Next.Name->Kind == ApiKind::Header)
    return Say(
        code::Header,
        "CUDA 13 deleted '" +
            includedName(Code, Code.Directives[Code[Next.At.Token].Directive]) +
            "'; include cuda_runtime.h instead");
  if (Next.Name->Kind == ApiKind::DriverCall)
    return Say(code::DriverCall,
               Quoted + " needs a reference, which no CUDA 12 kernel can "
                        "declare; use an object");
  if (Next.Name->Kind == ApiKind::Call)
    return Say(code::Call, "CUDA 12 removed " + Quoted +
                               "; create an object and pass it to the kernel");
  return Say(code::Type,
             "CUDA 12 removed the type " + Quoted + "; use an object");
}

/// The hazard outlives the conversion, so it is reported for as long as it is
/// there.
static void addMergedFunctions(const Sources &All, const Survey &Found,
                               std::vector<Diagnostic> &Result) {
  std::set<Place> Reported;
  for (const Texture &Next : Found.ConvertedTextures)
    for (const MergedFunction &Function : findMergedFunctions(All, Found, Next))
      if (Reported.insert(Function.Name).second)
        Result.push_back(
            All.diagnose(Function.Name, code::MergedInline, Severity::Warning,
                         "each unit has its own '" + Next.Name +
                             "', but the linker keeps one copy of '" +
                             All.text(Function.Name) +
                             "', which uses it; put it in an unnamed "
                             "namespace, or make the texture extern"));
}

std::vector<Diagnostic> listFindings(Sources &All, const Survey &Found) {
  std::vector<Diagnostic> Result = Found.Foreign;
  std::set<Place> Declaring;
  PasteShapes Shapes(All);
  const bool LookedUp = !Found.Lookups.empty() ||
                        !Found.BoundByScripts.empty() || Found.HasDriverCalls;
  for (const Texture &Next : Found.Textures) {
    for (const unsigned Index : Next.Declarations) {
      const Declaration &Declared = Found.Declarations[Index];
      const TypeUse &Type = Found.Types[Declared.Type];
      Declaring.insert(Type.At);
      const StringRef Kind = Type.IsSurface ? "surface" : "texture";
      const Lexed &Code = All[Declared.File];
      const unsigned Start =
          Code[Declared.Separator ? Declared.Name.First : Type.At.Token].Offset;
      Result.push_back(All.diagnose(
          Declared.File, Start, Code.end(Declared.Name.Last) - Start,
          code::Declaration, levelOf(Type.OnlyForOldCuda),
          "'" + Next.Name + "' is a " + Kind +
              " reference, which CUDA 12 removed; use a " + Kind + " object"));
    }
    // A file that is checked alone says nothing about the rest of its program.
    const Declaration &First = Found.first(Next);
    if (!All.Files[First.File].Selected ||
        All.Files.project().namesFile(All.Files[First.File].Path))
      continue;
    const Usage Used = usageOf(All, Found, Next, &Shapes);
    if (!Used.Read)
      Result.push_back(All.diagnose(
          First.place(), code::NeverRead, Severity::Note,
          "no kernel uses '" + Next.Name + "'; it may be left over"));
    else if (!Used.Bound && !LookedUp)
      Result.push_back(All.diagnose(
          First.place(), code::NeverBound, Severity::Note,
          "nothing here binds '" + Next.Name + "', so kernels read zeroes"));
  }
  addMergedFunctions(All, Found, Result);
  const bool IsInUse = isInUse(All, Found);
  for (const Site &Next : Found.Sites)
    if (IsInUse && !Declaring.contains(Next.At))
      Result.push_back(describeSite(All, Next));
  FetchJudge Judge(All, Found);
  for (const Place At : Found.Fetches)
    if (const std::optional<Severity> Level = Judge.judge(At))
      Result.push_back(All.diagnose(At, code::Fetch, *Level,
                                    "CUDA 12 removed '" + All.text(At) +
                                        "' on a reference; pass it an object"));

  // A comment on a macro's definition covers its uses.
  applySuppressions(All, Result);
  addMacroUses(All, Found, Result);
  llvm::erase_if(Result, [&](const Diagnostic &Next) {
    const std::optional<FileId> File = All.Files.find(Next.Path);
    return !File || !All.Files[*File].Selected;
  });
  sortDiagnostics(Result);
  applySuppressions(All, Result);
  return Result;
}

} // namespace texmigrate
