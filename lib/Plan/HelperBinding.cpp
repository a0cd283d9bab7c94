#include "Plan/HelperBinding.h"
#include "Plan/HelperText.h"
#include "Plan/Standards.h"
#include "llvm/ADT/StringSwitch.h"

namespace texmigrate {

StringRef helperMemberFor(StringRef Function) {
  return llvm::StringSwitch<StringRef>(Function)
      .Case("cudaBindTexture", "bind")
      .Case("cudaBindTexture2D", "bind2D")
      .Case("cudaBindTextureToArray", "bindArray")
      .Case("cudaUnbindTexture", "unbind")
      .Default("");
}

TokenRange formatPointerOf(const Lexed &Code, TokenId Callee) {
  const Api &Called = *findApi(Code.text(Callee));
  const CallSyntax Call = callAfter(Code, Callee).value_or(CallSyntax());
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Call.Open, Call.Close, true);
  const size_t Index = Called.Operand + 2;
  return Code.is(operandOf(Code, Callee, Called).First, "&") &&
                 Index < Arguments.size()
             ? Arguments[Index]
             : TokenRange();
}

/// The names in the helper that a macro of the project would break.
static const std::set<StringRef> &namesInHelper() {
  static const std::set<StringRef> Names = [] {
    const Lexed Code(helperText());
    std::set<StringRef> Found;
    for (const TokenId T : llvm::seq<TokenId>(Code.Tokens.size()))
      // Projects define these only as stand-ins for the real thing.
      if (Code.isName(T) && Code.isCode(T) &&
          !Code.text(T).starts_with("cuda") &&
          !Code.isAny(T, {"NULL", "bool", "true", "false", "const", "size_t"}))
        Found.insert(Code.text(T));
    return Found;
  }();
  return Names;
}

namespace {

using Objection = std::optional<Reason>;

class HelperPlanner {
public:
  HelperPlanner(const PlanInputs &Given, const Cluster &Of,
                const Threading &Proved)
      : Given(Given), All(Given.All), Found(Given.Found), Of(Of),
        Proved(Proved) {}

  std::variant<HelperBinding, Reason> run() {
    for (const auto Step :
         {&HelperPlanner::addDeclarations, &HelperPlanner::addUses,
          &HelperPlanner::checkHomes, &HelperPlanner::checkNames})
      if (const Objection Failure = (this->*Step)())
        return *Failure;
    return std::move(Binding);
  }

private:
  void addType(const TypeUse &Type) {
    (Type.Aliases.empty() ? Binding.Types : Binding.Aliases).insert(Type.At);
    for (const unsigned Index : Type.Aliases)
      addType(Found.Types[Found.Aliases[Index].Type]);
  }

  Objection addDeclarations() {
    Verdict Unused(Given);
    Binding.Shares = shareParameter(Given, Of, Unused);
    if (Binding.Shares == Sharing::AsLinked)
      return Reason{Why::DependsOnLinkage};
    for (const Declaration *Next : Of.Declarations) {
      if (Next->Lives != Storage::Global)
        return Reason{Why::NotOneGlobal};
      // Its neighbours may become static, which would split the statement.
      if (Binding.Shares == Sharing::Extern &&
          (Next->Separator ||
           All[Next->File].is(All[Next->File].next(Next->Last), ",")))
        return Reason{Why::SharesDeclaration};
      addType(Found.Types[Next->Type]);
    }
    if (Proved.IsTyped && !Proved.DeviceUses.empty())
      return Reason{Why::NeedsTypedHandle};
    return std::nullopt;
  }

  Objection addUses() {
    for (const Place At : Of.Mentions) {
      const Lexed &Code = All[At.File];
      const Use Seen = classifyUse(Code, At.Token);
      const bool IsOnHost = Proved.HostUses.contains(At);
      // A bind that nothing compiles is kept in step all the same.
      const bool IsDormant = Seen.Is == Use::Call &&
                             (All.isDead(At) || Code.macroAround(At.Token));
      if (IsOnHost || IsDormant)
        if (Objection Failure =
                Seen.Is == Use::Escape ? addMacroArgument(At) : addUse(At))
          return Failure;
    }
    const bool IsBound = llvm::any_of(Binding.Calls, [&](Place At) {
      return All.text(At).starts_with("cudaBind");
    });
    // Code that is not here may bind it by its name.
    if (!IsBound && hasLaunch())
      return Reason{Why::NeverBound};
    return std::nullopt;
  }

  Objection addUse(Place At) {
    const Lexed &Code = All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    if (Seen.Is == Use::Call)
      return addCall({At.File, Seen.Callee});
    if (Seen.Is != Use::Field || Code.isMacroParameter(Seen.Member))
      return Reason{Why::HandledAsAnyTexture, At};
    if (Code.is(Seen.Member, "normalized"))
      Binding.Normalized.insert({At.File, Seen.Member});
    return std::nullopt;
  }

  /// A macro that sets up the texture it is given. Every texture that is given
  /// to it is in this one's group, and so is converted along with it.
  Objection addMacroArgument(Place At) {
    const Lexed &Code = All[At.File];
    Reason Escapes{Why::HandledAsAnyTexture, At};
    const TokenId Open = Code[At.Token].Bracket;
    const std::vector<Place> Macros =
        All.macrosNamed(All.companions(At.File), Code.text(Code.prev(Open)));
    if (!Open || Macros.empty() || !Code.isWholeArgument({At.Token, At.Token}))
      return Escapes;
    const size_t Index =
        llvm::count_if(Code.items(Open, Code.closing(Open)),
                       [&](TokenRange R) { return R.Last < At.Token; });
    for (const Place Macro : Macros) {
      const Lexed &Home = All[Macro.File];
      const Directive &Definition = Home.directiveOf(Macro.Token);
      if (Index >= Definition.Parameters.size() ||
          llvm::any_of(llvm::seq_inclusive(Macro.Token, Definition.Tokens.Last),
                       [&](TokenId T) { return Home.isAny(T, {"...", "##"}); }))
        return Escapes;
      for (TokenId T = Definition.Body; T; T = Home.next(T))
        if (Home.is(T, Definition.Parameters[Index]) &&
            !Home.is(Home.prev(T), "#"))
          if (Objection Failure = addUse({Macro.File, T}))
            return Failure;
    }
    return std::nullopt;
  }

  bool hasLaunch() const {
    return llvm::any_of(llvm::make_second_range(Proved.Lists),
                        [](const Threading::List &L) {
                          return L.Is == Threading::List::Launch;
                        });
  }

  /// Whether the toolkit's function is called, and not the project's own.
  bool callsToolkit(Place Callee) const {
    return llvm::any_of(Of.Textures, [&](unsigned Member) {
      return llvm::any_of(
          Given.Grouped.Groups[Given.Grouped.Uses[Member].Group].Sites,
          [&](unsigned Index) {
            return Found.Sites[Index].At == Callee &&
                   !Found.Sites[Index].MayBeOwn;
          });
    });
  }

  Objection addCall(Place Callee) {
    const Lexed &Code = All[Callee.File];
    if (helperMemberFor(All.text(Callee)).empty() || !callsToolkit(Callee))
      return Reason{Why::HandledAsAnyTexture, Callee};
    const TokenRange Operand =
        operandOf(Code, Callee.Token, *findApi(All.text(Callee)));
    // The texture moves in front of the call, so both must be compiled
    // together.
    for (TokenId T = Callee.Token; T <= Operand.Last; ++T)
      if (Code.next(T) != T + 1)
        return Reason{Why::BindSplitByDirective, Callee};
    const TokenRange Format = formatPointerOf(Code, Callee.Token);
    if (Format && !Code.is(Format.First, "&"))
      return Reason{Why::FormatNotPlain, Callee};
    Binding.Calls.insert(Callee);
    return std::nullopt;
  }

  bool isIncludedInBraces(FileId File, std::set<FileId> &Seen) const {
    return Seen.insert(File).second &&
           llvm::any_of(All.inclusionsOf(File), [&](Place From) {
             return All[From.File][From.Token].Scope ||
                    isIncludedInBraces(From.File, Seen);
           });
  }

  /// The helper includes standard headers, so it has to stand at file scope.
  Objection checkHomes() {
    std::set<FileId> Seen;
    for (const Place At : Binding.Types) {
      if (isIncludedInBraces(At.File, Seen))
        return Reason{Why::NoPlaceForHelper, At};
      if (const std::optional<std::string> Where =
              whereOlderThan(All, At.File, 2011))
        return Reason{Why::HelperNeedsCxx11, {}, *Where};
    }
    // A namespace that only Clang sees was opened by a macro.
    for (const FileId Main : Of.Units)
      for (const TextureFact *Fact : Given.Parsed[Main].texturesNamed(Of.Name))
        if (llvm::none_of(Of.Declarations, [&](const Declaration *D) {
              return D->Namespace == Fact->Namespace;
            }))
          return Reason{Why::NoPlaceForHelper, Of.first().place()};
    return std::nullopt;
  }

  Objection checkNames() {
    for (const StringRef Name : {HelperTemplate, HelperTable})
      for (const FileId File : All.filesMentioning(Name))
        if (isCFamily(All.Files[File].Kind) &&
            All.occurrences(File, HelperGuard).empty() &&
            !All.occurrences(File, Name).empty())
          return Reason{Why::NameTaken, {}, Name.str()};
    std::set<FileId> Homes;
    for (const Place At : Binding.Types)
      Homes.insert(At.File);
    for (const FileId Home : Homes)
      for (const FileId File : All.companions(Home))
        for (const StringRef Name : namesInHelper())
          if (All.macrosIn(File).contains(Name))
            for (const Place Macro : All.macrosNamed(File, Name))
              return Reason{Why::NameTaken, Macro, Name.str()};
    return std::nullopt;
  }

  const PlanInputs &Given;
  const Sources &All;
  const Survey &Found;
  const Cluster &Of;
  const Threading &Proved;
  HelperBinding Binding;
};

} // namespace

bool suitsHelper(const PlanInputs &Given, const Cluster &Of,
                 const Threading &Proved) {
  return Given.Settings.strategyFor(Of.Name) != Strategy::Global &&
         !Given.Found.Types[Of.first().Type].IsSurface &&
         llvm::none_of(Proved.HostUses, [&](Place At) {
           const Lexed &Code = Given.All[At.File];
           return Code.is(classifyUse(Code, At.Token).Callee,
                          "cudaBindTextureToMipmappedArray");
         });
}

std::variant<HelperBinding, Reason> planHelperBinding(const PlanInputs &Given,
                                                      const Cluster &Of,
                                                      const Threading &Proved) {
  return HelperPlanner(Given, Of, Proved).run();
}

} // namespace texmigrate
