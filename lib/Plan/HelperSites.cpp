#include "Plan/HelperSites.h"
#include "Plan/HelperText.h"
#include "Plan/Standards.h"
#include "Scan/ConvertedCode.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringSwitch.h"

namespace texmigrate {

StringRef helperTypeFor(StringRef Removed) {
  return llvm::StringSwitch<StringRef>(Removed)
      .Case("texture", HelperTexture)
      .Case("surface", HelperSurface)
      .Case("textureReference", HelperBase)
      .Default("");
}

static StringRef memberFor(StringRef Function) {
  return llvm::StringSwitch<StringRef>(Function)
      .Case("cudaBindTexture", "bind")
      .Case("cudaBindTexture2D", "bind2D")
      .Case("cudaBindTextureToArray", "bindArray")
      .Case("cudaBindTextureToMipmappedArray", "bindMipmaps")
      .Case("cudaBindSurfaceToArray", "bindSurface")
      .Case("cudaUnbindTexture", "unbind")
      .Default("");
}

/// Whether `.member` can follow the tokens without parentheses around them.
static bool isPostfix(const Lexed &Code, TokenRange R) {
  for (TokenId T = R.First; T && T <= R.Last; T = Code.next(T)) {
    if (Code.isAny(T, {"(", "["}))
      T = Code.closing(T);
    else if (Code.is(T, "<") && Code.closingAngle(T))
      T = Code.closingAngle(T);
    else if (Code.isName(T) ? T != R.First && Code.is(Code.prev(T), ")")
                            : !Code.isAny(T, {"::", ".", "->", "##"}))
      return false;
  }
  return R.First != R.Last || !Code.isMacroParameter(R.First);
}

namespace {

/// Each function has an overload that takes the texture, and one that takes a
/// pointer to it and a pointer to its format.
enum class Passed { Itself, ByPointer, Unknown };

class CallReader {
public:
  CallReader(const Sources &All, const Survey &Found, Place Callee,
             const CallSyntax &Call)
      : All(All), Found(Found), Code(All[Callee.File]), Callee(Callee),
        Called(*findApi(All.text(Callee))),
        Arguments(Code.items(Call.Open, Call.Close, true)) {}

  std::variant<HelperCall, Reason> run() {
    Reason Unclear{Why::OperandNotPlain, Callee, All.text(Callee).str()};
    const TokenRange Operand = operandOf(Code, Callee.Token, Called);
    if (!Operand || Arguments.size() < Called.Arguments)
      return Unclear;
    // The texture moves in front of the call, so both must be compiled
    // together, and no other edit can be made in it.
    for (TokenId T = Callee.Token; T <= Operand.Last; ++T) {
      if (Code.next(T) != T + 1)
        return Reason{Why::BindSplitByDirective, Callee};
      if (Code.is(T, "__VA_ARGS__") ||
          (Operand.contains(T) && !helperTypeFor(Code.text(T)).empty() &&
           !Code.isMemberOrQualified(T) && T != Operand.Last))
        return Unclear;
    }
    const Passed How = howPassed(Operand);
    if (How == Passed::Unknown || mayBeCopy(Operand))
      return Unclear;
    Result.Member = memberFor(All.text(Callee));
    Result.Receiver = receiverFor(Operand, How);
    Result.NamesTexture = isTextureName(Operand.Last);
    if (Called.Operand == 1 &&
        isOneOf(Code.spell(Arguments[0]), {"0", "NULL", "nullptr"}))
      Result.Dropped.push_back(Arguments[0]);
    else if (Called.Operand == 1)
      Result.Member += "Unaligned";
    Result.Dropped.push_back(Operand);
    if (How == Passed::ByPointer && format() && !readFormat())
      return Reason{Why::FormatNotPlain, Callee};
    return std::move(Result);
  }

private:
  /// Where the overload for pointers has it.
  TokenRange format() const {
    const size_t Index = Called.Operand + 2;
    return Index < Arguments.size() ? Arguments[Index] : TokenRange();
  }

  bool readFormat() {
    const TokenRange Format = format();
    if (!Code.is(Format.First, "&"))
      return false;
    // Without one, a bind of an array takes the array's.
    if (Code.spell({Format.First + 1, Format.Last}) ==
            Result.Receiver + "channelDesc" &&
        !All.text(Callee).ends_with("Array"))
      Result.Dropped.push_back(Format);
    else
      Result.FormatAddress = Format.First;
    return true;
  }

  bool isTextureName(TokenId T) const {
    return llvm::any_of(Found.Textures, [&](const Texture &Next) {
      return Code.is(T, Next.Name);
    });
  }

  Passed howPassed(TokenRange Operand) const {
    if (Code.is(Operand.First, "&") || Code.is(format().First, "&"))
      return Passed::ByPointer;
    const bool LacksFormat =
        Called.Arguments > 1 && Arguments.size() == Called.Arguments;
    if (LacksFormat || Code.is(Operand.First, "*"))
      return Passed::Itself;
    if (Code.isMacroParameter(Operand.Last))
      return Operand.First == Operand.Last ? howMacroIsGiven(Operand.Last)
                                           : Passed::Itself;
    TokenId Name = Operand.Last;
    // A cast may make a pointer of anything.
    if (Code.is(Operand.First, "(") &&
        Code.closing(Operand.First) != Operand.Last)
      return Passed::Unknown;
    if (Code.isAny(Name, {")", "]"}))
      Name = Code.prev(Code[Name].Bracket);
    return Code.isName(Name) ? howDeclared(Name) : Passed::Unknown;
  }

  /// What a declaration of the name at `At` says, if there is one.
  std::optional<Passed> howDeclaredAt(Place At) const {
    const Lexed &Home = All[At.File];
    TokenId Mark = Home.prev(At.Token);
    if (Home.isAny(Mark, {"const", "__restrict__"}))
      Mark = Home.prev(Mark);
    if (Home.isAny(Mark, {"*", "&"}) &&
        (Home.followsType(Mark) || Home.is(Home.prev(Mark), ">")))
      return Home.is(Mark, "*") ? Passed::ByPointer : Passed::Itself;
    // A typedef, `auto` or a template's parameter can be either.
    if (Home.isCode(At.Token) &&
        (Home.isName(Mark) ? Home.followsType(At.Token)
                           : Home.is(Mark, ">") && Home.openingAngle(Mark)))
      return Passed::Unknown;
    return std::nullopt;
  }

  /// By the nearest declaration in the function, if it has one.
  std::optional<Passed> howDeclaredLocally(TokenId Name) const {
    const Scope *Function = Code.enclosing(Name, Scope::Function);
    if (!Function || Code.qualifiedStart(Name) != Name ||
        Code.isMemberOrQualified(Name))
      return std::nullopt;
    for (const TokenId T :
         llvm::reverse(All.occurrences(Callee.File, Code.text(Name))))
      if (Function->Head <= T && T < Name)
        if (const std::optional<Passed> How = howDeclaredAt({Callee.File, T}))
          return How;
    return std::nullopt;
  }

  /// Binding a copy of a reference failed, which the helper would not notice.
  bool mayBeCopy(TokenRange Operand) const {
    return !Code.is(Operand.First, "*") && Code.isName(Operand.Last) &&
           howDeclaredLocally(Operand.Last) == Passed::Unknown;
  }

  Passed howDeclared(TokenId Name) const {
    if (const std::optional<Passed> How = howDeclaredLocally(Name))
      return *How;
    if (isTextureName(Name) && !Code.isAny(Code.prev(Name), {".", "->"}))
      return Passed::Itself;
    std::set<Passed> Ways;
    for (const Place At :
         All.occurrences(All.companions(Callee.File), Code.text(Name)))
      if (const std::optional<Passed> How = howDeclaredAt(At))
        Ways.insert(*How);
    // A name that nothing declares is pasted, or left over in unused code.
    return Ways.empty()       ? Passed::Itself
           : Ways.size() == 1 ? *Ways.begin()
                              : Passed::Unknown;
  }

  /// A macro's parameter is the texture itself if every use names one.
  Passed howMacroIsGiven(TokenId Parameter) const {
    const Directive &Macro = *Code.macroAround(Parameter);
    const size_t Index = llvm::find(Macro.Parameters, Code.text(Parameter)) -
                         Macro.Parameters.begin();
    for (const Place At : All.occurrences(All.companions(Callee.File),
                                          Code.text(Macro.Argument))) {
      const Lexed &User = All[At.File];
      if (!User.isCode(At.Token))
        continue;
      const CallSyntax Use = callAfter(User, At.Token).value_or(CallSyntax());
      const SmallVector<TokenRange, 4> Given = User.items(Use.Open, Use.Close);
      if (Index >= Given.size() || User.is(Given[Index].First, "&") ||
          llvm::none_of(Found.Textures, [&](const Texture &Next) {
            return User.is(Given[Index].Last, Next.Name);
          }))
        return Passed::Unknown;
    }
    return Passed::Itself;
  }

  std::string receiverFor(TokenRange Operand, Passed How) const {
    bool IsPointer = How == Passed::ByPointer;
    if (Code.is(Operand.First, IsPointer ? "&" : "*")) {
      IsPointer = !IsPointer;
      ++Operand.First;
    }
    const std::string Text = Code.spell(Operand);
    return (isPostfix(Code, Operand) ? Text : "(" + Text + ")") +
           (IsPointer ? "->" : ".");
  }

  const Sources &All;
  const Survey &Found;
  const Lexed &Code;
  const Place Callee;
  const Api &Called;
  const SmallVector<TokenRange, 4> Arguments;
  HelperCall Result;
};

} // namespace

std::variant<HelperCall, Reason>
readHelperCall(const Sources &All, const Survey &Found, Place Callee) {
  const std::string Function = All.text(Callee).str();
  if (memberFor(Function).empty())
    return Reason{Why::NoCounterpart, Callee, Function};
  if (const std::optional<CallSyntax> Call =
          callAfter(All[Callee.File], Callee.Token))
    return CallReader(All, Found, Callee, *Call).run();
  return Reason{Why::OperandNotPlain, Callee, Function};
}

bool mayGather(const Sources &All, FileId File) {
  return !All.occurrences(All.companions(File), "tex2Dgather").empty();
}

static std::optional<Reason> checkCall(const PlanInputs &Given, Place At) {
  const Sources &All = Given.All;
  const std::variant<HelperCall, Reason> Read =
      readHelperCall(All, Given.Found, At);
  if (const auto *Failure = std::get_if<Reason>(&Read))
    return *Failure;
  const std::string &Member = std::get<HelperCall>(Read).Member;
  for (const Place Macro : All.macrosNamed(All.companions(At.File), Member))
    return Reason{Why::NameTaken, Macro, Member};
  return std::nullopt;
}

/// Whether the type at `At` is that of a parameter or variable which device
/// code may use.
static bool mayBeOnDevice(const PlanInputs &Given, Place At) {
  const Lexed &Code = Given.All[At.File];
  return llvm::any_of(Given.Found.TypedNames, [&](const TypedName &Next) {
    const TokenId Open = Code[At.Token].Bracket;
    return Given.Found.Types[Next.Type].At == At &&
           (Next.IsCopy || headMayHave(Given.All, Given.All.companions(At.File),
                                       {At.File, Open ? Open : At.Token},
                                       {"__device__", "__global__"}));
  });
}

/// One of the helper's names, in a tree that has no copy of the helper yet.
static StringRef findTakenName(const Sources &All) {
  // Later code may name a part that its copy lacks so far.
  auto SeesHelper = [&](FileId File) {
    return llvm::any_of(All.companions(File),
                        [&](FileId Next) { return isHelperHeader(All, Next); });
  };
  for (const StringRef Name : globalNamesOfHelper()) {
    std::vector<FileId> Files = All.filesMentioning(Name);
    llvm::erase_if(Files, [&](FileId File) {
      return !isCFamily(All.Files[File].Kind) ||
             All.occurrences(File, Name).empty();
    });
    if (!Files.empty() && llvm::none_of(Files, SeesHelper))
      return Name;
  }
  return "";
}

std::optional<Reason> checkHelperSite(const PlanInputs &Given, const Site &Of) {
  const Sources &All = Given.All;
  const StringRef Name = All.text(Of.At);
  if (Of.is(ApiKind::Header))
    return std::nullopt;
  if (Of.is(ApiKind::Call))
    return checkCall(Given, Of.At);
  if (Of.Name && helperTypeFor(Name).empty())
    return Reason{Why::NoCounterpart, Of.At, Name.str()};
  if (mayBeOnDevice(Given, Of.At) &&
      (mayGather(All, Of.At.File) ||
       llvm::any_of(Given.Found.Types, [&](const TypeUse &Next) {
         return Next.At == Of.At && Next.IsSurface;
       })))
    return Reason{Why::NeedsTypedHandle, Of.At};
  if (const std::optional<std::string> Where =
          whereOlderThan(All, Of.At.File, 2011))
    return Reason{Why::HelperNeedsCxx11, {}, *Where};
  if (const StringRef Taken = findTakenName(All); !Taken.empty())
    return Reason{Why::NameTaken, {}, Taken.str()};
  return std::nullopt;
}

} // namespace texmigrate
