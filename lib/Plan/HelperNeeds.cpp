#include "Plan/HelperNeeds.h"
#include "Plan/HelperText.h"
#include "Plan/Libraries.h"
#include "Scan/ConvertedCode.h"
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

std::optional<FileId> findHelperForOneContext(const Sources &All,
                                              const Survey &Found,
                                              const Texture &Of) {
  for (const FileId Header : All.companions(Found.first(Of).File))
    if (isHelperHeader(All, Header) &&
        All.occurrences(Header, ContextsPart).empty())
      return Header;
  return std::nullopt;
}

bool hasOutgrownHelper(const Sources &All, const Survey &Found,
                       const Texture &Of) {
  const std::optional<FileId> Header = findHelperForOneContext(All, Found, Of);
  // This is only a doubt, so it does not overrule the header's new author.
  return Header && matchesOwnChecksum(All[*Header].Source) &&
         mayHaveSeveralContexts(All, Found.first(Of).File);
}

} // namespace texmigrate
