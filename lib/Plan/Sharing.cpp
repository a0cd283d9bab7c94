#include "Plan/Sharing.h"
#include "Plan/HandleType.h"
#include "Scan/LegacyApi.h"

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

static bool hasConditionalExtern(const Sources &All, const Cluster &Of,
                                 const Declaration &Definition) {
  const UnitView &Unit = All.unit(All.Files.unitsOf(Definition.File).front());
  return llvm::any_of(Of.Declarations, [&](const Declaration *Next) {
    return Next->IsExtern && Unit.contains(Next->File) &&
           !llvm::all_of(Unit.conditionsAt(Definition.place()),
                         [&](const Conjunction &Way) {
                           return implies(Way,
                                          Unit.conditionsAt(Next->place()));
                         });
  });
}

/// Without -rdc, nvcc rejected a unit that declared a reference twice.
static bool isDeclaredTwice(const Sources &All, const Cluster &Of) {
  return llvm::any_of(Of.Declarations, [&](const Declaration *D) {
    return !D->IsExtern && followsExtern(All, Of, *D) &&
           !hasConditionalExtern(All, Of, *D);
  });
}

static std::set<FileId> unitsWithHostUses(const Sources &All,
                                          const Cluster &Of) {
  std::set<FileId> Binding;
  for (const Place At : Of.Mentions)
    if (!isInDeviceCode(All[At.File], At.Token) &&
        classifyUse(All[At.File], At.Token).Is != Use::Fetch)
      for (const FileId Main : All.Files.unitsOf(At.File))
        Binding.insert(Main);
  return Binding;
}

/// One unit defines it and one sets it up, so one texture serves with or
/// without -rdc.
static bool hasOneOwner(const Sources &All, const Cluster &Of) {
  return unitsWithHostUses(All, Of).size() <= 1 &&
         llvm::none_of(Of.Declarations,
                       [](const Declaration *D) {
                         return D->StorageVaries || D->InMacro;
                       }) &&
         unitsWhere(All, Of, [](const Declaration &D) {
           return D.mayDefine();
         }).size() == 1;
}

/// Whether the unit may fetch in a way that needs more than a blank sampler.
static bool needsSampler(const Sources &All, const Cluster &Of, FileId Main,
                         bool IsFloat) {
  const UnitView &Unit = All.unit(Main);
  bool Samples = Of.Escapes;
  for (const Place At : Of.Mentions) {
    const Lexed &Code = All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    Samples |=
        Unit.contains(At.File) &&
        (Seen.Is == Use::Fetch
             ? !IsFloat || !Code.is(Seen.Callee, "tex1Dfetch")
             : isInDeviceCode(Code, At.Token) || Code.macroAround(At.Token));
  }
  return Samples &&
         (!IsFloat || llvm::any_of(samplerFields(), [&](StringRef Field) {
           return !All.occurrences(Unit.Files, Field).empty();
         }));
}

/// As the unit that defines a texture does, where a header declares it either
/// way.
static bool switchesHeader(const Sources &All, FileId Main) {
  return llvm::any_of(All.macrosIn(Main), [&](StringRef Macro) {
    return llvm::any_of(
        All.occurrences(All.unit(Main).Files, Macro), [&](Place At) {
          return All[At.File].directiveOf(At.Token).Keyword.starts_with("if");
        });
  });
}

/// Measured with CUDA 11.8: such a copy ignored `normalized`, and gave other
/// bits for integer texels.
static void rejectIgnoredSettings(const PlanInputs &Given, const Cluster &Of,
                                  Verdict &Result) {
  const Sources &All = Given.All;
  if (!Given.Found.mayBeExtern(Of.AsOne) || hasRdcFlag(All, Of) ||
      isDeclaredTwice(All, Of))
    return;
  const HandleType Type = handleTypeOf(All, Given.Found, Of);
  if (Type.IsSurface)
    return;
  const bool MayBePasted = llvm::any_of(Of.Textures, [&](unsigned T) {
    return Given.Grouped.Uses[T].MayBePasted;
  });
  const bool IsFloat = StringRef(Type.Typed).contains("<float");
  const std::set<FileId> Binding = unitsWithHostUses(All, Of),
                         Defining =
                             unitsWhere(All, Of, [](const Declaration &D) {
                               return D.mayDefine();
                             });
  for (const Declaration *Next : Of.Declarations)
    if (Next->IsExtern || Next->StorageVaries)
      for (const FileId Main : All.Files.unitsOf(Next->File))
        if ((MayBePasted || Binding.contains(Main)) &&
            (MayBePasted || Binding.size() > 1 || !Defining.contains(Main) ||
             !switchesHeader(All, Main)) &&
            needsSampler(All, Of, Main, IsFloat))
          return Result.reject(Why::ExternIgnoredSettings, Next->place());
}

static Sharing leaveToLinkage(const Cluster &Of, Verdict &Result) {
  for (const Declaration *Next : Of.Declarations)
    if (Next->IsExtern && !Next->StorageWords)
      Result.reject(Why::ExternInTypeMacro, Next->place());
  return Sharing::AsLinked;
}

Sharing shareParameter(const PlanInputs &Given, const Cluster &Of,
                       Verdict &Result) {
  rejectIgnoredSettings(Given, Of, Result);
  if (!Given.Found.mayBeExtern(Of.AsOne))
    return llvm::any_of(Of.Declarations,
                        [](const Declaration *D) { return D->StorageVaries; })
               ? Sharing::AsLinked
               : Sharing::Own;
  if (hasRdcFlag(Given.All, Of) || isDeclaredTwice(Given.All, Of) ||
      hasOneOwner(Given.All, Of))
    return Sharing::Extern;
  return leaveToLinkage(Of, Result);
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
  rejectIgnoredSettings(Given, Of, Result);
  if (!Given.Found.mayBeExtern(Of.AsOne))
    return Sharing::Own;
  // A driver API host finds the variable by a name that `static` would hide.
  const bool IsInModule = llvm::all_of(Of.Textures, [&](unsigned T) {
    return !Given.Grouped.Uses[T].Used.Bound;
  });
  if (IsInModule || hasRdcFlag(All, Of))
    return Sharing::Extern;
  if (hasOneOwner(All, Of) && canBeCopied(All, Of))
    return Sharing::Copies;
  return isDeclaredTwice(All, Of) ? Sharing::Extern
                                  : leaveToLinkage(Of, Result);
}

} // namespace texmigrate
