#include "Plan/Callers.h"
#include "Support/Paths.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// The kernel at `Name`, with any `&` and any casts to `void *`. A cast to a
/// function's type would pick an overload by its parameters.
static TokenRange extentOfKernel(const Lexed &Code, TokenId Name) {
  TokenRange R{Code.qualifiedStart(Name),
               Code.is(Code.next(Name), "<")
                   ? Code.closingAngle(Code.next(Name))
                   : Name};
  auto IsVoidPointer = [&](TokenId Open, TokenId Close) {
    std::string Type = Code.spell({Code.next(Open), Code.prev(Close)});
    std::erase(Type, ' ');
    return Open && isOneOf(Type, {"void*", "constvoid*", "voidconst*"});
  };
  for (TokenId Before = Code.prev(R.First);; Before = Code.prev(R.First)) {
    const bool IsEnclosed =
        Code.is(Before, "(") && Code.is(Code.next(R.Last), ")");
    if (Code.is(Before, "&"))
      R.First = Before;
    else if (Code.is(Before, ")") &&
             IsVoidPointer(Code[Before].Bracket, Before))
      R.First = Code[Before].Bracket;
    else if (IsEnclosed && !Code.calleeOf(Before))
      R = {Before, Code.next(R.Last)};
    else if (IsEnclosed &&
             Code.text(Code.calleeOf(Before)).ends_with("_cast") &&
             IsVoidPointer(Code.next(Code.calleeOf(Before)), Code.prev(Before)))
      R = {Code.calleeOf(Before), Code.next(R.Last)};
    else
      return R;
  }
}

/// Whether a template takes a kernel of any type at `Index`, just to inspect
/// it. A static variable would be shared by the kernels of one type.
static bool inspectsAnyKernel(const UnitView &Unit, Place Name,
                              const Scope &Body, size_t Index, unsigned Depth) {
  const Lexed &Code = Unit.All[Name.File];
  const CallSyntax List = callAfter(Code, Name.Token).value_or(CallSyntax());
  const SmallVector<TokenRange, 4> Parameters =
      Code.items(List.Open, List.Close, true);
  if (Index >= Parameters.size())
    return false;
  const TokenId Variable = Parameters[Index].Last;
  TokenId Type = Code.prev(Variable);
  while (Code.isAny(Type, {"&", "&&", "*", "const"}))
    Type = Code.prev(Type);
  bool IsDeduced = false;
  for (TokenId T = Body.Head; T < Body.Close; ++T) {
    if (T == Type || T == Variable)
      continue;
    if (Code.is(T, Code.text(Type))) {
      if (T > Name.Token || !Code.isAny(Code.prev(T), {"class", "typename"}))
        return false;
      IsDeduced = true;
    }
    if ((T > Body.Open && Code.is(T, "static")) ||
        (Code.is(T, Code.text(Variable)) &&
         !isOnlyInspected(Unit, {Name.File, T}, Depth + 1)))
      return false;
  }
  return IsDeduced;
}

bool isOnlyInspected(const UnitView &Unit, Place At, unsigned Depth) {
  const Lexed &Code = Unit.All[At.File];
  const TokenRange Kernel = extentOfKernel(Code, At.Token);
  if (!Code.isWholeArgument(Kernel))
    return false;
  const TokenId Open = Code[Kernel.First].Bracket;
  const StringRef Callee = Code.text(Code.calleeOf(Open));
  if (Callee.starts_with("cudaFuncSet") ||
      Callee.starts_with("cudaOccupancy") || Callee == "cudaFuncGetAttributes")
    return true;
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Open, Code.closing(Open), true);
  const auto *Argument = llvm::find_if(
      Arguments, [&](TokenRange R) { return R.contains(At.Token); });
  if (Callee.empty() || Depth > 3 || Argument == Arguments.end() ||
      !Unit.All.macrosNamed(Unit.Files, Callee).empty())
    return false;
  bool IsDefined = false;
  for (const Place Name : Unit.All.occurrences(Unit.Files, Callee)) {
    const Scope *Body = definitionAt(Unit.All[Name.File], Name.Token);
    if (Body && !inspectsAnyKernel(Unit, Name, *Body,
                                   Argument - Arguments.begin(), Depth))
      return false;
    IsDefined |= bool(Body);
  }
  return IsDefined;
}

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

void rejectOutsideUsers(const Sources &All, const ChangedFunction &Function,
                        ArrayRef<FileId> Covered, Verdict &Result) {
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
             !hasNearerNamesake(All, File, Function)))
          Result.reject(All.Files[File].Editable ? Why::UsedWithoutTexture
                                                 : Why::UsedOutsidePaths,
                        {File, T}, Function.Name);
      if (Result.isRejected())
        return;
    }
  }
}

} // namespace texmigrate
