#include "Plan/HelperNeeds.h"
#include "Plan/FieldWrites.h"
#include "Plan/GlobalUpdates.h"
#include "Plan/HandleType.h"
#include "Plan/HelperText.h"
#include "Plan/Libraries.h"
#include "Scan/ConvertedCode.h"
#include "clang/Tooling/Inclusions/StandardLibrary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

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

bool mayHaveSeveralContexts(const Sources &All, ArrayRef<FileId> Users) {
  for (const FileId File : Users)
    if (!llvm::all_of(All.Files.unitsOf(File),
                      [&](FileId Main) { return isProgram(All, Main); }))
      return true;
  // Any other file of the tree may be linked with them.
  for (FileId File = 0; File < All.Files.size(); ++File) {
    const SourceFile &Source = All.Files[File];
    if (!isCFamily(Source.Kind) ||
        llvm::sys::path::filename(Source.Path) == HelperFile)
      continue;
    if (llvm::any_of(All.Files.includes(File), isOfUnknownLibrary))
      return true;
    const Lexed &Code = All[File];
    if (Code.TooDeep ||
        llvm::any_of(llvm::seq<TokenId>(Code.Tokens.size()), [&](TokenId T) {
          return Code.isName(T) && mayChangeContextOrThread(Code, T);
        }))
      return true;
  }
  return false;
}

/// Whether the field at `Field` is set, in a statement, to one of `Values`.
static bool isSetTo(const Lexed &Code, TokenId Field,
                    std::initializer_list<StringRef> Values) {
  const TokenId Last =
      Code.is(Code.next(Field), "[") ? Code.closing(Code.next(Field)) : Field;
  const TokenId Value = Code.next(Code.next(Last));
  return Code.is(Code.next(Last), "=") && Code.isAny(Value, Values) &&
         Code.is(Code.next(Value), ";");
}

bool mayHaveOtherValue(const Sources &All, ArrayRef<FileId> Files,
                       StringRef Field,
                       std::initializer_list<StringRef> Values) {
  return llvm::any_of(All.occurrences(Files, Field), [&](Place At) {
    return llvm::sys::path::filename(All.Files[At.File].Path) != HelperFile &&
           !isSetTo(All[At.File], At.Token, Values);
  });
}

/// No object can be made for a linear filter on integers. A reference could be
/// bound so, and failed only at a launch.
static bool mayFilterIntegers(const PlanInputs &Given, const Cluster &Of) {
  bool MayFilter = false,
       MayBeInteger =
           !StringRef(handleTypeOf(Given.All, Given.Found, Of).Fetched)
                .starts_with("float");
  for (const Place At : Of.Mentions) {
    const Lexed &Code = Given.All[At.File];
    const TokenId Field = classifyUse(Code, At.Token).Member;
    MayBeInteger |= Code.is(Field, "channelDesc");
    MayFilter |= Code.isAny(Field, {"filterMode", "mipmapFilterMode"}) &&
                 !isSetTo(Code, Field, {"cudaFilterModePoint"});
  }
  return MayFilter && MayBeInteger;
}

/// Whether `Field` is set to a constant on the one way to the bind at `Bind`.
static bool isFixedBefore(const Lexed &Code, TokenId Texture, TokenId Field,
                          TokenId Bind) {
  return Texture < Bind && Code[Texture].Scope == Code[Bind].Scope &&
         !Code.macroAround(Texture) && !Code[Texture].Bracket &&
         Code.isAny(Code.prev(Texture), {";", "{", "}"}) &&
         isSetTo(Code, Field,
                 {"0", "1", "false", "true", "cudaFilterModePoint",
                  "cudaFilterModeLinear", "cudaAddressModeClamp",
                  "cudaAddressModeBorder", "cudaAddressModeWrap",
                  "cudaAddressModeMirror"}) &&
         (!Code.is(Code.next(Field), "[") ||
          Code.isAny(Code.next(Code.next(Field)), {"0", "1", "2"})) &&
         llvm::none_of(
             llvm::seq(Texture, Bind),
             [&](TokenId T) { return Code.is(T, ":"); });
}

bool mayBindWithOtherSettings(const Sources &All, const Cluster &Of) {
  std::vector<Place> Binds;
  for (const Place At : Of.Mentions)
    if (const Lexed &Code = All[At.File];
        Code.text(classifyUse(Code, At.Token).Callee).starts_with("cudaBind"))
      Binds.push_back(At);
  return llvm::any_of(Of.Mentions, [&](Place At) {
    const Lexed &Code = All[At.File];
    const TokenId Field = classifyUse(Code, At.Token).Member;
    return llvm::is_contained(samplerFields(), Code.text(Field)) &&
           (Binds.size() != 1 || Binds.front().File != At.File ||
            !isFixedBefore(Code, At.Token, Field, Binds.front().Token));
  });
}

bool maySetAfterBind(const PlanInputs &Given, const Cluster &Of) {
  if (Given.Found.Types[Of.first().Type].IsSurface)
    return false;
  if (Of.Escapes || Given.Found.mayBeExtern(Of.AsOne) ||
      mayFilterIntegers(Given, Of))
    return true;
  // These are the writes after which a global would need an update.
  Verdict Trial(Given);
  return !planUpdates(Given, Of.Mentions, {}, Trial).empty() ||
         !Trial.isAccepted();
}

bool hasOutgrownHelper(const Sources &All, const Survey &Found,
                       const Texture &Of) {
  const FileId Home = Found.first(Of).File;
  return llvm::any_of(All.companions(Home), [&](FileId Header) {
    if (!isRuntimeHeader(All, Header) || isShimHeader(All.Files[Header].Path))
      return false;
    if (All.occurrences(Header, LatePart).empty() &&
        mayLackUpdates(All, Found, Of))
      return true;
    // This is only a doubt, so it does not overrule the header's new author.
    return All.occurrences(Header, ContextsPart).empty() &&
           matchesOwnChecksum(All[Header].Source) &&
           mayHaveSeveralContexts(All, Home);
  });
}

} // namespace texmigrate
