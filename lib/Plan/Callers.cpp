#include "Plan/Callers.h"
#include "Scan/Signatures.h"
#include "Support/Paths.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static bool definesFunction(const Sources &All, ArrayRef<FileId> Within,
                            StringRef Name) {
  return llvm::any_of(All.occurrences(Within, Name), [&](Place At) {
    return definitionAt(All[At.File], At.Token);
  });
}

/// In a tree of many programs, a name means the function of the nearest.
static bool hasNearerNamesake(const Sources &All, FileId Lookup,
                              const ChangedFunction &Function) {
  auto Nearness = [&](FileId File) {
    return commonDirectory(All.Files[Lookup].Path, All.Files[File].Path).size();
  };
  return llvm::any_of(All.filesMentioning(Function.Name), [&](FileId Other) {
    return llvm::all_of(
               Function.DeclaredIn,
               [&](FileId Own) { return Nearness(Other) > Nearness(Own); }) &&
           isCFamily(All.Files[Other].Kind) &&
           All.mayMention(Other,
                          Function.IsKernel ? "__global__" : "__device__") &&
           definesFunction(All, Other, Function.Name);
  });
}

static bool mentionsAny(const Sources &All,
                        std::initializer_list<StringRef> Names) {
  return llvm::any_of(Names, [&](StringRef Name) {
    return llvm::any_of(All.filesMentioning(Name), [&](FileId File) {
      return isCFamily(All.Files[File].Kind) &&
             !All.occurrences(File, Name).empty();
    });
  });
}

static bool hasMangledName(StringRef Text, StringRef Name) {
  const std::string Mangled = std::to_string(Name.size()) + Name.str();
  bool Found = false;
  if (Text.contains(Mangled))
    forEachWord(Text, [&](StringRef Word) {
      Found |= Word.starts_with("_Z") && Word.contains(Mangled);
    });
  return Found;
}

static bool scriptMayLoad(StringRef Text, StringRef Name) {
  return (Text.contains(("'" + Name + "'").str()) ||
          Text.contains(("\"" + Name + "\"").str())) &&
         llvm::any_of(std::array{"pycuda", "cupy", "ptx", "cubin", "nvrtc",
                                 "ctypes", "get_function", "CUDAKernel",
                                 "cuModule"},
                      [&](StringRef Loader) {
                        return Text.contains_insensitive(Loader);
                      });
}

static void rejectLookups(const Sources &All, const ChangedFunction &Kernel,
                          ArrayRef<FileId> Covered, Verdict &Result) {
  auto RejectIf = [&](FileId File, bool (*Names)(StringRef, StringRef)) {
    All.Files.peek(File, [&](StringRef Text) {
      if (Names(Text, Kernel.Name))
        Result.reject(Why::NamedInString, {}, Kernel.Name, All.describe(File));
    });
  };
  for (const FileId File : All.filesWithMangledNames())
    RejectIf(File, hasMangledName);
  for (const FileId File : All.filesMentioning(Kernel.Name)) {
    if (All.Files[File].Kind == FileKind::Script) {
      RejectIf(File, scriptMayLoad);
      continue;
    }
    if (All.occurrences(File, ("\"" + Kernel.Name + "\"").str()).empty() ||
        (!llvm::binary_search(Covered, File) &&
         (Kernel.IsInternal || hasNearerNamesake(All, File, Kernel))))
      continue;
    // A C++ name is mangled, so its plain spelling finds nothing, except
    // through NVRTC. It is a label then, unless nothing else starts the kernel.
    if (Kernel.Callers.empty() ||
        mentionsAny(All, {"nvrtcAddNameExpression", "jitify"}))
      Result.reject(Why::NamedInString, {}, Kernel.Name, All.describe(File));
  }
}

/// Whether the token may be in a prototype, however its specifiers are spelled.
static bool mayDeclare(const Sources &All, Place At,
                       const ChangedFunction &Function) {
  const Lexed &Code = All[At.File];
  if (!Code.isCode(At.Token) || Code.scopeOf(At.Token).Is == Scope::Class ||
      Function.IsMethod)
    return false;
  // As in `#define NAME name`, for a header that declares NAME.
  if (const Directive *Macro = Code.macroAround(At.Token);
      Macro && Macro->Body == At.Token && !Code.next(At.Token))
    return llvm::any_of(
        plainUsesOf(All, All.companions(At.File), At),
        [&](Place Use) { return mayDeclare(All, Use, Function); });
  const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
  // A function type's name declares it without a list.
  if (!Call && !Code[At.Token].Bracket && Code.followsType(At.Token))
    return headMayHave(All, All.companions(At.File), At, {"__global__"});
  // As in DECLARE_KERNEL(name).
  if (!Call)
    return Code.scopeOf(At.Token).holdsGlobals() &&
           Code.isWholeArgument({At.Token, At.Token}) &&
           mayStandFor(All, All.companions(At.File),
                       Code.text(Code.calleeOf(Code[At.Token].Bracket)),
                       {"__global__", "__device__"});
  // A host file can declare a kernel as an ordinary function, to take its
  // address.
  return Code.followsType(At.Token) && !definitionAt(Code, At.Token) &&
         headMayHave(All, All.companions(At.File), At,
                     {Function.IsKernel ? "void" : "__device__"});
}

/// Whether the prototype is of a host function that is named like the kernel,
/// and takes another number of parameters than any overload of that.
static bool declaresHostNamesake(const Sources &All, Place At,
                                 ArrayRef<FileId> Covered) {
  auto CountOf = [&](const Signature &Of) -> std::optional<size_t> {
    const Lexed &Code = All[Of.Name.File];
    const bool MayVary =
        llvm::any_of(llvm::seq(Of.Open, Code.closing(Of.Open)), [&](TokenId T) {
          return Code[T].Directive || Code.is(T, "...") ||
                 (Code.isName(T) &&
                  mayStandFor(All, All.companions(Of.Name.File), Code.text(T),
                              {","}));
        });
    return MayVary ? std::nullopt : std::optional(Of.Parameters.size());
  };
  const std::optional<Signature> Own = signatureAt(All, At);
  const std::optional<size_t> Count = Own ? CountOf(*Own) : std::nullopt;
  bool HasHost = false, HasKernel = false;
  for (const Signature &Next : signaturesNamed(All, Covered, All.text(At))) {
    const std::optional<size_t> Other = CountOf(Next);
    if (!headMayHave(All, Covered, Next.Name, {"__global__"}))
      HasHost |= Other == Count;
    else if (!Other || Other == Count)
      return false;
    else
      HasKernel = true;
  }
  return Count && HasHost && HasKernel;
}

/// Any language can find such a function by its plain name, and the linker
/// accepts any parameters for it.
static bool mayBeUsedAsC(const Sources &All, const ChangedFunction &Function,
                         ArrayRef<FileId> Covered) {
  const std::string Quoted = ("\"" + Function.Name + "\"").str();
  return Function.Callers.empty() ||
         llvm::any_of(All.filesMentioning(Function.Name), [&](FileId File) {
           if (!isCFamily(All.Files[File].Kind) ||
               !All.occurrences(File, Quoted).empty())
             return true;
           return !llvm::binary_search(Covered, File) &&
                  !All.occurrences(File, Function.Name).empty() &&
                  llvm::any_of(All.Files.unitsOf(File), [&](FileId Main) {
                    return !definesFunction(All, All.Files.closure(Main),
                                            Function.Name);
                  });
         });
}

void rejectOutsideUsers(const Sources &All, const ChangedFunction &Function,
                        ArrayRef<FileId> Covered, Verdict &Result) {
  if (Function.IsExternC && mayBeUsedAsC(All, Function, Covered))
    Result.reject(Why::ExternC, {}, Function.Name);
  if (Function.IsKernel)
    rejectLookups(All, Function, Covered, Result);
  for (const FileId File : All.filesMentioning(Function.Name)) {
    if (All.Files[File].Kind == FileKind::Script ||
        llvm::binary_search(Covered, File) ||
        All.occurrences(File, Function.Name).empty())
      continue;
    const Lexed &Code = All[File];
    for (const FileId Main : All.Files.unitsOf(File)) {
      const UnitView &Unit = All.unit(Main);
      // Plain C++ cannot call device code, though it can take a kernel's
      // address.
      const bool CanUseIt =
          (Function.IsKernel || isCuda(All.Files[Main].Kind)) &&
          llvm::any_of(Function.DeclaredIn,
                       [&](FileId Own) { return Unit.contains(Own); });
      for (const TokenId T : All.occurrences(File, Function.Name))
        if ((CanUseIt &&
             (Function.IsMethod || !Code.isAny(Code.prev(T), {".", "->"}))) ||
            (!Function.IsInternal && mayDeclare(All, {File, T}, Function) &&
             !definesFunction(All, Unit.Files, Function.Name) &&
             !hasNearerNamesake(All, File, Function) &&
             !declaresHostNamesake(All, {File, T}, Covered)))
          Result.reject(All.Files[File].Editable ? Why::UsedWithoutTexture
                                                 : Why::UsedOutsidePaths,
                        {File, T}, Function.Name);
      if (Result.isRejected())
        return;
    }
  }
}

} // namespace texmigrate
