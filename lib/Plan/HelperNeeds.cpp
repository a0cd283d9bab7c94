#include "Plan/HelperNeeds.h"
#include "Plan/FieldWrites.h"
#include "Plan/HandleType.h"
#include "Plan/HelperText.h"
#include "Plan/Libraries.h"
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

/// A library that is not seen may start threads or change the device. Qt's
/// headers look like the standard ones, but for their capital.
static bool isOfUnknownLibrary(const Include &Directive) {
  return isMissing(Directive) ||
         (Directive.Targets.empty() && !Directive.Name.empty() &&
          llvm::isUpper(Directive.Name.front()));
}

static bool mayChangeContextOrThread(const Lexed &Code, TokenId T) {
  const StringRef Name = Code.text(T);
  const TokenId Open = Code.next(T);
  if (Name == "cudaSetDevice" && Code.is(Open, "(") &&
      Code.is(Code.next(Open), "0") && Code.is(Code.next(Code.next(Open)), ")"))
    return false;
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

} // namespace texmigrate
