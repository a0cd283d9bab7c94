#include "Plan/HelperNeeds.h"
#include "Plan/HelperText.h"
#include "Plan/Libraries.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Signatures.h"
#include "clang/Tooling/Inclusions/StandardLibrary.h"

namespace texmigrate {

/// A unit with `main` in every configuration is part of no library.
static bool isProgram(const Sources &All, FileId Main) {
  const Lexed &Code = All[Main];
  return All.macrosNamed(All.Files.closure(Main), "main").empty() &&
         llvm::any_of(All.occurrences(Main, "main"), [&](TokenId T) {
           return definitionAt(Code, T) && !Code[T].Scope && !Code[T].Branch &&
                  !Code.isMemberOrQualified(T);
         });
}

/// A library that is not seen may start threads or change the device. Some,
/// such as Qt, have headers that look like the standard ones.
static bool isOfUnknownLibrary(const Include &Directive) {
  const StringRef Name = Directive.Name;
  return isMissing(Directive) ||
         (Directive.Targets.empty() && Directive.Macro.empty() &&
          Name.find_first_of("./") == StringRef::npos &&
          !clang::tooling::stdlib::Header::named(("<" + Name + ">").str()));
}

static bool mayChangeContextOrThread(const Lexed &Code, TokenId T) {
  const StringRef Name = Code.text(T);
  const TokenId Open = Code.next(T);
  if (Name == "cudaSetDevice" && Code.is(Open, "(") &&
      Code.is(Code.next(Open), "0") && Code.is(Code.next(Code.next(Open)), ")"))
    return false;
  // Code in another language may call or be called, even beside a `main`.
  if (Name == "extern" && Code.is(Open, "\"C\""))
    return true;
  // Parts of names, since a macro may paste `cuda` or `hip` before them.
  for (const StringRef Part :
       {"SetDevice", "SetValidDevices", "GLDevice", "D3D", "VDPAU",
        "DeviceReset", "ThreadExit", "Ctx", "pthread_create", "thrd_create",
        "timer_create", "CreateThread", "beginthread", "dlopen", "LoadLibrary"})
    if (Name.contains(Part))
      return true;
  return isOneOf(Name, {"thread", "jthread", "async", "execution", "omp", "acc",
                        "tbb", "_Pragma", "windows", "Windows"}) &&
         (Name != "acc" || Code.directiveOf(T).Keyword == "pragma");
}

/// The same for a name that no token shows, as in `cudaDevice##name`.
static bool mayPasteSuchName(const Pastes &Pasted) {
  return llvm::any_of(std::array{"cudaSetDevice",
                                 "cudaSetValidDevices",
                                 "cudaGLSetGLDevice",
                                 "cudaDeviceReset",
                                 "cudaThreadExit",
                                 "cuCtxCreate",
                                 "cuCtxDestroy",
                                 "cuCtxSetCurrent",
                                 "cuCtxPushCurrent",
                                 "cuCtxPopCurrent",
                                 "cuDevicePrimaryCtxReset",
                                 "cuDevicePrimaryCtxRelease",
                                 "pthread_create",
                                 "thrd_create",
                                 "timer_create",
                                 "CreateThread",
                                 "dlopen",
                                 "thread",
                                 "jthread",
                                 "async"},
                      [&](StringRef Name) { return Pasted.canMake(Name); });
}

/// The first token of the file that may do so, or 0.
static TokenId findContextChange(const Lexed &Code) {
  for (const TokenId T : llvm::seq<TokenId>(Code.Tokens.size()))
    if (Code.isName(T) && mayChangeContextOrThread(Code, T))
      return T;
  return 0;
}

static bool mayBeLinked(const Sources &All, FileId File) {
  return isCFamily(All.Files[File].Kind) && !isHelperHeader(All, File);
}

bool mayHaveSeveralContexts(const Sources &All, ArrayRef<FileId> Users) {
  for (const FileId File : Users)
    if (!llvm::all_of(All.Files.unitsOf(File),
                      [&](FileId Main) { return isProgram(All, Main); }))
      return true;
  // Any other file of the tree may be linked with them.
  std::vector<FileId> Linked;
  for (FileId File = 0; File < All.Files.size(); ++File) {
    if (!mayBeLinked(All, File))
      continue;
    if (llvm::any_of(All.Files.includes(File), isOfUnknownLibrary))
      return true;
    if (All[File].TooDeep || findContextChange(All[File]))
      return true;
    Linked.push_back(File);
  }
  return mayPasteSuchName(All.pastes(Linked));
}

std::vector<Place> findContextChanges(const Sources &All) {
  std::vector<Place> Changes;
  for (const FileId File : llvm::seq(All.Files.size()))
    if (const TokenId T =
            mayBeLinked(All, File) ? findContextChange(All[File]) : 0)
      Changes.push_back({File, T});
  return Changes;
}

static std::optional<FileId> findHelperWithout(const Sources &All,
                                               const Declaration &Declared,
                                               StringRef Part) {
  for (const FileId Header : All.companions(Declared.File))
    if (isHelperHeader(All, Header) && All.occurrences(Header, Part).empty())
      return Header;
  return std::nullopt;
}

std::optional<FileId> findHelperForOneContext(const Sources &All,
                                              const Survey &Found,
                                              const Texture &Of) {
  return findHelperWithout(All, Found.first(Of), ContextsPart);
}

/// Descriptors have the same fields, and other classes have a `bind`.
static bool isMemberOfHelper(const Sources &All, const Survey &Found,
                             Place Member) {
  const Lexed &Code = All[Member.File];
  const TokenId Dot = Code.prev(Member.Token);
  if (!Code.isAny(Dot, {".", "->"}))
    return false;
  const StringRef Object = Code.text(Code.prev(Dot));
  auto IsObject = [&](Place Name, unsigned Type) {
    return All.text(Name) == Object &&
           takesHelper(All, Found, Found.Types[Type]) &&
           llvm::binary_search(All.companions(Member.File), Name.File);
  };
  // The nearest declaration in the function hides the others.
  if (const Scope *Function = Code.enclosing(Member.Token, Scope::Function))
    for (const TokenId T : llvm::reverse(All.occurrences(Member.File, Object)))
      if (Function->Head < T && T < Dot && declaresVariable(Code, T))
        return Code.is(Code.prev(Code.prev(T)), HelperBase) ||
               llvm::any_of(Found.TypedNames, [&](const TypedName &Next) {
                 return Next.At == Place{Member.File, T} &&
                        IsObject(Next.At, Next.Type);
               });
  return llvm::any_of(Found.Declarations, [&](const Declaration &Next) {
    return IsObject(Next.place(), Next.Type);
  });
}

std::vector<Place> findUsesOfLackedParts(const Sources &All,
                                         const Survey &Found,
                                         const Texture &Of) {
  const std::vector<FileId> Files = ownFilesSeeing(All, Found, Of);
  std::vector<Place> Uses;
  auto Add = [&](ArrayRef<StringRef> Parts, bool AreMembers) {
    for (const StringRef Part : Parts)
      if (findHelperWithout(All, Found.first(Of), Part))
        for (const Place At : All.occurrences(Files, Part))
          if (All[At.File].isCode(At.Token) && !All.isDead(At) &&
              !Found.Others->isForeign(At) &&
              (!AreMembers || isMemberOfHelper(All, Found, At)))
            Uses.push_back(At);
  };
  Add(rareFields(), /*AreMembers=*/true);
  Add(bindsOfHelper(), /*AreMembers=*/true);
  Add({HelperSurface, HelperBase, GlobalPart, UpdatePart},
      /*AreMembers=*/false);
  return Uses;
}

bool hasOutgrownHelper(const Sources &All, const Survey &Found,
                       const Texture &Of) {
  const std::optional<FileId> Header = findHelperForOneContext(All, Found, Of);
  // This is only a doubt, so it does not overrule the header's new author.
  return Header && matchesOwnChecksum(All[*Header].Source) &&
         mayHaveSeveralContexts(All, Found.first(Of).File);
}

} // namespace texmigrate
