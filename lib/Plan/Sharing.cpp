#include "Plan/Sharing.h"
#include "Plan/HandleType.h"

namespace texmigrate {

static std::set<FileId>
unitsWhere(const Sources &All, const Cluster &Of,
           function_ref<bool(const Declaration &)> Test) {
  std::set<FileId> Result;
  for (const Declaration *Next : Of.Declarations)
    if (Test(*Next))
      for (const FileId Main : All.Files.unitsOf(Next->File))
        Result.insert(Main);
  return Result;
}

bool followsExtern(const Sources &All, const Cluster &Of,
                   const Declaration &Definition) {
  const std::set<FileId> Seeing =
      unitsWhere(All, Of, [](const Declaration &D) { return !D.mayDefine(); });
  return llvm::any_of(All.Files.unitsOf(Definition.File),
                      [&](FileId Main) { return Seeing.contains(Main); });
}

static bool hasRdcFlag(const Sources &All, const Cluster &Of) {
  return llvm::all_of(Of.Units, [&](FileId Main) {
    return All.Files.project().flagsFor(All.Files[Main].Path).Relocatable;
  });
}

/// Whether every configuration that compiles `Definition` compiles `Extern`
/// too.
static bool comesWith(const UnitView &Unit, const Declaration &Definition,
                      const Declaration &Extern) {
  return llvm::all_of(Unit.conditionsAt(Definition.place()),
                      [&](const Conjunction &Way) {
                        return implies(Way, Unit.conditionsAt(Extern.place()));
                      });
}

static bool hasConditionalExtern(const Sources &All, const Cluster &Of,
                                 const Declaration &Definition) {
  const UnitView &Unit = All.unit(All.Files.unitsOf(Definition.File).front());
  return llvm::any_of(Of.Declarations, [&](const Declaration *Next) {
    return Next->IsExtern && Unit.contains(Next->File) &&
           !comesWith(Unit, Definition, *Next);
  });
}

/// A unit can keep a header out by defining its include guard.
static bool mayBeKeptOut(const UnitView &Unit, const Declaration &Of) {
  const Lexed &Code = Unit.All[Of.File];
  const Branch &Around = Code.Branches[Code[Of.Last].Branch];
  return Around.IsIncludeGuard &&
         Unit.All.macrosNamed(
                     Unit.Files,
                     Code.text(Code.Directives[Around.Directive + 1].Argument))
                 .size() > 1;
}

/// Without -rdc, nvcc rejected a unit that declared a reference twice.
static bool isDeclaredTwice(const Sources &All, const Cluster &Of) {
  auto AlwaysMeet = [&](const Declaration &Definition,
                        const Declaration &Extern) {
    return llvm::any_of(All.Files.unitsOf(Definition.File), [&](FileId Main) {
      const UnitView &Unit = All.unit(Main);
      return Unit.contains(Extern.File) && !mayBeKeptOut(Unit, Extern) &&
             comesWith(Unit, Definition, Extern);
    });
  };
  return llvm::any_of(Of.Declarations, [&](const Declaration *Definition) {
    return !Definition->IsExtern && !Definition->InMacro &&
           llvm::any_of(Of.Declarations, [&](const Declaration *Extern) {
             return !Extern->mayDefine() && !Extern->InMacro &&
                    AlwaysMeet(*Definition, *Extern);
           });
  });
}

/// The units that have a mention in device code, or else in host code.
static std::set<FileId> unitsWithUses(const Sources &All, const Cluster &Of,
                                      bool OnDevice) {
  std::set<FileId> Result;
  for (const Place At : Of.Mentions)
    if (OnDevice == (isInDeviceCode(All[At.File], At.Token) ||
                     classifyUse(All[At.File], At.Token).Is == Use::Fetch))
      for (const FileId Main : All.Files.unitsOf(At.File))
        Result.insert(Main);
  return Result;
}

static bool mayBePasted(const PlanInputs &Given, const Cluster &Of) {
  return llvm::any_of(Of.Textures, [&](unsigned T) {
    return Given.Grouped.Uses[T].MayBePasted;
  });
}

/// CUDA 11.8 gave a blank sampler to a unit's copy of an extern reference: it
/// ignored the fields and the read mode. Only float texels that are fetched by
/// index read the same either way.
static bool needsSampler(const PlanInputs &Given, const Cluster &Of) {
  const HandleType Type = handleTypeOf(Given.All, Given.Found, Of);
  if (Type.IsSurface || llvm::none_of(Of.Textures, [&](unsigned T) {
        const TextureUses &Uses = Given.Grouped.Uses[T];
        return Uses.Used.Bound && Uses.Used.Read;
      }))
    return false;
  auto MayBeSampled = [&](Place At) {
    const Lexed &Code = Given.All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    return Seen.Is == Use::Fetch
               ? !Code.is(Seen.Callee, "tex1Dfetch")
               : isInDeviceCode(Code, At.Token) || Code.macroAround(At.Token);
  };
  return !isOneOf(Type.Texel, {"float", "float1", "float2", "float4"}) ||
         Of.Escapes || mayBePasted(Given, Of) ||
         llvm::any_of(Of.Mentions, MayBeSampled);
}

/// One unit defines it, one sets it up, and another reads it. That only works
/// if all share one texture, so they do, with or without -rdc.
static bool hasOneOwner(const PlanInputs &Given, const Cluster &Of) {
  const std::set<FileId> Binding = unitsWithUses(Given.All, Of, false),
                         Reading = unitsWithUses(Given.All, Of, true),
                         Defining = unitsWhere(Given.All, Of,
                                               [](const Declaration &D) {
                                                 return D.mayDefine();
                                               });
  return Binding.size() <= 1 && Defining.size() == 1 &&
         !std::ranges::includes(Binding, Reading) && !mayBePasted(Given, Of) &&
         llvm::none_of(Of.Declarations,
                       [](const Declaration *D) {
                         return D->StorageVaries || D->InMacro;
                       }) &&
         (Binding == Defining || !needsSampler(Given, Of));
}

const Directive *conditionOfExtern(const Lexed &Code, const Declaration &Of) {
  const TokenId Word = Of.StorageWords.First;
  const Branch &Arm = Code.Branches[Code[Word].Branch];
  const Directive &If = Code.Directives[Arm.Directive];
  const bool Fits = Code.is(Word, "extern") && !Arm.EarlierArm &&
                    If.Tokens.Last + 1 == Word &&
                    Arm.Parent == Code[Of.Last].Branch &&
                    Code.directiveOf(Word + 1).Keyword == "endif";
  return Fits ? &If : nullptr;
}

static Sharing leaveToLinkage(const PlanInputs &Given, const Cluster &Of,
                              Verdict &Result) {
  const bool IsBlank = needsSampler(Given, Of);
  for (const Declaration *Next : Of.Declarations) {
    if (!Next->IsExtern)
      continue;
    const Lexed &Code = Given.All[Next->File];
    if (!Next->StorageWords)
      Result.reject(Why::ExternInTypeMacro, Next->place());
    const bool CanBeMarked =
        Given.Settings.Uses == Runtime::Shim &&
        (Code[Next->StorageWords.First].Branch == Code[Next->Last].Branch ||
         conditionOfExtern(Code, *Next));
    if (IsBlank && !CanBeMarked)
      Result.reject(Why::ExternIgnoredSettings, Next->place());
  }
  return IsBlank ? Sharing::AsLinkedAndBlank : Sharing::AsLinked;
}

/// What a macro declares becomes a global, so its definition has to be one too.
static bool mayBeExternByMacro(const PlanInputs &Given, const Cluster &Of) {
  const Sources &All = Given.All;
  return !Of.first().IsStatic &&
         llvm::any_of(Given.Found.Declarations, [&](const Declaration &D) {
           return D.InMacro && D.IsExtern &&
                  llvm::any_of(
                      All.occurrences(All.companions(D.File), Of.Name),
                      [&](Place At) {
                        const Lexed &Code = All[At.File];
                        return Code.macroAround(At.Token) ||
                               (Code.scopeOf(At.Token).holdsGlobals() &&
                                Code[At.Token].Bracket);
                      });
         });
}

Sharing shareParameter(const PlanInputs &Given, const Cluster &Of,
                       Verdict &Result) {
  if (mayBeExternByMacro(Given, Of))
    Result.reject(Why::DeclaredByMacro);
  if (!Given.Found.mayBeExtern(Of.AsOne))
    return llvm::any_of(Of.Declarations,
                        [](const Declaration *D) { return D->StorageVaries; })
               ? Sharing::AsLinked
               : Sharing::Own;
  if (hasRdcFlag(Given.All, Of) || isDeclaredTwice(Given.All, Of) ||
      hasOneOwner(Given, Of))
    return Sharing::Extern;
  return leaveToLinkage(Given, Of, Result);
}

/// Whether each unit would end up with one plain static declaration, in one
/// namespace.
static bool canBeCopied(const Sources &All, const Cluster &Of) {
  std::set<FileId> WithExtern;
  return llvm::all_of(Of.Declarations, [&](const Declaration *D) {
    const Lexed &Code = All[D->File];
    if (D->Lives != Storage::Global || D->IsArray || D->Initializer)
      return false;
    if (D->IsExtern)
      return D->StorageWords &&
             llvm::all_of(All.Files.unitsOf(D->File), [&](FileId Main) {
               return All.Files[Main].Kind != FileKind::Cxx &&
                      WithExtern.insert(Main).second;
             });
    // A definition that a copy replaces is removed, so no #if may take that
    // copy away.
    return followsExtern(All, Of, *D)
               ? !D->Separator && Code.is(Code.next(D->Last), ";") &&
                     !hasConditionalExtern(All, Of, *D)
               : D->Name.First == D->Name.Last;
  });
}

Sharing shareGlobal(const PlanInputs &Given, const Cluster &Of,
                    Verdict &Result) {
  const Sources &All = Given.All;
  if (!Given.Found.mayBeExtern(Of.AsOne))
    return Sharing::Own;
  // A driver API host finds the variable by a name that `static` would hide.
  const bool IsInModule = llvm::all_of(Of.Textures, [&](unsigned T) {
    return !Given.Grouped.Uses[T].Used.Bound;
  });
  if (IsInModule || hasRdcFlag(All, Of))
    return Sharing::Extern;
  if (hasOneOwner(Given, Of) && canBeCopied(All, Of))
    return Sharing::Copies;
  return isDeclaredTwice(All, Of) ? Sharing::Extern
                                  : leaveToLinkage(Given, Of, Result);
}

} // namespace texmigrate
