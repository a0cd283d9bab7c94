#include "Plan/Hazards.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

bool isLibraryFunction(StringRef Name) {
  constexpr llvm::StringLiteral Names =
      " abs acos acosh asin asinh atan atan2 atanh cbrt ceil clamp clock "
      "copysign cos cosh cospi cross dot erf erfc exp"
      " exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frac frexp hypot "
      "ilogb isfinite isinf isnan ldexp length"
      " lerp lgamma log log10 log1p log2 logb lrint lround max memcpy memset "
      "min modf nearbyint nextafter norm normalize"
      " pow printf reflect remainder rint round rsqrt saturate scalbn signbit "
      "sin sincos sinh sinpi smoothstep sqrt swap"
      " tan tanh tgamma trunc ";
  return Names.contains((" " + Name + " ").str()) ||
         Names.contains(
             (" " + Name.drop_back(Name.ends_with("f")) + " ").str()) ||
         Name.starts_with("atomic") || Name.starts_with("make_") ||
         findApi(Name);
}

bool missingHeaderMayUseTextures(Sources &All, StringRef Header) {
  if (!llvm::sys::path::has_extension(Header))
    return false;
  auto HasNoTextures = [&](FileId Main) {
    return llvm::none_of(All.Files.closure(Main), [&](FileId File) {
      return All.Files[File].Interesting;
    });
  };
  return llvm::none_of(All.filesMentioning(Header), [&](FileId File) {
    return llvm::any_of(All.Files.includes(File),
                        [&](const Include &I) { return I.Name == Header; }) &&
           llvm::any_of(All.Files.unitsOf(File), HasNoTextures);
  });
}

/// Whether a template takes a kernel of any type at `Index`, just to inspect
/// it. A static variable would be shared by the kernels of one type.
static bool inspectsAnyKernel(Sources &All, const Unit &In, Place Name,
                              const Scope &Body, size_t Index, unsigned Depth) {
  const Lexed &Code = All[Name.File];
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
         !isOnlyInspected(All, In, {Name.File, T}, Depth + 1)))
      return false;
  }
  return IsDeduced;
}

bool isOnlyInspected(Sources &All, const Unit &In, Place At, unsigned Depth) {
  const Lexed &Code = All[At.File];
  TokenId Open = Code[At.Token].Bracket;
  while (Code.text(Code.calleeOf(Open)).ends_with("_cast"))
    Open = Code[Open].Bracket;
  const StringRef Callee = Code.text(Code.calleeOf(Open));
  if (Callee.starts_with("cudaFuncSet") ||
      Callee.starts_with("cudaOccupancy") || Callee == "cudaFuncGetAttributes")
    return true;
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Open, Code.closing(Open), true);
  const auto *Argument = llvm::find_if(
      Arguments, [&](TokenRange R) { return R.contains(At.Token); });
  if (Callee.empty() || Depth > 3 || Argument == Arguments.end() ||
      !All.macrosNamed(In.Files, Callee).empty())
    return false;
  bool IsDefined = false;
  for (const Place Name : All.occurrences(In.Files, Callee)) {
    const Scope *Body = definitionAt(All[Name.File], Name.Token);
    if (Body && !inspectsAnyKernel(All, In, Name, *Body,
                                   Argument - Arguments.begin(), Depth))
      return false;
    IsDefined |= bool(Body);
  }
  return IsDefined;
}

static bool containsAny(StringRef Text,
                        std::initializer_list<StringRef> Parts) {
  return llvm::any_of(
      Parts, [&](StringRef Part) { return Text.contains_insensitive(Part); });
}

/// A string that is just a label in a call, as in `checkError("blur")`, looks
/// nothing up.
static Place findLookupString(Sources &All, FileId File, StringRef Name) {
  const Lexed &Code = All[File];
  for (const TokenId T : All.occurrences(File, ("\"" + Name + "\"").str())) {
    const StringRef Callee = Code.text(Code.calleeOf(Code[T].Bracket));
    if (Callee == "clCreateKernel")
      continue;
    if (Callee.empty() ||
        (containsAny(Callee, {"func", "kernel", "sym", "proc", "launch",
                              "expression", "entry"}) &&
         !containsAny(Callee, {"check", "err", "log", "print"})))
      return {File, T};
  }
  return {};
}

static bool isNamedInText(Sources &All, FileId File, StringRef Name) {
  const std::string Mangled = std::to_string(Name.size()) + Name.str();
  bool Found = false;
  All.Files.peek(File, [&](StringRef Text) {
    if (All.Files[File].Kind == FileKind::Script &&
        (Text.contains(("'" + Name + "'").str()) ||
         Text.contains(("\"" + Name + "\"").str())))
      Found = containsAny(Text,
                          {"pycuda", "cupy", "ptx", "cubin", "nvrtc", "ctypes",
                           "get_function", "CUDAKernel", "cuModule"});
    if (Text.contains(Mangled))
      forEachWord(Text, [&](StringRef Word) {
        Found |= Word.starts_with("_Z") && Word.contains(Mangled);
      });
  });
  return Found;
}

static bool definesFunction(Sources &All, ArrayRef<FileId> Within,
                            StringRef Name) {
  return llvm::any_of(All.occurrences(Within, Name), [&](Place At) {
    return definitionAt(All[At.File], At.Token);
  });
}

/// In a tree of many programs, a name means the function of the nearest.
static bool hasNearerNamesake(Sources &All, FileId Lookup,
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

static bool mayDeclare(const Lexed &Code, TokenId T,
                       const ChangedFunction &Function) {
  const std::optional<CallSyntax> Call = callAfter(Code, T);
  if (!Call || !Code.followsType(T) ||
      !Code.isAny(Code.next(Call->Close), {";", ""}) ||
      Code.scopeOf(T).Is == Scope::Class)
    return false;
  for (TokenId Head = Code.statementStart(T); Head && Head < T;
       Head = Code.next(Head))
    if (Code.is(Head, Function.IsKernel ? "__global__" : "__device__") ||
        (Function.IsKernel && Code.is(Head, "extern")))
      return true;
  return false;
}

std::string findOutsideDependence(Sources &All, const ChangedFunction &Function,
                                  ArrayRef<FileId> Covered) {
  const std::string Quoted = ("'" + Function.Name + "'").str();
  if (Function.IsKernel)
    for (const FileId File : All.filesWithMangledNames())
      if (isNamedInText(All, File, Function.Name))
        return Quoted + " is named in a string in " + All.describe(File);
  for (const FileId File : All.filesMentioning(Function.Name)) {
    if (All.Files[File].Kind == FileKind::Script) {
      if (Function.IsKernel && isNamedInText(All, File, Function.Name))
        return Quoted + " is named in a string in " + All.describe(File);
      continue;
    }
    const bool IsCovered = llvm::binary_search(Covered, File);
    if (const Place At =
            Function.IsKernel && (IsCovered || !Function.IsInternal)
                ? findLookupString(All, File, Function.Name)
                : Place();
        At && (IsCovered || !hasNearerNamesake(All, File, Function)))
      return Quoted + " is named in a string at " + All.describe(At);
    if (IsCovered)
      continue;
    const Lexed &Code = All[File];
    for (const FileId Other : All.Files.unitsOf(File)) {
      const ArrayRef<FileId> Within = All.Files.closure(Other);
      const bool SeesIt = llvm::any_of(Function.DeclaredIn, [&](FileId F) {
        return llvm::binary_search(Within, F);
      });
      // Plain C++ cannot call device code, though it can take a kernel's
      // address.
      const bool CanUseIt =
          SeesIt &&
          (Function.IsKernel || All.Files[Other].Kind <= FileKind::CudaHeader);
      for (const TokenId T : All.occurrences(File, Function.Name)) {
        const bool IsMember = Code.isAny(Code.prev(T), {".", "->"});
        if ((CanUseIt && (Function.IsMethod || !IsMember)) ||
            (!Function.IsInternal && mayDeclare(Code, T, Function) &&
             !definesFunction(All, Within, Function.Name) &&
             !hasNearerNamesake(All, File, Function)))
          return Quoted + " is also used at " + All.describe({File, T}) +
                 ", which does not see the texture";
      }
    }
  }
  return "";
}

bool RebindSearch::touches(FileId File, TokenRange Tokens,
                           std::vector<StringRef> &Callees) {
  const Lexed &Code = All[File];
  for (TokenId T = Tokens.First; T && T <= Tokens.Last; ++T) {
    if (!Code.isName(T))
      continue;
    const StringRef Name = Code.text(T);
    const Api *Legacy = findApi(Name);
    if (Legacy && Legacy->isFetch() && Code.is(Code.next(T), "(")) {
      T += 2; // Reading the texture does not change it.
      continue;
    }
    if (Name == Of.Name && !Code.isAny(Code.prev(T), {".", "->"}) &&
        !Code.is(Code.prev(Code[T].Bracket), ">>>"))
      return true;
    if (Of.Escapes &&
        ((Legacy && Legacy->Kind == ApiKind::Call) || isFieldName(Name)))
      return true;
    // A constructor is called by its class's name alone, and so is a macro.
    const TokenId After = Code.next(T);
    if ((Code.isAny(After, {"(", "<", "{"}) || Code.isName(After) ||
         llvm::none_of(Name, llvm::isLower)) &&
        !isOneOf(Name, {"if", "for", "while", "return", "const", "int",
                        "unsigned", "float", "sizeof", "static_cast"}) &&
        Visited.insert(Name).second)
      Callees.push_back(Name);
  }
  return false;
}

bool RebindSearch::definitionsTouch(StringRef Name,
                                    std::vector<StringRef> &Callees) {
  bool IsDefined = false, IsDeclared = false;
  auto Search = [&](ArrayRef<FileId> Within) {
    return llvm::any_of(All.occurrences(Within, Name), [&](Place At) {
      const Lexed &Code = All[At.File];
      const Directive &Macro = Code.Directives[Code[At.Token].Directive];
      TokenRange Body;
      if (const Scope *Function = definitionAt(Code, At.Token))
        Body = {At.Token + 1, Function->Close};
      else if (Macro.Argument == At.Token)
        Body = {Macro.Body, Macro.Tokens.Last};
      IsDefined |= bool(Body);
      IsDeclared |=
          Code.is(Code.next(At.Token), "(") && Code.followsType(At.Token);
      return Body && touches(At.File, Body, Callees);
    });
  };
  return Search(In.Files) ||
         (IsDeclared && !IsDefined && Search(All.filesMentioning(Name)));
}

bool RebindSearch::anyTouches(std::vector<StringRef> &Callees) {
  for (size_t Done = 0; Done < Callees.size(); ++Done)
    if (definitionsTouch(Callees[Done], Callees))
      return true;
  return false;
}

/// An operator is called without its name, so any of the host's may be.
bool RebindSearch::operatorsTouch(bool OfCalls,
                                  std::vector<StringRef> &Callees) {
  return Visited.insert(OfCalls ? "operator()" : "operator").second &&
         llvm::any_of(All.occurrences(In.Files, "operator"), [&](Place At) {
           const Lexed &Code = All[At.File];
           TokenId Open = At.Token;
           while (Open && !Code.isAny(Open, {"{", ";"}))
             Open = Code.next(Open);
           return Code.is(Code.next(At.Token), "(") == OfCalls &&
                  Code.is(Open, "{") && !isInDeviceCode(Code, Open) &&
                  touches(At.File, {Open, Code.closing(Open)}, Callees);
         });
}

/// Whether an argument may call an object: `binder(data)` or `Binder()()`.
bool RebindSearch::callsObject(FileId File, const CallSyntax &Launch) {
  const Lexed &Code = All[File];
  const auto DeclaresObject = [&](Place At) {
    const Lexed &Home = All[At.File];
    return Home.followsType(At.Token) && !definitionAt(Home, At.Token);
  };
  for (TokenId T = Launch.Open + 1; T < Launch.Close; ++T)
    if (Code.is(Code.next(T), "(") &&
        (Code.isAny(T, {")", "]", "}"}) ||
         (Code.isName(T) &&
          llvm::any_of(All.occurrences(In.Files, Code.text(T)),
                       DeclaresObject))))
      return true;
  return false;
}

bool RebindSearch::mayRebind(FileId File, const CallSyntax &Launch) {
  const Lexed &Code = All[File];
  // A variable that is called is a closure or a pointer, and could do anything.
  const Scope *Function = Code.enclosing(Launch.Open, Scope::Function);
  for (TokenId T = Launch.Open + 1; T < Launch.Close; ++T) {
    if (!Code.isName(T) || !Code.is(Code.next(T), "(") ||
        Code.isMemberOrQualified(T) || !Function)
      continue;
    for (const TokenId Other : All.occurrences(File, Code.text(T)))
      if (Other < T && (Code.is(Code.next(Other), "=") ||
                        (Other > Function->Head && Other < Function->Open &&
                         Code.isAny(Code.next(Other), {",", ")"}))))
        return true;
  }
  std::vector<StringRef> Callees;
  const TokenRange Arguments{Launch.Open, Launch.Close};
  return touches(File, Arguments, Callees) || operatorsTouch(false, Callees) ||
         (callsObject(File, Launch) && operatorsTouch(true, Callees)) ||
         anyTouches(Callees);
}

bool RebindSearch::mayRebindByConversion(StringRef Kernel) {
  std::vector<StringRef> Types;
  for (const Unit::Function Next : In.functionsNamed(Kernel)) {
    if (Next->NameAt == Spot())
      continue;
    const Lexed &Code = All[Next->NameAt.File];
    const CallSyntax List = callAfter(Code, Code.tokenAt(Next->NameAt.Offset))
                                .value_or(CallSyntax());
    for (TokenId T = List.Open; T < List.Close; ++T)
      if (Code.isName(T) && !Code.is(Code.next(T), "*") &&
          (!Code.followsType(T) ||
           Code.isAny(Code.prev(T), {"const", "struct", "class"})) &&
          Visited.insert(Code.text(T)).second)
        Types.push_back(Code.text(T));
  }
  return anyTouches(Types);
}

} // namespace texmigrate
