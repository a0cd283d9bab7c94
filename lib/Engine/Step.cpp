#include "Engine/Step.h"
#include "Macros/Goals.h"
#include "Scan/ConvertedCode.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

/// Groups that no step can part.
struct Batch {
  std::vector<Place> Places;
  std::set<StringRef> Names, Skipped;
  bool IsNamed = false;
  bool IsDue = false; ///< CUDA 12 compiles some of it, within the paths.
};

using Lines = std::set<std::pair<std::string, unsigned>>;

} // namespace

/// Whether the unit has a sampler field of something that is no texture's name.
static bool hasIndirectField(const PlanInputs &Given, FileId Main) {
  const Sources &All = Given.All;
  auto IsIndirect = [&](Place Field) {
    const Lexed &Code = All[Field.File];
    const TokenId Dot = Code.prev(Field.Token);
    return Code.isAny(Dot, {".", "->"}) && !isRuntimeHeader(All, Field.File) &&
           llvm::none_of(Given.Found.Declarations, [&](const Declaration &D) {
             return Code.is(Code.prev(Dot), D.Identifier);
           });
  };
  return llvm::any_of(samplerFields(), [&](StringRef Field) {
    return llvm::any_of(All.occurrences(All.Files.closure(Main), Field),
                        IsIndirect);
  });
}

/// A write through a pointer or in a template gets an update if it may reach a
/// global. The helper's update takes no reference, so all that the write may
/// reach have to be converted by then.
static void joinIndirectlyWritten(const PlanInputs &Given,
                                  llvm::IntEqClasses &Same) {
  std::map<FileId, std::vector<unsigned>> Escaping;
  for (const auto &[Next, Uses] :
       llvm::zip_equal(Given.Found.Textures, Given.Grouped.Uses))
    if (Uses.Escapes)
      for (const Declaration &Declared : Given.Found.declarationsOf(Next))
        for (const FileId Main : Given.All.Files.unitsOf(Declared.File))
          Escaping[Main].push_back(Uses.Group);
  for (const auto &[Main, Groups] : Escaping)
    if (Groups.size() > 1 && hasIndirectField(Given, Main))
      for (const unsigned Group : Groups)
        Same.join(Groups.front(), Group);
}

static std::vector<Batch> makeBatches(const PlanInputs &Given,
                                      ArrayRef<std::string> Only) {
  const Survey &Found = Given.Found;
  const Grouping &Grouped = Given.Grouped;
  // Namesakes that share a mention take one form.
  llvm::IntEqClasses Same(Grouped.Groups.size());
  std::map<Place, unsigned> Mentioned;
  for (const TextureUses &Uses : Grouped.Uses)
    for (const Place At : Uses.Mentions)
      Same.join(Mentioned.try_emplace(At, Uses.Group).first->second,
                Uses.Group);
  if (Given.Settings.Uses == Runtime::None)
    joinIndirectlyWritten(Given, Same);
  Same.compress();
  std::vector<Batch> Batches(Same.getNumClasses());
  for (const auto &[Index, Next] : llvm::enumerate(Grouped.Groups))
    for (const unsigned Member : Next.Sites) {
      const Site &Use = Found.Sites[Member];
      Batch &Into = Batches[Same[Index]];
      Into.Places.push_back(Use.At);
      Into.IsDue |=
          !Use.OnlyForOldCuda && Given.All.Files[Use.At.File].Selected;
    }
  for (const auto &[Next, Uses] :
       llvm::zip_equal(Found.Textures, Grouped.Uses)) {
    Batch &Into = Batches[Same[Uses.Group]];
    llvm::append_range(Into.Places, Uses.Mentions);
    for (const Declaration &Declared : Found.declarationsOf(Next))
      Into.Places.push_back(Declared.place());
    Into.Names.insert(Next.Name);
    if (llvm::is_contained(Only, Next.Name))
      Into.IsNamed = true;
    else if (Given.Settings.strategyFor(Next.Name) == Strategy::Skip)
      Into.Skipped.insert(Next.Name);
  }
  return Batches;
}

static void addLines(const Sources &All, ArrayRef<Place> Places,
                     Lines &Result) {
  for (const Place At : Places)
    Result.emplace(All.Files[At.File].Path,
                   All.lines(At.File).lineOf(All.offset(At)) + 1);
}

static std::string listOf(const std::set<StringRef> &Names) {
  constexpr size_t MostNames = 8;
  const std::vector<StringRef> Sorted(Names.begin(), Names.end());
  return llvm::join(ArrayRef(Sorted).take_front(MostNames), ", ") +
         (Sorted.size() > MostNames
              ? " and " + std::to_string(Sorted.size() - MostNames) + " more"
              : "");
}

Step chooseStep(const PlanInputs &Given, ArrayRef<std::string> Only,
                std::function<bool(Place)> Selects) {
  if (Only.empty() &&
      !llvm::is_contained(llvm::make_second_range(Given.Settings.Textures),
                          Strategy::Skip))
    return {std::move(Selects)};
  const std::vector<Batch> Batches = makeBatches(Given, Only);
  std::set<StringRef> Skipped, Later;
  for (const Batch &Next : Batches)
    if (Next.IsDue && !Next.Skipped.empty())
      Skipped.insert(Next.Skipped.begin(), Next.Skipped.end());
    else if (Next.IsDue && !Only.empty() && !Next.IsNamed)
      Later.insert(Next.Names.begin(), Next.Names.end());

  Step Result;
  std::set<Place> Chosen;
  Lines Asked, Spared;
  for (const Batch &Next : Batches) {
    // The last step also takes the code that belongs to no texture.
    const bool IsAskedFor =
        Next.IsNamed ||
        (Later.empty() && (Next.Skipped.empty() || Next.Skipped != Next.Names));
    addLines(Given.All, Next.Places, IsAskedFor ? Asked : Spared);
    if (IsAskedFor && Next.Skipped.empty())
      Chosen.insert(Next.Places.begin(), Next.Places.end());
    else if (IsAskedFor)
      Result.Advice.push_back(
          "skipping " + listOf(Next.Skipped) +
          " holds back all that share code with it: " + listOf(Next.Names));
  }
  // While a reference remains, only the planner can tell whose call this is.
  for (const Site &Next : Given.Found.Sites)
    if (Next.MayBeOwn && !Spared.empty())
      addLines(Given.All, Next.At, Spared);
  if (!Skipped.empty())
    Result.Advice.push_back(
        "skipped by " + ConfigFileName.str() +
        ", and still in need of CUDA 11: " + listOf(Skipped));
  if (!Later.empty())
    Result.Advice.push_back("left for a later run: " + listOf(Later));
  Result.Selects = [Chosen = std::move(Chosen),
                    Selects = std::move(Selects)](Place At) {
    return Chosen.contains(At) && (!Selects || Selects(At));
  };
  Result.PutsOff = [Asked = std::move(Asked), Spared = std::move(Spared),
                    IsPartial = !Later.empty()](const Diagnostic &Finding) {
    const std::pair Line(Finding.Path, Finding.Line);
    // While a reference remains, a fetch in a macro cannot be told from one of
    // its own. A texture that should have gone still shows by its declaration.
    return Spared.contains(Line) || (IsPartial && !Asked.contains(Line)) ||
           (!Spared.empty() && Finding.Code == code::Fetch);
  };
  return Result;
}

Error checkTextureNames(Sources &All, const Survey &Found,
                        ArrayRef<std::string> Names) {
  auto HasName = [](ArrayRef<Texture> Textures, StringRef Name) {
    return llvm::any_of(Textures,
                        [&](const Texture &T) { return T.Name == Name; });
  };
  // A static member has become a function of its name.
  auto IsConvertedMember = [&](StringRef Name) {
    return llvm::any_of(Found.TypedNames, [&](const TypedName &Next) {
      return Found.Types[Next.Type].Converted && All.text(Next.At) == Name &&
             definitionAt(All[Next.At.File], Next.At.Token);
    });
  };
  for (const std::string &Name : Names)
    if (!HasName(Found.Textures, Name) && !IsConvertedMember(Name) &&
        !HasName(Found.ConvertedTextures, Name) &&
        !llvm::is_contained(
            llvm::make_first_range(namesMadeByMacros(All, Found)), Name))
      return makeError("no texture is named '" + Name +
                       "'; `texmigrate check` lists them");
  return Error::success();
}

} // namespace texmigrate
